"""The averaged, classic, voted and kernel perceptrons. docs/learners.md gives each rule."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if

from . import _core, _inputs, _labels
from ._base import Estimator
from ._linear import LinearEstimator
from ._parameters import ClassWeight, RandomState


class Resumable(Estimator):
    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train afresh, or with warm_start go on exactly where the last call stopped."""
        with self._begin_transaction() as staged:
            present, labels = _labels.encode(y)
            resumes = staged.warm_start and hasattr(staged, "_model")
            X = staged._encode_rows(X) if resumes else _inputs.check_rows(staged, X, reset=True)
            if resumes:
                staged._train("resume", X, staged._recode_labels(labels, present), sample_weight)
            else:
                staged.classes_ = present
                staged._train("fit", X, labels, sample_weight)
        return self


def _can_stream(estimator: "AveragedPerceptron") -> bool:
    if estimator.multiclass != "joint":
        raise AttributeError("partial_fit needs multiclass='joint', which can take in new classes")
    return True


class AveragedPerceptron(Resumable, LinearEstimator):
    """The default algorithm: averaged, with a margin and its own scaling.

    Parameters
    ----------
    aggressiveness : cap on each step. Lower suits noisier labels.
    calibrate : whether to correct the weights for unequal classes, and provide predict_proba.
    max_iter : most epochs. None gives 5 to large data and up to 1000 to small.
    multiclass : "joint", "ovr" (one-vs-rest) or "ovo" (one-vs-one).
    auto_scale : whether to scale the features inside the model. coef_ is in the units of X.
    fit_intercept, shuffle, class_weight, random_state, verbose : as in Perceptron.
    warm_start : whether fit goes on from the last call.
    n_jobs : most threads. None uses every core.
    """

    _algorithm = "averaged"
    _accepts_any_sparse_width = True
    calibrate = True  # for pickles of format 1

    def __init__(
        self,
        *,
        aggressiveness: float = 0.05,
        calibrate: bool = True,
        max_iter: int | None = None,
        multiclass: str = "joint",
        auto_scale: bool = True,
        fit_intercept: bool = True,
        shuffle: bool = True,
        class_weight: ClassWeight = None,
        random_state: RandomState = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store_parameters(locals())

    def _expects_probabilities(self) -> bool:
        return self._model.has_probabilities if hasattr(self, "_model") else self.calibrate

    @available_if(_can_stream)
    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn these rows once, in order. New classes and wider sparse rows may come at any time.

        The model is the same however the stream is cut into calls. `classes` is optional: it puts
        classes in classes_ before their first row.
        """
        with self._begin_transaction() as staged:
            first_call = not hasattr(staged, "_model")
            X = staged._encode_rows(X, grow=True)
            if (labels := staged._encode_known_labels(y, classes)) is None:
                present, labels = _labels.encode(y)
                staged.classes_ = (
                    present if first_call else _labels.merge_classes(staged.classes_, present)
                )
                if classes is not None:
                    staged.classes_ = _labels.merge_classes(
                        staged.classes_, _labels.encode(classes)[0]
                    )
                labels = staged._recode_labels(labels, present)
            staged._train("partial_fit", X, labels, sample_weight)
        return self

    def _set_fitted_model(self, model: _core.Model) -> None:
        super()._set_fitted_model(model)
        if len(getattr(self, "feature_names_in_", ())) not in (0, self.n_features_in_):
            del self.feature_names_in_

    @property
    def progressive_accuracy_(self) -> float:
        """The accuracy over every row given to partial_fit, each scored before it was learned."""
        self._require_attributes("_model")
        if self._model.progressive_accuracy is None:
            raise AttributeError("progressive_accuracy_ is measured by partial_fit")
        return self._model.progressive_accuracy


class ClassicPerceptron(Resumable, LinearEstimator):
    """The textbook loop: update on each mistake, and stop after a pass that has none.

    Parameters
    ----------
    eta0 : the learning rate.
    learning_rate : "constant"; "invscaling", eta0 / t ** power_t; or "adaptive", divided by 5
        after n_iter_no_change epochs without fewer mistakes.
    init : "zero", or "random" for standard normal weights.
    batch_size : rows scored by the same weights before their mean step is taken.
    pocket : whether to keep the weights with the fewest training errors, not the last.

    The other parameters are as in AveragedPerceptron.
    """

    _algorithm = "classic"

    def __init__(
        self,
        *,
        eta0: float = 1.0,
        learning_rate: str = "constant",
        power_t: float = 0.5,
        n_iter_no_change: int = 5,
        init: str = "zero",
        batch_size: int = 1,
        pocket: bool = False,
        max_iter: int = 1000,
        multiclass: str = "ovr",
        auto_scale: bool = False,
        fit_intercept: bool = True,
        shuffle: bool = False,
        class_weight: ClassWeight = None,
        random_state: RandomState = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store_parameters(locals())


class VotedPerceptron(Resumable):
    """Every weight vector of the training votes, as often as the rows that it lasted.

    Predicting a row costs about as much as all the training's updates did. The parameters are as
    in AveragedPerceptron.
    """

    _algorithm = "voted"

    def __init__(
        self,
        *,
        max_iter: int | None = None,
        multiclass: str = "joint",
        auto_scale: bool = True,
        fit_intercept: bool = True,
        shuffle: bool = True,
        class_weight: ClassWeight = None,
        random_state: RandomState = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store_parameters(locals())


class KernelPerceptron(Resumable):
    """An averaged perceptron on similarities to stored rows, for curved boundaries.

    Parameters
    ----------
    kernel : "rbf", exp(-gamma |a - b|^2); "poly", (gamma a.b + coef0) ** degree; or "linear".
    gamma : applies to the scaled rows. None takes 1 / their total variance.
    budget : most rows to store. Later mistakes are projected on the closest stored row.

    The other parameters are as in AveragedPerceptron.
    """

    _algorithm = "kernel"

    def __init__(
        self,
        kernel: str = "rbf",
        *,
        degree: int = 3,
        gamma: float | None = None,
        coef0: float = 1.0,
        budget: int = 1000,
        max_iter: int | None = None,
        multiclass: str = "joint",
        auto_scale: bool = True,
        fit_intercept: bool = True,
        shuffle: bool = True,
        class_weight: ClassWeight = None,
        random_state: RandomState = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store_parameters(locals())
