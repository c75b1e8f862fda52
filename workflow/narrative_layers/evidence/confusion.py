"""Who is confused with whom? Tables of the probe's held-out predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from narrative_layers.formats.corpus import Text, labels
from narrative_layers.formats.measured import UNNAMED, Measured
from narrative_layers.limits import MAX_CLASSES_IN_A_MATRIX


def guesses(texts: Sequence[Text], measured: Measured) -> pd.DataFrame:
    """A row for each text and split in which the probe named a class."""
    factor, predicted = measured.row.factor, np.array(measured.predicted)
    rows = np.nonzero(predicted != UNNAMED)[1]
    true = np.array(labels(texts, factor), dtype=object)
    columns = {
        "id": [text.id for text in texts],
        "narrative": labels(texts, "narrative"),
        "author": labels(texts, "author"),
        "true": true,
    }
    table = pd.DataFrame(columns).iloc[rows].reset_index(drop=True)
    table["predicted"] = pd.unique(true)[predicted[predicted != UNNAMED]]
    # Cells count equally, as in the probe's accuracy. Where it holds out passages, those do.
    cell = ["id"] if measured.row.nested and factor == "narrative" else ["narrative", "author"]
    table["weight"] = 1 / table.groupby(cell)["id"].transform("size")
    return table


def _shares(table: pd.DataFrame, group: str) -> pd.Series:
    """Of each group's weight, the share that went to each class."""
    sums = table.groupby([group, "predicted"], sort=False)["weight"].sum()
    return (sums / sums.groupby(group).transform("sum")).rename("share")


def confusion(table: pd.DataFrame) -> pd.DataFrame:
    """With many classes, the pairs that never occur are left out."""
    shares, classes = _shares(table, "true"), table["true"].unique().tolist()
    pairs = [(name, name) for name in classes] + list(shares.index)
    if len(classes) <= MAX_CLASSES_IN_A_MATRIX:
        pairs = [(true, predicted) for true in classes for predicted in classes]
    index = pd.MultiIndex.from_tuples(list(dict.fromkeys(pairs)), names=["true", "predicted"])
    return shares.reindex(index, fill_value=0).reset_index()


def attributions(table: pd.DataFrame) -> pd.DataFrame:
    """Which authors each narrative was given to. `author` is its own, if it has only one."""
    tellers = table.groupby("narrative", sort=False)["author"]
    own = tellers.first().where(tellers.nunique() == 1, "").reset_index()
    return own.merge(_shares(table, "narrative").sort_values(ascending=False).reset_index())


def predictions(table: pd.DataFrame) -> pd.DataFrame:
    """The class that each text was given most often, and in what share of the splits."""
    shares = _shares(table, "id").reset_index()
    commonest = shares.loc[shares.groupby("id", sort=False)["share"].idxmax()]
    return table[["id", "true"]].drop_duplicates().merge(commonest)
