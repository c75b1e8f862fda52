"""Lists, layers and numbers, as the report's sentences write them."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from narrative_layers.formats.contrast import Contrast, Measure
from narrative_layers.formats.evidence import Evidence


def listed(items: Iterable[str]) -> str:
    *first, final = items
    return f"{', '.join(first)} and {final}" if first else final


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def layers_named(layers: Iterable[int]) -> str:
    """Such as "layer 4", or "layers 1-3 and 7" with an en dash."""
    ordered = sorted(layers)
    by_run = groupby(enumerate(ordered), key=lambda pair: pair[1] - pair[0])
    runs = [[layer for _, layer in run] for _, run in by_run]
    spans = (f"{run[0]}\N{EN DASH}{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"layer{'s' if len(ordered) > 1 else ''} {listed(spans)}"


def value_text(value: float | None, measure: Measure) -> str:
    if value is None:
        return "undefined"
    return f"{value:z.3f}" if measure == "gdv" else f"{value:.0%}"


def span(rows: Sequence[Evidence], column: str, form: str) -> str:
    """Such as "7% to 9%", from a column's least value to its greatest."""
    values = [getattr(row, column) for row in rows]
    return " to ".join(dict.fromkeys(format(value, form) for value in (min(values), max(values))))


def difference_text(row: Contrast) -> str:
    scale, digits, unit = (1, 3, "") if row.measure == "gdv" else (100, 0, " points")
    if row.low is None or row.high is None:
        return f"{scale * row.difference:+z.{digits}f}{unit}, untested"
    # An end that was rounded to 0 would hide whether the interval leaves out 0.
    while any(end and not round(scale * end, digits) for end in (row.low, row.high)) and digits < 6:
        digits += 1
    value, low, high = (f"{scale * x:+z.{digits}f}" for x in (row.difference, row.low, row.high))
    return f"{value}{unit}, interval {low} to {high}"
