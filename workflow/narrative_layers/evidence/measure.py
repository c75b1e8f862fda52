"""All the evidence on one set of vectors, for both factors.

`Sample` describes the texts. Each factor gets a `Measured`: its row of evidence.csv, and the
shuffles and jackknife values that later jobs need to compare it with other layers.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from narrative_layers.corpus.labels import counted
from narrative_layers.evidence.accuracy import accuracy
from narrative_layers.evidence.attribution import attribution_tables
from narrative_layers.evidence.clustering import (
    add_gdv_test,
    add_gdvs,
    add_rewrites_only,
    add_separated,
)
from narrative_layers.evidence.consistency import consistency
from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.localisation import add_localisation
from narrative_layers.evidence.matching import matching
from narrative_layers.evidence.permutation import (
    share_at_most,
    smallest_p,
)
from narrative_layers.evidence.probe import Features, Probe
from narrative_layers.evidence.resampling import (
    CellDistances,
    least_error,
    share_interval,
)
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.evidence.surface_share import surface_share
from narrative_layers.formats.evidence import (
    NO_STYLE_TO_SHARE,
    NOT_SEPARABLE,
    Evidence,
    significant,
)
from narrative_layers.formats.measured import UNNAMED, Measured
from narrative_layers.geometry.arrays import Floats, Ints, centre, standardise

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
    add_gdvs(measured, distances, scaled, design, settings)
    for each in measured:
        add_gdv_test(each, distances, scaled, sample, settings)
    del distances  # the largest array here
    add_separated(rows, scaled, design)
    add_rewrites_only(rows, vectors, sample)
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
    add_gdvs(measured, CellDistances(scaled, design), scaled, design, settings)
    if probe := Probe.on(design, rows, "author", settings):
        found = accuracy(probe.folds(lambda train: scaled), probe.design, "author", settings.seed)
        _set_share(measured[-1], "probe", found.value, found.left_out, settings)
    if not design.why_confounded():
        add_strength(measured[-1], vectors if scaled.any() else scaled, sample, settings)
    return measured


def _unmeasured(design: Design) -> list[Measured]:
    rows = (Evidence(factor=factor, nested=design.nested, texts=len(design)) for factor in OTHER)
    return [Measured(row, least_error=least_error(design)) for row in rows]


def _set_share(
    measured: Measured, measure: str, value: float, left_out: Floats, settings: Settings
) -> None:
    """A measure that runs from 0 to 1, with its interval."""
    row = measured.row
    setattr(row, "probe_accuracy" if measure == "probe" else measure, value)
    low, high = share_interval(value, left_out, settings.confidence, measured.least_error)
    if low is None:
        row.add_note(
            f"no interval for {_IN_WORDS[measure]}: it is undefined without one of the narratives"
        )
        return
    setattr(row, f"{measure}_low", low)
    setattr(row, f"{measure}_high", high)
    measured.left_out[measure] = left_out.tolist()


def _add_probe(measured: Measured, features: Features, sample: Sample, settings: Settings) -> None:
    row, whole = measured.row, sample.design
    factor, rows = row.factor, sample.distinct(row.factor)
    if (probe := Probe.on(whole, rows, factor, settings)) is None:
        row.add_note(f"no {factor} probe: it needs two {factor}s that can each be split into folds")
        return
    # The author's scores are used again below. The narrative's are not kept, since with a class for
    # each of many narratives they would not fit in memory.
    folds = list(probe.folds(features)) if factor == "author" else []
    found = accuracy(folds or probe.folds(features), probe.design, factor, settings.seed)
    _set_share(measured, "probe", found.value, found.left_out, settings)
    row.chance, row.probe_simplified = found.chance, found.simplified
    row.probe_folds, row.probe_splits = len(np.unique(probe.splits[0])), len(probe.splits)
    measured.predicted = _predictions(found.predicted, probe, whole)
    if folds:
        measured.tables = attribution_tables(probe, folds, features, sample, settings)
    if skipped := len(rows) - len(probe.rows):
        cause = _why_left_out(whole, factor)
        row.add_note(f"the {factor} probe left out {counted(skipped, 'text')} of {cause}")


def _predictions(of_probe: Ints, probe: Probe, whole: Design) -> list[list[int]]:
    """Splits x texts. The probe numbers only its own texts and classes, and this numbers all."""
    if (of_probe == UNNAMED).all():
        return []
    in_whole = np.array([*dict.fromkeys(whole.of_text[probe.factor][probe.rows]), UNNAMED])
    predicted = np.full((len(of_probe), len(whole)), UNNAMED)
    predicted[:, probe.rows] = in_whole[of_probe]  # UNNAMED is -1, the last entry
    return [split.tolist() for split in predicted]


def _why_left_out(design: Design, factor: str) -> str:
    if design.nested and factor == "narrative":
        return "works that have one passage, or are their author's only one"
    may_lack_rival = factor == "author" and design.within.any()
    return f"{factor}s with only one {OTHER[factor]}" + ", or with no rival" * bool(may_lack_rival)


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
