"""predict, evaluate and inspect."""

import io
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file

import rosenblatt
from support import COMMAND, make_linear_data, run_command, run_command_json, write_csv


def read_predictions(*arguments, **options):
    text = run_command("predict", *arguments, **options).stdout
    return pd.read_csv(io.StringIO(text), sep="\t", header=None)


@pytest.mark.parametrize("classes", [2, 4])
def test_metrics_are_scikit_learns(tmp_path, model, classes):
    X, y = make_linear_data(classes=classes, noise=3)
    X = X.round()  # so that scores tie
    estimator = rosenblatt.Perceptron().fit(X, y)
    estimator.save(model)
    found = run_command_json("evaluate", model, write_csv(tmp_path / "data.csv", X, y))
    predicted, scores = estimator.predict(X), estimator.decision_function(X)
    assert found["accuracy"] == metrics.accuracy_score(y, predicted)
    assert found["baseline"] == np.bincount(y).max() / len(y)
    assert found["confusion"] == metrics.confusion_matrix(y, predicted).tolist()
    assert_allclose(found["balanced_accuracy"], metrics.balanced_accuracy_score(y, predicted))
    assert_allclose(
        found["roc_auc"], metrics.roc_auc_score(y if classes == 2 else np.eye(classes)[y], scores)
    )
    per_class = pd.DataFrame(found["per_class"])[["precision", "recall", "f1", "support"]]
    assert_allclose(per_class.T, metrics.precision_recall_fscore_support(y, predicted))


@pytest.mark.parametrize(
    "name", ["Perceptron", "AveragedPerceptron", "VotedPerceptron", "KernelPerceptron"]
)
def test_a_model_from_python_reads_any_format(tmp_path, model, name):
    X, y = make_linear_data(classes=3, density=0.7)
    estimator = getattr(rosenblatt, name)().fit(X, y)
    estimator.save(model)
    dump_svmlight_file(X, y, str(tmp_path / "svm"), zero_based=False)
    for data in (write_csv(tmp_path / "a", X), write_csv(tmp_path / "b", X, y), tmp_path / "svm"):
        found = read_predictions(model, data, "--scores")
        assert_array_equal(found[0], estimator.predict(X))
        assert_allclose(found.iloc[:, 1:], estimator.decision_function(X), atol=1e-9)
    assert (
        "the value is missing"
        in run_command("predict", model, "-", input="1,2,?,4,5,6,7,8,9,0\n", status=1).stderr
    )


def test_columns_are_matched_by_name(iris, trained, tmp_path):
    frame = pd.read_csv(iris)
    expected = run_command("predict", trained, iris, "--scores").stdout
    other = frame.drop(columns="species").assign(note="x").rename(columns=str.upper).iloc[:, ::-1]
    assert (
        run_command(
            "predict", trained, "-", "--scores", input=other.to_csv(sep=";", decimal=",")
        ).stdout
        == expected
    )
    assert (
        "no label column"
        in run_command("evaluate", trained, "-", input=other.to_csv(), status=1).stderr
    )
    lacking = run_command("predict", trained, "-", input=frame.iloc[:, 1:].to_csv(), status=1)
    assert "no column 'sepal length (cm)'" in lacking.stderr
    assert (
        "the rows have 3 columns"
        in run_command("predict", trained, "-", input="1,2,3\n", status=1).stderr
    )
    assert run_command("predict", trained, "-", input="5,3.5,1.4,\n").stdout == "setosa\n"


def test_labels_are_matched_or_reported(iris, trained):
    text, accuracy = iris.read_text(), run_command_json("evaluate", trained, iris)["accuracy"]
    assert (
        run_command_json("evaluate", trained, "-", input=text.replace("setosa", "Setosa."))[
            "accuracy"
        ]
        == accuracy
    )
    renamed = run_command("evaluate", trained, "-", input=text.replace("setosa", "rose"))
    assert "50 of the 150 rows have a label that the model does not know" in renamed.stderr
    assert (
        "does not know"
        in run_command("evaluate", trained, "-", input="1,2,3,4,rose\n", status=1).stderr
    )


