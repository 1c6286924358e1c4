"""The command's default model, on any table."""

import inspect
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.metaestimators import available_if

from . import _core, _frames, _inputs, _label_lists, _labels, _parameters, _raw_rows
from ._parameters import ClassWeight, RandomState
from ._perceptrons import AveragedPerceptron, _can_stream

Columns = str | int | Sequence[str | int] | None

_KINDS = ("numeric", "categorical", "text", "ignore")
_RECIPE_OPTIONS = ("cross", "ngrams", "char_ngrams", "hash_bits", "threshold", "max_model_size")
_AVERAGED_DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(AveragedPerceptron).parameters.items()
}


def _to_column_names(parameter: str, columns: Any) -> list[str]:
    if columns is None:
        return []
    is_list = np.iterable(columns) and not isinstance(columns, str)
    return [_frames.to_column_name(parameter, name) for name in (columns if is_list else [columns])]


def _format_products(cross: Any) -> str:
    products = [cross] if isinstance(cross, str) else cross
    if not np.iterable(products):
        raise _core.OptionError(f"cross must be a list of tuples of columns, not {cross!r}")
    return ";".join(",".join(_to_column_names("cross", product)) for product in products)


class AutoPerceptron(TransformerMixin, AveragedPerceptron):
    """The model of `rosenblatt train`: averaged, on features that are chosen by validation.

    X is a pandas or polars DataFrame, anything with `__arrow_c_stream__`, a list of strings, a
    matrix with missing values, or a sparse matrix. y has a label or a list of labels for each row,
    or is an indicator matrix. A column is given by its name or its position, from 0.

    Parameters
    ----------
    numeric, categorical, text, ignore : columns whose kind should not be inferred.
    missing : the cells that mean a missing value, in place of "NA", "?" and the like.
    decimal : the decimal mark of numbers that are held as strings. None infers it.
    cross : products to add, such as [("age", "plan")].
    ngrams, char_ngrams : the longest run of words, and of characters. None chooses by validation.
    hash_bits : text has at most 2 ** hash_bits features.
    threshold : a probability, or "precision=0.9", "recall=0.9" or "f1" to choose one on held-out
        rows. With more than two classes, `predict` gives None for a row below it.
    max_model_size : prunes and quantises to a file of this size, in bytes or as in "2MB".

    The other parameters are as in AveragedPerceptron.
    """

    _algorithm = "auto"
    _annotated_parameters = (
        *(name for name in _AVERAGED_DEFAULTS if name != "class_weight"),
        *_KINDS,
        *_RECIPE_OPTIONS,
        "missing",
        "decimal",
    )
    missing: Sequence[str | float] | None
    decimal: str | None

    def __init__(
        self,
        *,
        numeric: Columns = None,
        categorical: Columns = None,
        text: Columns = None,
        ignore: Columns = None,
        missing: Sequence[str | float] | None = None,
        decimal: str | None = None,
        cross: Sequence[Sequence[str | int]] | None = None,
        ngrams: int | None = None,
        char_ngrams: int | None = None,
        hash_bits: int | None = None,
        threshold: float | str | None = None,
        max_model_size: int | str | None = None,
        aggressiveness: float = 0.05,
        calibrate: bool = True,
        max_iter: int | None = None,
        multiclass: str = "joint",
        auto_scale: bool = True,
        fit_intercept: bool = True,
        shuffle: bool = True,
        class_weight: ClassWeight = None,
        random_state: RandomState = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store_parameters(locals())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_label = True
        return tags

    def _collect_options(self, classes: NDArray[Any], native: _core.Classes) -> dict[str, Any]:
        """The learner's options that differ from their defaults, which auto may replace."""
        values = {name: getattr(self, name) for name in _AVERAGED_DEFAULTS}
        if isinstance(self.class_weight, dict):
            values["class_weight"] = _labels.convert_class_weights(
                self.class_weight, classes, native
            )
        options = _parameters.make_options("auto", tuple(values), tuple(values.values()))
        defaults = dict(_core.Options("auto", {}).items())
        return {name: value for name, value in options.items() if value != defaults[name]}

    def _build_options(self, native: _core.Classes) -> _core.Options:
        chosen = dict(self._model.options.items())
        chosen["class_weight"] = None
        return _core.Options("auto", chosen | self._collect_options(self.classes_, native))

    def _build_recipe(self, targets: _label_lists.Targets) -> _core.Recipe:
        values = self._collect_options(targets.classes, targets.flat.classes)
        if not isinstance(self.random_state, int):
            values["seed"] = _parameters.resolve_seed(self.random_state)
        for name in _RECIPE_OPTIONS:
            if (value := getattr(self, name)) is not None:
                value = value.item() if isinstance(value, np.generic) else value
                values[name] = _format_products(value) if name == "cross" else value
        return _core.Recipe(values)

    def _build_read_options(self) -> _core.ReadOptions:
        options = _core.ReadOptions()
        for name in _KINDS:
            setattr(options, name, _to_column_names(name, getattr(self, name)))
        if self.missing is not None:
            options.missing = ["", *map(str, np.ravel(np.array(self.missing, object)))]
        if self.decimal is not None:
            if self.decimal not in (".", ","):
                raise _core.OptionError(f"decimal must be '.' or ',', not {self.decimal!r}")
            options.decimal = self.decimal
        return options

    def _read_training_table(self, X: Any, targets: _label_lists.Targets) -> _core.Table:
        options = self._build_read_options()
        if sp.issparse(X):
            if given := [name for name in _KINDS if getattr(options, name)]:
                raise _core.OptionError(f"{given[0]} does not apply to a sparse matrix")
            return _core.Table(
                _inputs.to_native_rows(_inputs.check_array_rows(X)), targets.group(), []
            )
        source, is_sequence = _frames.to_source(X)
        is_matrix = type(source) is np.ndarray
        if (is_matrix and 0 in np.shape(source)) or (is_sequence and _frames.has_numbers(X)):
            _inputs.check_array_rows(X)  # raises scikit-learn's error for the shape
        is_text = is_sequence and not options.numeric and not options.categorical
        if is_text:
            options.text = ["1"]
        threads = _parameters.resolve_thread_count(self.n_jobs)
        infers_kinds = not is_matrix and not is_text
        with _frames.report_column_positions():
            return _core.read_training_table(
                source, targets.group(), options, infers_kinds, threads
            )

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Choose the features and train, or with warm_start go on with the same features."""
        with self._begin_transaction() as staged:
            targets = _label_lists.encode(y)
            if staged.warm_start and hasattr(staged, "_model"):
                labels = targets.group(staged._recode_labels(targets.flat, targets.classes))
                staged._train("resume", staged._encode_rows(X), labels, sample_weight)
                return self
            recipe = staged._build_recipe(targets)
            table = staged._read_training_table(X, targets)
            if sample_weight is not None:
                sample_weight = _inputs.check_sample_weight(sample_weight, table.rows)
            threads = _parameters.resolve_thread_count(staged.n_jobs)
            with _frames.report_column_positions():
                model = _core.fit_table(table, recipe, sample_weight, threads)
            if targets.form != "lists":
                model.annotations |= {"label_form": targets.form}
            staged.classes_ = targets.classes
            staged._set_fitted_model(model)
            if staged.verbose and (selection := staged.selection_):
                print(selection["summary"])
        return self

    @available_if(_can_stream)
    def partial_fit(
        self,
        X: Any,
        y: Any,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn these rows once, in order. New classes, categories and words may come at any time.

        If the model is not fitted, the first rows fix the columns' kinds and imputation, as in
        `train --stream`. No features are chosen by validation then. Each row has one label.
        """
        with self._begin_transaction() as staged:
            targets = _label_lists.encode(y)
            if hasattr(staged, "_model"):
                features = staged._encode_rows(X, grow=True)
                staged.classes_ = _labels.merge_classes(staged.classes_, targets.classes)
            else:
                features = staged._start_stream(X, targets)
                staged.classes_ = targets.classes
            if classes is not None:
                staged.classes_ = _labels.merge_classes(staged.classes_, _labels.encode(classes)[0])
            labels = targets.group(staged._recode_labels(targets.flat, targets.classes))
            staged._train("partial_fit", features, labels, sample_weight)
        return self

    def _start_stream(self, X: Any, targets: _label_lists.Targets) -> Any:
        """Fit the pipeline, and return X's features."""
        for name in ("threshold", "max_model_size"):
            if getattr(self, name) is not None:
                raise _core.OptionError(f"{name} needs fit; partial_fit holds no rows out")
        self._model, rows = _core.start_stream(
            self._read_training_table(X, targets),
            self._build_recipe(targets),
            _parameters.resolve_thread_count(self.n_jobs),
        )
        return _raw_rows.to_matrix(rows)

    def _set_fitted_model(self, model: _core.Model) -> None:
        super()._set_fitted_model(model)
        columns, is_named = model.get_columns()
        names = model.get_input_names()[1]
        if columns and all(kind != "label" for _, kind in columns):  # they are those of X
            self.n_features_in_ = len(columns)
            names = [name for name, _ in columns] if is_named else []
        self.__dict__.pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)

    def transform(self, X: Any) -> Any:
        """The features that the model makes of X, as an array or a CSR matrix."""
        return self._copy()._transform_rows(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The name of each column of `transform` and of coef_."""
        self._require_attributes("_model")
        if input_features is not None:
            if not np.array_equal(
                input_features, getattr(self, "feature_names_in_", input_features)
            ):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    "input_features should have length equal to number of features "
                    f"({self.n_features_in_}), got {len(input_features)}"
                )
        return np.array(self.coef_names_, dtype=object)

    @property
    def column_kinds_(self) -> dict[str, str]:
        """How each column is read: numeric, categorical or text, or not: identifier or ignored."""
        self._require_attributes("_model")
        return {name: kind for name, kind in self._model.get_columns()[0] if kind != "label"}

    @property
    def selection_(self) -> dict[str, Any] | None:
        """What validation chose: a dict of summary, validation_rows and candidates."""
        self._require_attributes("_model")
        return self._model.get_selection()

    @property
    def threshold_(self) -> float | None:
        """The probability that `predict` applies."""
        self._require_attributes("_model")
        return self._model.threshold

    @property
    def compression_(self) -> dict[str, float] | None:
        """What max_model_size cost: a dict of accuracy_before, accuracy_after and kept_fraction."""
        self._require_attributes("_model")
        return self._model.get_compression()


def audit(X: Any, y: Any, *, top: int = 20, cv: int = 5, **parameters: Any) -> list[dict[str, Any]]:
    """The `top` rows most likely to be mislabelled, from out-of-fold scores, most likely first.

    Each is a dict of row (a position, from 0), label, suggested_label and suspicion (0 to 1).
    X, y and `parameters` are those of AutoPerceptron.
    """
    estimator = AutoPerceptron(**parameters)
    targets = _label_lists.encode(y)
    suspects = _core.audit(
        estimator._read_training_table(X, targets),
        _parameters.check_count("top", top, 1),
        estimator._build_recipe(targets),
        _parameters.check_count("cv", cv, 2),
        _parameters.resolve_thread_count(estimator.n_jobs),
    )
    labels = dict(zip(targets.flat.classes.names, targets.classes.tolist(), strict=True))

    def decode_labels(names: list[str]) -> Any:
        return labels[names[0]] if targets.offsets is None else [labels[name] for name in names]

    return [
        {
            "row": suspect.row,
            "label": decode_labels(suspect.labels),
            "suggested_label": decode_labels(suspect.suggested_labels),
            "suspicion": suspect.suspicion,
        }
        for suspect in suspects
    ]
