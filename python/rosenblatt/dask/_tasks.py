"""What runs on the workers. Rows come in, and only sums and weights go out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score

from .. import _core, _inputs, _labels
from ._partitions import add_partition_to_errors

StateDict = dict[str, NDArray[np.float64]]
#: A partition's distinct labels, and how many rows have each.
LabelCounts = tuple[NDArray[Any], NDArray[Any]]


def check_alignment(X: Any, y: Any) -> None:
    """Rows and labels are paired by position, which their indexes must not contradict."""
    if X.shape[0] != len(y):
        raise ValueError(f"X has {X.shape[0]} rows and y has {len(y)}")
    if hasattr(X, "iloc") and hasattr(y, "iloc") and not X.index.equals(y.index):
        raise ValueError(
            "X and y have different indexes, so their rows may not correspond. Take both from one "
            "DataFrame or, if they match by position, pass y.to_dask_array()"
        )


def compute_statistics(
    X: Any, y: Any, partition: int
) -> tuple[StateDict | None, LabelCounts | None]:
    with add_partition_to_errors(partition):
        check_alignment(X, y)
        if len(y) == 0:
            return None, None
        present, labels = _labels.encode(y)
        statistics = _core.compute_column_statistics(
            _inputs.to_native_rows(_inputs.check_array_rows(X))
        )
        return statistics, (present, np.bincount(labels.codes()))


def merge_column_statistics(a: StateDict | None, b: StateDict | None) -> StateDict | None:
    return _core.merge_column_statistics(a, b) if a and b else a or b


def _convert_partition(
    model: _core.Model, classes: NDArray[Any], X: Any, y: Any
) -> "tuple[_core.Rows, _core.Labels]":
    present, labels = _labels.encode(y)
    rows = _inputs.to_native_rows(_inputs.check_array_rows(X))
    return rows, _labels.recode(labels, present, classes, model.classes)


def train(
    model: _core.Model, classes: NDArray[Any], X: Any, y: Any, number: int, partition: int
) -> StateDict:
    with add_partition_to_errors(partition):
        return _core.train_partition(model, *_convert_partition(model, classes, X, y), number)


def calibrate(model: _core.Model, classes: NDArray[Any], sample: tuple[Any, Any]) -> _core.Model:
    return _core.finish_mixing(model, *_convert_partition(model, classes, *sample))


def merge_partition_updates(a: StateDict, b: StateDict) -> StateDict:
    return _core.merge_partition_updates(a, b)


def predict_partition(X: Any, model: Any, method: str, empty: NDArray[Any], partition: int) -> Any:
    """`model.method(X)`, or `empty` if X has no rows."""
    with add_partition_to_errors(partition):
        return getattr(model, method)(X) if X.shape[0] > 0 else empty


def predict_block(X: Any, *arguments: Any, block_id: tuple[int, ...]) -> Any:
    model, method, empty = arguments
    return predict_partition(X, model, method, empty, block_id[0])


def predict_frame(X: Any, *arguments: Any, partition_info: dict[str, Any]) -> Any:
    model, method, empty = arguments
    return wrap_with_index(
        X, predict_partition(X, model, method, empty, partition_info["number"]), model.classes_
    )


def wrap_with_index(frame: Any, values: NDArray[Any], classes: NDArray[Any]) -> Any:
    """One value a row as a Series with the frame's index, or several as a DataFrame."""
    import pandas as pd

    if values.ndim == 1:
        return pd.Series(values, frame.index)
    return pd.DataFrame(values, frame.index, classes)


def count_correct(X: Any, y: Any, model: Any, partition: int) -> NDArray[Any]:
    with add_partition_to_errors(partition):
        check_alignment(X, y)
        return np.array(
            [accuracy_score(y, model.predict(X), normalize=False) if len(y) > 0 else 0, len(y)]
        )
