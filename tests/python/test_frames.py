"""A table gives the same model and scores from every container, and from the command."""

import datetime
import decimal
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rosenblatt
from rosenblatt import AutoPerceptron
from support import run_command_json


def make_customers(row_count, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": np.arange(row_count),
            "age": rng.integers(18, 80, row_count),
            "spend": np.where(rng.random(row_count) < 0.1, np.nan, rng.normal(size=row_count)),
            "visits": np.where(rng.random(row_count) < 0.1, np.nan, rng.poisson(3, row_count)),
            "plan": rng.choice(["basic", "plus", "a rather long plan", None], row_count),
            "zip_code": rng.choice([1010, 2020, 3030, 4040], row_count),
            "active": rng.random(row_count) < 0.5,
            "price": [f"${value:,}" for value in rng.integers(500, 5000, row_count)],
            "token": [f"k{value:x}z" for value in rng.permutation(10**6)[:row_count] + 10**9],
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 900, row_count), "D"),
        }
    )
    score = (frame.age - 50) / 15 + (frame.plan == "basic") + rng.normal(size=row_count) / 2
    return frame, np.where(score > 0, "left", "stayed")


def assert_same_model(actual, expected):
    assert actual.column_kinds_ == expected.column_kinds_
    assert actual.coef_names_ == expected.coef_names_
    assert_array_equal(actual.coef_, expected.coef_)
    assert_array_equal(actual.intercept_, expected.intercept_)


