"""Several labels a row: lists of labels and indicator matrices."""

import itertools
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from . import _core, _labels

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


class Targets(NamedTuple):
    """y with all its rows' labels in one sequence."""

    classes: NDArray[Any]
    flat: _core.Labels
    offsets: NDArray[np.int64] | None = None  #: None if each row has one label
    #: "lists", or "dense" or "sparse" followed by a space and the indicator matrix's dtype.
    form: str = "lists"

    def group(self, flat: _core.Labels | None = None) -> _core.Labels:
        """The labels by row, or else `flat`, which is the same ones recoded."""
        labels = self.flat if flat is None else flat
        return labels if self.offsets is None else labels.group(self.offsets)


def encode(y: Any) -> Targets:
    """y is a label for each row, a collection of labels for each row, or an indicator matrix."""
    if sp.issparse(y):
        return _encode_indicators(y)
    if isinstance(y, list | tuple):
        rows = y
    elif getattr(getattr(y, "dtype", None), "kind", "O") != "O" and np.ndim(y) == 1:
        return Targets(*_labels.encode(y))
    elif (encoded := _labels.encode_strings(y)) is not None:
        return Targets(*encoded)
    else:
        array = np.asarray(y)
        if array.ndim == 2 and array.shape[1] > 1:
            return _encode_indicators(array)
        if array.ndim != 1 or array.dtype != object:
            return Targets(*_labels.encode(None if y is None else array))
        rows = array.tolist()
    if not rows or not isinstance(rows[0], _COLLECTIONS):
        return Targets(*_labels.encode(y))
    return _encode_lists(rows)


def _encode_lists(rows: Any) -> Targets:
    for index, row in enumerate(rows):
        if not isinstance(row, _COLLECTIONS):
            raise ValueError(f"row {index} of y is {row!r}, but row 0 is a list of labels")
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    values = list(itertools.chain.from_iterable(rows))
    if not values:
        raise ValueError("no row of y has a label")
    is_rectangular = lengths.min() == lengths.max() > 1 and not isinstance(rows[0], set | frozenset)
    if is_rectangular and set(values) <= {0, 1}:
        return _encode_indicators(np.array(rows))
    has_text = any(isinstance(value, str) for value in set(values))
    classes, flat = _labels.encode(np.array(values, object if has_text else None))
    return Targets(classes, flat, np.concatenate([[0], lengths.cumsum()]))


def _encode_indicators(y: Any) -> Targets:
    matrix = sp.csr_array(y, copy=True) if y.dtype.kind in "biuf" and y.ndim == 2 else None
    if matrix is not None:
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    if matrix is None or (matrix.data != 1).any():
        raise ValueError(
            f"y has shape {y.shape}, so it must be an indicator matrix of 0 and 1; "
            "pass lists of labels as a list of lists"
        )
    classes = np.arange(matrix.shape[1])
    flat = _core.Labels(_labels.to_native_classes(classes), matrix.indices.astype(np.int32))
    form = f"{'sparse' if sp.issparse(y) else 'dense'} {y.dtype.name}"
    return Targets(classes, flat, matrix.indptr.astype(np.int64), form)


def decode(
    classes: NDArray[Any], codes: NDArray[np.int32], offsets: NDArray[np.int64], form: str
) -> Any:
    """Predicted lists of labels, in the form that y had in training."""
    if form == "lists":
        return _split_rows(classes.take(codes), offsets)
    layout, dtype = form.split()
    shape = (len(offsets) - 1, len(classes))
    matrix = sp.csr_array((np.ones(len(codes), dtype), codes, offsets), shape=shape)
    return matrix if layout == "sparse" else matrix.toarray()


def compare_rows(
    model: _core.Model, codes: NDArray[np.int32], offsets: NDArray[np.int64], y: Any
) -> list[bool]:
    """Whether each row's predicted classes are exactly its labels in y, of any form."""
    targets = encode(y)
    expected = targets.flat.codes()
    if targets.form == "lists":
        expected = model.match_labels(targets.flat.classes.names)[expected]
    elif len(targets.classes) != len(model.classes):
        raise ValueError(f"y has {len(targets.classes)} columns, expected {len(model.classes)}")
    bounds = np.arange(len(expected) + 1) if targets.offsets is None else targets.offsets
    if len(bounds) != len(offsets):
        raise ValueError(f"X has {len(offsets) - 1} rows, but y has {len(bounds) - 1}")
    rows = zip(_split_rows(codes, offsets), _split_rows(expected, bounds), strict=True)
    return [set(predicted) == set(labels) for predicted, labels in rows]


def _split_rows(values: NDArray[Any], offsets: NDArray[Any]) -> list[list[Any]]:
    items = values.tolist()
    return [items[begin:end] for begin, end in itertools.pairwise(offsets.tolist())]
