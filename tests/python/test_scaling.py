"""Columns that plain standardisation gets wrong."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.preprocessing import scale

import rosenblatt
from rosenblatt import AveragedPerceptron
from support import train_on_frame


def make_loan_data(row_count=1000):
    rng = np.random.default_rng(0)
    X = np.c_[rng.random(row_count), rng.normal(50, 10, row_count)]
    return X, X[:, 0] + rng.normal(0, 0.05, row_count) > 0.6


@pytest.mark.parametrize(
    "name", ["AveragedPerceptron", "LogisticClassifier", "LinearSVM", "KernelPerceptron"]
)
def test_outliers_do_not_dominate_the_column_scale(name):
    X, y = make_loan_data()
    with_outliers = X.copy()
    with_outliers[np.flatnonzero(y)[[0, 100]], 0] = 2000, 5000
    estimator_class = getattr(rosenblatt, name)
    assert (
        estimator_class().fit(with_outliers, y).score(X, y)
        > estimator_class().fit(X, y).score(X, y) - 0.015
    )


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("rows", [[0, 500], [3, 4], slice(7, None, 30)], ids=str)
@pytest.mark.parametrize("value", [9999, -1e9])
def test_default_algorithm_tolerates_outliers_of_either_sign(method, rows, value):
    X, y = make_loan_data(4000)
    with_outliers = X.copy()
    with_outliers[rows, 0] = value
    model, clean = (getattr(AveragedPerceptron(), method)(part, y) for part in (with_outliers, X))
    assert model.score(X, y) > clean.score(X, y) - 0.02
    assert model.predict_proba(X).max(axis=1).mean() > 0.75
    assert_allclose(
        getattr(AveragedPerceptron(), method)(sp.csr_array(with_outliers), y).coef_,
        model.coef_,
        rtol=1e-5,
    )


@pytest.mark.parametrize(
    ("method", "row_count", "accuracy"), [("fit", 1000, 0.96), ("partial_fit", 100_000, 0.9)]
)
@pytest.mark.parametrize("sigma", [1.5, 2, 3])
def test_heavy_tail_does_not_dominate_the_column_scale(method, row_count, accuracy, sigma):
    z = np.random.default_rng(0).normal(size=(row_count, 3))
    X, y = np.c_[np.exp(sigma * z[:, 0]), z[:, 1:]], z[:, 0] > 0
    assert getattr(AveragedPerceptron(), method)(X, y).score(X, y) > accuracy


@pytest.mark.parametrize("options", ["", "--poly 2"])
def test_imputation_is_robust_to_an_outlier(tmp_path, options):
    X, y = make_loan_data()
    with_outliers = X.copy()
    (
        with_outliers[1::3, 0],
        with_outliers[np.flatnonzero(y & (np.arange(len(y)) % 3 != 1))[0], 0],
    ) = np.nan, 1e5
    model = train_on_frame(
        tmp_path, pd.DataFrame(with_outliers).add_prefix("x").assign(y=y), *options.split()
    )
    assert rosenblatt.load(model).score(X, y) > 0.9


@pytest.mark.parametrize(
    "options", ["", "--algorithm logistic", "--stream", "--scale standard", "--scale minmax"]
)
def test_a_constant_column_has_no_weight(tmp_path, options):
    X, y = make_loan_data()
    fee = np.where(np.arange(len(y)) % 5 == 0, np.nan, 19.99)
    rounded = np.where(np.arange(len(y)) % 2 == 0, 0.1 + 0.2, 0.3)
    frame = pd.DataFrame({"x": X[:, 0], "fee": fee, "rounded": rounded, "y": y})
    model = rosenblatt.load(train_on_frame(tmp_path, frame, *options.split()))
    assert model.coef_[0, 1] == 0
    assert model.score(frame.assign(fee=20.0, rounded=0.31), y) > 0.9


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_rare_levels_are_not_treated_as_outliers(method):
    X = np.random.default_rng(0).normal(size=(5000, 30))
    X[:, 1:] = scale(X[:, 1:] > 1.8)
    y = X[:, 0] + X[:, 1:].sum(axis=1) / 10 > 0
    assert getattr(AveragedPerceptron(), method)(X, y).score(X, y) > 0.97


def test_constant_or_missing_indicator_column_is_learned(tmp_path):
    X, y = make_loan_data()
    frame = pd.DataFrame({"x": X[:, 1], "member": np.where(y, 1, np.nan), "y": y})
    model = rosenblatt.load(train_on_frame(tmp_path, frame))
    assert model.score(frame, y) == model.score(frame.fillna(0), y) == 1
