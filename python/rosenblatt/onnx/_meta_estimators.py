"""Converters for the meta-estimators that skl2onnx gets wrong around a model with only scores.

They apply only where a member is ours; any other model gets skl2onnx's own converter.
"""

import copy
import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from onnx import TensorProto
from skl2onnx import get_model_alias
from skl2onnx.common._registration import get_converter, register_converter
from skl2onnx.common.data_types import Int64TensorType
from sklearn.pipeline import Pipeline

from .._linear import LinearEstimator
from ._linear import Graph, build_probabilities


def _get_last_step(model: Any) -> Any:
    return _get_last_step(model[-1]) if isinstance(model, Pipeline) else model


def _is_ours(model: Any) -> bool:
    return isinstance(_get_last_step(model), LinearEstimator)


def _run_member(graph: Graph, member: Any, features: Any = None) -> tuple[Any, Any]:
    """A member's label, and its score for each class."""
    scope, tensor_type = graph.scope, type(graph.input.type)
    operator = scope.declare_local_operator(get_model_alias(type(member)), member)
    for holder in (scope, graph.container):
        holder.add_options(id(_get_last_step(member)), {"raw_scores": True})
    rows = graph.input
    if features is not None:
        rows = scope.declare_local_variable("features", tensor_type([None, len(features)]))
        graph.Gather(graph.input, np.array(features, np.int64), axis=1, output_names=[rows]).add_to(
            scope, graph.container
        )
    operator.inputs = [rows]
    label = scope.declare_local_variable("member_label", Int64TensorType([None]))
    scores = scope.declare_local_variable(
        "member_scores", tensor_type([None, len(member.classes_)])
    )
    operator.outputs.append(label)
    operator.outputs.append(scores)
    return label, scores


def _stack_second_columns(graph: Graph, outputs: Iterable[Any]) -> Any:
    second = np.array([1], np.int64)
    return graph.Concat(*(graph.Gather(output, second, axis=1) for output in outputs), axis=1)


def _convert_bagging(graph: Graph, model: Any) -> bool:
    if hasattr(model.estimators_[0], "predict_proba"):
        return False
    vote = graph.make_constant(np.eye(len(model.classes_)) / len(model.estimators_))
    members = zip(model.estimators_, model.estimators_features_, strict=True)
    votes = graph.Sum(*(graph.Gather(vote, _run_member(graph, *member)[0]) for member in members))
    graph.set_outputs(graph.select_label(votes), votes)
    return True


def _convert_one_vs_rest(graph: Graph, model: Any) -> bool:
    """The label comes from the members' scores, even if they have probabilities."""
    if not all(map(_is_ours, model.estimators_)):
        return False
    outputs = [_run_member(graph, member)[1] for member in model.estimators_]
    is_binary = len(outputs) == 1
    values = scores = outputs[0] if is_binary else _stack_second_columns(graph, outputs)
    if hasattr(model, "predict_proba"):
        members = map(_get_last_step, model.estimators_)
        outputs = list(map(functools.partial(build_probabilities, graph), members, outputs))
        values = outputs[0] if is_binary else _stack_second_columns(graph, outputs)
        values = values if model.multilabel_ else graph.normalize_rows(values, len(model.classes_))
    if model.multilabel_:
        graph.set_outputs(
            graph.Cast(graph.Greater(scores, graph.make_constant(0)), to=TensorProto.INT64), values
        )
    else:
        graph.set_outputs(graph.select_label(scores), values)
    return True


def _convert_one_vs_one(graph: Graph, model: Any) -> bool:
    """Each class's wins, plus less than a third for its summed scores, which settles ties."""
    pairs = np.eye(len(model.classes_))[list(itertools.combinations(range(len(model.classes_)), 2))]
    signs = graph.make_constant(pairs[:, 1] - pairs[:, 0])
    scores = _stack_second_columns(
        graph, (_run_member(graph, member)[1] for member in model.estimators_)
    )
    wins = graph.Add(
        graph.MatMul(graph.Relu(graph.Sign(scores)), signs),
        graph.make_constant(pairs[:, 0].sum(axis=0)),
    )
    sums = graph.MatMul(scores, signs)
    one, three = graph.make_constant(1), graph.make_constant(3)
    totals = graph.Add(wins, graph.Div(sums, graph.Mul(three, graph.Add(graph.Abs(sums), one))))
    graph.set_outputs(graph.select_label(totals), totals)
    return True


def _prepare_stacking(graph: Graph, model: Any) -> bool:
    """Of two classes' columns, skl2onnx drops the first only if every member has probabilities."""
    if len(model.classes_) == 2 and all(
        method == "predict_proba" or (_is_ours(member) and not hasattr(member, "predict_proba"))
        for member, method in zip(model.estimators_, model.stack_method_, strict=False)
    ):
        graph.operator.raw_operator = copy.copy(model)
        graph.operator.raw_operator.stack_method_ = ["predict_proba"] * len(model.stack_method_)
    return False


def _dispatch(
    convert: Callable[[Graph, Any], bool], original: Any, scope: Any, operator: Any, container: Any
) -> None:
    model = operator.raw_operator
    if not any(map(_is_ours, model.estimators_)) or not convert(
        Graph(scope, operator, container), model
    ):
        original(scope, operator, container)


def register_converters() -> None:
    for name, convert in {
        "SklearnBaggingClassifier": _convert_bagging,
        "SklearnOneVsRestClassifier": _convert_one_vs_rest,
        "SklearnOneVsOneClassifier": _convert_one_vs_one,
        "SklearnStackingClassifier": _prepare_stacking,
    }.items():
        original = get_converter(name)
        converter = functools.partial(_dispatch, convert, original)
        register_converter(name, converter, overwrite=True, options=original.get_allowed_options())
