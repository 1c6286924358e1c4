"""Plot contents, checked through their pixels and matplotlib artists."""

import io
import warnings

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, make_blobs, make_circles
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import rosenblatt
from rosenblatt import AveragedPerceptron, KernelPerceptron, Perceptron, plot
from support import make_linear_data

matplotlib.use("Agg")
BLOBS = make_blobs(100, centers=2, cluster_std=0.6, random_state=0)
CIRCLES = make_circles(200, noise=0.1, factor=0.4, random_state=0)
IRIS = load_iris(return_X_y=True)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def get_region_classes(ax, points):
    """Return the index of the coloured region that contains each point's pixel."""
    for line in ax.lines:
        line.set_visible(False)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1] / 255
    pixel_x, pixel_y = ax.transData.transform(points).astype(int).T
    face_colors = np.array([patch.get_facecolor() for patch in ax.patches])
    return np.abs(pixels[pixel_y, pixel_x][:, None] - face_colors).sum(axis=2).argmin(axis=1)


def get_marker_points(ax):
    points = [line.get_xydata() for line in ax.lines if line.get_linestyle() == "None"]
    return [part[~np.isnan(part[:, 0])] for part in points]


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (Perceptron(), BLOBS),
        (AveragedPerceptron(multiclass="ovo"), (IRIS[0][:, :2], IRIS[1])),
        (AveragedPerceptron(), make_blobs(300, centers=7, random_state=1)),
        (KernelPerceptron(), CIRCLES),
        (make_pipeline(PolynomialFeatures(), Perceptron()), CIRCLES),
        (KNeighborsClassifier(), CIRCLES),
    ],
)
def test_region_colors_match_predictions(model, data):
    X, y = data
    ax = pyplot.subplots()[1]
    assert plot.decision_regions(model.fit(X, y), X, y, ax=ax) is ax
    points = np.random.default_rng(0).uniform(X.min(axis=0), X.max(axis=0), (1000, 2))
    assert np.mean(get_region_classes(ax, points) == model.predict(points)) > 0.98


def test_a_projection_along_the_weights_keeps_each_row_on_its_side():
    X, y = make_linear_data(noise=2)
    X *= np.geomspace(1, 1000, X.shape[1])
    model = AveragedPerceptron().fit(X, y)
    ax = plot.decision_regions(model, X, y)
    assert "projection of 10" in ax.texts[0].get_text()
    for k, points in enumerate(get_marker_points(ax)):
        assert abs(get_region_classes(ax, points).sum() - model.predict(X[y == k]).sum()) <= 2


def test_chosen_features_make_a_slice_through_the_means():
    X = pd.DataFrame(IRIS[0], columns=list("abcd"))
    model = AveragedPerceptron().fit(X, IRIS[1])
    ax = plot.decision_regions(model, X, IRIS[1], features=("d", 2))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("d", "c")
    with pytest.raises(ValueError, match="features must be two"):
        plot.boundary(model, X, IRIS[1], features=(0, 9))
    expected = model.predict(X.assign(a=X.a.mean(), b=X.b.mean()))
    assert np.mean(get_region_classes(ax, X[["d", "c"]].to_numpy()) == expected) > 0.98


def test_a_vertical_boundary_and_its_margin():
    X, y = np.array([[0.0, 0], [0, 5], [3, 1], [4, 4]]), [0, 0, 1, 1]
    model = Perceptron().fit(X, y)
    model.coef_, model.intercept_ = np.array([[2.0, 0]]), np.array([-4.0])
    ax = plot.boundary(model, X, y)
    line, margin = (part.get_xydata() for part in ax.lines[:2])
    assert_allclose(line[~np.isnan(line[:, 0]), 0], 2)
    assert_allclose([np.nanmin(line[:, 1]), np.nanmax(line[:, 1])], ax.get_ylim())
    assert set(margin[~np.isnan(margin[:, 0]), 0].round(9)) == {1, 3}
    assert "margin 1" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_downsampling_keeps_every_row_of_a_rare_class():
    X = np.random.default_rng(0).normal(size=(1_000_000, 2))
    y = np.where(np.arange(len(X)) < 50, 2, X[:, 0] > 0)
    ax = plot.decision_regions(AveragedPerceptron().fit(X, y), X, y)
    counts = sorted(map(len, get_marker_points(ax)))
    assert counts[0] == 50
    assert 3000 < sum(counts) < 20_000


def test_history_weight_and_confusion_plots_match_the_model():
    X, y = make_linear_data(noise=2)
    model = Perceptron().fit(X, y)
    assert_allclose(plot.mistakes(model).lines[0].get_ydata()[:-1], model.history_["mistakes"])
    assert_allclose(plot.loss(model).lines[0].get_ydata()[:-1], model.history_["loss"])
    top_indices = np.argsort(np.abs(model.coef_[0] * X.std(axis=0)))[-3:]
    frame = pd.DataFrame(X).add_prefix("x")
    ticks = plot.weights(model.fit(frame, y), frame, top=3).get_yticklabels()
    assert [tick.get_text() for tick in ticks] == [f"x{j}" for j in top_indices]
    counts = [int(text.get_text()) for text in plot.confusion(model, frame, y).texts[1:]]
    assert counts == confusion_matrix(y, model.predict(frame)).ravel().tolist()


def test_chinese_and_mathtext_labels_are_drawn_literally():
    X, y = BLOBS[0], np.array([r"_$\nonsense$", "山鸢尾"])[BLOBS[1]]
    model = Perceptron().fit(X, y)
    with warnings.catch_warnings(action="error"):  # as for a missing glyph
        ax = plot.decision_regions(model, X, y, title="训练数据决策边界", xlabel="花萼长")
        for axes in (ax, plot.confusion(model, X, y), plot.weights(model)):
            axes.figure.savefig(io.BytesIO())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == sorted(set(y))


def test_probe_renders_escaped_html():
    html = rosenblatt.probe(BLOBS[0], np.array(["<b>", "c"])[BLOBS[1]])._repr_html_()
    assert "Linearly separable" in html
    assert html.count("<figure>") == 5
    assert "<b>" not in html
