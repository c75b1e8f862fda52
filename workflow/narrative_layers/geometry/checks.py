"""Arguments from a notebook, with errors that name the argument and the fix."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def checked_vectors(name: str, vectors: ArrayLike) -> NDArray[np.floating]:
    try:
        array = np.asarray(vectors)
        if np.iscomplexobj(array):
            raise TypeError("they are complex")
        # float32 stays as it is, because its type tells how much of its variation is rounding.
        array = array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be real numbers, in rows of one length: {error}") from None
    if array.ndim != 2 or len(array) < 2 or not array.size:
        raise ValueError(
            f"{name} has the shape {array.shape}. It must be (texts, dimensions), with two texts "
            "or more; for one number a text, use reshape(-1, 1)."
        )
    if not (finite := np.isfinite(array)).all():
        row, column = np.argwhere(~finite)[0]
        raise ValueError(
            f"{name} must be finite, but has NaN or infinity at row {row}, column {column}. "
            "Drop that row and its labels, or fill it in."
        )
    return array


def _is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA is neither equal nor unequal to itself
        return True


def checked_column(name: str, values: Iterable[Any], rows: int) -> list[Any]:
    """One value for each row, by position: a list, an array or a column of a DataFrame."""
    if getattr(values, "ndim", 1) != 1 or not isinstance(values, Iterable):
        shape = getattr(values, "shape", ())
        raise ValueError(f"{name} has the shape {shape}. It must be one list or column.")
    column = list(values.tolist() if hasattr(values, "tolist") else values)
    if len(column) != rows:
        raise ValueError(
            f"{name} has the length {len(column)}, but there are {rows} vectors. It needs {rows} "
            "labels, one for each row, in the same order."
        )
    for row, value in enumerate(column):
        if not isinstance(value, Hashable) or _is_missing(value):
            raise ValueError(f"{name} has a missing or unusable value at row {row}: {value!r}")
    return column
