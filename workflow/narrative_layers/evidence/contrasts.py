"""Is this difference real? The rows of contrasts.csv.

A family is one source of vectors: an encoder and pooling, an ablation or a control, on one group of
texts. Two estimates are compared by a paired jackknife. `left_out` holds an estimate without each
narrative in turn, so what is easy or hard about a narrative for both cancels out.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from narrative_layers.evidence.paired import PairedTest
from narrative_layers.evidence.peaks import peak, value_of
from narrative_layers.evidence.resampling import jackknife_error
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.contrast import BELOW_CHANCE, EVEN, MEASURES, Contrast, Kind, Measure
from narrative_layers.formats.corpus import FACTORS
from narrative_layers.formats.evidence import Evidence
from narrative_layers.formats.measured import Family, Measured

Pair = tuple[int, int]  # a position among our layers, and one among theirs
_ROUNDING = 1e-9


@dataclass(frozen=True)
class _Curve:
    """One measure of one factor, at each layer of one family."""

    family: Family
    measure: Measure
    layers: Sequence[Measured]

    @property
    def values(self) -> list[float]:
        """Empty if the measure is undefined, which it is at every layer or at none."""
        values = (value_of(each.row, self.measure) for each in self.layers)
        return [value for value in values if value is not None]

    @property
    def left_out(self) -> list[list[float]]:
        return [each.left_out.get(self.measure, []) for each in self.layers]

    @property
    def peak(self) -> int | None:
        rows = [each.row for each in self.layers]
        best = peak(rows, self.measure, self.family.pooling)
        return rows.index(best) if best else None


def _error(ours: Measured, theirs: Measured, measure: Measure) -> float:
    error = jackknife_error(np.subtract(ours.left_out[measure], theirs.left_out[measure]))
    return error if measure == "gdv" else max(error, ours.least_error)


def _why_no_lead(ours: Evidence, control: Evidence, measure: Measure) -> str:
    """Why it would mean nothing to be ahead of this control; empty if it would mean something."""
    if measure == "probe" and control.probe_simplified:
        return "no interval: at this size the control uses a weaker classifier"
    if measure not in ("probe", "match_accuracy"):
        return ""
    own_chance, chance = (
        row.chance or 0 if measure == "probe" else EVEN for row in (ours, control)
    )
    # To fall to chance, or by luck below it, is what an ablation does if it removes the effect.
    removed = control.layer is not None and getattr(ours, f"{measure}_low") > own_chance
    below = (value_of(control, measure) or 0) < chance - _ROUNDING
    return BELOW_CHANCE if below and not removed else ""


def _compare(
    kind: Kind,
    curves: tuple[_Curve, _Curve],
    wanted: Sequence[Pair],
    settings: Settings,
    *,
    chosen_from: Sequence[Pair] = (),
    families: int = 1,
) -> Iterator[Contrast]:
    ours, theirs = curves
    test = None
    if len(ours.left_out[0]) > 1 and len(theirs.left_out[0]) > 1:
        pairs = np.array(chosen_from or wanted) + np.array([0, len(ours.layers)])
        test = PairedTest(np.array(ours.left_out + theirs.left_out), pairs, settings, families)
    for own, other in wanted:
        mine, rival = ours.layers[own], theirs.layers[other]
        names = {"layers": [], "groups": [theirs.family.group]}.get(
            kind, [str(theirs.family.encoder), str(theirs.family.pooling)]
        )
        row = Contrast(
            encoder=str(ours.family.encoder),
            pooling=str(ours.family.pooling),
            group=ours.family.group,
            layer=mine.row.layer,
            factor=mine.row.factor,
            measure=ours.measure,
            against=theirs.family.control or ", ".join([*names, f"layer {rival.row.layer}"]),
            difference=ours.values[own] - theirs.values[other],
            kind=kind,
            against_layer=rival.row.layer,
            against_encoder=theirs.family.encoder or "",
            against_pooling=theirs.family.pooling or "",
            against_group=theirs.family.group,
            texts=mine.row.texts,
            bonferroni=families,
        )
        is_lead = kind == "control" and row.stronger
        if test is None:
            row.note = "no interval: it would need more narratives or texts"
        elif is_lead and (reason := _why_no_lead(mine.row, rival.row, ours.measure)):
            row.note = reason
        else:
            found = test.of(row.difference, _error(mine, rival, ours.measure))
            row.low, row.high = row.difference - found.margin, row.difference + found.margin
            row.p_adjusted, row.margin_unadjusted = found.p_adjusted, found.margin_unadjusted
        yield row


def _against_peak(curve: _Curve, settings: Settings) -> Iterator[Contrast]:
    layers, best = range(len(curve.layers)), curve.peak
    if best is not None and (wanted := [(layer, best) for layer in layers if layer != best]):
        # Any layer could have been the peak, so every pair counts in the adjustment.
        every_pair = list(combinations(layers, 2))
        yield from _compare("layers", (curve, curve), wanted, settings, chosen_from=every_pair)


def _between_views(curves: Sequence[_Curve], settings: Settings) -> Iterator[Contrast]:
    """Each encoder and pooling against each earlier one, since any could have been the best."""
    rivals = [(later, earlier) for earlier, later in combinations(curves, 2)]
    for pair in rivals:
        every_pair = list(product(range(len(pair[0].layers)), range(len(pair[1].layers))))
        if (own := pair[0].peak) is not None and (other := pair[1].peak) is not None:
            peaks = [(own, other)]
            yield from _compare(
                "peaks", pair, peaks, settings, chosen_from=every_pair, families=len(rivals)
            )
        yield from _compare("last layers", pair, every_pair[-1:], settings, families=len(rivals))


def _against_control(curve: _Curve, control: _Curve, settings: Settings) -> Iterator[Contrast]:
    layered = control.family.encoder is not None
    if not layered or control.family[1:] == curve.family[1:]:
        wanted = [(layer, layer if layered else 0) for layer in range(len(curve.layers))]
        yield from _compare("control", (curve, control), wanted, settings)


def _between_groups(matched: Sequence[_Curve], settings: Settings) -> Iterator[Contrast]:
    """Each group against each earlier one, at every layer of each encoder and pooling."""
    rivals = defaultdict(list)
    for earlier, later in combinations(matched, 2):
        own = later.family
        if earlier.family == own._replace(group=own.matched_with, matched_with=own.group):
            rivals[own.encoder, own.pooling].append((later, earlier))
    for pairs in rivals.values():
        for pair in pairs:
            wanted = [(layer, layer) for layer in range(len(pair[0].layers))]
            yield from _compare("groups", pair, wanted, settings, families=len(pairs))


def contrasts(families: Mapping[Family, Sequence[Measured]], settings: Settings) -> list[Contrast]:
    rows: list[Contrast] = []
    for factor, measure in product(FACTORS, MEASURES):
        curves = [
            _Curve(family, measure, [each for each in layers if each.row.factor == factor])
            for family, layers in families.items()
        ]
        curves = [curve for curve in curves if curve.values]
        for group in dict.fromkeys(family.group for family in families):
            own = [c for c in curves if c.family.group == group and not c.family.matched_with]
            views = [curve for curve in own if not curve.family.control]
            for view in views:
                rows += _against_peak(view, settings)
                for control in (curve for curve in own if curve.family.control):
                    rows += _against_control(view, control, settings)
            rows += _between_views(views, settings)
        if factor == "author" or measure == "gdv":
            rows += _between_groups([c for c in curves if c.family.matched_with], settings)
    return rows
