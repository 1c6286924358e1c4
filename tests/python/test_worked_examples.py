"""The tutorials' experiments, with the figures that scikit-learn and NumPy give."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, make_blobs
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from rosenblatt import ClassicPerceptron, Perceptron
from support import run_command, run_command_json, write_csv

X, Y = load_iris(return_X_y=True)


def count_correct(model, X, y):
    return int((model.predict(X) == y).sum())


def count_updates(model):
    return pd.DataFrame(model.history_).groupby("problem")["updates"].sum().tolist()


def check_with_demo(name, model, split, weights, bias, counts):
    train, test, train_y, test_y = split
    model.fit(train, train_y)
    assert (model.coef_.tolist(), model.intercept_.tolist()) == ([weights], [bias])
    assert (
        model.n_iter_,
        model.n_updates_,
        count_correct(model, train, train_y),
        count_correct(model, test, test_y),
    ) == counts
    demo = run_command_json("demo", name)
    assert (demo["coef"], demo["intercept"]) == ([weights], [bias])
    assert (demo["epochs"], demo["updates"], demo["correct"], demo["test_correct"]) == counts
    assert demo["stop_reason"] == model.stop_reason_
    assert repr(weights[0]) in run_command("demo", name).stdout


def test_the_textbook_loop_on_setosa():
    split = train_test_split(X[:, :2], Y == 0, test_size=0.4, random_state=5)
    model = ClassicPerceptron()
    check_with_demo(
        "iris", model, split, [-64.09999999999945, 86.39999999999779], 90, (765, 1824, 90, 59)
    )
    assert (model.stop_reason_, model.history_["mistakes"][-1]) == ("clean_pass", 0)


def test_blobs():
    blobs = make_blobs(100, centers=2, cluster_std=0.6, random_state=0)
    split = train_test_split(*blobs, test_size=0.3, random_state=5)
    model = Perceptron()
    check_with_demo(
        "blobs", model, split, [5.8168760295113175, -5.645741977677613], 4, (9, 14, 70, 30)
    )
    assert model.t_ == 631


def test_raw_iris():
    model = Perceptron().fit(X, Y)
    assert model.coef_[0].tolist() == [
        1.9000000000000004,
        6.0,
        -8.799999999999999,
        -3.8999999999999995,
    ]
    assert model.intercept_.tolist() == [1, 16, -22]
    assert (model.n_iter_, model.t_, count_updates(model), count_correct(model, X, Y)) == (
        17,
        2551,
        [9, 566, 308],
        72,
    )


def fit_standardized(rows, tmp_path):
    train, test, train_y, test_y = train_test_split(
        X[:rows], Y[:rows], test_size=0.3, random_state=42
    )
    scaler = StandardScaler().fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    model = Perceptron(random_state=42).fit(train, train_y)

    data = write_csv(tmp_path / "iris.csv", X[:rows], Y[:rows])
    options = ["--algorithm", "perceptron", "--scale", "standard", "--test-size", 0.3, "--seed", 42]
    result = run_command_json("train", data, "-o", tmp_path / "model", *options)
    assert result["test"]["accuracy"] == model.score(test, test_y)
    assert_allclose(
        run_command_json("inspect", tmp_path / "model")["coef"], model.coef_, atol=1e-12
    )
    return model, (
        model.n_iter_,
        model.t_,
        count_updates(model),
        count_correct(model, train, train_y),
        count_correct(model, test, test_y),
    )


def test_two_standardised_classes(tmp_path):
    model, counts = fit_standardized(100, tmp_path)
    assert_allclose(
        model.coef_[0],
        [1.3757487296592692, -0.3653022923692737, 1.9236703496735608, 2.1480632144508367],
    )
    assert (model.intercept_[0], counts) == (1, (7, 491, [3], 70, 30))


def test_three_standardised_classes(tmp_path):
    model, counts = fit_standardized(150, tmp_path)
    assert np.array_equal(model.intercept_, [-2, -2, -5])
    assert counts == (9, 946, [8, 222, 57], 95, 40)
