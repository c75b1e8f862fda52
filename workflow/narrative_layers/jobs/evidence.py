"""One layer's tests, probes and intervals, saved for the jobs that gather them into tables."""

from pathlib import Path
from typing import Any

from narrative_layers.evidence.groups import measure_groups
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.files import read_json
from narrative_layers.formats.corpus import FACTORS, groups_of, read_corpus
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.keys import LayerKey
from narrative_layers.formats.layers import read_layer
from narrative_layers.formats.measured import Family, Measured, write_measured
from narrative_layers.formats.origins import Alteration


def run(
    corpus: Path,
    statistics: Path,
    layer: Path,
    measured: Path,
    alteration: Path | None = None,
    *,
    key: LayerKey,
    control: str | None,
    settings: dict[str, Any],
) -> None:
    """An ablation keeps the text statistics of the unaltered texts, and so gets the same folds."""
    texts = read_corpus(corpus)
    altered: Alteration = read_json(alteration) if alteration else {"applies": True, "note": ""}
    family = Family(control, key["encoder"], key["pooling"])
    if altered["applies"]:
        _, embeddings = read_layer(layer, [text.id for text in texts])
        sample = Sample.of(texts, read_json(statistics))
        found = measure_groups(family, embeddings.__getitem__, sample, Settings(**settings))
    else:
        found = {
            family._replace(group=group): [Measured(Evidence(factor=name)) for name in FACTORS]
            for group in groups_of(texts)
        }
    for each in (each for factors in found.values() for each in factors):
        each.row.layer = key["layer"]
        each.row.add_note(altered["note"])
    write_measured(measured, found)
