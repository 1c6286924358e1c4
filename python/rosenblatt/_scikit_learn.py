"""Fitted linear models, to and from scikit-learn's."""

import inspect
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ._compatible import Perceptron, SGDClassifier
from ._convex import LinearSVM, LogisticClassifier
from ._linear import LinearEstimator

_SAME_SETTINGS = {"Perceptron", "SGDClassifier"}


def _get_counterparts() -> dict[type[LinearEstimator], Any]:
    # Imported only when needed, since they would slow every `import rosenblatt`.
    from sklearn import linear_model, svm

    return {
        Perceptron: linear_model.Perceptron,
        SGDClassifier: linear_model.SGDClassifier,
        LogisticClassifier: linear_model.LogisticRegression,
        LinearSVM: svm.LinearSVC,
    }


def _convert(source: Any, estimator_type: Any) -> Any:
    """An estimator of this kind with the source's weights, and its settings where they agree."""
    names = {"C", "fit_intercept", "class_weight"}
    if _SAME_SETTINGS & {base.__name__ for base in type(source).__mro__}:
        names = set(inspect.signature(estimator_type).parameters)
    target = estimator_type(
        **{name: value for name, value in source.get_params().items() if name in names}
    )
    for name in ("classes_", "coef_", "intercept_", "feature_names_in_", "n_iter_", "t_"):
        if hasattr(source, name):
            value = getattr(source, name)
            setattr(target, name, value.copy() if hasattr(value, "copy") else value)
    target.intercept_ = np.array(np.broadcast_to(target.intercept_, target.coef_.shape[:1]))
    target.n_features_in_ = target.coef_.shape[1]
    return target


def to_sklearn(model: LinearEstimator) -> Any:
    """A fitted scikit-learn estimator that predicts as `model` does.

    The averaged and classic learners have no counterpart, so a Perceptron holds their weights.
    """
    require_plain_weights(model)
    pairs = _get_counterparts()
    sklearn_types = (
        sklearn_type for own_type, sklearn_type in pairs.items() if isinstance(model, own_type)
    )
    return _convert(model, next(sklearn_types, pairs[Perceptron]))


def from_sklearn(estimator: Any) -> Any:
    """Our counterpart of a fitted Perceptron, SGDClassifier, LogisticRegression or LinearSVC."""
    pairs = _get_counterparts()
    estimator_type = next(
        (
            own_type
            for own_type, sklearn_type in pairs.items()
            if isinstance(estimator, sklearn_type)
        ),
        None,
    )
    if estimator_type is None:
        raise TypeError(
            "from_sklearn takes a Perceptron, SGDClassifier, LogisticRegression or LinearSVC, "
            f"not {type(estimator).__name__}"
        )
    check_is_fitted(estimator)
    # Older releases could learn each class against the rest, whose probabilities are no softmax.
    if (
        estimator_type is LogisticClassifier
        and len(estimator.classes_) > 2
        and (getattr(estimator, "multi_class", None) == "ovr" or estimator.solver == "liblinear")
    ):
        raise ValueError("this LogisticRegression is one-vs-rest; only multinomial ones convert")
    model = _convert(estimator, estimator_type)
    if estimator_type in (LogisticClassifier, LinearSVM):
        model.auto_scale = False
    model._set_fitted_model(model._build_full_model())
    model.n_iter_ = int(np.max(estimator.n_iter_))
    return model


def require_plain_weights(model: Any) -> None:
    """Refuse a model whose scores are not just X @ coef_.T + intercept_."""
    if not isinstance(model, LinearEstimator):
        raise TypeError(f"only a linear model converts, not {type(model).__name__}")
    model._require_attributes("coef_", "intercept_", "classes_")
    if len(model.classes_) > 2 and ("multiclass", "ovo") in model._get_trained_options().items():
        raise ValueError("a one-vs-one model does not convert; train with multiclass 'joint'")
    if not hasattr(model, "_model"):
        return
    if model._model.is_multilabel or model._model.threshold is not None:
        raise ValueError("a model with a threshold or with lists of labels does not convert")
    if not model._model.has_identity_pipeline:
        raise ValueError(
            "this model encodes or rescales its columns, which would be lost; train the "
            "algorithm 'averaged' on numbers, with any such steps in a Pipeline"
        )
