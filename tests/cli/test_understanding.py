"""probe, compare, plot and demo; and the report, in a real browser."""

import csv
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from sklearn.datasets import load_iris, make_blobs

from support import make_linear_data, run_command, run_command_json, write_csv

KINDS = ["regions", "boundary", "mistakes", "loss", "weights", "confusion"]
MARKUP = "</script><img src=x onerror=alert(1)>"
POINTS, SIDES = make_blobs(60, centers=2, cluster_std=0.7, random_state=0)


@pytest.fixture
def odd_names(tmp_path):
    with (tmp_path / "<i>&.csv").open("w", newline="") as file:
        rows = (
            [*point, (MARKUP, "]]>\"'&")[side]] for point, side in zip(POINTS, SIDES, strict=True)
        )
        csv.writer(file).writerows([["花萼长", "<b>\x01\uffff", "y"], *rows])
    return tmp_path / "<i>&.csv"


def extract_svg_text(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_probe_gives_evidence_with_rows_counted_from_1(iris):
    result = run_command_json("probe", iris)
    X, y = load_iris(return_X_y=True)
    setosa, versicolor, _ = result["separations"]
    assert result["separable"] is False
    assert ((X @ setosa["coef"] + setosa["intercept"] > 0) == (y == 0)).all()
    rows = np.array(versicolor["rows"]) - 1
    assert_allclose((np.where(y[rows] == 1, 1, -1) * versicolor["weights"]) @ X[rows], 0, atol=1e-9)
    assert run_command_json("probe", iris, "--positive", "setosa")["separable"] is True


def test_the_option_that_probe_names_does_what_it_says(tmp_path):
    X, y = make_linear_data(noise=3)
    rows = [[*row, ("kept", "returned")[label]] for row, label in zip(X.tolist(), y, strict=True)]
    data = write_csv(tmp_path / "data", np.array(rows, object), y)
    (leak,) = (
        each for each in run_command_json("probe", data)["findings"] if each["kind"] == "leak"
    )
    assert run_command_json("cv", data)["accuracy"] == 1
    assert run_command_json("cv", data, *leak["option"].split())["accuracy"] < 0.9


def test_compare_agrees_with_cv(iris):
    for result in run_command_json("compare", iris)["results"][1:]:
        options = "--algorithm", result["algorithm"], *result["options"].split()
        assert result["accuracy"] == run_command_json("cv", iris, *options)["accuracy"]
        assert result["seconds"] > 0
    assert "Pick" in run_command("compare", iris, "--algorithms", "svm,classic").stdout


@pytest.mark.parametrize("kind", KINDS)
def test_every_plot_is_svg_with_text_elements(odd_names, model, kind):
    run_command("train", odd_names, "-o", model)
    svg = run_command(
        "plot", model, odd_names, "--kind", kind, "--title", "训练<a>", "-o", "-"
    ).stdout
    assert "训练<a>" in extract_svg_text(svg)
    assert "<img" not in svg
    assert "nan" not in svg


@pytest.mark.parametrize("algorithm", ["averaged", "kernel", "mlp"])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1,a\n2,b\n", ""),
        ("1,1,a\n1,1,b\n", ""),
        ("a,b,c,y\n1,?,red,p\n2,5,blue,q\n3,1,red,r\n4,2,red,r\n", ""),
        ("a,b,c,y\n1,?,red,p\n2,5,blue,q\n3,1,red,r\n4,2,red,r\n", "--features b,a"),
        ("1 1:1 9:2\n-1 3:1\n1 2:4\n", "--features 9,3"),
        ("__label__a one two three\n__label__b four five\n", ""),
    ],
)
def test_any_kind_of_table_can_be_plotted_and_probed(tmp_path, model, algorithm, text, options):
    data = tmp_path / "data"
    data.write_text(text)
    run_command("train", data, "-o", model, "--algorithm", algorithm)
    svg = run_command("plot", model, data, "--test", data, "-o", "-", *options.split()).stdout
    run_command("probe", data, "--report", tmp_path / "page")
    assert "test rows" in extract_svg_text(svg)
    assert "nan" not in svg + (tmp_path / "page").read_text()


def test_no_output_replaces_an_input(iris, trained, tmp_path):
    link = tmp_path / "link.svg"
    link.symlink_to(trained)
    assert "overwrite" in run_command("plot", trained, iris, "-o", link, status=2).stderr
    assert "overwrite" in run_command("probe", iris, "--report", iris, status=2).stderr
    assert "needs DATA" in run_command("plot", trained, "-o", "-", status=2).stderr


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def test_the_report_replays_the_textbook_loop_in_a_browser(odd_names, browser, tmp_path):
    run_command("probe", odd_names, "--report", tmp_path / "report.html")
    browser.get((tmp_path / "report.html").as_uri())

    def find(selector):
        return browser.find_elements("css selector", selector)

    assert find("h1")[0].text == "A probe of <i>&.csv"
    assert MARKUP in find("li")[0].text
    assert (len(find("img, i, b")), len(find("script")), len(find("figure"))) == (0, 1, 5)
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []

    back, play, forward = find("button")
    caption, line = find("output")[0], find("#replay .area path")[2]
    weights, seen = np.zeros(3), set()
    for row, side in zip(np.column_stack([POINTS, np.ones(60)]), 2 * SIDES - 1, strict=True):
        if side * weights @ row <= 0:
            weights += side * row
            forward.click()
            assert "are {:.6g} and {:.6g}, and the bias is {:.6g}.".format(*weights) in caption.text
            seen.add(line.get_attribute("d"))
    assert len(seen) > 2
    find("input")[0].send_keys(Keys.END)
    assert "training stops" in caption.text
    back.click()
    play.click()
    WebDriverWait(browser, 60).until(lambda _: "stops" in caption.text)
    assert browser.get_log("browser") == []


def test_each_demo_supports_its_conclusion(tmp_path):
    demos = run_command_json("demo", "all", "-o", tmp_path)

    def column(name, key):
        return [result[key] for result in demos[name]["results"]]

    fits = ("iris", "blobs", "unscaled", "scaled", "three-classes")
    assert [[demos[name][key] for name in fits] for key in ("epochs", "updates", "correct")] == [
        [765, 9, 17, 7, 9],
        [1824, 14, 9 + 566 + 308, 3, 8 + 222 + 57],
        [90, 70, 72, 70, 95],
    ]
    assert column("gates", "accuracy") == [1, 1, 0.5, 0.5]
    assert column("gates", "separable") == [True, True, True, False]
    assert len(set(column("rate", "updates_from_zero"))) == 1
    assert len(set(column("rate", "updates_from_random"))) > 1
    assert column("spread", "updates") == sorted(column("spread", "updates"))
    straight, *curved = column("curve", "test_accuracy")
    assert straight < 0.7 < 0.95 < min(curved)
    assert np.diff(column("svm", "distance_to_nearest_row")) > 0.3
    assert np.diff(column("scaling", "epochs_for_setosa")) < -700
    assert np.diff(column("imbalance", "recall_of_the_rare")) > 0.25
    assert column("alpha", "alpha") == [1e-5, 1e-4, 1e-3, 1e-2, 1e-1]
    assert column("by-hand", "largest_score_agrees") == [100, 150]
    assert column("by-hand", "positive_score_agrees")[0] == 150
    assert (
        min(np.subtract(column("top", "first_probability"), column("top", "second_probability")))
        > 0
    )
    assert all(extract_svg_text(path.read_text()) for path in tmp_path.iterdir())
    assert len(list(tmp_path.iterdir())) > 15
