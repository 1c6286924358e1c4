"""Train, understand and ship a perceptron."""

import sys

from ._auto import AutoPerceptron, audit
from ._compatible import Perceptron, SGDClassifier
from ._convex import LinearSVM, LogisticClassifier
from ._core import instruction_set
from ._core import version as __version__
from ._diagnostics import compare, probe
from ._loading import load
from ._mlp import MultilayerPerceptron
from ._perceptrons import AveragedPerceptron, ClassicPerceptron, KernelPerceptron, VotedPerceptron
from ._scikit_learn import from_sklearn, to_sklearn

__all__ = [
    "AutoPerceptron",
    "AveragedPerceptron",
    "ClassicPerceptron",
    "KernelPerceptron",
    "LinearSVM",
    "LogisticClassifier",
    "MultilayerPerceptron",
    "Perceptron",
    "SGDClassifier",
    "VotedPerceptron",
    "__version__",
    "audit",
    "compare",
    "from_sklearn",
    "instruction_set",
    "load",
    "probe",
    "to_sklearn",
]

# New pickles name the public package. Those of 0.2.3 name modules that no longer exist.
for _name in __all__:
    if _name[0].isupper():
        globals()[_name].__module__ = __name__
sys.modules.update(
    {f"{__name__}.{old}": sys.modules[__name__] for old in ("_family", "_relatives")}
)
