"""Compare with scikit-learn on handwritten digits, and write OUTPUT_DIRECTORY/digits.csv."""

import sys
import timeit
from pathlib import Path

import numpy as np
from sklearn import linear_model
from sklearn.datasets import load_digits

import rosenblatt

X, y = load_digits(return_X_y=True)
reference, estimator = linear_model.Perceptron(), rosenblatt.Perceptron()
for name, model in (("scikit-learn", reference), ("rosenblatt", estimator)):
    seconds = min(timeit.repeat(lambda model=model: model.fit(X, y), number=1, repeat=5))
    print(f"Perceptron from {name}: {seconds * 1000:.1f} ms on {len(X)} digits")
print("The same weights:", np.array_equal(estimator.coef_, reference.coef_))

output_directory = Path(sys.argv[1])
output_directory.mkdir(parents=True, exist_ok=True)
np.savetxt(output_directory / "digits.csv", np.column_stack([X, y]), fmt="%d", delimiter=",")
