"""Benchmark data sets. All but Fashion-MNIST are generated from a seed."""

import gzip
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import StandardScaler

FASHION_DIRECTORY = Path("/usr/share/datasets/fashion-mnist")


def generate_labels(X, classes, noise, rng):
    """Label rows by random linear scores, then redraw a fraction `noise` of the labels."""
    y = (X @ rng.normal(size=(X.shape[1], classes))).argmax(axis=1)
    return np.where(rng.random(len(y)) < noise, rng.integers(classes, size=len(y)), y)


def make_dense(rows, features, classes=2, noise=0.1, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, features))
    return X, generate_labels(X, classes, noise, rng)


def make_sparse(rows, features, classes=2, per_row=70, noise=0.1, seed=0, uneven=False):
    rng = np.random.default_rng(seed)
    lengths = rng.poisson(per_row * (rng.lognormal(-1.125, 1.5, rows) if uneven else 1), rows)
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    indices = rng.integers(features, size=offsets[-1], dtype=np.int32)
    values = rng.random(offsets[-1]) / np.sqrt(per_row / 3)
    X = sp.csr_array((values, indices, offsets), shape=(rows, features))
    X.sum_duplicates()
    return X, generate_labels(X, classes, noise, rng)


def load_fashion(part="train"):
    """Load raw pixels from Debian's dataset-fashion-mnist."""

    def read_idx(name, header_size):
        return np.frombuffer(
            gzip.decompress((FASHION_DIRECTORY / name).read_bytes()), np.uint8, -1, header_size
        )

    return read_idx(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784), read_idx(
        f"{part}-labels-idx1-ubyte.gz", 8
    )


def load_standardized_fashion():
    X, y = load_fashion()
    return StandardScaler().fit_transform(X), y


SIX_WORKLOADS = {
    "dense 200,000 × 200": lambda: make_dense(200_000, 200),
    "dense 2,000,000 × 20": lambda: make_dense(2_000_000, 20),
    "dense 10,000 × 50": lambda: make_dense(10_000, 50),
    "Fashion-MNIST, 10 classes": load_standardized_fashion,
    "CSR 500,000 × 2^18": lambda: make_sparse(500_000, 2**18),
    "CSR 100,000 × 2^17, 20 classes": lambda: make_sparse(100_000, 2**17, classes=20),
}
