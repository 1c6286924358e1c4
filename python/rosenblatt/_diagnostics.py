"""A first look at data: probe and compare."""

import os
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import _core, _inputs, _labels, _parameters


class Probe:
    """What `probe` found. Print it, or show it in a notebook.

    Attributes
    ----------
    separable : whether every class can be separated from the rest; None if undecided.
    separations : the verdict and evidence for each label; of two labels, for the second alone.
    findings : each measurement, by its kind.
    """

    def __init__(self, result: _core.Probe, table: _core.Table, classes: NDArray[Any]) -> None:
        self._result = result
        self._table = table
        self.separable = result.separable
        labels = classes.tolist()[-len(result.separations) :]
        self.separations = dict(zip(labels, result.separations, strict=True))
        self.findings = {finding.kind: finding for finding in result.findings}

    def __repr__(self) -> str:
        return self._result.text()

    def _repr_html_(self) -> str:
        return self._result.fragment(self._table)

    def save_report(self, path: str | os.PathLike[str], title: str = "A probe") -> None:
        """Write one HTML page that needs no network."""
        self._result.save_page(self._table, title, path)


def _build_table(X: Any, y: ArrayLike) -> tuple[_core.Table, NDArray[Any]]:
    for name, dtype in X.dtypes.items() if hasattr(X, "iloc") and X.ndim == 2 else ():
        if dtype.kind not in "biuf":
            raise ValueError(
                f"column {name!r} is {dtype}, not numeric: encode it, or use the command"
            )
    classes, labels = _labels.encode(y)
    rows = _inputs.to_native_rows(_inputs.check_array_rows(X))
    names = [] if isinstance(rows, tuple) else _inputs.get_column_names(X, rows.shape[1])
    return _core.Table(rows, labels, names), classes


def probe(
    X: Any,
    y: ArrayLike,
    *,
    time_budget: float = 20,
    random_state: _parameters.RandomState = 0,
    n_jobs: int | None = None,
) -> Probe:
    """Say whether the classes are linearly separable, and what stands in a perceptron's way.

    `time_budget` is the most seconds to spend on the verdict.
    """
    table, classes = _build_table(X, y)
    result = _core.Probe(
        table,
        _parameters.resolve_seed(random_state),
        time_budget,
        _parameters.resolve_thread_count(n_jobs),
    )
    return Probe(result, table, classes)


def compare(
    X: Any,
    y: ArrayLike,
    *,
    algorithms: Sequence[str] = (),
    cv: int = 5,
    random_state: _parameters.RandomState = 0,
    n_jobs: int | None = None,
) -> _core.Comparison:
    """Cross-validate the algorithms on the same `cv` folds.

    Print the result, or read its `pick` and its `results`, a list of dicts.
    """
    names = [algorithms] if isinstance(algorithms, str) else list(algorithms)
    threads = _parameters.resolve_thread_count(n_jobs)
    return _core.compare(
        _build_table(X, y)[0], names, cv, _parameters.resolve_seed(random_state), threads
    )
