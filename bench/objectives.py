"""Objective values of logistic regression and the linear SVM, for any fitted estimator."""

import numpy as np
from scipy.special import logsumexp


def compute_logistic_objective(model, X, y):
    scores = model.decision_function(X)
    scores = np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
    losses = logsumexp(scores, 1) - scores[np.arange(len(y)), y]
    return model.C * losses.sum() + np.sum(model.coef_**2) / 2


def compute_svm_objective(model, X, y):
    scores = model.decision_function(X).reshape(len(y), -1)
    signs = np.where(y[:, None] == model.classes_[-scores.shape[1] :], 1, -1)
    penalty = np.sum(model.coef_**2) + np.sum(np.square(model.intercept_))
    return model.C * np.sum(np.maximum(1 - signs * scores, 0) ** 2) + penalty / 2
