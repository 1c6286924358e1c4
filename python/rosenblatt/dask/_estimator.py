import functools
import operator
import sys
import time
from typing import Any, Self

import dask.array as da
import numpy as np
from dask.base import compute, is_dask_collection
from dask.delayed import delayed
from numpy.typing import NDArray
from sklearn.utils.metaestimators import available_if

from .. import _core, _labels
from .._linear import LinearEstimator
from .._parameters import ClassWeight, RandomState, resolve_seed
from . import _partitions, _tasks
from ._partitions import Partition, reduce_in_order


class AveragedPerceptron(LinearEstimator):
    """rosenblatt.AveragedPerceptron for Dask collections, trained by iterative parameter mixing.

    Parameters
    ----------
    max_iter : the rounds, each of which is a pass over every partition. None chooses 1 to 40.
    verbose : whether to print a line for each round, to standard error.

    The other parameters are as in rosenblatt.AveragedPerceptron.
    """

    _algorithm = "averaged"
    _accepts_any_sparse_width = True
    calibrate = True  # for pickles of format 1
    n_jobs = 1  # Dask provides the parallelism

    def __init__(
        self,
        *,
        aggressiveness: float = 0.05,
        calibrate: bool = True,
        max_iter: int | None = None,
        auto_scale: bool = True,
        fit_intercept: bool = True,
        shuffle: bool = True,
        class_weight: ClassWeight = None,
        random_state: RandomState = 0,
        verbose: int = 1,
    ) -> None:
        self._store_parameters(locals())

    def fit(self, X: Any, y: Any) -> Self:
        """Train on a Dask array or DataFrame, whose labels `y` are cut into the same partitions."""
        with self._begin_transaction() as staged:
            staged.__dict__.pop("feature_names_in_", None)
            if all(isinstance(name, str) for name in getattr(X, "columns", [None])):
                staged.feature_names_in_ = np.array(X.columns, dtype=object)
            model, partitions = staged._initialize_model(_partitions.split(X, y))
            rounds = _core.choose_rounds(model, len(partitions))
            for number in range(1, rounds + 1):
                start = time.perf_counter()
                model = staged._run_round(model, partitions)
                if self.verbose:
                    mistakes, rows = model.history()["mistakes"][-1], model.rows_visited // number
                    seconds = time.perf_counter() - start
                    report = f"{mistakes} mistakes in {rows} rows, {seconds:.1f} s"
                    print(f"Round {number} of {rounds}: {report}", file=sys.stderr)
            if self.calibrate:
                model = staged._calibrate(
                    model, list(partitions.values()), model.rows_visited // rounds
                )
            staged._set_fitted_model(model)
        return self

    def _initialize_model(
        self, partitions: list[Partition]
    ) -> tuple[_core.Model, dict[int, Partition]]:
        """One pass for the classes and the scaling. Also returns the partitions, by number."""
        results = [
            delayed(_tasks.compute_statistics)(X, y, p) for p, (X, y) in enumerate(partitions)
        ]
        columns, label_counts = compute(
            reduce_in_order(_tasks.merge_column_statistics, [result[0] for result in results]),
            [result[1] for result in results],
        )
        nonempty = {
            p: partition_counts
            for p, partition_counts in enumerate(label_counts)
            if partition_counts is not None
        }
        if not nonempty:
            raise ValueError("X has no rows")
        self.classes_ = functools.reduce(
            _labels.merge_classes, (labels for labels, _ in nonempty.values())
        )
        counts = np.zeros((len(nonempty), len(self.classes_)))
        for row, (labels, rows) in zip(counts, nonempty.values(), strict=True):
            row[np.searchsorted(self.classes_, labels)] = rows

        classes = _labels.to_native_classes(self.classes_)
        seeded = self._copy()
        seeded.random_state = resolve_seed(self.random_state)
        model = _core.start_mixing(
            columns, classes, counts.sum(axis=0), seeded._build_options(classes)
        )

        used_partitions = [partitions[p] for p in nonempty]
        if _partitions.has_label_skew(counts):
            sizes = counts.sum(axis=1).astype(int).tolist()
            used_partitions = _partitions.repartition_round_robin(
                used_partitions, sizes, len(self.classes_)
            )
        return model, dict(zip(nonempty, used_partitions, strict=True))

    def _run_round(self, model: _core.Model, partitions: dict[int, Partition]) -> _core.Model:
        # In the graph, not scattered, so that a lost worker loses nothing.
        start, classes = delayed(model), delayed(self.classes_)
        updates = [
            delayed(_tasks.train)(start, classes, X, y, number, p)
            for number, (p, (X, y)) in enumerate(partitions.items())
        ]
        return _core.finish_round(
            model, reduce_in_order(_tasks.merge_partition_updates, updates).compute()
        )

    def _calibrate(self, model: _core.Model, partitions: list[Partition], row_count: int) -> Any:
        """Calibrate on evenly spaced partitions that have about 20,000 rows, or on one."""
        sample = _partitions.concatenate(partitions[:: max(row_count // 20_000, 1)])
        return delayed(_tasks.calibrate)(delayed(model), delayed(self.classes_), sample).compute()

    def _expects_probabilities(self) -> bool:
        return self._model.has_probabilities if hasattr(self, "_model") else self.calibrate

    def _map_partitions(self, X: Any, method: str, empty: NDArray[Any]) -> Any:
        arguments = delayed(self._copy(), traverse=False), method, empty
        if not isinstance(X, da.Array):
            meta = _tasks.wrap_with_index(X._meta, empty, self.classes_)
            return X.map_partitions(_tasks.predict_frame, *arguments, meta=meta)
        X = _partitions.merge_column_chunks(X)
        shape = {"chunks": (X.chunks[0], empty.shape[1:])} if empty.ndim > 1 else {"drop_axis": 1}
        return X.map_blocks(_tasks.predict_block, *arguments, meta=empty, **shape)

    def predict(self, X: Any) -> Any:
        """Each row's class; for a Dask collection, as a lazy one."""
        self._require_attributes("classes_")
        if not is_dask_collection(X):
            return super().predict(X)
        return self._map_partitions(X, "predict", self.classes_[:0])

    def decision_function(self, X: Any) -> Any:
        """Each row's scores; for a Dask collection, as a lazy one."""
        self._require_attributes("classes_")
        if not is_dask_collection(X):
            return super().decision_function(X)
        classes = len(self.classes_)
        return self._map_partitions(
            X, "decision_function", np.empty((0, classes) if classes > 2 else 0)
        )

    @available_if(_expects_probabilities)
    def predict_proba(self, X: Any) -> Any:
        """Each row's probability for each class; for a Dask collection, as a lazy one."""
        self._require_attributes("classes_")
        if not is_dask_collection(X):
            return super().predict_proba(X)
        return self._map_partitions(X, "predict_proba", np.empty((0, len(self.classes_))))

    def score(self, X: Any, y: Any) -> float:  # type: ignore[override]
        """The accuracy, computed on the workers."""
        self._require_attributes("classes_")
        model = delayed(self._copy(), traverse=False)
        counts = [
            delayed(_tasks.count_correct)(rows, labels, model, p)
            for p, (rows, labels) in enumerate(_partitions.split(X, y))
        ]
        correct_count, rows = reduce_in_order(operator.add, counts).compute()
        return float(correct_count / rows)
