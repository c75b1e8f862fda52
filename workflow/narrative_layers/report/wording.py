"""Lists, layers and numbers, as the report's sentences write them."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from narrative_layers.formats.contrast import Contrast, Measure


def listed(items: Iterable[str], last: str = "and") -> str:
    """Items that hold commas are set apart by semicolons."""
    *first, final = items
    if any(", " in item for item in (*first, final)):
        return f"{'; '.join(first)}; {last} {final}" if first else final
    return f"{', '.join(first)} {last} {final}" if first else final


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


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


def chance_text(chance: float | None) -> str:
    return f"guessing gives {(chance or 0) * 100:.3g}%"


def span(values: Iterable[float | None], form: str) -> str:
    """Such as "7% to 9%", from the least value to the greatest."""
    known = [value for value in values if value is not None]
    return " to ".join(dict.fromkeys(format(value, form) for value in (min(known), max(known))))


def gap_text(row: Contrast) -> str:
    """The size of a difference and its interval, as seen from the side that leads."""
    scale, digits, unit = (1, 3, "") if row.measure == "gdv" else (100, 0, " points")
    gap = scale * abs(row.difference)
    ends = (gap - scale * row.margin, min(gap + scale * row.margin, 100))
    value = f"{gap:.{digits}f}" if round(gap, digits) else f"{gap:.1g}"
    # An end that was rounded to 0 would hide whether the interval leaves out 0.
    while any(end and not round(end, digits) for end in ends) and digits < 6:
        digits += 1
    low, high = (f"{end:z.{digits}f}" for end in ends)
    return (
        f"by {value}{unit.removesuffix('s') if value == '1' else unit}, with an interval of {low} "
        f"to {high}"
    )


def gaps_text(rows: Sequence[Contrast]) -> str:
    """The range of several differences in one measure, such as "14 to 25 points"."""
    if rows[0].measure == "gdv":
        return span((abs(row.difference) for row in rows), ".3f")
    return span((100 * abs(row.difference) for row in rows), ".0f") + " points"


FILTERS = (chance_text, gap_text, gaps_text, listed, sentence, span, value_text)
