"""Each command on rows that have lists of labels."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

from support import run_command, run_command_json

NAMES = np.array(["a", "b", "c", "d"])
SEPARATOR = ("--label-separator", "|")


def make_label_lists(rows, noise=1.0, label_count=4):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 6)).round(3)
    scores = X @ rng.normal(size=(6, label_count)) + noise * rng.normal(size=(rows, label_count))
    return X, scores > 0.5


def write_label_lists(path, X, Y):
    tags = ["|".join(NAMES[: len(row)][row]) for row in Y]
    pd.DataFrame(X).add_prefix("x").assign(tags=tags).to_csv(path, index=False)
    return path


def predict_indicators(model, data, *options):
    lines = run_command("predict", model, data, *options).stdout.splitlines()
    return np.array([np.isin(NAMES, line.split("|")) for line in lines])


@pytest.fixture
def tagged(tmp_path):
    return write_label_lists(tmp_path / "tagged.csv", *make_label_lists(300))


@pytest.mark.parametrize("label_count", [2, 4])
def test_metrics_are_scikit_learns(tmp_path, model, label_count):
    X, Y = make_label_lists(400, label_count=label_count)
    data = write_label_lists(tmp_path / "data.csv", X, Y)
    run_command("train", data, "-o", model, *SEPARATOR)
    lines = run_command("predict", model, data, "--json", "--probabilities").stdout.splitlines()
    rows = pd.DataFrame(map(json.loads, lines))
    probabilities = np.stack(rows["probabilities"])
    predicted = predict_indicators(model, data)[:, :label_count]
    assert rows["labels"].tolist() == [NAMES[:label_count][row].tolist() for row in predicted]

    found = run_command_json("evaluate", model, data)
    expected = {
        "accuracy": metrics.accuracy_score(Y, predicted),
        "micro_f1": metrics.f1_score(Y, predicted, average="micro"),
        "macro_f1": metrics.f1_score(Y, predicted, average="macro"),
        "precision_at_1": Y[np.arange(len(Y)), probabilities.argmax(axis=1)].mean(),
        "log_loss": metrics.log_loss(Y.ravel(), probabilities.ravel()),
        "average_precision": metrics.average_precision_score(Y, probabilities),
        "roc_auc": metrics.roc_auc_score(Y, probabilities),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)

    strict = predict_indicators(model, data, "--threshold", 0.9)[:, :label_count]
    assert_array_equal(strict, probabilities >= 0.9)
    found = run_command_json("evaluate", model, data, "--threshold", 0.9)
    assert_allclose(found["micro_f1"], metrics.f1_score(Y, strict, average="micro"))


@pytest.mark.parametrize("metric", ["precision", "recall"])
def test_a_chosen_threshold_meets_its_target_on_new_rows(tmp_path, model, metric):
    X, Y = make_label_lists(4000, noise=2)
    training = write_label_lists(tmp_path / "train.csv", X[:2000], Y[:2000])
    run_command("train", training, "-o", model, *SEPARATOR, "--threshold", f"{metric}=0.9")
    predicted = predict_indicators(model, write_label_lists(tmp_path / "t", X[2000:], Y[2000:]))
    found = getattr(metrics, f"{metric}_score")(Y[2000:], predicted, average="micro")
    assert abs(found - 0.9) < 0.03


def test_validation_reports_the_multilabel_metrics(tagged):
    assert run_command_json("cv", tagged, *SEPARATOR)["micro_f1"] > 0.75
    assert "Micro-F1" in run_command("cv", tagged, *SEPARATOR, "--time", "x0").stdout
    held_out = run_command_json("train", tagged, *SEPARATOR, "--test-size", 0.25)["test"]
    assert held_out["rows"] == 75
    assert held_out["micro_f1"] > 0.75
    tuned = run_command_json("tune", tagged, *SEPARATOR, "--grid", "max_iter=1,10")
    assert tuned["metric"] == "micro_f1"
    assert tuned["micro_f1"] == max(result["micro_f1"] for result in tuned["results"])


def test_the_other_commands_work_or_refuse(tagged, model):
    for command in ("probe", "compare"):
        completed = run_command(command, tagged, *SEPARATOR, status=1)
        assert f"{command} needs one label a row" in completed.stderr
    assert run_command_json("probe", tagged, *SEPARATOR, "--positive", "a")["rows"] == 300
    run_command("train", tagged, "-o", model, *SEPARATOR)
    for kind in ("regions", "boundary", "confusion", "coverage"):
        completed = run_command("plot", model, tagged, "--kind", kind, "-o", "-", status=2)
        assert "multi-label model" in completed.stderr
    for kind in ("mistakes", "loss", "weights", "calibration", "precision-recall"):
        assert "<path" in run_command("plot", model, tagged, "--kind", kind, "-o", "-").stdout


def test_audit_finds_added_and_removed_labels(tmp_path):
    X, Y = make_label_lists(500, noise=0)
    rng = np.random.default_rng(1)
    changed, noisy = rng.choice(500, 20, replace=False), Y.copy()
    noisy[changed, rng.integers(4, size=20)] ^= True
    data = write_label_lists(tmp_path / "data.csv", X, noisy)
    rows = run_command_json("audit", data, *SEPARATOR, "--top", 20)["rows"]
    assert all(row["label"] == NAMES[noisy[row["row"] - 1]].tolist() for row in rows)
    assert sum(row["suggested_label"] == NAMES[Y[row["row"] - 1]].tolist() for row in rows) >= 14
