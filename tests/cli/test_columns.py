"""What each column and label is taken for, with no options."""

import gzip
import struct
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rosenblatt
from support import get_column_kinds, run_command, run_command_json, train_on_frame

ROW_COUNT = 400
AVERAGED = ("--algorithm", "averaged")
AMOUNTS, NOISE = np.random.default_rng(0).normal(size=(2, ROW_COUNT)).round(3)
AMOUNTS = (AMOUNTS * 2000).round(2)


def make_csv(values, labels, **options):
    return pd.DataFrame({"value": values, "x": NOISE, "y": labels}).to_csv(index=False, **options)


def score_folds(text, *options):
    return run_command_json("cv", "-", *options, input=text)["folds"]


def cross_validate(text, *options):
    return run_command_json("cv", "-", *options, input=text)["accuracy"]


def swap_marks(text):
    return text.translate(str.maketrans(".,", ",."))


@pytest.mark.parametrize(
    "write",
    [
        lambda amount: "R$ " + swap_marks(f"{amount:,.2f}"),
        lambda amount: swap_marks(f"{amount:,.2f}") + "\u00a0zł",
        lambda amount: f"{amount:.2f} kr",
        lambda amount: f"{amount}kg",
        lambda amount: f"{amount} m2",
        lambda amount: f"USD {amount:,.2f}",
        lambda amount: f"({-amount} km/h)" if amount < 0 else f"{amount} km/h",
        lambda amount: f"-₹{-amount}" if amount < 0 else f"₹{amount}",
    ],
)
def test_amounts_with_a_unit_are_numbers(tmp_path, write):
    labels = (AMOUNTS > 0).astype(int)
    frame = pd.DataFrame({"value": list(map(write, AMOUNTS)), "x": NOISE, "y": labels})
    model = rosenblatt.load(train_on_frame(tmp_path, frame, *AVERAGED))
    expected = rosenblatt.AveragedPerceptron().fit(np.c_[AMOUNTS, NOISE], labels)
    assert_array_equal(model.coef_, expected.coef_)
    assert_array_equal(model.predict(frame), expected.predict(np.c_[AMOUNTS, NOISE]))
    with pytest.raises(ValueError, match="does not have the column's unit"):
        model.predict(frame.assign(value="3 lb"))


@pytest.mark.parametrize("cell", ["#DIV/0!", "about 12.5"])
def test_one_cell_does_not_give_a_column_a_unit(cell):
    text = make_csv([cell, *AMOUNTS[1:]], AMOUNTS > 0)
    assert f"{cell}' is not a number" in run_command("train", "-", input=text, status=1).stderr


def test_magnitudes_multiply(tmp_path):
    frame = pd.DataFrame({"views": ["947", "1.5k", "2M", "12K"] * 10 + list(map(str, range(30)))})
    numbers = np.array([947, 1500, 2e6, 12_000] * 10 + list(range(30)))[:, None]
    model = rosenblatt.load(train_on_frame(tmp_path, frame.assign(y=numbers > 1000)))
    assert_array_equal(model.decision_function(frame), model.decision_function(numbers))


def test_mixed_units_are_reported():
    values = [f"{amount} {'kg' if i % 2 else 'g'}" for i, amount in enumerate(AMOUNTS)]
    assert "several units" in run_command("train", "-", input=make_csv(values, NOISE > 0)).stderr


@pytest.mark.parametrize("separator", [";", ","])
def test_thousands_separators_are_not_decimal_points(tmp_path, model, separator):
    amounts = np.random.default_rng(0).integers(600, 1500, ROW_COUNT)
    frame = pd.DataFrame({"value": [swap_marks(f"{a:,}") for a in amounts], "y": amounts > 1000})
    frame.to_csv(tmp_path / "data", sep=separator, index=False)
    run_command("train", tmp_path / "data", "-o", model)
    expected = rosenblatt.AveragedPerceptron().fit(amounts[:, None], frame.y)
    assert_array_equal(rosenblatt.load(model).coef_, expected.coef_)
    assert (
        run_command("predict", model, "-", input=f"value{separator}y\n1.256{separator}\n").stdout
        == "True\n"
    )


