"""The verdict and the sentences below it, for one encoder and pooling."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from narrative_layers.formats.evidence import Evidence
from narrative_layers.report.verdict import Verdict, verdict

_SHUFFLED_IF_NESTED = {
    "narrative": "passages are shuffled within their author",
    "author": "whole works are shuffled among authors",
}


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    sentences: list[str]


def _peak(rows: Sequence[Evidence]) -> Evidence | None:
    """Where a class of one leaves the GDV undefined, that of the tested texts stands in."""
    varying = [row for row in rows if row.gdv or row.gdv_tested]  # a constant layer scores 0
    return min(varying, key=lambda row: row.gdv or row.gdv_tested or 0, default=None)


def _best_probe(rows: Sequence[Evidence]) -> Evidence | None:
    probed = [row for row in rows if row.probe_accuracy is not None]
    return max(probed, key=lambda row: row.probe_accuracy or 0, default=None)


def _clustering(subject: str, row: Evidence | None) -> str:
    if row is None:
        return f"{subject} has no GDV to report."
    text = f"{subject} peaks at layer {row.layer}"
    if row.gdv is not None:
        text += f": GDV {row.gdv:z.3f}"
    if row.gdv_low is not None:
        text += f" (interval {row.gdv_low:z.3f} to {row.gdv_high:z.3f})"
    if row.p_adjusted is not None:
        if row.gdv is None or f"{row.gdv_tested:z.3f}" != f"{row.gdv:z.3f}":
            text += f". On the {row.texts_tested:,} texts tested the GDV is {row.gdv_tested:z.3f}"
        how = _SHUFFLED_IF_NESTED[row.factor] if row.nested else "shuffled"
        text += f", against {row.gdv_null:z.3f} when {how}, adjusted p = {row.p_adjusted:.2g}"
    return f"{text}."


def _surface(peak: Evidence | None, best: Evidence | None) -> list[str]:
    parts = []
    if peak and peak.gdv_beyond_surface is not None:
        parts.append(f"the style GDV at layer {peak.layer} is {peak.gdv_beyond_surface:z.3f}")
        if peak.beyond_p_adjusted is not None:
            parts[-1] += f" (adjusted p = {peak.beyond_p_adjusted:.2g})"
    if best and best.beyond_probe_accuracy is not None:
        parts.append(
            f"the style probe at layer {best.layer} scores {best.beyond_probe_accuracy:.0%}"
        )
    return [f"With length and punctuation regressed out, {', and '.join(parts)}."] if parts else []


def _decoding(
    name: str, unseen: str, best: Evidence | None, rivals: Mapping[str, Sequence[Evidence]]
) -> list[str]:
    if best is None or best.chance is None or best.probe_low is None or best.probe_high is None:
        return []
    text = (
        f"For unseen {unseen}s, a linear probe names the {name} {best.probe_accuracy:.0%} "
        f"of the time at its best layer, {best.layer} (chance {best.chance * 100:.3g}%)."
    )
    scored = [
        (row.probe_accuracy, label, row)
        for label, rows in rivals.items()
        for row in rows
        if row.factor == best.factor and row.probe_accuracy is not None
    ]
    if not scored:
        return [text]
    accuracy, label, _ = max(scored, key=lambda rival: rival[0])
    control = f"the better control, {label[0].lower()}{label[1:]}, at {accuracy:.0%}"
    if accuracy > best.probe_high:
        return [f"{text} That is below {control}."]
    if accuracy >= best.probe_low:
        return [f"{text} That is not clearly different from {control}."]
    if any(row.probe_simplified for _, _, row in scored):
        return [f"{text} At this size the controls use a weaker classifier, and are not compared."]
    return [f"{text} That is above {control}."]


def find(
    evidence: Sequence[Evidence], rivals: Mapping[str, Sequence[Evidence]], style_name: str
) -> Finding:
    """`rivals` holds the rows of the word and character controls, by label."""
    content, style = ([r for r in evidence if r.factor == f] for f in ("narrative", "author"))
    named_and_unseen = ("narrative", style_name)
    if content[0].nested:
        named_and_unseen = (f"work among those of its {style_name}", "passage")
    sentences = [
        _clustering("Content (narrative)", _peak(content)),
        _clustering(f"Style ({style_name})", _peak(style)),
        *_decoding(style_name, "narrative", _best_probe(style), rivals),
        *_surface(_peak(style), _best_probe(style)),
        *_decoding(*named_and_unseen, _best_probe(content), rivals),
    ]
    return Finding(verdict(content, style), sentences)
