"""All the evidence on one set of vectors, for both factors."""

import math

import numpy as np
from numpy.typing import NDArray

from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.localisation import add_localisation
from narrative_layers.evidence.permutation import (
    equal_cells,
    share_at_most,
    shuffled_gdvs,
    some_passages,
)
from narrative_layers.evidence.probe import Features, probe
from narrative_layers.evidence.resampling import CellDistances, margin, without_each_narrative
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.evidence.surface import affordable, remove_surface
from narrative_layers.evidence.variance import variance_shares
from narrative_layers.formats.evidence import NO_INTERACTION, NO_REPEATS, NO_WITHIN, Evidence
from narrative_layers.formats.measured import UNNAMED, Measured
from narrative_layers.geometry.arrays import Floats, Ints, group_means, standardise
from narrative_layers.geometry.gdv import gdv, gdv_each, why_undefined

MIN_NARRATIVES_FOR_INTERVAL = 3


def measure_layer(
    vectors: NDArray[np.floating],
    sample: Sample,
    settings: Settings,
    features: Features | None = None,
    *,
    control: bool = False,
) -> list[Measured]:
    """The narrative's evidence, then the author's. The probe may be given `features` of its own.

    A control is spared the localisation and the tests beyond the surface.
    """
    design, scaled = sample.design, standardise(vectors)
    measured = [Measured(Evidence(factor=factor, nested=design.nested)) for factor in OTHER]
    rows = [each.row for each in measured]
    distances = CellDistances(scaled, design)
    _add_gdvs(measured, distances, scaled, design, settings)
    for each in measured:
        _add_test(each, distances, scaled, sample, settings)
    del distances  # the largest array here
    _add_separated(rows, scaled, design)
    _add_rewrites_only(rows, vectors, sample)
    for each in measured:
        _add_probe(each, features or (lambda train: scaled), sample, settings)
    if not control and not design.why_confounded():
        add_localisation(measured, scaled, design, settings.seed)
    if sample.surface is not None:
        surface = affordable(sample.surface, design.of_text["author"])

        def without_surface(train: Ints) -> Floats:
            # Fitted on the held-out texts too, the regression would push a probe below chance.
            return _without_rounding(remove_surface(scaled, surface, train))

        residuals = without_surface(np.arange(len(design)))
        _add_gdvs_beyond_surface(rows, residuals, design)
        if not control:
            _test_beyond_surface(measured[-1], residuals, without_surface, sample, settings)
    return measured


