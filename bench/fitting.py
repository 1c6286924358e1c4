"""Benchmark Perceptron and SGDClassifier against scikit-learn's, asserting equal weights."""

from multiprocessing import get_context
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.sparse as sp
from joblib import cpu_count, parallel_config
from sklearn import linear_model
from sklearn.model_selection import GridSearchCV

import rosenblatt
import workloads
from measure import (
    NATIVE,
    format_comparison,
    format_ratio,
    format_seconds,
    geometric_mean,
    measure_min_time,
    print_heading,
    print_row,
    run_process,
    save_chart,
)


def time_both_fits(name, X, y, sample_weight=None, **parameters):
    """Return Rosenblatt's time, scikit-learn's at its faster `n_jobs`, and Rosenblatt's model."""

    def fit(module, **overrides):
        return getattr(module, name)(**parameters, **overrides).fit(
            X, y, sample_weight=sample_weight
        )

    rosenblatt_seconds, model = measure_min_time(lambda: fit(rosenblatt))
    # With two classes scikit-learn ignores n_jobs.
    settings = [1] if len(model.classes_) == 2 else [1, -1]
    runs = [measure_min_time(lambda n=n: fit(linear_model, n_jobs=n), 0.3) for n in settings]
    reference_seconds, reference = min(runs, key=lambda run: run[0])
    tolerance = 1e-7 * np.abs(reference.coef_).max() if parameters.get("average") else 0
    np.testing.assert_allclose(model.coef_, reference.coef_, rtol=0, atol=tolerance)
    np.testing.assert_allclose(model.intercept_, reference.intercept_, rtol=0, atol=tolerance)
    assert model.n_iter_ == reference.n_iter_
    return rosenblatt_seconds, reference_seconds, model


def count_bytes(X):
    return X.data.nbytes + X.indices.nbytes + X.indptr.nbytes if sp.issparse(X) else X.nbytes


def measure_shuffled_bandwidth(X, thread_count):
    """Return the GB/s of loading rows like X's in shuffled order, with their weights if sparse."""
    row_count, feature_count = X.shape
    if sp.issparse(X):
        task = "sparse", row_count, round(X.nnz / row_count), feature_count, X.dtype
    else:
        task = "shuffled", row_count, X.nbytes // row_count
    return float(run_process(NATIVE, *task, thread_count)[2])


def benchmark_six_workloads():
    bandwidth = float(run_process(NATIVE, "bandwidth")[2].split()[1])
    print_heading(
        f"Perceptron().fit, where memory reads at {bandwidth:.0f} GB/s",
        *("Workload", "Type", "scikit-learn", "Rosenblatt", "Ratio"),
        *("Of sequential bandwidth", "Of shuffled bandwidth"),
    )
    ratios = {"float64": [], "float32": []}
    for name, make_data in workloads.SIX_WORKLOADS.items():
        X, y = make_data()
        for dtype, dtype_ratios in ratios.items():
            X = X.astype(dtype, copy=False)
            rosenblatt_seconds, reference_seconds, model = time_both_fits("Perceptron", X, y)
            dtype_ratios.append(reference_seconds / rosenblatt_seconds)
            rate = count_bytes(X) * len(model.history_["epoch"]) / rosenblatt_seconds / 1e9
            thread_count = min(len(model.coef_), cpu_count())
            fractions = (
                f"{rate / limit:.0%}"
                for limit in (bandwidth, measure_shuffled_bandwidth(X, thread_count))
            )
            print_row(
                name, dtype, *format_comparison(reference_seconds, rosenblatt_seconds), *fractions
            )
    for dtype, dtype_ratios in ratios.items():
        print_row(
            "Geometric mean", dtype, "", "", format_ratio(geometric_mean(dtype_ratios)), "", ""
        )
    draw_chart(ratios, Path(__file__).parents[1] / "build/speed.svg")


