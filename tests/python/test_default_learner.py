"""AveragedPerceptron with no options: its accuracy, its scaling and its streams."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rosenblatt
from rosenblatt import AveragedPerceptron
from support import make_linear_data

GATE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
IRIS, SPECIES = datasets.load_iris(return_X_y=True)
SEPARABLE = {
    "and": (GATE, [0, 0, 0, 1]),
    "or": (GATE, [0, 1, 1, 1]),
    "nand": (GATE, [1, 1, 1, 0]),
    "setosa": (IRIS[:, :2], SPECIES == 0),
    "setosa and versicolor": (IRIS[:100, :2], SPECIES[:100]),
}


@pytest.mark.parametrize("name", SEPARABLE)
def test_makes_no_errors_on_the_classic_separable_sets(name):
    X, y = SEPARABLE[name]
    assert [AveragedPerceptron(random_state=seed).fit(X, y).score(X, y) for seed in range(30)] == [
        1
    ] * 30


def test_is_about_as_accurate_as_logistic_regression():
    folds = StratifiedKFold(shuffle=True, random_state=0)
    loaders = (
        datasets.load_iris,
        datasets.load_wine,
        datasets.load_breast_cancer,
        datasets.load_digits,
    )
    accuracy, reference_accuracy = (
        np.mean([cross_val_score(model, *load(return_X_y=True), cv=folds) for load in loaders])
        for model in (AveragedPerceptron(), make_pipeline(StandardScaler(), LogisticRegression()))
    )
    assert accuracy > reference_accuracy - 0.005


def test_complete_columns_are_standardised_and_weights_are_in_their_units():
    X, y = make_linear_data(classes=3)
    raw = np.c_[X * 10.0 ** np.arange(-4, 6) + 1e4, np.full(len(X), 7)]
    standard = StandardScaler().fit_transform(raw)
    model = AveragedPerceptron().fit(raw, y)
    expected = AveragedPerceptron(auto_scale=False).fit(standard, y).decision_function(standard)
    assert_allclose(raw @ model.coef_.T + model.intercept_, expected, atol=1e-5)
    assert not AveragedPerceptron(fit_intercept=False).fit(raw, y).intercept_.any()


def make_mixed_density_data(seed, classes):
    """Generate small integers, which cause ties, in columns of density 0.02 to 1."""
    X, y = make_linear_data(
        seed, rows=300, features=30, classes=classes, density=np.linspace(0.02, 1.2, 30)
    )
    return np.ceil(X), y


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("seed", range(10))
def test_dense_and_sparse_give_the_same_model(method, seed):
    X, y = make_mixed_density_data(seed, classes=2 + seed % 4)
    halves = sp.csr_array(X / 2)
    doubled = (np.repeat(halves.data, 2), np.repeat(halves.indices, 2), 2 * halves.indptr)
    dense = getattr(AveragedPerceptron(), method)(X, y)
    for rows in (sp.csr_array(X), sp.csr_array(doubled, shape=X.shape), X.astype(np.float32)):
        other = getattr(AveragedPerceptron(), method)(rows, y)
        assert_allclose(other.coef_, dense.coef_, atol=1e-9)
        assert_allclose(other.intercept_, dense.intercept_, atol=1e-9)


def test_zero_weight_rows_do_not_change_the_model():
    X, y = make_linear_data()
    weights = np.r_[np.ones(150), np.zeros(50)]
    padded = AveragedPerceptron(shuffle=False, max_iter=3).fit(
        np.r_[X[:150], X[150:] * 1e6], y, weights
    )
    assert_array_equal(
        padded.coef_, AveragedPerceptron(shuffle=False, max_iter=3).fit(X[:150], y[:150]).coef_
    )


def make_growing_stream(seed):
    X, y = make_mixed_density_data(seed, classes=4)
    X[:100, 20:] = 0
    y[:5], y[5:120] = 2, 1 + y[5:120] % 2
    return X, np.array(["ant", "bee", "cat", "dog"])[y]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_stream_is_independent_of_batch_boundaries(sparse, seed, tmp_path):
    X, y = make_growing_stream(seed)
    rng = np.random.default_rng(seed)
    weights = rng.integers(0, 3, len(y)) if seed % 2 else np.ones(len(y))

    def get_batch(rows):
        width = 1 + np.flatnonzero(X[rows].any(axis=0)).max()
        return sp.csr_array(X[rows, :width]) if sparse else X[rows], y[rows], None, weights[rows]

    single_batch = AveragedPerceptron().partial_fit(*get_batch(np.arange(len(y))))
    model = AveragedPerceptron()
    for rows in np.split(np.arange(len(y)), np.unique(np.r_[1, 3, rng.integers(1, len(y), 12)])):
        model.partial_fit(*get_batch(rows)).save(tmp_path / "model")
        model = rosenblatt.load(tmp_path / "model") if rng.random() < 0.5 else model
    for name in ("classes_", "coef_", "intercept_", "n_updates_", "progressive_accuracy_", "t_"):
        assert_array_equal(getattr(model, name), getattr(single_batch, name))


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_progressive_accuracy_is_predict_before_partial_fit(container):
    X, y = make_growing_stream(0)
    model, correct_count = AveragedPerceptron(), 0
    for i in range(len(y)):
        row = container(X[[i]])
        correct_count += i > 0 and model.predict(row)[0] == y[i]
        model.partial_fit(row, y[[i]])
    assert model.progressive_accuracy_ == correct_count / len(y) > 0.3


def test_a_stream_learns_its_scaling():
    X, y = make_linear_data(rows=5000, noise=0)
    X = X * 10.0 ** np.arange(-5, 5) + 100
    assert AveragedPerceptron().partial_fit(X, y).score(X, y) > 0.98


def test_sparse_rows_to_score_may_be_narrower_or_wider():
    X, y = make_linear_data(classes=3)
    X[:, -1] = 0
    model = AveragedPerceptron().fit(sp.csr_array(X), y)
    for rows in (X[:, :-1], np.c_[X, X]):
        assert_allclose(model.decision_function(sp.csr_array(rows)), model.decision_function(X))
    with pytest.raises(ValueError, match="X has 9 features"):
        model.predict(X[:, :-1])
