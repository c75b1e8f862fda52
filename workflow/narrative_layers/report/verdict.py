"""What a study has shown, derived from its tables. page/rules.html tells readers these rules."""

from collections.abc import Sequence
from enum import StrEnum

import pandas as pd
from scipy.special import stdtrit

from narrative_layers.evidence.peaks import gdv_beyond_shuffled
from narrative_layers.evidence.resampling import JACKKNIFE_GROUPS
from narrative_layers.formats.contrast import EVEN, Contrast
from narrative_layers.formats.evidence import NOT_SEPARABLE, Evidence, significant

# Even if the authors differ only in length, its estimated share falls somewhat short of 1, because
# the fitted curve only approximates how an encoder responds to length.
NEARLY_ALL = 0.8
LOCALISED = 1.5  # times what the top units hold after a rotation


class Verdict(StrEnum):
    """{narrative} and {author} stand for what a study calls its factors."""

    STYLE = "Style carries from one {narrative} to another."
    WORKS = "The {author}s can be told apart in unseen works, though {reasons} may be the reason."
    SURFACE = "The {author}s differ, but length and punctuation may explain it."
    NOT_DETECTED = "Style was not detected."
    UNTESTABLE = "Style cannot be tested in this design."


def finds_factor(row: Evidence) -> bool:
    return significant(row.consistency_p_adjusted if row.factor == "author" else row.p_adjusted)


def _goes_beyond_surface(row: Evidence) -> bool:
    if row.surface_share_high is None:  # vectors without texts have no surface
        return NOT_SEPARABLE not in row.note
    return row.surface_share_high < NEARLY_ALL


def verdict(style: Sequence[Evidence]) -> Verdict:
    """From the author's row of each layer."""
    if not any(significant(row.p_smallest) for row in style):
        return Verdict.UNTESTABLE
    if not (found := [row for row in style if finds_factor(row)]):
        return Verdict.NOT_DETECTED
    # Among many layers, one with a faint effect can seem to go beyond the surface by luck.
    if 2 * sum(map(_goes_beyond_surface, found)) < len(found):
        return Verdict.SURFACE
    return Verdict.WORKS if found[0].nested else Verdict.STYLE


def is_clear_lead(contrast: Contrast, leader: Evidence, other: Evidence) -> bool:
    """Even shuffled labels give a lower GDV in some vectors, so a lead must hold without theirs."""
    gap = (gdv_beyond_shuffled(other) or 0) - (gdv_beyond_shuffled(leader) or 0)
    return contrast.clear and (contrast.measure != "gdv" or gap > contrast.margin)


def is_localised(row: Evidence) -> bool:
    share, rotated = row.top_units_share or 0, row.top_units_rotated or 0
    return significant(row.top_units_p_adjusted) and share >= LOCALISED * rotated


def resemblance(layers: pd.DataFrame) -> str:
    """From the mean row of each layer in fidelity.csv."""
    if not any(map(significant, layers["overall_p_adjusted"])):
        return "The imitations were not shown to resemble the real authors."
    if layers["overall_high"].max() < layers["real_accuracy"].max():
        return "The imitations resemble the real authors only in part."
    return "The imitations resemble the real authors more than by chance."


def _winner(row: Evidence, widening: float) -> str | None:
    name = "author_outweighs_work" if row.nested else "style_beats_content"
    share, low, high = (getattr(row, name + end) for end in ("", "_low", "_high"))
    if share is None or low is None or high is None:
        return None
    if share + widening * (high - share) < EVEN:
        return "narrative"
    return "author" if share - widening * (share - low) > EVEN and finds_factor(row) else None


def dominant(style: Sequence[Evidence], narratives: int, confidence: float) -> list[str | None]:
    """For each layer, the factor that was shown to do more to bring two texts together."""
    plain = [_winner(row, 1) for row in style]
    if len(set(plain)) == 1:  # no layer is being picked out, so there is nothing to allow for
        return plain
    # Bonferroni's rule: the layers share the error rate of one t interval.
    freedom, tail = min(narratives, JACKKNIFE_GROUPS) - 1, (1 - confidence) / 2
    widening = stdtrit(freedom, tail / len(style)) / stdtrit(freedom, tail)
    return [_winner(row, widening) for row in style]


def dominance(by_layer: Sequence[str | None]) -> str:
    if not (winners := set(by_layer) - {None}):
        return "Neither the {narrative} nor the {author} was shown to dominate."
    if len(winners) > 1:
        return "The {narrative} dominates at some layers, and the {author} at others."
    return f"The {{{winners.pop()}}} dominates{' at some layers' if None in by_layer else ''}."
