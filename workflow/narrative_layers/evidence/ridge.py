"""The probe's classifier: ridge regression with a target for each class.

It gives the predictions of scikit-learn's RidgeClassifier. It is our own because a study fits it
hundreds of times, and it is several times as fast.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, aslinearoperator, cg

from narrative_layers.geometry.arrays import FEW_ROWS, Floats, Ints, gram_matrix

DENSE_PENALTY = 100.0  # on standardised vectors
SPARSE_PENALTY = 1.0  # on TF-IDF rows of unit length
_MANY_CLASSES = 100  # above this, scoring is a large part of the work, and in single precision too
_MAX_SPARSE_WORK = 3e8  # stored values x classes, which is about ten seconds a fit


def _targets(classes: Ints, root: Floats) -> Floats:
    # The weights give every class the same total, and so the same intercept, which is left out.
    count = classes.max() + 1
    return np.asarray(root * ((classes[:, None] == np.arange(count)) - 1 / count))


def _cholesky(rows: Floats, precision: type = np.float64) -> tuple[Floats, bool]:
    """The factor of the rows' penalised Gram matrix. Nearly all the work is here, and single
    precision halves it. The penalty keeps the error in a score to about 1e-5."""
    gram = gram_matrix(rows.astype(np.float32))
    gram[np.diag_indices_from(gram)] += DENSE_PENALTY
    factor, lower = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
    return factor.astype(precision, copy=False), lower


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
    if len(x) >= x.shape[1]:  # solve for the dimensions or for the texts, whichever are fewer
        class_sums = csr_array((root[:, 0], (classes, np.arange(len(x))))) @ x
        precision = np.float32 if len(class_sums) > _MANY_CLASSES else np.float64
        factor = _cholesky(x.T, precision)
        slopes = cho_solve(factor, class_sums.T.astype(precision), check_finite=False)
    else:
        factor, targets = _cholesky(x), _targets(classes, root)
        dual = cho_solve(factor, targets, check_finite=False)
        # Solving again for what is left over removes the rounding, so that equal classes still tie.
        left_over = targets - x @ (x.T @ dual) - DENSE_PENALTY * dual
        slopes = x.T @ (dual + cho_solve(factor, left_over, check_finite=False))
    return np.asarray(((test - mean) * scale).astype(slopes.dtype) @ slopes, dtype=np.float64)


def sparse_scores(train: csr_array, classes: Ints, weights: Floats, test: csr_array) -> Floats:
    """The same for unscaled TF-IDF, by conjugate gradients, so that no term has to be dropped."""
    shares, root = weights / weights.sum(), np.sqrt(weights)[:, None]
    targets = _targets(classes, root)
    if len(classes) <= FEW_ROWS:
        gram = gram_matrix(train).astype(np.float64)
    else:
        gram = aslinearoperator(train) @ aslinearoperator(train.T)

    def centred(dual: Floats) -> Floats:
        """Centring the rows would make them dense, so their coefficients are centred instead."""
        weighted = root * dual.reshape(targets.shape)
        return np.asarray(weighted - np.outer(shares, weighted.sum(axis=0)))

    def apply(dual: Floats) -> Floats:
        fitted = gram @ centred(dual)
        return np.asarray((root * (fitted - shares @ fitted)).ravel() + SPARSE_PENALTY * dual)

    system = LinearOperator((targets.size, targets.size), apply, dtype=np.float64)
    slopes = train.T @ centred(cg(system, targets.ravel(), rtol=1e-3)[0])
    return np.asarray(test @ slopes - shares @ train @ slopes)


def is_too_large(train: csr_array, classes: Ints) -> bool:
    return bool(train.nnz * (classes.max() + 1) > _MAX_SPARSE_WORK)


def centroid_scores(train: csr_array, classes: Ints, weights: Floats, test: csr_array) -> Floats:
    """The cosine with each class's mean: a simpler classifier, for what is too large for ridge."""
    centroids = csr_array((weights, (classes, np.arange(len(classes))))) @ train
    lengths = np.sqrt(centroids.power(2).sum(axis=1)).clip(1e-12)
    return np.asarray((test @ centroids.T).toarray() / lengths)
