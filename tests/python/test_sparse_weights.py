"""Sparse weight storage gives the results of dense storage."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import rosenblatt
from rosenblatt import AveragedPerceptron

USED_COUNT = 300
FEATURE_COUNT = 2**20
USED_COLUMNS = np.arange(USED_COUNT) * (FEATURE_COUNT // USED_COUNT)


def generate_rows(class_count, row_count=900):
    """The same rows in a narrow matrix and spread over a wide one, and their labels."""
    generator = np.random.default_rng(class_count)
    shares = np.linspace(1, 3, class_count)
    y = generator.choice(class_count, row_count, p=shares / shares.sum())
    values = generator.random((row_count, USED_COUNT))
    values *= generator.random(values.shape) < 0.01
    values[np.arange(row_count), y * 5 + generator.integers(5, size=row_count)] = 1
    values[:, -1] = generator.normal(3, 1, row_count)  # a column that the scaler centres
    narrow = sp.csr_array(values)
    parts = (narrow.data, USED_COLUMNS[narrow.indices], narrow.indptr)
    return narrow, sp.csr_array(parts, shape=(row_count, FEATURE_COUNT)), y


@pytest.mark.parametrize("class_count", [8, 13, 40])
def test_fit_gives_the_dense_weights_and_defers_coef(class_count):
    narrow, wide, y = generate_rows(class_count)
    expected = AveragedPerceptron(max_iter=3, calibrate=False).fit(narrow, y)
    model = AveragedPerceptron(max_iter=3, calibrate=False).fit(wide, y)
    assert_array_equal(model.decision_function(wide), expected.decision_function(narrow))
    assert_allclose(
        model.decision_function(wide[:2].toarray()), expected.decision_function(narrow[:2])
    )
    assert "coef_" not in vars(model)
    assert_array_equal(model.sparsify().coef_[:, USED_COLUMNS].toarray(), expected.coef_)
    assert model.coef_.nnz == np.count_nonzero(expected.coef_)


def test_a_calibrated_stream_with_new_classes_gives_the_dense_weights():
    narrow, wide, y = generate_rows(12, 3000)
    order = np.argsort((y > 8) & (np.arange(len(y)) < 600), kind="stable")
    first_rows = np.flatnonzero(y <= 8)[:200]
    expected, model = AveragedPerceptron(), AveragedPerceptron()
    for rows in (first_rows, order, order[::-1]):
        expected.partial_fit(narrow[rows], y[rows])
        model = pickle.loads(pickle.dumps(model.partial_fit(wide[rows], y[rows])))
    assert "coef_" not in vars(model)
    assert_array_equal(model.predict_proba(wide), expected.predict_proba(narrow))


def test_a_saved_model_stays_sparse_and_resumes(tmp_path):
    _, wide, y = generate_rows(40)
    model = AveragedPerceptron(max_iter=2, warm_start=True).fit(wide, y)
    model.save(tmp_path / "model")
    loaded = rosenblatt.load(tmp_path / "model")
    assert_array_equal(loaded.predict_proba(wide), model.predict_proba(wide))
    assert_array_equal(
        loaded.fit(wide, y).predict_proba(wide), model.fit(wide, y).predict_proba(wide)
    )
    assert "coef_" not in vars(loaded)
    assert (tmp_path / "model").stat().st_size < 2_000_000


def test_assigned_weights_replace_the_deferred_ones(tmp_path):
    _, wide, y = generate_rows(8)
    model = AveragedPerceptron().fit(wide, y)
    scores = model.decision_function(wide)
    model.intercept_ = model.intercept_ + 1
    model.save(tmp_path / "model")
    assert_allclose(rosenblatt.load(tmp_path / "model").decision_function(wide), scores + 1)
    assert_allclose(wide @ model.coef_.T + model.intercept_, scores + 1)
    model.coef_[:] = 0
    assert_array_equal(model.decision_function(wide)[0], model.intercept_)
    assert_array_equal(model.fit(wide, y).decision_function(wide), scores)


def test_a_nan_in_a_column_with_no_weight_is_refused():
    _, wide, y = generate_rows(8)
    row = sp.csr_array(([np.nan], [1], [0, 1]), shape=(1, FEATURE_COUNT))
    with pytest.raises(ValueError, match="NaN"):
        AveragedPerceptron().fit(wide, y).predict(row)


def test_assigned_weights_of_another_width_are_saved_without_the_stale_state(tmp_path):
    narrow, _, y = generate_rows(8)
    model = AveragedPerceptron(warm_start=True).fit(narrow[:, :100], y)
    model.coef_ = np.ones((8, USED_COUNT))
    model.save(tmp_path / "model")
    loaded = rosenblatt.load(tmp_path / "model")
    assert_array_equal(loaded.coef_, model.coef_)
    with pytest.raises(ValueError, match="needed to resume"):
        loaded.fit(narrow, y)
