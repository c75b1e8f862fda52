"""What every projection returns."""

from dataclasses import dataclass

from narrative_layers.geometry.arrays import Floats


@dataclass(frozen=True)
class Fit:
    """How well a projection fits. The fields are the columns of projections.csv."""

    variance_explained: float | None = None
    stress: float | None = None  # sqrt(sum (d - target)^2 / sum target^2), over all pairs
    iterations: int | None = None
    converged: bool | None = None
    note: str = ""  # for the reader; the report repeats it
    approximate: bool = False


@dataclass(frozen=True)
class Projected:
    points: Floats  # texts x 2
    fit: Fit = Fit()
