"""JSON Lines, Parquet and xlsx give the model that the equal CSV gives."""

import datetime
import decimal
import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import COMMAND, run_command, run_command_json

LEARNER = ("--algorithm", "averaged", "--max-iter", "2")
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "jsonl": lambda frame, path: write_jsonl(path, frame.to_dict("records")),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="openpyxl"),
}


@pytest.fixture(autouse=True)
def use_this_interpreter(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


def write_jsonl(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def make_frame(row_count=120):
    rng = np.random.default_rng(0)
    size = rng.normal(size=row_count).round(3)
    return pd.DataFrame(
        {
            "id": [f"{i:05}" for i in range(row_count)],
            "size": np.where(rng.random(row_count) < 0.1, np.nan, size),
            "plan": rng.choice(["basic", 'say "pro"', "双, a\\b"], row_count),
            "note": [" ".join(rng.choice(list("abcdefgh"), 5)) + "\nend" for _ in size],
            "is_new": size > 0.5,
            "label": np.where(size > 0, "yes", "no"),
        }
    )


def train_model(path, *options):
    run_command("train", path, "-o", "model", *LEARNER, *options)
    return "model"


def get_scores(training_path, rows_path):
    return run_command("predict", train_model(training_path), rows_path, "--scores").stdout


def get_column_kinds(path, *options):
    columns = run_command_json("train", path, *LEARNER, *options)["columns"]
    return [(column["name"], column["kind"]) for column in columns]


def write_frame(frame, file_format, stem="rows"):
    WRITERS[file_format](frame, f"{stem}.{file_format}")
    return Path(f"{stem}.{file_format}").rename(f"{stem}-{file_format}")


@pytest.mark.parametrize("file_format", ["jsonl", "parquet", "xlsx"])
def test_each_format_trains_and_predicts_as_csv_does(file_format):
    frame = make_frame()
    csv, other = write_frame(frame, "csv"), write_frame(frame, file_format)
    expected = get_scores(csv, csv)
    assert get_scores(other, csv) == expected
    assert run_command("predict", "model", other, "--scores").stdout == expected
    compressed = gzip.compress(other.read_bytes())
    piped = subprocess.check_output(
        [COMMAND, "predict", "model", "-", "--scores"], input=compressed
    )
    assert piped.decode() == expected
    assert run_command_json("train", other, "--stream", *LEARNER)["rows"] == len(frame)


@pytest.mark.parametrize("file_format", WRITERS)
def test_a_missing_column_or_another_kind_is_an_error_that_names_it(file_format):
    frame = make_frame()
    model = train_model(write_frame(frame, "csv", "train"))
    real_numbers = np.linspace(0.1, 7.7, len(frame))
    for name, changed in [
        ("plan", frame.drop(columns="plan")),
        ("plan", frame.assign(plan=real_numbers)),
        ("plan", frame.assign(plan=frame.note)),
        ("note", frame.assign(note=real_numbers)),
        ("size", frame.assign(size=frame.plan)),
    ]:
        completed = run_command("predict", model, write_frame(changed, file_format), status=1)
        assert f"'{name}'" in completed.stderr or f"({name})" in completed.stderr
        assert not completed.stdout


def test_keys_may_be_nested_absent_or_in_any_order_across_blocks():
    frame = make_frame(12_000).rename(columns={"size": "box.size"})
    rng = np.random.default_rng(1)
    rows = []
    for i, row in enumerate(frame.to_dict("records")):
        size = row["box.size"]
        pairs = [
            ("box", None if np.isnan(size) else {"size": size})
            if key == "box.size"
            else (key, value)
            for key, value in row.items()
        ]
        if i % 2:
            pairs = [pairs[k] for k in rng.permutation(len(pairs)) if pairs[k][1] is not None]
        rows.append(dict(pairs))
    csv = write_frame(frame, "csv")
    assert get_scores(write_jsonl("rows", rows), csv) == get_scores(csv, csv)


def test_a_key_may_first_occur_after_the_sample():
    early = [{"a": i % 7 + 0.5, "pad": "x" * 9000} for i in range(1000)]
    model = train_model(
        write_jsonl("train", [{"a": i % 5 + 0.5, "b": i % 3 + 0.5, "y": i % 2} for i in range(20)])
    )
    completed = run_command("predict", model, write_jsonl("rows", [*early, {"b": 1}]))
    assert len(completed.stdout.splitlines()) == 1001
    completed = run_command("predict", model, write_jsonl("rows", early), status=1)
    assert "no row has the key 'b'" in completed.stderr
    labelled = [row | {"y": i % 2} for i, row in enumerate([*early, {"b": 1}])]
    completed = run_command("train", write_jsonl("rows", labelled), *LEARNER)
    assert "the key 'b' on line 1001 is left out" in completed.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"a": 1, "y": "p"', "line 4: .* is not valid JSON"),
        ('{"a": 1, "y": "p"} {"a": 2}', "line 4: the line has more text"),
        ('{"a": 1x, "y": "p"}', "line 4: the value '1x' of the key 'a'"),
        ('{"a": 1, "a": 2, "y": "p"}', "line 4: the column 'a' occurs twice"),
        ('{"a": "many", "y": "p"}', "line 4, column 'a': 'many' is not a number"),
        ('{"a": 1}', "line 4, column 'y': the label is missing"),
        ('{"a":' * 100 + "1" + "}" * 100, "line 4: the objects are nested"),
        ("7", "line 4: '7' is not a JSON object"),
    ],
    ids=range(8),
)
def test_a_malformed_json_line_is_located_or_skipped(line, message):
    text = '{"a": 0.5, "y": "p"}\n{"a": 1.5, "y": "q"}\n{"a": 2.5, "y": "q"}\n' + line
    assert re.search(message, run_command("train", "-", input=text, status=1).stderr)
    report = run_command_json("train", "-", "--skip-bad-lines", *LEARNER, input=text)
    assert (report["rows"], report["skipped"]) == (3, 1)


