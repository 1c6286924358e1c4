"""The multilayer perceptron."""

from ._parameters import ClassWeight, RandomState
from ._perceptrons import Resumable


class MultilayerPerceptron(Resumable):
    """A network with ReLU hidden layers, trained by Adam.

    Parameters
    ----------
    hidden_layer_sizes : the units in each hidden layer.
    eta0 : the learning rate.
    alpha : the strength of the L2 penalty.
    batch_size : rows in each step.
    max_iter : most epochs. None gives 10 to large data and up to 1000 to small.

    The other parameters are as in AveragedPerceptron.
    """

    _algorithm = "mlp"
    _has_logit_scores = True

    def __init__(
        self,
        hidden_layer_sizes: int | tuple[int, ...] = (100,),
        *,
        eta0: float = 0.001,
        alpha: float = 0.0001,
        batch_size: int = 200,
        max_iter: int | None = None,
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
