"""The command's plots, with matplotlib. Each takes an Axes, or makes one, and returns it.

`decision_regions`, `boundary` and `confusion` take any fitted classifier, such as a Pipeline.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from . import _core, _frames, _inputs, _labels
from ._base import Estimator
from ._drawing import draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["boundary", "confusion", "decision_regions", "effect", "loss", "mistakes", "weights"]

_Scorer = Callable[[NDArray[np.float64]], _core.Scores]


class _AxisLabels(TypedDict, total=False):
    title: str
    xlabel: str
    ylabel: str


def _encode_in_classes(classes: NDArray[Any], *ys: ArrayLike) -> list[_core.Labels]:
    """Labels with the same classes: the model's, and then any that it does not know."""
    encoded = [_labels.encode(y) for y in ys]
    for present, _ in encoded:
        _labels.merge_classes(classes, present)  # which refuses a mix of text and numbers
        classes = np.concatenate([classes, present[~np.isin(present, classes)]])
    native = _labels.to_native_classes(classes)
    return [_labels.recode(labels, present, classes, native) for present, labels in encoded]


def _make_scorer(model: Any, X: Any) -> _Scorer:
    def score(rows: NDArray[np.float64]) -> _core.Scores:
        is_frame = hasattr(X, "columns")
        table = type(X)(dict(zip(X.columns, rows.T, strict=True))) if is_frame else rows
        if hasattr(model, "decision_function"):
            scores = _inputs.to_double_array(model.decision_function(table))
        else:
            scores = _inputs.to_double_array(model.predict_proba(table))
            scores = np.diff(scores) if scores.shape[1] == 2 else scores
        return _core.Scores(scores.reshape(len(rows), -1))

    return score


def _build_regions_figure(
    model: Any,
    X: Any,
    y: ArrayLike,
    test: tuple[Any, ArrayLike] | None,
    features: Sequence[int | str] | None,
    *,
    shaded: bool,
) -> _core.Figure:
    check_is_fitted(model)
    data = [(X, y)] if test is None else [(X, y), test]
    core_model = getattr(model, "_model", None) if isinstance(model, Estimator) else None
    if core_model is not None and core_model.has_string_columns:
        # Categories and text have no axis of their own, so this plots the features they become.
        full_model = model._build_full_model()
        rows = [model._encode_rows(part) for part, _ in data]
        names = full_model.get_feature_names()
        score: _Scorer = lambda grid: _core.compute_model_scores(full_model, grid, 0)  # noqa: E731
        in_same_units = True
    else:
        rows = [_inputs.check_array_rows(part) for part, _ in data]
        names = _inputs.get_column_names(X, rows[0].shape[1])
        score = _make_scorer(model, X)
        in_same_units = core_model is None or core_model.has_identity_pipeline
    chosen = None
    if features is not None:
        indices = {key: j for j, name in enumerate(names) for key in (name, j, j - len(names))}
        if len(features) != 2 or not indices.keys() >= set(features):
            raise ValueError(f"features must be two positions or column names, not {features!r}")
        chosen = [indices[feature] for feature in features]
    coef = _inputs.to_float_array(getattr(model, "coef_", [])) if in_same_units else np.empty(0)
    labels = _encode_in_classes(np.asarray(model.classes_), *(y for _, y in data))
    training, *others = zip(map(_inputs.to_native_rows, rows), labels, strict=True)
    normal = coef.ravel().tolist() if coef.size == len(names) else []
    test_x, test_y = others[0] if others else (None, None)
    return _core.plot_regions(score, *training, test_x, test_y, shaded, chosen, names, normal)


def decision_regions(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    test: tuple[Any, ArrayLike] | None = None,
    features: Sequence[int | str] | None = None,
    ax: "Axes | None" = None,
    **axis_labels: Unpack[_AxisLabels],
) -> "Axes":
    """Shade each class's region, under the rows X, y and any `test` rows (X, y).

    More than two features are projected, unless `features` picks two.
    """
    return draw(_build_regions_figure(model, X, y, test, features, shaded=True), ax, axis_labels)


def boundary(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    test: tuple[Any, ArrayLike] | None = None,
    features: Sequence[int | str] | None = None,
    ax: "Axes | None" = None,
    **axis_labels: Unpack[_AxisLabels],
) -> "Axes":
    """As decision_regions, but the line alone, with its margin if it separates the rows."""
    return draw(_build_regions_figure(model, X, y, test, features, shaded=False), ax, axis_labels)


def mistakes(
    model: Estimator, *, ax: "Axes | None" = None, **axis_labels: Unpack[_AxisLabels]
) -> "Axes":
    """The mistakes in each epoch."""
    return draw(_core.plot_mistakes(model._build_named_model()), ax, axis_labels)


def loss(
    model: Estimator, *, ax: "Axes | None" = None, **axis_labels: Unpack[_AxisLabels]
) -> "Axes":
    """The mean loss in each epoch."""
    return draw(_core.plot_loss(model._build_named_model()), ax, axis_labels)


def weights(
    model: Estimator,
    X: Any = None,
    *,
    top: int = 15,
    ax: "Axes | None" = None,
    **axis_labels: Unpack[_AxisLabels],
) -> "Axes":
    """The strongest weights. Each is taken times its feature's deviation, in X or in training."""
    full_model = model._build_named_model()
    rows = None if X is None else _inputs.to_native_rows(model._copy()._encode_rows(X))
    return draw(_core.plot_weights(full_model, top, rows), ax, axis_labels)


def effect(
    model: Estimator,
    X: Any,
    column: str | int,
    *,
    ax: "Axes | None" = None,
    **axis_labels: Unpack[_AxisLabels],
) -> "Axes":
    """The mean score of the rows X as one column varies. It goes by name or position, from 0."""
    snapshot = model._copy()
    full_model = snapshot._build_named_model()
    name = _frames.to_column_name("column", column)
    with _frames.report_column_positions():
        figure = _core.plot_effect(full_model, snapshot._read_table(full_model, X), name)
    return draw(figure, ax, axis_labels)


def confusion(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    ax: "Axes | None" = None,
    **axis_labels: Unpack[_AxisLabels],
) -> "Axes":
    """The confusion matrix on these rows."""
    predictions = model.predict(X)
    truth, predicted = _encode_in_classes(np.asarray(model.classes_), y, predictions)
    return draw(_core.plot_confusion(truth, predicted), ax, axis_labels)
