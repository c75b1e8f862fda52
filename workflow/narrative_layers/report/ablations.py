"""The report's sentences on what each ablation changes."""

from narrative_layers.catalogue import ABLATIONS
from narrative_layers.figures.charts import PANELS
from narrative_layers.formats.contrast import Contrast
from narrative_layers.report.comparison import QUESTIONS
from narrative_layers.report.view import View
from narrative_layers.report.wording import listed, sentence, span


def _clear_changes(view: View, rows: list[Contrast]) -> list[str]:
    """Every layer counts, since a change may be absent at the best one."""
    changes = []
    for verb, was_stronger in (("weaker", True), ("stronger", False)):
        if clear := [row for row in rows if view.is_shown(row) and row.stronger == was_stronger]:
            size = span((abs(row.difference) for row in clear), ".3f")
            if rows[0].measure != "gdv":
                size = span((100 * abs(row.difference) for row in clear), ".0f") + " points"
            changes.append(f"{verb}{view.at(clear)}, by {size}")
    return changes


def describe_ablations(view: View) -> dict[str, str]:
    """By heading."""
    found, usual = {}, {note for row in view.evidence for note in row.note.split("; ")}
    for ablation in (each for each in ABLATIONS if each.name in view.controls):
        effects, unchanged = [], []
        for measure, factor in (*QUESTIONS, ("probe", "narrative")):
            rows = view.compared(
                kind="control", against=ablation.name, factor=factor, measure=measure
            )
            rows = [r for r in rows if r.low is not None and view.is_counted(r.layer)]
            subject = PANELS[measure, factor].format(**view.words)
            if changes := _clear_changes(view, rows):
                effects.append(f"{subject} becomes clearly {', and '.join(changes)}.")
            elif rows:
                unchanged.append(subject[0].lower() + subject[1:])
        if unchanged:
            effects.append(f"No change was shown in {listed(unchanged, 'or')}.")
        last = view.rows("author", ablation.name)[-1]
        notes = [
            n for n in last.note.split("; ") if n and n not in usual and not n.startswith("no ")
        ]
        verb = "would remove" if last.texts is None else "removes"
        found[ablation.label] = " ".join(
            [sentence("; ".join([f"this {verb} {ablation.removes}", *notes])), *effects]
        )
    return found
