"""Between an estimator's parameters and the core's options, which the core validates."""

import functools
import time
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from . import _core

RandomState = int | np.random.RandomState | None
ClassWeight = dict[Any, float] | str | None

_SEEDS = (int, np.integer)

#: Parameters that are no option of the core: they say how to run, or need translating.
PYTHON_ONLY = ("n_jobs", "random_state", "verbose", "warm_start")


def make_options(algorithm: str, names: tuple[str, ...], values: tuple[Any, ...]) -> _core.Options:
    try:
        return _convert(algorithm, names, *values)
    except _core.OptionError:
        raise
    except TypeError:  # a value that cannot be hashed
        return _convert.__wrapped__(algorithm, names, *values)


# Converting the parameters takes longer than learning a row does.
@functools.lru_cache(typed=True)
def _convert(algorithm: str, names: tuple[str, ...], *parameters: Any) -> _core.Options:
    values = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in zip(names, parameters, strict=True)
    }
    _, random_state, verbose, warm_start = (values.pop(name, False) for name in PYTHON_ONLY)
    if not isinstance(verbose, int) or verbose < 0:
        raise _core.OptionError(f"verbose must be a whole number of at least 0, not {verbose!r}")
    if not isinstance(warm_start, bool):
        raise _core.OptionError(f"warm_start must be True or False, not {warm_start!r}")
    if isinstance(random_state, int):
        if not 0 <= random_state < 2**32:
            raise _core.OptionError(f"random_state must be in [0, 2**32), not {random_state}")
        values["seed"] = random_state
    if isinstance(sizes := values.get("hidden_layer_sizes"), tuple | list | np.ndarray):
        values["hidden_layer_sizes"] = ",".join(map(str, sizes))
    if algorithm == "sgd" and values["l1_ratio"] is None:
        if values["penalty"] == "elasticnet":
            raise _core.OptionError("l1_ratio must be set when penalty is 'elasticnet'")
        del values["l1_ratio"]
    return _core.Options(algorithm, values)


def make_bit_source(random_state: RandomState) -> Callable[[int], NDArray[np.uint32]] | None:
    """A generator's raw output for the core to draw from. A number is just the seed option."""
    if isinstance(random_state, _SEEDS):
        return None
    generator = check_random_state(random_state)
    return lambda count: generator.randint(2**32, size=count, dtype=np.uint32)


def resolve_seed(random_state: RandomState) -> int:
    """The number itself, or one drawn from the generator."""
    generator = check_random_state(random_state)
    return int(random_state if isinstance(random_state, _SEEDS) else generator.randint(2**31))


def check_count(name: str, value: Any, minimum: int) -> int:
    if isinstance(value, bool) or not isinstance(value, _SEEDS) or value < minimum:
        raise _core.OptionError(
            f"{name} must be a whole number of at least {minimum}, not {value!r}"
        )
    return int(value)


def resolve_thread_count(n_jobs: int | None) -> int:
    """n_jobs as joblib reads it, except that None means every core."""
    if n_jobs is None:
        return 0
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise _core.OptionError(f"n_jobs must be None or a whole number but 0, not {n_jobs!r}")
    return int(n_jobs if n_jobs > 0 else max(_core.default_threads() + 1 + n_jobs, 1))


class EpochPrinter:
    """The log that `verbose` asks for, in the layout that scripts for scikit-learn parse."""

    def __init__(self) -> None:
        self.start = time.perf_counter()

    def __call__(
        self,
        epoch: int,
        rows: int,
        norm: float,
        nonzeros: int,
        bias: float,
        loss: float,
        objective: float,
        validation: float | None,
        stop_reason: str,
    ) -> None:
        seconds = time.perf_counter() - self.start
        lines = [
            f"-- Epoch {epoch}",
            f"Norm: {norm:.2f}, NNZs: {nonzeros}, Bias: {bias:.6f}, T: {epoch * rows}, "
            f"Avg. loss: {loss:f}, Objective: {objective:f}"
            + ("" if validation is None else f", Validation score: {validation:f}"),
            f"Total training time: {seconds:.2f} seconds.",
        ]
        if stop_reason not in ("", "max_iter", "single_pass"):
            lines.append(f"Convergence after {epoch} epochs took {seconds:.2f} seconds")
        print("\n".join(lines))
