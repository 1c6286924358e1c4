"""Update rules against reference implementations of docs/learners.md and theoretical bounds."""

from itertools import combinations

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels

import rosenblatt
from rosenblatt import AveragedPerceptron, ClassicPerceptron, KernelPerceptron, VotedPerceptron
from support import make_linear_data

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

EPOCHS = 3
PLAIN = {"shuffle": False, "auto_scale": False, "multiclass": "joint", "max_iter": EPOCHS}


@pytest.fixture(params=[(2, np.asarray), (4, np.asarray), (2, sp.csr_array), (4, sp.csr_array)])
def data(request):
    classes, container = request.param
    X, y = make_linear_data(rows=50, features=11, classes=classes, noise=3, density=0.7)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    return container(X), np.c_[X, np.ones(len(y))], y, weights


def compute_margin(scores, label):
    """Return the margin and the sign of each weight vector's update."""
    if len(scores) == 1:
        return scores[0] * (2 * label - 1), np.array([2.0 * label - 1])
    runner_up = max((k for k in range(len(scores)) if k != label), key=lambda k: scores[k])
    one_hot = np.eye(len(scores))
    return scores[label] - scores[runner_up], one_hot[label] - one_hot[runner_up]


def make_zero_weights(y, width):
    return np.zeros((1 if y.max() == 1 else y.max() + 1, width))


def get_row_order(y):
    return list(range(len(y))) * EPOCHS


def compute_step_weighted_average(iterates):
    return np.average(iterates, axis=0, weights=np.arange(1, len(iterates) + 1))


def get_augmented_weights(model):
    return np.c_[model.coef_, model.intercept_]


@pytest.mark.parametrize("batch_size", [1, 7])
@pytest.mark.parametrize("power", [0, 0.5])
def test_classic(data, batch_size, power):
    X, rows, y, weights = data
    w, t = make_zero_weights(y, rows.shape[1]), 0
    for _ in range(EPOCHS):
        for batch in np.split(np.arange(len(y)), range(batch_size, len(y), batch_size)):
            t += len(batch)
            margin_results = [compute_margin(w @ rows[i], y[i]) for i in batch]
            steps = [
                weights[i] * np.outer(update_signs, rows[i]) * (margin <= 0)
                for i, (margin, update_signs) in zip(batch, margin_results, strict=True)
            ]
            w = w + 0.7 / t**power * np.mean(steps, axis=0)
    schedule = {"learning_rate": "invscaling", "power_t": power} if power else {}
    model = ClassicPerceptron(eta0=0.7, batch_size=batch_size, **schedule, **PLAIN)
    assert_allclose(get_augmented_weights(model.fit(X, y, weights)), w, atol=1e-12)


def test_averaged(data):
    X, rows, y, weights = data
    w, iterates, seen_weights = make_zero_weights(y, rows.shape[1]), [], []
    for i in get_row_order(y):
        seen_weights.append(weights[i])
        margin, update_signs = compute_margin(w @ rows[i], y[i])
        length = np.linalg.norm(rows[i])
        step = min(
            max(1 - margin, 0) / length**2, 0.3 * weights[i] / np.mean(seen_weights) / length
        )
        w = w + step * np.outer(update_signs, rows[i]) / np.abs(update_signs).sum()
        iterates.append(w)
    model = AveragedPerceptron(aggressiveness=0.3, calibrate=False, **PLAIN).fit(X, y, weights)
    assert_allclose(
        get_augmented_weights(model), compute_step_weighted_average(iterates), atol=1e-12
    )


