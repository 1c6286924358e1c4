"""Benchmark training from files against pandas, polars, scikit-learn and Vowpal Wabbit."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import Perceptron
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import rosenblatt
import workloads
from measure import (
    COMMAND,
    NATIVE,
    format_comparison,
    format_seconds,
    measure_min_time,
    print_heading,
    print_row,
    run_process,
    time_process,
)


def print_result(job, peer, reference_seconds, rosenblatt_seconds):
    print_row(
        job,
        peer,
        *format_comparison(reference_seconds, rosenblatt_seconds),
    )


def write_csv(path, X, y):
    pl.DataFrame(X).with_columns(label=y).write_csv(path, float_precision=6)


def read_csv(path):
    table = pd.read_csv(path)
    y = table.pop("label")
    return table, y


def benchmark_csv(output_directory):
    data, model = output_directory / "large.csv", output_directory / "model"
    write_csv(data, *workloads.make_dense(525_000, 50))
    size = f"{data.stat().st_size / 1e6:.0f} MB CSV"
    polars = measure_min_time(lambda: pl.read_csv(data), 2)[0]
    print_result(f"read a {size}", "polars", polars, float(run_process(NATIVE, "read", data)[2]))
    script = (
        "import joblib, pandas; from sklearn.linear_model import Perceptron; "
        f"X = pandas.read_csv('{data}'); y = X.pop('label'); "
        f"joblib.dump(Perceptron().fit(X, y), '{model}')"
    )
    reference_seconds = time_process(sys.executable, "-c", script)
    for algorithm in ("perceptron", "averaged"):
        rosenblatt_seconds = time_process(
            COMMAND, "train", data, "-o", model, "--algorithm", algorithm
        )
        print_result(
            f"that CSV to a saved {algorithm} model",
            "pandas, Perceptron",
            reference_seconds,
            rosenblatt_seconds,
        )
    table, y = read_csv(data)
    X = np.ascontiguousarray(table)
    reference_seconds = measure_min_time(lambda: Perceptron().fit(X, y))[0]
    print_result(
        "its fit alone, from C++",
        "Perceptron",
        reference_seconds,
        float(run_process(NATIVE, "fit", data, "perceptron")[2]),
    )
    print_result(
        "its fit alone, from Python",
        "Perceptron",
        reference_seconds,
        measure_min_time(lambda: rosenblatt.Perceptron().fit(X, y))[0],
    )


def benchmark_libsvm(output_directory):
    libsvm_path, vw_path = output_directory / "large.svm", output_directory / "large.vw"
    X, y = workloads.make_sparse(250_000, 2**18)
    X.data = X.data.round(5)
    dump_svmlight_file(X, 2 * y - 1, str(libsvm_path), zero_based=False)
    lines = libsvm_path.read_bytes().splitlines(keepends=True)
    lines = (lines * 3)[: int(len(lines) * 500e6 / libsvm_path.stat().st_size)]
    libsvm_path.write_bytes(b"".join(lines))
    vw_path.write_bytes(b"".join(line.replace(b" ", b" | ", 1) for line in lines))
    vw_seconds = time_process(
        sys.executable,
        "-m",
        "vowpalwabbit",
        "-d",
        vw_path,
        "--loss_function",
        "hinge",
        "-b",
        "19",
        "--quiet",
        "-f",
        output_directory / "vw.model",
    )
    stream_seconds = time_process(
        COMMAND, "train", libsvm_path, "--stream", "-o", output_directory / "model"
    )
    print_result(
        f"one pass over {libsvm_path.stat().st_size / 1e6:.0f} MB of LIBSVM",
        "Vowpal Wabbit",
        vw_seconds,
        stream_seconds,
    )


def benchmark_workflows(output_directory):
    """Time the whole command against scikit-learn calls, excluding their imports."""
    data = output_directory / "small.csv"
    write_csv(data, *workloads.make_dense(100_000, 12, classes=3))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)

    def compare_command(job, peer, run_reference, *arguments):
        rosenblatt_seconds = time_process(COMMAND, *arguments, data, "--algorithm", "perceptron")
        print_result(
            job,
            peer,
            min(measure_min_time(lambda n=n: run_reference(n))[0] for n in (1, -1)),
            rosenblatt_seconds,
        )

    compare_command(
        "polynomial terms",
        "PolynomialFeatures",
        lambda n: make_pipeline(PolynomialFeatures(include_bias=False), Perceptron(n_jobs=n)).fit(
            *read_csv(data)
        ),
        "train",
        "--poly",
        "2",
    )
    compare_command(
        "cv",
        "cross_val_score",
        lambda n: cross_val_score(Perceptron(), *read_csv(data), cv=folds, n_jobs=n),
        "cv",
    )

    def make_grid_search(n_jobs):
        grid = {"alpha": [1e-6, 1e-5, 1e-4]}
        return GridSearchCV(Perceptron(penalty="l2"), grid, cv=folds, n_jobs=n_jobs, refit=False)

    compare_command(
        "tune",
        "GridSearchCV",
        lambda n: make_grid_search(n).fit(*read_csv(data)),
        "tune",
        "--penalty",
        "l2",
        "--grid",
        "alpha=1e-6,1e-5,1e-4",
    )

    rng = np.random.default_rng(0)
    words = rng.zipf(1.2, size=(50_000, 40)) % 50_000
    texts = [" ".join(f"w{word}" for word in text) for text in words]
    pl.DataFrame({"label": (words % 7 == 3).sum(axis=1) % 4, "text": texts}).write_csv(data)

    def fit_hashed_text(n):
        table, y = read_csv(data)
        terms = HashingVectorizer(ngram_range=(1, 2), alternate_sign=False, norm=None)
        return make_pipeline(terms, TfidfTransformer(), Perceptron(n_jobs=n)).fit(table["text"], y)

    compare_command("text: 2 million words", "HashingVectorizer, TF-IDF", fit_hashed_text, "train")


def benchmark_files():
    print_heading("Files", "Job", "Peer", "Peer time", "Rosenblatt", "Ratio")
    for job in (benchmark_csv, benchmark_libsvm, benchmark_workflows):
        with tempfile.TemporaryDirectory() as output_directory:
            job(Path(output_directory))


def benchmark_pipe():
    print_heading(
        "train --stream through a pipe, 8 features",
        "Rows",
        "Time",
        "Peak memory",
        "Progressive accuracy",
    )
    for row_count in (10_000_000, 100_000_000):
        with subprocess.Popen(
            [NATIVE, "rows", str(row_count), "8"], stdout=subprocess.PIPE
        ) as source:
            elapsed, peak_mb, output = run_process(
                COMMAND, "train", "-", "--stream", "--json", stdin=source.stdout
            )
        result = json.loads(output)
        print_row(
            f"{result['rows']:,}",
            format_seconds(elapsed),
            f"{peak_mb:.0f} MB",
            f"{result['progressive_accuracy']:.2%}",
        )
