"""Encoders and poolings beside each other. Each is tested against the first."""

from collections.abc import Sequence
from typing import TypedDict

from narrative_layers.evidence.peaks import value_of
from narrative_layers.formats.contrast import Contrast, Measure
from narrative_layers.report.findings import where_strongest
from narrative_layers.report.view import View
from narrative_layers.report.wording import difference_text, listed, value_text

QUESTIONS: tuple[tuple[str, Measure, str], ...] = (
    ("narrative", "gdv", "Tightest clusters by {narrative}"),
    ("author", "gdv", "Tightest clusters by {author}"),
    ("author", "match_accuracy", "Best at matching the {author}"),
    ("author", "probe", "Best at naming the {author}"),
)


class Cell(TypedDict):
    value: str
    remark: str
    differs: bool


def _against_first(view: View, factor: str, measure: Measure) -> Contrast | None:
    return next(iter(view.compared(kind="peaks", factor=factor, measure=measure)), None)


def _winner(views: Sequence[View], factor: str, measure: Measure) -> str | None:
    first, *others = views
    rows = [(view, row) for view in others if (row := _against_first(view, factor, measure))]
    if not rows:
        return None
    if not first.can_compare(factor, measure):
        return "this design allows no test of that."
    if ahead := [(view, row) for view, row in rows if row.clear and row.stronger]:
        names = listed(f"{view.name} ({difference_text(row)})" for view, row in ahead)
        return f"{names} {'beat' if len(ahead) > 1 else 'beats'} {first.name}."
    behind = [view.name for view, row in rows if row.clear]
    if len(behind) == len(others):
        return f"{first.name} beats {'all the others' if len(behind) > 1 else behind[0]}."
    text = f"no clear winner. Nothing was shown to beat {first.name}"
    return f"{text}, which beats {listed(behind)}." if behind else f"{text}, or to fall behind it."


def winners(views: Sequence[View]) -> dict[str, str]:
    """By heading."""
    found = {h.format(**views[0].words): _winner(views, f, m) for f, m, h in QUESTIONS}
    return {heading: text for heading, text in found.items() if text}


def cells(view: View) -> list[Cell]:
    """One row of the table, with a cell for each question."""
    row: list[Cell] = []
    for factor, measure, _ in QUESTIONS:
        best, contrast = view.peak(factor, measure), _against_first(view, factor, measure)
        remarks = [where_strongest(view, factor, measure)] if best else []
        remarks += [f"against the first: {difference_text(contrast)}"] if contrast else []
        value = value_text(value_of(best, measure) if best else None, measure)
        differs = contrast is not None and contrast.clear
        row.append({"value": value, "remark": "; ".join(remarks), "differs": differs})
    return row
