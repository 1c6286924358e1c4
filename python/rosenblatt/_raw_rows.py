"""Raw rows for a model that holds the steps that encode them."""

import os
import sys
import traceback
import warnings
from typing import Any

import numpy as np
import scipy.sparse as sp

from . import _core, _frames, _inputs


class Reader:
    """Reads rows for one model. `get_reader` caches it, as building it takes longer than a row."""

    def __init__(self, model: _core.Model) -> None:
        self.native = _core.TableReader(model)
        self.feature_count = model.get_input_names()[0]
        columns, _ = model.get_columns()
        # Only a model from a file knows where a label among the columns would be.
        has_label = any(kind == "label" for _, kind in columns)
        self.column_count = None if has_label else len(columns) or self.feature_count
        self.is_sparse = not columns
        self.is_identity = model.has_identity_pipeline


def get_reader(model: _core.Model) -> Reader:
    try:
        reader: Reader = model.reader
    except AttributeError:
        reader = model.reader = Reader(model)
    return reader


def are_features(model: _core.Model, X: Any) -> bool:
    """Whether X can be scored as it is."""
    if not get_reader(model).is_identity:
        return False
    if type(X) is not np.ndarray:
        return sp.issparse(X) and bool(
            X.shape[1] == model.features or model.options.algorithm in ("auto", "averaged")
        )
    is_numeric = X.ndim == 2 and X.dtype.kind in "fiub"
    return is_numeric and X.shape[1] == model.features and not np.isnan(X.sum())


def read_table(model: _core.Model, X: Any, threads: int, owner: str) -> _core.Table:
    """X's columns, matched to the model's. `owner` names the estimator in errors."""
    reader = get_reader(model)
    if type(X) is not np.ndarray and sp.issparse(X):
        rows = _inputs.check_array_rows(X)
        if not reader.is_sparse:
            _check_width(reader, rows.shape[1], owner)
        return reader.native.read_sparse(_inputs.to_native_rows(rows))
    source, is_sequence = _frames.to_source(X)
    if is_sequence and reader.feature_count != 1:
        source = _split_lines(model, X)
    elif type(source) is np.ndarray:
        _check_width(reader, source.shape[1], owner)
    elif type(source) is tuple and not any(isinstance(name, str) for name in source[0]):
        _check_width(reader, len(source[1]), owner)
    table, messages = reader.native.read_frame(source, threads)
    for message in messages:
        warnings.warn(message, stacklevel=_find_caller_level())
    return table


def _find_caller_level() -> int:
    """The `stacklevel` of the first caller outside this package."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1)))
    package = os.path.dirname(__file__)
    return next((level for level, file in enumerate(files, 1) if not file.startswith(package)), 1)


def _check_width(reader: Reader, width: int, owner: str) -> None:
    if reader.column_count is not None and width not in (reader.column_count, reader.feature_count):
        raise ValueError(
            f"X has {width} features, but {owner} is expecting {reader.column_count} features "
            "as input"
        )


def _split_lines(model: _core.Model, X: Any) -> "_core.FrameSource":
    lines = np.asarray(X, object)
    if not all(isinstance(line, str) for line in lines):
        raise ValueError(
            "X has one dimension, but the model reads several columns. Reshape your data with "
            "X.reshape(1, -1) if it is one row"
        )
    rows = np.array([_core.split_line(model, line) for line in lines], dtype=object)
    return _frames.to_source(rows)[0]


def to_matrix(rows: "_core.Rows") -> Any:
    if isinstance(rows, np.ndarray):
        return rows
    values, indices, offsets, width = rows
    return sp.csr_array((values, indices, offsets), shape=(len(offsets) - 1, width))
