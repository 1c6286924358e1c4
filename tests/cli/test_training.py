"""train, cv and tune against scikit-learn on the same rows."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing
from sklearn.compose import make_column_transformer
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import rosenblatt
from support import assert_same_fit, make_linear_data, run_command, run_command_json, write_csv

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, Y = make_linear_data(features=4, classes=3, noise=1)
PERCEPTRON = ("--algorithm", "perceptron")


@pytest.fixture
def data(tmp_path):
    return write_csv(tmp_path / "data.csv", X, Y)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--algorithm perceptron", Perceptron()),
        (
            "--algorithm perceptron --penalty l1 --alpha 0.01 --eta0 0.5 --seed 3 "
            "--class-weight 1=2,2=0.5 --no-fit-intercept --early-stopping --threads 2",
            Perceptron(
                penalty="l1",
                alpha=0.01,
                eta0=0.5,
                random_state=3,
                class_weight={1: 2, 2: 0.5},
                fit_intercept=False,
                early_stopping=True,
            ),
        ),
        (
            "--algorithm sgd --loss log_loss --tol none --max-iter 4",
            SGDClassifier("log_loss", tol=None, max_iter=4, random_state=0),
        ),
        ("--algorithm averaged", rosenblatt.AveragedPerceptron()),
        (
            "--algorithm classic --pocket --max-iter 5",
            rosenblatt.ClassicPerceptron(pocket=True, max_iter=5),
        ),
    ],
)
def test_gives_the_estimators_weights(data, model, options, expected):
    result = run_command_json("train", data, "-o", model, *options.split())
    assert_same_fit(rosenblatt.load(model), expected.fit(X, Y))
    assert (result["rows"], result["classes"], result["epochs"]) == (
        200,
        [0, 1, 2],
        expected.n_iter_,
    )
    assert_array_equal(run_command_json("inspect", model)["coef"], expected.coef_)
    assert (
        run_command("predict", model, data).stdout.split()
        == expected.predict(X).astype(str).tolist()
    )


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_gives_scikit_learns_weights(tmp_path, model, zero_based):
    data = str(tmp_path / "data.svm")
    dump_svmlight_file(*make_linear_data(density=0.4), data, zero_based=zero_based)
    X, y = load_svmlight_file(data)
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    run_command("train", data, "-o", model, *PERCEPTRON)
    expected = Perceptron().fit(X, y.astype(int))
    assert_same_fit(rosenblatt.load(model), expected)
    assert_array_equal(rosenblatt.load(model).predict(X), expected.predict(X))


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ("--scale standard", [preprocessing.StandardScaler()]),
        ("--scale minmax", [preprocessing.MinMaxScaler()]),
        ("--scale unit", [preprocessing.Normalizer()]),
        ("--poly 3", [preprocessing.PolynomialFeatures(3, include_bias=False)]),
        (
            "--scale standard --poly 3 --interactions-only",
            [
                preprocessing.StandardScaler(),
                preprocessing.PolynomialFeatures(3, interaction_only=True, include_bias=False),
            ],
        ),
    ],
)
def test_steps_are_stored_and_are_learned_inside_each_fold(tmp_path, model, options, steps):
    gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    data = tmp_path / "gappy.csv"
    pd.DataFrame(gappy).assign(y=Y).to_csv(data, index=False)
    expected = make_pipeline(SimpleImputer(), *steps, Perceptron(random_state=4))
    options = [*options.split(), *PERCEPTRON, "--seed", 4]
    run_command("train", data, "-o", model, *options)
    assert_allclose(
        rosenblatt.load(model).decision_function(gappy),
        expected.fit(gappy, Y).decision_function(gappy),
        atol=1e-9,
    )
    folds = StratifiedKFold(shuffle=True, random_state=4)
    found = [fold["accuracy"] for fold in run_command_json("cv", data, *options)["folds"]]
    assert_allclose(found, cross_val_score(expected, gappy, Y, cv=folds))


@pytest.mark.parametrize(
    ("options", "step"),
    [
        ("--scale standard", preprocessing.StandardScaler(with_mean=False)),
        ("--scale minmax", preprocessing.MaxAbsScaler()),
        ("--poly 2", preprocessing.PolynomialFeatures(include_bias=False)),
    ],
)
def test_steps_keep_sparse_rows_sparse(tmp_path, model, options, step):
    X, y = make_linear_data(density=0.4)
    X = sp.csr_matrix(X)
    dump_svmlight_file(X, y, str(tmp_path / "data"))
    run_command("train", tmp_path / "data", "-o", model, *options.split(), *PERCEPTRON)
    expected = make_pipeline(step, Perceptron()).fit(X, y).decision_function(X)
    assert_allclose(rosenblatt.load(model).decision_function(X), expected, atol=1e-9)


def test_categories_and_text_are_one_hot_and_tf_idf(tmp_path, model):
    rng = np.random.default_rng(0)
    words = np.array([f"w{i}" for i in range(30)])
    frame = pd.DataFrame(
        {
            "colour": rng.choice(["red", "green", "blue"], 200),
            "size": X[:, 0],
            "note": [" ".join(rng.choice(words[10 * label : 10 * label + 15], 8)) for label in Y],
        }
    )
    frame.assign(y=Y).to_csv(tmp_path / "data.csv", index=False)
    run_command("train", tmp_path / "data.csv", "-o", model, "--hash-bits", 30, *PERCEPTRON)
    terms = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        preprocessing.FunctionTransformer(lambda X: 6 * X),
    )
    encode = make_column_transformer(
        (preprocessing.OneHotEncoder(handle_unknown="ignore"), ["colour"]),
        (terms, "note"),
        remainder="passthrough",
    )
    expected = make_pipeline(encode, Perceptron()).fit(frame, Y)

    frame.loc[0, ["colour", "note"]] = "purple", "w1 unheard of"
    loaded = rosenblatt.load(model)
    shuffled = frame.assign(extra=1).rename(columns=str.upper).iloc[:, ::-1]
    for rows in (
        frame,
        shuffled,
        frame.to_numpy(),
        frame.astype(str).to_numpy().tolist(),
        frame.to_dict("list"),
        frame.to_csv(header=False, index=False).splitlines(),
    ):
        assert_allclose(
            loaded.decision_function(rows), expected.decision_function(frame), atol=1e-9
        )
    assert {"size", "colour=red", "w1"} < set(loaded.coef_names_)
    with pytest.raises(ValueError, match="no column 'note'"):
        loaded.predict(frame[["colour", "size"]])


def test_chinese_text_needs_no_options(tmp_path, model):
    reviews = ["很好吃，送得快", "味道不错，很满意", "太难吃了，很慢", "等了很久，不满意"]
    (tmp_path / "data").write_text(
        "".join(f"{int(i < 2)}\t{text}\n" for i, text in enumerate(reviews)) * 5
    )
    run_command("train", tmp_path / "data", "-o", model)
    assert run_command("predict", model, "-", input="好吃, 不错\n难吃\n").stdout == "1\n0\n"
    loaded = rosenblatt.load(model)
    assert loaded.predict(["好吃", "难吃"]).tolist() == [1, 0]
    assert "难吃" in run_command("inspect", model, "--top", 100).stdout
    loaded.partial_fit(["新词", "难吃"] * 200, [2, 0] * 200).save(model)
    assert run_command("predict", model, "-", input="新词\n").stdout == "2\n"


def test_a_row_number_does_not_leak_a_sorted_label(tmp_path):
    noise = np.random.default_rng(0).normal(size=200)
    data = write_csv(tmp_path / "data.csv", np.c_[np.arange(200), noise], np.arange(200) // 100)
    assert run_command_json("cv", data)["accuracy"] < 0.65
    assert run_command_json("cv", data, "--numeric", 1)["accuracy"] > 0.95
    assert "Left out as identifiers: column 1" in run_command("train", data).stderr


def test_tune_agrees_with_grid_search(data, model):
    grid = {"alpha": [1e-4, 0.03], "penalty": ["l1", "l2"]}
    expected = GridSearchCV(
        Perceptron(), grid, cv=StratifiedKFold(3, shuffle=True, random_state=0)
    ).fit(X, Y)
    result = run_command_json(
        "tune",
        data,
        *PERCEPTRON,
        "--folds",
        3,
        "--grid",
        "alpha=1e-4,0.03",
        "--grid",
        "penalty=l1,l2",
        "-o",
        model,
    )
    assert_allclose(
        [each["accuracy"] for each in result["results"]], expected.cv_results_["mean_test_score"]
    )
    assert expected.best_params_.items() <= result["best"].items()
    assert_same_fit(rosenblatt.load(model), expected.best_estimator_)
    mixed = run_command_json(
        "tune", data, "--grid", "algorithm=averaged,kernel", "--grid", "budget=5,50"
    )
    assert len(mixed["results"]) == 3


@pytest.mark.parametrize(
    "remedy", ["--resample over", "--resample under", "--resample smote", "--class-weight balanced"]
)
def test_imbalance_remedies_help_and_leave_test_rows_alone(tmp_path, remedy):
    y = np.arange(1000) % 20 == 0
    data = write_csv(
        tmp_path / "data.csv", np.random.default_rng(0).normal(size=(1000, 2)) + y[:, None], y
    )
    plain, remedied = run_command_json("cv", data), run_command_json("cv", data, *remedy.split())
    assert remedied["balanced_accuracy"] > plain["balanced_accuracy"] + 0.15
    assert [[each["support"] for each in fold["per_class"]] for fold in remedied["folds"]] == [
        [190, 10]
    ] * 5


def test_one_class_against_the_rest(iris, model):
    assert run_command_json("train", iris, "-o", model, "--positive", "setosa")["classes"] == [
        "not setosa",
        "setosa",
    ]
    assert run_command_json("evaluate", model, iris)["confusion"] == [[100, 0], [0, 50]]
    assert (
        "no row has the positive label 'rose'"
        in run_command("train", iris, "--positive", "rose", status=1).stderr
    )


def test_resume_equals_uninterrupted_training(data, model):
    run_command("train", data, "-o", model, "--algorithm", "averaged", "--max-iter", 2)
    run_command("train", data, "-o", model, "--max-iter", 3, "--resume", model)
    assert_array_equal(
        rosenblatt.load(model).coef_, rosenblatt.AveragedPerceptron(max_iter=5).fit(X, Y).coef_
    )
    assert len(run_command("predict", model, data, "--probabilities").stdout.splitlines()) == 200
