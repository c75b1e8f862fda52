"""The probe's classifier. It is our own because importing scikit-learn costs each job 0.6 s."""

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from narrative_layers.geometry.arrays import Floats, Ints

DENSE_PENALTY = 100.0  # on standardised vectors
SPARSE_PENALTY = 1.0  # on TF-IDF rows of unit length
_MAX_SPARSE_WORK = 3e8  # stored values x classes, which is about ten seconds a fit


def _targets(classes: Ints, root: Floats) -> Floats:
    # The weights give every class the same total, and so the same intercept, which is left out.
    count = classes.max() + 1
    return np.asarray(root * ((classes[:, None] == np.arange(count)) - 1 / count))


def dense_scores(train: Floats, classes: Ints, weights: Floats, test: Floats) -> Floats:
    """Test rows x classes, from weighted ridge regression on standardised features."""
    mean, root = weights @ train / weights.sum(), np.sqrt(weights)[:, None]
    x = train - mean
    variance = np.einsum("ij,ij->j", x, x) / len(x) - x.mean(axis=0) ** 2
    deviation, size = np.sqrt(variance.clip(0)), np.abs(test).max(axis=0) + np.abs(train[0])
    scale = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 1e-6 * size)
    if not scale.any():  # a constant layer
        return np.zeros((len(test), classes.max() + 1))
    x *= scale
    x *= root
    wide = x.shape[1] > len(x)
    gram = x @ x.T if wide else x.T @ x
    gram[np.diag_indices_from(gram)] += DENSE_PENALTY
    right = (
        _targets(classes, root)
        if wide
        else (csr_array((root[:, 0], (classes, np.arange(len(x))))) @ x).T
    )
    solution = solve(gram.T, right, assume_a="pos", overwrite_a=True, check_finite=False)
    scores: Floats = (test - mean) * scale @ (x.T @ solution if wide else solution)
    return scores


def sparse_scores(train: csr_array, classes: Ints, weights: Floats, test: csr_array) -> Floats:
    """The same for unscaled TF-IDF, by conjugate gradients, so that no term has to be dropped."""
    mean, root = weights @ train / weights.sum(), np.sqrt(weights)[:, None]
    targets = _targets(classes, root)

    def coefficients(dual: Floats) -> Floats:
        weighted = root * dual.reshape(targets.shape)
        return np.asarray(train.T @ weighted - np.outer(mean, weighted.sum(axis=0)))

    def apply(dual: Floats) -> Floats:
        slopes = coefficients(dual)
        return np.asarray((root * (train @ slopes - mean @ slopes)).ravel() + SPARSE_PENALTY * dual)

    system = LinearOperator((targets.size, targets.size), apply, dtype=np.float64)
    slopes = coefficients(cg(system, targets.ravel(), rtol=1e-3)[0])
    return np.asarray(test @ slopes - mean @ slopes)


def is_too_large(train: csr_array, classes: Ints) -> bool:
    return bool(train.nnz * (classes.max() + 1) > _MAX_SPARSE_WORK)


def centroid_scores(train: csr_array, classes: Ints, weights: Floats, test: csr_array) -> Floats:
    """The cosine with each class's mean: a simpler classifier, for what is too large for ridge."""
    centroids = csr_array((weights, (classes, np.arange(len(classes))))) @ train
    lengths = np.sqrt(centroids.power(2).sum(axis=1)).clip(1e-12)
    return np.asarray((test @ centroids.T).toarray() / lengths)
