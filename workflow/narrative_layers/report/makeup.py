"""What the clusters are made of: the report's sentences on ablations and on single units."""

from narrative_layers.catalogue import ABLATIONS, Ablation
from narrative_layers.evidence.peaks import reads_whole_text, value_of
from narrative_layers.formats.contrast import Contrast, Measure
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import ALPHA, TOP_UNITS, Evidence, significant
from narrative_layers.report.verdict import finds_factor
from narrative_layers.report.view import View
from narrative_layers.report.wording import layers_named, listed, span, value_text

LOCALISED = 1.5  # times the concentration of the rotated vectors
_UNCONFIRMED = "which this study cannot tell from no change"
_SUBJECTS: dict[Measure, str] = {
    "match_accuracy": "matching the {author}",
    "style_beats_content": "the share of texts nearer by {author} than by {narrative}",
    "probe": "the {author} probe",
}
RULES = (
    f"A factor is “localised” at a layer if its top units hold at least {LOCALISED} times what "
    f"they do after a rotation, with an adjusted p of at most {ALPHA}, and the factor is found "
    "there: style by the test of consistency, and the other factor by that of its GDV."
)


def _change(view: View, ablation: Ablation, row: Contrast) -> str:
    before, after = (
        value_text(value_of(each, row.measure), row.measure)
        for control in (None, ablation.name)
        for each in view.rows(row.factor, control)
        if each.layer == row.layer
    )
    return f"from {before} to {after}"


def _effect_on_gdv(view: View, ablation: Ablation, factor: str) -> str | None:
    rows = view.compared(kind="control", against=ablation.name, factor=factor, measure="gdv")
    rows = [row for row in rows if reads_whole_text(view.pooling, row.layer)]
    if not rows:
        return None
    subject = f"Clusters by {view.words[factor]}"
    most = max(rows, key=lambda row: (row.clear, abs(row.difference)))
    change = f"at layer {most.layer}, {_change(view, ablation, most)}"
    if not most.clear:
        return f"The GDV by {view.words[factor]} moves most {change}, {_UNCONFIRMED}."
    moves = [
        f"{verb} at {layers_named(layers)}"
        for verb, stronger in (("loosen", True), ("tighten", False))
        if (layers := [r.layer or 0 for r in rows if r.clear and r.stronger == stronger])
    ]
    return f"{subject} {' and '.join(moves)} (the largest clear change in the GDV is {change})."


def _effect_at_peak(view: View, ablation: Ablation, measure: Measure, subject: str) -> str | None:
    best = view.peak("author", measure)
    wanted = {"factor": "author", "measure": measure, "layer": best and best.layer}
    for row in view.compared(kind="control", against=ablation.name, **wanted):
        return (
            f"At layer {row.layer}, {subject.format(**view.words)} goes "
            f"{_change(view, ablation, row)}, {'a clear change' if row.clear else _UNCONFIRMED}."
        )
    return None


def describe_ablations(view: View) -> dict[str, str]:
    """By heading."""
    found, usual = {}, {note for row in view.evidence for note in row.note.split("; ")}
    for ablation in ABLATIONS:
        if rows := view.rows("author", ablation.name):
            notes = [note for note in rows[-1].note.split("; ") if note and note not in usual]
            effects = [_effect_on_gdv(view, ablation, factor) for factor in FACTORS]
            effects += [_effect_at_peak(view, ablation, *each) for each in _SUBJECTS.items()]
            verb = "removes" if any(effects) else "would remove"
            first = "; ".join([f"This {verb} {ablation.removes}", *notes])
            found[ablation.label] = " ".join([f"{first}.", *filter(None, effects)])
    return found


def _concentration(name: str, rows: list[Evidence]) -> str:
    # Without an effect, the shares hold only what leaks in from single works or cells.
    found = [r for r in rows if finds_factor(r)]
    if not found:
        return f"No test showed an effect of the {name}, so nothing is said of where it lies."
    above = [row for row in found if significant(row.top_units_p_adjusted)]
    strong = [
        r for r in above if (r.top_units_share or 0) >= LOCALISED * (r.top_units_rotated or 0)
    ]
    answer = f"The {name} was not shown to be localised"
    if strong:
        answer = f"The {name} is localised at {layers_named(row.layer or 0 for row in strong)}"
    text = (
        f"{answer}. The top {TOP_UNITS:.0%} of units hold {span(rows, 'top_units_share', '.1%')} "
        f"of its variance, against {span(rows, 'top_units_rotated', '.1%')} after rotation."
    )
    if above and not strong:
        text += f" The excess is small but clear at {layers_named(r.layer or 0 for r in above)}."
    return text


def _sharing(rows: list[Evidence]) -> str:
    clear = [row for row in rows if significant(row.unit_overlap_p_adjusted)]
    more = [r.layer or 0 for r in clear if (r.unit_overlap or 0) > (r.unit_overlap_rotated or 0)]
    less = [row.layer or 0 for row in clear if row.layer not in more]
    parts = [f"{w} at {layers_named(at)}" for w, at in (("more", more), ("less", less)) if at]
    answer = "were not shown to share units more or less than after rotation"
    if parts:
        answer = f"share units {listed(parts)} than after rotation"
    return (
        f"The two factors {answer}. Across units, their shares correlate at "
        f"{span(rows, 'unit_overlap', 'z.2f')}, against "
        f"{span(rows, 'unit_overlap_rotated', 'z.2f')}."
    )


def describe_localisation(view: View) -> list[str]:
    measured = {
        factor: [row for row in view.whole_text_rows(factor) if row.top_units_share is not None]
        for factor in FACTORS
    }
    if not measured["author"]:
        return []
    sentences = [_concentration(view.words[factor], rows) for factor, rows in measured.items()]
    return [*sentences, _sharing(measured["author"])]
