"""auto on tables, and its explanations, against planted rules and brute force."""

import itertools
import json
import math
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.metrics import log_loss

import rosenblatt
from rosenblatt import AutoPerceptron, AveragedPerceptron, plot
from support import run_command


def make_customers(row_count, seed=0):
    """Return rows, labels and the true probabilities."""
    rng = np.random.default_rng(seed)
    minutes = pd.to_timedelta(rng.integers(10**6, size=row_count), "min")
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 81, row_count),
            "plan": rng.choice(["basic", "plus", "pro"], row_count),
            "noise": np.where(
                rng.random(row_count) < 0.1, np.nan, rng.normal(size=row_count).round(3)
            ),
            "joined": pd.Timestamp("2024-01-01") + minutes,
        }
    )
    logits = -3 + 5 * ((X.age > 52) & (X.plan == "basic")) + 4 * (X.joined.dt.hour < 6)
    probabilities = 1 / (1 + np.exp(-logits.to_numpy()))
    return X, (rng.random(row_count) < probabilities).astype(int), probabilities


def make_quadrants(row_count, class_count, seed=0):
    X = np.random.default_rng(seed).normal(size=(row_count, 3))
    return X, ((X[:, :2] > 0).sum(axis=1) + (X[:, 0] > 1)) % class_count


def sum_contributions(explanation):
    return (
        explanation["bias"]
        + explanation["rest"]
        + sum(each["value"] for each in explanation["contributions"])
    )


@pytest.fixture(scope="module")
def customers(tmp_path_factory):
    directory = tmp_path_factory.mktemp("customers")
    X, y, _ = make_customers(5000)
    X.assign(label=y).to_csv(directory / "rows.csv", index=False)
    run_command("train", directory / "rows.csv", "-o", directory / "model")
    return directory


@pytest.mark.parametrize("row_count", [3000, 12_000])
def test_probabilities_approach_the_true_ones(row_count):
    model = AutoPerceptron().fit(*make_customers(row_count)[:2])
    X, y, expected = make_customers(5000, seed=1)
    assert "date parts" in model.selection_["summary"]
    assert log_loss(y, model.predict_proba(X)) < 1.12 * log_loss(y, expected)


@pytest.mark.parametrize("class_count", [2, 3])
def test_learns_what_no_line_separates(class_count):
    model = AutoPerceptron().fit(*make_quadrants(1500, class_count))
    assert model.score(*make_quadrants(1000, class_count, seed=1)) > 0.95


def test_linear_data_gives_the_averaged_model():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 8))
    y = X @ rng.normal(size=8) + rng.logistic(size=2000) > 0
    model = AutoPerceptron().fit(X, y)
    assert model.selection_["candidates"][0]["share"] == 1
    np.testing.assert_array_equal(model.coef_, AveragedPerceptron().fit(X, y).coef_)


@pytest.mark.parametrize("row_count", [700, 9000])
def test_depends_on_the_seed_and_not_on_threads(row_count):
    X, y = make_quadrants(row_count, 3)
    first, second = (AutoPerceptron(n_jobs=count).fit(X, y).coef_ for count in (1, 3))
    np.testing.assert_array_equal(first, second)
    assert not np.array_equal(first, AutoPerceptron(random_state=1).fit(X, y).coef_)


def test_every_instruction_set_writes_the_same_file(customers, monkeypatch):
    monkeypatch.setenv("ROSENBLATT_SIMD", "SSE4")
    run_command("train", customers / "rows.csv", "-o", customers / "sse4")
    assert (customers / "sse4").read_bytes() == (customers / "model").read_bytes()


def test_a_data_frame_gives_the_model_of_its_file(customers):
    X, y, _ = make_customers(5000)
    expected = rosenblatt.load(customers / "model")
    np.testing.assert_array_equal(AutoPerceptron().fit(X, y).coef_, expected.coef_)


@pytest.mark.parametrize("to_input", [np.asarray, sp.csr_array])
def test_scores_are_the_features_times_the_weights(to_input):
    X, y = make_quadrants(333, 3)
    model = pickle.loads(pickle.dumps(AutoPerceptron().fit(to_input(X), y)))
    assert model.coef_.shape[1] > 100
    expected = model.transform(to_input(X)) @ model.coef_.T + model.intercept_
    scores = model.decision_function(to_input(X))
    np.testing.assert_allclose(scores, expected, atol=1e-10)
    np.testing.assert_array_equal(model.decision_function(to_input(X[70:71])), scores[70:71])


def test_feature_names_state_when_the_features_are_1():
    X, y = make_quadrants(300, 2)
    X = pd.DataFrame(X.round(2), columns=["a", "b", "c"])
    model = AutoPerceptron().fit(X, y)
    features, names = model.transform(X).tocsc(), model.get_feature_names_out()
    checked = [
        j for j in range(3, len(names), 23) if "(" not in names[j] and "missing" not in names[j]
    ]
    assert len(checked) > 20
    for j in checked:
        np.testing.assert_array_equal(features[:, [j]].toarray()[:, 0], X.eval(names[j]), names[j])


def test_rows_of_weight_0_are_not_learned():
    X, y = make_quadrants(1200, 2)
    is_flipped = np.arange(1200) % 2 == 0
    model = AutoPerceptron().fit(X, np.where(is_flipped, 1 - y, y), sample_weight=1.0 * ~is_flipped)
    assert model.score(X, y) > 0.95


