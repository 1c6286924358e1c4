"""DataFrames, lists and matrices as the columns that the core reads in place."""

import contextlib
import re
import sys
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._parameters import check_count

_NATIVE_NUMBERS = frozenset(map(np.dtype, "?bhilqBHILQefd"))
_TICKS_PER_DAY = {"D": 1} | {
    unit: 86_400 * 1000**power for power, unit in enumerate(("s", "ms", "us", "ns"))
}


def to_column_name(parameter: str, column: Any) -> str:
    """A name, or a position from 0 as the core's number from 1. The sign tells it from a name."""
    return column if isinstance(column, str) else f"+{check_count(parameter, column, 0) + 1}"


@contextlib.contextmanager
def report_column_positions() -> Iterator[None]:
    """Rewrites the core's error for an unknown column, so that it counts from 0."""
    try:
        yield
    except _core.OptionError as error:
        pattern = r"(?<=there is no column )'\+(\d+)'|(?<=the columns are )1 to (\d+)"
        message = re.sub(
            pattern,
            lambda match: f"{int(match[1]) - 1}" if match[1] else f"0 to {int(match[2]) - 1}",
            str(error),
        )
        raise _core.OptionError(message) from None


def has_numbers(sequence: Any) -> bool:
    """Whether a sequence is empty or starts with a number, and so is not text."""
    head = np.asarray(sequence[:1], object)
    return len(head) == 0 or (isinstance(head[0], Real) and head[0] == head[0])


def to_source(X: Any) -> tuple["_core.FrameSource", bool]:
    """X as the core takes it, and whether it is a single sequence, such as a list of strings."""
    if type(X) is np.ndarray:
        return _convert_array(X)
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(X, pandas.DataFrame):
        # pandas' own Arrow stream, or a Series for each column, takes longer than a small fit.
        return (X.columns.tolist(), list(map(_convert_column, X._iter_column_arrays()))), False
    if type(X) is list and X and isinstance(X[0], dict):
        X = {name: [row.get(name) for row in X] for name in {k: None for row in X for k in row}}
    if isinstance(X, dict):
        if scalars := [name for name, column in X.items() if np.isscalar(column) or column is None]:
            raise ValueError(f"X[{scalars[0]!r}] is one value, not a column; pass a row as [X]")
        return (list(X), list(map(_convert_column, X.values()))), False
    if hasattr(X, "__arrow_c_stream__") and not hasattr(X, "iloc"):
        return X, _is_column_stream(X)
    if type(X) is list and X and type(X[0]) is str:
        return ((), [X]), True
    if hasattr(X, "iloc") and X.dtype.kind == "O":
        return ((), [_convert_column(X)]), True
    if hasattr(X, "__array__"):
        return _convert_array(np.asarray(X.filled(np.nan) if np.ma.isMaskedArray(X) else X))
    rows = np.array(X, dtype=object)
    if rows.ndim == 2 and all(isinstance(cell, float | int | np.number) for cell in rows.flat):
        return _convert_array(np.array(X))
    return _convert_array(rows)


def _is_column_stream(X: Any) -> bool:
    """Whether X is one column of polars or pyarrow. A column of structs is a table."""
    attribute = {"Series": "dtype", "ChunkedArray": "type"}.get(type(X).__name__)
    return attribute is not None and not str(getattr(X, attribute)).lower().startswith("struct")


def _convert_array(array: NDArray[Any]) -> tuple["_core.FrameSource", bool]:
    kind = array.dtype.kind
    if kind == "c":
        raise ValueError("Complex data not supported")
    if array.ndim == 2:
        if kind in "fiub":
            is_native = kind != "b" and array.dtype in _NATIVE_NUMBERS
            return array if is_native else array.astype(np.float64), False
        return ((), list(map(_convert_column, array.T))), False
    if array.ndim != 1 or (kind == "O" and len(array) and isinstance(array[0], list | tuple)):
        raise ValueError(
            "X must be a DataFrame, a matrix, or a list of rows or lines with equally many cells"
        )
    return ((), [_convert_column(array)]), True


def _convert_column(column: Any) -> Any:
    if type(column) is np.ndarray:
        if column.dtype in _NATIVE_NUMBERS:
            return column
        kind = column.dtype.kind
        if kind in "fiu":
            return column.astype(np.float64)
        if kind == "c":
            raise ValueError("Complex data not supported")
        if kind in "Mm":
            return _convert_times(column)
        return (np.char.decode(column) if kind == "S" else column).tolist()
    if type(column) is list:
        return column
    if hasattr(column, "_pa_array"):
        return column.__arrow_array__()
    if hasattr(column, "categories"):
        return "category", column.codes, _convert_categories(column.categories)
    if hasattr(column, "iloc"):
        return _convert_column(column.array)
    if hasattr(column, "__arrow_c_stream__"):
        return column
    if not hasattr(column, "isna"):
        return _convert_column(np.array(column, None if hasattr(column, "dtype") else object))
    return _convert_column(_extension_to_numpy(column))


def _extension_to_numpy(column: Any) -> NDArray[Any]:
    """The values of a pandas extension array. Times with a zone are in UTC."""
    kind = column.dtype.kind
    if kind in "Mm" and hasattr(column, "unit"):
        return np.asarray(column, f"{kind}8[{column.unit}]")
    if kind in "fiu":
        numbers: NDArray[Any] = column.to_numpy(np.float64, na_value=np.nan)
        # Integers too large for a double may name categories.
        if kind == "f" or not (np.abs(numbers) >= 2**53).any():
            return numbers
    return np.asarray(column, object)


def _convert_categories(categories: Any) -> Any:
    dtype = categories.dtype
    if dtype.kind in "fiubMm":
        return _convert_column(_extension_to_numpy(categories.array))
    return np.asarray(categories, object).tolist()


def _convert_times(column: NDArray[Any]) -> Any:
    unit, step = np.datetime_data(column.dtype)
    if unit not in _TICKS_PER_DAY or step != 1 or not column.dtype.isnative:
        unit = "us"
        column = column.astype(f"{column.dtype.kind}8[us]")
    encoding = "timestamp" if column.dtype.kind == "M" else "duration"
    return encoding, column.view(np.int64), _TICKS_PER_DAY[unit]
