"""The Generalized Discrimination Value: equations 1-4 of the paper, exactly, in blocks."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from narrative_layers.geometry.arrays import Floats, encode, pair_distances, standardise
from narrative_layers.geometry.checks import checked_column, checked_vectors


def why_undefined(labels: Sequence[Hashable]) -> str | None:
    sizes = Counter(labels)
    if len(sizes) < 2:
        return "there is only one class"
    if single := [label for label, size in sizes.items() if size == 1]:
        more = f" and {len(single) - 1} more have" if single[1:] else " has"
        return f"{single[0]!r}{more} only one text"
    return None


def gdv_from_sums(
    within: np.ndarray, sizes: np.ndarray, weighted: ArrayLike, dimensions: int
) -> Floats:
    """Equations 2-4, over the last axis, from sums over unordered pairs of points.

    `within` sums the distances inside each class. `weighted` sums all distances, each divided by
    the sizes of its two points' classes. An empty class is left out; a class of one gives NaN.
    """
    classes = (sizes > 0).sum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        intra = np.where(sizes > 0, 2 * within / (sizes * (sizes - 1)), 0).sum(axis=-1) / classes
        inter = np.asarray(weighted) - np.where(sizes > 0, within / sizes**2, 0).sum(axis=-1)
        value = (intra - 2 * inter / (classes * (classes - 1))) / np.sqrt(dimensions)
    undefined = (classes < 2) | (sizes == 1).any(axis=-1)
    return np.asarray(np.where(undefined, np.nan, value))


def gdv_each(
    points: ArrayLike, labelings: Sequence[Sequence[Hashable]], precision: DTypeLike = np.float64
) -> list[float]:
    """The GDV of the same points under each labeling; NaN where it is undefined."""
    scaled = standardise(points).astype(precision, copy=False)
    codes = [encode(labels) for labels in labelings]
    if any(len(labels) != len(scaled) for labels in codes):
        raise ValueError(f"each labeling needs {len(scaled)} labels, one a point")
    sizes = [np.bincount(labels).astype(np.float64) for labels in codes]
    within = [np.zeros(len(size)) for size in sizes]
    weighted = np.zeros(len(codes))
    for rows, block in pair_distances(scaled):
        for k, labels in enumerate(codes):
            same = labels[rows, None] == labels[rows.start :]
            within[k] += np.bincount(labels[rows], (block * same).sum(axis=1), len(sizes[k]))
            weights = 1 / sizes[k][labels]
            weighted[k] += weights[rows] @ block @ weights[rows.start :]
    sums = zip(within, sizes, weighted, strict=True)
    return [float(gdv_from_sums(w, size, total, scaled.shape[1])) for w, size, total in sums]


def gdv(points: ArrayLike, labels: Iterable[Hashable]) -> float:
    """The GDV of `points` (texts x dimensions), with one of `labels` for each row.

    It is 0 for classes that overlap, and -1 for very strong separation. It is NaN where there is
    only one class, or a class has only one text.
    """
    checked = checked_vectors("points", points)
    return gdv_each(checked, [checked_column("labels", labels, len(checked))])[0]