def test_json_lines_under_a_comment_are_not_read_as_csv():
    text = "// export\n" + make_frame(30).to_json(orient="records", lines=True)
    message = run_command("train", "-", input=text, status=1).stderr
    assert "line 1: '// export' is not a JSON object" in message


@pytest.mark.parametrize("orient", ["records", "columns"])
@pytest.mark.parametrize("indent", [0, 2])
def test_other_json_layouts_get_a_conversion_hint(orient, indent):
    text = make_frame(5).to_json(orient=orient, indent=indent)
    assert "lines=True" in run_command("train", "-", input=text, status=1).stderr


@pytest.mark.parametrize("file_format", ["jsonl", "parquet"])
def test_a_list_of_labels_equals_a_joined_cell(file_format):
    frame = make_frame()[["note", "size"]]
    tags = [[word for word in "abc" if word in note] for note in frame.note]
    csv = write_frame(frame.assign(tags=["|".join(row) for row in tags]), "csv")
    model = train_model(csv, "--label-separator", "|")
    expected = run_command("predict", model, csv, "--scores").stdout
    actual = get_scores(write_frame(frame.assign(tags=tags), file_format), csv)
    assert actual == expected.replace("|", ",")


def test_typed_parquet_columns_equal_their_text():
    days = [datetime.datetime(2024, 1, 1, 6) + datetime.timedelta(hours=9 * i) for i in range(40)]
    columns = {
        "day": [day.date() for day in days],
        "moment": days,
        "zoned": pd.DatetimeIndex(days, tz="Asia/Tokyo"),
        "clock": [datetime.time(i % 24, i) for i in range(40)],
        "price": [decimal.Decimal(i % 9) / 4 if i else None for i in range(40)],
        "plan": pd.Categorical(["a", "b", None, "b"] * 10),
        "label": [float(i % 3) for i in range(40)],
    }
    frame = pd.DataFrame(columns, index=np.random.default_rng(0).permutation(40))
    csv = write_frame(frame.astype({"label": int}), "csv")
    assert get_scores(write_frame(frame, "parquet"), csv) == get_scores(csv, csv)
    named = write_frame(frame.rename(columns={"label": "kind"}).rename_axis("key"), "parquet")
    kinds = get_column_kinds(named)
    assert (kinds[0][0], kinds[-1]) == ("key", ("kind", "label"))


def test_a_workbook_may_have_a_cover_titles_and_margins():
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = "Cover"
    sheet = workbook.create_sheet("Data")
    sheet["B2"] = "Quarterly report"
    rows = [("amount", "day", "plan", "label")] + [
        (i % 7 + 0.125, datetime.date(2024, 1, 1 + i), f"a\n{i % 2}", i % 2) for i in range(30)
    ]
    for i, row in enumerate(rows):
        for j, value in enumerate(row):
            sheet.cell(4 + i, 2 + j, value)
    workbook.save("book")
    notes = run_command("train", "book", *LEARNER).stderr
    assert "the sheet 'Data' was read, and not 'Sheet'" in notes
    assert "row 2 was taken for a title" in notes
    assert [kind for _, kind in get_column_kinds("book")[1:]] == [
        "numeric",
        "numeric",
        "categorical",
        "label",
    ]
    sheet["B20"] = "many"
    workbook.save("book")
    assert "book, row 20, column 2 (amount)" in run_command("train", "book", status=1).stderr


def test_damage_in_a_later_row_group_fails_the_read():
    table = pa.table({"a": np.arange(40_000) / 7, "label": np.arange(40_000) % 2})
    pq.write_table(table, "rows", row_group_size=10_000)
    offset = pq.read_metadata("rows").row_group(3).column(0).data_page_offset
    with open("rows", "r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 64)
    completed = run_command("train", "rows", "-o", "model", status=1)
    assert "rows: cannot be read as a Parquet file" in completed.stderr
    assert not Path("model").exists()


@pytest.mark.parametrize(
    ("extra", "library"), [("parquet", "pyarrow"), ("xlsx", "python_calamine")]
)
def test_the_converter_imports_only_its_library_and_names_the_extra(extra, library, monkeypatch):
    path = write_frame(make_frame(), extra)
    Path("blocked").mkdir()
    for module in ("blocked/sklearn.py", f"{library}.py", "runpy.py", "json.py"):
        Path(module).write_text("raise ImportError('blocked')")
    monkeypatch.setenv("PYTHONPATH", str(Path("blocked").resolve()), prepend=os.pathsep)
    assert run_command_json("train", path, *LEARNER)["rows"] == 120
    Path(f"{library}.py").rename(f"blocked/{library}.py")
    assert f"pip install 'rosenblatt[{extra}]'" in run_command("train", path, status=1).stderr


def test_a_csv_header_may_start_like_parquet():
    text = "PAR1,PAR2,y\n1.5,2,a\n2.5,1,b\n"
    assert run_command_json("train", "-", *LEARNER, input=text)["rows"] == 2
