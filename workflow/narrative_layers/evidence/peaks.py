"""Which layer is the strongest. The tables, the figures and the report all choose it here."""

from collections.abc import Sequence

from narrative_layers.formats.contrast import MEASURE_COLUMNS, Measure
from narrative_layers.formats.evidence import Evidence


def value_of(row: Evidence, measure: Measure) -> float | None:
    value: float | None = getattr(row, MEASURE_COLUMNS[measure])
    return value


def reads_whole_text(pooling: str | None, layer: int | None) -> bool:
    """At layer 0 no token has seen the others, so only their mean says anything of the text."""
    return layer != 0 or pooling not in ("cls", "last")


def peak(rows: Sequence[Evidence], measure: Measure, pooling: str | None) -> Evidence | None:
    """Of one factor's layers: that with the lowest GDV, or with the most accurate probe."""
    rows = [row for row in rows if reads_whole_text(pooling, row.layer)]
    if measure == "probe":
        probed = [row for row in rows if row.probe_accuracy is not None]
        return max(probed, key=lambda row: row.probe_accuracy or 0, default=None)
    # A constant layer scores 0. Where a class of one text leaves the GDV undefined, that of the
    # tested texts stands in.
    varying = [row for row in rows if row.gdv or row.gdv_tested]
    return min(varying, key=lambda row: row.gdv or row.gdv_tested or 0, default=None)