@pytest.mark.parametrize(
    "date_format",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S.%f+00:00",
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%y %I:%M:%S %p",
        "%d.%m.%Y %H:%M:%S",
        "%b %d, %Y %H:%M:%S",
        "%a, %d %b %Y %H:%M:%S GMT",
    ],
)
def test_timestamps_are_numbers_of_days(tmp_path, date_format):
    seconds = np.random.default_rng(0).integers(1_700_000_000, 1_720_000_000, ROW_COUNT)
    times = pd.to_datetime(seconds, unit="s")
    frame = pd.DataFrame({"when": times.strftime(date_format), "x": NOISE, "y": seconds > 1.71e9})
    model = rosenblatt.load(train_on_frame(tmp_path, frame, *AVERAGED))
    X = np.c_[seconds / 86400, NOISE]
    expected = rosenblatt.AveragedPerceptron().fit(X, frame.y).decision_function(X)
    assert_allclose(model.decision_function(frame), expected, atol=1e-6)
    assert_allclose(model.decision_function(frame.assign(when=times)), expected, atol=1e-6)
    resaved = frame.assign(when=times.strftime("%d %b %Y %H:%M:%S")).to_csv()
    assert (
        run_command("predict", tmp_path / "model", "-", input=resaved).stdout.split()
        == (expected > 0).astype(str).tolist()
    )
    # A trend is not extrapolated.
    later = [model.decision_function(frame.assign(when=f"{year}-01-01")) for year in (2030, 2090)]
    assert_array_equal(*later)


def test_dates_with_an_unclear_order_are_reported():
    rng = np.random.default_rng(0)
    dates = [f"{a:02}/{b:02}/2024 10:{c:02}" for a, b, c in rng.integers(1, 13, (ROW_COUNT, 3))]
    completed = run_command("train", "-", input=make_csv(dates, NOISE > 0))
    assert "could be in either order" in completed.stderr
    assert "Left out as identifiers: value" in completed.stderr


@pytest.mark.parametrize("word", ["NaN", "nan", "-nan", "None", "<NA>"])
def test_nan_is_a_missing_value(word):
    values = np.where(np.arange(ROW_COUNT) % 7 == 0, np.nan, AMOUNTS)
    assert score_folds(make_csv(values, AMOUNTS > 0, na_rep=word)) == score_folds(
        make_csv(values, AMOUNTS > 0)
    )


@pytest.mark.parametrize("level_count", [4, 12, 40])
def test_integer_codes_are_categories(level_count):
    rng = np.random.default_rng(level_count)
    codes = rng.integers(0, level_count, ROW_COUNT)
    text = make_csv(
        100 + 7 * codes, rng.permutation(level_count)[codes] % 2 if level_count > 4 else codes % 2
    )
    assert get_column_kinds(text)["value"] == "categorical"
    assert cross_validate(text) > 0.97


