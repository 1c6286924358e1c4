"""Models and pickles from released versions still load. Never regenerate a fixture."""

import json
import pickle
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import rosenblatt
from support import run_command

FIXTURES = Path(__file__).parents[1] / "fixtures"
MODELS = json.loads((FIXTURES / "scores.json").read_text())
PICKLES = json.loads((FIXTURES / "pickles.json").read_text())


@pytest.mark.parametrize("name", MODELS)
def test_a_released_model_still_predicts_and_resumes(name, tmp_path):
    def predict_scores(path):
        lines = run_command("predict", path, FIXTURES / "rows.csv", "--scores", "--json").stdout
        return [json.loads(line)["scores"] for line in lines.splitlines()]

    assert_allclose(predict_scores(FIXTURES / name), MODELS[name]["saved"], atol=1e-9)
    run_command(
        "train", FIXTURES / "rows.csv", "--resume", FIXTURES / name, "-o", tmp_path / "model"
    )
    # Logistic, SVM and MLP use Eigen, whose rounding depends on the processor.
    tolerance = 0.05 if name.endswith(("logistic.model", "svm.model", "mlp.model")) else 1e-9
    assert_allclose(predict_scores(tmp_path / "model"), MODELS[name]["resumed"], atol=tolerance)
    assert rosenblatt.load(FIXTURES / name).classes_.tolist() == ["maybe", "no", "yes"]


@pytest.mark.parametrize("name", PICKLES["scores"])
def test_a_released_pickle_still_predicts(name):
    if "dask" in name:
        pytest.importorskip("dask")
    model = pickle.loads((FIXTURES / name).read_bytes())
    assert_allclose(model.decision_function(PICKLES["rows"]), PICKLES["scores"][name], atol=1e-9)
    assert model.n_updates_ == model.history_["updates"].sum() > 0


def test_every_estimator_has_both_fixtures():
    class_names = {name for name in rosenblatt.__all__ if name[0].isupper()}
    class_names.remove("AutoPerceptron")  # no released version has it
    assert {type(rosenblatt.load(FIXTURES / name)).__name__ for name in MODELS} == class_names
    assert {f"format-1-{class_name}.pickle" for class_name in class_names} <= set(PICKLES["scores"])


INPUTS = FIXTURES / "format-1-inputs"
PREDICTIONS = json.loads((INPUTS / "expected.json").read_text())


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_released_model_of_each_input_format_predicts_the_same(name, tmp_path):
    expected = PREDICTIONS[name]
    rosenblatt.load(INPUTS / name).save(tmp_path / "resaved")
    for path in (INPUTS / name, tmp_path / "resaved"):
        for field in ("scores", "probabilities"):
            output = run_command("predict", path, INPUTS / expected["data"], f"--{field}", "--json")
            rows = [json.loads(line) for line in output.stdout.splitlines()]
            assert [row["label"] for row in rows] == expected["labels"]
            assert_allclose([row[field] for row in rows], expected[field], atol=1e-12)


def test_a_released_unfinished_stream_resumes(tmp_path):
    lines = (INPUTS / "libsvm.txt").read_text().splitlines(keepends=True)
    options = ["--stream", "--resume", INPUTS / "unfinished-stream.model", "-o", tmp_path / "model"]
    run_command("train", "-", *options, input="".join(lines[15:]))
    assert rosenblatt.load(tmp_path / "model").t_ == len(lines) + 1


def test_a_released_pickle_of_a_table_model_predicts_the_same():
    model = pickle.loads((INPUTS / "table.pickle").read_bytes())
    lines = (INPUTS / "table.csv").read_text().splitlines()[1:]
    assert_allclose(model.decision_function(lines)[:, None], PREDICTIONS["table.model"]["scores"])
