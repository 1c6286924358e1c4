"""Benchmark small calls, prediction and the other algorithms against scikit-learn."""

import sys
import tempfile
import timeit
from pathlib import Path

import joblib
import numpy as np
from scipy.optimize import linprog
from sklearn import linear_model
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import rosenblatt
import workloads
from fitting import count_bytes
from measure import (
    COMMAND,
    format_comparison,
    format_seconds,
    measure_min_blas_time,
    measure_min_time,
    print_heading,
    print_row,
    time_process,
)


def time_per_call(call):
    timer = timeit.Timer(call)
    number = timer.autorange()[0]
    return min(timer.repeat(3, number)) / number


def benchmark_small_calls():
    print_heading("Small calls", "Call", "scikit-learn", "Rosenblatt", "Ratio")

    def print_result(name, make_call):
        reference_seconds, rosenblatt_seconds = (
            time_per_call(make_call(module)) for module in (linear_model, rosenblatt)
        )
        print_row(name, *format_comparison(reference_seconds, rosenblatt_seconds))

    def bind_method(name, training, *arguments):
        def make_call(module):
            bound = getattr(module.Perceptron().fit(*training), name)
            return lambda: bound(*arguments)

        return make_call

    iris = load_iris(return_X_y=True)
    dense = workloads.make_dense(1000, 50)
    sparse = workloads.make_sparse(1000, 2**12)
    wide = workloads.make_sparse(1000, 2**20, classes=20)
    print_result("fit on iris", lambda module: lambda: module.Perceptron().fit(*iris))
    print_result(
        "partial_fit, one row", bind_method("partial_fit", dense, dense[0][:1], dense[1][:1])
    )
    print_result(
        "partial_fit, one row of iris", bind_method("partial_fit", iris, iris[0][:1], iris[1][:1])
    )
    hashed = workloads.make_sparse(1000, 2**18)
    print_result(
        "partial_fit, one row, 2^18 features",
        bind_method("partial_fit", hashed, hashed[0][:1], hashed[1][:1]),
    )
    print_result("predict, one dense row", bind_method("predict", dense, dense[0][:1]))
    print_result("predict, one sparse row", bind_method("predict", sparse, sparse[0][:1]))
    print_result("predict, one row, 20 classes × 2^20", bind_method("predict", wide, wide[0][:1]))

    with tempfile.TemporaryDirectory() as output_directory:
        data, model = Path(output_directory, "iris.csv"), Path(output_directory, "model")
        np.savetxt(data, np.column_stack(iris), fmt="%g", delimiter=",")
        script = (
            "import joblib, numpy; from sklearn.linear_model import Perceptron; "
            f"rows = numpy.loadtxt('{data}', delimiter=','); "
            f"joblib.dump(Perceptron().fit(rows[:, :-1], rows[:, -1]), '{model}')"
        )
        reference_seconds = time_process(sys.executable, "-c", script)
        rosenblatt_seconds = time_process(
            COMMAND, "train", data, "--algorithm", "perceptron", "-o", model
        )
        print_row(
            "the command on iris, against a script",
            *format_comparison(reference_seconds, rosenblatt_seconds),
        )

        fitted = [module.Perceptron().fit(*wide) for module in (linear_model, rosenblatt)]
        dense_coef = np.random.default_rng(0).normal(count_bytes=fitted[0].coef_.shape)
        for name, coef in (("mostly zeros", fitted[0].coef_), ("no zeros", dense_coef)):
            fitted[0].coef_ = fitted[1].coef_ = coef
            for operation, *calls in (
                ("save", lambda: joblib.dump(fitted[0], data), lambda: fitted[1].save(model)),
                ("load", lambda: joblib.load(data), lambda: rosenblatt.load(model)),
            ):
                reference_seconds, rosenblatt_seconds = (
                    measure_min_time(call)[0] for call in calls
                )
                title = f"{operation}, 20 classes × 2^20, {name}"
                print_row(title, *format_comparison(reference_seconds, rosenblatt_seconds))


