"""Thresholds, kept columns, and the metrics that need probabilities."""

import csv
import io
import json
import xml.etree.ElementTree as ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

from support import make_linear_data, run_command, run_command_json, write_csv

AVERAGED = ("--algorithm", "averaged")


def predict_json(*arguments, **options):
    output = run_command("predict", *arguments, "--json", **options).stdout
    return [json.loads(line) for line in output.splitlines()]


def predict_probabilities(model, data):
    return np.array([row["probabilities"] for row in predict_json(model, data, "--probabilities")])


def predict_csv(*arguments, **options):
    return list(csv.reader(io.StringIO(run_command("predict", *arguments, **options).stdout)))


def train_on_half(directory, classes, *options, rows=1200):
    """Return the model, the other half of the rows, and their labels."""
    X, y = make_linear_data(rows=rows, features=5, classes=classes, noise=2)
    half = rows // 2
    training = write_csv(directory / "train.csv", X[:half].round(3), y[:half])
    run_command("train", training, "-o", directory / "model", *AVERAGED, *options)
    test = write_csv(directory / "test.csv", X[half:].round(3), y[half:])
    return directory / "model", test, y[half:]


@pytest.mark.parametrize("classes", [2, 4])
def test_probability_metrics_are_scikit_learns(tmp_path, classes):
    model, test, y = train_on_half(tmp_path, classes)
    test.write_text(test.read_text() * 2)  # so that scores tie
    y = np.tile(y, 2)
    probabilities = predict_probabilities(model, test)
    found = run_command_json("evaluate", model, test)
    assert_allclose(found["log_loss"], metrics.log_loss(y, probabilities))
    ranked = probabilities[:, 1] if classes == 2 else probabilities
    assert_allclose(found["average_precision"], metrics.average_precision_score(y, ranked))
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    assert_allclose(found["macro_f1"], metrics.f1_score(y, predicted, average="macro"))

    assert len(found["coverage_curve"]) > 90
    for point in found["coverage_curve"]:
        is_covered = confidence >= point["threshold"]
        assert_allclose(point["coverage"], is_covered.mean())
        assert_allclose(point["accuracy"], (predicted == y)[is_covered].mean())
    outcomes, binned = (y, ranked) if classes == 2 else (predicted == y, confidence)
    bins = pd.DataFrame({"probability": binned, "frequency": outcomes})
    expected = bins.groupby(np.minimum(binned * 10, 9).astype(int)).mean()
    assert_allclose(pd.DataFrame(found["calibration"])[expected.columns], expected)


def test_a_binary_threshold_moves_the_decision(tmp_path):
    model, test, y = train_on_half(tmp_path, 2)
    expected = (predict_probabilities(model, test)[:, 1] >= 0.8).astype(int)
    for options in ([], ["--probabilities"], ["--scores"], ["--top", 2]):
        rows = predict_json(model, test, "--threshold", 0.8, *options)
        assert_array_equal([row["label"] for row in rows], expected)
    found = run_command_json("evaluate", model, test, "--threshold", 0.8)
    assert found["confusion"] == metrics.confusion_matrix(y, expected).tolist()

    train_on_half(tmp_path, 2, "--threshold", 0.8)
    assert run_command("predict", model, test).stdout.split() == list(map(str, expected))
    assert run_command_json("evaluate", model, test) == found
    assert "Threshold: 0.8; a row is '1'" in run_command("inspect", model).stdout


def test_more_classes_abstain_with_one_line_a_row(tmp_path):
    model, test, y = train_on_half(tmp_path, 4)
    probabilities = predict_probabilities(model, test)
    expected = np.where(probabilities.max(axis=1) >= 0.7, probabilities.argmax(axis=1), -1)
    assert 0.2 < (expected < 0).mean() < 0.8
    for options in ([], ["--probabilities"], ["--top", 3]):
        lines = run_command("predict", model, test, "--threshold", 0.7, *options).stdout
        assert_array_equal(
            [int(line.split("\t")[0] or -1) for line in lines.splitlines()], expected
        )
    rows = predict_json(model, test, "--threshold", 0.7)
    assert_array_equal([row["label"] is None for row in rows], expected < 0)
    tops = [row["top"] for row in predict_json(model, test, "--threshold", 0.2, "--top", 4)]
    assert_array_equal(list(map(len, tops)), (probabilities >= 0.2).sum(axis=1))

    found = run_command_json("evaluate", model, test, "--threshold", 0.7)
    assert_allclose(found["coverage"], (expected >= 0).mean())
    assert_allclose(found["accuracy"], (expected == y).mean())
    assert_allclose(found["covered_accuracy"], (expected == y)[expected >= 0].mean())
    per_class = pd.DataFrame(found["per_class"])[["precision", "recall", "f1", "support"]]
    assert_allclose(
        per_class.T, metrics.precision_recall_fscore_support(y, expected, labels=range(4))
    )


