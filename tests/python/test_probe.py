"""Separability against SciPy's linear programming, and findings against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.optimize import linprog, nnls
from sklearn.datasets import load_breast_cancer, load_iris, load_wine, make_circles
from sklearn.linear_model import Perceptron
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rosenblatt import KernelPerceptron, compare, probe
from support import make_linear_data

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def make_signed_rows(X, positive):
    return np.where(positive, 1, -1)[:, None] * np.column_stack([X, np.ones(len(X))])


def is_separable(X, positive):
    rows = make_signed_rows(X, positive)
    result = linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(X)), bounds=(None, None))
    assert result.status in (0, 2)
    return result.status == 0


def check_certificate(separation, X, positive):
    if separation.separable:
        plane = np.append(separation.coef, separation.intercept)
        assert_allclose(np.linalg.norm(plane), 1)
        assert_allclose((make_signed_rows(X, positive) @ plane).min(), separation.margin, rtol=1e-4)
        assert 0 < separation.updates <= separation.bound
        return
    rows, weights = X[separation.rows], np.array(separation.weights)
    inside = positive[separation.rows]
    assert len(rows) <= X.shape[1] + 2
    assert (weights > 0).all()
    assert_allclose([weights[inside].sum(), weights[~inside].sum()], 1)
    gap = weights[inside] @ rows[inside] - weights[~inside] @ rows[~inside]
    assert (np.abs(gap) <= 1e-8 * X.std(axis=0) + 1e-14 * np.abs(X).max(axis=0)).all()


@pytest.mark.parametrize("seed", range(60))
def test_separability_matches_scipy_with_a_valid_certificate(seed):
    rng = np.random.default_rng(seed)
    features = int(rng.integers(1, 25))
    # Random labels are as likely separable as not at two rows a feature (Cover, 1965).
    rows = 2 * features + int(rng.integers(2, 12))
    X = rng.normal(size=(rows, features))
    X = (X, X.round(), X > 0.5, X[:, rng.integers(features, size=features)])[seed % 4] * 1.0
    y = np.append(rng.integers(2, size=rows - 2), [0, 1])
    expected = is_separable(X, y == 1)
    if seed % 3 == 0:
        X = X * 2.0 ** rng.integers(-10, 10, features) + 2.0 ** rng.integers(0, 8, features)
    result = probe(sp.csr_array(X) if seed % 5 == 0 else X, y)
    assert result.separable is expected
    check_certificate(result.separations[1], X, y == 1)


@pytest.mark.parametrize(("rows", "features"), [(60, 5), (40, 600)])
def test_margin_is_maximal(rows, features):
    X, y = make_linear_data(rows=rows + 4, features=features, noise=0)
    X, y = X[4:], y[4:]
    separation = probe(X, y).separations[1]
    system = np.vstack([make_signed_rows(X, y == 1).T, np.ones(rows)])
    weights = nnls(system, np.append(np.zeros(features + 1), 1))[0]
    assert separation.margin_is_best
    assert_allclose(
        separation.margin, np.linalg.norm(system[:-1] @ weights) / weights.sum(), rtol=1e-3
    )


def test_the_worked_example_has_its_radius_margin_and_bound():
    X, y = load_iris(return_X_y=True)
    X, _, y, _ = train_test_split(X[:, :2], y == 0, test_size=0.4, random_state=5)
    separation = probe(X, y).separations[True]
    assert_allclose(
        [separation.radius, separation.margin, separation.bound],
        [8.8233, 0.038923, 51387],
        rtol=2e-5,
    )
    assert (separation.updates, separation.epochs, separation.converged) == (1824, 765, True)


def test_breast_cancer_is_separable_though_the_loop_does_not_finish():
    X, y = load_breast_cancer(return_X_y=True)
    separation = probe(X, y).separations[1]
    assert (separation.separable, separation.margin_is_best, separation.converged) == (
        True,
        True,
        False,
    )
    check_certificate(separation, X, y == 1)


@pytest.mark.parametrize("gap", [1e-7, 0, -1e-7])
def test_tiny_gap_determines_separability(gap):
    X = np.array([[0, 0], [2, 0], [1, gap], [1, 1]]) + 5
    assert probe(X, [0, 0, 1, 1]).separable is (gap > 0)


def test_an_outlier_does_not_hide_a_gap():
    assert probe(np.array([[-1e10], [0], [1], [2], [3]]), [0, 0, 0, 1, 1]).separable


def test_separability_is_reported_per_class():
    X, y = load_iris(return_X_y=True)
    result = probe(X, np.array(["a", "b", "c"])[y])
    separable_by_label = {label: entry.separable for label, entry in result.separations.items()}
    assert (result.separable, separable_by_label) == (False, {"a": True, "b": False, "c": False})


def test_timeout_gives_an_undecided_result():
    result = probe(*make_linear_data(), time_budget=1e-9)
    assert result.separable is None
    assert repr(result).startswith("Undecided")


def test_wine_is_separable_and_only_needs_scaling():
    X, y = load_wine(return_X_y=True)
    result = probe(X, y)
    models = {"raw": Perceptron(), "standardised": make_pipeline(StandardScaler(), Perceptron())}
    expected = {name: cross_val_score(m, X, y, cv=FOLDS).mean() for name, m in models.items()}
    assert result.separable
    assert result.findings["scale"].numbers == pytest.approx(expected)
    assert "StandardScaler" in result.findings["scale"].option
    assert not result.findings["curvature"].matters


def test_clean_data_has_no_significant_findings():
    X, y = make_linear_data(rows=2000, features=4, noise=0)
    findings = probe(X[4:], y[4:]).findings
    assert {"scale", "imbalance", "conflicts", "leak", "curvature"} <= set(findings)
    assert {kind for kind, finding in findings.items() if finding.matters} <= {"seeds", "hard_rows"}


def test_each_injected_fault_is_detected():
    X, y = make_linear_data(rows=600, features=4, noise=0)
    X, y = X[4:], y[4:]
    conflicts = probe(np.vstack([X, X[7]]), np.append(y, 1 - y[7])).findings["conflicts"]
    assert (conflicts.matters, conflicts.rows) == (True, [7, len(X)])

    leak = probe(pd.DataFrame(X).assign(refund=y * 3 + X[:, 0] / 10), y).findings["leak"]
    assert leak.matters
    assert "'refund'" in leak.text

    max_score_index = np.argmax(Perceptron().fit(X, y).decision_function(X))
    flipped = np.where(np.arange(len(y)) == max_score_index, 0, y)
    assert probe(X, flipped).findings["hard_rows"].rows[0] == max_score_index

    rare = X[:, 0] + np.random.default_rng(0).normal(size=len(X)) > 2
    assert probe(X, rare).findings["imbalance"].matters

    circles = make_circles(300, noise=0.1, factor=0.4, random_state=0)
    assert probe(*circles).findings["curvature"].option == "PolynomialFeatures(2)"


def test_classes_of_two_rows_skip_cross_validation():
    X = np.random.default_rng(0).normal(size=(120, 3))
    result = probe(X, np.arange(120) // 2)
    assert (result.separable, set(result.findings)) == (False, {"conflicts", "hard_rows"})
    assert "<figure>" in result._repr_html_()


def test_result_is_independent_of_thread_count():
    X, y = make_linear_data(rows=3000, classes=3)
    assert repr(probe(X, y, n_jobs=1)) == repr(probe(X, y, n_jobs=3))


@pytest.mark.parametrize("call", [probe, compare])
def test_invalid_input_error_names_the_cause(call):
    X, y = make_linear_data()
    with pytest.raises(ValueError, match="only 1 class"):
        call(X, 0 * y)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        call(X, y[1:])
    with pytest.raises(ValueError, match="column 'colour' is"):
        call(pd.DataFrame(X).assign(colour="red"), y)
    with pytest.raises(ValueError, match="Seed must be"):
        call(X, y, random_state=-1)
    X[3, 2] = np.inf
    with pytest.raises(ValueError, match="infinity at row 3, column 2"):
        call(X, y)


def test_compare_uses_the_same_folds_and_picks_by_the_data():
    X, y = make_circles(300, noise=0.1, factor=0.4, random_state=0)
    result = compare(X, y)
    accuracy = {entry["algorithm"]: entry["accuracy"] for entry in result.results}
    assert list(accuracy) == [
        "baseline",
        "averaged",
        "logistic",
        "svm",
        "perceptron",
        "voted",
        "kernel",
        "mlp",
        "auto",
    ]
    expected = cross_val_score(KernelPerceptron(), X, y, cv=FOLDS).mean()
    assert (accuracy["baseline"], accuracy["kernel"]) == pytest.approx((0.5, expected))
    assert result.pick in ("kernel", "mlp", "auto")
    assert (
        compare(*make_linear_data(rows=1000, noise=1), algorithms=["kernel", "logistic"]).pick
        == "logistic"
    )
    assert compare(0 * X, y, algorithms=["svm"]).pick == "baseline"
