"""Benchmark a Dask cluster of two worker processes against dask-ml's Incremental."""

import logging
import pickle
import tempfile
import time
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask_ml.preprocessing import StandardScaler
from dask_ml.wrappers import Incremental
from distributed import Client, LocalCluster
from sklearn.linear_model import SGDClassifier

import rosenblatt
import workloads
from measure import format_ratio, format_seconds, print_heading, print_row
from rosenblatt.dask import AveragedPerceptron

PARTITION_COUNT, ROW_COUNT, FEATURE_COUNT = 160, 50_000, 100
WORKER_BYTES = 1e9


def make_partition(partition_index, class_count):
    """Generate columns of different scales, labelled by one linear model in every partition."""
    rng = np.random.default_rng(partition_index + 1)
    X = rng.standard_normal((ROW_COUNT, FEATURE_COUNT))
    y = (X @ np.random.default_rng(0).normal(size=(FEATURE_COUNT, class_count))).argmax(axis=1)
    y = np.where(rng.random(ROW_COUNT) < 0.1, rng.integers(class_count, size=ROW_COUNT), y)
    return pd.DataFrame(X * np.geomspace(0.1, 100, FEATURE_COUNT) + 5).add_prefix("x").assign(y=y)


def fit_incremental(frame, class_count):
    values = frame.to_dask_array(lengths=[ROW_COUNT] * PARTITION_COUNT)
    X, y = values[:, :-1], values[:, -1].astype(int)
    scaler = StandardScaler().fit(X)
    model = Incremental(SGDClassifier(average=True, random_state=0, n_jobs=-1), random_state=0)
    model.fit(scaler.transform(X), y, classes=np.arange(class_count))
    return lambda X, y: model.estimator_.score(scaler.transform(np.array(X)), y)


def compare_with_incremental(output_directory, class_count):
    for partition_index in range(PARTITION_COUNT):
        frame = make_partition(partition_index, class_count)
        frame.to_parquet(
            output_directory / f"{partition_index}.parquet", compression=None, use_dictionary=False
        )
    frame, test = dd.read_parquet(output_directory), make_partition(PARTITION_COUNT, class_count)
    X, y, test = frame.drop(columns="y"), frame.y, (test.drop(columns="y"), test.y)

    start = time.perf_counter()
    score = fit_incremental(frame, class_count)
    reference_seconds, reference_accuracy = time.perf_counter() - start, score(*test)
    for round_count in range(1, 6):  # the minimum that reaches reference_accuracy
        start = time.perf_counter()
        model = AveragedPerceptron(max_iter=round_count, verbose=0).fit(X, y)
        rosenblatt_seconds, accuracy = (
            time.perf_counter() - start,
            np.mean(model.predict(test[0]) == test[1]),
        )
        if accuracy >= reference_accuracy:
            break
    update_bytes = 2 * 8 * (model.coef_.size + model.intercept_.size)
    model_bytes = len(pickle.dumps(model._build_full_model()))
    print_row(
        *(class_count, format_seconds(reference_seconds), f"{reference_accuracy:.2%}"),
        *(format_seconds(rosenblatt_seconds), model.n_iter_, f"{accuracy:.2%}"),
        format_ratio(reference_seconds / rosenblatt_seconds),
        f"{model_bytes / 1000:.0f} kB out, {update_bytes / 1000:.1f} kB back",
    )


def benchmark_cluster():
    size = PARTITION_COUNT * ROW_COUNT * FEATURE_COUNT * 8 / 1e9
    print_heading(
        f"{size} GB of Parquet, on two workers of {WORKER_BYTES / 1e9} GB",
        *("Classes", "Incremental", "Peer accuracy", "Rosenblatt", "Rounds", "Accuracy", "Ratio"),
        "Traffic per round",
    )
    settings = {"threads_per_worker": 1, "memory_limit": WORKER_BYTES, "host": "127.0.0.1"}
    with (
        LocalCluster(2, silence_logs=logging.ERROR, **settings) as cluster,
        Client(cluster),
    ):
        for class_count in (2, 10):
            with tempfile.TemporaryDirectory() as output_directory:
                compare_with_incremental(Path(output_directory), class_count)


def benchmark_accuracy():
    print_heading("Fashion-MNIST in 16 partitions", "Training", "Rounds", "Test accuracy")
    (X, y), test = workloads.load_fashion(), workloads.load_fashion("t10k")
    print_row("one machine", "", f"{rosenblatt.AveragedPerceptron().fit(X, y).score(*test):.2%}")
    for name, order in (("original order", slice(None)), ("sorted by class", np.argsort(y))):
        model = AveragedPerceptron(verbose=0).fit(da.from_array(X[order], (3750, -1)), y[order])
        print_row(name, model.n_iter_, f"{model.score(*test):.2%}")
