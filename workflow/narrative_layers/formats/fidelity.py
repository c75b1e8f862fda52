"""A row of fidelity.csv: how often a probe that learned from real works names the author whom a
rewrite imitates. The `real` columns score unseen real works. docs/methods.md explains each."""

from dataclasses import dataclass


@dataclass(slots=True, kw_only=True)
class Fidelity:
    """One author at one layer. The `overall` fields are the same in all rows of a layer."""

    layer: int | None = None
    author: str
    accuracy: float
    real_accuracy: float | None
    chance: float
    low: float | None
    high: float | None
    real_low: float | None
    real_high: float | None
    named_for_others: float
    accuracy_uncentred: float
    control_accuracy: float | None = None
    control_real_accuracy: float | None = None
    overall_low: float | None
    overall_high: float | None
    overall_p_adjusted: float | None = None
    note: str = ""
