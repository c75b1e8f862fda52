"""CSV tables whose text stays text in a spreadsheet. An undefined value is an empty cell."""

import re
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from narrative_layers.formats.keys import ViewKey
from narrative_layers.limits import MAX_CLASSES_IN_A_MATRIX

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

# A spreadsheet would run a cell that starts like this as a formula, so a ' is put before it.
_FORMULA = re.compile(r"'*[-=+@\t\r]")
_KEYS = ("control", "encoder", "pooling", "group", "layer")  # always the first columns
# These columns hold text even where it looks like a number, as the label 007 does.
_NAMES = ("control", "encoder", "pooling", "group", "narrative", "author", "id", "note", "term")
_ANSWERS = ("true", "predicted", "first", "second", "third", "fitted_on", "tested_on")
_RIVALS = ("against", "against_encoder", "against_pooling", "against_group")
_LABELS = dict.fromkeys((*_NAMES, *_ANSWERS, *_RIVALS), str)


def _for_spreadsheet(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    if pd.isna(value):
        return ""
    return f"{value + 0.0:.9g}"  # adding 0 turns -0 into 0, and True into 1


def _from_spreadsheet(value: Any) -> Any:
    quoted = isinstance(value, str) and value.startswith("'") and _FORMULA.match(value)
    return value[1:] if quoted else value


def write_table(path: Path, table: pd.DataFrame, *, grouped: bool = False) -> None:
    """Only a `grouped` study, one with the setting `by`, keeps the columns on groups."""
    if not grouped:
        table = table.drop(columns=["group", "against_group"], errors="ignore")
    keys = [key for key in _KEYS if key in table]
    ordered = table[keys].join(table.drop(columns=keys))
    ordered.map(_for_spreadsheet).to_csv(path, index=False, lineterminator="\n")


def read_table(path: Path) -> pd.DataFrame:
    """An empty cell becomes NaN, or "" in a column of text."""
    table = pd.read_csv(path, dtype=_LABELS, keep_default_na=False, na_values=[""])
    for column in table.select_dtypes(exclude="number"):
        table[column] = table[column].fillna("").map(_from_spreadsheet)
    return table


def select(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)]


def plain_rows(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """Rows of Python's own values, with None for NaN."""
    whole = table.convert_dtypes()  # an empty cell had made counts floats
    return whole.astype(object).where(table.notna(), None).to_dict("records")


def records[Record: DataclassInstance](table: pd.DataFrame, kind: type[Record]) -> list[Record]:
    """Rows as the dataclass that the table was written from."""
    columns = [field.name for field in fields(kind) if field.name in table]
    return [kind(**row) for row in plain_rows(table[columns])]


def square(confusion: pd.DataFrame) -> pd.DataFrame:
    """One layer's rows of confusion.csv, as true x predicted; of many classes, the first ones."""
    classes = confusion["true"].unique()[:MAX_CLASSES_IN_A_MATRIX]
    shares = confusion[confusion["true"].isin(classes)].set_index(["true", "predicted"])["share"]
    return shares.unstack().reindex(index=classes, columns=classes).fillna(0)


def views_in(table: pd.DataFrame) -> list[ViewKey]:
    pairs = dict.fromkeys(zip(table["encoder"], table["pooling"], strict=True))
    return [{"encoder": encoder, "pooling": pooling} for encoder, pooling in pairs]
