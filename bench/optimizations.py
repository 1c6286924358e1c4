"""Fit times with and without each speed layer, with equal weights checked.

ROSENBLATT_DISABLE is read once per process, at the first fit. So the suite runs in a new
interpreter that never fits a model, and forks it for each measurement.
"""

import os
import subprocess
import sys
import timeit
import warnings
from multiprocessing import get_context

import numpy as np

import rosenblatt

PROCESS_PAIR_COUNT = 3
FIT_COUNT = 2

NO_EARLY_STOP = {"max_iter": 500, "n_iter_no_change": 500}
# The optimization, the estimator, its parameters, the shape of X and the fraction of random labels.
CASES = [
    ("speculative_filter", "Perceptron", {"max_iter": 20, "tol": None}, (30_000, 800), 0.0),
    ("margin_filter", "ClassicPerceptron", {"max_iter": 40}, (20_000, 800), 0.0),
    ("margin_filter", "LinearSVM", {"max_iter": 60}, (20_000, 800), 0.0),
    ("async_prefetch", "Perceptron", {"max_iter": 8, "tol": None}, (1_000_000, 20), 0.1),
    ("async_prefetch", "AveragedPerceptron", {"max_iter": 3}, (200_000, 100), 0.1),
    ("register_weights", "Perceptron", {"max_iter": 500, "tol": None}, (10_000, 16), 0.1),
    ("register_weights", "Perceptron", {"max_iter": 500, "tol": None}, (4_000, 50), 0.1),
    # More than 128 features, since disabling either of these also disables register_weights.
    ("certified_score", "Perceptron", {"max_iter": 500, "tol": None}, (1_500, 200), 0.1),
    ("certified_stop", "Perceptron", NO_EARLY_STOP, (1_500, 200), 0.1),
    ("certified_stop", "SGDClassifier", NO_EARLY_STOP, (1_500, 200), 0.1),
]


def make_data(shape, noise):
    rng = np.random.default_rng(0)
    X = rng.standard_normal(shape)
    y = X @ rng.standard_normal(shape[1]) > 0
    return X, np.where(rng.random(len(y)) < noise, rng.integers(2, size=len(y)), y)


def time_fits(estimator, X, y, disabled):
    """Returns the shortest fit time and the weights, from a fork that disables `disabled`."""
    context = get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run_child():
        os.environ["ROSENBLATT_DISABLE"] = disabled
        duration = min(timeit.repeat(lambda: estimator.fit(X, y), number=1, repeat=FIT_COUNT))
        sender.send((duration, estimator.coef_.tobytes() + estimator.intercept_.tobytes()))

    process = context.Process(target=run_child)
    process.start()
    sender.close()  # so that `recv` raises EOFError if the child fails
    result = receiver.recv()
    process.join()
    return result


def print_table():
    print("\n## Speed layers\n")
    print("| Layer | Workload | Enabled | Disabled | Gain |\n" + "| --- " * 5 + "|", flush=True)
    for name, estimator_name, parameters, shape, noise in CASES:
        estimator = getattr(rosenblatt, estimator_name)(random_state=0, **parameters)
        X, y = make_data(shape, noise)
        runs = [time_fits(estimator, X, y, names) for names in ("", name) * PROCESS_PAIR_COUNT]
        durations, weights = zip(*runs, strict=True)
        assert len(set(weights)) == 1, f"disabling {name} changed the weights of {estimator_name}"
        enabled, disabled = min(durations[::2]), min(durations[1::2])
        print(
            f"| `{name}` | {estimator_name}, {shape[0]:,} × {shape[1]} | {enabled * 1e3:.1f} ms "
            f"| {disabled * 1e3:.1f} ms | {disabled / enabled - 1:+.0%} |",
            flush=True,
        )


def benchmark_optimizations():
    sys.stdout.flush()
    subprocess.run([sys.executable, __file__], check=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # most cases stop at max_iter
    print_table()
