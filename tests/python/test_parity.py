"""Random configurations whose weights must equal scikit-learn's."""

import copy

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model

import rosenblatt
from support import assert_same_fit, make_linear_data, to_int64_csr

pytestmark = pytest.mark.filterwarnings("ignore")

LOSSES = [
    *("hinge", "hinge", "log_loss", "log_loss", "perceptron", "squared_hinge", "modified_huber"),
    *("squared_error", "huber", "epsilon_insensitive", "squared_epsilon_insensitive"),
]


def choose(rng, *choices):
    return choices[rng.integers(len(choices))]


def make_random_data(rng):
    X, y = make_linear_data(
        seed=rng.integers(2**32),
        rows=rng.integers(60, 200),
        features=choose(rng, rng.integers(1, 9), rng.integers(8, 70), rng.integers(70, 150)),
        classes=choose(rng, 2, 2, 3, 5),
        noise=choose(rng, 0, 0.5, 3),
        density=choose(rng, 1, 0.3),
    )
    dtype = choose(rng, np.float64, np.float32)
    extreme = 1e12 if dtype == np.float32 else 1e140
    X = choose(
        rng,
        X,
        X,
        np.round(X),  # exact ties
        np.round(X) / 10,  # ties that rounding decides
        X[rng.integers(6, size=len(X))],  # duplicates with conflicting labels
        X * extreme,
        X / extreme**2,
        X * 10.0 ** rng.integers(-8, 8, size=X.shape[1]),
    ).astype(dtype)
    return (sp.csr_array(X) if rng.random() < 0.35 else X), y


def make_random_parameters(rng, X, y):
    parameters = {
        "penalty": choose(rng, None, None, "l2", "l1", "elasticnet"),
        "alpha": choose(rng, 1e-4, 1e-2, 0.3),
        "l1_ratio": choose(rng, 0.15, 0.0, 0.6, 1.0),
        "fit_intercept": choose(rng, True, True, False),
        "max_iter": choose(rng, 1, 7, 40),
        "tol": choose(rng, 1e-3, 1e-3, 0.0, 0.1, None),
        "shuffle": choose(rng, True, True, False),
        "eta0": choose(rng, 1.0, 0.1, 3.7),
        "random_state": choose(
            rng, int(rng.integers(2**32)), np.random.RandomState(rng.integers(99))
        ),
        "early_stopping": choose(rng, False, False, True),
        "validation_fraction": choose(rng, 0.1, 0.33),
        "n_iter_no_change": choose(rng, 5, 1, 3),
        "class_weight": choose(rng, None, None, "balanced", {0: 0.3, 1: 2.1}),
        "n_jobs": choose(rng, None, 1, -1),
    }
    if parameters["penalty"] in ("l2", "elasticnet"):
        parameters["early_stopping"] = False  # scikit-learn validates the wrong weights
    if parameters["early_stopping"] and len(np.unique(np.abs(X[:, [0]].sum(axis=1)))) < 30:
        parameters["early_stopping"] = False  # its validation breaks ties as its BLAS does
    if parameters["penalty"] and sp.issparse(X) and not parameters["early_stopping"]:
        parameters["tol"] = None  # scikit-learn's objective uses the wrong norm
    return parameters


def make_random_fit_arguments(rng, X, y):
    vector_count = 1 if y.max() == 1 else y.max() + 1
    return {
        "sample_weight": choose(rng, None, None, rng.uniform(0.1, 3, len(y))),
        "coef_init": choose(rng, None, None, rng.normal(size=(vector_count, X.shape[1]))),
        "intercept_init": choose(rng, None, None, rng.normal(size=vector_count)),
    }


def make_estimator_pair(name, parameters):
    return [
        getattr(module, name)(**copy.deepcopy(parameters)) for module in (rosenblatt, linear_model)
    ]


def fit_both(actual, expected, X, y, arguments):
    """Return False if both raise because the weights overflow."""
    actual_X = to_int64_csr(X) if sp.issparse(X) and X.nnz % 2 else X
    try:
        expected.fit(X, y, **copy.deepcopy(arguments))
    except ValueError:
        with pytest.raises(ValueError, match="overflow"):
            actual.fit(actual_X, y, **arguments)
        return False
    actual.fit(actual_X, y, **arguments)
    return True


@pytest.mark.parametrize("seed", range(600))
def test_perceptron_fit(seed):
    rng = np.random.default_rng(seed)
    X, y = make_random_data(rng)
    actual, expected = make_estimator_pair(
        "Perceptron", make_random_parameters(rng, X, y) | {"warm_start": seed % 5 == 0}
    )
    assert fit_both(actual, expected, X, y, make_random_fit_arguments(rng, X, y))
    assert_same_fit(actual, expected)
    # A second fit shows that a warm start, and a generator's position, carry over.
    assert_same_fit(actual.fit(X, y), expected.fit(X, y))


