"""A warm start on other data keeps the weights, and discards statistics of the previous data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import rosenblatt
from rosenblatt import Perceptron, SGDClassifier
from support import make_linear_data

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, Y = make_linear_data(rows=600, features=4, noise=0)
FIRST_DATA = {
    "a constant column": (X * [0, 1, 0, 1], Y),
    "other units": (X * [1e4, 1, 1e-4, 1], Y),
    "another origin": (X + 100, Y),
    "other labels": (X, 1 - Y),
}


@pytest.mark.parametrize("change", FIRST_DATA)
@pytest.mark.parametrize(
    "estimator",
    [
        rosenblatt.AveragedPerceptron(),
        rosenblatt.ClassicPerceptron(auto_scale=True, pocket=True, max_iter=50),
        rosenblatt.VotedPerceptron(),
        rosenblatt.KernelPerceptron(),
        rosenblatt.MultilayerPerceptron(),
    ],
    ids=repr,
)
def test_is_as_accurate_as_a_fresh_fit(estimator, change):
    warm = clone(estimator).set_params(warm_start=True).fit(*FIRST_DATA[change]).fit(X, Y)
    assert warm.score(X, Y) > clone(estimator).fit(X, Y).score(X, Y) - 0.02


@pytest.mark.parametrize("change", FIRST_DATA)
@pytest.mark.parametrize("estimator_class", [rosenblatt.LogisticClassifier, rosenblatt.LinearSVM])
def test_a_solver_reaches_the_fresh_optimum(estimator_class, change):
    warm = estimator_class(warm_start=True, tol=1e-10).fit(*FIRST_DATA[change]).fit(X, Y)
    assert_allclose(warm.coef_, estimator_class(tol=1e-10).fit(X, Y).coef_, atol=1e-3)


def test_weights_are_matched_by_class_label():
    X, y = make_linear_data(classes=3)
    model = Perceptron(warm_start=True).fit(X, y)
    start = [np.r_[values[1:], 0 * values[:1]] for values in (model.coef_, model.intercept_)]
    assert_array_equal(model.fit(X, y + 1).coef_, Perceptron().fit(X, y + 1, *start).coef_)


def test_reordered_columns_are_rejected():
    frame = pd.DataFrame(X).add_prefix("x")
    model = Perceptron(warm_start=True).fit(frame, Y)
    with pytest.raises(ValueError, match="same order"):
        model.fit(frame.iloc[:, ::-1], Y)


def test_assigned_weights_replace_a_running_average():
    model = SGDClassifier(average=True, learning_rate="constant", eta0=1e-9).partial_fit(
        X, Y, [0, 1]
    )
    model.coef_ = np.ones((1, 4))
    assert_allclose(model.partial_fit(X, Y).coef_, 1, atol=1e-5)
