"""What one layer's or control's job finds, and passes on to the jobs that make the tables."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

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


class Family(NamedTuple):
    """Whose layers these are. A control that needs no model has no encoder or pooling."""

    control: str | None
    encoder: str | None = None
    pooling: str | None = None


def write_measured(path: Path, family: Family, factors: Iterable[Measured]) -> None:
    parts = [vars(each) | {"row": asdict(each.row)} for each in factors]
    write_json(path, {"family": family, "factors": parts})


def read_families(paths: Iterable[Path]) -> dict[Family, list[Measured]]:
    families = defaultdict(list)
    for part in map(read_json, paths):
        for each in part["factors"]:
            families[Family(*part["family"])].append(Measured(Evidence(**each.pop("row")), **each))
    return dict(families)
