"""Compare text classification with fastText and LinearSVC, on a directory of data sets.

Usage: text.py DIRECTORY [many_classes]
"""

import gzip
import json
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import rosenblatt
from measure import COMMAND, format_ratio, format_seconds, print_heading, print_row, run_process

FASTTEXT_OPTIONS = {"epoch": 25, "lr": 0.7, "wordNgrams": 2, "verbose": 0}
SVC_THRESHOLDS = 0, -0.2, -0.4, -0.6
IDEOGRAPH = "[\u3400-\u9fff]"


def find_file(directory, name):
    return next(Path(directory).rglob(name))


def split_rows(frame):
    """Hold out a fifth of a set that has no test file."""
    frame = frame.iloc[np.random.default_rng(0).permutation(len(frame))]
    return frame.iloc[: len(frame) * 4 // 5], frame.iloc[len(frame) * 4 // 5 :]


def read_single_label_sets(directory):
    """Return a training and a test frame, with the columns text and label, for each set."""

    def read_csv(name, **options):
        return pd.read_csv(find_file(directory, name), dtype=str, **options)

    news = read_csv("ag_news_test.csv", names=["label", "title", "body"])
    r8 = {"sep": "\t", "names": ["label", "text"], "header": 0}
    return {
        "banking77": [read_csv(f"banking77-{part}.csv.gz") for part in ("train", "test")],
        "AG News titles": split_rows(news.assign(text=news.title)),
        "AG News": split_rows(news.assign(text=news.title + " " + news.body)),
        "R8 (long)": [read_csv(f"r8-{part}-all-terms.txt", **r8) for part in ("train", "test")],
        "waimai (Chinese)": split_rows(
            read_csv("waimai_10k.csv").rename(columns={"review": "text"})
        ),
    }


def write_labelled_lines(path, texts, label_lists):
    """Write fastText's format, with the tokenization that its tutorial recommends."""
    with open(path, "w") as file:
        for text, labels in zip(texts, label_lists, strict=True):
            words = re.sub(rf"({IDEOGRAPH}|[^\w\s])", r" \1 ", text.lower()).split()
            print(*(f"__label__{label}" for label in labels), *words, file=file)
    return path


def run_fasttext(train_path, test_path, **options):
    """Return the seconds from file to saved model, the peak MB and the precision at 1."""
    import fasttext

    model_path = train_path.with_suffix(".bin")
    options = FASTTEXT_OPTIONS | options | {"thread": len(os.sched_getaffinity(0))}
    program = (
        "import time, fasttext; start = time.perf_counter();"
        f"model = fasttext.train_supervised({str(train_path)!r}, **{options});"
        f"model.save_model({str(model_path)!r});"
        "print(time.perf_counter() - start)"
    )
    _, megabytes, output = run_process(sys.executable, "-c", program)
    precision = fasttext.load_model(str(model_path)).test(str(test_path))[1]
    model_path.unlink()
    return float(output), megabytes, precision


def run_command(train_path, test_path, *options):
    """Return the seconds from file to saved model, the peak MB, the file's MB and the metrics."""
    model_path = train_path.with_suffix(".model")
    os.sync()
    seconds, megabytes, _ = run_process(COMMAND, "train", train_path, "-o", model_path, *options)
    metrics = json.loads(run_process(COMMAND, "evaluate", model_path, test_path, "--json")[2])
    return seconds, megabytes, model_path.stat().st_size / 1e6, metrics


def make_vectorizer(texts):
    if texts.str.contains(IDEOGRAPH).mean() > 0.5:
        return TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True)
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )


