"""Correct values in the cases of docs/differences.md, where scikit-learn is wrong."""

import re
import warnings

import joblib
import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedShuffleSplit

import rosenblatt
from rosenblatt import Perceptron, SGDClassifier
from support import assert_same_fit, load_standardized_iris, make_linear_data

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X3, Y3 = load_standardized_iris()
X2, Y2 = X3[:100], Y3[:100]
IN_ORDER = {"shuffle": False, "learning_rate": "constant", "random_state": 0}


def fit_in_batches(model, X, y, size):
    for start in range(0, len(y), size):
        model.partial_fit(X[start : start + size], y[start : start + size], classes=np.unique(y))
    return model


@pytest.mark.parametrize("size", [1, 4])
def test_averaging_keeps_the_bias_between_calls(size):
    model = SGDClassifier("perceptron", penalty=None, eta0=1, average=True, **IN_ORDER)
    fit_in_batches(model, np.array([[1.0], [2], [-1], [-2]]), np.array([1, 1, 0, 0]), size)
    assert (model.coef_[0, 0], model.intercept_[0]) == (1.5, 0.5)


def test_multiclass_averaging_is_independent_of_batch_size():
    single_batch, batched = (
        fit_in_batches(SGDClassifier(average=True, **IN_ORDER), X3, Y3, size) for size in (150, 10)
    )
    assert_allclose(batched.coef_, single_batch.coef_)
    assert_allclose(batched.intercept_, single_batch.intercept_)


@pytest.mark.parametrize("penalty", ["l1", "elasticnet"])
@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_the_average_under_l1_is_the_mean_of_the_iterates(penalty, container):
    X, y = make_linear_data(rows=30, density=0.5)
    X, parameters = container(X), {"penalty": penalty, "alpha": 0.1, "eta0": 0.1, **IN_ORDER}
    iterates = [
        linear_model.SGDClassifier(**parameters).partial_fit(X[:n], y[:n], classes=[0, 1]).coef_
        for n in range(1, 31)
    ]
    model = fit_in_batches(SGDClassifier(average=True, **parameters), X, y, 30)
    assert_allclose(model.coef_, np.mean(iterates, axis=0), atol=1e-14)


def test_a_class_that_stops_before_averaging_keeps_its_weights():
    model = SGDClassifier(average=3000, random_state=0).fit(X3, Y3)
    assert_array_equal(model.coef_[0], SGDClassifier(random_state=0).fit(X3, Y3).coef_[0])
    assert model.score(X3, Y3) > 0.9
    short = {"early_stopping": True, "max_iter": 1, "random_state": 0}
    assert_same_fit(
        SGDClassifier(average=95, **short).fit(X2, Y2), SGDClassifier(**short).fit(X2, Y2)
    )


def test_early_stopping_with_log_loss_counts_both_classes():
    model = SGDClassifier("log_loss", early_stopping=True, random_state=0).fit(X2, Y2)
    assert_array_equal(model.history_["validation_score"], 1.0)


def test_early_stopping_validates_scaled_weights():
    X, y = (part[50:] for part in load_iris(return_X_y=True))
    model = SGDClassifier(alpha=0.01, early_stopping=True, validation_fraction=0.3, random_state=0)
    _, held_out = next(StratifiedShuffleSplit(test_size=0.3, random_state=0).split(X, y))
    for epochs in range(1, 7):
        model.set_params(max_iter=epochs).fit(X, y)
        assert model.history_["validation_score"][-1] == model.score(X[held_out], y[held_out])


def test_cumulative_l1_penalty_persists_between_calls():
    X, y = make_linear_data(rows=100, features=20, density=0.2)
    X, parameters = sp.csr_array(X), {"penalty": "l1", "alpha": 0.05, "eta0": 0.3, **IN_ORDER}
    one_call = fit_in_batches(linear_model.SGDClassifier(**parameters), X, y, 100)
    assert_same_fit(fit_in_batches(SGDClassifier(**parameters), X, y, 1), one_call)


