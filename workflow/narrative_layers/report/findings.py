"""What one encoder and pooling shows: in plain words, and then in detail."""

from collections import Counter
from itertools import product

from narrative_layers.catalogue import CONTROLS
from narrative_layers.evidence.peaks import beyond_null, peak, reads_whole_text, value_of
from narrative_layers.formats.contrast import BELOW_CHANCE, MEASURES, Measure
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.report.view import View
from narrative_layers.report.wording import difference_text, layers_named, value_text

_SHUFFLED_IF_NESTED = {
    "narrative": "passages are shuffled within their {author}",
    "author": "whole works are shuffled among {author}s",
}


def where_strongest(view: View, factor: str, measure: Measure) -> str:
    """A peak that cannot be told from other layers is given as all of them."""
    layers = view.strongest_layers(factor, measure)
    if len(layers) > 1 and not view.can_compare(factor, measure):
        return "this design cannot compare layers"
    if len(layers) > 1 and len(layers) == len(view.whole_text_rows(factor)):
        return "no layer stands out"
    return f"the peak is {'somewhere among' if len(layers) > 1 else 'at'} {layers_named(layers)}"


def against_controls(view: View, factor: str, measure: Measure) -> str:
    """The encoder's best layer, beside the controls that count words or letters."""
    best = view.peak(factor, measure)
    rivals = [
        (row, contrast)
        for control in CONTROLS
        if control.lexical and best
        for row in view.rows(factor, control.name)
        for contrast in view.compared(
            kind="control", against=control.name, factor=factor, measure=measure, layer=best.layer
        )
    ]
    if not rivals:
        return ""
    # Name the control that is hardest to beat: one that was not beaten, and else the better one.
    row, contrast = min(
        rivals,
        key=lambda r: (r[1].note == BELOW_CHANCE, r[1].clear and r[1].stronger, r[1].difference),
    )
    score = value_text(value_of(row, measure), measure)
    name = f"the {score} of a control that only counts {contrast.against}"
    if contrast.low is None:
        return f" That is not compared with {name} ({contrast.note})."
    name += f" ({difference_text(contrast)})"
    if contrast.clear:
        return f" That is {'above' if contrast.stronger else 'below'} {name}."
    # The intervals allow for every layer, so another may be clearly ahead where the best is not.
    names = {own.against for _, own in rivals}
    compared = view.compared(kind="control", factor=factor, measure=measure)
    beaten = Counter(
        c.layer or 0 for c in compared if c.against in names and c.clear and c.stronger
    )
    ahead = [layer for layer, count in beaten.items() if count == len(names)]
    elsewhere = f" The model is above the controls at {layers_named(ahead)}." if ahead else ""
    return f" This study cannot tell that from {name}.{elsewhere}"


def _clustering_in_brief(view: View, factor: str) -> str | None:
    if (row := view.peak(factor, "gdv")) is None:
        return None
    text = f"By {view.words[factor]} it is {value_text(row.gdv or row.gdv_tested, 'gdv')} "
    text += f"at layer {row.layer}"
    if row.gdv_tested is not None:
        if row.gdv is not None and f"{row.gdv_tested:z.3f}" != f"{row.gdv:z.3f}":
            text += f", or {row.gdv_tested:z.3f} in a balanced sample"
        text += f" (shuffled labels give {row.gdv_null:z.3f})"
    return f"{text}; {where_strongest(view, factor, 'gdv')}."


def _layer_left_out(view: View) -> str:
    """Said only where layer 0 would otherwise have been a peak."""
    for factor, measure in product(FACTORS, MEASURES):
        best = peak(view.rows(factor), measure, pooling=None)
        if best and best.gdv and not reads_whole_text(view.pooling, best.layer):
            token = "last token, usually punctuation" if view.pooling == "last" else "first token"
            return f"Layer 0 looks strong, but is not counted: it sees only the {token}."
    return ""


def summary(view: View) -> dict[str, str]:
    """The GDV and the probe by heading, for a reader who knows none of the terms."""
    found, best = {}, view.peak("author", "probe")
    if clustering := [text for f in FACTORS if (text := _clustering_in_brief(view, f))]:
        found["Clustering"] = (
            "The Generalized Discrimination Value (GDV) is 0 when groups of texts overlap, and "
            f"lower the more tightly they cluster. {' '.join(clustering)}"
        )
    if best and best.chance:
        found["Recognition"] = (
            "A probe is a simple classifier that sees only the vectors. "
            f"On {view.words['narrative']}s that it was not trained on, it names the "
            f"{view.words['author']} "
            f"{best.probe_accuracy:.0%} of the time at its best layer; guessing gives "
            f"{best.chance * 100:.3g}%.{against_controls(view, 'author', 'probe')}"
        )
    if left_out := _layer_left_out(view):
        found["Left out"] = left_out
    return found


def _clustering(view: View, factor: str) -> str:
    name, row = view.words[factor], view.peak(factor, "gdv")
    if row is None:
        return f"There is no GDV by {name} to report."
    where = "is lowest" if row.gdv_null is None else "lies furthest below that of shuffled labels"
    if (beyond_null(row) or 0) >= 0:
        where = "comes nearest to clustering"
    text = f"The GDV by {name} {where} at layer {row.layer}"
    if row.gdv is not None:
        text += f": {row.gdv:z.3f}"
    if row.gdv_low is not None:
        text += f" (interval {row.gdv_low:z.3f} to {row.gdv_high:z.3f})"
    if row.p_adjusted is not None:
        if row.gdv is None or f"{row.gdv_tested:z.3f}" != f"{row.gdv:z.3f}":
            text += f". On the {row.texts_tested:,} texts tested the GDV is {row.gdv_tested:z.3f}"
        how = _SHUFFLED_IF_NESTED[factor].format(**view.words) if row.nested else "shuffled"
        text += f", against {row.gdv_null:z.3f} when {how}, adjusted p = {row.p_adjusted:.2g}"
    tied = set(view.strongest_layers(factor, "gdv")) - {row.layer or 0}
    if tied and view.can_compare(factor, "gdv"):
        return f"{text}. That layer cannot be told from {layers_named(tied)}."
    return f"{text}."


def _decoding(view: View, factor: str) -> str | None:
    if (best := view.peak(factor, "probe")) is None or best.chance is None:
        return None
    unseen, name = view.words["narrative" if factor == "author" else "author"], view.words[factor]
    if factor == "narrative" and best.nested:
        unseen, name = "passage", f"work among those of its {unseen}"
    return (
        f"For unseen {unseen}s, the probe names the {name} {best.probe_accuracy:.0%} of the time "
        f"at layer {best.layer} (chance {best.chance * 100:.3g}%; "
        f"{where_strongest(view, factor, 'probe')}).{against_controls(view, factor, 'probe')}"
    )


def details(view: View) -> list[str]:
    sentences = [
        *(_clustering(view, factor) for factor in FACTORS),
        _decoding(view, "author"),
        _decoding(view, "narrative"),
        _layer_left_out(view),
    ]
    return [sentence for sentence in sentences if sentence]
