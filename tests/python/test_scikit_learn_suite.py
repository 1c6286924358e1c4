"""The classifier cases of the installed scikit-learn's own tests, run on our SGDClassifier."""

import importlib.util
import os
import re
import subprocess
import sys

PLUGIN = """
import rosenblatt
from sklearn import linear_model

linear_model.SGDClassifier = rosenblatt.SGDClassifier
"""
TESTS_OF_PRIVATE_ATTRIBUTES = [
    "test_plain_has_no_average_attr",
    "test_validation_mask_correctly_subsets",
]


def test_sgd_cases_pass(tmp_path):
    (tmp_path / "use_rosenblatt.py").write_text(PLUGIN)
    path = importlib.util.find_spec("sklearn.linear_model.tests.test_sgd").origin
    selection = " and ".join(
        f"not {name}" for name in ["Regress", "OneClass", *TESTS_OF_PRIVATE_ATTRIBUTES]
    )
    process = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "use_rosenblatt",
            "-p",
            "no:cacheprovider",
            "-c",
            os.devnull,
            "-k",
            selection,
            path,
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stdout
    assert int(re.search(r"(\d+) passed", process.stdout)[1]) > 120