def compare_single_label(name, train, test, work_directory):
    csv_paths, line_paths = [], []
    for part, frame in {"train": train, "test": test}.items():
        csv_paths.append(work_directory / f"{part}.csv")
        frame[["text", "label"]].to_csv(csv_paths[-1], index=False)
        label_lists = [[label] for label in frame.label]
        line_paths.append(
            write_labelled_lines(work_directory / f"{part}.txt", frame.text, label_lists)
        )
    svc = make_pipeline(make_vectorizer(train.text), LinearSVC(C=0.5)).fit(train.text, train.label)
    peer_seconds, _, peer_accuracy = run_fasttext(*line_paths)
    label = "--label", "label"
    seconds, _, size, metrics = run_command(*csv_paths, *label)
    averaged_size = run_command(*csv_paths, *label, "--algorithm", "averaged")[2]
    compressed = [
        run_command(*csv_paths, *label, "--max-model-size", limit)[3] for limit in ("2MB", "200kB")
    ]
    estimator = rosenblatt.AutoPerceptron().fit(list(train.text), list(train.label))
    accuracies = (
        svc.score(test.text, test.label),
        peer_accuracy,
        metrics["accuracy"],
        estimator.score(list(test.text), list(test.label)),
        *(each["accuracy"] for each in compressed),
    )
    print_row(
        name,
        *(f"{accuracy:.2%}" for accuracy in accuracies),
        format_seconds(peer_seconds),
        format_seconds(seconds),
        format_ratio(peer_seconds / seconds),
        f"{averaged_size:.2f} MB",
        f"{size:.2f} MB",
    )


def run_one_vs_rest_svc(vectorizer, train_x, train_labels, test_x, test_labels):
    """Return the fit's seconds, the precision at 1, and the best micro-F1 on the test rows."""
    binarizer = MultiLabelBinarizer().fit([*train_labels, *test_labels])
    model = make_pipeline(vectorizer, OneVsRestClassifier(LinearSVC(C=0.5)))
    start = time.perf_counter()
    model.fit(train_x, binarizer.transform(train_labels))
    seconds = time.perf_counter() - start
    scores, expected = model.decision_function(test_x), binarizer.transform(test_labels)
    is_top = np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]
    f1 = max(f1_score(expected, is_top | (scores > t), average="micro") for t in SVC_THRESHOLDS)
    return seconds, expected[is_top].mean(), f1


def compare_multilabel(directory, work_directory):
    reuters = [find_file(directory, f"reuters-{part}.csv.gz") for part in ("train", "test")]
    bibtex = [find_file(directory, f"bibtex-{part}.svm.gz") for part in ("train", "test")]
    frames = [pd.read_csv(path) for path in reuters]
    matrices = [
        load_svmlight_file(path, multilabel=True, zero_based=True, n_features=1837)
        for path in bibtex
    ]
    documents = [(frame.text, list(frame.label.str.split("|"))) for frame in frames]
    for name, paths, options, vectorizer, (train, test) in (
        (
            "reuters",
            reuters,
            ["--label", "label", "--label-separator", "|"],
            make_vectorizer(frames[0].text),
            documents,
        ),
        ("bibtex", bibtex, [], TfidfTransformer(), matrices),
    ):
        peer_seconds, *peer_scores = run_one_vs_rest_svc(vectorizer, *train, *test)
        copies = [work_directory / path.stem for path in paths]
        for path, copy in zip(paths, copies, strict=True):
            copy.write_bytes(gzip.decompress(path.read_bytes()))
        seconds, _, _, metrics = run_command(*copies, *options)
        scores = peer_scores[0], metrics["precision_at_1"], peer_scores[1], metrics["micro_f1"]
        print_row(
            name,
            *(f"{score:.2%}" for score in scores),
            format_seconds(peer_seconds),
            format_seconds(seconds),
            format_ratio(peer_seconds / seconds),
        )


