"""Between NumPy's labels and the core's, which are names with a code for each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from . import _core

Array = NDArray[Any]


def encode(y: Any) -> tuple[Array, _core.Labels]:
    """Return the sorted distinct labels, of y's own type, and y for the core."""
    if y is None:
        raise ValueError("training requires y to be passed, but the target y is None")
    if type(y) is not np.ndarray or y.ndim != 1:
        y = column_or_1d(y, warn=True)
    if y.dtype.kind == "c":
        raise ValueError("Complex data not supported as labels")
    if y.dtype.kind == "f":
        _check_integral(y)
    if y.dtype.kind in "if" or (y.dtype.kind == "u" and y.itemsize < 8):
        labels = _core.encode_integers(np.ascontiguousarray(y, np.int64))
        return labels.classes.numbers().astype(y.dtype, copy=False), labels
    if y.dtype == object:
        classes, codes = _encode_objects(y.tolist())
    else:
        classes = np.unique(y)
        codes = np.searchsorted(classes, y).astype(np.int32)
    return classes, _core.Labels(to_native_classes(classes), codes)


def encode_strings(y: Any) -> tuple[Array, _core.Labels] | None:
    """As `encode`, with no Python object for each row. None unless y is a Series of strings.

    A missing label also gives None, so that `encode` reports it.
    """
    dtype_name = str(getattr(y, "dtype", ""))
    if dtype_name in ("str", "string", "category") and hasattr(y, "factorize"):  # pandas
        codes, distinct = y.factorize()
    elif dtype_name == "String" and (factors := _core.factorize_strings(y)):  # polars
        codes, distinct = factors[0], np.array(factors[1], object)
    else:
        return None
    if len(codes) == 0 or codes.min() < 0:
        return None
    classes, labels = encode(np.asarray(distinct))
    return classes, _core.Labels(labels.classes, labels.codes()[codes])


def to_short_list(labels: Any, max_length: int) -> list[Any]:
    """A list or 1-D array of at most so many labels, as a list. Anything else gives none."""
    if type(labels) is np.ndarray and labels.ndim == 1 and len(labels) <= max_length:
        labels = labels.tolist()
    return labels if type(labels) is list and len(labels) <= max_length else []


def _check_integral(y: Array) -> None:
    is_integral = (y == np.trunc(y)) & (np.abs(y) < np.float64(2**63))
    if is_integral.all():
        return
    row = int(np.argmin(is_integral))
    if not np.isfinite(y[row]):
        raise ValueError(
            f"Input y contains {'NaN' if np.isnan(y[row]) else 'infinity'} at row {row}"
        )
    raise ValueError(
        f"Unknown label type: continuous. Row {row} has the label {y[row]}, "
        "but a classifier needs whole numbers or text"
    )


def _encode_objects(values: list[Any]) -> tuple[Array, NDArray[np.int32]]:
    distinct = set(values)
    if not all(isinstance(value, str) for value in distinct):
        for row, value in enumerate(values):
            if isinstance(values[0], str) != isinstance(value, str) or not _is_label(value):
                raise ValueError(
                    f"Unknown label type: row {row} has {value!r}, "
                    "but labels must be all text or all whole numbers, with none missing"
                )
    ordered = sorted(distinct)
    indices = {value: index for index, value in enumerate(ordered)}
    codes = np.fromiter(map(indices.__getitem__, values), np.int32, len(values))
    return np.array(ordered, dtype=object), codes


def _is_label(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return float(value).is_integer()
    return isinstance(value, str | int | np.integer | np.bool_)


def _is_number(label: Any) -> bool:
    return isinstance(label, int | float | np.number) and not isinstance(label, bool)


def _format_label(label: Any) -> str:
    if isinstance(label, bytes):
        return label.decode()
    return str(int(label) if _is_number(label) and float(label).is_integer() else label)


def to_native_classes(classes: Array) -> _core.Classes:
    numeric = all(_is_number(label) and -(2**63) <= int(label) < 2**63 for label in classes)
    return _core.Classes([_format_label(label) for label in classes], numeric)


def to_numpy_classes(classes: _core.Classes, dtype: str | None) -> Array:
    """The inverse of native_classes, given the type that the labels had in Python, if any."""
    labels = classes.numbers() if classes.numeric else np.array(classes.names)
    # pandas reads these words from a file as booleans.
    if dtype is None and sorted(map(str.lower, classes.names)) == ["false", "true"]:
        dtype = "bool"
    if dtype is None:
        return labels
    if np.dtype(dtype).kind == "S":
        return np.array([name.encode() for name in classes.names])
    return (
        np.char.lower(classes.names) == "true" if np.dtype(dtype) == bool else labels.astype(dtype)
    )


def match_file_labels(model: _core.Model, y: Any) -> NDArray[np.int32]:
    """Each label's position among the classes of a model that was trained on a file, or -1."""
    # A missing label can only be pandas' reading of the class "None".
    names = [
        "None" if label != label else _format_label(label)
        for label in column_or_1d(np.asarray(y, object))
    ]
    return model.match_labels(names)


def _check_same_type(known: Array, new_classes: Array) -> None:
    if len(new_classes) > 0 and isinstance(known[0], str) != isinstance(new_classes[0], str):
        raise ValueError(f"the labels mix text and numbers: {known[0]!r} and {new_classes[0]!r}")


def merge_classes(known: Array, new_classes: Array) -> Array:
    _check_same_type(known, new_classes)
    return np.union1d(known, new_classes)


def recode(
    labels: _core.Labels, present: Array, classes: Array, native: _core.Classes
) -> _core.Labels:
    """Labels whose distinct values are `present`, as positions in `classes`."""
    _check_same_type(classes, present)
    # True equals 1 in Python, but has another name.
    source, target = (
        to_native_classes(a.astype(int) if set(map(type, a.tolist())) == {bool} else a)
        for a in (present, classes)
    )
    return _core.Labels(native, _core.recode(_core.Labels(source, labels.codes()), target).codes())


def convert_class_weights(
    weights: dict[Any, Any], classes: Array, native: _core.Classes
) -> dict[str, float]:
    """A class_weight dict with the core's names as keys."""
    names = dict(zip(classes.tolist(), native.names, strict=True))
    return {
        names.get(label, _format_label(label)): float(weight) for label, weight in weights.items()
    }