def make_random_sgd_parameters(rng, X, y):
    parameters = make_random_parameters(rng, X, y) | {
        "loss": choose(rng, *LOSSES),
        "learning_rate": choose(rng, "optimal", "optimal", "constant", "invscaling", "adaptive"),
        "power_t": choose(rng, 0.5, 0.25),
        "epsilon": choose(rng, 0.1, 0.7),
        "eta0": choose(rng, 0.01, 0.3),
    }
    if parameters["loss"] == "hinge" and rng.random() < 0.5:
        parameters["learning_rate"] = choose(rng, "pa1", "pa2")
    if parameters["loss"] == "log_loss":
        parameters["early_stopping"] = False  # scikit-learn compares the wrong labels
        if parameters["penalty"] and sp.issparse(X):
            parameters["tol"] = None
    return parameters


@pytest.mark.parametrize("seed", range(600))
def test_sgd_fit(seed):
    rng = np.random.default_rng(10_000 + seed)
    X, y = make_random_data(rng)
    actual, expected = make_estimator_pair("SGDClassifier", make_random_sgd_parameters(rng, X, y))
    if fit_both(actual, expected, X, y, make_random_fit_arguments(rng, X, y)):
        assert_same_fit(actual, expected)


@pytest.mark.parametrize("seed", range(100))
def test_partial_fit(seed):
    rng = np.random.default_rng(20_000 + seed)
    X, y = make_random_data(rng)
    parameters = make_random_parameters(rng, X, y) | {
        "penalty": choose(rng, None, "l2"),  # scikit-learn forgets its L1 penalty between calls
        "early_stopping": False,
        "class_weight": choose(rng, None, {1: 2.5}),
    }
    actual, expected = make_estimator_pair(choose(rng, "Perceptron", "SGDClassifier"), parameters)
    for rows in np.split(np.arange(len(y)), [1, 2, 30]):
        weights = choose(rng, None, rng.uniform(0.1, 3, len(rows)))
        for model in (actual, expected):
            model.partial_fit(X[rows], y[rows], classes=np.unique(y), sample_weight=weights)
        assert_same_fit(actual, expected)


@pytest.mark.parametrize("names", [[3, 5, 8], ["a", "bb", "c"], [1.0, 2.0], [False, True]])
@pytest.mark.parametrize("container", [list, np.array])
def test_single_row_partial_fit_with_each_label_type(names, container):
    X, codes = make_linear_data(0, rows=40, features=300, classes=len(names), density=0.05)
    X = sp.csr_array(X)
    actual, expected = make_estimator_pair("Perceptron", {})
    for i, code in enumerate(codes):
        for model in (actual, expected):
            model.partial_fit(X[[i]], container([names[code]]), classes=container(names))
    assert_same_fit(actual, expected)
    unknown_label = "z" if isinstance(names[0], str) else 9
    with pytest.raises(ValueError, match="not in classes"):
        actual.partial_fit(X[[0]], container([unknown_label]))
    with pytest.raises(ValueError, match="not the same as before"):
        actual.partial_fit(X[[0]], container(names[:1]), classes=container([*names, unknown_label]))


@pytest.mark.parametrize("loss", ["perceptron", "hinge", "squared_hinge"])
@pytest.mark.parametrize("class_weight", [None, {0: 0}])
def test_epochs_skipped_at_a_fixed_point_are_counted(loss, class_weight):
    X, y = make_linear_data(1, rows=30, features=200)
    parameters = {"loss": loss, "penalty": None, "learning_rate": "constant", "eta0": 0.5}
    parameters |= {"class_weight": class_weight, "random_state": 0, "n_iter_no_change": 20}
    actual, expected = (
        model.fit(X, y) for model in make_estimator_pair("SGDClassifier", parameters)
    )
    assert_same_fit(actual, expected)
    assert not actual.history_["updates"][-5:].any()
    assert (actual.history_["mistakes"][-5:] == np.sum(actual.predict(X) != y)).all()


@pytest.mark.parametrize("seed", range(60))
def test_averaged_weights_agree_to_rounding(seed):
    rng = np.random.default_rng(30_000 + seed)
    X, y = make_linear_data(
        seed, classes=choose(rng, 2, 4), features=choose(rng, 17, 80), density=0.5
    )
    X = choose(rng, np.asarray, sp.csr_array)(X.astype(choose(rng, np.float64, np.float32)))
    parameters = {
        "loss": choose(rng, "hinge", "log_loss", "modified_huber"),
        "penalty": choose(rng, None, "l2"),
        "average": choose(rng, True, 150),
        "max_iter": 6,
        "tol": None,
        "random_state": seed,
    }
    actual, expected = (
        model.fit(X, y) for model in make_estimator_pair("SGDClassifier", parameters)
    )
    tolerance = (1e-9 if X.dtype == np.float64 else 1e-3) * np.abs(expected.coef_).max()
    assert_allclose(actual.coef_, expected.coef_, rtol=0, atol=tolerance, strict=True)
    assert_allclose(actual.intercept_, expected.intercept_, rtol=0, atol=tolerance, strict=True)