@pytest.mark.parametrize(("metric", "target"), [("precision", 0.9), ("recall", 0.95)])
def test_a_chosen_threshold_meets_its_target_on_new_rows(tmp_path, metric, target):
    options = ("--threshold", f"{metric}={target}", "--positive", 2)
    model, test, _ = train_on_half(tmp_path, 3, *options, rows=8000)
    assert abs(run_command_json("evaluate", model, test)["per_class"][1][metric] - target) < 0.03
    unmoved = run_command_json("evaluate", model, test, "--threshold", 0.5)
    assert unmoved["per_class"][1][metric] < target - 0.05


def test_the_f1_threshold_is_near_the_best(tmp_path):
    model, test, y = train_on_half(tmp_path, 8, "--threshold", "f1", "--positive", 2, rows=8000)
    probabilities = predict_probabilities(model, test)[:, 1]
    precision, recall, _ = metrics.precision_recall_curve(y == 2, probabilities)
    best = (2 * precision * recall / (precision + recall + 1e-12)).max()
    assert run_command_json("evaluate", model, test)["per_class"][1]["f1"] > best - 0.025
    assert metrics.f1_score(y == 2, probabilities >= 0.5) < best - 0.025


def test_a_precision_target_with_more_classes_abstains(tmp_path):
    model, test, _ = train_on_half(tmp_path, 4, "--threshold", "precision=0.85", rows=8000)
    found = run_command_json("evaluate", model, test)
    assert abs(found["covered_accuracy"] - 0.85) < 0.03
    assert found["precision_at_1"] < 0.75


def test_a_threshold_is_chosen_on_held_out_rows(tmp_path, model):
    X, y = make_linear_data(rows=200, features=300, noise=1e6)  # memorised, but not predictable
    data = write_csv(tmp_path / "data", X.round(2), y)
    arguments = ("train", data, "-o", model, *AVERAGED, "--threshold", "precision=0.95")
    assert "no --threshold reaches a precision of 0.95" in run_command(*arguments, status=1).stderr
    assert not model.exists()


def test_cv_applies_the_threshold(iris):
    found = run_command_json("cv", iris, *AVERAGED, "--threshold", 0.9)
    assert 0 < found["accuracy"] <= found["coverage"] < 1
    assert "Coverage" in run_command("cv", iris, *AVERAGED, "--threshold", 0.9).stdout


def test_unusable_thresholds_and_sizes_are_refused(iris, trained):
    for value in ("1.5", "nan"):
        completed = run_command("predict", trained, iris, "--threshold", value, status=2)
        assert "from 0 to 1" in completed.stderr
    for mode in (["--stream"], ["--resume", trained]):
        for flag, value in (("--threshold", 0.6), ("--max-model-size", "1MB")):
            completed = run_command("train", iris, *mode, flag, value, status=2)
            assert f"{mode[0]} cannot be used with {flag}" in completed.stderr
    run_command("train", iris, "--threshold", 0.6, "--no-probabilities", status=2)
    run_command("train", iris, "--resume", trained, "--cross", "1,2", status=2)
    run_command("train", iris, "-o", trained, "--algorithm", "perceptron")
    completed = run_command("evaluate", trained, iris, "--threshold", 0.5, status=2)
    assert "trained with --probabilities" in completed.stderr


