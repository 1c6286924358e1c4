"""What every estimator shares: transactional training, predicting and saving."""

import inspect
import json
import operator
import os
import threading
import warnings
import weakref
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.utils.metaestimators import available_if

from . import _core, _inputs, _label_lists, _labels, _parameters, _raw_rows

_training_locks: "weakref.WeakKeyDictionary[Estimator, threading.RLock]" = (
    weakref.WeakKeyDictionary()
)
os.register_at_fork(after_in_child=_training_locks.clear)
_UNTRAINED = _core.Model()
_E = TypeVar("_E", bound="Estimator")


class _TrainingTransaction(Generic[_E]):
    """Provides a copy to train, which atomically replaces the estimator if no error occurs."""

    __slots__ = ("copy", "estimator", "lock")

    def __init__(self, estimator: _E) -> None:
        self.estimator = estimator

    def __enter__(self) -> _E:
        try:
            self.lock = _training_locks[self.estimator]
        except KeyError:
            self.lock = _training_locks.setdefault(self.estimator, threading.RLock())
        self.lock.acquire()
        self.copy = self.estimator._copy()
        return self.copy

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self.estimator.__dict__ = self.copy.__dict__
        self.lock.release()


def _describe_nonconvergence(model: _core.Model) -> str:
    if model.stop_reason == "line_search_failed":
        return "The line search failed before convergence. Scale the features, or lower C."
    # Programs filter this warning by scikit-learn's text.
    return (
        "Maximum number of iteration reached before convergence. Consider increasing max_iter to "
        f"improve the fit. It ran {model.epochs} epochs; history_ shows the trend."
    )