def test_extreme_values_spoil_nothing():
    X, y = make_quadrants(800, 2)
    X = np.column_stack([X, np.ones(800), np.full(800, np.nan), np.arange(800) == 5])
    X[0, 0], X[1, 2] = 1e100, -1e100
    assert AutoPerceptron().fit(X, y).score(X, y) > 0.95


def test_inspect_finds_the_planted_rule(customers):
    report = json.loads(run_command("inspect", customers / "model", "--json").stdout)
    assert report["rules"][0]["rule"] == "age > 52 and plan = basic"
    assert 3 < report["rules"][0]["weight"] < 6
    assert report["column_effects"][-1]["column"] == "noise"


@pytest.mark.parametrize("flags", [[], ["--top", "0"], ["--no-rules", "--top", "2"]])
def test_contributions_sum_to_the_score(customers, flags):
    inputs = customers / "model", customers / "rows.csv"
    explanations = list(
        map(json.loads, run_command("explain", *inputs, "--json", *flags).stdout.splitlines())
    )
    predictions = list(
        map(json.loads, run_command("predict", *inputs, "--json", "--scores").stdout.splitlines())
    )
    assert [each["label"] for each in explanations] == [each["label"] for each in predictions]
    expected = [each["scores"][0] for each in predictions]
    np.testing.assert_allclose(list(map(sum_contributions, explanations)), expected, atol=1e-9)
    names = {each["feature"] for row in explanations for each in row["contributions"]}
    assert ("age > 52 and plan = basic" in names) == ("--no-rules" not in flags)


def test_shares_without_rules_are_shapley_values():
    """On a full grid the columns are independent, so the mean over it is the expectation."""
    X = np.array(list(itertools.product(range(4), repeat=3)) * 8, float)
    model = AutoPerceptron().fit(X, (X[:, 0] > 1) ^ (X[:, 1] > X[:, 2]))
    grid, row = X[:64], X[29]
    scores = model.decision_function(grid)

    def compute_value(columns):
        return scores[(grid[:, columns] == row[columns]).all(axis=1)].mean()

    expected = np.zeros(3)
    for order in map(list, itertools.permutations(range(3))):
        for position, column in enumerate(order):
            expected[column] += (
                compute_value(order[: position + 1]) - compute_value(order[:position])
            ) / math.factorial(3)
    (explanation,) = model.explain([row], rules=False)
    values = [
        each["value"]
        for each in sorted(explanation["contributions"], key=lambda each: each["feature"])
    ]
    assert np.abs(expected).min() > 0.01
    np.testing.assert_allclose(values, expected, atol=1e-9)


def test_explains_words_categories_and_products():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    words = np.array(["refund", "delivery", "password"])[y]
    X = pd.DataFrame(
        {
            "message": [
                f"please help me with my {word} number {i}" for i, word in enumerate(words)
            ],
            "plan": rng.choice(["a", "b"], 300),
            "age": rng.normal(40, 9, 300),
        }
    )
    model = AutoPerceptron(cross=[("plan", "age")]).fit(X, y)
    for explanation, word, scores in zip(
        model.explain(X), words, model.decision_function(X), strict=True
    ):
        assert explanation["contributions"][0]["feature"] == f"message: {word}"
        assert sum_contributions(explanation) == pytest.approx(scores.max())


@pytest.mark.parametrize("kinds", ["nn", "cc", "nc"])
def test_cross_lets_a_linear_model_learn_xor(tmp_path, kinds):
    signs = np.random.default_rng(0).choice([-1, 1], (200, 2))
    columns = [
        signs[:, j] + 5.5 if kind == "n" else np.where(signs[:, j] > 0, "up", "down")
        for j, kind in enumerate(kinds)
    ]
    pd.DataFrame({"a": columns[0], "b": columns[1], "label": signs.prod(axis=1)}).to_csv(
        tmp_path / "xor.csv", index=False
    )
    train = "train", tmp_path / "xor.csv", "--algorithm", "averaged", "--test-size", "0.3", "--json"
    assert json.loads(run_command(*train).stdout)["test"]["accuracy"] < 0.85
    assert json.loads(run_command(*train, "--cross", "a,b").stdout)["test"]["accuracy"] == 1


def test_resuming_keeps_the_features_and_the_accuracy(customers):
    run_command(
        "train",
        customers / "rows.csv",
        "--resume",
        customers / "model",
        "-o",
        customers / "resumed",
    )
    before, after = (rosenblatt.load(customers / name) for name in ("model", "resumed"))
    X, y, _ = make_customers(3000, seed=2)
    assert after.coef_.shape == before.coef_.shape
    assert not np.array_equal(after.coef_, before.coef_)
    assert after.score(X, y) > before.score(X, y) - 0.02


def test_the_effect_curve_shows_the_step(customers):

    axes = plt.figure().subplots()
    plot.effect(
        rosenblatt.load(customers / "model"), make_customers(500)[0], "joined (hour)", ax=axes
    )
    hours, changes = axes.lines[0].get_xydata()[:-1].T  # NaN ends a path
    plt.close()
    assert list(hours) == list(range(24))
    assert changes[:6].min() - changes[6:].max() > 2.5