def test_tune_ranks_by_the_lowest_log_loss(iris):
    grid = ("--algorithm", "svm", "--grid", "C=1e-6,1")
    for metric, select_best in (("log_loss", min), ("average_precision", max)):
        found = run_command_json("tune", iris, *grid, "--metric", metric)
        values = [result[metric] for result in found["results"]]
        assert values[0] != values[1]
        assert found[metric] == select_best(values)


def test_many_classes_list_the_most_confused_pairs(tmp_path):
    model, test, _ = train_on_half(tmp_path, 25)
    found = run_command_json("evaluate", model, test)
    errors = np.array(found["confusion"]) * (1 - np.eye(25, dtype=int))
    pairs = found["most_confused"]
    assert [pair["rows"] for pair in pairs] == sorted(errors.flat, reverse=True)[:20]
    assert all(errors[int(pair["label"]), int(pair["predicted"])] == pair["rows"] for pair in pairs)
    text = run_command("evaluate", model, test).stdout
    assert "Most confused pairs" in text
    assert "True \\ predicted" not in text


def test_evaluate_and_plot_draw_the_same_curves(tmp_path, model):
    X, y = make_linear_data(noise=2)
    data = write_csv(tmp_path / "data", X, np.array(["<a>", "<b>&"])[y])
    run_command("train", data, "-o", model, *AVERAGED)
    run_command("evaluate", model, data, "--plots", tmp_path / "new/plots")
    for kind in ("calibration", "precision-recall", "coverage"):
        svg = run_command("plot", model, data, "--kind", kind, "-o", "-").stdout
        assert (tmp_path / f"new/plots/{kind}.svg").read_text() == svg
        text = "".join(ElementTree.fromstring(svg).itertext())
        assert ("'<b>&'" in text) == (kind != "coverage")
    completed = run_command("plot", model, data, "--kind", "effect", "-o", "-", status=2)
    assert "--features with one column" in completed.stderr


@pytest.fixture
def signs(tmp_path, model):
    """A model that labels a row by the sign of x."""
    rows = "".join(f"{x},{'=high' if x > 0 else 'low'}\n" for x in (-3, -2, -1, 1, 2, 3) * 3)
    run_command("train", "-", "-o", model, *AVERAGED, input="x,y\n" + rows)
    return model


def test_kept_cells_stay_text_in_a_spreadsheet(signs):
    unchanged = ["A-17", "007", "-1", "+2.5", "-1e-3", "-1,5", 'a,"b"', "two\nlines", "张三", ""]
    formulas = ["=1+1", "+A1", "-1+1", "@SUM(A1)", "-inf", "-", '=HYPERLINK("a","b")', " =1"]
    data = pd.DataFrame({"id": unchanged + formulas, "x": -2}).to_csv(index=False, quoting=1)
    header, *rows = predict_csv(signs, "-", "--keep-columns", "id,x", input=data)
    assert header == ["id", "x", "prediction"]
    assert [row[0] for row in rows[: len(unchanged)]] == unchanged
    assert [row[0][0] + row[0][1:].strip() for row in rows[len(unchanged) :]] == [
        "'" + formula.strip() for formula in formulas
    ]
    assert {tuple(row[1:]) for row in rows} == {("-2", "low")}
    first = predict_json(signs, "-", "--keep-columns", "id", input="id,x\n=1+1,2\n")[0]
    assert first == {"columns": {"id": "=1+1"}, "label": "=high"}


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ("--scores", "prediction_ score"),
        ("--probabilities", "prediction_ probability_=high probability_low"),
        ("--top 5", "prediction_1 prediction_2"),
        ("--top 2 --scores --threshold 0.5", "prediction_1 score_1 prediction_2 score_2"),
    ],
)
def test_csv_has_the_plain_fields_under_a_header(signs, options, columns):
    arguments = (signs, "-", "--skip-bad-lines", *options.split())
    data = "prediction,x\na,-2\nb,oops\nc,3\n"
    header, *rows = predict_csv(*arguments, "--keep-columns", "prediction", input=data)
    assert header == ["prediction", *columns.split()]
    assert [row[0] for row in rows] == ["a", "", "c"]
    assert {len(row) for row in rows} == {len(header)}
    plain = run_command("predict", *arguments, input=data).stdout.replace("=", "'=")
    assert ["\t".join(row[1:]).rstrip("\t") for row in rows] == plain.splitlines()
