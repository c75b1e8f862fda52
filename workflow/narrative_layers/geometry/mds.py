"""Metric MDS: L-BFGS on the raw stress, from the classical solution."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from narrative_layers.geometry.arrays import Floats, centre, distances, pair_distances, row_blocks
from narrative_layers.geometry.pca import pca
from narrative_layers.geometry.projected import Fit, Projected

_TOLERANCE = 1e-8  # on the squared, normalised stress
_PLACEMENT_STEPS = 40
_ROWS = 64  # at a time, so that they stay in the processor's cache


def _extended(y: Floats) -> Floats:
    """Each point's two coordinates, a 1, and its squared length. That is raised by more than any
    rounding, so that even coincident points come out a little apart."""
    squares = (y**2).sum(axis=1) * (1 + 1e-14) + np.finfo(float).tiny
    return np.column_stack([y, np.ones(len(y)), squares])


def _pulls(targets: Floats, a: Floats, b: Floats) -> Floats:
    """target / distance, between extended points. One product gives a.a - 2 a.b + b.b."""
    squared: Floats = (a[:, [0, 1, 3, 2]] * [-2, -2, 1, 1]) @ b.T
    return np.divide(targets, np.sqrt(squared, out=squared), out=squared)


def _fit(x: Floats, start: Floats, max_iter: int) -> tuple[Floats, float, int, bool]:
    n = len(x)
    scale = np.sqrt((x.var(axis=0)).sum()) or 1.0
    blocks = [
        (slice(rows.start + i, rows.start + i + _ROWS), block[i : i + _ROWS, i:].copy())
        for rows, block in pair_distances(x / scale)
        for i in range(0, len(block), _ROWS)
    ]
    total = float(n * n)  # the sum of the squared targets, at this scale

    def stress_and_gradient(flat: Floats) -> tuple[float, Floats]:
        y = flat.reshape(n, 2) - flat.reshape(n, 2).mean(axis=0)
        extended, sums = _extended(y), np.zeros((n, 4))
        for rows, targets in blocks:
            pulls = _pulls(targets, extended[rows], extended[rows.start :])
            sums[rows] += pulls @ extended[rows.start :]
            sums[rows.start :] += pulls.T @ extended[rows]
        pulled = sums[:, 2:3] * y - sums[:, :2]
        stress = total + n * np.vdot(y, y) - 2 * np.vdot(y, pulled)
        return float(stress / total), (2 * (n * y - pulled) / total).ravel()

    result = minimize(
        stress_and_gradient,
        start.ravel() / scale,
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": max_iter, "ftol": _TOLERANCE, "gtol": 1e-12},
    )
    stopped_early = result.status == 1
    stress = float(np.sqrt(max(0, result.fun)))
    return result.x.reshape(n, 2) * scale, stress, int(result.nit), not stopped_early


def _place(x: Floats, anchors: Floats, laid_out: Floats) -> Floats:
    """Minimise each point's stress against fixed anchors, starting from its nearest anchor."""
    placed, extended = np.empty((len(x), 2)), _extended(laid_out)
    for rows in row_blocks(len(x), len(anchors)):
        targets = distances(x[rows], anchors)
        y = laid_out[targets.argmin(axis=1)]
        for _ in range(_PLACEMENT_STEPS):
            sums = _pulls(targets, _extended(y), extended) @ extended
            y = laid_out.mean(axis=0) + (sums[:, 2:3] * y - sums[:, :2]) / len(anchors)
        placed[rows] = y
    return placed


def _stress(x: Floats, y: Floats) -> float:
    error = total = 0.0
    for rows, targets in pair_distances(x):
        error += ((np.triu(cdist(y[rows], y[rows.start :]), 1) - targets) ** 2).sum()
        total += (targets**2).sum()
    return float(np.sqrt(error / total))


def mds(points: ArrayLike, max_iter: int = 300, landmarks: int = 3000, seed: int = 0) -> Projected:
    """Above `landmarks` points, a seeded sample is laid out and the rest are placed against it."""
    x = centre(points)
    if not x.any():
        return Projected(np.zeros((len(x), 2)), Fit(stress=0.0, iterations=0, converged=True))
    # NumPy and SciPy each bring a pool of BLAS threads, and called in turn the two spin against
    # each other: two threads took four times as long as one.
    with threadpool_limits(1, "blas"):
        return _lay_out(x, max_iter, landmarks, seed)


def _lay_out(x: Floats, max_iter: int, landmarks: int, seed: int) -> Projected:
    start = pca(x).points  # classical MDS of Euclidean distances is PCA
    approximate, notes = len(x) > landmarks, []
    if approximate:
        chosen = np.random.default_rng(seed).permutation(len(x)) < landmarks
        y = np.empty((len(x), 2))
        y[chosen], _, iterations, converged = _fit(x[chosen], start[chosen], max_iter)
        y[~chosen] = _place(x[~chosen], x[chosen], y[chosen])
        stress = _stress(x, y)
        notes.append(f"approximate: MDS fitted {landmarks} landmarks and placed the rest")
    else:
        y, stress, iterations, converged = _fit(x, start, max_iter)
    if not converged:
        notes.append("MDS did not converge: raise mds.max_iter")
    fit = Fit(None, stress, iterations, converged, "; ".join(notes), approximate)
    return Projected(y, fit)
