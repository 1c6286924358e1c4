"""Importing this module teaches skl2onnx our linear models, alone or within scikit-learn's."""

try:
    from skl2onnx import to_onnx

    from . import _linear, _meta_estimators
except ImportError as error:
    raise ImportError("this needs skl2onnx: pip install 'rosenblatt[onnx]'") from error

__all__ = ["to_onnx"]

_linear.register_converters()
_meta_estimators.register_converters()
