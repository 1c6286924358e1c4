"""One set of checks, run on every estimator."""

import inspect
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rosenblatt
from support import make_linear_data, to_int64_csr

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ESTIMATORS = [
    rosenblatt.Perceptron(),
    rosenblatt.SGDClassifier(random_state=0),
    rosenblatt.SGDClassifier("log_loss", penalty="elasticnet", average=True, random_state=0),
    rosenblatt.AveragedPerceptron(),
    rosenblatt.AveragedPerceptron(multiclass="ovo"),
    rosenblatt.ClassicPerceptron(pocket=True, shuffle=True, max_iter=50),
    rosenblatt.VotedPerceptron(),
    rosenblatt.KernelPerceptron(),
    rosenblatt.LogisticClassifier(),
    rosenblatt.LinearSVM(),
    rosenblatt.MultilayerPerceptron((20,), eta0=0.01, max_iter=60),
]
X, Y = make_linear_data(classes=3)


@pytest.fixture(params=ESTIMATORS, ids=repr)
def estimator(request):
    return clone(request.param)


def get_expected_failures(_):
    reason = "a weight scales one step, where repeated rows take several; so too in scikit-learn"
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=get_expected_failures)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.skipif(sklearn.__version__ != "1.9.1", reason="defaults differ between releases")
@pytest.mark.parametrize("name", ["Perceptron", "SGDClassifier"])
def test_signatures_match_scikit_learn(name):
    def get_signature(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    estimator_class, reference_class = (
        getattr(rosenblatt, name),
        getattr(sklearn.linear_model, name),
    )
    for method in ("__init__", "fit", "partial_fit", "predict", "decision_function", "score"):
        assert get_signature(getattr(estimator_class, method)) == get_signature(
            getattr(reference_class, method)
        )
    assert not hasattr(estimator_class(), "predict_proba")


LABELS = [
    np.array([-5, 2, 10], np.int8),
    np.array([1.0, 2.0, 30.0], np.float32),
    np.array(["10", "2", "猫"]),
    np.array(["a", "b\n", "c,d"], object),
    np.array([False, True, True]),
    np.array([1, 2**63, 2**64 - 1], np.uint64),
]


@pytest.mark.parametrize("labels", LABELS, ids=lambda labels: str(labels.dtype))
def test_save_and_pickle_round_trip(estimator, labels, tmp_path):
    frame = pd.DataFrame(X, columns=[f"é{j}" for j in range(X.shape[1])])
    estimator.set_params(class_weight={labels.tolist()[1]: 2.0}, n_jobs=2).fit(frame, labels[Y])
    estimator.save(tmp_path / "model")
    for restored in (rosenblatt.load(tmp_path / "model"), pickle.loads(pickle.dumps(estimator))):
        assert type(restored) is type(estimator)
        assert restored.get_params() == estimator.get_params()
        assert vars(restored).keys() == vars(estimator).keys()
        for name in [name for name in vars(estimator) if name.endswith("_")]:
            assert_array_equal(getattr(restored, name), getattr(estimator, name), strict=True)
        assert pd.DataFrame(restored.history_).equals(pd.DataFrame(estimator.history_))
        assert_array_equal(restored.decision_function(frame), estimator.decision_function(frame))
        assert_array_equal(restored.predict(frame), estimator.predict(frame), strict=True)


@pytest.mark.parametrize("labels", [(-1, 1), (-(2**63), 2**63 - 1), (0, 0x7FF0000000000001)])
def test_binary_prediction_follows_the_score_sign(estimator, labels):
    estimator.fit(X, np.take(labels, Y % 2))
    expected = np.take(labels, estimator.decision_function(X) > 0)
    assert_array_equal(estimator.predict(X), expected, strict=True)


def fit_and_score(estimator, X=X, y=Y, **parameters):
    return clone(estimator).set_params(**parameters).fit(X, y).decision_function(X)


def test_model_depends_on_seed_but_not_on_thread_count(estimator):
    X, y = make_linear_data(rows=1500, features=60, classes=4)
    estimator.set_params(max_iter=3)
    expected = fit_and_score(estimator, X, y, n_jobs=1)
    for n_jobs in (None, 3, -2):
        assert_array_equal(fit_and_score(estimator, X, y, n_jobs=n_jobs), expected)
    reseeded = fit_and_score(estimator, X, y, random_state=1)
    assert np.array_equal(reseeded, expected) == hasattr(estimator, "C")  # convex: one optimum


def test_any_container_gives_the_same_model(estimator):
    expected = fit_and_score(estimator)
    unaligned = np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for rows in (
        X.tolist(),
        np.asfortranarray(X),
        strided,
        unaligned,
        X.astype(">f8"),
        pd.DataFrame(X),
    ):
        assert_array_equal(fit_and_score(estimator, rows, Y.tolist()), expected)
    expected = fit_and_score(estimator, sp.csr_array(X))
    for rows in (to_int64_csr(X), sp.csc_matrix(X), sp.coo_array(X)):
        assert_array_equal(fit_and_score(estimator, rows), expected)


def copy_with_value(array, index, value):
    array = np.array(array)
    array[index] = value
    return array


def make_out_of_range_index(container, dtype=np.float64):
    rows = container(X.astype(dtype))
    rows.indices[31] = 10**6
    return rows


INVALID_INPUTS = {
    "NaN at row 5, column 2": (copy_with_value(X, (5, 2), np.nan), Y, None),
    "infinity at row 199, column 9": (sp.csr_array(copy_with_value(X, (-1, -1), -np.inf)), Y, None),
    "row 3 of X has column index 1000000": (make_out_of_range_index(sp.csr_array), Y, None),
    "must be < 200": (make_out_of_range_index(sp.csc_array), Y, None),
    "must be < 10": (make_out_of_range_index(sp.csr_array, np.complex128), Y, None),
    "inhomogeneous": ([[1, 2], [3]], [0, 1], None),
    "0 sample": (X[:0], Y[:0], None),
    "1 class": (X, Y * 0, None),
    "inconsistent numbers of samples: 200 and 199": (X, Y[1:], None),
    "Row 4 has the label 0.5": (X, copy_with_value(Y * 1.0, 4, 0.5), None),
    "row 4 has None": (X, copy_with_value(Y.astype(str).astype(object), 4, None), None),
    "sample weight of row 8 is negative": (X, Y, copy_with_value(np.ones(200), 8, -1)),
    "overflow": (np.sign(X) * 1e308, Y, np.full(200, 1e3)),
}


@pytest.mark.parametrize("message", INVALID_INPUTS)
def test_invalid_input_raises_and_preserves_the_model(estimator, message):
    rows, labels, weights = INVALID_INPUTS[message]
    with pytest.raises(ValueError, match=message):
        estimator.fit(rows, labels, sample_weight=weights)
    with pytest.raises(NotFittedError):
        estimator.predict(X)
    before = pickle.dumps(estimator.fit(X[:, :4], Y))
    with pytest.raises(ValueError, match=message):
        estimator.fit(rows, labels, sample_weight=weights)
    assert pickle.dumps(estimator) == before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("max_iter", value) for value in (0, 2.5, "many", [1], 2**70)],
        *[
            ("shuffle", "yes"),
            ("n_jobs", 0),
            ("verbose", -1),
            ("warm_start", 3),
            ("random_state", -1),
        ],
        *[("class_weight", value) for value in ("even", {0: -1}, {7: 1})],
    ],
)
def test_invalid_parameter_error_names_the_parameter(estimator, name, value):
    with pytest.raises(ValueError, match=name):
        estimator.set_params(**{name: value}).fit(X, Y)


