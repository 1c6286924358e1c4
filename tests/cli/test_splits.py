"""Splits by group and by time, and sample weights in folds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit

from support import run_command, run_command_json

AVERAGED = ("--algorithm", "averaged")


def run_on_frame(command, frame, *options):
    return run_command_json(command, "-", *AVERAGED, *options, input=frame.to_csv(index=False))


def get_supports(result):
    return {entry["label"]: entry["support"] for entry in result["per_class"] if entry["support"]}


def test_groups_stop_a_model_from_recognising_them():
    rng = np.random.default_rng(0)
    patients = rng.permutation(np.repeat(np.arange(60), 8))
    frame = pd.DataFrame(rng.normal(size=(60, 80)).round(2)[patients]).add_prefix("x")
    frame = frame.assign(patient=patients, y=rng.choice(["a", "b"], 60)[patients])
    assert run_on_frame("cv", frame)["accuracy"] > 0.9
    assert run_on_frame("cv", frame, "--group", "patient")["accuracy"] < 0.7
    assert run_on_frame("tune", frame, "--group", "81", "--grid", "seed=0,1")["accuracy"] < 0.7
    trained = run_on_frame("train", frame, "--group", "PATIENT", "--test-size", 0.4)
    assert trained["test"]["rows"] == 192
    assert trained["test"]["accuracy"] < 0.8
    assert {"name": "patient", "kind": "ignored"} in trained["columns"]


@pytest.mark.parametrize("seed", range(4))
def test_each_group_is_tested_once_and_whole(seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(12), rng.integers(2, 30, 12)))
    names = pd.Series(groups).map("g{}".format)
    frame = pd.DataFrame({"x": rng.normal(size=len(groups)), "site": names, "y": names})
    folds = run_on_frame("cv", frame, "--group", "site", "--seed", seed)["folds"]
    tested = [item for fold in folds for item in get_supports(fold).items()]
    assert sorted(tested) == sorted(names.value_counts().items())


def make_periods(times):
    """Shuffled rows whose label is the rank of their time, so that supports identify a fold."""
    ranks = pd.factorize(np.asarray(times))[0]
    frame = pd.DataFrame({"x": np.sin(np.arange(len(ranks))), "when": times, "y": ranks})
    return frame.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "times",
    [
        np.arange(23) * 1.5 - 9,
        1_700_000_000_000_000_000 + np.arange(23),
        pd.date_range("2023-12-20", periods=23).strftime("%d/%m/%Y"),
        pd.date_range("2024-01-01", periods=23, freq="90min").strftime("%Y-%m-%dT%H:%M:%SZ"),
    ],
)
@pytest.mark.parametrize("options", [[], ["--ignore", "when"]])
def test_time_folds_are_scikit_learns(times, options):
    arguments = ("--time", "when", "--label", "y", "--folds", 4, *options)
    folds = run_on_frame("cv", make_periods(times), *arguments)["folds"]
    expected = [test.tolist() for _, test in TimeSeriesSplit(4).split(times)]
    assert [list(map(int, get_supports(fold))) for fold in folds] == expected
    assert all(fold["accuracy"] == 0 for fold in folds)  # no test label was ever learned


@pytest.mark.parametrize("seed", range(4))
def test_tied_times_never_straddle_a_cut(seed):
    counts = np.random.default_rng(seed).integers(2, 40, 7)
    frame = make_periods(np.repeat(np.arange(7), counts))
    expected = [(str(time), count) for time, count in enumerate(counts)]
    folds = run_on_frame("cv", frame, "--time", "when")["folds"]
    tested = [item for fold in folds for item in get_supports(fold).items()]
    assert 5 <= len(tested) <= 6
    assert tested == expected[-len(tested) :]
    test = run_on_frame("train", frame, "--time", "when", "--test-size", 0.3)["test"]
    suffix_sizes = counts[::-1].cumsum()
    nearest = np.abs(suffix_sizes - np.ceil(0.3 * counts.sum())).min()
    assert abs(test["rows"] - np.ceil(0.3 * counts.sum())) == nearest
    assert list(get_supports(test).items()) == expected[-len(get_supports(test)) :]


@pytest.mark.parametrize(
    ("cells", "options", "status", "expected"),
    [
        ("1 2 3 ? 5 6", "cv --time c", 1, "'c' needs a number or a date in row 4"),
        ("a b c d e f", "cv --time c", 1, "'c' needs a number or a date in row 1"),
        ("1 1 1 2 2 2", "cv --time c", 1, "needs 6 distinct values in the time column 'c', not 2"),
        ("a a a a a a", "train --group c --test-size 0.5", 1, "needs 2 distinct values"),
        ("1 2 3 4 5 6", "cv --group d", 2, "no column 'd'"),
        ("1 2 3 4 5 6", "cv --group c --time c", 2, "excludes"),
        ("1 2 3 4 5 6", "train --time c", 2, "requires --test-size"),
    ],
)
def test_bad_split_columns_are_named(cells, options, status, expected):
    rows = "".join(f"{i}.5,{cell},{'ab'[i % 2]}\n" for i, cell in enumerate(cells.split()))
    completed = run_command(*options.split(), "-", input="x,c,y\n" + rows, status=status)
    assert expected in completed.stderr


def test_sample_weights_reach_training_but_not_the_metrics():
    x = np.random.default_rng(0).normal(size=400).round(3)
    is_trusted = np.arange(400) % 4 == 0
    frame = pd.DataFrame({"x": x, "w": is_trusted * 1.0, "y": (x > 0) == is_trusted})
    assert run_on_frame("cv", frame, "--ignore", "w")["accuracy"] > 0.65
    assert abs(run_on_frame("cv", frame, "--weight", "w")["accuracy"] - 0.25) < 0.05