@pytest.mark.parametrize("seed", range(5))
def test_sparse_objective_uses_the_full_weight_norm(seed):
    X, y = make_linear_data(seed, rows=60, features=30, density=0.2)
    parameters = {"alpha": 0.05, "fit_intercept": False, "random_state": 0}
    dense = linear_model.SGDClassifier(**parameters).fit(X, y)
    assert_same_fit(SGDClassifier(**parameters).fit(sp.csr_array(X), y), dense)


def test_training_does_not_modify_caller_arrays(tmp_path):
    coef, intercept = np.ones((3, 4)), np.ones(3)
    model = Perceptron().fit(X3, Y3, coef_init=coef, intercept_init=intercept)
    assert (coef == 1).all()
    assert (intercept == 1).all()
    joblib.dump(model, tmp_path / "model")
    reference, copy = model.coef_, model.coef_.copy()
    model.partial_fit(X3, Y3)
    assert_array_equal(reference, copy)
    assert_same_fit(joblib.load(tmp_path / "model", mmap_mode="r").partial_fit(X3, Y3), model)


def test_a_failed_partial_fit_changes_nothing():
    model = Perceptron()
    with pytest.raises(ValueError, match="label '2' is not in classes"):
        model.partial_fit(X3, Y3, classes=[0, 1])
    before = model.partial_fit(X3, Y3, classes=[0, 1, 2]).coef_.copy()
    with pytest.raises(ValueError, match="overflow occurred at epoch #1"):
        model.partial_fit(-X3 * 1e307, Y3, sample_weight=1e9)
    assert_array_equal(model.coef_, before)


def test_training_resumes_after_dtype_storage_or_averaging_changes():
    X = np.round(X3 * 4)  # exact in either precision

    def fit_twice(first, transform, second):
        return (
            transform(
                SGDClassifier(penalty=None, eta0=1, **IN_ORDER).partial_fit(first, Y3, [0, 1, 2])
            )
            .partial_fit(second, Y3)
            .coef_
        )

    expected = fit_twice(X, lambda model: model, X)
    assert_array_equal(
        fit_twice(X, lambda model: model, X.astype("f4")), expected.astype("f4"), strict=True
    )
    assert_array_equal(fit_twice(X.astype("f4"), lambda model: model, X), expected, strict=True)
    assert_array_equal(fit_twice(X, SGDClassifier.sparsify, X), expected)
    assert_array_equal(fit_twice(X, lambda model: model.set_params(average=300), X), expected)


def test_rows_of_weight_zero_do_not_affect_stopping():
    X, y = make_linear_data(rows=100, noise=1)
    noise_rows = np.random.default_rng(0).normal(size=(20, 10)) * 1000
    weights = np.r_[np.ones(100), np.zeros(20)]
    padded = Perceptron(shuffle=False).fit(
        np.r_[X, noise_rows], np.r_[y, y[:20]], sample_weight=weights
    )
    clean = linear_model.Perceptron(shuffle=False).fit(X, y)
    assert padded.n_iter_ == clean.n_iter_
    assert_array_equal(padded.coef_, clean.coef_)


@pytest.mark.parametrize("loss", ["log_loss", "modified_huber"])
def test_probabilities_never_contradict_predict(loss):
    X, y = load_iris(return_X_y=True)
    model = SGDClassifier(loss, random_state=0).fit(X, y)
    assert_array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))
    model.coef_, model.intercept_ = np.zeros((3, 4)), np.array([-900.0, -800, -1000])
    assert model.predict_proba(X[:1]).argmax() == 1
    if loss == "log_loss":
        assert_allclose(model.predict_log_proba(X[:1]), [[-100, 0, -200]], atol=1e-12)


@pytest.mark.parametrize("parameters", [{"class_weight": "balanced"}, {"early_stopping": True}])
def test_partial_fit_validates_parameters_after_fit(parameters):
    with pytest.raises(ValueError, match="partial_fit"):
        Perceptron(**parameters).fit(X2, Y2).partial_fit(X2, Y2)


