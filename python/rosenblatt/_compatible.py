"""The estimators with scikit-learn's signatures and results."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.metaestimators import available_if

from . import _core, _inputs, _labels
from ._linear import LinearEstimator
from ._parameters import ClassWeight, RandomState


class _Compatible(LinearEstimator):
    early_stopping: bool

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train afresh, or from the given weights, or with warm_start from the present ones."""
        with self._begin_transaction() as staged:
            classes, labels = _labels.encode(y)
            is_warm = staged.warm_start and hasattr(staged, "coef_")
            # A model from a file keeps its steps for as long as it keeps its weights.
            keeps_pipeline = is_warm and hasattr(staged, "_model") and staged._model.has_pipeline
            keeps_names = (
                is_warm
                and coef_init is None
                and hasattr(staged, "feature_names_in_")
                and hasattr(X, "columns")
            )
            if is_warm:
                coef, intercept = staged._select_warm_weights(classes)
                coef_init = coef if coef_init is None else coef_init
                intercept_init = intercept if intercept_init is None else intercept_init
            staged.classes_ = classes
            X = (
                staged._encode_rows(X)
                if keeps_pipeline
                else _inputs.check_rows(staged, X, reset=not keeps_names)
            )
            start = staged._check_initial_weights(X, coef_init, intercept_init)
            staged._train("resume" if keeps_pipeline else "fit", X, labels, sample_weight, *start)
        if getattr(self, "power_t", 0) < 0:
            warnings.warn(
                "Negative values for `power_t` are deprecated: the learning rate would grow.",
                FutureWarning,
                stacklevel=2,
            )
        return self

    def _select_warm_weights(self, classes: NDArray[Any]) -> tuple[Any, Any]:
        """The present weights for these classes. A class that has none starts from zero."""
        known = np.asarray(getattr(self, "classes_", classes)).tolist()
        # Labels that are all new are the old ones renamed, as far as can be told.
        if (
            known == classes.tolist()
            or len(known) != len(classes)
            or not set(known) & set(classes.tolist())
        ):
            return self.coef_, self.intercept_
        if len(known) == 2:
            return None, None
        indices = [
            known.index(label) if label in known else len(known) for label in classes.tolist()
        ]
        coef = _inputs.to_float_array(self.coef_)
        return np.pad(coef, ((0, 1), (0, 0)))[indices], np.pad(self._get_intercepts(coef), (0, 1))[
            indices
        ]

    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Make one pass over these rows. The first call must list every class in `classes`."""
        with self._begin_transaction() as staged:
            if staged.early_stopping or staged.class_weight == "balanced":
                staged._refuse_stream_options()
            if (labels := staged._encode_known_labels(y, classes)) is None:
                staged._resolve_classes(classes)
                present, labels = _labels.encode(y)
                labels = staged._recode_labels(labels, present)
            X = staged._encode_rows(X)
            start = staged._check_initial_weights(
                X, getattr(staged, "coef_", None), getattr(staged, "intercept_", None)
            )
            staged._train("partial_fit", X, labels, sample_weight, *start)
        return self

    def _refuse_stream_options(self) -> None:
        """Programs match scikit-learn's text for these errors, which come before any other."""
        if self.early_stopping:
            raise _core.OptionError("early_stopping should be False with partial_fit")
        raise _core.OptionError(
            "class_weight 'balanced' is not supported for partial_fit. In order to use 'balanced' "
            "weights, use compute_class_weight('balanced', classes=classes, y=y). In place of y "
            "you can use a large enough sample of the full training set target to properly "
            "estimate the class frequency distributions. Pass the resulting weights as the "
            "class_weight parameter."
        )

    def _resolve_classes(self, classes: ArrayLike | None) -> None:
        given_classes = None if classes is None else _labels.encode(classes)[0]
        if not hasattr(self, "classes_"):
            if given_classes is None:
                raise ValueError("classes must be passed on the first call to partial_fit.")
            self.classes_ = given_classes
        elif given_classes is not None and not np.array_equal(given_classes, self.classes_):
            raise ValueError(f"classes={given_classes} is not the same as before: {self.classes_}")

    def _check_initial_weights(
        self, X: Any, coef: Any, intercept: Any
    ) -> tuple[NDArray[np.float64] | None, NDArray[np.float64] | None]:
        """Weights to start from, with their shapes checked."""
        class_count = len(self.classes_)
        if coef is not None:
            coef = _inputs.to_double_array(coef)
            shape = (class_count, X.shape[1])
            if coef.shape != shape if class_count > 2 else coef.size != shape[1]:
                raise ValueError(
                    f"Provided coef_init does not match dataset: its shape is {coef.shape}, "
                    f"for {class_count} classes and {shape[1]} features"
                )
        if intercept is not None:
            intercept = _inputs.to_double_array(intercept)
            if intercept.size != (class_count if class_count > 2 else 1):
                raise ValueError(
                    f"Provided intercept_init does not match dataset: its shape is "
                    f"{intercept.shape}, for {class_count} classes"
                )
        return coef, intercept

    def _set_fitted_model(self, model: _core.Model) -> None:
        super()._set_fitted_model(model)
        # scikit-learn leaves only the last intercept of a binary fit as float64.
        if self.coef_.itemsize == 4 and (len(self.coef_) > 1 or model.is_averaged):
            self.intercept_ = self.intercept_.astype(np.float32)

    def decision_function(self, X: Any) -> NDArray[np.floating]:
        """Each row's score for each class; with two classes one score, positive for the second."""
        scores = super().decision_function(X)
        if getattr(self.intercept_, "dtype", None) == np.float32 == getattr(X, "dtype", None):
            return scores.astype(np.float32)
        return scores


