"""AutoPerceptron as an estimator, and the methods that it shares with loaded models."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import accuracy_score
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils.estimator_checks import parametrize_with_checks

import rosenblatt
from rosenblatt import AutoPerceptron
from support import make_linear_data, run_command, train_on_frame
from test_every_estimator import get_expected_failures

X, Y = make_linear_data(rows=300, features=4, classes=3)
FRAME = pd.DataFrame(X).add_prefix("x").assign(side=np.where(X[:, 0] > 0, "right", "left"))
LABELS = np.array(["a", "b", "c"])[Y]


def make_documents(row_count=300):
    rng = np.random.default_rng(0)
    topics = [
        [name for name in ("corn", "gold", "oil") if rng.random() < 0.4] for _ in range(row_count)
    ]
    texts = [
        " ".join([*(f"{name} price" for name in names), f"w{rng.integers(9)}"]) for names in topics
    ]
    return texts, topics


@parametrize_with_checks([AutoPerceptron()], expected_failed_checks=get_expected_failures)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("parameters", "flags"),
    [
        ({"random_state": 3, "max_iter": 4}, "--seed 3 --max-iter 4"),
        ({"class_weight": {"a": 3}}, "--class-weight a=3"),
        ({"cross": [("x0", "side")], "ignore": [1]}, "--cross x0,side --ignore 2"),
        ({"text": "side", "ngrams": 1, "char_ngrams": 3}, "--text side --ngrams 1 --char-ngrams 3"),
        ({"missing": ["left", -1]}, "--missing left,-1.0"),
    ],
)
def test_parameters_match_the_commands_options(tmp_path, parameters, flags):
    frame = FRAME.assign(x3=np.where(X[:, 3] > 1, -1, X[:, 3]))
    expected = rosenblatt.load(train_on_frame(tmp_path, frame.assign(y=LABELS), *flags.split()))
    actual = AutoPerceptron(**parameters).fit(frame, LABELS)
    assert_array_equal(actual.decision_function(frame), expected.decision_function(frame))
    assert actual.selection_ == expected.selection_
    default = AutoPerceptron().fit(frame, LABELS)
    assert not np.array_equal(actual.decision_function(frame), default.decision_function(frame))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_iter", 0),
        ("threshold", 2),
        ("max_model_size", "big"),
        ("ngrams", -1),
        ("cross", 3),
        ("cross", [("x0",)]),
        ("ignore", [-1]),
        ("decimal", ";"),
        ("n_jobs", 0),
    ],
)
def test_an_invalid_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        AutoPerceptron(**{name: value}).fit(FRAME, LABELS)


def test_save_pickle_and_copy_keep_the_model(tmp_path):
    frame = FRAME.assign(id=range(len(X)))
    model = AutoPerceptron(categorical=["side"], class_weight={1: 2.0}, n_jobs=2).fit(frame, Y)
    model.save(tmp_path / "model")
    loaded = rosenblatt.load(tmp_path / "model")
    for restored in (loaded, pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert restored.get_params() == model.get_params()
        assert restored.selection_ == model.selection_
        assert restored.feature_names_in_.tolist() == list(frame)
        assert_array_equal(restored.coef_, model.coef_)
        assert_array_equal(restored.predict_proba(frame), model.predict_proba(frame))
        assert_array_equal(restored.predict(frame), model.predict(frame), strict=True)
    output = run_command("predict", tmp_path / "model", "-", input=frame.to_csv(index=False)).stdout
    assert list(map(int, output.split())) == model.predict(frame).tolist()


@pytest.mark.parametrize("rows", [FRAME, np.where(X > 1.5, np.nan, X), sp.csr_array(X)], ids=type)
def test_scores_are_the_weights_times_the_features(rows):
    model = AutoPerceptron().fit(rows, Y)
    features = model.transform(rows)
    assert features.shape[1] == len(model.get_feature_names_out())
    expected = features @ model.coef_.T + model.intercept_
    assert_allclose(model.decision_function(rows), expected, atol=1e-5)
    assert model.score(rows, Y) == accuracy_score(Y, model.predict(rows)) > 0.7


def test_edited_and_replaced_weights_are_used(tmp_path):
    model = AutoPerceptron().fit(FRAME, LABELS)
    model.intercept_[2] += 1000
    assert (
        set(model.predict(FRAME)) == set(pickle.loads(pickle.dumps(model)).predict(FRAME)) == {"c"}
    )
    model.intercept_ = np.array([1000.0, 0, 0])
    model.save(tmp_path / "model")
    for restored in (model, rosenblatt.load(tmp_path / "model"), copy.deepcopy(model)):
        assert (
            set(restored.predict(FRAME)) == set(restored.predict_top_k(FRAME, 1)[0].flat) == {"a"}
        )


def test_integers_in_a_matrix_are_numeric_unless_listed():
    rows = np.c_[np.arange(90), np.arange(90) % 3]
    assert set(AutoPerceptron().fit(rows, rows[:, 1]).column_kinds_.values()) == {"numeric"}
    kinds = AutoPerceptron(categorical=[1]).fit(rows, rows[:, 1]).column_kinds_
    assert list(kinds.values()) == ["numeric", "categorical"]


def test_strings_in_any_sequence_give_the_commands_model(tmp_path):
    texts, topics = make_documents()
    y = ["oil" in names for names in topics]
    expected = rosenblatt.load(train_on_frame(tmp_path, pd.DataFrame({"text": texts, "y": y})))
    for rows in (texts, tuple(texts), np.array(texts), pd.Series(texts), pl.Series("t", texts)):
        scores = AutoPerceptron().fit(rows, y).decision_function(rows)
        assert_array_equal(scores, expected.decision_function(rows))


def test_lists_and_indicators_give_the_same_labels_in_their_own_form(tmp_path):
    texts, topics = make_documents()
    binarizer = MultiLabelBinarizer().fit(topics)
    indicators = binarizer.transform(topics).astype(np.int8)
    model = AutoPerceptron().fit(texts, topics)
    predicted = model.predict(texts)
    expected = binarizer.transform(predicted).astype(np.int8)
    assert model.score(texts, topics) == accuracy_score(indicators, expected) > 0.7
    for y in ([{*names} for names in topics], pd.Series(topics), pl.Series(topics)):
        assert AutoPerceptron().fit(texts, y).predict(texts) == predicted
    AutoPerceptron().fit(texts, indicators).save(tmp_path / "model")
    assert_array_equal(rosenblatt.load(tmp_path / "model").predict(texts), expected, strict=True)
    sparse = AutoPerceptron().fit(texts, sp.csr_array(indicators))
    assert_array_equal(sparse.predict(texts).toarray(), expected)
    assert (
        sparse.score(texts, indicators)
        == model.score(texts, indicators)
        == model.score(texts, topics)
    )
    with pytest.raises(ValueError, match="lists of labels"):
        AutoPerceptron().partial_fit(texts, topics)


def test_a_row_below_the_threshold_gives_none():
    model = AutoPerceptron(threshold=0.8).fit(FRAME, LABELS)
    probabilities = model.predict_proba(FRAME)
    is_sure = probabilities.max(axis=1) >= 0.8
    expected = np.where(is_sure, model.classes_[probabilities.argmax(axis=1)], None)
    assert 0 < is_sure.mean() < 1
    assert model.predict(FRAME).tolist() == expected.tolist()
    assert model.score(FRAME, LABELS) == np.mean(expected == LABELS)


def test_a_binary_threshold_moves_the_boundary():
    model = AutoPerceptron(threshold="recall=0.99").fit(FRAME, Y == 0)
    assert model.threshold_ < 0.5
    with pytest.raises(ValueError, match="threshold"):
        rosenblatt.to_sklearn(model)
    assert_array_equal(model.predict(FRAME), model.predict_proba(FRAME)[:, 1] >= model.threshold_)


def test_partial_fit_takes_new_classes_and_categories():
    model = AutoPerceptron().partial_fit(FRAME[Y < 2], Y[Y < 2])
    for _ in range(3):
        model.partial_fit(FRAME.assign(side=np.where(Y == 2, "new", FRAME.side)), Y)
    assert "side=new" in model.coef_names_
    assert model.t_ == (Y < 2).sum() + 3 * len(Y) + 1
    assert model.score(FRAME.assign(side=np.where(Y == 2, "new", FRAME.side)), Y) > 0.8


def test_partial_fit_and_warm_start_continue_a_fit():
    fitted = AutoPerceptron(warm_start=True).fit(FRAME, Y)
    for method in ("partial_fit", "fit"):
        model = getattr(copy.deepcopy(fitted), method)(FRAME, Y)
        assert model.t_ > fitted.t_
        assert model.coef_names_ == fitted.coef_names_
        assert model.score(FRAME, Y) > fitted.score(FRAME, Y) - 0.05


def test_sample_weights_move_the_boundary():
    rates = [
        AutoPerceptron().fit(FRAME, Y == 0, np.where(Y == 0, weight, 1)).predict(FRAME).mean()
        for weight in (0.1, 10)
    ]
    assert rates[1] > rates[0] + 0.03


ESTIMATORS = [AutoPerceptron(), rosenblatt.Perceptron(), rosenblatt.AveragedPerceptron()]


@pytest.mark.parametrize("estimator", [*ESTIMATORS, rosenblatt.VotedPerceptron()], ids=repr)
def test_top_k_follows_the_scores(estimator):
    model = clone(estimator).fit(X, LABELS)
    scores = model.decision_function(X)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :2]
    labels, values = model.predict_top_k(X, 2)
    assert_array_equal(labels, model.classes_[order])
    expected = model.predict_proba(X) if hasattr(model, "predict_proba") else scores
    assert_allclose(values, np.take_along_axis(expected, order, axis=1))
    assert model.predict_top_k(X, 9)[0].shape == (len(X), 3)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("top", [0, 2])
def test_explanations_sum_to_the_score(estimator, top):
    frame = FRAME.drop(columns="side")
    model = clone(estimator).fit(frame, Y)
    rows = model.explain(frame, top=top)
    assert [row["label"] for row in rows] == model.predict(frame).tolist()
    sums = [r["bias"] + r["rest"] + sum(c["value"] for c in r["contributions"]) for r in rows]
    assert_allclose(sums, model.decision_function(frame).max(axis=1), atol=1e-5)
    assert len(rows[0]["contributions"]) == (top or 4)
    assert {entry["feature"] for entry in rows[0]["contributions"]} <= set(frame)


def test_explanations_are_the_commands(tmp_path):
    path = train_on_frame(tmp_path, FRAME.assign(y=LABELS))
    output = run_command("explain", path, tmp_path / "train.csv", "--top", 0, "--json").stdout
    rows = rosenblatt.load(path).explain(FRAME)
    for line, row in zip(output.splitlines(), rows, strict=True):
        expected = json.loads(line)
        assert (row["label"], row["score"]) == (expected["label"], expected["score"])
        assert row["contributions"] == expected["contributions"]


def test_only_a_model_that_encodes_columns_has_transform(tmp_path):
    assert not hasattr(rosenblatt.Perceptron().fit(X, Y), "transform")
    path = train_on_frame(tmp_path, FRAME.assign(y=Y), "--algorithm", "perceptron")
    features = rosenblatt.load(path).transform(FRAME).toarray()
    assert_array_equal(features[:, :4], X)
    assert_array_equal(features[:, 4], FRAME.side.eq(FRAME.side[0]))


def test_audit_finds_changed_labels():
    rows, y = make_linear_data(rows=600, features=3, noise=0)
    changed = np.random.default_rng(0).choice(600, 10, replace=False)
    noisy = np.where(np.isin(np.arange(600), changed), 1 - y, y)
    suspects = rosenblatt.audit(rows, noisy, top=20)
    assert len({suspect["row"] for suspect in suspects} & set(changed)) >= 8
    first = suspects[0]
    assert (first["label"], first["suggested_label"]) == (noisy[first["row"]], y[first["row"]])


def test_the_effect_curve_rises_with_the_score():
    plot = pytest.importorskip("rosenblatt.plot")
    model = AutoPerceptron().fit(FRAME, FRAME.x1 > 0)
    for column in ("x1", 1):
        axes = plot.effect(model, FRAME, column)
        assert axes.get_xlabel() == "x1"
        scores = max((line.get_ydata() for line in axes.lines), key=len)
        assert scores[0] < 0 < scores[np.isfinite(scores)][-1]