def draw_chart(ratios, path):
    """Write the README's chart to `path`, to be copied to docs/pictures."""
    figure, axes = plt.subplots(figsize=(7, 3), layout="constrained")
    positions = np.arange(len(workloads.SIX_WORKLOADS))
    for offset, colour, dtype in zip((-0.2, 0.2), ("#0072b2", "#e69f00"), ratios, strict=True):
        bars = axes.barh(positions + offset, ratios[dtype], 0.38, color=colour, label=dtype)
        axes.bar_label(bars, map(format_ratio, ratios[dtype]), padding=3, size=8)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xlabel="Perceptron().fit: times as fast as scikit-learn, with the same weights")
    axes.set_yticks(positions, workloads.SIX_WORKLOADS)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    save_chart(figure, path)


def benchmark_cores():
    print_heading("One binary problem", "Work", "One thread", "Default", "Ratio")

    def print_result(name, fit):
        # Runs alternate, because the difference is smaller than the host's timing drift.
        durations = [
            measure_min_time(lambda n=n: fit(rosenblatt.Perceptron(n_jobs=n)), 0)[0]
            for n in (1, None) * 8
        ]
        single_thread, default = np.median(durations[::2]), np.median(durations[1::2])
        print_row(
            name,
            format_seconds(single_thread),
            format_seconds(default),
            f"{single_thread / default:.2f}×",
        )

    for name in ("dense 200,000 × 200", "dense 2,000,000 × 20", "CSR 500,000 × 2^18"):
        data = workloads.SIX_WORKLOADS[name]()
        print_result(name, lambda model, data=data: model.fit(*data))
    data = workloads.make_dense(500_000, 40)
    grid = {"eta0": [0.5, 1, 2, 4]}
    with parallel_config("threading"):  # the process backend would limit the thread count
        print_result(
            "GridSearchCV on every core, 500,000 × 40",
            lambda model: GridSearchCV(model, grid, n_jobs=-1).fit(*data),
        )


def benchmark_mlpack():
    import mlpack

    print_heading(
        "The textbook loop, five epochs, all classes at once",
        *("Workload", "mlpack", "Rosenblatt", "Ratio", "Accuracy: mlpack", "Rosenblatt"),
    )
    for name in list(workloads.SIX_WORKLOADS)[:4]:
        X, y = workloads.SIX_WORKLOADS[name]()
        model = rosenblatt.ClassicPerceptron(max_iter=5, multiclass="joint")
        rosenblatt_seconds = measure_min_time(lambda model=model, X=X, y=y: model.fit(X, y))[0]
        reference_seconds, result = measure_min_time(
            lambda X=X, y=y: mlpack.perceptron(training=X, labels=y, max_iterations=5)
        )
        predicted = mlpack.perceptron(input_model=result["output_model"], test=X)["predictions"]
        accuracies = (f"{score:.1%}" for score in (np.mean(predicted == y), model.score(X, y)))
        print_row(name, *format_comparison(reference_seconds, rosenblatt_seconds), *accuracies)


def compare_settings(title, name, settings):
    """`settings` maps each column title to a function of y that returns fit arguments."""
    print_heading(title, "Workload", *settings)
    ratios = []
    for workload, make_data in workloads.SIX_WORKLOADS.items():
        X, y = make_data()
        results = [time_both_fits(name, X, y, **setting(y)) for setting in settings.values()]
        ratios.append(
            [
                reference_seconds / rosenblatt_seconds
                for rosenblatt_seconds, reference_seconds, _ in results
            ]
        )
        print_row(workload, *map(format_ratio, ratios[-1]))
    print_row(
        "Geometric mean", *(format_ratio(geometric_mean(column)) for column in np.transpose(ratios))
    )


# On sparse rows scikit-learn's stopping rule uses the wrong norm, so penalised fits run a fixed
# epoch count.
FIVE_EPOCHS = {"max_iter": 5, "tol": None, "random_state": 0}


