"""Dask collections as lists of lazy partitions."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import dask.array as da
import numpy as np
import scipy.sparse as sp
from dask.base import is_dask_collection
from dask.delayed import Delayed, delayed
from numpy.typing import NDArray

from .. import _inputs

#: The rows and the labels.
Partition = tuple[Delayed, Delayed]
_FAN_IN = 8


@contextmanager
def add_partition_to_errors(partition: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"partition {partition}: {error}") from None


def merge_column_chunks(X: Any) -> Any:
    if isinstance(X, da.Array) and X.ndim != 2:
        raise ValueError(f"X must have two dimensions, not {X.ndim}")
    return X.rechunk({1: -1}) if isinstance(X, da.Array) and X.numblocks[1] > 1 else X


def _list_blocks(collection: Any) -> list[Delayed]:
    if not is_dask_collection(collection):
        return [delayed(collection, traverse=False)]
    # Optimised apart, X and y would each read the source, and might be cut differently.
    blocks = collection.to_delayed(optimize_graph=False)
    return list(blocks.ravel() if isinstance(blocks, np.ndarray) else blocks)


def split(X: Any, y: Any) -> list[Partition]:
    X = merge_column_chunks(X)
    if isinstance(X, da.Array) and not np.isnan(X.shape[0]):
        y = y if is_dask_collection(y) else da.from_array(np.asarray(y), chunks=-1)
        if isinstance(y, da.Array) and y.shape[0] == X.shape[0]:
            y = y.rechunk({0: X.chunks[0]})
    rows, labels = _list_blocks(X), _list_blocks(y)
    if len(rows) != len(labels):
        raise ValueError(
            f"X has {len(rows)} partitions and y has {len(labels)}; they must hold the same rows"
        )
    return list(zip(rows, labels, strict=True))


def reduce_in_order(combine: Callable[[Any, Any], Any], parts: Sequence[Delayed]) -> Delayed:
    """A tree whose shape depends on the number of parts alone, so its rounding does too."""
    while len(parts) > 1:
        groups = (list(parts[start : start + _FAN_IN]) for start in range(0, len(parts), _FAN_IN))
        parts = [delayed(functools.reduce)(combine, group) for group in groups]
    return parts[0]


def has_label_skew(counts: NDArray[np.float64]) -> bool:
    """Whether the counts of partitions (rows) by classes (columns) are far from independent."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    surplus = np.maximum(np.abs(counts - expected) - 2 * np.sqrt(expected), 0)
    return bool((surplus.sum(axis=0) > 0.2 * counts.sum(axis=0)).any())


def _split_round_robin(X: Any, y: Any, output_count: int, first: int) -> list[tuple[Any, Any]]:
    X, y = _inputs.check_array_rows(X), np.asarray(y)
    row_slices = (
        slice((output_index - first) % output_count, None, output_count)
        for output_index in range(output_count)
    )
    return [(X[row_slice].copy(), y[row_slice].copy()) for row_slice in row_slices]


def _concatenate_shards(*shards: tuple[Any, Any]) -> tuple[Any, Any]:
    rows, labels = zip(*shards, strict=True)
    stack = sp.vstack if any(map(sp.issparse, rows)) else np.vstack
    return stack(rows), np.concatenate(labels)


def concatenate(partitions: list[Partition]) -> Any:
    """The rows and the labels of several partitions, as one lazy pair."""
    return delayed(_concatenate_shards)(
        *((delayed(_inputs.check_array_rows)(X), y) for X, y in partitions)
    )


def repartition_round_robin(
    partitions: list[Partition], sizes: list[int], classes: int
) -> list[Partition]:
    """Redistribute the rows within groups of partitions that are evenly spaced over the data."""
    groups = math.ceil(len(partitions) / min(max(16, 4 * classes), 64))
    outputs: list[Partition] = []
    for group in range(groups):
        members = partitions[group::groups]
        # Each continues where the last stopped, so that tiny partitions leave no output empty.
        firsts = np.cumsum([0, *sizes[group::groups]]).tolist()
        split_results = [
            delayed(_split_round_robin)(X, y, len(members), first)
            for (X, y), first in zip(members, firsts, strict=False)
        ]
        for output_index in range(len(members)):
            gathered = delayed(_concatenate_shards)(
                *(shards[output_index] for shards in split_results)
            )
            outputs.append((gathered[0], gathered[1]))
    return outputs
