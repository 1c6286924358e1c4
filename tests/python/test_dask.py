"""Training on Dask's local scheduler, and on a cluster of processes on loopback."""

import os
import pickle

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score

import rosenblatt
from rosenblatt.dask import AveragedPerceptron
from support import make_linear_data, run_command, write_csv

X, Y = make_linear_data(rows=12_000, features=12, classes=4, noise=1.5)
X = X * np.geomspace(0.1, 100, 12) + 30
TEST = X[8000:], Y[8000:]
X, Y = X[:8000], Y[:8000]
SINGLE_MACHINE_ACCURACY = rosenblatt.AveragedPerceptron().fit(X, Y).score(*TEST)


def fit_partitioned(X, y, chunks=500, **parameters):
    blocks = da.from_array(X, (chunks, -1))
    return AveragedPerceptron(**parameters).fit(blocks, da.from_array(y, (chunks,)))


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(2, **settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def test_one_partition_matches_single_machine_training():
    expected = rosenblatt.AveragedPerceptron(max_iter=3).fit(X, Y)
    model = fit_partitioned(X, Y, len(X), max_iter=3)
    assert_allclose(model.decision_function(X), expected.decision_function(X), atol=1e-9)
    assert (model.n_updates_, model.t_) == (expected.n_updates_, expected.t_)


def test_round_averages_partitions_weighted_by_row_count():
    plain = {"max_iter": 1, "shuffle": False, "auto_scale": False, "calibrate": False}
    parts = slice(6000), slice(6000, None)
    first, second = (rosenblatt.AveragedPerceptron(**plain).fit(X[p], Y[p]).coef_ for p in parts)
    assert_allclose(
        fit_partitioned(X, Y, (6000, 2000), **plain).coef_, 0.75 * first + 0.25 * second
    )


@pytest.mark.parametrize(
    ("order", "chunks"),
    [
        (np.arange(len(Y)), 500),
        (np.arange(len(Y)), (0, 5000, 1, 0, 2, 2997, 0)),
        (np.argsort(Y), 500),
        (np.argsort(Y), (1, 0, 7000, 1, 998)),
        (np.argsort(Y), 160),
        (np.argsort(Y == 3, stable=True), 500),
    ],
    ids=["even", "uneven", "sorted", "sorted uneven", "sorted many", "one class last"],
)
def test_any_partitioning_is_about_as_accurate_as_one_machine(order, chunks):
    assert (
        fit_partitioned(X[order], Y[order], chunks, max_iter=8).score(*TEST)
        > SINGLE_MACHINE_ACCURACY - 0.01
    )


def test_sparse_and_dense_blocks_give_the_same_model():
    rows, y = make_linear_data(rows=2000, features=40, density=0.2)
    model = fit_partitioned(sp.csr_matrix(rows), y, 250, max_iter=4)
    assert_allclose(model.coef_, fit_partitioned(rows, y, 250, max_iter=4).coef_, atol=1e-9)
    assert (
        model.score(da.from_array(sp.csr_matrix(rows), (700, -1)), y) == model.score(rows, y) > 0.9
    )


def test_class_weights_come_from_all_the_rows():
    y = X[:, 0] + np.random.default_rng(0).normal(0, 0.1, len(X)) > 30.25
    plain, weighted = (
        fit_partitioned(X, y, max_iter=5, class_weight=weight) for weight in (None, "balanced")
    )
    recalls = [balanced_accuracy_score(y, model.predict(X)) for model in (plain, weighted)]
    assert recalls[1] > recalls[0] + 0.1


def test_a_dataframe_from_parquet_gives_an_ordinary_model(tmp_path, capsys):
    frame = pd.DataFrame(X).add_prefix("x").assign(y=np.array(["a", "b", "c", "猫"])[Y])
    dd.from_pandas(frame, chunksize=500).to_parquet(tmp_path / "data")
    rows = dd.read_parquet(tmp_path / "data")
    model = AveragedPerceptron(max_iter=2).fit(rows.drop(columns="y"), rows.y)
    assert [line[:12] for line in capsys.readouterr().err.splitlines()] == [
        "Round 1 of 2",
        "Round 2 of 2",
    ]
    assert_allclose(model.coef_, fit_partitioned(X, Y, max_iter=2).coef_)

    predicted = model.predict(rows.drop(columns="y")).compute().tolist()
    model.save(tmp_path / "model")
    data = write_csv(tmp_path / "rows.csv", X[:, ::-1], header=list(frame.columns[-2::-1]))
    assert run_command("predict", tmp_path / "model", data).stdout.split() == predicted
    assert pickle.loads(pickle.dumps(model)).predict(frame.iloc[:, :-1]).tolist() == predicted
    loaded = rosenblatt.load(tmp_path / "model").partial_fit(frame.iloc[:, :-1], frame.y)
    assert loaded.score(frame.iloc[:, :-1], frame.y) > SINGLE_MACHINE_ACCURACY - 0.02
    assert clone(model).get_params() == model.get_params()


@pytest.mark.parametrize("y", [Y, Y == 0])
def test_predictions_are_lazy(y):
    model = fit_partitioned(X, y, max_iter=1)
    blocks = da.from_array(X, ((3000, 0, 5000), 5))
    frames = dd.from_pandas(pd.DataFrame(X), 3)
    for method in (model.predict, model.decision_function):
        with dask.config.set(scheduler=lambda *_, **__: pytest.fail("it was computed")):
            lazy_results = method(blocks), method(frames)
        for lazy in lazy_results:
            assert_array_equal(lazy.compute(), method(X))


def test_invalid_row_error_names_its_partition():
    invalid = X.copy()
    invalid[1507, 2] = np.nan
    model = fit_partitioned(X, Y, max_iter=1)
    message = "partition 3: X contains NaN at row 7, column 2"
    with pytest.raises(ValueError, match=message):
        model.fit(da.from_array(invalid, (500, -1)), Y)
    with pytest.raises(ValueError, match=message):
        model.predict(da.from_array(invalid, (500, -1))).compute()
    with pytest.raises(ValueError, match="partition 15: Unknown label type"):
        fit_partitioned(X, np.append(Y[1:], 0.5))
    with pytest.raises(ValueError, match="only 1 class"):
        fit_partitioned(X, 0 * Y)


def test_model_depends_on_seed_but_not_on_scheduler(client):
    with dask.config.set(scheduler="synchronous"):
        expected = fit_partitioned(X, Y, max_iter=3).coef_
    assert_array_equal(fit_partitioned(X, Y, max_iter=3).coef_, expected)
    with dask.config.set(scheduler=client):
        assert_array_equal(fit_partitioned(X, Y, max_iter=3).coef_, expected)
    assert not np.array_equal(fit_partitioned(X, Y, max_iter=3, random_state=1).coef_, expected)


def test_worker_failure_does_not_change_the_model(client, tmp_path):
    read_log = tmp_path / "reads"

    def log_and_kill_once(block):
        with read_log.open("a") as log:
            print(os.getpid(), file=log)
        if len(read_log.read_text().split()) > 40 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), 9)
        return block

    rows = da.from_array(X, (500, -1)).map_blocks(log_and_kill_once, meta=X[:0])
    with dask.config.set(scheduler=client):
        model = AveragedPerceptron(max_iter=4).fit(rows, Y)
    assert (tmp_path / "killed").exists()
    assert str(os.getpid()) not in read_log.read_text().split(), "the client process read rows"
    assert_array_equal(model.coef_, fit_partitioned(X, Y, max_iter=4).coef_)


def test_labels_with_a_different_index_are_rejected():
    frame = pd.DataFrame(X).add_prefix("x")
    rows = dd.from_pandas(frame, npartitions=2)
    labels = dd.from_pandas(pd.Series(Y).sample(frac=1, random_state=0), npartitions=2, sort=False)
    model = AveragedPerceptron().fit(rows, labels.to_dask_array())
    for call in (model.fit, model.score):
        with pytest.raises(ValueError, match="different indexes"):
            call(rows, labels)
