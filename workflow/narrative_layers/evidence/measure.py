"""All the evidence on one set of vectors, for both factors."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from narrative_layers.corpus.labels import counted
from narrative_layers.evidence.accuracy import accuracy
from narrative_layers.evidence.attribution import by_length, whole_works
from narrative_layers.evidence.consistency import consistency
from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.localisation import add_localisation
from narrative_layers.evidence.matching import matching
from narrative_layers.evidence.permutation import (
    bundled,
    equal_cells,
    share_at_most,
    shuffled_gdvs,
    smallest_p,
    some_passages,
)
from narrative_layers.evidence.probe import Features, Probe
from narrative_layers.evidence.resampling import (
    CellDistances,
    least_error,
    margin,
    precision_for,
    without_each_narrative,
)
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.evidence.surface_share import surface_share
from narrative_layers.evidence.variance import variance_shares
from narrative_layers.formats.evidence import (
    NO_INTERACTION,
    NO_REPEATS,
    NO_STYLE_TO_SHARE,
    NO_WITHIN,
    NOT_SEPARABLE,
    Evidence,
    significant,
)
from narrative_layers.formats.measured import UNNAMED, Measured
from narrative_layers.geometry.arrays import Floats, Ints, centre, standardise, without_means
from narrative_layers.geometry.gdv import gdv_each, why_undefined

MIN_NARRATIVES_FOR_INTERVAL = 3
# The report shows the notes to readers who know no column's name.
_IN_WORDS = {
    "probe": "the probe",
    "match_accuracy": "matching the author",
    "style_beats_content": "weighing the author against the narrative",
    "author_outweighs_work": "weighing the author against the work",
}


def measure_layer(
    vectors: NDArray[np.floating],
    sample: Sample,
    settings: Settings,
    features: Features | None = None,
    *,
    control: bool = False,
) -> list[Measured]:
    """The narrative's evidence, then the author's.

    The probe and the cosines may be given `features` of their own. A control is spared the
    localisation and all that concerns the surface.
    """
    design, scaled = sample.design, standardise(vectors)
    measured = _unmeasured(design)
    rows, author = [each.row for each in measured], measured[-1]
    distances = CellDistances(scaled, design)
    for row in rows:
        row.constant = not distances.varies
    _add_gdvs(measured, distances, scaled, design, settings)
    for each in measured:
        _add_gdv_test(each, distances, scaled, sample, settings)
    del distances  # the largest array here
    _add_separated(rows, scaled, design)
    _add_rewrites_only(rows, vectors, sample)
    for each in measured:
        _add_probe(each, features or (lambda train: scaled), sample, settings)
    add_consistency(author, vectors, sample, settings)
    if author.row.consistency is not None:
        # The cosines of a constant layer would differ by rounding alone.
        plain = vectors if scaled.any() else scaled
        add_strength(
            author, features(np.arange(len(design))) if features else plain, sample, settings
        )
    if not control and not design.why_confounded():
        add_localisation(measured, scaled, design, settings.seed)
    if not control and sample.surface is not None:
        add_surface_share(author.row, scaled, sample.surface, sample, settings)
    return measured


def measure_estimates(
    vectors: NDArray[np.floating], design: Design, settings: Settings
) -> list[Measured]:
    """Only what a contrast between groups needs, for texts among which there are no copies."""
    scaled, measured, rows = standardise(vectors), _unmeasured(design), np.arange(len(design))
    sample = Sample(design, np.zeros(len(rows), dtype=bool), dict.fromkeys(OTHER, rows))
    _add_gdvs(measured, CellDistances(scaled, design), scaled, design, settings)
    if probe := Probe.on(design, rows, "author", settings):
        found = accuracy(probe.folds(lambda train: scaled), probe.design, "author", settings.seed)
        _set_share(measured[-1], "probe", found.value, found.left_out, settings)
    if not design.why_confounded():
        add_strength(measured[-1], vectors if scaled.any() else scaled, sample, settings)
    return measured


def _unmeasured(design: Design) -> list[Measured]:
    rows = (Evidence(factor=factor, nested=design.nested, texts=len(design)) for factor in OTHER)
    return [Measured(row, least_error=least_error(design)) for row in rows]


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


def _add_gdv_test(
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
        distances = CellDistances(standardise(scaled[rows]), tested)
    values = shuffled_gdvs(distances, tested, factor, settings)
    measured.shuffles["p_adjusted"] = values.tolist()
    row.gdv_tested, row.gdv_null = float(values[0]), float(values[1:].mean())
    row.p_value = share_at_most(values, values[0])
    row.texts_tested, row.permutations = len(rows), len(values) - 1


def _add_separated(rows: list[Evidence], scaled: Floats, design: Design) -> None:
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


def _set_share(
    measured: Measured, measure: str, value: float, left_out: Floats, settings: Settings
) -> None:
    """A measure that runs from 0 to 1, with its interval."""
    row = measured.row
    setattr(row, "probe_accuracy" if measure == "probe" else measure, value)
    if len(left_out) < 2 or np.isnan(left_out).any():
        row.add_note(
            f"no interval for {_IN_WORDS[measure]}: it is undefined without one of the narratives"
        )
        return
    half = margin(left_out, settings.confidence, measured.least_error)
    setattr(row, f"{measure}_low", max(0.0, value - half))
    setattr(row, f"{measure}_high", min(1.0, value + half))
    measured.left_out[measure] = left_out.tolist()


def _add_probe(measured: Measured, features: Features, sample: Sample, settings: Settings) -> None:
    row, whole = measured.row, sample.design
    factor, rows = row.factor, sample.distinct(row.factor)
    if (probe := Probe.on(whole, rows, factor, settings)) is None:
        row.add_note(f"no {factor} probe: it needs two {factor}s that can each be split into folds")
        return
    # With a class for each of many narratives, the scores of all folds would not fit in memory.
    folds = list(probe.folds(features)) if factor == "author" else []
    found = accuracy(folds or probe.folds(features), probe.design, factor, settings.seed)
    _set_share(measured, "probe", found.value, found.left_out, settings)
    row.chance, row.probe_simplified = found.chance, found.simplified
    row.probe_folds, row.probe_splits = len(np.unique(probe.splits[0])), len(probe.splits)
    if (found.predicted != UNNAMED).any():
        in_whole = np.array([*dict.fromkeys(whole.of_text[factor][probe.rows]), UNNAMED])
        predicted = np.full((len(probe.splits), len(whole)), UNNAMED)
        predicted[:, probe.rows] = in_whole[found.predicted]  # UNNAMED is -1, the last entry
        measured.predicted = predicted.tolist()
    if folds:
        words = None if sample.words is None else sample.words[probe.rows]
        measured.tables["lengths"] = list(by_length(probe, folds, words, settings))
    if folds and whole.nested:
        measured.tables["works"] = whole_works(probe, folds, features, sample)
    if skipped := len(rows) - len(probe.rows):
        cause = f"{factor}s with only one {OTHER[factor]}"
        if factor == "author" and whole.within.any():
            cause += ", or with no rival"
        if row.nested and factor == "narrative":
            cause = "works that have one passage, or are their author's only one"
        row.add_note(f"the {factor} probe left out {counted(skipped, 'text')} of {cause}")


def add_consistency(
    author: Measured, vectors: NDArray[np.floating], sample: Sample, settings: Settings
) -> None:
    row, rows = author.row, sample.distinct("author")
    design = sample.design.subset(rows)
    reason, most = design.why_confounded(), np.bincount(design.of_cell["author"]).max()
    if not reason and design.of_one_author().all() and most == len(design.cell_sizes) - 1:
        # Whatever sets the odd work apart may be its own, and nothing else is there to compare.
        reason = "all works but one have the same author"
    if reason:
        row.add_note(f"no test of style: {reason}")
        return
    centred = centre(vectors[rows])
    # Vectors in tiny units are enlarged, or the test would take all their values for rounding.
    centred /= min(1, np.ptp(centred)) or 1
    row.consistency, statistics = consistency(centred, design, settings)
    author.shuffles["consistency_p_adjusted"] = (-statistics).tolist()
    row.consistency_p = share_at_most(-statistics, -statistics[0])
    row.consistency_permutations = len(statistics) - 1
    row.p_smallest = max(smallest_p(design, "author"), 1 / len(statistics))


def add_strength(
    author: Measured, vectors: NDArray[np.floating] | csr_array, sample: Sample, settings: Settings
) -> None:
    row, rows = author.row, sample.distinct("author")
    shares, outweighs = matching(vectors, rows, sample.design.subset(rows), settings.seed)
    if outweighs and not np.isnan(outweighs.left_out).any():
        _set_share(author, "author_outweighs_work", outweighs.value, outweighs.left_out, settings)
    for measure, share in shares.items():
        _set_share(author, measure, share.value, share.left_out, settings)
    if "match_accuracy" not in shares:
        row.add_note("no matching of the author: no two authors share two narratives")
    if "style_beats_content" not in shares:
        row.add_note("no weighing of author against narrative: it needs two texts of one narrative")


def add_surface_share(
    row: Evidence, scaled: Floats, surface: Floats, sample: Sample, settings: Settings
) -> None:
    rows = sample.distinct("author")
    if not significant(row.consistency_p):
        row.add_note(NO_STYLE_TO_SHARE)
    elif found := surface_share(scaled[rows], surface[rows], sample.design.subset(rows), settings):
        row.surface_share, row.surface_share_low, row.surface_share_high = found
    else:
        row.add_note(NOT_SEPARABLE)
