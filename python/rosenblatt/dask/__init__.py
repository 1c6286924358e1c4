"""The default algorithm on Dask arrays and DataFrames. docs/dask.md describes it."""

try:
    from ._estimator import AveragedPerceptron
except ImportError as error:
    raise ImportError("this needs Dask: pip install 'rosenblatt[dask]'") from error

__all__ = ["AveragedPerceptron"]
