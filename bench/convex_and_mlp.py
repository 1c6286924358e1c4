"""Benchmark logistic regression, the linear SVM and the MLP against scikit-learn's."""

from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import rosenblatt
import workloads
from measure import (
    format_comparison,
    format_seconds,
    measure_min_blas_time,
    measure_min_time,
    print_heading,
    print_row,
)
from objectives import compute_logistic_objective, compute_svm_objective


def load_small_fashion():
    X, y = workloads.load_fashion("t10k")
    return X / 255, y


DATA = {
    "dense 200,000 × 200": lambda: workloads.make_dense(200_000, 200),
    "dense 5,000 × 30, 4 classes": lambda: workloads.make_dense(5000, 30, classes=4),
    "Fashion-MNIST test set": load_small_fashion,
    "CSR 200,000 × 2^14": lambda: workloads.make_sparse(200_000, 2**14),
    "CSR 20,000 × 2^17, 5 classes": lambda: workloads.make_sparse(20_000, 2**17, classes=5),
}


def benchmark_convex():
    print_heading(
        "Logistic regression and the linear SVM",
        *("Data", "Peer", "Peer time", "Rosenblatt", "Ratio", "Relative objective difference"),
    )
    for name, make_data in DATA.items():
        X, y = make_data()
        for peer, estimator_class, objective in (
            (LogisticRegression, rosenblatt.LogisticClassifier, compute_logistic_objective),
            (LinearSVC, rosenblatt.LinearSVM, compute_svm_objective),
        ):
            reference_seconds, reference = measure_min_blas_time(
                lambda peer=peer, X=X, y=y: peer(max_iter=1000).fit(X, y)
            )
            rosenblatt_seconds, model = measure_min_time(
                lambda estimator_class=estimator_class, X=X, y=y: estimator_class(
                    auto_scale=False
                ).fit(X, y)
            )
            gap = objective(model, X, y) / objective(reference, X, y) - 1
            cells = (*format_comparison(reference_seconds, rosenblatt_seconds), f"{gap:+.1e}")
            print_row(name, peer.__name__, *cells)


def benchmark_mlp():
    print_heading(
        "100 hidden units on Fashion-MNIST", "Estimator", "Epochs", "fit", "Test accuracy"
    )
    (X, y), test = workloads.load_fashion(), workloads.load_fashion("t10k")
    rosenblatt_seconds, model = measure_min_time(
        lambda: rosenblatt.MultilayerPerceptron().fit(X, y), 5
    )
    print_row(
        "MultilayerPerceptron, raw pixels",
        model.n_iter_,
        format_seconds(rosenblatt_seconds),
        f"{model.score(*test):.2%}",
    )
    scaler = StandardScaler().fit(X)
    for dtype in ("float64", "float32"):
        rows = scaler.transform(X).astype(dtype)
        peer = MLPClassifier(max_iter=model.n_iter_, random_state=0)
        reference_seconds = measure_min_blas_time(lambda peer=peer, rows=rows: peer.fit(rows, y))[0]
        accuracy = f"{peer.score(scaler.transform(test[0]), test[1]):.2%}"
        print_row(
            f"MLPClassifier, standardised {dtype}",
            peer.n_iter_,
            format_seconds(reference_seconds),
            accuracy,
        )
