"""Run the named suites (or `all`, or by default `six`) and print their tables as Markdown."""

import sys
import warnings

import sklearn
from sklearn.exceptions import ConvergenceWarning

import calls
import cluster
import convex_and_mlp
import files
import fitting
import optimizations
import rosenblatt
import tables
import text

SUITES = {
    "six": fitting.benchmark_six_workloads,
    "memory": fitting.benchmark_memory,
    "options": fitting.benchmark_options,
    "sgd": fitting.benchmark_sgd,
    "shapes": fitting.benchmark_shapes,
    "optimizations": optimizations.benchmark_optimizations,
    "cores": fitting.benchmark_cores,
    "mlpack_perceptron": fitting.benchmark_mlpack,
    "convex": convex_and_mlp.benchmark_convex,
    "mlp": convex_and_mlp.benchmark_mlp,
    "dask_cluster": cluster.benchmark_cluster,
    "dask_accuracy": cluster.benchmark_accuracy,
    "small": calls.benchmark_small_calls,
    "predict": calls.benchmark_predict,
    "learners": calls.benchmark_learners,
    "understanding": calls.benchmark_probe,
    "files": files.benchmark_files,
    "pipe": files.benchmark_pipe,
    "tables": tables.benchmark_tables,
    "table_speed": tables.benchmark_table_speed,
    "text": text.benchmark_text,
    "many_classes": text.benchmark_many_classes,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    names = list(SUITES) if sys.argv[1:] == ["all"] else sys.argv[1:] or ["six"]
    if not set(names) <= set(SUITES):
        sys.exit(f"The suites are: all, {', '.join(SUITES)}")
    versions = f"Rosenblatt {rosenblatt.__version__}, scikit-learn {sklearn.__version__}"
    print(f"{versions}, on {rosenblatt.instruction_set()}")
    for name in names:
        SUITES[name]()
