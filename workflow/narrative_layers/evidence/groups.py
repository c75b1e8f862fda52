"""With the setting `by`: each group's evidence, and how the groups relate to each other.

Results are filed by `Family`, which names the vectors, the group and any group that it was matched
with. Probes also ask whether a text's group can be named, and whether what was learned of the
authors in one group carries over to another.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from narrative_layers.evidence.accuracy import Fold, accuracy
from narrative_layers.evidence.design import Design
from narrative_layers.evidence.measure import measure_estimates, measure_layer
from narrative_layers.evidence.probe import Features, Probe, class_scores, features_at
from narrative_layers.evidence.resampling import least_error
from narrative_layers.evidence.sample import Sample
from narrative_layers.evidence.settings import Settings
from narrative_layers.formats.measured import Family, Measured
from narrative_layers.geometry.arrays import Floats, Ints, Mask, standardise


def matched_rows(sample: Sample, first: Ints, second: Ints, seed: int) -> tuple[Ints, Ints]:
    """As many texts of each cell from one group as from the other, so that both have one design.

    Otherwise a group could lead by having easier narratives, or more texts to train the probe on.
    """
    sides, random = [], np.random.default_rng(seed)
    for rows in (first, second):
        by_cell, own = defaultdict(list), sample.subset(rows)
        for row in rows[np.intersect1d(own.distinct("narrative"), own.distinct("author"))]:
            by_cell[sample.design.cell[row]].append(row)
        sides.append(by_cell)
    pairs: list[tuple[int, int]] = []
    for cell in [cell for cell in sides[0] if cell in sides[1]]:
        count = min(len(side[cell]) for side in sides)
        drawn = (np.sort(random.permutation(side[cell])[:count]) for side in sides)
        pairs += zip(*drawn, strict=True)
    ours, theirs = np.array(sorted(pairs), dtype=np.intp).reshape(-1, 2).T
    return ours, theirs


def _naming_the_group(
    features: Features, sample: Sample, settings: Settings
) -> dict[str, Any] | None:
    """The groups take the authors' place in a probe. An original is no product of its group."""
    rows = sample.distinct("author")
    rows = rows[(sample.group[rows] != "") & ~sample.original[rows]]
    design = Design(sample.design.labels["narrative"], sample.group.tolist())
    if not len(rows) or (probe := Probe.on(design, rows, "author", settings)) is None:
        return None
    found = accuracy(probe.folds(features), probe.design, "author", settings.seed)
    if found.chance > 1 - 1e-9:
        return None
    return {"target": "group", **found.columns(settings, least_error(probe.design))}


def _carried_over(
    probe: Probe, score: Callable[[bytes], Floats], training: Mask, testing: Mask
) -> tuple[list[Fold], Design] | None:
    """The scores and design of the `testing` texts. Each is scored by a probe that is fitted on the
    `training` texts of other narratives."""
    if not testing.any():
        return None
    (narratives, authors), scored = probe.design.of_text.values(), []
    for split, fold_of_text in enumerate(probe.splits):
        for held_out in testing & (fold_of_text == np.unique(fold_of_text[testing])[:, None]):
            train = training & ~np.isin(narratives, narratives[held_out])
            scored.append((split, held_out, score(train.tobytes())))
    # An author who is unknown to some folds would make the others' texts easier there.
    is_learned = np.all([np.isfinite(scores[0]) for *_, scores in scored], axis=0)
    rows = np.flatnonzero(testing & is_learned[authors])
    if len(columns := list(dict.fromkeys(authors[rows]))) < 2:
        return None
    folds = [
        Fold(split, held_out[rows], scores[rows[held_out[rows]]][:, columns], simplified=False)
        for split, held_out, scores in scored
    ]
    return folds, probe.design.subset(rows)


def _across_groups(
    features: Features, sample: Sample, settings: Settings
) -> Iterator[dict[str, Any]]:
    """Fit the author's probe on one group, and try it on the unseen narratives of each."""
    probe = Probe.on(
        sample.design, sample.distinct("author"), "author", settings, len(sample.groups)
    )
    if probe is None:
        return
    group, everyone = sample.group[probe.rows], np.ones(len(probe.rows), dtype=bool)

    @cache  # groups that have the same narratives need the same fits
    def score(train: bytes) -> Floats:
        mask = np.frombuffer(train, dtype=bool)
        return class_scores(features, probe.rows, probe.design, "author", mask, everyone)[0]

    for fitted_on in sample.groups:
        score.cache_clear()
        for tested_on in sample.groups:
            if carried := _carried_over(probe, score, group == fitted_on, group == tested_on):
                found = accuracy(*carried, "author", settings.seed)
                names = {"target": "author", "fitted_on": fitted_on, "tested_on": tested_on}
                yield names | found.columns(settings, least_error(carried[1]))


def measure_groups(
    family: Family,
    vectors_at: Callable[[Ints], np.ndarray],
    sample: Sample,
    settings: Settings,
    features: Features | None = None,
) -> dict[Family, list[Measured]]:
    """All texts together, each group, and each group as it is matched with each other one."""
    found = {}
    for group, rows in sample.whole_and_groups().items():
        own = features_at(features, rows) if features and group else features
        found[family._replace(group=group)] = measure_layer(
            vectors_at(rows), sample.subset(rows), settings, own, control=bool(family.control)
        )
    if not sample.groups:
        return found
    if features is None:
        scaled = standardise(vectors_at(np.arange(len(sample.design))))

        def features(train: Ints) -> np.ndarray:
            return scaled

    naming = _naming_the_group(features, sample, settings)
    found[family][-1].tables["groups"] = [
        *([naming] if naming else []),
        *_across_groups(features, sample, settings),
    ]
    for pair in [] if family.control else combinations(sample.groups, 2):
        first, second = (sample.groups[name] for name in pair)
        matched = matched_rows(sample, first, second, settings.seed)
        is_whole = np.array_equal(matched[0], first) and np.array_equal(matched[1], second)
        for group, rival, rows in zip(pair, pair[::-1], matched, strict=True):
            if is_whole:
                measured = [each.for_contrasts() for each in found[family._replace(group=group)]]
            elif len(rows) > 1:
                measured = measure_estimates(vectors_at(rows), sample.design.subset(rows), settings)
            else:
                continue
            found[family._replace(group=group, matched_with=rival)] = measured
    return found
