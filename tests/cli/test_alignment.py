"""Each prediction belongs to its own row, and each cell to its own column."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rosenblatt
from support import (
    get_column_kinds,
    make_linear_data,
    run_command,
    run_command_json,
    train_on_frame,
)

RNG = np.random.default_rng(0)


def predict_scores(model, text, *options):
    output = run_command("predict", model, "-", "--scores", *options, input=text).stdout
    return np.array([line.split("\t")[1:] for line in output.splitlines()], float).squeeze()


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("empty_rows", [[0], [1, 3], [4], [0, 1, 2, 3, 4]])
def test_rows_of_missing_values_are_predicted(tmp_path, header, empty_rows):
    X, y = make_linear_data(features=3)
    frame = pd.DataFrame(X).add_prefix("x")
    model = train_on_frame(tmp_path, frame.assign(y=y))
    rows = frame[:5].copy()
    rows.iloc[empty_rows] = np.nan
    scores = predict_scores(model, rows.to_csv(index=False, header=header) + "\n")
    assert_allclose(scores, rosenblatt.load(model).decision_function(rows))


@pytest.mark.parametrize("empty", ['""', ""])
def test_empty_texts_are_predicted(tmp_path, empty):
    reviews = ["very good and fresh soup", "very bad and stale soup"] * 10
    model = train_on_frame(tmp_path, pd.DataFrame({"review": reviews, "y": [1, 0] * 10}))
    scores = predict_scores(model, f"review\ngood\n{empty}\nbad\n")
    assert_allclose(scores, rosenblatt.load(model).decision_function(["good", "", "bad"]))


def test_a_mostly_empty_first_row_is_no_title(tmp_path):
    X, y = make_linear_data(features=3)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    frame.insert(0, "colour", RNG.choice(["red", "blue"], len(y)))
    model = train_on_frame(tmp_path, frame)
    assert len(predict_scores(model, "red,,,\nblue,1,,\nred,1,2,3\n")) == 3


@pytest.mark.parametrize("index", [False, True])
def test_column_numbers_above_integers_are_a_header(tmp_path, index):
    X = RNG.integers(0, 9, (300, 3))
    frame = pd.DataFrame(np.c_[X, X[:, 0] > 4])
    frame.to_csv(tmp_path / "data", index=index)
    result = run_command_json("train", tmp_path / "data", "-o", tmp_path / "model")
    assert (result["rows"], result["classes"], result["features"]) == (300, [0, 1], 3)
    # Those names also occur as data.
    assert len(predict_scores(tmp_path / "model", "2,0,1\n5,5,5\n")) == 2
    assert len(predict_scores(tmp_path / "model", "0,1,2\n5,5,5\n6,6,6\n")) == 2


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("name", [None, "index", "Unnamed: 0"])
def test_a_repeated_index_is_no_feature(tmp_path, shuffled, name):
    X, y = make_linear_data(features=2)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    frame = pd.concat([part.reset_index(drop=True) for _, part in frame.groupby("y")])
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    kinds = get_column_kinds(frame.rename_axis(name).to_csv())
    assert list(kinds.values()) == ["identifier", "numeric", "numeric", "label"]


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("quote", ['"', ""])
def test_r_leaves_the_row_names_out_of_its_header(separator, quote):
    X, y = make_linear_data(rows=40, features=2)
    rows = [[f"{quote}{name}{quote}" for name in "aby"]]
    rows += [
        [f"{quote}{i + 1}{quote}", *map(str, X[i]), f"{quote}c{y[i]}{quote}"] for i in range(40)
    ]
    kinds = get_column_kinds("".join(separator.join(row) + "\n" for row in rows))
    assert kinds == {"column 1": "identifier", "a": "numeric", "b": "numeric", "y": "label"}


@pytest.mark.parametrize("last_feature", ["continuous", "like the label"])
@pytest.mark.parametrize("row_count", [30, 200])
def test_a_leading_index_does_not_shift_the_columns(tmp_path, last_feature, row_count):
    X, y = make_linear_data(features=3)
    if last_feature == "like the label":
        X[:, -1] = X[:, -1] > 0
    frame = pd.DataFrame(X).add_prefix("x")
    model = train_on_frame(tmp_path, frame.assign(y=y))
    loaded = rosenblatt.load(model)
    for rows in (frame[:row_count], frame.sample(row_count, random_state=0)):
        expected = loaded.decision_function(rows)
        assert_allclose(predict_scores(model, rows.to_csv(header=False)), expected)
        with pytest.warns(UserWarning, match="taken for an index"):
            assert_allclose(loaded.decision_function(rows.reset_index().to_numpy()), expected)
    labelled = frame.assign(y=y).to_csv(header=False, index=False)
    assert_allclose(predict_scores(model, labelled), loaded.decision_function(frame))


def test_an_extra_column_that_is_neither_index_nor_label_is_refused(trained):
    completed = run_command("predict", trained, "-", input="0.5,5.1,3.5,1.4,0.2\n", status=1)
    assert "unclear whether that is an index in column 1" in completed.stderr


def test_a_column_of_unseen_values_is_reported(tmp_path):
    frame = pd.DataFrame({"sex": ["male", "female"] * 20, "age": RNG.normal(size=40)})
    model = train_on_frame(tmp_path, frame.assign(y=[0, 1] * 20))
    recoded = frame.assign(sex=["M", "F"] * 20)
    message = "every value in the column 'sex' is unseen"
    assert message in run_command("predict", model, "-", input=recoded.to_csv()).stderr
    assert not run_command("predict", model, "-", input=frame.to_csv()).stderr
    with pytest.warns(UserWarning, match=message):
        rosenblatt.load(model).predict(recoded)


@pytest.mark.parametrize(
    ("values", "options", "dialect"),
    [
        (["Wood", "None", "Stone"], [], {}),
        (["Wood", "None", "Stone", ""], [], {}),
        (["1,5", "2,50", "3"], ["--categorical", "kind"], {"sep": ";", "decimal": ","}),
        (["1.50", "2.0", "0.00001"], ["--categorical", "kind"], {}),
        (["TRUE", "FALSE", ""], [], {}),
        (["007", "012", "100"], [], {}),
    ],
)
@pytest.mark.parametrize("labels", [("FALSE", "TRUE"), ("None", "some"), ("01", "02")])
def test_a_dataframe_gives_the_commands_predictions(tmp_path, values, options, dialect, labels):
    rng = np.random.default_rng(0)
    codes, x = rng.integers(0, len(values), 200), rng.normal(size=200)
    frame = pd.DataFrame({"kind": np.take(values, codes), "x": x})
    frame["y"] = np.take(labels, (x + 2 * (codes % 2) > 1).astype(int))
    data, model = tmp_path / "data", tmp_path / "model"
    frame.to_csv(data, index=False, **dialect)
    run_command("train", data, "-o", model, *options)
    loaded, frame = rosenblatt.load(model), pd.read_csv(data, **dialect)
    with warnings.catch_warnings(action="error"):
        assert_allclose(loaded.decision_function(frame), predict_scores(model, data.read_text()))
    assert (
        loaded.score(frame, frame.y) == run_command_json("evaluate", model, data)["accuracy"] > 0.9
    )
    if labels[0] == "FALSE":
        assert_array_equal(loaded.classes_, np.array([False, True]), strict=True)
        loaded.save(model)
        assert set(run_command("predict", model, data).stdout.split()) == set(labels)


def test_none_that_differs_from_missing_is_reported_for_a_dataframe(tmp_path):
    frame = pd.DataFrame({"kind": ["None", "", "Wood"] * 30, "x": 1, "y": [1, 0, 0] * 30})
    model = train_on_frame(tmp_path, frame)
    assert run_command_json("evaluate", model, tmp_path / "train.csv")["accuracy"] == 1
    with pytest.warns(UserWarning, match="keep_default_na=False"):
        rosenblatt.load(model).predict(pd.read_csv(tmp_path / "train.csv"))