def to_batches(frame):
    """Several batches, each at an offset into its buffers that is no multiple of 8."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    return pa.RecordBatchReader.from_batches(table.schema, table.to_batches(max_chunksize=37))


CONTAINERS = {
    "pandas": lambda frame: frame,
    "pandas objects": lambda frame: frame.astype(object),
    "pandas nullable": lambda frame: frame.convert_dtypes(),
    "pandas arrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
    "pyarrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
    "records": lambda frame: frame.to_dict("records"),
    "batches": to_batches,
}


@pytest.mark.parametrize("row_count", [300, 6000])
def test_every_container_gives_the_commands_model(tmp_path, row_count):
    frame, y = make_customers(row_count)
    frame.assign(y=y).to_csv(tmp_path / "data.csv", index=False)
    run_command_json("train", tmp_path / "data.csv", "-o", tmp_path / "model")
    expected = rosenblatt.load(tmp_path / "model")
    assert type(expected) is AutoPerceptron
    assert set(expected.column_kinds_.values()) == {"numeric", "categorical", "identifier"}
    scores = expected.decision_function((tmp_path / "data.csv").read_text().splitlines()[1:])
    for convert in CONTAINERS.values():
        assert_same_model(AutoPerceptron().fit(convert(frame), y), expected)
        assert_array_equal(expected.decision_function(convert(frame)), scores)
    read = pl.read_csv(tmp_path / "data.csv")
    assert_same_model(AutoPerceptron().fit(read.drop("y"), read["y"]), expected)


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_timestamps_give_the_commands_model(tmp_path, zone):
    seconds = np.random.default_rng(0).integers(-(10**7), 10**7, 300)
    frame = pd.DataFrame({"at": pd.to_datetime(seconds, unit="s").tz_localize(zone)})
    frame.assign(y=seconds > 0).to_csv(tmp_path / "data.csv", index=False)
    run_command_json("train", tmp_path / "data.csv", "-o", tmp_path / "model")
    for convert in CONTAINERS.values():
        actual = AutoPerceptron().fit(convert(frame), seconds > 0)
        assert_same_model(actual, rosenblatt.load(tmp_path / "model"))


def read_first_feature(column):
    """The value of each cell, in a model with plain features that imputes the mean."""
    table = pa.table({"x": column}) if isinstance(column, pa.Array) else pd.DataFrame({"x": column})
    model = AutoPerceptron(numeric="x").partial_fit(table, np.arange(len(column)) % 2)
    return model.transform(table)[:, 0]


DAY = datetime.timedelta(days=1)
EPOCH = datetime.datetime(1970, 1, 1)
VALUES = [3, 1, None, 2] * 5


def convert_values(convert):
    return [None if value is None else convert(value) for value in VALUES]


@pytest.mark.parametrize(
    ("arrow_type", "convert", "factor"),
    [
        *[(f"{sign}int{bits}", int, 1) for sign in ("", "u") for bits in (8, 16, 32, 64)],
        ("int8", lambda value: -value, -1),
        *[(f"float{bits}", lambda value: value / 2, 0.5) for bits in (16, 32, 64)],
        *[
            (getattr(pa, f"decimal{bits}")(9, 2), lambda value: decimal.Decimal(-value) / 4, -0.25)
            for bits in (32, 64, 128, 256)
        ],
        (pa.decimal128(30, 0), lambda value: decimal.Decimal(value * 2**70), 2.0**70),
        *[(name, str, 1) for name in (pa.string(), pa.large_string(), pa.string_view())],
        (pa.string_view(), lambda value: f"{value:.15f}", 1),
        (pa.dictionary(pa.int8(), pa.int64()), int, 1),
        *[(f"date{bits}", lambda value: (EPOCH - value * DAY).date(), -1) for bits in (32, 64)],
        *[
            (pa.timestamp(unit, "Asia/Tokyo"), lambda value: EPOCH - value * DAY / 4, -0.25)
            for unit in ("s", "ms", "us", "ns")
        ],
        *[
            (name, lambda value: datetime.time(6 * value), 0.25)
            for name in ("time32[s]", "time32[ms]", "time64[us]", "time64[ns]")
        ],
        *[(pa.duration(unit), lambda value: value * DAY / 2, 0.5) for unit in ("s", "ns")],
    ],
    ids=lambda value: "" if callable(value) else str(value),
)
def test_each_arrow_type_is_read_with_offset_and_nulls(arrow_type, convert, factor):
    column = pa.array([None] * 3 + convert_values(convert), arrow_type)[3:]
    assert_allclose(read_first_feature(column), factor * np.array([3, 1, 2, 2] * 5))


@pytest.mark.parametrize("dtype", ["Int8", "UInt64", "Float32", "float16", "category", object])
def test_each_pandas_type_is_read(dtype):
    assert_allclose(read_first_feature(pd.Series(VALUES, dtype=dtype)), [3, 1, 2, 2] * 5)


def test_a_sliced_struct_array_is_a_table():
    frame, y = make_customers(200)
    structs = pa.Table.from_pandas(frame).to_struct_array()[11:]
    assert_same_model(
        AutoPerceptron().fit(structs, y[11:]), AutoPerceptron().fit(frame[11:], y[11:])
    )


def test_a_dictionary_column_is_categorical_and_its_order_does_not_matter():
    values = np.random.default_rng(0).integers(0, 3, 100)
    frame, y = pd.DataFrame({"x": values}), values == 1
    expected = AutoPerceptron(categorical="x").fit(frame, y)
    for table in (
        frame.astype(pd.CategoricalDtype([9, 2, 1, 0])),
        pa.table({"x": pa.array(values).dictionary_encode()}),
        pl.DataFrame({"x": pl.Series(values.astype(str), dtype=pl.Enum(["2", "0", "1"]))}),
    ):
        assert_same_model(AutoPerceptron().fit(table, y), expected)
        assert_array_equal(expected.predict(table[:1]), y[:1])


def test_large_integer_codes_stay_distinct():
    codes = np.array([2**60, 2**60 + 1] * 20)
    for column in (codes, codes.tolist(), pd.array(codes), pa.array(codes)):
        model = AutoPerceptron(categorical="x").fit({"x": column}, codes % 2)
        assert model.score({"x": column}, codes % 2) == 1


def test_a_key_that_recurs_only_after_the_sample_is_categorical():
    keys = np.array([f"k{index:x}z" for index in range(6000)])
    x = np.random.default_rng(0).normal(size=18000)
    for values, kind in ((np.tile(keys, 3), "categorical"), (keys, "identifier")):
        frame = pd.DataFrame({"user_id": values, "x": x[: len(values)]})
        assert AutoPerceptron().fit(frame, frame.x > 0).column_kinds_["user_id"] == kind


@pytest.mark.parametrize("name", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.drop(columns="plan"), "no column 'plan'"),
        (lambda frame: frame.assign(age="old"), "row 0, column 'age': 'old' is not a number"),
        (lambda frame: frame.assign(age=True), "column 'age'"),
        (lambda frame: frame.assign(age=frame.joined), "column 'age'"),
        (lambda frame: frame.assign(joined=1.5), "column 'joined'"),
        (lambda frame: frame.assign(plan=1.5), "column 'plan' holds numbers"),
        (lambda frame: frame.assign(spend=np.inf), "column 'spend'.*infinity"),
    ],
)
def test_a_missing_column_or_another_kind_is_an_error_that_names_it(name, change, message):
    frame, y = make_customers(100)
    with pytest.raises(ValueError, match=message):
        AutoPerceptron().fit(frame, y).predict(CONTAINERS[name](change(frame)))


def test_a_position_is_never_taken_for_a_name():
    frame = pd.DataFrame({"0": [0.5, 1.5] * 10, "1": 2.5})
    kinds = AutoPerceptron(ignore=0).fit(frame, [0, 1] * 10).column_kinds_
    assert kinds == {"0": "ignored", "1": "numeric"}
    with pytest.raises(ValueError, match="no column 2; the columns are 0 to 1"):
        AutoPerceptron(ignore=2).fit(frame, [0, 1] * 10)


def test_unnamed_rows_must_have_the_training_width():
    rows = [["a", 0.5], ["b", 1.5]] * 10
    with pytest.raises(ValueError, match="X has 3 features"):
        AutoPerceptron().fit(rows, [0, 1] * 10).predict([["a", 0.5, 1]])


@pytest.mark.parametrize("make_table", [pa.table, pd.DataFrame])
def test_an_unsupported_column_is_an_error_unless_it_is_ignored(make_table):
    table = make_table({"x": [0.5, 1.5] * 10, "tags": [[1], [2]] * 10, "empty": [None] * 20})
    with pytest.raises(ValueError, match=r"column 'tags'.*`ignore`"):
        AutoPerceptron().fit(table, [0, 1] * 10)
    assert AutoPerceptron(ignore="tags").fit(table, [0, 1] * 10).score(table, [0, 1] * 10) == 1


def test_a_failing_stream_reports_its_error():
    def generate_batches():
        yield pa.record_batch({"x": [0.5]})
        raise RuntimeError("connection lost")

    reader = pa.RecordBatchReader.from_batches(pa.schema({"x": pa.float64()}), generate_batches())
    with pytest.raises(ValueError, match="connection lost"):
        AutoPerceptron().fit(reader, [0, 1])


def test_every_batch_is_released():
    before = pa.total_allocated_bytes()
    frame, y = make_customers(300)
    AutoPerceptron().fit(to_batches(frame), y).predict(to_batches(frame))
    with pytest.raises(ValueError, match="inconsistent"):
        AutoPerceptron().fit(to_batches(frame), y[1:])
    del frame
    assert pa.total_allocated_bytes() <= before


def test_pandas_needs_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
del sys.modules["pyarrow"]  # scikit-learn would take None for the module
import rosenblatt
frame = pd.DataFrame({"a": ["x", "y", None] * 9, "b": [1, "2", 2.5] * 9})
frame["c"] = frame.a.astype("category")
y = pd.Series(["p", "q", "q"] * 9)
assert rosenblatt.AutoPerceptron().fit(frame, y).score(frame, y) == 1
assert "pyarrow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
