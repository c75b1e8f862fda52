"""What one layer's or control's job finds, and passes on to the jobs that make the tables."""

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
    # By the column of its adjusted p: a test's statistic under the true labels and then under each
    # shuffle, where lower is stronger.
    shuffles: dict[str, list[float]] = field(default_factory=dict)
    # For the contrasts: each measure's values in the jackknife, and the least error of a share.
    left_out: dict[str, list[float]] = field(default_factory=dict)
    least_error: float = 0
    # Splits x texts. Classes are numbered in the order in which they first appear in the corpus.
    predicted: list[list[int]] = field(default_factory=list)
    unit_shares: list[float] = field(default_factory=list)
    # By table, such as "lengths": its rows, but for the columns that say whose they are.
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def for_contrasts(self) -> Measured:
        return Measured(replace(self.row), left_out=self.left_out, least_error=self.least_error)


class Family(NamedTuple):
    """Whose layers these are. A control that needs no model has no encoder or pooling."""

    control: str | None
    encoder: str | None = None
    pooling: str | None = None
    group: str = ""  # empty for all texts together
    matched_with: str = ""  # the group to whose design this one's texts were cut, for a contrast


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
