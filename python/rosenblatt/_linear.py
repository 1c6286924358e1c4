"""Estimators whose model is the attributes coef_ and intercept_, which users may replace."""

import functools
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.utils import assert_all_finite
from sklearn.utils.extmath import safe_sparse_dot

from . import _core, _inputs, _labels, _parameters
from ._base import Estimator


@functools.cache
def _get_default_options(algorithm: str) -> _core.Options:
    return _core.Options(algorithm, {})


class LinearEstimator(Estimator):
    intercept_: NDArray[np.floating]

    @functools.cached_property
    def coef_(self) -> Any:
        """The weights. If the core holds them sparse, this array is built on first access."""
        if not self._has_deferred_coef():
            raise AttributeError(f"{type(self).__name__!r} object has no attribute 'coef_'")
        return self._build_sparse_coef().toarray()

    def _has_deferred_coef(self) -> bool:
        return (
            "coef_" not in self.__dict__ and hasattr(self, "_model") and self._model.has_sparse_coef
        )

    def _build_sparse_coef(self) -> Any:
        values, rows, columns = self._model.export_sparse_coef()
        shape = (len(self._model.classes), self._model.features)
        return sp.csr_array((values, (rows, columns)), shape=shape)

    def _set_fitted_model(self, model: _core.Model) -> None:
        self._set_weights(model)
        super()._set_fitted_model(model)

    def _set_weights(self, model: _core.Model) -> None:
        """A model that reads raw rows keeps its weights, so that one call can score them."""
        if model.has_pipeline or model.has_sparse_coef:
            self._weight_views = self.coef_, self.intercept_ = model.view_weights()
        else:
            self.__dict__.pop("_weight_views", None)
            self.coef_, self.intercept_ = model.take_weights()
        if self.coef_ is None:
            del self.coef_

    def _views_model_weights(self) -> bool:
        views = self.__dict__.get("_weight_views")
        return (
            views is not None
            and views[0] is self.__dict__.get("coef_")
            and views[1] is self.__dict__.get("intercept_")
        )

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state.pop("_weight_views", None)
        if self._views_model_weights():
            state.pop("coef_", None)
            state["intercept_"] = None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if state.get("intercept_", ()) is None:
            self._set_weights(self._model)

    def _get_scoring_model(self) -> _core.Model:
        return self._model if self._views_model_weights() else self._build_full_model()

    def _decides_in_core(self) -> bool:
        model = self.__dict__.get("_model")
        return model is not None and (
            self._views_model_weights() or model.threshold is not None or model.is_multilabel
        )

    def explain(self, X: Any, *, top: int = 0, rules: bool = True) -> list[dict[str, Any]]:
        """Why each row gets its label: a dict of label, score, bias, contributions and rest.

        The contributions are dicts of feature and value, largest first. With the bias they sum to
        the score. `top` lists only so many, and leaves the sum of the others in `rest`; 0 lists
        all. Without `rules`, the strongest interactions too are shared among their columns.
        """
        snapshot = self._copy()
        model = snapshot._get_scoring_model()
        if not model.has_pipeline and hasattr(snapshot, "feature_names_in_"):
            model = snapshot._build_named_model()
        return _core.explain(
            model,
            snapshot._read_table(model, X),
            np.asarray(snapshot.classes_).tolist(),
            _parameters.check_count("top", top, 0),
            bool(rules),
            _parameters.resolve_thread_count(self.n_jobs),
        )

    def _get_deferred_intercept(self) -> NDArray[np.float64]:
        return _inputs.to_double_array(np.broadcast_to(self.intercept_, len(self._model.classes)))

    def _get_intercepts(self, coef: Any) -> NDArray[np.float64]:
        intercept = _inputs.to_double_array(self.intercept_)
        if intercept.size == 1 and coef.ndim == 2 and coef.shape[0] > 1:
            return intercept.repeat(coef.shape[0])
        return intercept

    def _get_trained_options(self) -> _core.Options:
        if hasattr(self, "_model"):
            return self._model.options
        return _get_default_options(self._algorithm)

    def _compute_scores(self, X: Any) -> _core.Scores:
        if self._views_model_weights():
            return super()._compute_scores(X)
        if self._has_deferred_coef():
            rows = _inputs.to_native_rows(self._encode_rows(X))
            intercept = self._get_deferred_intercept()
            return _core.compute_sparse_scores(
                self._model, intercept, rows, _parameters.resolve_thread_count(self.n_jobs)
            )
        self._require_attributes("coef_", "intercept_")
        X = self._encode_rows(X)
        rows = _inputs.to_native_rows(X)
        options = self._get_trained_options()
        if (
            type(self.coef_) is not np.ndarray
            and sp.issparse(self.coef_)
            and self._has_plain_scores(X)
        ):
            _core.check_structure(rows)
            assert_all_finite(X, input_name="X")
            products = safe_sparse_dot(X, self.coef_.T, dense_output=True)
            return _core.Scores(_inputs.to_double_array(products + self.intercept_))
        coef = _inputs.to_float_array(self.coef_)
        intercept = self._get_intercepts(coef)
        classes = len(self.classes_) if hasattr(self, "classes_") else intercept.size
        threads = _parameters.resolve_thread_count(self.n_jobs)
        return _core.compute_linear_scores(coef, intercept, options, classes, rows, threads)

    def _has_plain_scores(self, X: Any) -> bool:
        """Whether the scores are just X @ coef_.T + intercept_."""
        pairwise = ("multiclass", "ovo") in self._get_trained_options().items()
        return not pairwise and X.shape[1] == self.coef_.shape[1]

    def _build_full_model(self) -> _core.Model:
        if self._has_deferred_coef():
            model = _core.Model(self._model)
            model.put_weights(None, self._get_deferred_intercept())
            return model
        self._require_attributes("coef_", "intercept_", "classes_")
        if hasattr(self, "_model"):
            model = _core.Model(self._model)
        else:
            classes = _labels.to_native_classes(np.asarray(self.classes_))
            rows_visited = int(getattr(self, "t_", 1)) - 1
            model = _core.make_untrained_model(self._build_options(classes), classes, rows_visited)
        coef = _inputs.to_float_array(self.coef_)
        model.put_weights(coef, self._get_intercepts(coef))
        return model

    @property
    def coef_names_(self) -> list[str]:
        """The name of each column of coef_, such as a word or a category in a model from a file."""
        self._require_attributes("_model")
        if hasattr(self, "feature_names_in_") and not self._model.has_pipeline:
            return list(self.feature_names_in_)
        return self._model.get_feature_names()

    def sparsify(self) -> Self:
        """Store coef_ as a CSR matrix, which saves memory if most weights are zero."""
        if self._has_deferred_coef():
            self.coef_ = self._build_sparse_coef()
        self._require_attributes("coef_")
        as_array = get_config().get("sparse_interface") == "sparray"
        self.coef_ = (sp.csr_array if as_array else sp.csr_matrix)(self.coef_)
        return self

    def densify(self) -> Self:
        """Store coef_ as an array again."""
        self._require_attributes("coef_")
        if sp.issparse(self.coef_):
            self.coef_ = self.coef_.toarray()
        return self
