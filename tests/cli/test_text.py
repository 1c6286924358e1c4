"""auto on text, lists of labels and `--max-model-size`, through the command."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from support import make_linear_data, run_command, run_command_json, write_csv

LETTERS = list("abcdefghijklmnopqrstuvwxyz")


def generate_texts(seed, row_count, typo_rate=0.0, class_count=10):
    """Each text has two of its class's ten words, and five of 300 shared words."""
    words = ["".join(row) for row in np.random.default_rng(0).choice(LETTERS, (1000, 9))]
    rng = np.random.default_rng(seed)

    def misspell(word):
        index = rng.integers(9)
        is_typo = rng.random() < typo_rate
        return word[:index] + rng.choice(LETTERS) + word[index + 1 :] if is_typo else word

    labels = rng.integers(class_count, size=row_count)
    rows = [
        [*(300 + 10 * k + rng.integers(10, size=2)), *rng.integers(300, size=5)] for k in labels
    ]
    return [" ".join(misspell(words[i]) for i in row) for row in rows], [f"c{k}" for k in labels]


def write_lines(path, texts, labels):
    path.write_text("".join(f"__label__{k} {t}\n" for t, k in zip(texts, labels, strict=True)))
    return path


@pytest.fixture
def texts(tmp_path):
    return write_lines(tmp_path / "train.txt", *generate_texts(1, 1000, 0.2))


def test_character_ngrams_are_chosen_for_misspellings(tmp_path, model):
    train, test = generate_texts(1, 600, 0.9), generate_texts(2, 600, 0.9)
    path = write_lines(tmp_path / "train.txt", *train)
    assert "character 2- to 5-grams" in run_command("train", path, "-o", model).stdout
    metrics = run_command_json("evaluate", model, write_lines(tmp_path / "test.txt", *test))
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))
    assert (
        metrics["accuracy"]
        >= make_pipeline(vectorizer, LinearSVC()).fit(*train).score(*test) - 0.01
    )
    assert "character" not in run_command("train", path, "--ngrams", 2).stdout


def test_an_option_of_the_averaged_rule_is_honoured_and_reported(texts, model, tmp_path):
    output = run_command("train", texts, "--aggressiveness", 0.5, "-o", model).stdout
    assert "because aggressiveness is set" in output
    other = tmp_path / "averaged"
    run_command("train", texts, "--aggressiveness", 0.5, "--algorithm", "averaged", "-o", other)
    scores = [run_command("predict", path, texts, "--scores").stdout for path in (model, other)]
    assert scores[0] == scores[1]


def test_every_instruction_set_gives_the_same_file(texts, model, monkeypatch):
    files = set()
    for name in "AVX3", "AVX2", "SSE4":
        monkeypatch.setenv("ROSENBLATT_SIMD", name)
        run_command("train", texts, "-o", model)
        files.add(model.read_bytes())
    assert len(files) == 1


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_the_default_file_is_small_and_resumes(texts, model, tmp_path, stream):
    run_command("train", texts, "--algorithm", "averaged", "-o", model)
    averaged_size = model.stat().st_size
    run_command("train", texts, "-o", model)
    assert model.stat().st_size < averaged_size / 3
    few = write_lines(tmp_path / "few.txt", *generate_texts(3, 20))
    run_command("train", few, *stream, "--resume", model, "-o", model)
    assert run_command_json("evaluate", model, texts)["accuracy"] > 0.97


def test_text_beside_a_number_and_a_category(tmp_path):
    rng = np.random.default_rng(0)
    words, classes = generate_texts(1, 1500, class_count=2)
    amounts, plans = rng.normal(500, 100, 1500), rng.choice(["basic", "plus"], 1500)
    votes = (np.array(classes) == "c1") * 1 + (amounts > 500) + (plans == "plus")
    rows = np.array([words, amounts.round(), plans]).T
    path = write_csv(tmp_path / "mixed.csv", rows, votes >= 2, ["note", "amount", "plan", "label"])
    assert run_command_json("train", path, "--test-size", 0.3)["test"]["accuracy"] > 0.85


def test_lists_of_labels_with_rows_that_have_none(tmp_path, model):
    rng = np.random.default_rng(0)
    lines = []
    for _ in range(600):
        labels = [name for name in ("red", "green", "blue") if rng.random() < 0.4]
        words = [*(name + "ish" for name in labels), *(f"w{i}" for i in rng.integers(99, size=6))]
        lines.append(f"{' '.join(words)},{'|'.join(labels)}\n")
    path = tmp_path / "lists.csv"
    path.write_text("text,tags\n" + "".join(lines))
    options = "--label", "tags", "--label-separator", "|"
    assert run_command_json("train", path, *options, "--test-size", 0.3)["test"]["micro_f1"] > 0.98


@pytest.mark.parametrize("algorithm", ["auto", "averaged", "logistic"])
def test_max_model_size_is_met_and_costs_little(texts, model, tmp_path, algorithm):
    options = "--algorithm", algorithm, "--max-model-size", "10kB"
    compression = run_command_json("train", texts, *options, "-o", model)["compression"]
    assert 5000 < model.stat().st_size <= 10_000
    assert compression["kept_fraction"] < 1
    test = write_lines(tmp_path / "test.txt", *generate_texts(2, 1000, 0.2))
    accuracy = run_command_json("evaluate", model, test)["accuracy"]
    assert accuracy > 0.9
    assert accuracy == pytest.approx(compression["accuracy_after"], abs=0.05)


def test_max_model_size_rounds_numeric_columns_by_their_effect(tmp_path, model):
    X, y = make_linear_data(rows=2000, features=60, classes=20)
    path = write_csv(tmp_path / "wide.csv", X * np.logspace(-1, 1, 60) + 50, y)
    options = "--algorithm", "averaged", "--max-model-size", "12kB"
    compression = run_command_json("train", path, *options, "-o", model)["compression"]
    assert model.stat().st_size <= 12_000
    assert compression["accuracy_after"] > compression["accuracy_before"] - 0.03


def test_max_model_size_refuses_the_impossible(texts, iris):
    error = run_command("train", texts, "--max-model-size", "100", status=2).stderr
    assert "is 100 bytes, but this model needs" in error
    error = run_command("train", iris, "--algorithm", "mlp", "--max-model-size", "1MB", status=2)
    assert "needs a linear model" in error.stderr