@pytest.mark.parametrize("seed", range(10))
def test_integer_quantities_stay_numeric(seed):
    rng = np.random.default_rng(seed)
    ages = rng.integers(0, rng.choice([4, 10, 60]), ROW_COUNT)
    labels = (ages - ages.mean()) / ages.std() * rng.choice([0, 1, 5]) + rng.logistic(
        size=ROW_COUNT
    ) > 0
    assert get_column_kinds(make_csv(ages, labels))["value"] == "numeric"


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("store_id", np.arange(ROW_COUNT) % 9, "categorical"),
        ("zip", 10_000 + np.arange(ROW_COUNT) % 30 * 17, "categorical"),
        ("area", [f"{i % 15:03}" for i in range(ROW_COUNT)], "categorical"),
        ("doors", ["2", "3", "4", "5more"] * 100, "categorical"),
        ("lines_of_code", np.arange(ROW_COUNT) // 10, "numeric"),
        ("income", np.sort(np.random.default_rng(0).choice(10**6, ROW_COUNT, False)), "numeric"),
        ("PAID", np.random.default_rng(0).choice(10**6, ROW_COUNT, False), "numeric"),
        ("url", [f"https://{'ab'[i // 200]}x.org/p{i}" for i in range(ROW_COUNT)], "text"),
        ("fee", [f"R {i * 37}" for i in range(ROW_COUNT)], "numeric"),
        ("ticket", [f"T {i}" for i in range(ROW_COUNT)], "identifier"),
        ("year", 1600 + np.arange(ROW_COUNT), "numeric"),
        ("ctime", [time.asctime(time.gmtime(i * 10**5)) for i in range(ROW_COUNT)], "identifier"),
        ("token", [f"k{i * 7919}z" for i in range(ROW_COUNT)], "identifier"),
        ("serial", np.arange(ROW_COUNT), "identifier"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_kinds_of_column(name, values, kind):
    text = make_csv(values, np.arange(ROW_COUNT) // 200).replace("value", name, 1)
    assert get_column_kinds(text)[name] == kind


def test_a_quantity_that_is_mostly_one_string_is_no_category():
    text = make_csv(np.where(np.arange(ROW_COUNT) % 3, "unknown", AMOUNTS.astype(str)), AMOUNTS > 0)
    assert "'unknown' is not a number" in run_command("train", "-", input=text, status=1).stderr


def test_keys_that_recur_only_after_the_sample_are_categories():
    keys = np.tile(np.random.default_rng(0).permutation(6000), 4)
    frame = pd.DataFrame({"user": [f"u{key}" for key in keys], "x": 1, "y": keys % 2})
    frame.insert(0, "request", [f"r{i}" for i in range(len(keys))])
    kinds = get_column_kinds(frame.to_csv(index=False))
    assert (kinds["request"], kinds["user"]) == ("identifier", "categorical")


@pytest.mark.parametrize("decides", [True, False])
def test_the_labels_decide_whether_spellings_merge(tmp_path, decides):
    grades = np.random.default_rng(1).choice(["A", "a", "B"], ROW_COUNT)
    labels = grades == "A" if decides else grades == "B"
    completed = run_command("train", "-", "-o", tmp_path / "model", input=make_csv(grades, labels))
    assert ("kept apart" if decides else "merged") in completed.stderr
    model = rosenblatt.load(tmp_path / "model")
    assert len(model.coef_names_) == (4 if decides else 3)
    assert model.score(np.c_[grades, NOISE], labels) == 1


@pytest.mark.parametrize("names", [["0420", "0421", "420", "421"], ["2.1", "2.10", "2.2", "3"]])
@pytest.mark.parametrize("options", ["", "--label y", "--stream"])
def test_labels_keep_their_spelling(model, names, options):
    text = make_csv(list("pqrs") * 100, names * 100)
    assert (
        run_command_json("train", "-", "-o", model, *options.split(), input=text)["classes"]
        == names
    )
    assert run_command("predict", model, "-", input=text).stdout.split() == names * 100


def test_many_classes_are_learned_if_the_column_is_named():
    text = make_csv(AMOUNTS, np.arange(ROW_COUNT) % 60)
    text = "".join(text.splitlines(keepends=True)[:111])
    assert len(run_command_json("train", "-", "--label", "y", input=text)["classes"]) == 60
    assert (
        "or this one if its values are classes"
        in run_command("train", "-", input=text, status=1).stderr
    )


def test_a_guessed_label_column_is_reported():
    frame = pd.DataFrame({"species": ["a", "b"] * 20, "x": NOISE[:40], "year": [7, 7, 8, 8] * 10})
    message = "the label column 'year' is a guess; the other candidates are 'species'"
    assert message in run_command("train", "-", input=frame.to_csv(index=False)).stderr
    named = frame.rename(columns={"species": "label"}).to_csv(index=False)
    assert get_column_kinds(named)["label"] == "label"
    assert "guess" not in run_command("train", "-", input=named).stderr


@pytest.mark.parametrize("row_count", [30, 3000, 60_000])
@pytest.mark.parametrize(
    "footer", ["{},{},{},{}", "Total,{1},{2},", "Total,{1},{2},{3}\nAverage,5,5,0.5\n,,,"]
)
@pytest.mark.parametrize("options", [[], ["--stream"]])
def test_summary_rows_are_left_out(row_count, footer, options):
    X = np.random.default_rng(0).uniform(0, 10, (row_count, 2)).round(2)
    frame = pd.DataFrame({"shop": "north", "a": X[:, 0], "b": X[:, 1], "y": (X[:, 0] > 5) * 1})
    text = frame.to_csv(index=False) + footer.format("", *X.sum(axis=0).round(2), frame.y.sum())
    completed = run_command("train", "-", "--json", *options, input=text)
    assert f"line {row_count + 2} was taken for a row of totals" in completed.stderr
    assert (
        completed.stdout
        == run_command("train", "-", "--json", *options, input=frame.to_csv(index=False)).stdout
    )


@pytest.mark.parametrize(
    "line",
    [
        "{y},meet 10:{i:02} today {i}",
        "{y}\t10:{i:02}",
        "{i}.5,2024-01-01 10:{i:02},c{y}",
        "__label__{y},{i}.5,7",
    ],
)
@pytest.mark.parametrize("has_header", [False, True])
def test_a_table_is_not_taken_for_another_format(line, has_header):
    delimiter = "\t" if "\t" in line else ","
    names = ["a", "b", "c"][: line.count(delimiter) + 1]
    text = (delimiter.join(names) + "\n") * has_header + "".join(
        line.format(i=i, y=i % 2) + "\n" for i in range(60)
    )
    label = names.index("c") + 1 if line.endswith("{y}") else 1
    result = run_command_json("train", "-", "--label", label, input=text)
    assert (result["rows"], len(result["columns"])) == (60, len(names))


def compress(*arguments):
    return lambda data: (
        subprocess.run(arguments, input=data, capture_output=True, check=True).stdout
    )


@pytest.mark.parametrize(
    "write",
    [
        compress("zstd", "--long=31"),
        lambda data: (
            struct.pack("<III", 0x184D2A50, 4, 0) + compress("zstd")(data)
        ),  # as pzstd does
        lambda data: gzip.compress(data) + bytes(100_000),
    ],
)
def test_valid_compressed_files_are_read(tmp_path, write):
    text = make_csv(AMOUNTS, AMOUNTS > 0)
    (tmp_path / "data").write_bytes(write(text.encode()))
    assert run_command_json("train", tmp_path / "data") == run_command_json(
        "train", "-", input=text
    )


def test_the_last_character_survives_conversion(tmp_path):
    (tmp_path / "data").write_bytes(b"1,ba\n2,co\n1,ba")  # CP1258 waits for a combining accent
    assert run_command_json("train", tmp_path / "data", "--encoding", "CP1258")["classes"] == [
        "ba",
        "co",
    ]


def test_poly_multiplies_categories(model):
    a, b = np.random.default_rng(0).choice(["p", "q"], (2, ROW_COUNT))
    frame = pd.DataFrame({"a": a, "b": b, "x": NOISE})
    for labels in (a == b, (a == "p") == (NOISE > 0)):
        text = frame.assign(y=labels).to_csv(index=False)
        assert cross_validate(text, *AVERAGED) < 0.8
        assert cross_validate(text, *AVERAGED, "--poly", 2) > 0.97
    run_command("train", "-", "--poly", 2, "-o", model, input=text)
    assert {"a=p * b=q", "x * a=p", "x^2"} < set(rosenblatt.load(model).coef_names_)
    completed = run_command(
        "train", "-", "--poly", 2, input="__label__a x\n__label__b y\n", status=2
    )
    assert "poly needs numeric or categorical columns" in completed.stderr


@pytest.mark.parametrize("options", ["", "--algorithm logistic --no-auto-scale", "--stream"])
def test_inspect_ranks_features_by_their_effect(model, options):
    text = make_csv(AMOUNTS, AMOUNTS / 2000 + NOISE / 5 > 0)
    run_command("train", "-", "-o", model, *options.split(), input=text)
    assert abs(rosenblatt.load(model).coef_[0]).argmax() == 1
    assert run_command("inspect", model, "--top", 1).stdout.splitlines()[-2].split()[0] == "value"
