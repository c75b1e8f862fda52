"""Intermediate results, as JSON. One job measures each layer or control, and later jobs combine
these files into tables, with p-values adjusted over layers and contrasts between layers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from narrative_layers.files import read_json, write_json
from narrative_layers.formats.evidence import Evidence

UNNAMED = -1  # a text that the probe left out, or for which classes tied


@dataclass
class Measured:
    """One factor at one layer."""

    row: Evidence
    # For each permutation test, under the name of its column of adjusted p: the statistic with the
    # true labels, and then with each shuffle. Lower is stronger.
    shuffles: dict[str, list[float]] = field(default_factory=dict)
    # Each measure, recomputed with one part of the corpus left out at a time (a jackknife). The
    # contrasts take their errors from these, and `least_error` is a floor on that of an accuracy.
    left_out: dict[str, list[float]] = field(default_factory=dict)
    least_error: float = 0
    # The probe's answers, as splits x texts. Classes are numbered in order of first appearance.
    predicted: list[list[int]] = field(default_factory=list)
    unit_shares: list[float] = field(default_factory=list)
    # Rows for further tables, such as "lengths", still without the columns of encoder and layer.
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def for_contrasts(self) -> Measured:
        return Measured(replace(self.row), left_out=self.left_out, least_error=self.least_error)


class Family(NamedTuple):
    """A series of layers that belong together. A control that needs no model has no encoder."""

    control: str | None
    encoder: str | None = None
    pooling: str | None = None
    group: str = ""  # empty for all texts together
    matched_with: str = ""  # another group, if these texts were cut down to match its design


def write_measured(path: Path, families: Mapping[Family, Iterable[Measured]]) -> None:
    parts = [
        {"family": family, **vars(each), "row": asdict(each.row)}
        for family, factors in families.items()
        for each in factors
    ]
    write_json(path, parts)


def read_families(paths: Iterable[Path], *, matched: bool = False) -> dict[Family, list[Measured]]:
    families = defaultdict(list)
    for part in (part for path in paths for part in read_json(path)):
        family = Family(*part.pop("family"))
        if matched or not family.matched_with:
            families[family].append(Measured(Evidence(**part.pop("row")), **part))
    return dict(families)
