"""Conversion to ONNX, and to and from scikit-learn's estimators."""

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import calibration, ensemble, linear_model, model_selection, multiclass, svm
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rosenblatt
from rosenblatt.onnx import to_onnx
from support import assert_same_fit, make_linear_data, run_command, write_csv

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

LINEAR = [
    rosenblatt.AveragedPerceptron(),
    rosenblatt.ClassicPerceptron(max_iter=5),
    rosenblatt.Perceptron(),
    rosenblatt.SGDClassifier("log_loss", random_state=0),
    rosenblatt.LogisticClassifier(),
    rosenblatt.LinearSVM(),
]


@pytest.fixture(params=[[3, 7], ["a", "b", "猫"]], ids=["two numbers", "three strings"])
def data(request):
    X, y = make_linear_data(classes=len(request.param))
    return X, np.array(request.param)[y]


def assert_same_predictions(a, b, X):
    assert_array_equal(a.predict(X), b.predict(X))
    for method in ("decision_function", "predict_proba"):
        # scikit-learn's Perceptron holds the averaged learner's weights, but has no probabilities.
        if hasattr(a, method) and not (
            method == "predict_proba" and isinstance(a, rosenblatt.AveragedPerceptron)
        ):
            assert_allclose(getattr(a, method)(X), getattr(b, method)(X), atol=1e-9)


@pytest.mark.parametrize("model", LINEAR, ids=repr)
@pytest.mark.parametrize(("dtype", "in_pipeline"), [(np.float32, True), (np.float64, False)])
def test_onnx_predictions_match(model, data, dtype, in_pipeline):
    model = make_pipeline(StandardScaler(), clone(model)) if in_pipeline else clone(model)
    X = data[0].astype(dtype)
    exported = to_onnx(model.fit(*data), X[:1]).SerializeToString()
    labels, scores = onnxruntime.InferenceSession(exported).run(None, {"X": X})
    expected = model.decision_function(X).reshape(len(X), -1)
    assert_array_equal(labels, model.predict(X))
    assert_allclose(scores[:, -expected.shape[1] :], expected, atol=1e-4 if in_pipeline else 1e-10)


OTHER = ("other", linear_model.LogisticRegression(C=0.01))
META_ESTIMATORS = {
    "bagging": lambda model: ensemble.BaggingClassifier(model, random_state=0),
    "bagged pipelines": lambda model: ensemble.BaggingClassifier(
        make_pipeline(StandardScaler(), model), max_features=7, random_state=0
    ),
    "boosting": lambda model: ensemble.AdaBoostClassifier(model, n_estimators=4, random_state=0),
    "voting": lambda model: ensemble.VotingClassifier(
        [("ours", model), OTHER],
        voting="soft" if hasattr(model, "predict_proba") else "hard",
        flatten_transform=False,
    ),
    "stacking": lambda model: ensemble.StackingClassifier([("ours", model), OTHER]),
    "stacking on top": lambda model: ensemble.StackingClassifier([OTHER], model),
    "one-vs-rest": multiclass.OneVsRestClassifier,
    "one-vs-one": multiclass.OneVsOneClassifier,
    "calibration": calibration.CalibratedClassifierCV,
    "search": lambda model: model_selection.GridSearchCV(model, {"fit_intercept": [True, False]}),
}


@pytest.mark.parametrize("name", META_ESTIMATORS)
@pytest.mark.parametrize(
    "member",
    [
        rosenblatt.Perceptron(),
        rosenblatt.AveragedPerceptron(),
        rosenblatt.SGDClassifier("log_loss", alpha=0.01, random_state=0),
        rosenblatt.SGDClassifier("modified_huber", alpha=0.5, random_state=0),
    ],
    ids=repr,
)
def test_onnx_meta_estimator_predictions_match(name, member, data):
    X = data[0].astype(np.float32)
    model = META_ESTIMATORS[name](member).fit(X, data[1])
    exported = to_onnx(model, X[:1]).SerializeToString()
    labels, *others = onnxruntime.InferenceSession(exported).run(None, {"X": X})
    assert_array_equal(labels, model.predict(X))
    if hasattr(model, "predict_proba") and name != "search":
        assert_allclose(pd.DataFrame(others[0]), model.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("model", LINEAR, ids=repr)
def test_to_sklearn_preserves_predictions(model, data):
    X = pd.DataFrame(data[0]).add_prefix("x")
    model = clone(model).fit(X, data[1])
    converted = rosenblatt.to_sklearn(model)
    assert type(converted).__module__.startswith("sklearn")
    assert_same_predictions(model, converted, X)


@pytest.mark.parametrize(
    "reference",
    [
        linear_model.Perceptron(fit_intercept=False),
        linear_model.SGDClassifier("modified_huber", average=True, random_state=0),
        linear_model.LogisticRegression(),
        svm.LinearSVC(fit_intercept=False),
    ],
    ids=repr,
)
def test_from_sklearn_predicts_and_saves(reference, data, tmp_path):
    X = pd.DataFrame(data[0]).add_prefix("x")
    reference = clone(reference).fit(X, data[1])
    converted = rosenblatt.from_sklearn(reference)
    converted.save(tmp_path / "model")
    assert_same_predictions(reference, converted, X)
    assert_same_predictions(reference, rosenblatt.load(tmp_path / "model"), X)
    assert converted.set_params(warm_start=True).fit(X, data[1]).score(X, data[1]) > 0.7


def test_partial_fit_resumes_across_both_conversions(data):
    expected = linear_model.SGDClassifier(random_state=0).fit(*data)
    converted = rosenblatt.from_sklearn(expected).partial_fit(*data)
    round_tripped = rosenblatt.to_sklearn(converted).partial_fit(*data)
    assert_same_fit(round_tripped, expected.partial_fit(*data).partial_fit(*data))


def test_lossy_conversion_is_rejected(tmp_path):
    X, y = make_linear_data(classes=3)
    run_command(
        "train", write_csv(tmp_path / "data", X, y), "--scale", "minmax", "-o", tmp_path / "m"
    )
    for model, message in (
        (rosenblatt.load(tmp_path / "m"), "would be lost"),
        (rosenblatt.AveragedPerceptron(multiclass="ovo").fit(X, y), "one-vs-one"),
    ):
        for convert in (rosenblatt.to_sklearn, lambda model: to_onnx(model, X[:1])):
            with pytest.raises(ValueError, match=message):
                convert(model)
    with pytest.raises(TypeError, match="only a linear model"):
        rosenblatt.to_sklearn(rosenblatt.KernelPerceptron().fit(X, y))
    with pytest.raises(TypeError, match="not SVC"):
        rosenblatt.from_sklearn(svm.SVC())