def benchmark_predict():
    print_heading(
        "predict on the whole workload", "Workload", "scikit-learn", "Rosenblatt", "Ratio", "GB/s"
    )
    for name, make_data in workloads.SIX_WORKLOADS.items():
        X, y = make_data()
        (reference_seconds, expected), (rosenblatt_seconds, actual) = (
            measure_min_time(lambda model=model, X=X: model.predict(X))
            for model in (
                module.Perceptron(max_iter=1).fit(X, y) for module in (linear_model, rosenblatt)
            )
        )
        np.testing.assert_array_equal(actual, expected)
        print_row(
            name,
            *format_comparison(reference_seconds, rosenblatt_seconds),
            f"{count_bytes(X) / rosenblatt_seconds / 1e9:.0f}",
        )


def benchmark_probe():
    print_heading("probe", "Data", "SciPy's linprog", "Rosenblatt")
    for name, (X, y) in {
        "breast cancer": load_breast_cancer(return_X_y=True),
        "20,000 × 50, separable": workloads.make_dense(20_000, 50, noise=0),
        "50,000 × 50, not separable": workloads.make_dense(50_000, 50),
    }.items():
        rows = (1 - 2 * y[:, None]) * np.column_stack([X, np.ones(len(y))])
        problem = np.zeros(rows.shape[1]), rows, -np.ones(len(y))
        reference_seconds, solution = measure_min_time(
            lambda p=problem: linprog(*p, bounds=(None, None))
        )
        rosenblatt_seconds, actual = measure_min_time(lambda X=X, y=y: rosenblatt.probe(X, y))
        assert actual.separable == (solution.status == 0)
        print_row(name, format_seconds(reference_seconds), format_seconds(rosenblatt_seconds))


def benchmark_learners():
    print_heading("Other algorithms", "Data", "Estimator", "fit", "predict", "Test accuracy")

    def prepend_scaler(model):
        return make_pipeline(StandardScaler(), model)

    def print_result(title, training, test, models):
        for name, model in models.items():
            fit = measure_min_blas_time(lambda model=model: model.fit(*training))[0]
            score, accuracy = measure_min_time(lambda model=model: model.score(*test))
            print_row(title, name, format_seconds(fit), format_seconds(score), f"{accuracy:.2%}")

    training, test = workloads.load_fashion(), workloads.load_fashion("t10k")
    print_result(
        "Fashion-MNIST",
        training,
        test,
        {
            "AveragedPerceptron": rosenblatt.AveragedPerceptron(),
            "scikit-learn: scaler, LogisticRegression": prepend_scaler(
                linear_model.LogisticRegression()
            ),
            "ClassicPerceptron, 5 epochs": rosenblatt.ClassicPerceptron(max_iter=5),
            "scikit-learn: Perceptron, the same loop": linear_model.Perceptron(
                max_iter=5, tol=None, shuffle=False, n_jobs=-1
            ),
        },
    )
    training, test = (training[0][:10_000], training[1][:10_000]), (test[0][:2000], test[1][:2000])
    print_result(
        "its first 10,000 rows",
        training,
        test,
        {
            "VotedPerceptron": rosenblatt.VotedPerceptron(),
            "scikit-learn: scaler, averaged SGD": prepend_scaler(
                linear_model.SGDClassifier("perceptron", average=True, random_state=0, n_jobs=-1)
            ),
            "KernelPerceptron": rosenblatt.KernelPerceptron(),
            "scikit-learn: scaler, SVC": prepend_scaler(SVC()),
        },
    )
    X, y = workloads.make_sparse(120_000, 2**12, classes=20)
    print_result(
        "CSR 100,000 × 2^12, 20 classes",
        (X[:100_000], y[:100_000]),
        (X[100_000:], y[100_000:]),
        {
            "AveragedPerceptron": rosenblatt.AveragedPerceptron(),
            "scikit-learn: LogisticRegression": linear_model.LogisticRegression(),
        },
    )
