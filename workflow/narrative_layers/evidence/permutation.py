"""Labels shuffled as the design allows, the GDV under them, and the p-values that follow.

Whole cells swap labels, since the texts of one cell are not independent. They swap only within a
stratum: authors within one narrative, say. A labeling gives each cell's label.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import batched, product
from math import factorial, prod

import numpy as np

from narrative_layers.evidence.design import Design
from narrative_layers.evidence.resampling import CellDistances
from narrative_layers.evidence.settings import Settings
from narrative_layers.geometry.arrays import Floats, Ints

FEW_ARRANGEMENTS = 5040  # up to here all are counted, so that the seed decides nothing
MAX_PASSAGES = 5000  # shuffling them singly needs the distance of every pair in memory
FEWEST_BUNDLES = 200
_SMALL_CELLS = 0.3  # the share of cells that may be left out for being small
_TIE = 1e-9
_LABELS_AT_ONCE = 10_000_000


def _common_size(sizes: Ints) -> int:
    """The smallest cell's size, unless leaving out a few small cells keeps more texts."""
    most_reach = np.sort(sizes)[int(_SMALL_CELLS * len(sizes))]
    return int(max(sizes.min(), most_reach, key=lambda size: size * (sizes >= size).sum()))


def _drawn(design: Design, factor: str, wanted: Ints, seed: int) -> Ints:
    """The rows of `wanted` random texts from each cell."""
    order = np.argsort(design.cell + np.random.default_rng(seed).random(len(design)))
    cell = design.cell[order]
    rank_in_cell = np.arange(len(cell)) - np.searchsorted(cell, cell)
    rows = np.sort(order[rank_in_cell < wanted[cell]])
    classes = design.of_text[factor][rows]
    return rows[np.bincount(classes)[classes] > 1]  # a class of one text has no GDV


def equal_cells(design: Design, factor: str, seed: int) -> Ints:
    """The rows for a shuffle of cells: those that may swap labels are cut to one size, at random.

    Cells of different sizes cannot stand in for each other. An author with many texts of one
    narrative would look tightly clustered beside any shuffle, with no style at all.
    """
    strata, sizes = design.strata(factor), design.cell_sizes
    common = {stratum: _common_size(sizes[strata == stratum]) for stratum in np.unique(strata)}
    wanted = np.array([common[stratum] for stratum in strata])
    return _drawn(design, factor, np.where(sizes >= wanted, wanted, 0), seed)


def some_passages(design: Design, seed: int) -> Ints:
    """The rows for a shuffle of single passages: all of them, or as many from each work as fit."""
    most = len(design) if len(design) <= MAX_PASSAGES else MAX_PASSAGES // len(design.cell_sizes)
    return _drawn(design, "narrative", np.full(len(design.cell_sizes), max(2, most)), seed)


def _members(values: Ints, groups: Ints) -> list[list[int]]:
    """The values of each group's cells."""
    ordered = values[np.argsort(groups, kind="stable")]
    return [part.tolist() for part in np.split(ordered, np.bincount(groups).cumsum()[:-1])]


def bundled(design: Design, seed: int) -> Design:
    """For the author's test: hundreds of narratives, merged at random into a few hundred bundles.

    Only narratives with the same authors are merged, and they are then shuffled alike. The GDV
    stays the same and its test exact, but the work falls with the square of the bundles' size.
    """
    narratives, authors = design.of_cell.values()
    casts = _members(authors * (design.within.max() + 1) + design.within, narratives)
    alike = defaultdict(list)
    for narrative, cast in enumerate(casts):
        if len(cast) > 1:  # a work of one author swaps with other works, and so stays by itself
            alike[frozenset(cast)].append(narrative)
    size = max(1, sum(map(len, alike.values())) // FEWEST_BUNDLES)
    bundle, random = np.arange(len(casts)), np.random.default_rng(seed)
    for same_cast in alike.values():
        for members in batched(random.permutation(same_cast), size, strict=False):
            bundle[list(members)] = members[0]
    within = design.within[design.cell].tolist()
    return Design(bundle[design.of_text["narrative"]].tolist(), design.labels["author"], within)


def _swaps_of_equals(items: Iterable[object]) -> int:
    return prod(map(factorial, Counter(items).values()))


def count_arrangements(design: Design, factor: str) -> int:
    """In how many ways the labels can be assigned to the cells, within each stratum."""
    strata = _members(design.of_cell[factor], design.strata(factor))
    return prod(factorial(len(labels)) // _swaps_of_equals(labels) for labels in strata)


def smallest_p(design: Design, factor: str) -> float:
    """The least that any texts could give. Classes with the same strata can trade names without
    changing a statistic, so those arrangements always tie with the true one."""
    classes = _members(design.strata(factor), design.of_cell[factor])
    renamings = _swaps_of_equals(tuple(sorted(strata)) for strata in classes)
    return renamings / count_arrangements(design, factor)


def _orders(labels: list[int]) -> list[tuple[int, ...]]:
    """Every different order of labels that may repeat."""
    [(commonest, count)] = Counter(labels).most_common(1)
    orders = {(commonest,) * count}
    for label in (label for label in labels if label != commonest):
        orders = {(*old[:i], label, *old[i:]) for old in orders for i in range(len(old) + 1)}
    return sorted(orders)


def true_and_shuffled(design: Design, factor: str, settings: Settings) -> Iterator[Ints]:
    """Labelings x cells, a block at a time: the true one, and then the shuffles.

    All layers get the same ones, as they share the seed.
    """
    labels, strata = design.of_cell[factor], design.strata(factor)
    slots = np.argsort(strata, kind="stable")
    places = np.argsort(slots)  # of each cell, once the cells are in the order of their strata
    yield labels[None]
    if count_arrangements(design, factor) <= max(FEW_ARRANGEMENTS, settings.permutations):
        by_stratum = map(_orders, _members(labels, strata))
        every = np.array([sum(parts, ()) for parts in product(*by_stratum)])[:, places]
        yield every[(every != labels).any(axis=1)]
        return
    random, step = np.random.default_rng(settings.seed), max(1, _LABELS_AT_ONCE // len(labels))
    for start in range(0, settings.permutations, step):
        keys = strata + random.random((min(step, settings.permutations - start), len(labels)))
        yield labels[np.argsort(keys, axis=1)[:, places]]


def shuffled_gdvs(
    distances: CellDistances, design: Design, factor: str, settings: Settings
) -> Floats:
    """The GDV under the true labels, and then under each shuffle."""
    blocks = true_and_shuffled(design, factor, settings)
    return np.concatenate([distances.gdv(labelings) for labelings in blocks])


def share_at_most(values: Floats, bound: float) -> float:
    return float((values <= bound + _TIE).mean())


def adjust_across_layers(layers: list[Floats]) -> list[float]:
    """Each layer's p-value against the most clustered layer of every shuffle (Westfall and Young).

    `layers` holds values such as those of `shuffled_gdvs`, where lower is stronger. Each layer is
    standardised first, so that one that varies widely does not drown the others.
    """
    varying = {i: values for i, values in enumerate(layers) if np.ptp(values) > _TIE}
    scores = {i: (values - values.mean()) / values.std() for i, values in varying.items()}
    lowest = np.min([*scores.values()], axis=0) if scores else np.zeros(1)
    return [
        share_at_most(lowest, scores[i][0] + _TIE / varying[i].std()) if i in scores else 1.0
        for i in range(len(layers))
    ]