def test_class_weights_move_the_boundary(estimator):
    X, y = make_linear_data(rows=400, features=3, noise=2)
    positive_rates = [
        clone(estimator).set_params(class_weight={1: w}).fit(X, y).predict(X).mean()
        for w in (0.1, 10)
    ]
    assert positive_rates[1] > positive_rates[0] + 0.15


def test_history_matches_the_counters(estimator):
    history = pd.DataFrame(estimator.fit(X, Y).history_)
    assert history["updates"].sum() == estimator.n_updates_ > 0
    assert history["epoch"].max() == estimator.n_iter_
    assert estimator.t_ == estimator.n_iter_ * len(X) + 1


def test_sigint_cancels_training_and_preserves_the_model(estimator):
    before = estimator.fit(X, Y).decision_function(X)
    copy_count = 5000 if hasattr(estimator, "C") else 20  # solvers converge, so need more rows
    unbounded_parameters = {"max_iter": 10**12, "tol": None}
    estimator.set_params(
        **{k: v for k, v in unbounded_parameters.items() if k in estimator.get_params()}
    )
    rows, labels = (
        np.tile(X, (copy_count, 1)),
        np.concatenate([np.roll(Y, i) for i in range(copy_count)]),
    )
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a runner may have it ignored
    # The timer can fire only if the GIL is released. Conflicting labels prevent convergence.
    threading.Timer(0.03, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(rows, labels)
    assert_array_equal(estimator.decision_function(X), before)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_works_in_a_forked_child(estimator):
    X, y = make_linear_data(rows=1500, features=60, classes=4)
    expected = fit_and_score(estimator.set_params(max_iter=2, n_jobs=2), X, y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fit_and_score, [estimator, X, y]).get(120), expected)


def test_concurrent_calls_are_serialized(estimator):
    if not hasattr(estimator, "partial_fit"):
        estimator.set_params(warm_start=True, max_iter=1)

    def train(_):
        if hasattr(estimator, "partial_fit"):
            estimator.partial_fit(X, Y, classes=[0, 1, 2])
        else:
            estimator.fit(X, Y)
        estimator.predict(X)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(train, range(40)))
    assert estimator.t_ == 40 * len(X) + 1


def test_works_in_scikit_learn_meta_estimators(estimator):
    weights = np.linspace(1, 2, len(Y))
    with sklearn.config_context(enable_metadata_routing=True):
        estimator.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        pipeline = make_pipeline(StandardScaler().set_fit_request(sample_weight=False), estimator)
        grid = {f"{pipeline.steps[1][0]}__max_iter": np.array([2, 20])}
        scorer = make_scorer(accuracy_score).set_score_request(sample_weight=True)
        best = (
            GridSearchCV(pipeline, grid, scoring=scorer, cv=2)
            .fit(X, Y, sample_weight=weights)
            .best_estimator_
        )
    rows = best[0].transform(X)
    direct = clone(best[1]).fit(rows, Y, sample_weight=weights)
    assert_array_equal(best.decision_function(X), direct.decision_function(rows))

    calibrated = CalibratedClassifierCV(estimator, cv=3).fit(X, Y)
    assert_allclose(calibrated.predict_proba(X).sum(axis=1), 1)
    assert calibrated.score(X, Y) > 0.8


@pytest.mark.parametrize("max_iter", [1, 10**9])
def test_the_interpreter_exits_while_a_daemon_thread_trains(max_iter):
    program = f"""
import threading, time, numpy as np, rosenblatt
X, y = np.random.normal(size=(5000, 20)), np.arange(5000) % 2

def train():
    while True:
        rosenblatt.Perceptron(max_iter={max_iter}, tol=None).fit(X, y)

class SlowToDestroy:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

keeps_the_interpreter_finalizing = SlowToDestroy()
threading.Thread(target=train, daemon=True).start()
time.sleep(0.1)
"""
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (process.returncode, process.stderr) == (0, b"")
