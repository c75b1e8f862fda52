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


def layers_that_count(rows: Sequence[Evidence], pooling: str | None) -> list[Evidence]:
    """The layers that say something of the whole text, and so count for peaks and answers."""
    whole = [row for row in rows if reads_whole_text(pooling, row.layer)]
    return [row for row in whole if not row.constant] or whole


def gdv_beyond_shuffled(row: Evidence) -> float | None:
    """How far the GDV lies from that of shuffled labels, which is itself lower at some layers than
    at others. Where the design allows no shuffles, the GDV stands in."""
    if row.gdv_tested is None or row.gdv_null is None:
        return row.gdv
    return row.gdv_tested - row.gdv_null


def peak(rows: Sequence[Evidence], measure: Measure, pooling: str | None) -> Evidence | None:
    """Of one factor's layers: that with the highest share, or the GDV furthest below its null."""
    rows = layers_that_count(rows, pooling)
    if measure == "gdv":
        defined = [row for row in rows if gdv_beyond_shuffled(row) is not None]
        return min(defined, key=lambda row: gdv_beyond_shuffled(row) or 0, default=None)
    defined = [row for row in rows if value_of(row, measure) is not None]
    return max(defined, key=lambda row: value_of(row, measure) or 0, default=None)
