"""Centring, scaling and distances that do not turn rounding noise into structure."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csc_array, csr_array

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

FEW_ROWS = 1500  # up to here, the products of all pairs of rows are quick to make and to hold
_COMMON = 0.04  # a sparse column that is fuller than this multiplies faster as a dense one
_ROUNDING_STEPS = 16
_BLOCK_ELEMENTS = 2_000_000
_BLOCK_ROWS = 256


def encode(labels: Sequence[Hashable]) -> Ints:
    """Labels as 0, 1, 2, ... in order of first appearance."""
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(label, len(codes)) for label in labels], dtype=np.intp)


def centre(points: ArrayLike) -> Floats:
    """Subtract the mean. A dimension that varies only by rounding becomes exactly zero."""
    x = np.asarray(points)
    if x.ndim != 2 or not np.isfinite(x).all():
        raise ValueError(f"points must be finite, one row a point; got shape {x.shape}")
    step = _ROUNDING_STEPS * np.finfo(x.dtype if x.dtype == np.float32 else np.float64).eps
    spread, size = np.ptp(x, axis=0), np.abs(x).max(axis=0)
    # In a constant layer, the small dimensions carry the rounding noise of the large ones.
    constant = (spread <= step * size) | (spread.max() <= step * size.max())
    centred: Floats = x - x.mean(axis=0, dtype=np.float64)
    centred[:, constant] = 0
    return centred


def standardise(points: ArrayLike) -> Floats:
    """Equation 1: half z-scores."""
    centred = centre(points)
    deviation = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    centred /= 2 * np.where(deviation > 0, deviation, 1)
    return centred


def distances(a: Floats, b: Floats, b_norms: Floats | None = None) -> Floats:
    """Euclidean distances between centred points, through a matrix product."""
    a_norms = np.einsum("ij,ij->i", a, a)
    squared: Floats = (-2 * a) @ b.T
    squared += np.einsum("ij,ij->i", b, b) if b_norms is None else b_norms
    squared += a_norms[:, None]
    rounding = 3 * _ROUNDING_STEPS * np.finfo(squared.dtype).eps
    squared[squared < rounding * a_norms[:, None]] = 0  # identical points
    return np.sqrt(squared, out=squared)


def gram_matrix(rows: np.ndarray | csr_array) -> np.ndarray:
    """The product of every row with every other."""
    if isinstance(rows, np.ndarray):
        return np.asarray(rows @ rows.T)
    is_common = np.bincount(rows.indices, minlength=rows.shape[1]) > _COMMON * rows.shape[0]
    common, rare = rows[:, is_common].toarray(), rows[:, ~is_common]
    return np.asarray(common @ common.T + (rare @ rare.T).toarray())


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    step = min(_BLOCK_ROWS, max(1, _BLOCK_ELEMENTS // max(1, columns)))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def pair_distances(points: Floats) -> Iterator[tuple[slice, Floats]]:
    """Each pair once: for each block of rows, its distances to the points from its first row on,
    with zeros on and below the diagonal."""
    norms = np.einsum("ij,ij->i", points, points)
    for rows in row_blocks(len(points), len(points)):
        block = distances(points[rows], points[rows.start :], norms[rows.start :])
        block[np.tril_indices(len(block))] = 0
        yield rows, block


def group_sums(values: Floats, groups: Ints) -> Floats:
    """The sum of each group's rows; every group from 0 up must occur."""
    ones = np.ones(len(groups), dtype=np.result_type(values, np.float32))
    members = csc_array((ones, groups, np.arange(len(groups) + 1)), (groups.max() + 1, len(groups)))
    return np.asarray(members @ values)


def group_means(values: Floats, groups: Ints) -> Floats:
    means = group_sums(values, groups).astype(np.float64, copy=False)
    means /= np.bincount(groups)[:, None]
    return means


def without_means(values: Floats, groups: Ints) -> Floats:
    """Subtract each group's mean. A dimension with nothing left but rounding becomes exactly zero,
    since it would count in full once it is scaled."""
    residuals: Floats = group_means(values, groups)[groups]
    np.subtract(values, residuals, out=residuals)
    residuals[:, np.maximum(residuals.max(axis=0), -residuals.min(axis=0)) < 1e-9] = 0
    return residuals
