"""How tightly a factor's texts cluster: the GDV, its interval, its test and the variance shares.

Each function fills in its own columns of a factor's row in evidence.csv, or notes why they have to
stay empty. `scaled` is one layer's vectors, z-scored.
"""

import math

import numpy as np
from numpy.typing import NDArray

from narrative_layers.corpus.labels import counted
from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.permutation import (
    bundled,
    equal_cells,
    share_at_most,
    shuffled_gdvs,
    some_passages,
)
from narrative_layers.evidence.resampling import (
    CellDistances,
    margin,
    precision_for,
    without_each_narrative,
)
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.evidence.variance import variance_shares
from narrative_layers.formats.evidence import (
    NO_INTERACTION,
    NO_REPEATS,
    NO_WITHIN,
    Evidence,
)
from narrative_layers.formats.measured import Measured
from narrative_layers.geometry.arrays import Floats, Ints, standardise, without_means
from narrative_layers.geometry.gdv import gdv_each, why_undefined

MIN_NARRATIVES_FOR_INTERVAL = 3


def _defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def add_gdvs(
    measured: list[Measured],
    distances: CellDistances,
    scaled: Floats,
    design: Design,
    settings: Settings,
) -> None:
    left_out = None
    if design.of_cell["narrative"].max() + 1 >= MIN_NARRATIVES_FOR_INTERVAL:
        left_out = without_each_narrative(distances, scaled, design, settings.seed)
    for each in measured:
        row = each.row
        if reason := why_undefined(design.labels[row.factor]):
            row.add_note(f"no GDV by {row.factor}: {reason}")
            continue
        row.gdv = float(distances.gdv(design.of_cell[row.factor][None])[0])
        if left_out is None:
            row.add_note("no interval for the GDV: it needs three narratives")
        elif np.isnan(left_out[row.factor]).any():
            row.add_note("no interval for the GDV: it is undefined without one of the narratives")
        else:
            half = margin(left_out[row.factor], settings.confidence)
            row.gdv_low, row.gdv_high = row.gdv - half, row.gdv + half
            each.left_out["gdv"] = left_out[row.factor].tolist()


def _tested(sample: Sample, factor: str, seed: int) -> tuple[Ints, Design]:
    """The rows that the GDV's test uses, and their design."""
    distinct = sample.distinct(factor)
    design = sample.design.subset(distinct)
    # Works are tested by shuffling passages within their author.
    singly = factor == "narrative" and sample.design.nested
    rows = distinct[some_passages(design, seed) if singly else equal_cells(design, factor, seed)]
    tested = sample.design.subset(rows, singly)
    return rows, bundled(tested, seed) if factor == "author" and len(rows) else tested


def add_gdv_test(
    measured: Measured, distances: CellDistances, scaled: Floats, sample: Sample, settings: Settings
) -> None:
    row, factor, design = measured.row, measured.row.factor, sample.design
    usable, left_out = len(sample.distinct(factor)), f"the {factor} test and probe left out"
    if copies := len(design) - len(sample.without_copies(factor)):
        row.add_note(f"{left_out} {counted(copies, 'text')} also filed elsewhere")
    if alone := len(design) - copies - usable:
        row.add_note(
            f"{left_out} {counted(alone, 'text')} that “within” leaves with no other author to "
            "compare"
        )
    rows, tested = _tested(sample, factor, settings.seed)
    reason = design.why_confounded()
    if not reason and not len(rows):
        reason = f"no {factor} has two texts that can be tested"
    elif not reason and (reason := design.subset(rows).why_confounded()):
        reason = f"among the texts that can be tested, {reason}"
    if reason:
        row.add_note(f"no test of the {factor} GDV: {reason}")
        return
    if len(rows) < usable:
        row.add_note(f"the test of the {factor} GDV used a balanced sample of {len(rows):,} texts")
    if not np.array_equal(tested.cell, design.cell):
        points = standardise(scaled[rows]).astype(precision_for(design), copy=False)
        distances = CellDistances(points, tested)
    values = shuffled_gdvs(distances, tested, factor, settings)
    measured.shuffles["p_adjusted"] = values.tolist()
    row.gdv_tested, row.gdv_null = float(values[0]), float(values[1:].mean())
    row.p_value = share_at_most(values, values[0])
    row.texts_tested, row.permutations = len(rows), len(values) - 1


def add_separated(rows: list[Evidence], scaled: Floats, design: Design) -> None:
    """The statistics that hold the other factor fixed."""
    if reason := design.why_confounded():
        for row in rows:
            row.add_note(f"no variance shares: {reason}")
        return
    shares = variance_shares(scaled, design)
    for row in rows:
        row.variance_share = shares[row.factor]
        if design.nested:
            row.add_note(NO_INTERACTION)
        else:
            row.variance_interaction = shares["interaction"]
        if design.nested and row.factor == "author":
            row.add_note(NO_WITHIN)
        else:
            residuals = without_means(scaled, design.of_text[OTHER[row.factor]])
            [value] = gdv_each(residuals, [design.labels[row.factor]], precision_for(design))
            row.gdv_within = _defined(value)
        if design.cell_sizes.max() > 1:
            row.variance_repeats = shares["repeats"]
        else:
            row.add_note(NO_REPEATS)


def add_rewrites_only(rows: list[Evidence], vectors: NDArray[np.floating], sample: Sample) -> None:
    rewrites = np.flatnonzero(~sample.original)
    labelings = list(sample.design.subset(rewrites).labels.values())
    values = [row.gdv for row in rows] if len(rewrites) else [None] * len(rows)
    if 0 < len(rewrites) < len(vectors):
        values = [_defined(value) for value in gdv_each(vectors[rewrites], labelings)]
    for row, labeling, value in zip(rows, labelings, values, strict=True):
        row.gdv_without_originals = value
        if row.gdv is not None and (reason := why_undefined(labeling)):
            row.add_note(f"no GDV without originals: {reason}")
