"""Disabling a speed layer with ROSENBLATT_DISABLE changes no result."""

import os
import subprocess
import sys

import pytest

NAMES = [
    "speculative_filter",
    "margin_filter",
    "async_prefetch",
    "register_weights",
    "certified_score",
    "certified_stop",
]

# The first shape uses register weights; the second, both 8-bit filters and the prefetch thread.
PRINT_RESULTS = """
import hashlib

import numpy as np

import rosenblatt

rng = np.random.default_rng(0)
for shape, noise in ((500, 20), 0.1), ((6500, 621), 0.002):
    X = rng.standard_normal(shape)
    y = (X[:, 0] > 0) ^ (rng.random(len(X)) < noise)
    X[:, 0] *= 30
    for estimator in (
        rosenblatt.Perceptron(max_iter=12, n_iter_no_change=2),
        rosenblatt.SGDClassifier(max_iter=4, random_state=0),
        rosenblatt.ClassicPerceptron(max_iter=4),
        rosenblatt.LinearSVM(max_iter=8),
        rosenblatt.AveragedPerceptron(max_iter=2),
    ):
        estimator.set_params(n_jobs=2).fit(X, y)
        digest = hashlib.sha256(estimator.coef_.tobytes()).hexdigest()
        print(type(estimator).__name__, digest, estimator.intercept_.tolist(), estimator.n_iter_)
"""


def run_fits(disabled):
    run_command = [sys.executable, "-c", PRINT_RESULTS]
    environment = os.environ | {"ROSENBLATT_DISABLE": disabled}
    return subprocess.run(run_command, env=environment, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def expected_output():
    process = run_fits("")
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.parametrize("disabled", [*NAMES, ",".join(NAMES)])
def test_results_are_equal_with_layers_disabled(disabled, expected_output):
    process = run_fits(disabled)
    assert process.stdout == expected_output, process.stderr


def test_unknown_name_is_an_error_that_lists_the_valid_names():
    process = run_fits("margin_filter,prefetch")
    assert process.returncode != 0
    assert f"unknown name 'prefetch', expected {', '.join(NAMES)}" in process.stderr
