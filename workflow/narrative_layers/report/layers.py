"""The report's sentences on the GDV, the probe, and which layers are the strongest."""

from narrative_layers.evidence.peaks import value_of
from narrative_layers.figures.charts import PANELS
from narrative_layers.formats.contrast import Measure
from narrative_layers.formats.evidence import significant
from narrative_layers.report.answers import against_controls, strength, winner
from narrative_layers.report.view import View
from narrative_layers.report.wording import chance_text, sentence, value_text

_SHUFFLED_IF_NESTED = {
    "narrative": "passages are shuffled among their {author}'s works",
    "author": "whole works are shuffled among the {author}s",
}


def clustering(view: View, factor: str) -> str:
    """The GDV that was tested stands beside the baseline and the p of that same test."""
    name, row = view.words[factor], view.peak(factor, "gdv")
    if row is None:
        return f"There is no GDV by {name} to report."
    value = row.gdv_tested if row.gdv is None else row.gdv
    text = f"By {name} it is {value_text(value, 'gdv')}{view.at([row])}"
    if row.gdv_tested is None:
        return f"{text}; this design allows no test of that."
    if value_text(row.gdv_tested, "gdv") != value_text(value, "gdv") or row.gdv is None:
        text += (
            f". The test needs a balanced sample, of {row.texts_tested:,} texts, where it is "
            f"{row.gdv_tested:z.3f}"
        )
    how = (
        _SHUFFLED_IF_NESTED[factor].format(**view.words)
        if row.nested
        else f"the {name}s' labels are shuffled"
    )
    judged = "is" if significant(row.p_adjusted) else "was not shown to be"
    chosen = " That gap is the widest of any layer." if view.counted_rows(factor)[1:] else ""
    return (
        f"{text}, against {row.gdv_null:z.3f} when {how}.{chosen} The GDV {judged} lower than by "
        f"chance (p = {row.p_adjusted:.2g})."
    )


def _which_layers(view: View, factor: str, measure: Measure) -> str:
    best, rows = (
        view.peak(factor, measure),
        view.compared(kind="layers", factor=factor, measure=measure),
    )
    if not best or len(view.counted_rows(factor)) < 2:
        return ""
    if all(row.low is None for row in rows):
        return " This design cannot compare layers."
    weaker = view.weaker_layers(factor, measure)
    text = f"it is clearly weaker{view.at(weaker)}" if weaker else "no layer was shown to be weaker"
    if measure == "gdv" and best.gdv_null is not None:
        text = f"allowing for shuffled labels, {text}"
    text = f" {sentence(text)}"
    # `weaker` will not do here: for a GDV it can leave out an input layer that is clearly beaten.
    if view.pooling == "mean" and not any(
        row.layer == 0 and row.clear and not row.stronger for row in rows
    ):
        first = value_text(value_of(view.rows(factor)[0], measure), measure)
        text += (
            f" The input layer gives {first}, so the later layers add nothing that this study can "
            "detect."
        )
    return text


def _finding(view: View, factor: str, measure: Measure) -> str:
    if measure == "style_beats_content":
        return winner(view)
    if (best := view.peak(factor, measure)) is None or value_of(best, measure) is None:
        return ""
    value = value_text(value_of(best, measure), measure)
    if measure == "gdv":
        text = f"The GDV is {value}{view.at([best])}"
        if best.gdv_null is not None and len(view.counted_rows(factor)) > 1:
            text += ", the layer where it is lowest relative to shuffled labels"
        return f"{text}.{_which_layers(view, factor, measure)}"
    if measure == "match_accuracy":
        return strength(view, _which_layers(view, factor, measure))
    unseen, name = view.words["narrative" if factor == "author" else "author"], view.words[factor]
    if factor == "narrative" and best.nested:
        unseen, name = "passage", f"work, among those of its {unseen},"
    return (
        f"For unseen {unseen}s, the probe names the {name} {value} of the "
        f"time{view.at_best(best)}; "
        f"{chance_text(best.chance)}.{_which_layers(view, factor, measure)}"
        f"{against_controls(view, factor, measure)}"
    )


def by_chart(view: View) -> dict[str, str]:
    """What each chart of the evidence shows, by the chart's name."""
    return {f"{measure}-{factor}": _finding(view, factor, measure) for measure, factor in PANELS}
