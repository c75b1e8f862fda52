"""Which is best: of the encoders and poolings, or of the groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from narrative_layers.evidence.peaks import value_of
from narrative_layers.figures.charts import PANELS
from narrative_layers.formats.contrast import Contrast, Measure
from narrative_layers.formats.evidence import Evidence
from narrative_layers.report.verdict import is_clear_lead
from narrative_layers.report.view import View
from narrative_layers.report.wording import gap_text, listed, value_text

QUESTIONS: tuple[tuple[Measure, str], ...] = (
    ("match_accuracy", "author"),
    ("probe", "author"),
    ("gdv", "author"),
    ("gdv", "narrative"),
)
UNEQUAL_CHANCE = 1.1  # the ratio above which two probes' accuracies cannot be ranked


class Entry(NamedTuple):
    name: str
    view: View
    row: Evidence  # at the layer where it is compared


@dataclass(frozen=True)
class Column:
    title: str
    sentence: str
    cells: dict[str, tuple[str, str, bool]]  # by name: the value, a remark, and whether it is best


def _contrast(one: Entry, other: Entry, measure: Measure) -> tuple[Contrast, bool] | None:
    """Their contrast, whichever of the two has it, and whether `one` leads in it."""
    for own, rival in ((one, other), (other, one)):
        for row in own.view.compared(
            kind="groups" if own.view.group != rival.view.group else "peaks",
            measure=measure,
            factor=own.row.factor,
            layer=own.row.layer,
            against_encoder=rival.view.encoder,
            against_pooling=rival.view.pooling,
            against_group=rival.view.group,
        ):
            return (row, row.stronger == (own is one)) if row.low is not None else None
    return None


def _rivals(best: Entry, others: Sequence[Entry], measure: Measure) -> str:
    outcomes: dict[str, list[str]] = {
        "It clearly beats": [],
        "It is clearly behind": [],  # on the texts that two groups have in common
        "It cannot be told from": [],
        "Too few texts in common allow no test against": [],
    }
    beats, behind, tied, untested = outcomes.values()
    for other in others:
        if (found := _contrast(best, other, measure)) is None:
            untested.append(other.name)
            continue
        row, leads = found
        is_cut = row.texts != best.row.texts or row.texts != other.row.texts
        where = f", on {row.texts:,} matched texts of each" if is_cut else ""
        leader, rival = (best.row, other.row) if leads else (other.row, best.row)
        if row.clear if is_cut else is_clear_lead(row, leader, rival):  # no shuffles on cut groups
            (beats if leads else behind).append(f"{other.name} ({gap_text(row)}{where})")
        else:
            tied.append(other.name)
    return " ".join(
        f"{start} {listed(names, 'or' if names is tied else 'and')}."
        for start, names in outcomes.items()
        if names
    )


def _why_no_best(entries: Sequence[Entry], measure: Measure) -> str:
    (best, *others), chances = entries, [entry.row.chance or 0 for entry in entries]
    if not any(_contrast(best, other, measure) for other in others):
        return f"they share too few {best.view.words['narrative']}s to be tested against each other"
    if measure == "probe" and max(chances) > UNEQUAL_CHANCE * min(chances):
        return "guessing would do better in some than in others"
    factor = best.row.factor
    if not any(view.found(factor) or factor in view.dominant for _, view, _ in entries):
        return f"the {best.view.words[factor]} was not shown to matter in any"
    return ""


def _column(entries: Sequence[Entry], measure: Measure, title: str) -> Column | None:
    values = {entry.name: value_of(entry.row, measure) for entry in entries}
    known = {name: -v if measure == "gdv" else v for name, v in values.items() if v is not None}
    if len(known) < 2:
        return None
    entries = sorted((e for e in entries if e.name in known), key=lambda e: -known[e.name])
    best, cells, reason = entries[0], {}, _why_no_best(entries, measure)
    for name, view, row in entries:
        chance = f", chance {row.chance:.0%}" if measure == "probe" else ""
        remark = (view.at([row]) + chance).strip(", ")
        is_best = not reason and known[name] == known[best.name]
        cells[name] = value_text(values[name], measure), remark, is_best
    if reason:
        return Column(title, f"None is named the best, since {reason}.", cells)
    are_groups = best.view.group != entries[1].view.group  # none is better, only easier to classify
    top = "The tightest" if measure == "gdv" else "The easiest" if are_groups else "The best"
    top += ", in a tie," if known[best.name] == known[entries[1].name] else ""
    text = f"{top} is {best.name}, with {cells[best.name][0]}{best.view.at([best.row])}."
    if known[best.name] == known[entries[-1].name]:
        return Column(title, f"All have {cells[best.name][0]}.", cells)
    return Column(title, f"{text} {_rivals(best, entries[1:], measure)}", cells)


def compare(views: dict[str, View], together: View | None = None) -> list[Column]:
    """Encoders meet at the best layer of each, and groups at that of all texts `together`."""
    columns = []
    for measure, factor in QUESTIONS:
        entries = []
        for name, view in views.items():
            if best := (together or view).peak(factor, measure):
                entries.append(Entry(name, view, view.rows(factor)[best.layer or 0]))
        title = PANELS[measure, factor].format(**next(iter(views.values())).words)
        columns.append(_column(entries, measure, title))
    return [column for column in columns if column]