def test_warns_only_if_max_iter_prevents_convergence():
    epoch_count = Perceptron().fit(X2, Y2).n_iter_
    with warnings.catch_warnings(action="error"):
        assert Perceptron(max_iter=epoch_count).fit(X2, Y2).stop_reason_ == "loss_plateau"
        assert Perceptron(max_iter=1, tol=None).fit(X2, Y2).stop_reason_ == "max_iter"
    with pytest.warns(ConvergenceWarning):
        Perceptron(max_iter=epoch_count - 1).fit(X2, Y2)


@pytest.mark.parametrize("rate", ["pa1", "pa2"])
def test_duplicate_sparse_entries_are_summed_in_a_rows_norm(rate):
    X = sp.csr_array(np.round(X3 * 4))
    halves = (np.repeat(X.data / 2, 2), np.repeat(X.indices, 2), 2 * X.indptr)
    parameters = {"learning_rate": rate, "eta0": 1, "max_iter": 3, "random_state": 0}
    model = SGDClassifier(**parameters).fit(sp.csr_array(halves, shape=X.shape), Y3)
    assert_allclose(model.coef_, linear_model.SGDClassifier(**parameters).fit(X, Y3).coef_)


def test_early_stopping_works_where_bagging_gives_the_validation_rows_no_weight():
    X, y = X2[::5], Y2[::5]
    model = BaggingClassifier(Perceptron(early_stopping=True), 50, random_state=0).fit(X, y)
    assert model.score(X, y) == 1
    one_row_each = Perceptron(early_stopping=True).fit(X, y, sample_weight=np.arange(20) % 10 == 3)
    assert one_row_each.score(X[3::10], y[3::10]) == 1


def test_early_stopping_with_l2_drops_a_last_epoch_that_is_far_worse():
    X, y = load_iris(return_X_y=True)
    model = SGDClassifier(
        alpha=1e-3, early_stopping=True, n_iter_no_change=100, random_state=0
    ).fit(X, y)
    scores = model.history_["validation_score"][model.history_["problem"] == 1]
    _, held_out = next(StratifiedShuffleSplit(test_size=0.1, random_state=0).split(X, y))
    is_correct = (model.decision_function(X)[:, 1] > 0) == (y == 1)
    assert is_correct[held_out].mean() == scores.max() > scores[-1] + 0.25


# Behaviour that matches scikit-learn.


@pytest.mark.parametrize("parameters", [{}, {"penalty": "l2"}, {"early_stopping": True}])
def test_the_verbose_log_is_the_same(capsys, parameters):
    logs = []
    for estimator in (Perceptron, linear_model.Perceptron):
        estimator(verbose=1, **parameters).fit(X3, Y3)
        logs.append(re.sub(r"[\d.]+ seconds", "", capsys.readouterr().out))
    assert logs[0] == logs[1]


def test_assigned_weights_are_used_and_saved(tmp_path):
    model = Perceptron()
    model.coef_, model.intercept_, model.classes_ = np.array([[1, -1]]), [0.5], np.array(["a", "b"])
    assert model.predict([[0, 1], [1, 1]]).tolist() == ["a", "b"]
    model.coef_ *= -1
    model.sparsify().save(tmp_path / "model")
    for estimator in (model, rosenblatt.load(tmp_path / "model")):
        assert estimator.decision_function([[0, 1], [1, 1]]).tolist() == [1.5, 0.5]
        assert estimator.partial_fit([[0, 1]], ["a"]).coef_.tolist() == [[-1, 0]]


def test_partial_fit_compares_labels_as_python_does():
    X = np.eye(2)
    for known, new in (([1, 2], ["1", "2"]), (["1", "2"], [1, 2])):
        with pytest.raises(ValueError, match="mix text and numbers"):
            Perceptron().fit(X, known).partial_fit(X, new)
    expected = Perceptron().fit(X, [0, 1]).partial_fit(X, [1, 0])
    actual = Perceptron().fit(X, [0, 1]).partial_fit(X, np.array([True, False], object))
    assert np.array_equal(actual.coef_, expected.coef_)
