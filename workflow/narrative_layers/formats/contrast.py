"""A row of contrasts.csv. docs/methods.md explains each column."""

from dataclasses import dataclass
from typing import Literal

Measure = Literal["gdv", "probe"]
MEASURE_COLUMNS: dict[Measure, str] = {"gdv": "gdv", "probe": "probe_accuracy"}  # of evidence.csv
MEASURES = tuple(MEASURE_COLUMNS)
# Against its own peak; against the first encoder and pooling, at two depths; against a control.
Kind = Literal["layers", "peaks", "last layers", "control"]
ALPHA = 0.05


@dataclass(slots=True, kw_only=True)
class Contrast:
    encoder: str
    pooling: str
    layer: int | None
    factor: str
    measure: Measure
    against: str
    difference: float
    low: float | None = None
    high: float | None = None
    p_adjusted: float | None = None
    margin_unadjusted: float | None = None
    kind: Kind
    against_layer: int | None
    note: str = ""

    @property
    def clear(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < ALPHA

    @property
    def stronger(self) -> bool:
        """Whether this row is the more clustered, or the more accurate."""
        return self.difference < 0 if self.measure == "gdv" else self.difference > 0
