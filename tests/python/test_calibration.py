"""The default learner's probabilities, against LogisticRegression on unequal classes."""

import io

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, log_loss

import rosenblatt
import rosenblatt.dask
from rosenblatt import AveragedPerceptron
from support import make_linear_data, run_command, write_csv

OFFSETS = {"two": [0, -2], "rare": [0, -4.5], "three": [0, -2, -3], "six": [0, -1, -2, -2, -3, -4]}


def make_softmax_data(offsets, row_count, feature_count=6, seed=0):
    """Return `row_count` training rows and 20,000 test rows."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(row_count + 20_000, feature_count))
    logits = X @ rng.normal(size=(feature_count, len(offsets))) / np.sqrt(feature_count) + offsets
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return (X[:row_count], y[:row_count]), (X[row_count:], y[row_count:])


TRAINERS = {
    "fit": (3000, lambda X, y: AveragedPerceptron().fit(X, y)),
    "large fit": (60_000, lambda X, y: AveragedPerceptron().fit(X, y)),
    "stream": (60_000, lambda X, y: AveragedPerceptron().partial_fit(X, y)),
    "dask": (
        60_000,
        lambda X, y: rosenblatt.dask.AveragedPerceptron(verbose=0).fit(
            da.from_array(X, (10_000, -1)), y
        ),
    ),
}


@pytest.mark.parametrize("classes", OFFSETS)
@pytest.mark.parametrize("trainer", TRAINERS)
def test_matches_logistic_regression_loss_and_accuracy(classes, trainer):
    row_count, train = TRAINERS[trainer]
    training, (X, y) = make_softmax_data(OFFSETS[classes], row_count)
    model, expected = train(*training), LogisticRegression().fit(*training)
    probabilities = model.predict_proba(X)
    assert log_loss(y, probabilities) < 1.02 * log_loss(y, expected.predict_proba(X))
    assert model.score(X, y) > expected.score(X, y) - 0.005
    assert_array_equal(probabilities.argmax(axis=1), model.predict(X))
    assert_allclose(
        model.decision_function(X).ravel(),
        (X @ model.coef_.T + model.intercept_).ravel(),
        atol=1e-9,
    )


@pytest.mark.parametrize("multiclass", ["joint", "ovr", "ovo"])
def test_python_probabilities_match_the_command(tmp_path, multiclass):
    (X, y), _ = make_softmax_data(OFFSETS["three"], 1000)
    data, model = write_csv(tmp_path / "data", X, y), tmp_path / "model"
    run_command("train", data, "-o", model, "--multiclass", multiclass)
    expected = np.loadtxt(
        io.StringIO(run_command("predict", model, data, "--probabilities").stdout)
    )
    for estimator in (AveragedPerceptron(multiclass=multiclass).fit(X, y), rosenblatt.load(model)):
        assert_array_equal(estimator.predict_proba(X), expected[:, 1:])


@pytest.mark.parametrize("algorithm", ["perceptron", "sgd", "svm", "kernel"])
def test_a_loaded_model_has_predict_proba_if_the_command_has_probabilities(tmp_path, algorithm):
    X, y = make_linear_data()
    data, model = write_csv(tmp_path / "data", X, y), tmp_path / "model"
    run_command("train", data, "-o", model, "--algorithm", algorithm)
    assert not hasattr(rosenblatt.load(model), "predict_proba")
    run_command("train", data, "-o", model, "--algorithm", algorithm, "--probabilities")
    expected = np.loadtxt(
        io.StringIO(run_command("predict", model, data, "--probabilities").stdout)
    )
    assert_array_equal(rosenblatt.load(model).predict_proba(X), expected[:, 1:])


@pytest.mark.parametrize(("level_count", "row_count"), [(200, 400), (1000, 1500)])
def test_rare_categories_keep_their_accuracy(level_count, row_count):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, level_count, row_count + 3000)
    X, y = (
        np.c_[np.eye(level_count)[codes], rng.normal(size=len(codes))],
        (rng.random(level_count) < 0.35)[codes],
    )
    training, (X, y) = (X[:row_count], y[:row_count]), (X[row_count:], y[row_count:])
    model = AveragedPerceptron().fit(*training)
    assert model.score(X, y) >= AveragedPerceptron(calibrate=False).fit(*training).score(X, y)
    assert log_loss(y, model.predict_proba(X)) < np.log(2)


def test_class_weights_still_shift_the_decision():
    training, (X, y) = make_softmax_data(OFFSETS["two"], 5000)
    model, reference = (
        estimator_class(class_weight="balanced").fit(*training)
        for estimator_class in (AveragedPerceptron, LogisticRegression)
    )
    assert (
        balanced_accuracy_score(y, model.predict(X))
        > balanced_accuracy_score(y, reference.predict(X)) - 0.02
    )


def test_calibrated_stream_is_independent_of_batch_boundaries(tmp_path):
    (X, y), _ = make_softmax_data(OFFSETS["three"], 6000)
    y[:1500] = y[:1500] > 0
    single_batch, model = AveragedPerceptron().partial_fit(X, y), AveragedPerceptron()
    for rows in np.split(
        np.arange(6000), np.sort(np.random.default_rng(0).choice(6000, 30, False))
    ):
        model.partial_fit(X[rows], y[rows]).save(tmp_path / "model")
        model = rosenblatt.load(tmp_path / "model")
    assert_array_equal(model.predict_proba(X), single_batch.predict_proba(X))
    assert not np.allclose(
        single_batch.coef_, AveragedPerceptron(calibrate=False).partial_fit(X, y).coef_
    )