@pytest.mark.parametrize(
    "options", ["", "--stream", "--algorithm voted --max-iter 1 --probabilities"]
)
@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_calibrated_and_agree_with_the_label(tmp_path, model, options, classes):
    X, y = make_linear_data(rows=8000, classes=classes, noise=3)
    run_command(
        "train", write_csv(tmp_path / "train", X[:4000], y[:4000]), "-o", model, *options.split()
    )
    found = read_predictions(model, write_csv(tmp_path / "test", X[4000:]), "--probabilities")
    probabilities = found.iloc[:, 1:].to_numpy()
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(probabilities.argmax(axis=1), found[0])
    assert abs(probabilities.max(axis=1).mean() - (found[0] == y[4000:]).mean()) < 0.04


def test_calibration_uses_held_out_rows(tmp_path, model):
    X, y = make_linear_data(rows=400, features=300, noise=1e6)
    run_command("train", write_csv(tmp_path / "train", X[:200], y[:200]), "-o", model)
    assert run_command_json("evaluate", model, tmp_path / "train")["accuracy"] > 0.9
    assert (
        read_predictions(model, write_csv(tmp_path / "test", X[200:]), "--probabilities")[[1, 2]]
        .max(axis=1)
        .mean()
        < 0.62
    )


def test_top_lists_the_best_first(iris, trained):
    classes = np.array(["setosa", "versicolor", "virginica"])
    probabilities = read_predictions(trained, iris, "--probabilities").iloc[:, 1:].to_numpy()
    top = read_predictions(trained, iris, "--top", 2, "--probabilities")
    assert_array_equal(top[[0, 2]], classes[np.argsort(-probabilities)[:, :2]])
    assert_array_equal(top[[1, 3]], -np.sort(-probabilities)[:, :2])
    assert read_predictions(trained, iris, "--top", 9).shape == (150, 3)
    first = json.loads(
        run_command("predict", trained, iris, "--json", "--probabilities").stdout.splitlines()[0]
    )
    assert first == {"label": "setosa", "probabilities": pytest.approx(probabilities[0].tolist())}


def test_a_skipped_line_keeps_the_output_aligned(trained):
    completed = run_command(
        "predict", trained, "-", "--skip-bad-lines", input="5,3.5,1.4,0.2\n5,x,1,1\n7,3,6.5,2.3\n"
    )
    assert completed.stdout == "setosa\n\nvirginica\n"
    assert "Skipped 1 bad line" in completed.stderr


def test_each_line_from_a_pipe_is_predicted_before_the_next(trained):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(["timeout", "60", COMMAND, "predict", trained, "-"], **pipes) as process:
        for line, expected_label in [("5,3.5,1.4,0.2", "setosa"), ("7,3,6.5,2.3", "virginica")] * 2:
            print(line, file=process.stdin)
            assert process.stdout.readline() == expected_label + "\n"
    assert process.returncode == 0


def test_inspect_shows_users_text_as_text(tmp_path, model):
    (tmp_path / "data").write_text("a\x1b[2J,b,label\n1,2,\x1b]0;x\n2,1,q\n")
    outputs = [
        run_command("train", tmp_path / "data", "-o", model),
        run_command("inspect", model),
        run_command("predict", model, tmp_path / "data"),
    ]
    assert not any("\x1b" in completed.stdout + completed.stderr for completed in outputs)
    assert run_command_json("inspect", model)["features"] == ["a\x1b[2J", "b"]


def test_scores_that_overflow_can_still_be_evaluated(tmp_path, model):
    data = write_csv(tmp_path / "data", [[-1], [0], [1]], ["a", "b", "c"])
    run_command("train", data, "-o", model)
    overflowing = rosenblatt.load(model)
    overflowing.coef_, overflowing.intercept_ = np.full((3, 1), 1e308), np.zeros(3)
    overflowing.save(model)
    write_csv(data, [[9], [9], [9]], ["a", "b", "c"])
    assert run_command_json("evaluate", model, data, timeout=60)["roc_auc"] == 0.5
