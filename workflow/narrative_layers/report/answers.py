"""The three questions in plain words: is there a style, how strong is it, and is it the surface?"""

from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import ALPHA, NOT_SEPARABLE
from narrative_layers.report.findings import against_controls
from narrative_layers.report.verdict import Verdict, dominant, finds_factor
from narrative_layers.report.view import View
from narrative_layers.report.wording import layers_named, listed, span


def _style(view: View) -> str:
    rows = [row for row in view.whole_text_rows("author") if row.consistency_p_adjusted]
    question = "Do one {author}'s texts differ from the others in the same way across {narrative}s?"
    question = question.format(**view.words)
    if not rows:
        return f"{question} This design cannot ask that: see “What weakens this”."
    if view.verdict == Verdict.UNTESTABLE:
        return (
            f"{question} There are too few {view.words['narrative']}s to tell: no p could be below "
            f"{rows[0].p_smallest:.2g}, and the test needs {ALPHA}."
        )
    least = min(row.consistency_p_adjusted or 1 for row in rows)
    p_value = f"the least p is {least:.2g}, allowing for the number of layers"
    if found := [row.layer or 0 for row in rows if finds_factor(row)]:
        return f"{question} More than by chance, at {layers_named(found)} ({p_value})."
    return f"{question} That was not shown ({p_value}), which does not rule out a weak style."


def _strength(view: View) -> str | None:
    if (best := view.peak("author", "match_accuracy")) is None:
        return None
    task = "Given two {narrative}s by two {author}s each, the vectors pair the texts by {author}"
    if best.nested:
        task = "A passage is nearer to another work by its {author} than to someone else's work"
    return (
        f"{task.format(**view.words)} {best.match_accuracy:.0%} of the time at the best layer, "
        f"{best.layer}; guessing gives 50%.{against_controls(view, 'author', 'match_accuracy')}"
    )


def _winner(view: View) -> str | None:
    rows, column = view.whole_text_rows("author"), "style_beats_content"
    choice = (
        "Is a text nearer to another {narrative} by its own {author}, or to its own {narrative} by "
        "another {author}? The {author} wins"
    )
    if any(row.nested for row in rows):
        column = "author_outweighs_work"
        choice = (
            "Sharing their {author} brings two passages nearer, and sharing a work may add to "
            "that. Which does more? The {author} wins"
        )
    if not (rows := [row for row in rows if getattr(row, column) is not None]):
        return None
    wins = [
        f"the {view.words[factor]} dominates at {layers_named(layers)}"
        for factor in FACTORS
        if (layers := [row.layer or 0 for row in rows if dominant(row) == factor])
    ]
    shares = span(rows, column, ".0%")
    outcome = listed(wins) if wins else "neither was shown to dominate"
    if all(getattr(row, f"{column}_low") is None for row in rows):
        outcome = f"there are too few {view.words['narrative']}s to put an interval on that"
    return (
        f"{choice.format(**view.words)} {shares} of the time"
        f"{', depending on the layer' if ' to ' in shares else ''}. "
        f"{outcome[0].upper()}{outcome[1:]}."
    )


def _surface(view: View) -> str | None:
    found = [row for row in view.whole_text_rows("author") if finds_factor(row)]
    name = view.words["author"]
    if rows := [row for row in found if row.surface_share is not None]:
        middle = sorted(rows, key=lambda row: row.surface_share_high or 0)[(len(rows) - 1) // 2]
        return (
            f"They account for {span(rows, 'surface_share', '.0%')} of what sets the {name}s apart "
            f"({layers_named(row.layer or 0 for row in rows)}). A typical interval is "
            f"{middle.surface_share_low:.0%} to {middle.surface_share_high:.0%}, at layer "
            f"{middle.layer}."
        )
    if any(NOT_SEPARABLE in row.note for row in found):
        return (
            f"Their effect cannot be separated from the {name}'s, so no share is given. That would "
            f"need more {view.words['narrative']}s or texts, or {name}s whose lengths and "
            "punctuation overlap more."
        )
    return None


def answers(view: View) -> dict[str, str]:
    """By heading."""
    found = {
        "Style": _style(view),
        "Strength": _strength(view),
        "Which wins": _winner(view),
        "Length and punctuation": _surface(view),
    }
    return {heading: text for heading, text in found.items() if text}
