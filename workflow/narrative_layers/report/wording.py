"""Lists, layers and numbers, as the report's sentences write them."""

from collections.abc import Iterable
from itertools import groupby

from narrative_layers.formats.contrast import Contrast, Measure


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


def difference_text(row: Contrast) -> str:
    scale, form, unit = (1, "+z.3f", "") if row.measure == "gdv" else (100, "+z.0f", " points")
    text = f"{scale * row.difference:{form}}{unit}"
    if row.low is None or row.high is None:
        return f"{text}, untested"
    return f"{text}, interval {scale * row.low:{form}} to {scale * row.high:{form}}"