@pytest.mark.parametrize("loss", sorted(set(LOSSES)))
def test_scores_that_overflow(loss):
    X, y = make_linear_data(features=19)
    actual, expected = make_estimator_pair(
        "SGDClassifier", {"loss": loss, "max_iter": 8, "random_state": 0}
    )
    if fit_both(actual, expected, X * 1e170, y, {}):
        assert_same_fit(actual, expected)
        with pytest.raises(ValueError, match=r"score of row .* is undefined"):
            actual.predict(X * 1e170)


def test_unsorted_and_repeated_csr_indices_are_read_as_stored():
    rng = np.random.default_rng(0)
    indices = rng.integers(90, size=(100, 27), dtype=np.int32)
    indices[::2].sort()
    offsets = np.arange(0, indices.size + 1, 27, dtype=np.int32)
    X = sp.csr_array((rng.normal(size=indices.size), indices.ravel(), offsets))
    y = rng.integers(3, size=100)
    actual, expected = make_estimator_pair(
        "Perceptron", {"penalty": "elasticnet", "alpha": 0.01, "tol": None, "max_iter": 5}
    )
    assert_same_fit(actual.fit(X, y), expected.fit(X, y))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_large_enough_to_prefetch_and_use_threads(dtype, container):
    X, y = make_linear_data(rows=6000, features=120, classes=4, density=0.6)
    X = container(X.astype(dtype))
    expected = linear_model.Perceptron().fit(X, y)
    for n_jobs in (1, 3):
        assert_same_fit(rosenblatt.Perceptron(n_jobs=n_jobs).fit(X, y), expected)


def make_wide_data(rng, kind):
    """Generate enough rows and features to enable the speculative filter."""
    rows, features = 7000, 600
    basis = np.sign(rng.standard_normal((4, features)))
    coefficients = rng.integers(-1, 2, size=(rows, 4))
    y = (
        coefficients @ rng.normal(size=4) + choose(rng, 0.05, 0.5) * rng.normal(size=rows) > 0
    ).astype(int)
    X = coefficients @ basis
    if kind == 0:
        return X / 10 + rng.standard_normal((rows, features), np.float32), y
    # These rows quantize exactly, so no quantization error bound can hide a wrong margin bound.
    X = np.sign(X) / 20
    if kind == 2:  # one large value quantizes the row's other values to zero
        X[rng.random(rows) < 0.3, 0] = 13
    return X, y


@pytest.mark.parametrize("seed", range(45))
def test_speculative_filter_preserves_weights(seed):
    rng = np.random.default_rng(40_000 + seed)
    X, y = make_wide_data(rng, seed % 3)
    X = X.astype(choose(rng, np.float64, np.float32))
    parameters = {
        "loss": choose(rng, "perceptron", "perceptron", "hinge", "squared_hinge", "modified_huber"),
        "penalty": choose(rng, None, None, "l2", "l2", "l1", "elasticnet"),
        "alpha": choose(rng, 1e-4, 1e-2, 0.3),
        "learning_rate": choose(rng, "constant", "constant", "optimal", "invscaling"),
        "eta0": choose(rng, 1.0, 0.01),
        "class_weight": choose(rng, None, {0: 0.3, 1: 2.1}),
        "max_iter": 3,
        "tol": None,
        "random_state": seed,
    }
    weights = choose(rng, None, None, rng.uniform(0.1, 3, len(y)), rng.integers(3, size=len(y)))
    actual, expected = make_estimator_pair("SGDClassifier", parameters)
    if fit_both(actual, expected, X, y, {"sample_weight": weights}):
        assert_same_fit(actual, expected)


def test_no_seed_draws_from_the_global_generator():
    X, y = make_linear_data(classes=3)
    results = []
    for model in make_estimator_pair("SGDClassifier", {"penalty": None, "early_stopping": True}):
        np.random.seed(7)
        results.append((model.fit(X, y), np.random.random()))
    assert_same_fit(results[0][0], results[1][0])
    assert results[0][1] == results[1][1]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("loss", ["log_loss", "modified_huber"])
def test_scores_and_probabilities(classes, dtype, loss):
    X, y = make_linear_data(classes=classes, features=21)
    X = X.astype(dtype)
    parameters = {"loss": loss, "alpha": 0.1, "random_state": 0}
    actual, expected = (
        model.fit(X, y) for model in make_estimator_pair("SGDClassifier", parameters)
    )
    tolerance = 100 * np.finfo(dtype).eps
    for rows in (X, sp.csr_array(X)):
        assert_array_equal(actual.predict(rows), expected.predict(rows), strict=True)
        assert_allclose(
            actual.decision_function(rows),
            expected.decision_function(rows),
            atol=tolerance,
            strict=True,
        )
        assert_allclose(actual.predict_proba(rows), expected.predict_proba(rows), atol=tolerance)
