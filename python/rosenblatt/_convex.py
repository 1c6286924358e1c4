"""Logistic regression and the linear SVM. docs/learners.md gives each objective."""

from ._linear import LinearEstimator
from ._parameters import ClassWeight, RandomState
from ._perceptrons import Resumable


class _Convex(Resumable, LinearEstimator):
    def __init__(
        self,
        *,
        C: float = 1.0,
        tol: float | None = 1e-5,
        max_iter: int = 1000,
        auto_scale: bool = True,
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        random_state: RandomState = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store_parameters(locals())


class LogisticClassifier(_Convex):
    """L2 logistic regression. With auto_scale=False, it has LogisticRegression's objective.

    Parameters
    ----------
    C : the weight of the losses against the penalty. Lower regularises more; inf not at all.
    tol : the relative fall of the objective at which the solver stops.
    max_iter : most passes over the rows.

    The other parameters are as in AveragedPerceptron.
    """

    _algorithm = "logistic"
    _has_logit_scores = True


class LinearSVM(_Convex):
    """A linear support vector machine. With auto_scale=False, it has LinearSVC's objective.

    The parameters are as in LogisticClassifier.
    """

    _algorithm = "svm"