class Perceptron(_Compatible):
    """scikit-learn's Perceptron, with the same weights.

    The parameters and attributes are scikit-learn's, except that n_jobs=None uses every core.
    It adds n_updates_, history_, stop_reason_ and save().
    """

    _algorithm = "perceptron"

    def __init__(
        self,
        *,
        penalty: str | None = None,
        alpha: float = 0.0001,
        l1_ratio: float = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        eta0: float = 1.0,
        n_jobs: int | None = None,
        random_state: RandomState = 0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: ClassWeight = None,
        warm_start: bool = False,
    ) -> None:
        self._store_parameters(locals())


def _has_probabilities(estimator: "SGDClassifier") -> bool:
    if estimator.loss not in ("log_loss", "modified_huber") and not estimator._is_calibrated():
        raise AttributeError(f"probability estimates are not available for loss={estimator.loss!r}")
    return True


class SGDClassifier(_Compatible):
    """scikit-learn's SGDClassifier, with the same weights.

    The parameters and attributes are scikit-learn's, except that n_jobs=None uses every core.
    It adds n_updates_, history_, stop_reason_ and save().
    """

    _algorithm = "sgd"
    #: The names that `loss` takes. scikit-learn maps them to its internal classes.
    loss_functions: ClassVar[dict[str, None]] = dict.fromkeys(
        (
            *("hinge", "squared_hinge", "perceptron", "log_loss", "modified_huber"),
            *("squared_error", "huber", "epsilon_insensitive", "squared_epsilon_insensitive"),
        )
    )

    def __init__(
        self,
        loss: str = "hinge",
        *,
        penalty: str | None = "l2",
        alpha: float = 0.0001,
        l1_ratio: float | None = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        epsilon: float = 0.1,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        learning_rate: str = "optimal",
        eta0: float = 0.01,
        power_t: float = 0.5,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: ClassWeight = None,
        warm_start: bool = False,
        average: bool | int = False,
    ) -> None:
        self._store_parameters(locals())

    def _is_calibrated(self) -> bool:
        return hasattr(self, "_model") and self._model.logit_scale is not None

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability for each class. The largest is that of the predicted class."""
        snapshot = self._copy()
        source = (
            snapshot._model
            if snapshot._is_calibrated()
            else _core.Options("sgd", {"loss": self.loss})
        )
        return snapshot._compute_scores(X).probabilities(source).take_array()

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The logarithm of predict_proba."""
        probabilities: NDArray[np.float64] = self.predict_proba(X)
        return np.log(probabilities)
