"""The study's answer in one sentence, derived from evidence.csv by the rules in RULES."""

from collections.abc import Sequence
from enum import StrEnum

from narrative_layers.formats.evidence import Evidence

ALPHA = 0.025  # either of two tests can find style, so each gets half of 5%
CLUSTER_GDV = -0.05
SHARE_OF_CONTENT = 0.5
# Short texts scatter more than long ones, which a regression cannot remove. So a little of an
# effect of length always remains, and a test alone would take that for style.
SHARE_BEYOND_SURFACE = 1 / 3

RULES = (
    f"Two tests can find style, and each needs an adjusted p below {ALPHA}: the permutation test "
    "of the GDV, and the probe against chance. Style counts only if, at some layer, one of them "
    "still finds it once length and punctuation are regressed out, with at least a third of its "
    f"effect left. It “clusters” if the permutation test finds a GDV at least {-CLUSTER_GDV} "
    f"below the mean of the shuffles, and at least {SHARE_OF_CONTENT:.0%} as far below as the "
    "other factor's at that layer. Otherwise it “can be recognised” if the probe finds it (and "
    "“clusters weakly” if both tests do and the other factor clusters no more), is “faint” if "
    "only the permutation test does, and is “not detected” if neither does. "
    "Layer 0 counts only under mean pooling, since it otherwise sees a single token. "
    "A difference between layers, models, controls or ablations is stated only if its paired test "
    "gives an adjusted p below 0.05. A “peak” lies among the best layer and all that were not "
    "shown to be weaker. The model is “above” the controls only if its best layer beats both the "
    "word and the character control."
)


class Verdict(StrEnum):
    """{narrative} and {author} stand for what a study calls its factors."""

    CLUSTERS = "Style clusters: texts that share their {author} lie together."
    CLUSTERS_BY_SURFACE = "Style is present, but clusters mostly by length and punctuation."
    HIDDEN = "Style can be recognised, but texts group mainly by {narrative}."
    WEAK = "Style can be recognised, and clusters weakly."
    WEAK_BY_SURFACE = (
        "Style can be recognised; its weak clusters may come from length and punctuation."
    )
    DECODABLE = "Style can be recognised, but was not shown to cluster."
    DECODABLE_ONLY = "Style can be recognised; this design cannot test whether it clusters."
    FAINT = "Style is faint: it groups texts more than chance does, but could not be recognised."
    SURFACE = (
        "Little or no style was shown beyond the surface: length and punctuation may explain it."
    )
    NOT_DETECTED = "Style was not detected."
    TOO_SMALL = "Style cannot be tested: there are too few {narrative}s or permutations."
    UNTESTABLE = "Style cannot be tested in this design."


def _significant(*p_values: float | None) -> bool:
    return all(p is not None and p < ALPHA for p in p_values)


def finds_factor(row: Evidence) -> bool:
    return _significant(row.p_adjusted) or _significant(row.probe_p_adjusted)


def _effect(row: Evidence) -> float:
    """How far the GDV lies from that of its shuffles, which share the design's imbalance."""
    if row.gdv_tested is None or row.gdv_null is None:
        return row.gdv or 0
    return row.gdv_tested - row.gdv_null


def _gdv_outlasts_surface(row: Evidence) -> bool:
    if row.beyond_p is None:  # vectors without texts have no surface to remove
        return _significant(row.p_adjusted)
    left = 0 if row.surface_share is None else 1 - row.surface_share
    return _significant(row.p_adjusted, row.beyond_p_adjusted) and left >= SHARE_BEYOND_SURFACE


def _probe_outlasts_surface(row: Evidence) -> bool:
    if row.beyond_probe_accuracy is None or row.probe_accuracy is None or row.chance is None:
        return _significant(row.probe_p_adjusted)
    before, after = row.probe_accuracy - row.chance, row.beyond_probe_accuracy - row.chance
    significant = _significant(row.probe_p_adjusted, row.beyond_probe_p_adjusted)
    return significant and after >= SHARE_BEYOND_SURFACE * before


def verdict(content: Sequence[Evidence], style: Sequence[Evidence]) -> Verdict:
    """From the narrative's rows and the author's, a row for each layer."""
    decodable = any(_significant(row.probe_p_adjusted) for row in style)
    smallest_p = min((row.p_smallest for row in style if row.p_smallest), default=None)
    if not any(map(finds_factor, style)):
        if smallest_p is None:
            return Verdict.UNTESTABLE
        constant = all(row.gdv_tested == 0 for row in style)
        return Verdict.NOT_DETECTED if constant or _significant(smallest_p) else Verdict.TOO_SMALL
    if not any(_gdv_outlasts_surface(row) or _probe_outlasts_surface(row) for row in style):
        return Verdict.SURFACE
    clustered = [
        row
        for row, rival in zip(style, content, strict=True)
        if _significant(row.p_adjusted)
        and _effect(row) <= min(CLUSTER_GDV, SHARE_OF_CONTENT * _effect(rival))
    ]
    if any(map(_gdv_outlasts_surface, clustered)):
        return Verdict.CLUSTERS
    if clustered and all((row.surface_share or 0) > 0.5 for row in clustered):
        return Verdict.CLUSTERS_BY_SURFACE
    if not decodable:
        return Verdict.FAINT
    if not _significant(smallest_p):
        return Verdict.DECODABLE_ONLY
    hidden = min(map(_effect, content)) < min(CLUSTER_GDV, *map(_effect, style))
    if hidden:
        return Verdict.HIDDEN
    if not any(_significant(row.p_adjusted) for row in style):
        return Verdict.DECODABLE
    return Verdict.WEAK if any(map(_gdv_outlasts_surface, style)) else Verdict.WEAK_BY_SURFACE