def test_voted(data):
    X, rows, y, weights = data
    w, votes = make_zero_weights(y, rows.shape[1]), []
    for i in get_row_order(y):
        margin, update_signs = compute_margin(w @ rows[i], y[i])
        w = w + (margin <= 0) * weights[i] * np.outer(update_signs, rows[i])
        scores = rows @ w.T
        votes.append(
            np.where(scores[:, 0] > 0, 1, -1)
            if len(w) == 1
            else np.eye(len(w))[scores.argmax(axis=1)]
        )
    assert_allclose(
        VotedPerceptron(**PLAIN).fit(X, y, weights).decision_function(X), np.mean(votes, axis=0)
    )


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("budget", [8, 1000])
def test_kernel(data, kernel, budget):
    X, rows, y, weights = data
    parameters = {"gamma": 0.02, "degree": 2, "coef0": 0.5}
    gram = pairwise_kernels(rows[:, :-1], metric=kernel, filter_params=True, **parameters)
    inputs = np.c_[gram, np.ones(len(y))]
    alpha, stored, iterates = make_zero_weights(y, len(y) + 1), [], []
    for i in get_row_order(y):
        margin, update_signs = compute_margin(alpha @ inputs[i], y[i])
        if margin <= 0:
            if i not in stored and len(stored) < budget:
                stored.append(i)
            closest = max(stored, key=lambda j, i=i: gram[i, j] ** 2 / gram[j, j])
            alpha[:, closest] += (
                weights[i] * update_signs * gram[i, closest] / gram[closest, closest]
            )
            alpha[:, -1] += weights[i] * update_signs
        iterates.append(alpha.copy())
    model = KernelPerceptron(kernel, budget=budget, **parameters, **PLAIN).fit(X, y, weights)
    assert_allclose(
        model.decision_function(X),
        (inputs @ compute_step_weighted_average(iterates).T).squeeze(),
        atol=1e-10,
    )


ONLINE_ESTIMATORS = [
    AveragedPerceptron(calibrate=False),
    ClassicPerceptron(),
    VotedPerceptron(),
    KernelPerceptron(gamma=0.1),
]


@pytest.mark.parametrize("estimator", ONLINE_ESTIMATORS, ids=repr)
def test_multiclass_strategies_are_made_of_binary_models(estimator):
    X, y = make_linear_data(classes=4, noise=3)
    estimator = clone(estimator).set_params(**PLAIN)

    def fit_binary(rows, k):
        return clone(estimator).fit(X[rows], y[rows] == k).decision_function(X)

    ovr_scores = np.transpose([fit_binary(y >= 0, k) for k in range(4)])
    assert_allclose(
        clone(estimator).set_params(multiclass="ovr").fit(X, y).decision_function(X), ovr_scores
    )
    votes = np.zeros((len(y), 4))
    for a, b in combinations(range(4), 2):
        votes[np.arange(len(y)), np.where(fit_binary((y == a) | (y == b), b) > 0, b, a)] += 1
    assert_array_equal(
        estimator.set_params(multiclass="ovo").fit(X, y).decision_function(X).round(), votes
    )


@pytest.mark.parametrize(
    "estimator",
    [
        *ONLINE_ESTIMATORS,
        KernelPerceptron(budget=20),
        ClassicPerceptron(
            pocket=True, init="random", batch_size=3, learning_rate="adaptive", n_iter_no_change=1
        ),
    ],
    ids=repr,
)
def test_warm_starts_resume_exactly(estimator, tmp_path):
    X, y = make_linear_data(classes=3, noise=4)
    estimator = clone(estimator).set_params(shuffle=True)
    single_fit = clone(estimator).set_params(max_iter=5).fit(X, y)
    estimator.set_params(max_iter=1, warm_start=True)
    for _ in range(5):
        estimator.fit(X, y).save(tmp_path / "model")
        estimator = rosenblatt.load(tmp_path / "model")
    assert_array_equal(estimator.decision_function(X), single_fit.decision_function(X))
    assert estimator.n_updates_ == single_fit.n_updates_


