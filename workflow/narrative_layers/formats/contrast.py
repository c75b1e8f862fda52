"""A row of contrasts.csv: how much one result differs from another on the same narratives, with an
interval. The `against` columns name the other result. docs/methods.md explains each column."""

import math
from dataclasses import dataclass
from typing import Literal

Measure = Literal["gdv", "probe", "match_accuracy", "style_beats_content"]
# Each one's column of evidence.csv. Its interval is in MEASURE_low and MEASURE_high.
MEASURE_COLUMNS: dict[Measure, str] = {
    "gdv": "gdv",
    "probe": "probe_accuracy",
    "match_accuracy": "match_accuracy",
    "style_beats_content": "style_beats_content",
}
MEASURES = tuple(MEASURE_COLUMNS)
BELOW_CHANCE = "no interval: the control is itself below chance"
EVEN = 0.5  # the last two measures' value where nothing favours either side
# What a result is compared with: its own peak layer; another encoder or pooling, with both at their
# peaks or both at their last layers; a control; or another group.
Kind = Literal["layers", "peaks", "last layers", "control", "groups"]


@dataclass(slots=True, kw_only=True)
class Contrast:
    encoder: str
    pooling: str
    group: str = ""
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
    against_encoder: str = ""
    against_pooling: str = ""
    against_group: str = ""
    texts: int | None = None  # on each side
    bonferroni: int = 1  # the number of such comparisons that share the error rate

    @property
    def clear(self) -> bool:
        """Whether the interval, at the study's own confidence, leaves out 0."""
        return abs(self.difference) > self.margin

    @property
    def margin(self) -> float:
        """Half the width of the interval, which is infinite where there is none."""
        return math.inf if self.high is None else self.high - self.difference

    @property
    def stronger(self) -> bool:
        """Whether this row is the more clustered, or the more accurate."""
        return self.difference < 0 if self.measure == "gdv" else self.difference > 0