def benchmark_options():
    def make_weights(y):
        return {"class_weight": "balanced", "sample_weight": np.linspace(0.5, 2, len(y))}

    penalties = {p: lambda _, p=p: FIVE_EPOCHS | {"penalty": p} for p in ("l2", "l1", "elasticnet")}
    settings = penalties | {
        "weights": make_weights,
        "early stopping": lambda _: {"early_stopping": True},
    }
    compare_settings("Perceptron with options", "Perceptron", settings)


def benchmark_sgd():
    settings = {
        "hinge": lambda _: FIVE_EPOCHS,
        "log loss": lambda _: FIVE_EPOCHS | {"loss": "log_loss"},
        "averaged": lambda _: FIVE_EPOCHS | {"average": True},
    }
    compare_settings("SGDClassifier.fit, five epochs", "SGDClassifier", settings)


def benchmark_shapes():
    def convert_features(convert_matrix, data):
        return convert_matrix(data[0]), data[1]

    cases = {
        "1,000,000 × 3": lambda: workloads.make_dense(1_000_000, 3),
        "500 × 100,000": lambda: workloads.make_dense(500, 100_000),
        "10,000 × 100, 200 classes": lambda: workloads.make_dense(10_000, 100, classes=200),
        "100,000 × 300, separable": lambda: workloads.make_dense(100_000, 300, noise=0),
        "100,000 × 300, 30% of labels wrong": lambda: workloads.make_dense(100_000, 300, noise=0.6),
        "300,000 × 70, Fortran order": lambda: convert_features(
            np.asfortranarray, workloads.make_dense(300_000, 70)
        ),
        "300,000 × 70, DataFrame": lambda: convert_features(
            pd.DataFrame, workloads.make_dense(300_000, 70)
        ),
        "Fashion-MNIST test set, uint8": lambda: workloads.load_fashion("t10k"),
        "CSR 200,000 × 2^16, uneven rows": lambda: workloads.make_sparse(
            200_000, 2**16, uneven=True
        ),
        "CSR 1,000,000 × 1,000, 5 a row": lambda: workloads.make_sparse(1_000_000, 1000, per_row=5),
        "50,000 × 70": lambda: workloads.make_dense(50_000, 70),
        "500,000 × 70": lambda: workloads.make_dense(500_000, 70),
        "5,000,000 × 70": lambda: workloads.make_dense(5_000_000, 70),
    }
    print_heading(
        "Perceptron().fit on other shapes", "Data", "scikit-learn", "Rosenblatt", "Ratio", "Per row"
    )
    for name, make_data in cases.items():
        X, y = make_data()
        rosenblatt_seconds, reference_seconds, model = time_both_fits("Perceptron", X, y)
        row_seconds = rosenblatt_seconds / len(model.history_["epoch"]) / len(y)
        print_row(
            name,
            *format_comparison(reference_seconds, rosenblatt_seconds),
            f"{row_seconds * 1e9:.0f} ns",
        )


def measure_extra_memory(name):
    """Call in a new process: this resets the peak resident size after generating the data."""

    def read_status_bytes(field):
        lines = Path("/proc/self/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024

    X, y = workloads.SIX_WORKLOADS[name]()
    Path("/proc/self/clear_refs").write_text("5")
    before = read_status_bytes("VmRSS")
    model = rosenblatt.Perceptron().fit(X, y)
    return count_bytes(X), model.coef_.nbytes, read_status_bytes("VmHWM") - before, len(y)


def benchmark_memory():
    print_heading(
        "Extra memory in Perceptron().fit", "Workload", "Input", "Model", "Extra", "Limit"
    )
    for name in workloads.SIX_WORKLOADS:
        with get_context("spawn").Pool(1) as pool:
            data, model, extra, row_count = pool.apply(measure_extra_memory, [name])
        limit = data / 3 + model + 4 * 8 * row_count
        print_row(name, *(f"{value / 1e6:.1f} MB" for value in (data, model, extra, limit)))
