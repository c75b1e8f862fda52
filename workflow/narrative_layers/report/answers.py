"""The three questions in plain words: is there a style, how strong is it, and is it the surface?"""

from collections import Counter

from narrative_layers.catalogue import CONTROLS
from narrative_layers.evidence.peaks import value_of
from narrative_layers.formats.contrast import BELOW_CHANCE, Measure
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import ALPHA, NOT_SEPARABLE
from narrative_layers.report.verdict import Verdict, contest, finds_factor
from narrative_layers.report.view import View
from narrative_layers.report.wording import (
    gap_text,
    listed,
    sentence,
    span,
    value_text,
)

_COUNTING = {
    control.name: control.counts or control.name for control in CONTROLS if control.lexical
}


def against_controls(view: View, factor: str, measure: Measure) -> str:
    """The best layer, beside the controls that count words or letters."""
    best = view.peak(factor, measure)
    compared = [
        c
        for c in view.compared(kind="control", factor=factor, measure=measure)
        if c.against in _COUNTING
    ]
    if not (rivals := [c for c in compared if best and c.layer == best.layer]):
        return ""
    # Name the control that is hardest to beat: one that was not beaten, and else the better one.
    rival = min(
        rivals, key=lambda c: (c.note == BELOW_CHANCE, c.clear and c.stronger, c.difference)
    )
    score = value_text(value_of(view.rows(factor, rival.against)[0], measure), measure)
    counting = f" Merely counting {_COUNTING[rival.against]} gives {score}"
    if rival.low is None:
        return f"{counting}, which is not compared: {rival.note.removeprefix('no interval: ')}."
    if rival.clear:
        return (
            f"{counting}, so the vectors are {'ahead' if rival.stronger else 'behind'} "
            f"({gap_text(rival)})."
        )
    # Another layer may have a narrower interval, and so be clearly ahead where the best is not.
    wins = [c for c in compared if c.clear and c.stronger]
    beaten = Counter(c.layer for c in wins)
    ahead = {c.layer: c for c in wins if beaten[c.layer] == len(rivals)}
    elsewhere = (
        f" Their lead is clear{view.at(ahead.values())}, where it varies less." if ahead else ""
    )
    return f"{counting}, and the vectors are not clearly ahead of that or behind it.{elsewhere}"


def _style(view: View) -> str:
    rows = [row for row in view.counted_rows("author") if row.consistency_p_adjusted]
    narrative, author = view.words["narrative"], view.words["author"]
    if not rows:
        return "This design cannot ask that: see “What weakens this”."
    if view.verdict == Verdict.UNTESTABLE:
        return (
            f"There are too few {narrative}s to tell. Chance alone would give even the strongest "
            f"possible result with a probability of {rows[0].p_smallest:.2g}, and the test needs "
            f"{ALPHA}."
        )
    others = f"others with the same {view.within}" if view.within else "the others"
    claim = f"one {author}'s texts differ from {others} in the same way across {narrative}s"
    least = min(row.consistency_p_adjusted or 1 for row in rows)
    luck = (
        "The probability that chance alone gives as strong a "
        f"result{' at any layer' if view.has_layers else ''} is p = {least:.2g}."
    )
    if found := [row for row in rows if finds_factor(row)]:
        return f"{sentence(claim + view.at(found))} {luck}"
    return f"It was not shown that {claim}. {luck} A weak style is not ruled out."


def strength(view: View, by_layer: str = "") -> str:
    if (best := view.peak("author", "match_accuracy")) is None:
        return ""
    task = "Given two {narrative}s by two {author}s each, the vectors pair the texts by {author}"
    if best.nested:
        task = "A passage is nearer to another work by its {author} than to someone else's work"
    return (
        f"{task.format(**view.words)} {best.match_accuracy:.0%} of the time{view.at_best(best)}; "
        f"guessing gives 50%.{by_layer}{against_controls(view, 'author', 'match_accuracy')}"
    )


def winner(view: View) -> str:
    rows = view.counted_rows("author")
    shares, lows, _ = zip(*map(contest, rows), strict=True)
    if all(share is None for share in shares):
        return ""
    claim = (
        "A text is nearer to another {narrative} by its own {author} than to its own {narrative} "
        "by another {author}"
    )
    if rows[0].nested:
        claim = "The {author} does more to bring two passages together than the work adds to that"
    wins = [
        f"the {view.words[factor]} dominates{view.at(layers)}"
        for factor in FACTORS
        if (layers := [row for row, won in zip(rows, view.dominant, strict=True) if won == factor])
    ]
    outcome = listed(wins) if wins else "neither was shown to dominate"
    if rows[1:] and None in view.dominant:
        outcome = f"with intervals widened for having looked at {len(rows)} layers, {outcome}"
    if all(low is None for low in lows):
        outcome = f"there are too few {view.words['narrative']}s to say which dominates"
    how_often = span(shares, ".0%")
    by_layer = ", depending on the layer" if " to " in how_often else ""
    return (
        f"{claim.format(**view.words)} {how_often} of the time{by_layer}, where 50% would be even. "
        f"{sentence(outcome)}"
    )


def _surface(view: View) -> str:
    found = [row for row in view.counted_rows("author") if finds_factor(row)]
    name = view.words["author"]
    if rows := [row for row in found if row.surface_share is not None]:
        middle = sorted(rows, key=lambda row: row.surface_share_high or 0)[(len(rows) - 1) // 2]
        typical = (
            f" At layer {middle.layer}, say, that is {middle.surface_share:.0%},"
            if rows[1:]
            else " That lies"
        )
        text = (
            f"They account for {span((row.surface_share for row in rows), '.0%')} of what sets the "
            f"{name}s apart{view.at(rows)}.{typical} within an interval of "
            f"{middle.surface_share_low:.0%} to {middle.surface_share_high:.0%}."
        )
        if rest := [row for row in found if row.surface_share is None]:
            text += f" The estimate is too uncertain to give{view.at(rest)}."
        return text
    if any(NOT_SEPARABLE in row.note for row in found):
        return (
            f"Their effect cannot be separated from the {name}'s. That would need more "
            f"{view.words['narrative']}s or texts, or {name}s whose lengths and punctuation "
            "overlap more."
        )
    return ""


def _subject(view: View) -> str:
    """What the ablation `function_words` shows."""
    rows = [r for r in view.counted_rows("author", "function_words") if r.consistency_p_adjusted]
    if not rows or not any(map(finds_factor, view.counted_rows("author"))):
        return ""
    masked = "With every word masked but the commonest, and the punctuation kept,"
    if not (found := [row for row in rows if finds_factor(row)]):
        return f"It may be. {masked} the test no longer tells the {view.words['author']}s apart."
    text = (
        f"The rarer words are not all of it. {masked} the {view.words['author']}s still "
        f"differ{view.at(found)}."
    )
    before, after = (
        view.peak("author", "match_accuracy", name) for name in (None, "function_words")
    )
    if before and after:
        changes = view.compared(against="function_words", measure="match_accuracy")
        text += (
            f" The {before.match_accuracy:.0%} above becomes "
            f"{after.match_accuracy:.0%}{view.at_best(after)}."
            f"{'' if any(map(view.is_shown, changes)) else ' That is no clear change.'}"
        )
    return f"{text} Genre and point of view show in common words too."


def answers(view: View) -> dict[str, str]:
    """By question."""
    found = {
        "Is there a style?": _style(view),
        "How strong is it?": strength(view),
        "Which counts for more?": winner(view),
        "Is it only length and punctuation?": _surface(view),
        "Is it only the subject?": _subject(view),
    }
    return {question: text for question, text in found.items() if text}