def generate_texts(class_count, row_count, seed=0):
    """Return short texts and their labels. Class sizes and words follow Zipf's law.

    Each class has 12 words, and shares 30 with the other classes of its topic. A text of 6 to 16
    words mixes these with common words. 2% of the words are misspelled, and 2% of the labels are
    random.
    """
    rng = np.random.default_rng(seed)

    def draw_zipf(size, exponent, shape):
        weights = (np.arange(size) + 3.0) ** -exponent
        return rng.choice(size, shape, p=weights / weights.sum())

    syllables = [a + b for a in "bcdfghklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "er")]
    word_count = 20_000 + 3 * class_count
    lengths = np.minimum(
        1 + np.log10(np.arange(word_count) + 1) / 2 + rng.random(word_count) * 1.5, 4
    )
    parts = rng.choice(syllables, (word_count, 4))
    words = np.array(
        ["".join(row[: int(n)]) for row, n in zip(parts, lengths, strict=True)], object
    )
    topic_count = class_count // 25 + 1
    topics = rng.integers(topic_count, size=class_count)
    topic_words = 100 + draw_zipf(word_count - 100, 0.7, (topic_count, 30))
    class_words = 100 + draw_zipf(word_count - 100, 0.7, (class_count, 12))

    labels = np.concatenate(
        [np.arange(class_count), draw_zipf(class_count, 0.8, row_count - class_count)]
    )
    shape = row_count, 16
    source = rng.random(shape)
    indices = np.select(
        [source < 0.3, source < 0.55],
        [
            class_words[labels[:, None], draw_zipf(12, 1, shape)],
            topic_words[topics[labels][:, None], draw_zipf(30, 1, shape)],
        ],
        draw_zipf(word_count, 1.1, shape),
    )
    cells = words[indices]
    for row, column in np.argwhere(rng.random(shape) < 0.02):
        word = cells[row, column]
        position = rng.integers(len(word))
        cells[row, column] = word[:position] + word[position + 1 :]
    texts = [
        " ".join(row[:n]) for row, n in zip(cells, rng.integers(6, 17, row_count), strict=True)
    ]
    labels = np.where(rng.random(row_count) < 0.02, rng.permutation(labels), labels)
    return texts, labels


def compare_many_classes(class_count, row_count, work_directory):
    test_count = 5000
    texts, labels = generate_texts(class_count, row_count + test_count)
    order = np.random.default_rng(1).permutation(row_count)
    paths = []
    for part, rows in {"train": order, "test": np.arange(row_count, len(texts))}.items():
        label_lists = [[f"c{label}"] for label in labels[rows]]
        paths.append(
            write_labelled_lines(
                work_directory / f"{part}.txt", [texts[i] for i in rows], label_lists
            )
        )
    peer_seconds, peer_megabytes, peer_accuracy = run_fasttext(*paths, loss="hs")
    seconds, megabytes, size, metrics = run_command(*paths)
    estimator = rosenblatt.load(paths[0].with_suffix(".model"))
    durations = []
    for text in texts[-500:]:
        start = time.perf_counter()
        estimator.predict_top_k([text], 5)
        durations.append(time.perf_counter() - start)
    print_row(
        f"{class_count:,} classes, {row_count:,} texts",
        f"{peer_accuracy:.2%}",
        f"{metrics['accuracy']:.2%}",
        format_seconds(peer_seconds),
        format_seconds(seconds),
        f"{peer_megabytes:.0f} MB",
        f"{megabytes:.0f} MB",
        f"{size:.1f} MB",
        format_seconds(np.median(durations)),
    )


def print_many_classes_heading():
    print_heading(
        "Generated texts, beside fastText's hierarchical softmax",
        *("Data", "Accuracy: fastText", "Rosenblatt", "Time: fastText", "Rosenblatt"),
        *("Memory: fastText", "Rosenblatt", "File", "Top 5 of one row"),
    )


def benchmark_text(directory=None):
    """`directory` defaults to the environment variable ROSENBLATT_DATA."""
    directory = directory or os.environ["ROSENBLATT_DATA"]
    with tempfile.TemporaryDirectory() as work_directory:
        print_heading(
            "One label for each text",
            *(
                "Data",
                "Accuracy: LinearSVC",
                "fastText",
                "Command",
                "AutoPerceptron",
                "2 MB",
                "200 kB",
            ),
            *("Time: fastText", "Rosenblatt", "Speedup", "File: averaged", "auto"),
        )
        for name, (train, test) in read_single_label_sets(directory).items():
            compare_single_label(name, train, test, Path(work_directory))
        print_heading(
            "Lists of labels",
            *(
                "Data",
                "Precision at 1: LinearSVC",
                "Rosenblatt",
                "Micro-F1: LinearSVC",
                "Rosenblatt",
            ),
            *("Time: LinearSVC", "Rosenblatt", "Speedup"),
        )
        compare_multilabel(directory, Path(work_directory))
        print_many_classes_heading()
        compare_many_classes(1000, 100_000, Path(work_directory))


def benchmark_many_classes():
    with tempfile.TemporaryDirectory() as work_directory:
        print_many_classes_heading()
        compare_many_classes(30_000, 500_000, Path(work_directory))


if __name__ == "__main__":
    benchmark_text(sys.argv[1])
    if sys.argv[2:] == ["many_classes"]:
        benchmark_many_classes()
