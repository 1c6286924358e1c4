"""Logistic regression, the linear SVM and the multilayer perceptron, against scikit-learn."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import rosenblatt
from objectives import compute_logistic_objective, compute_svm_objective
from rosenblatt import LinearSVM, LogisticClassifier, MultilayerPerceptron
from support import make_linear_data

CONVEX = [
    (LogisticClassifier, LogisticRegression, compute_logistic_objective),
    (LinearSVM, LinearSVC, compute_svm_objective),
]


@pytest.mark.parametrize(("estimator_class", "reference", "objective"), CONVEX)
@pytest.mark.parametrize("seed", range(24))
def test_objective_matches_scikit_learn(estimator_class, reference, objective, seed):
    rng = np.random.default_rng(seed)
    rows, features = (300, 12) if seed % 2 else (40, 90)
    X, y = make_linear_data(seed, rows, features, classes=2 + seed % 3, density=0.6)
    X = X * rng.uniform(0.2, 3, features) + (X != 0)
    X = sp.csr_matrix(X) if seed % 4 > 1 else X
    settings = {"C": 10.0 ** rng.integers(-2, 2), "fit_intercept": seed % 5 > 0}
    model = estimator_class(auto_scale=False, **settings).fit(X, y)
    expected = reference(tol=1e-9, max_iter=100_000, **settings).fit(X, y)
    assert_allclose(objective(model, X, y), objective(expected, X, y), rtol=1e-4)


@pytest.mark.parametrize(("estimator_class", "reference", "_"), CONVEX)
@pytest.mark.parametrize("features", [6, 150])
def test_scaling_and_weights_match_scikit_learn(estimator_class, reference, _, features):
    X, y = make_linear_data(rows=120, features=features)
    X = X * np.geomspace(0.01, 1000, features) + 50
    weights = np.linspace(0.2, 3, len(y))
    model = estimator_class(tol=1e-12, class_weight={1: 3}).fit(X, y, sample_weight=weights)
    standard = StandardScaler().fit_transform(X)
    expected = reference(tol=1e-10, max_iter=100_000).fit(
        standard, y, sample_weight=weights * (1 + 2 * y)
    )
    assert_allclose(model.decision_function(X), expected.decision_function(standard), atol=2e-3)


@pytest.mark.parametrize("classes", [2, 4])
def test_logistic_probabilities_match_scikit_learn(classes):
    X, y = make_linear_data(classes=classes)
    actual = LogisticClassifier(auto_scale=False, tol=1e-12).fit(X, y).predict_proba(X)
    assert_allclose(actual, LogisticRegression(tol=1e-10).fit(X, y).predict_proba(X), atol=1e-5)


@pytest.mark.parametrize(("classes", "features"), [(2, 10), (4, 10), (7, 501)])
def test_weighted_and_wide_logistic_probabilities_match_scikit_learn(classes, features):
    X, y = make_linear_data(rows=203, features=features, classes=classes)
    weights = np.arange(len(y)) % 3 / 2
    actual = LogisticClassifier(auto_scale=False, tol=1e-12).fit(X, y, sample_weight=weights)
    expected = LogisticRegression(tol=1e-10, max_iter=10_000).fit(X, y, sample_weight=weights)
    assert_allclose(actual.predict_proba(X), expected.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("estimator_class", [LogisticClassifier, LinearSVM])
def test_a_warm_start_begins_where_the_last_fit_ended(estimator_class):
    X, y = make_linear_data()
    model = estimator_class(warm_start=True).fit(3 * X + 7, y)
    min_objective = model.history_["objective"].min()
    assert_allclose(model.fit(3 * X + 7, y).history_["objective"][0], min_objective)


@pytest.mark.parametrize("estimator_class", [LogisticClassifier, LinearSVM, MultilayerPerceptron])
def test_large_fit_is_independent_of_thread_count(estimator_class):
    X, y = make_linear_data(rows=4000, features=400, classes=3)
    single_threaded, multithreaded = (
        estimator_class(max_iter=40, n_jobs=n).fit(X, y).decision_function(X) for n in (1, 4)
    )
    assert_array_equal(single_threaded, multithreaded)


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_mlp_accuracy_on_digits_matches_scikit_learn(container):
    X, test_X, y, test_y = train_test_split(*load_digits(return_X_y=True), random_state=0)
    reference = (
        MLPClassifier(random_state=0, max_iter=1000).fit(X / 16, y).score(test_X / 16, test_y)
    )
    model = MultilayerPerceptron().fit(container(X), y)
    assert model.score(container(test_X), test_y) > reference - 0.015
    assert_allclose(model.decision_function(test_X), model.decision_function(sp.csr_array(test_X)))


def test_two_layer_mlp_fits_moons_and_probabilities_match_training_loss():
    X, y = make_moons(400, noise=0.2, random_state=0)
    model = MultilayerPerceptron((30, 20), max_iter=300).fit(X, y)
    assert model.score(X, y) > 0.95
    loss = -np.log(model.predict_proba(X)[np.arange(len(y)), y]).mean()
    assert_allclose(loss, model.history_["loss"][-1], rtol=0.02)


@pytest.mark.parametrize("sizes", [(), (0,), (3, -1), "wide", 2.5])
def test_invalid_layer_sizes_are_rejected(sizes):
    with pytest.raises(ValueError, match="hidden_layer_sizes must be"):
        MultilayerPerceptron(sizes).fit(*make_linear_data())


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_svm_objective_includes_rows_skipped_by_the_margin_filter(dtype):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=14_000)
    X = (rng.normal(size=(len(y), 300)) + 0.3 * rng.normal(size=(3, 300))[y]).astype(dtype)
    weights = np.arange(len(y)) % 7 > 0
    model = LinearSVM(C=0.01, auto_scale=False).fit(X, y, sample_weight=weights)
    margins = np.where(y[:, None] == model.classes_, 1, -1) * model.decision_function(X)
    assert (margins > 1.1).mean() > 0.85
    losses = weights @ np.maximum(1 - margins, 0) ** 2
    penalties = ((model.coef_**2).sum(axis=1) + model.intercept_**2) / 2
    history = model.history_
    min_objective = [history["objective"][history["problem"] == p].min() for p in range(3)]
    assert_allclose(min_objective, (losses + penalties / model.C) / weights.sum(), rtol=1e-10)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("auto_scale", [False, True])
def test_an_infinite_c_has_no_penalty(classes, auto_scale, tmp_path):
    X, y = make_linear_data(classes=classes, noise=3)
    LogisticClassifier(C=np.inf, tol=1e-10, auto_scale=auto_scale).fit(X, y).save(
        tmp_path / "model"
    )
    model, expected = (
        rosenblatt.load(tmp_path / "model"),
        LogisticRegression(C=np.inf, tol=1e-10).fit(X, y),
    )
    assert np.isinf(model.C)
    assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("estimator_class", [LogisticClassifier, LinearSVM])
@pytest.mark.parametrize("features", [3, 300])
def test_an_infinite_c_separates_separable_rows(estimator_class, features):
    X = make_linear_data(features=features)[0]
    y = X.sum(axis=1) > 0
    assert estimator_class(C=np.inf).fit(X, y).score(X, y) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("estimator_class", [LogisticClassifier, LinearSVM])
def test_a_line_search_that_ends_at_the_optimum_is_convergence(estimator_class):
    assert estimator_class(tol=None).fit(*make_linear_data(noise=3)).stop_reason_ == "loss_plateau"


@pytest.mark.parametrize("C", [1e10, 1e30])
def test_short_trial_steps_do_not_trigger_convergence(C):
    X, y = make_linear_data(noise=3)
    assert_allclose(
        LogisticClassifier(C=C).fit(X, y).coef_, LogisticRegression(C=C).fit(X, y).coef_, atol=0.01
    )


def test_a_failed_line_search_is_not_convergence():
    X, y = make_linear_data(noise=3)
    with pytest.warns(ConvergenceWarning, match="line search failed"):
        model = LinearSVM(auto_scale=False).fit(X + 1e12, y)
    assert model.stop_reason_ == "line_search_failed"
