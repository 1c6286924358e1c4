"""Compare AutoPerceptron with LightGBM and CatBoost, all at their defaults.

The directory in ROSENBLATT_DATA has tables/*.csv.gz, each with a column "label", and the UCI files
adult.data and adult.test.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from measure import (
    COMMAND,
    format_comparison,
    format_ratio,
    format_seconds,
    geometric_mean,
    measure_min_time,
    print_heading,
    print_row,
    save_chart,
)
from rosenblatt import AutoPerceptron

BUILD_DIRECTORY = Path(__file__).parents[1] / "build"
#: CatBoost takes ten minutes, so its results are kept. Delete this file to measure them again.
CATBOOST_RESULTS = BUILD_DIRECTORY / "catboost.json"


def make_lightgbm():
    return LGBMClassifier(verbose=-1)


def make_catboost(X):
    from catboost import CatBoostClassifier

    categorical = list(X.select_dtypes("category"))
    # With this many, its default combinations of categories take minutes for each fold.
    options = {"one_hot_max_size": 255} if len(categorical) > 20 else {}
    return CatBoostClassifier(
        verbose=0, cat_features=categorical, allow_writing_files=False, **options
    )


def to_categories(X):
    names = [name for name in X if not pd.api.types.is_numeric_dtype(X[name])]
    return X.fillna(dict.fromkeys(names, "")).astype(dict.fromkeys(names, "category"))


def cross_validate(make_model, X, y):
    """Return the mean accuracy, log loss, wall seconds and CPU seconds of five folds."""
    results = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        model, rows = make_model(), X.iloc[train]
        start = np.array([time.perf_counter(), time.process_time()])
        model.fit(rows, y[train])
        seconds = [time.perf_counter(), time.process_time()] - start
        probabilities = model.predict_proba(X.iloc[test])
        accuracy = np.mean(model.classes_[probabilities.argmax(axis=1)] == y[test])
        results.append(
            [accuracy, log_loss(y[test], probabilities, labels=model.classes_), *seconds]
        )
    return np.mean(results, axis=0).tolist()


def benchmark_tables():
    catboost = json.loads(CATBOOST_RESULTS.read_text()) if CATBOOST_RESULTS.exists() else {}
    print_heading(
        "Five folds of each table",
        *("Table", "Rows", "Accuracy: auto", "averaged", "LightGBM", "CatBoost"),
        *("Log loss: auto", "LightGBM", "Fit: LightGBM", "auto", "Speedup"),
    )
    results = {name: [] for name in ("auto", "averaged", "LightGBM", "CatBoost")}
    for path in sorted(Path(os.environ["ROSENBLATT_DATA"]).glob("tables/*.csv.gz")):
        name, X = path.name.removesuffix(".csv.gz"), pd.read_csv(path)
        y, X = X.pop("label").to_numpy(object), to_categories(X)
        results["auto"].append(cross_validate(AutoPerceptron, X, y))
        results["averaged"].append(cross_validate_command(path))
        results["LightGBM"].append(cross_validate(make_lightgbm, X, y))
        if name not in catboost:
            catboost[name] = cross_validate(lambda X=X: make_catboost(X), X, y)
            CATBOOST_RESULTS.write_text(json.dumps(catboost))
        results["CatBoost"].append(catboost[name])
        print_results(name, f"{len(y):,}", {key: rows[-1] for key, rows in results.items()})
    means = {
        key: [*np.mean(rows, axis=0)[:2], *map(geometric_mean, np.transpose(rows)[2:])]
        for key, rows in results.items()
    }
    print_results("Mean", "", means)
    draw_chart({key: means[key] for key in ("auto", "LightGBM", "CatBoost")}, len(results["auto"]))


def cross_validate_command(path):
    """Return the accuracy and log loss of the averaged perceptron, on the same folds."""
    command = [COMMAND, "cv", path, "--label", "label", "--algorithm", "averaged", "--json"]
    metrics = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [metrics["accuracy"], metrics["log_loss"]]


def print_results(name, row_count, results):
    print_row(
        name,
        row_count,
        *(f"{100 * row[0]:.2f}" for row in results.values()),
        *(f"{results[key][1]:.3f}" for key in ("auto", "LightGBM")),
        *format_comparison(results["LightGBM"][2], results["auto"][2]),
    )


def draw_chart(means, table_count):
    figure, axes = plt.subplots(figsize=(7, 3), layout="constrained")
    for colour, (name, row) in zip(("#0072b2", "#e69f00", "#009e73"), means.items(), strict=True):
        point = row[3], 100 * row[0]
        label = f"{name.replace('auto', 'Rosenblatt')}\n{point[1]:.2f}%, {format_seconds(point[0])}"
        axes.scatter(*point, s=90, color=colour)
        axes.annotate(label, point, (0, 9), textcoords="offset points", ha="center")
    axes.set(
        xscale="log",
        xlabel="CPU seconds for one fit (geometric mean)",
        ylabel=f"Mean accuracy on {table_count} tables (%)",
    )
    axes.margins(0.2, 0.4)
    axes.spines[["top", "right"]].set_visible(False)
    save_chart(figure, BUILD_DIRECTORY / "tables.svg")


def read_adult():
    directory = Path(os.environ["ROSENBLATT_DATA"])
    parts = [
        pd.read_csv(next(directory.rglob(f"adult.{part}")), header=None, comment="|")
        for part in ("data", "test")
    ]
    X = pd.concat(parts).add_prefix("column ")
    y = X.pop("column 14").str.contains(">").to_numpy(int)
    return to_categories(X), y, len(parts[0])


def generate_rows(row_count, column_count=20, class_count=2):
    X, y = make_classification(
        row_count + 20_000, column_count, n_informative=10, n_classes=class_count, random_state=7
    )
    return X, y, row_count


def compare_speed(name, X, y, row_count):
    """The first `row_count` rows are for training."""
    rows = X.iloc if isinstance(X, pd.DataFrame) else X
    train, test, first = rows[:row_count], rows[row_count:], rows[row_count : row_count + 1]
    scores, durations = [], []
    for make_model in (make_lightgbm, AutoPerceptron):
        seconds, model = measure_min_time(lambda make=make_model: make().fit(train, y[:row_count]))
        calls = (lambda model=model, batch=batch: model.predict(batch) for batch in (test, first))
        durations.append([seconds, *(measure_min_time(call, 0.3)[0] for call in calls)])
        probabilities = model.predict_proba(test)
        scores.append(f"{100 * model.score(test, y[row_count:]):.2f}")
        if name == "Adult":
            scores[-1] += f" (AUC {roc_auc_score(y[row_count:], probabilities[:, 1]):.4f})"
    fit, batch, single = np.transpose(durations)
    print_row(
        name,
        *scores,
        *format_comparison(*fit),
        format_ratio(batch[0] / batch[1]),
        *format_comparison(*single)[1:],
    )


def measure_memory():
    """Return the peak memory that a fit adds, as a multiple of the size of its matrix."""
    program = """
import resource, numpy as np, rosenblatt
X = np.random.default_rng(0).normal(size=(1_000_000, 20))
y = X[:, 0] * X[:, 1] > 0
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
rosenblatt.AutoPerceptron().fit(X, y)
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / X.nbytes)
"""
    return float(subprocess.check_output([sys.executable, "-c", program]))


def benchmark_table_speed():
    memory = measure_memory()  # first, as a child's peak starts at its parent's size
    print_heading(
        "Fit and predict",
        *("Data", "Accuracy: LightGBM", "auto", "Fit: LightGBM", "auto", "Speedup"),
        *("Batch speedup", "One row", "Speedup"),
    )
    compare_speed("Adult", *read_adult())
    for row_count in (1000, 10_000, 100_000, 1_000_000):
        compare_speed(f"{row_count:,} × 20", *generate_rows(row_count))
    compare_speed("100,000 × 50, 5 classes", *generate_rows(100_000, 50, 5))
    print(f"\nA fit on 1,000,000 × 20 adds {format_ratio(memory)} the size of the matrix.")
