"""Compare AveragedPerceptron with a standardised LogisticRegression on a directory of tables."""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from measure import print_heading, print_row
from rosenblatt import AveragedPerceptron

NO_HEADER = {"header": None}
TABLES = {
    "adult.data": NO_HEADER,
    "banknote_authentication.csv": NO_HEADER,
    "iris.data": NO_HEADER,
    "mammography.csv": NO_HEADER,
    "penguins.csv": {},
    "sonar.csv": NO_HEADER,
    "watermelon_3_bom.csv": {},
    "winequality-red.csv": {"sep": ";"},
}
METRICS = "accuracy", "neg_log_loss"
LIBSVM = ["a9a", "heart_scale", "mq2008_fold1_vali.txt"]


def read_dataset(path):
    if path.name in LIBSVM:
        X, y = load_svmlight_file(path)
        return X.toarray(), y
    table = pd.read_csv(path, **TABLES[path.name])
    y = table.pop("species" if "species" in table else table.columns[-1])
    table = pd.get_dummies(table).astype(float)
    return table.fillna(table.mean()).to_numpy(), y.to_numpy(str)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    columns = "LogisticRegression", "AveragedPerceptron", "Log loss: peer", "Rosenblatt"
    print_heading("Accuracy and log loss over 4 × 5 folds", "Data", *columns)
    folds = RepeatedStratifiedKFold(n_repeats=4, random_state=1)
    models = make_pipeline(StandardScaler(), LogisticRegression()), AveragedPerceptron()
    results = {}
    for name in [*TABLES, *LIBSVM]:
        X, y = read_dataset(next(Path(sys.argv[1]).rglob(name)))
        scores = [cross_validate(model, X, y, cv=folds, scoring=METRICS) for model in models]
        results[name] = [abs(score[f"test_{m}"].mean()) for m in METRICS for score in scores]
    results["Mean"] = np.mean(list(results.values()), axis=0)
    for name, values in results.items():
        print_row(name, *(f"{v:.2%}" for v in values[:2]), *(f"{v:.4f}" for v in values[2:]))
