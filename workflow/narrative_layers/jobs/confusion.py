"""confusion.csv, attributions.csv and predictions.csv: which class the probe gave to each text."""

from itertools import product
from pathlib import Path

import pandas as pd

from narrative_layers.evidence import confusion as tables
from narrative_layers.evidence.peaks import peak
from narrative_layers.formats.corpus import FACTORS, groups_of, labels, read_corpus
from narrative_layers.formats.measured import read_families
from narrative_layers.formats.tables import write_table
from narrative_layers.limits import MAX_CLASSES_IN_A_MATRIX

_KEYS = ["encoder", "pooling", "group", "layer"]


def _write(path: Path, parts: list[pd.DataFrame], columns: list[str], grouped: bool) -> None:
    """A design that allows no probe gets the header alone."""
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    write_table(path, table.reindex(columns=[*_KEYS, *columns]), grouped=grouped)


def run(
    corpus: Path, layers: list[Path], confusion: Path, attributions: Path, predictions: Path
) -> None:
    everything = read_corpus(corpus)
    groups = groups_of(everything)
    matrices, narratives, singles = [], [], []
    for (family, measured), factor in product(read_families(layers).items(), FACTORS):
        texts = [everything[row] for row in groups[family.group]]
        probed = [each for each in measured if each.row.factor == factor and each.predicted]
        best = peak([each.row for each in probed], "probe", family.pooling)
        few = len(set(labels(texts, factor))) <= MAX_CLASSES_IN_A_MATRIX
        for each in probed if few else [each for each in probed if each.row is best]:
            key = family._asdict() | {"layer": each.row.layer, "factor": factor}
            guesses = tables.guesses(texts, each)
            matrices.append(tables.confusion(guesses).assign(**key, best=each.row is best))
            if each.row is best:
                singles.append(tables.predictions(guesses).assign(**key))
                if factor == "author":
                    narratives.append(tables.attributions(guesses).assign(**key))
    grouped = len(groups) > 1
    _write(confusion, matrices, ["factor", "true", "predicted", "share", "best"], grouped)
    _write(attributions, narratives, ["narrative", "author", "predicted", "share"], grouped)
    _write(predictions, singles, ["factor", "id", "true", "predicted", "share"], grouped)