def _to_json_value(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _has_probabilities(estimator: "Estimator") -> bool:
    if not estimator._expects_probabilities():
        raise AttributeError("this model has no probabilities; wrap it in CalibratedClassifierCV")
    return True


class Estimator(ClassifierMixin, BaseEstimator):
    _algorithm: ClassVar[str]
    _parameter_names: ClassVar[tuple[str, ...]]
    _read_parameters: ClassVar["operator.attrgetter[Any]"]
    _accepts_any_sparse_width: ClassVar[bool] = False
    _has_logit_scores: ClassVar[bool] = False
    #: The parameters that a saved model's options do not hold.
    _annotated_parameters: ClassVar[tuple[str, ...]] = _parameters.PYTHON_ONLY

    #: The core's model, less any weights that are attributes. It is replaced, never changed.
    _model: _core.Model
    classes_: NDArray[Any]
    class_weight: _parameters.ClassWeight
    n_jobs: int | None
    random_state: _parameters.RandomState
    verbose: int
    warm_start: bool

    def __init_subclass__(cls, **arguments: Any) -> None:
        super().__init_subclass__(**arguments)
        # A user's subclass may have other parameters, but these are the ones that the core reads.
        if "_algorithm" in vars(cls):
            cls._parameter_names = tuple(inspect.signature(cls).parameters)
            cls._read_parameters = operator.attrgetter(*cls._parameter_names)

    def _store_parameters(self, arguments: dict[str, Any]) -> None:
        """Store a constructor's arguments, given its locals()."""
        for name in self._parameter_names:
            setattr(self, name, arguments[name])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _copy(self) -> Self:
        copy = object.__new__(type(self))
        copy.__dict__ = self.__dict__.copy()
        return copy

    def _begin_transaction(self) -> "_TrainingTransaction[Self]":
        return _TrainingTransaction(self)

    def _build_options(self, native: _core.Classes) -> _core.Options:
        values = self._read_parameters(self)
        if isinstance(self.class_weight, dict):
            weights = _labels.convert_class_weights(self.class_weight, self.classes_, native)
            index = self._parameter_names.index("class_weight")
            values = (*values[:index], weights, *values[index + 1 :])
        return _parameters.make_options(self._algorithm, self._parameter_names, values)

    def _train(
        self,
        call: str,
        X: Any,
        labels: _core.Labels,
        sample_weight: ArrayLike | None,
        coef: NDArray[np.float64] | None = None,
        intercept: NDArray[np.float64] | None = None,
    ) -> None:
        # One thread keeps the log of each class together.
        n_jobs = 1 if self.verbose and self.n_jobs is None else self.n_jobs
        model = _core.train(
            call,
            getattr(self, "_model", _UNTRAINED),
            self._build_options(labels.classes),
            _inputs.to_native_rows(X),
            labels,
            None
            if sample_weight is None
            else _inputs.check_sample_weight(sample_weight, X.shape[0]),
            coef,
            intercept,
            _parameters.make_bit_source(self.random_state),
            _parameters.EpochPrinter() if self.verbose else None,
            _parameters.resolve_thread_count(n_jobs),
        )
        self._set_fitted_model(model)
        if model.failed_to_converge:
            warnings.warn(_describe_nonconvergence(model), ConvergenceWarning, stacklevel=3)

    def _recode_labels(self, labels: _core.Labels, present: NDArray[Any]) -> _core.Labels:
        """Labels whose distinct values are `present`, as indices into classes_."""
        native = getattr(self, "_model", _UNTRAINED).classes
        if len(native) != len(self.classes_):
            native = _labels.to_native_classes(self.classes_)
        return _labels.recode(labels, present, self.classes_, native)

    def _encode_known_labels(self, y: Any, classes: Any) -> _core.Labels | None:
        """A fast path for a few labels of a trained model, if `classes` is unchanged."""
        if not hasattr(self, "_model"):
            return None
        known = _labels.to_short_list(getattr(self, "classes_", None), 2000)
        if not known or (classes is not None and _labels.to_short_list(classes, 2000) != known):
            return None
        try:
            codes = list(map(known.index, _labels.to_short_list(y, 2000 // len(known))))
        except ValueError:
            return None
        return _core.make_known_labels(self._model, len(known), codes) if codes else None

    def _set_fitted_model(self, model: _core.Model) -> None:
        self._model = model
        self.n_features_in_ = model.get_input_names()[0] if model.has_pipeline else model.features
        self.n_iter_ = model.epochs
        self.t_ = model.rows_visited + 1.0
        self.n_updates_ = model.updates
        self.stop_reason_ = model.stop_reason

    @property
    def history_(self) -> dict[str, NDArray[Any]]:
        """Columns with an entry for each epoch of each problem in the latest call."""
        self._require_attributes("_model")
        return self._model.history()

    def _require_attributes(self, *attributes: str) -> None:
        for attribute in attributes:
            if not hasattr(self, attribute):
                raise NotFittedError(
                    f"This {type(self).__name__} is not fitted yet: call fit first."
                )

    def _encode_rows(self, X: Any, *, grow: bool = False) -> Any:
        """X as the features that the model was trained on. With `grow`, it may gain new ones."""
        model = getattr(self, "_model", _UNTRAINED)
        if not model.has_pipeline:
            reset = not hasattr(self, "n_features_in_") and not hasattr(self, "coef_")
            return _inputs.check_rows(
                self, X, reset=reset, any_sparse_width=self._accepts_any_sparse_width
            )
        if _raw_rows.are_features(model, X):
            return _inputs.check_array_rows(X)
        table = self._read_table(model, X)
        if grow:
            model = self._model = _core.Model(model)
        threads = _parameters.resolve_thread_count(self.n_jobs)
        return _raw_rows.to_matrix(_core.encode_table(model, table, grow, threads))

    def _read_table(self, model: _core.Model, X: Any) -> _core.Table:
        threads = _parameters.resolve_thread_count(self.n_jobs)
        rows = X if model.has_pipeline else self._encode_rows(X)
        return _raw_rows.read_table(model, rows, threads, type(self).__name__)

    def _read_input(self, model: _core.Model, X: Any) -> "_core.Rows | _core.Table":
        """X for the core to score in one call."""
        if not model.has_pipeline:
            return _inputs.to_native_rows(self._encode_rows(X))
        # Copying a small array takes less time than checking that it needs no copy.
        is_small = type(X) is np.ndarray and X.size < 50_000
        if not is_small and _raw_rows.are_features(model, X):
            return _inputs.to_native_rows(_inputs.check_array_rows(X))
        return self._read_table(model, X)

    def _get_scoring_model(self) -> _core.Model:
        """The model with its current weights. Unless they were replaced, it is not a copy."""
        self._require_attributes("_model")
        return self._model

    def _compute_scores(self, X: Any) -> _core.Scores:
        self._require_attributes("_model")
        rows = self._read_input(self._model, X)
        return _core.compute_model_scores(
            self._model, rows, _parameters.resolve_thread_count(self.n_jobs)
        )

    # These work on a copy, so that training on another thread cannot swap the model midway.

    def decision_function(self, X: Any) -> NDArray[np.floating]:
        """Each row's score for each class; with two classes one score, positive for the second."""
        scores = self._copy()._compute_scores(X).take_array()
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Any:
        """Each row's class, None where it is under the model's threshold, or its labels."""
        snapshot = self._copy()
        if snapshot._decides_in_core():
            return snapshot._decode_classes(*snapshot._predict_classes(X))
        scores = snapshot._compute_scores(X)
        classes = np.asarray(snapshot.classes_)
        if len(classes) == 2 and classes.dtype == _inputs.INT64:
            return scores.take_binary_labels(*classes.tolist())
        return classes.take(scores.find_best_classes())

    def _decides_in_core(self) -> bool:
        """Whether one call of the core gives the labels."""
        return hasattr(self, "_model") and self._model.has_pipeline

    def _predict_classes(self, X: Any) -> tuple[NDArray[np.int32], NDArray[np.int64] | None]:
        model = self._get_scoring_model()
        threads = _parameters.resolve_thread_count(self.n_jobs)
        if model.threshold is not None or model.is_multilabel:
            return _core.decide_classes(model, self._read_table(model, X), threads)
        return _core.predict_best_classes(model, self._read_input(model, X), threads), None

    def _decode_classes(self, codes: NDArray[np.int32], offsets: NDArray[np.int64] | None) -> Any:
        classes = np.asarray(self.classes_)
        if offsets is None:
            return classes.take(codes)
        if self._model.is_multilabel:
            form = self._model.annotations.get("label_form", "lists")
            return _label_lists.decode(classes, codes, offsets, form)
        labels = np.full(len(offsets) - 1, None, object)
        labels[np.diff(offsets) > 0] = classes.take(codes).tolist()
        return labels

    def predict_top_k(self, X: Any, k: int = 5) -> tuple[NDArray[Any], NDArray[np.float64]]:
        """Each row's k likeliest classes, best first, and their probabilities.

        A model without probabilities gives its scores instead.
        """
        snapshot = self._copy()
        model = snapshot._get_scoring_model()
        codes, values = _core.find_top_classes(
            model,
            snapshot._read_input(model, X),
            _parameters.check_count("k", k, 1),
            _parameters.resolve_thread_count(self.n_jobs),
        )
        return np.asarray(snapshot.classes_).take(codes), values

    def _has_pipeline(self) -> bool:
        if not getattr(self, "_model", _UNTRAINED).has_pipeline:
            raise AttributeError("this model takes features as they are, so it has no transform")
        return True

    @available_if(_has_pipeline)
    def transform(self, X: Any) -> Any:
        """The features that the model makes of raw rows, as an array or a CSR matrix."""
        return self._copy()._transform_rows(X)

    def _transform_rows(self, X: Any) -> Any:
        self._require_attributes("_model")
        table = self._read_table(self._model, X)
        threads = _parameters.resolve_thread_count(self.n_jobs)
        return _raw_rows.to_matrix(_core.encode_table(self._model, table, False, threads))

    def _expects_probabilities(self) -> bool:
        """Whether predict_proba works, or will after a fit."""
        return self._has_logit_scores or getattr(self, "_model", _UNTRAINED).has_probabilities

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability for each class. The largest is that of the predicted class."""
        snapshot = self._copy()
        snapshot._require_attributes("_model")
        return snapshot._compute_scores(X).probabilities(snapshot._model).take_array()

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy. A model from a file matches labels as `rosenblatt evaluate` does."""
        snapshot = self._copy()
        model = getattr(snapshot, "_model", _UNTRAINED)
        if not model.has_pipeline and model.threshold is None and not model.is_multilabel:
            return float(super().score(X, y, sample_weight))
        predicted, offsets = snapshot._predict_classes(X)
        if model.is_multilabel and offsets is not None:
            is_correct = _label_lists.compare_rows(model, predicted, offsets, y)
            return float(
                accuracy_score([True] * len(is_correct), is_correct, sample_weight=sample_weight)
            )
        expected = _labels.match_file_labels(model, y)
        if offsets is not None:  # an abstention matches no label, even an unknown one
            codes, predicted = predicted, np.full(len(offsets) - 1, -2, np.int32)
            predicted[np.diff(offsets) > 0] = codes
        return float(accuracy_score(expected, predicted, sample_weight=sample_weight))

    def _build_full_model(self) -> _core.Model:
        self._require_attributes("_model")
        return _core.Model(self._model)

    def _build_named_model(self) -> _core.Model:
        """The whole model, with the classes and feature names that the attributes give."""
        model = self._build_full_model()
        classes = np.asarray(self.classes_)
        if not model.classes or not np.array_equal(
            _labels.to_numpy_classes(model.classes, "bool" if classes.dtype == bool else None),
            classes,
        ):
            model.classes = _labels.to_native_classes(classes)
        if not model.has_pipeline:
            model.feature_names = list(getattr(self, "feature_names_in_", ()))
        return model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `load`, the command and the C++ library read."""
        snapshot = self._copy()
        model = snapshot._build_named_model()
        model.set_options(snapshot._build_options(model.classes))
        names = (name for name in self._annotated_parameters if name in self._parameter_names)
        parameters = {name: getattr(snapshot, name) for name in names}
        if isinstance(snapshot.random_state, np.random.RandomState):
            parameters["random_state"] = None
        python = {"label_dtype": np.asarray(snapshot.classes_).dtype.str, "parameters": parameters}
        model.annotations |= {"python": json.dumps(python, default=_to_json_value)}
        model.save(path)
