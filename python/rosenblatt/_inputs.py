"""Rows and weights in the form that the core reads. The core checks the values themselves."""

from numbers import Number
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_array, validate_data

from . import _core

# NumPy would make a dtype of a scalar type at each use, which shows in a call on one row.
FLOAT64, FLOAT32, INT64, INT32 = map(np.dtype, ("float64", "float32", "int64", "int32"))
FLOATS = (FLOAT64, FLOAT32)
_CONVERSION = {
    "accept_sparse": "csr",
    "dtype": list(FLOATS),
    "order": "C",
    "ensure_all_finite": False,
}


def check_rows(estimator: Any, X: Any, *, reset: bool, any_sparse_width: bool = False) -> Any:
    """Return X as a float array or CSR matrix, and record or check its width and names."""
    is_sparse = type(X) is not np.ndarray and sp.issparse(X)
    ready = (
        (X.format == "csr" if is_sparse else type(X) is np.ndarray)
        and X.dtype in FLOATS
        and len(shape := X.shape) == 2
        and 0 not in shape
    )
    if is_sparse and any_sparse_width and not reset:
        return X if ready else check_array_rows(X)
    if is_sparse and not ready:
        _check_before_converting(X)
    # scikit-learn's validation takes longer than a small fit, so valid input bypasses it.
    if ready and not hasattr(estimator, "feature_names_in_"):
        if reset:
            estimator.n_features_in_ = shape[1]
        if shape[1] == getattr(estimator, "n_features_in_", None):
            return X
    return validate_data(estimator, X, reset=reset, **_CONVERSION)


def check_array_rows(X: Any) -> Any:
    """As check_rows, but with no estimator to compare X with."""
    if sp.issparse(X):
        _check_before_converting(X)
    return check_array(X, input_name="X", **_CONVERSION)


def get_column_names(X: Any, count: int) -> list[str]:
    return [str(name) for name in getattr(X, "columns", (f"x{j}" for j in range(count)))]


def _check_before_converting(X: Any) -> None:
    """SciPy's conversions trust the indices, and crash on bad ones."""
    if X.format in ("csr", "csc", "bsr"):
        type(X)((X.data, X.indices, X.indptr), shape=X.shape).check_format(full_check=True)
    elif X.format == "coo" and X.ndim == 2:
        type(X)((X.data, (X.row, X.col)), shape=X.shape)


def _to_aligned_array(array: NDArray[Any], dtype: Any = None) -> NDArray[Any]:
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.aligned else array.copy()


def to_native_rows(X: Any) -> "_core.Rows":
    """What check_rows returned, as the arrays that the core reads in place."""
    if isinstance(X, np.ndarray):
        return _to_aligned_array(X)
    index = INT32 if X.indices.dtype == X.indptr.dtype == INT32 else INT64
    return (
        _to_aligned_array(X.data),
        _to_aligned_array(X.indices, index),
        _to_aligned_array(X.indptr, index),
        X.shape[1],
    )


def to_float_array(values: Any) -> NDArray[np.floating]:
    """Weights, dense or sparse, as float32 if they are that already and otherwise as float64."""
    if type(values) is not np.ndarray:
        values = values.toarray() if sp.issparse(values) else np.asarray(values)
    return _to_aligned_array(values, None if values.dtype in FLOATS else np.float64)


def to_double_array(values: Any) -> NDArray[np.float64]:
    if type(values) is np.ndarray:
        return _to_aligned_array(values, FLOAT64)
    return to_float_array(values).astype(np.float64, copy=False)


def check_sample_weight(weights: ArrayLike, rows: int) -> NDArray[np.float64]:
    if isinstance(weights, Number):
        return np.full(rows, weights, dtype=np.float64)
    array = np.asarray(weights, dtype=np.float64)
    if array.shape != (rows,):
        raise ValueError(f"sample_weight has shape {array.shape}, expected ({rows},)")
    return _to_aligned_array(array)