@pytest.mark.parametrize("seed", range(25))
def test_updates_stay_within_the_mistake_bound(seed):
    rng = np.random.default_rng(seed)
    rows = np.c_[rng.normal(size=(300, rng.integers(2, 30))), np.ones(300)]
    direction = rng.normal(size=rows.shape[1]) * np.r_[np.ones(rows.shape[1] - 1), 0.1]
    margins = rows @ direction / np.linalg.norm(direction)
    rows, margins = rows[abs(margins) > 0.3], margins[abs(margins) > 0.3]
    model = ClassicPerceptron(shuffle=seed % 2 == 0).fit(rows[:, :-1], margins > 0)
    assert model.stop_reason_ == "clean_pass"
    assert model.score(rows[:, :-1], margins > 0) == 1
    assert model.n_updates_ <= (np.linalg.norm(rows, axis=1).max() / abs(margins).min()) ** 2


def test_pocket_accuracy_is_at_least_every_epochs_accuracy():
    X, y = make_linear_data(noise=3)
    epoch_accuracies = [
        ClassicPerceptron(max_iter=epochs).fit(X, y).score(X, y) for epochs in range(1, 11)
    ]
    assert (
        ClassicPerceptron(max_iter=10, pocket=True).fit(X, y).score(X, y)
        >= max(epoch_accuracies)
        > epoch_accuracies[-1]
    )


def test_the_rate_only_rescales_a_zero_start_but_matters_to_a_random_one():
    X, y = make_linear_data()
    for init, rescales in (("zero", True), ("random", False)):
        slow, fast = (
            ClassicPerceptron(eta0=rate, init=init, max_iter=3).fit(X, y) for rate in (0.25, 1)
        )
        assert np.array_equal(4 * slow.coef_, fast.coef_) == rescales


def test_adaptive_rate_converges_where_constant_rate_oscillates():
    X, y = make_linear_data(noise=3)
    weight_changes = [
        np.abs(
            np.subtract(
                *(
                    ClassicPerceptron(learning_rate=rate, max_iter=n).fit(X, y).coef_
                    for n in (200, 201)
                )
            )
        ).max()
        for rate in ("adaptive", "constant")
    ]
    assert weight_changes[0] < 1e-4 < 0.1 < weight_changes[1]


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("seed", range(5))
def test_kernels_solve_xor_and_circles(kernel, seed):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert KernelPerceptron(kernel, random_state=seed).fit(X, y).score(X, y) == 1
    with pytest.warns(ConvergenceWarning):
        assert ClassicPerceptron().fit(X, y).stop_reason_ == "max_iter"
    training, test = (
        make_circles(300, noise=0.05, factor=0.5, random_state=seed + n) for n in (0, 9)
    )
    assert KernelPerceptron(kernel, budget=30).fit(*training).score(*test) >= 0.99


def test_wide_dense_and_sparse_rows_give_the_same_kernel_model():
    X, y = make_linear_data(rows=600, features=400, classes=3)
    dense, sparse = (KernelPerceptron(max_iter=2).fit(rows, y) for rows in (X, sp.csr_array(X)))
    assert dense.n_updates_ == sparse.n_updates_ > 200
    assert_allclose(dense.decision_function(X), sparse.decision_function(X), atol=1e-9)


@pytest.mark.parametrize(
    ("dtype", "classes", "settings"),
    [
        (np.float64, 2, {"learning_rate": "invscaling", "pocket": True}),
        (np.float32, 4, {"shuffle": True, "init": "random"}),
        (np.float64, 3, {"multiclass": "ovo", "fit_intercept": False}),
    ],
)
def test_margin_filter_preserves_the_classic_model(dtype, classes, settings):
    rng = np.random.default_rng(classes)
    y = rng.integers(classes, size=7000)
    X = (rng.normal(size=(len(y), 601)) + 0.2 * rng.normal(size=(classes, 601))[y]).astype(dtype)
    y[::100] = 0
    weights = np.arange(len(y)) % 7 / 2
    dense, sparse = (
        ClassicPerceptron(max_iter=4, **settings).fit(rows, y, sample_weight=weights)
        for rows in (X, sp.csr_array(X))
    )
    assert_array_equal(dense.coef_, sparse.coef_)
    assert_array_equal(dense.intercept_, sparse.intercept_)
    for name, column in sparse.history_.items():
        assert_allclose(dense.history_[name], column, rtol=1e-9)
