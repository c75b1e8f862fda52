"""All the evidence on one set of vectors, for both factors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from narrative_layers.evidence.design import OTHER, Design
from narrative_layers.evidence.probe import Features, probe
from narrative_layers.evidence.resampling import (
    CellDistances,
    margin,
    permutation_test,
    without_each_narrative,
)
from narrative_layers.evidence.variance import variance_shares
from narrative_layers.formats.corpus import FACTORS, Text, labels
from narrative_layers.geometry.arrays import Floats, group_means, standardise
from narrative_layers.geometry.gdv import gdv, gdv_each, why_undefined

Row = dict[str, Any]
MIN_NARRATIVES_FOR_INTERVAL = 3


@dataclass(frozen=True)
class Settings:
    permutations: int = 999
    confidence: float = 0.95
    folds: int = 5
    seed: int = 0


def measure(
    vectors: NDArray[np.floating],
    texts: Sequence[Text],
    settings: Settings,
    features: Features | None = None,
) -> list[Row]:
    """A row for each factor. What is undefined is left out, and `note` says why."""
    design = Design(*(labels(texts, factor) for factor in FACTORS))
    scaled = standardise(vectors)
    rows: dict[str, Row] = {factor: {"factor": factor, "notes": []} for factor in FACTORS}
    _add_resampled(rows, scaled, design, settings)
    _add_separated(rows, scaled, design)
    _add_rewrites_only(rows, vectors, texts)
    del scaled
    _add_probes(rows, features or (lambda _: vectors), design, settings)
    for row in rows.values():
        row["note"] = "; ".join(dict.fromkeys(row.pop("notes")))
    return [{k: None if v != v else v for k, v in r.items()} for r in rows.values()]


def _add_resampled(
    rows: dict[str, Row], scaled: Floats, design: Design, settings: Settings
) -> None:
    distances = CellDistances(scaled, design)
    left_out = None
    if design.of_cell["narrative"].max() + 1 >= MIN_NARRATIVES_FOR_INTERVAL:
        left_out = without_each_narrative(distances, scaled, design, settings.seed)
    for factor, row in rows.items():
        if reason := why_undefined(design.labels[factor]):
            row["notes"].append(f"no GDV: {reason}")
            continue
        row["gdv"] = distances.gdv(design.of_cell[factor][None])[0]
        if not design.why_confounded():
            row["gdv_null"], row["p_value"], row["p_smallest"] = permutation_test(
                distances, design, factor, settings.permutations, settings.seed
            )
            if np.isnan(row["p_value"]):
                row["notes"].append("no test: every shuffle left a class of one")
        if left_out is None:
            row["notes"].append("no interval: it needs three narratives")
        elif np.isnan(left_out[factor]).any():
            row["notes"].append("no interval: the GDV is undefined without one of the narratives")
        else:
            half = margin(left_out[factor], settings.confidence)
            row["gdv_low"], row["gdv_high"] = row["gdv"] - half, row["gdv"] + half


def _add_separated(rows: dict[str, Row], scaled: Floats, design: Design) -> None:
    """The statistics that hold the other factor fixed."""
    if reason := design.why_confounded():
        for row in rows.values():
            row["notes"].append(f"no test, variance shares or within-factor GDV: {reason}")
        return
    shares = variance_shares(scaled, design)
    for factor, row in rows.items():
        other = design.of_text[OTHER[factor]]
        residuals = scaled - group_means(scaled, other)[other]
        residuals[:, np.abs(residuals).max(axis=0) < 1e-9] = 0  # all that is left is rounding
        row["gdv_within"] = gdv(residuals, design.labels[factor])
        row["variance_share"] = shares[factor]
        row["variance_interaction"] = shares["interaction"]
        if design.cell_sizes.max() > 1:
            row["variance_repeats"] = shares["repeats"]
        else:
            row["notes"].append("no variance share for repeats: each cell has one text")


def _add_rewrites_only(
    rows: dict[str, Row], vectors: NDArray[np.floating], texts: Sequence[Text]
) -> None:
    rewrites = [text for text in texts if not text.original]
    labelings = [labels(rewrites, factor) for factor in FACTORS]
    if len(rewrites) == len(texts):
        values = [row.get("gdv", np.nan) for row in rows.values()]
    elif rewrites:
        values = gdv_each(vectors[[not text.original for text in texts]], labelings)
    else:
        values = [np.nan] * len(rows)
    for row, labeling, value in zip(rows.values(), labelings, values, strict=True):
        row["gdv_without_originals"] = value
        if "gdv" in row and (reason := why_undefined(labeling)):
            row["notes"].append(f"no GDV without originals: {reason}")


def _add_probes(
    rows: dict[str, Row], features: Features, design: Design, settings: Settings
) -> None:
    for factor, row in rows.items():
        codes, groups = design.of_text[factor], design.of_text[OTHER[factor]]
        result = probe(features, codes, groups, settings.folds, settings.confidence, settings.seed)
        if result is None:
            row["notes"].append(f"no probe: it needs two {factor}s with several {OTHER[factor]}s")
            continue
        row["probe_accuracy"], row["chance"] = result.accuracy, result.chance
        row["probe_low"] = max(0.0, result.accuracy - result.margin)
        row["probe_high"] = min(1.0, result.accuracy + result.margin)
        row["probe_p"] = result.p_value
        if skipped := len(codes) - result.texts:
            row["notes"].append(f"the probe left out {skipped} texts of {factor}s in one fold only")
