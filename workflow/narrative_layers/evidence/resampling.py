"""The GDV under many relabelings of whole cells, and jackknife intervals.

Shuffling labels or leaving out a narrative never splits a cell, so the distances are summed by
pairs of cells just once. A jackknife judges an estimate's error from how it varies when each
narrative is left out in turn.
"""

import numpy as np
from scipy.linalg import get_blas_funcs
from scipy.special import stdtrit

from narrative_layers.evidence.design import Design
from narrative_layers.geometry.arrays import Floats, Ints, group_sums, pair_distances
from narrative_layers.geometry.gdv import gdv_from_sums

LEFT_OUT = -1
JACKKNIFE_GROUPS = 50
_FEW_CLASSES = 32  # up to here a matrix product beats listing each class's pairs
_DOUBLE_PRECISION_CELLS = 5000
_CHUNK_ELEMENTS = 10_000_000


class CellDistances:
    """The summed distances between the texts of each pair of cells, as an upper triangle."""

    def __init__(self, scaled: Floats, design: Design) -> None:
        """The distances are in single precision if `scaled` is, or if there are many cells."""
        self.sizes, self.dimensions = design.cell_sizes.astype(np.float64), scaled.shape[1]
        self.varies = scaled.any()  # layer 0 does not, under `cls`
        count, order = len(self.sizes), np.argsort(design.cell, kind="stable")
        self.sums = np.zeros((count, count), dtype=precision_for(design))
        cell = design.cell[order]
        precision = min(scaled.dtype, self.sums.dtype)
        for rows, block in pair_distances(scaled.astype(precision, copy=False)[order]):
            first = cell[rows.start]
            if count < len(cell):
                starts = np.flatnonzero(np.diff(cell[rows.start :], prepend=-1))
                block = group_sums(np.add.reduceat(block, starts, axis=1), cell[rows] - first)
            self.sums[first : first + len(block), first:] += block

    def gdv(self, labelings: Ints) -> Floats:
        """One GDV for each row of cell labels."""
        classes = int(labelings.max()) + 1
        width = classes if classes <= _FEW_CLASSES else 1
        step = max(1, _CHUNK_ELEMENTS // (len(self.sizes) * width))
        chunks = (labelings[start : start + step] for start in range(0, len(labelings), step))
        return np.concatenate([self._gdv(chunk, classes) for chunk in chunks])

    def _gdv(self, labelings: Ints, classes: int) -> Floats:
        sizes = _class_sums(np.broadcast_to(self.sizes, labelings.shape), labelings, classes)
        own_size = np.take_along_axis(sizes, labelings.clip(0), axis=1)
        weights = (labelings != LEFT_OUT) / own_size.clip(1)
        if (weights == weights[0]).all():  # as in every shuffle of a balanced design
            weights = weights[:1]
        weighted = np.einsum("ij,ij->i", weights, self._times(weights.copy()))
        if not self.varies:
            within = np.zeros_like(sizes)
        elif classes <= _FEW_CLASSES:
            to_each_class = self._times(labelings[:, None] == np.arange(classes)[:, None])
            to_own = np.take_along_axis(to_each_class, labelings.clip(0)[:, None], axis=1)
            within = _class_sums(to_own[:, 0], labelings, classes)
        else:
            within = np.array([self._within(row, classes) for row in labelings])
        return gdv_from_sums(within, sizes, weighted, self.dimensions)

    def _times(self, vectors: np.ndarray) -> np.ndarray:
        """The triangle times each vector on the last axis. This may overwrite `vectors`."""
        columns = vectors.astype(self.sums.dtype, copy=False).reshape(-1, len(self.sums)).T
        triangular_product = get_blas_funcs("trmm", [self.sums])
        product = triangular_product(1, self.sums.T, columns, lower=1, trans_a=1, overwrite_b=1)
        return np.asarray(product.T.reshape(vectors.shape))

    def _within(self, labels: Ints, classes: int) -> np.ndarray:
        """Each class's summed distances, from a list of all the pairs of its cells."""
        cells = np.argsort(labels * len(labels) + np.arange(len(labels)))
        cells = cells[(labels == LEFT_OUT).sum() :]  # by class, and within each in their order
        own, places = labels[cells], np.arange(len(cells))
        partners = (
            np.bincount(own).cumsum()[own] - places
        )  # a cell, and the later ones of its class
        starts = partners.cumsum() - partners
        second = cells[np.arange(partners.sum()) - np.repeat(starts - places, partners)]
        of_pairs = self.sums.take(np.repeat(cells * len(labels), partners) + second)
        return np.bincount(own, np.add.reduceat(of_pairs, starts, dtype=np.float64), classes)


def precision_for(design: Design) -> type[np.floating]:
    """With many cells, single precision halves the time and the memory."""
    return np.float64 if len(design.cell_sizes) <= _DOUBLE_PRECISION_CELLS else np.float32


def _class_sums(values: np.ndarray, labelings: Ints, classes: int) -> np.ndarray:
    """Labelings x classes, from a value for each cell under each labeling."""
    rows = zip(labelings - LEFT_OUT, values, strict=True)
    return np.array([np.bincount(labels, own, classes + 1)[1:] for labels, own in rows])


def jackknife_groups(units: Ints, seed: int, most: int = JACKKNIFE_GROUPS) -> Ints:
    """Each unit alone, or in seeded groups when there are many."""
    _, codes = np.unique(units, return_inverse=True)
    groups: Ints = np.random.default_rng(seed).permutation(codes.max() + 1) % most
    return groups[codes]


def jackknife_error(left_out_values: Floats) -> float:
    return float(np.sqrt((len(left_out_values) - 1) * left_out_values.var()))


def least_error(design: Design) -> float:
    """Of a share: half a cell. A few narratives can agree exactly by luck, and the jackknife would
    then see no error at all."""
    return 0.5 / len(design.cell_sizes)


def margin(left_out_values: Floats, confidence: float, least: float = 0) -> float:
    """Half the width of the jackknife's t interval."""
    quantile = stdtrit(len(left_out_values) - 1, (1 + confidence) / 2)
    return float(quantile * max(jackknife_error(left_out_values), least))


def share_interval(
    share: float, left_out_values: Floats, confidence: float, least: float
) -> tuple[float, float] | tuple[None, None]:
    """Kept between 0 and 1. There is none unless the share is defined without each of two units."""
    if len(left_out_values) < 2 or np.isnan(left_out_values).any():
        return None, None
    half = margin(left_out_values, confidence, least)
    return max(0.0, share - half), min(1.0, share + half)


def without_each_narrative(
    distances: CellDistances, scaled: Floats, design: Design, seed: int
) -> dict[str, Floats]:
    """By factor, the GDV with each narrative (or group of them) left out in turn."""
    groups = jackknife_groups(design.of_cell["narrative"], seed)
    left_out = groups == np.arange(groups.max() + 1)[:, None]
    # What remains would be z-scored anew. One factor for all dimensions stands in for that.
    of_text = groups[design.cell]
    remaining = len(scaled) - np.bincount(of_text)
    squares = np.bincount(of_text, np.einsum("ij,ij->i", scaled, scaled))
    shift = (group_sums(scaled, of_text) ** 2).sum(axis=1) / remaining**2
    variance = (squares.sum() - squares) / remaining - shift
    rescale = np.sqrt(squares.sum() / len(scaled) / variance.clip(1e-12))
    return {
        factor: distances.gdv(np.where(left_out, LEFT_OUT, labels)) * rescale
        for factor, labels in design.of_cell.items()
    }