def _defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _add_gdvs(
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
            row.add_note(f"no GDV: {reason}")
            continue
        row.gdv = float(distances.gdv(design.of_cell[row.factor][None])[0])
        if left_out is None:
            row.add_note("no interval: it needs three narratives")
        elif np.isnan(left_out[row.factor]).any():
            row.add_note("no interval: the GDV is undefined without one of the narratives")
        else:
            half = margin(left_out[row.factor], settings.confidence)
            row.gdv_low, row.gdv_high = row.gdv - half, row.gdv + half
            each.left_out["gdv"] = left_out[row.factor].tolist()


def _tested(sample: Sample, factor: str, seed: int) -> tuple[Ints, Design]:
    """The rows that a permutation test uses, and their design."""
    distinct = sample.distinct(factor)
    design = sample.design.subset(distinct)
    # Works are tested by shuffling passages within their author.
    singly = factor == "narrative" and sample.design.nested
    rows = distinct[some_passages(design, seed) if singly else equal_cells(design, factor, seed)]
    return rows, sample.design.subset(rows, singly)


def _add_test(
    measured: Measured, distances: CellDistances, scaled: Floats, sample: Sample, settings: Settings
) -> None:
    row, factor, design = measured.row, measured.row.factor, sample.design
    if copies := len(design) - len(sample.distinct(factor)):
        row.add_note(
            f"the {factor} test and probe left out {copies:,} texts that repeat one filed elsewhere"
        )
    rows, tested = _tested(sample, factor, settings.seed)
    reason = design.why_confounded()
    if not reason and not len(rows):
        reason = f"no {factor} has two texts that can be tested"
    elif not reason and (reason := design.subset(rows).why_confounded()):
        reason = f"among the texts that can be tested, {reason}"
    if reason:
        row.add_note(f"no {factor} test: {reason}")
        return
    if len(rows) < len(design) - copies:
        row.add_note(f"the {factor} test used a balanced sample of {len(rows):,} texts")
    if not np.array_equal(tested.cell, design.cell):
        distances = CellDistances(standardise(scaled[rows]), tested)
    values = shuffled_gdvs(distances, tested, factor, settings.permutations, settings.seed)
    measured.shuffles = values.tolist()
    row.gdv_tested, row.gdv_null = float(values[0]), float(values[1:].mean())
    row.p_value, row.p_smallest = (
        share_at_most(values, values[0]),
        share_at_most(values, values.min()),
    )
    row.texts_tested, row.permutations = len(rows), settings.permutations


def _without_means(scaled: Floats, classes: Ints) -> Floats:
    residuals: Floats = scaled - group_means(scaled, classes)[classes]
    return _without_rounding(residuals)


def _without_rounding(residuals: Floats) -> Floats:
    """A dimension with nothing left but rounding would count in full once it is z-scored."""
    residuals[:, np.abs(residuals).max(axis=0) < 1e-9] = 0
    return residuals


def _add_separated(rows: list[Evidence], scaled: Floats, design: Design) -> None:
    """The statistics that hold the other factor fixed."""
    if reason := design.why_confounded():
        for row in rows:
            row.add_note(f"no variance shares or within-factor GDV: {reason}")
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
            residuals = _without_means(scaled, design.of_text[OTHER[row.factor]])
            row.gdv_within = _defined(gdv(residuals, design.labels[row.factor]))
        if design.cell_sizes.max() > 1:
            row.variance_repeats = shares["repeats"]
        else:
            row.add_note(NO_REPEATS)


def _add_rewrites_only(rows: list[Evidence], vectors: NDArray[np.floating], sample: Sample) -> None:
    rewrites = np.flatnonzero(~sample.original)
    labelings = list(sample.design.subset(rewrites).labels.values())
    values = [row.gdv for row in rows] if len(rewrites) else [None] * len(rows)
    if 0 < len(rewrites) < len(vectors):
        values = [_defined(value) for value in gdv_each(vectors[rewrites], labelings)]
    for row, labeling, value in zip(rows, labelings, values, strict=True):
        row.gdv_without_originals = value
        if row.gdv is not None and (reason := why_undefined(labeling)):
            row.add_note(f"no GDV without originals: {reason}")


def _add_probe(measured: Measured, features: Features, sample: Sample, settings: Settings) -> None:
    row = measured.row
    factor, rows = row.factor, sample.distinct(row.factor)
    if (result := probe(features, sample.design, rows, factor, settings)) is None:
        row.add_note(f"no {factor} probe: it needs two {factor}s that can each be split into folds")
        return
    row.probe_accuracy, row.chance, row.probe_p = result.accuracy, result.chance, result.p_value
    row.probe_low = max(0.0, result.accuracy - result.margin)
    row.probe_high = min(1.0, result.accuracy + result.margin)
    row.probe_folds, row.probe_splits = result.folds, result.splits
    row.probe_simplified = result.simplified
    measured.left_out["probe"] = result.left_out.tolist()
    measured.cell_scores = result.cell_scores.tolist()
    measured.class_scores = result.class_scores.tolist()
    if (result.predicted != UNNAMED).any():
        measured.predicted = result.predicted.tolist()
    if skipped := len(rows) - result.texts:
        cause = f"{factor}s with only one {OTHER[factor]}"
        if row.nested and factor == "narrative":
            cause = "works that have one passage, or are their author's only one"
        row.add_note(f"the {factor} probe left out {skipped:,} texts of {cause}")


def _add_gdvs_beyond_surface(rows: list[Evidence], residuals: Floats, design: Design) -> None:
    for row, value in zip(rows, gdv_each(residuals, list(design.labels.values())), strict=True):
        row.gdv_beyond_surface = _defined(value)


def _test_beyond_surface(
    author: Measured, residuals: Floats, features: Features, sample: Sample, settings: Settings
) -> None:
    """Both tests of the author again, without length and punctuation."""
    row = author.row
    if row.gdv_tested is not None and row.gdv_null is not None:
        rows, tested = _tested(sample, row.factor, settings.seed)
        distances = CellDistances(standardise(residuals[rows]), tested)
        values = shuffled_gdvs(distances, tested, row.factor, settings.permutations, settings.seed)
        author.beyond_shuffles, row.beyond_p = values.tolist(), share_at_most(values, values[0])
        if (effect := row.gdv_tested - row.gdv_null) < 0:
            row.surface_share = float(np.clip(1 - (values[0] - values[1:].mean()) / effect, 0, 1))
    if result := probe(features, sample.design, sample.distinct(row.factor), row.factor, settings):
        row.beyond_probe_accuracy, row.beyond_probe_p = result.accuracy, result.p_value
