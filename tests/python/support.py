"""Shared data generators, assertions and command runners."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from sklearn.datasets import load_iris
from sklearn.preprocessing import scale


def make_linear_data(seed=0, rows=200, features=10, classes=2, noise=0.5, density=1.0):
    """Generate rows labelled by noisy linear scores, with at least two rows in each class."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features)) * (rng.random((rows, features)) < density)
    scores = X @ rng.normal(size=(features, classes)) + noise * rng.normal(size=(rows, classes))
    y = scores.argmax(axis=1)
    y[: 2 * classes] = np.arange(2 * classes) % classes
    return X, y


def load_standardized_iris():
    X, y = load_iris(return_X_y=True)
    return scale(X), y


def to_int64_csr(X):
    X = sp.csr_array(X, copy=True)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def assert_same_fit(actual, expected):
    assert_array_equal(actual.coef_, expected.coef_, strict=True)
    assert_array_equal(actual.intercept_, expected.intercept_, strict=True)
    assert_array_equal(actual.classes_, expected.classes_, strict=True)
    assert (actual.n_iter_, actual.t_) == (expected.n_iter_, expected.t_)


COMMAND = os.environ.get("ROSENBLATT_COMMAND", str(Path(sys.executable).with_name("rosenblatt")))


def run_command(*arguments, status=0, **options):
    process = subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert process.returncode == status, process.stderr
    return process


def run_command_json(*arguments, **options):
    return json.loads(run_command(*arguments, "--json", **options).stdout)


def write_csv(path, X, y=None, header=None):
    rows = [[*row, *([] if y is None else [y[i]])] for i, row in enumerate(np.asarray(X).tolist())]
    path.write_text(
        "".join(",".join(map(str, row)) + "\n" for row in ([header] if header else []) + rows)
    )
    return path


def train_on_frame(directory, frame, *options):
    """Write directory/train.csv, train on it with the command, and return the model's path."""
    frame.to_csv(directory / "train.csv", index=False)
    run_command("train", directory / "train.csv", "-o", directory / "model", *options)
    return directory / "model"


def get_column_kinds(text):
    columns = run_command_json("train", "-", input=text)["columns"]
    return {column["name"]: column["kind"] for column in columns}
