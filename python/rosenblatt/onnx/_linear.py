"""The ONNX graph of one linear model."""

import functools
from typing import Any

import numpy as np
from skl2onnx import update_registered_converter
from skl2onnx.algebra import onnx_ops
from skl2onnx.common.data_types import DoubleTensorType, Int64TensorType, StringTensorType

from .. import (
    AutoPerceptron,
    AveragedPerceptron,
    ClassicPerceptron,
    LinearSVM,
    LogisticClassifier,
    Perceptron,
    SGDClassifier,
)
from .._scikit_learn import require_plain_weights, to_sklearn


class Graph:
    """Builds the nodes of one operator: graph.MatMul(a, b) is an ONNX MatMul."""

    def __init__(self, scope: Any, operator: Any, container: Any) -> None:
        self.scope, self.operator, self.container = scope, operator, container
        self.input = operator.inputs[0]
        self.dtype = np.float64 if isinstance(self.input.type, DoubleTensorType) else np.float32

    def __getattr__(self, name: str) -> Any:
        return functools.partial(
            getattr(onnx_ops, f"Onnx{name}"), op_version=self.container.target_opset
        )

    def make_constant(self, values: Any) -> Any:
        return np.array(values, self.dtype, ndmin=1)

    def set_outputs(self, *nodes: Any) -> None:
        for node, output in zip(nodes, self.operator.outputs, strict=False):
            self.Identity(node, output_names=[output]).add_to(self.scope, self.container)

    def normalize_rows(self, weights: Any, column_count: int) -> Any:
        """Each row over its sum. A row of zeros becomes uniform."""
        weights = self.Add(weights, self.make_constant(1e-30))
        return self.Div(
            weights, self.MatMul(weights, self.make_constant(np.ones((column_count, 1))))
        )

    def select_label(self, scores: Any) -> Any:
        """The class with the highest score; the first, in a tie."""
        best = self.ArgMax(scores, axis=1, keepdims=0)
        return self.Gather(_get_labels(self.operator.raw_operator), best)


def _get_labels(model: Any) -> Any:
    classes = np.asarray(model.classes_)
    is_text = isinstance(classes[0], str | bytes)
    return classes.astype(str if is_text else np.int64)


def _declare_outputs(scope: Any, model: Any, inputs: list[Any], custom_parsers: Any = None) -> Any:
    require_plain_weights(model)
    operator = scope.declare_local_operator(f"Rosenblatt{type(model).__name__}", model)
    operator.inputs = inputs
    label_type = Int64TensorType if _get_labels(model).dtype == np.int64 else StringTensorType
    operator.outputs.append(scope.declare_local_variable("label", label_type()))
    operator.outputs.append(scope.declare_local_variable("scores", type(inputs[0].type)()))
    return operator.outputs


def _set_shapes(operator: Any) -> None:
    rows = operator.inputs[0].get_first_dimension()
    operator.outputs[0].type.shape = [rows]
    operator.outputs[1].type.shape = [rows, len(operator.raw_operator.classes_)]


def _expects_probabilities(graph: Graph) -> bool:
    """A meta-estimator takes a member's second output for predict_proba, unless it opts out."""
    model = graph.operator.raw_operator
    options = graph.container.get_options(model, {"raw_scores": None, "zipmap": None})
    if not hasattr(model, "predict_proba") or options["raw_scores"] is not None:
        return hasattr(model, "predict_proba") and not options["raw_scores"]
    # A Pipeline sets zipmap only when it is a member itself.
    return options["zipmap"] is not None or not graph.operator.outputs[1].raw_name.startswith(
        "scores"
    )


def build_probabilities(graph: Graph, model: Any, scores: Any) -> Any:
    class_count = len(model.classes_)
    if class_count == 2:
        scores = graph.MatMul(scores, graph.make_constant([[0, 0], [-1, 1]]))
    if hasattr(model, "_model") and model._model.logit_scale is not None:
        return graph.Softmax(
            graph.Mul(scores, graph.make_constant(model._model.logit_scale)), axis=1
        )
    if model.loss == "log_loss":
        weights = graph.Sigmoid(scores)
    else:
        one = graph.make_constant(1)
        weights = graph.Relu(graph.Add(graph.Min(scores, one), one))
    return graph.normalize_rows(weights, class_count)


def _convert(scope: Any, operator: Any, container: Any) -> None:
    graph = Graph(scope, operator, container)
    model = to_sklearn(operator.raw_operator).densify()
    coef, intercept = graph.make_constant(model.coef_), graph.make_constant(model.intercept_)
    if len(coef) == 1:  # the first of two classes scores 0, and wins a tie
        coef, intercept = np.vstack([0 * coef, coef]), np.append(0 * intercept, intercept)
    scores = graph.Add(graph.MatMul(graph.input, coef.T), intercept)
    label = graph.select_label(scores)
    if _expects_probabilities(graph):
        scores = build_probabilities(graph, operator.raw_operator, scores)
    graph.set_outputs(label, scores)


def register_converters() -> None:
    for kind in (
        AutoPerceptron,
        AveragedPerceptron,
        ClassicPerceptron,
        LinearSVM,
        LogisticClassifier,
        Perceptron,
        SGDClassifier,
    ):
        update_registered_converter(
            kind,
            f"Rosenblatt{kind.__name__}",
            _set_shapes,
            _convert,
            parser=_declare_outputs,
            options={"raw_scores": [True, False], "zipmap": [False]},
        )
