import json
import os
from typing import Any

import numpy as np

from . import _core, _labels
from ._auto import AutoPerceptron
from ._base import Estimator
from ._compatible import Perceptron, SGDClassifier
from ._convex import LinearSVM, LogisticClassifier
from ._mlp import MultilayerPerceptron
from ._perceptrons import AveragedPerceptron, ClassicPerceptron, KernelPerceptron, VotedPerceptron

_ESTIMATORS: dict[str, type[Estimator]] = {
    estimator._algorithm: estimator
    for estimator in (
        AutoPerceptron,
        AveragedPerceptron,
        ClassicPerceptron,
        KernelPerceptron,
        LinearSVM,
        LogisticClassifier,
        MultilayerPerceptron,
        Perceptron,
        SGDClassifier,
        VotedPerceptron,
    )
}


def load(path: str | os.PathLike[str]) -> Any:
    """Open a model file from Python, the command or C++ as a fitted estimator.

    The file holds data only: opening it runs no code.
    """
    model = _core.load(path)
    python = json.loads(model.annotations.get("python", "{}"))
    classes = _labels.to_numpy_classes(model.classes, python.get("label_dtype"))

    parameters = dict(model.options.items())
    parameters["random_state"] = parameters.pop("seed")
    del parameters["resample"]
    estimator_type = _ESTIMATORS.get(model.options.algorithm, AveragedPerceptron)
    if estimator_type is AutoPerceptron:
        del parameters["auto_scale"]  # which training resolves for each table
        if model.is_multilabel:
            del parameters["multiclass"]
        cross = dict(model.get_feature_options())["cross"]
        parameters["cross"] = cross and [tuple(names.split(",")) for names in cross.split(";")]
    saved = python.get("parameters", {})
    parameters |= {k: v for k, v in saved.items() if k in estimator_type._annotated_parameters}
    if isinstance(parameters["class_weight"], dict):
        labels = dict(zip(model.classes.names, classes.tolist(), strict=True))
        weights = parameters["class_weight"].items()
        parameters["class_weight"] = {labels.get(name, name): weight for name, weight in weights}
    if sizes := parameters.get("hidden_layer_sizes"):
        parameters["hidden_layer_sizes"] = tuple(map(int, sizes.split(",")))
    if parameters.get("average") in (0, 1):
        parameters["average"] = bool(parameters["average"])

    estimator = estimator_type(**parameters)
    estimator.classes_ = classes
    if names := model.get_input_names()[1]:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    estimator._set_fitted_model(model)
    return estimator
