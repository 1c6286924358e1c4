import pytest
from sklearn.datasets import load_iris

from support import run_command, write_csv


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def iris(tmp_path):
    data = load_iris()
    return write_csv(
        tmp_path / "iris.csv",
        data.data,
        data.target_names[data.target],
        [*data.feature_names, "species"],
    )


@pytest.fixture
def trained(iris, model):
    run_command("train", iris, "-o", model)
    return model
