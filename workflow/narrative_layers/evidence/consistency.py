"""The test of style: do an author's texts differ from the others' in the same way in every story?

A cell's departure is its mean vector minus that of the cells that it is compared with. The test
sums the cosines between one author's departures in different narratives. Without a style such a
cosine is 0 on average, whatever the sizes and spreads of the cells, so no text has to be left out
for balance. Works that have only one author are compared with each other, in sets called shelves.
"""

import numpy as np
from scipy.sparse import csc_array

from narrative_layers.evidence.design import Design
from narrative_layers.evidence.permutation import true_and_shuffled
from narrative_layers.evidence.resampling import precision_for
from narrative_layers.evidence.settings import Settings
from narrative_layers.geometry.arrays import Floats, Ints, group_means, without_means

LEVELLED_DIMENSIONS = 16  # at most
OUTSIZED = 3  # times the median dimension
_MEDIAN_STEPS = 5
_FEWEST_WORKS = 3  # for U-centring
_NUMBERS_AT_ONCE = 300_000  # so that the authors' sums stay in the processor's cache


def departures(values: Floats, design: Design) -> Floats:
    """Each cell's mean, minus that of the cells with which it could swap authors."""
    return without_means(group_means(values, design.cell), design.strata("author"))


def _level_largest_dimensions(cells: Floats) -> None:
    """Scale a few outsized dimensions down to one size, or they would decide every product.

    Scaling all of them would be wrong. A cell's own value enters the scale, which shifts skewed
    values a little, and more so in small cells. Over hundreds of dimensions, that passes for style.
    """
    sizes = np.sqrt(np.einsum("ij,ij->j", cells, cells) / len(cells))
    level = max(OUTSIZED * np.median(sizes), np.sort(sizes)[-LEVELLED_DIMENSIONS:][0])
    cells /= np.maximum(sizes, level).clip(1e-30)


def _move_centres_to_medians(cells: Floats, design: Design) -> None:
    """Move each shared narrative's centre towards its cells' geometric median (Weiszfeld's steps).

    One author who scatters widely pulls the mean along, and the others would then seem to move
    together. Works keep their mean, on which U-centring relies.
    """
    strata, works = design.strata("author"), design.of_one_author()
    for _ in range(_MEDIAN_STEPS):
        pull = np.where(works, 1, 1 / np.sqrt(np.einsum("ij,ij->i", cells, cells)).clip(1e-6))
        shares = pull / np.bincount(strata, pull)[strata]
        cells -= (csc_array((shares, (strata, np.arange(len(cells))))) @ cells)[strata]


def u_centring(pair_weights: Floats) -> Floats:
    """For each work, the term that U-centring (Szekely and Rizzo) takes from all its pairs.

    `pair_weights` has, along its last axis, the total weight of each work's pairs. Subtracting the
    mean of the works makes their products negative, and most of all those of works that scatter
    widely. Weights from which these terms are taken sum to 0 for every work, which undoes that.
    """
    works = pair_weights.shape[-1]
    if works < _FEWEST_WORKS:
        return np.zeros_like(pair_weights)
    total = pair_weights.sum(axis=-1, keepdims=True)
    return np.asarray((pair_weights - total / (2 * (works - 1))) / (works - 2))


def _of_fellows(values: Floats, labelings: Ints) -> Floats:
    """Labelings x cells: the sum of `values` over the other cells that have the same label."""
    slots = labelings + (labelings.max() + 1) * np.arange(len(labelings))[:, None]
    sums = np.bincount(slots.ravel(), np.tile(values, len(labelings)))
    return np.asarray(sums[slots] - values)


def _summed_products(directions: Floats, labelings: Ints) -> Floats:
    """For each labeling, over the ordered pairs of cells with one label, and each cell with itself.

    That is the squared length of each label's sum, so no matrix of all pairs is needed.
    """
    labels, totals = labelings.max() + 1, []
    step = max(1, _NUMBERS_AT_ONCE // (labels * directions.shape[1]))
    for block in np.split(labelings, range(step, len(labelings), step)):
        slots = (block.T + labels * np.arange(len(block))).ravel()
        members = csc_array(
            (
                np.ones(block.size, directions.dtype),
                slots,
                np.arange(0, block.size + 1, len(block)),
            ),
            shape=(labels * len(block), len(directions)),
        )
        sums = (members @ directions).reshape(len(block), -1)
        totals.append(np.einsum("ij,ij->i", sums, sums, dtype=np.float64))
    return np.concatenate(totals)


def _among_works(lengths: Floats, weights: Floats, labelings: Ints) -> tuple[Floats, Floats]:
    """What U-centring adds to the summed cosines of each labeling, and to their variance.

    A pair of works has the weight `weights[i] * weights[j]` if they share a label, and else 0, less
    `terms[i] + terms[j]`. It adds that weight squared, times both works' spreads, to the variance,
    in place of the 1 that any other pair with one label adds. The sums here expand that square.
    """
    works, squares = len(lengths), lengths**2
    if works < _FEWEST_WORKS:
        return np.zeros(len(labelings)), np.zeros(len(labelings))
    # A work's squared length holds its own spread, and a little of the others' through their mean.
    spreads = (squares - squares.mean() / (works - 1)).clip(0) * works / (works - 2)
    terms = u_centring(weights * _of_fellows(weights, labelings))
    once, twice = weights * spreads, weights**2 * spreads
    variance = (
        _of_fellows(twice, labelings) @ twice
        - _of_fellows(np.ones(works), labelings).sum(axis=1)
        - 4 * (terms * _of_fellows(once, labelings)) @ once
        + 2 * terms**2 @ (spreads * (spreads.sum() - 2 * spreads))
        + 2 * (terms @ spreads) ** 2
    )
    return 2 * terms @ squares, variance


def consistency(vectors: Floats, design: Design, settings: Settings) -> tuple[float, Floats]:
    """The mean cosine between one author's departures in different narratives, and the test's
    statistic under the true labels and then under each shuffle."""
    cells = departures(vectors, design)
    _level_largest_dimensions(cells)
    _move_centres_to_medians(cells, design)
    lengths = np.linalg.norm(cells, axis=1)
    weights = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-9)
    cells *= weights[:, None]
    cells = cells.astype(precision_for(design), copy=False)
    shelves, counts = design.shelves(), np.bincount(design.of_cell["author"])
    pairs, sums, variances = counts @ (counts - 1), [], []
    for labelings in true_and_shuffled(design, "author", settings):
        sums.append(_summed_products(cells, labelings) - np.count_nonzero(weights))
        variances.append(np.full(len(labelings), float(pairs)))
        for works in shelves:
            added, variance = _among_works(lengths[works], weights[works], labelings[:, works])
            sums[-1] += added
            variances[-1] += variance
    # Where authors of works differ in spread, the sum varies more under the true labels than under
    # a shuffle. Unless each sum is divided by its own error, that alone passes for style.
    cosines, errors = np.concatenate(sums), np.sqrt(np.concatenate(variances).clip(1e-6))
    return float(cosines[0] / pairs), cosines / errors
