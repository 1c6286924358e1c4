import os
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[Any] | tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]
FrameSource: TypeAlias = Any  # see view_frame in bindings/frame.hpp
Doubles: TypeAlias = NDArray[np.float64]

version: str

class OptionError(ValueError, TypeError): ...

class Options:
    algorithm: str
    def __init__(self, algorithm: str, values: dict[str, Any], /) -> None: ...
    def items(self) -> list[tuple[str, Any]]: ...

class Classes:
    names: list[str]
    numeric: bool
    def __init__(self, names: list[str], numeric: bool, /) -> None: ...
    def __len__(self) -> int: ...
    def numbers(self) -> NDArray[np.int64]: ...

class Labels:
    classes: Classes
    def __init__(self, classes: Classes, codes: NDArray[np.int32], /) -> None: ...
    def group(self, offsets: NDArray[np.int64], /) -> Labels: ...
    def codes(self) -> NDArray[np.int32]: ...

class Model:
    options: Options
    classes: Classes
    features: int
    feature_names: list[str]
    annotations: dict[str, str]
    rows_visited: int
    epochs: int
    updates: int
    failed_to_converge: bool
    progressive_accuracy: float | None
    stop_reason: str
    is_averaged: bool
    has_sparse_coef: bool
    has_probabilities: bool
    logit_scale: float | None
    has_pipeline: bool
    has_identity_pipeline: bool
    has_string_columns: bool
    is_multilabel: bool
    threshold: float | None
    reader: Any  # a cache, which is neither copied nor pickled
    def __init__(self, original: Model = ..., /) -> None: ...
    def get_input_names(self) -> tuple[int, list[str]]: ...
    def get_columns(self) -> tuple[list[tuple[str, str]], bool]: ...
    def get_selection(self) -> dict[str, Any] | None: ...
    def get_compression(self) -> dict[str, float] | None: ...
    def get_feature_options(self) -> list[tuple[str, Any]]: ...
    def get_feature_names(self) -> list[str]: ...
    def match_labels(self, names: list[str], /) -> NDArray[np.int32]: ...
    def set_options(self, options: Options, /) -> None: ...
    def history(self) -> dict[str, NDArray[Any]]: ...
    def take_weights(self) -> tuple[NDArray[np.floating] | None, Doubles]: ...
    def view_weights(self) -> tuple[NDArray[np.floating] | None, Doubles]: ...
    def export_sparse_coef(self) -> tuple[Doubles, NDArray[np.int32], NDArray[np.int32]]: ...
    def put_weights(self, coef: NDArray[np.floating] | None, intercept: Doubles, /) -> None: ...
    def save(self, path: str | os.PathLike[str], /) -> None: ...

class Scores:
    def __init__(self, array: Doubles, /) -> None: ...
    def take_array(self) -> Doubles: ...
    def find_best_classes(self) -> NDArray[np.int64]: ...
    def take_binary_labels(self, first: int, second: int) -> NDArray[np.int64]: ...
    def probabilities(self, source: Options | Model, /) -> Scores: ...

def default_threads() -> int: ...
def instruction_set() -> str: ...
def make_untrained_model(options: Options, classes: Classes, rows_visited: int, /) -> Model: ...
def load(path: str | os.PathLike[str], /) -> Model: ...
def encode_integers(labels: NDArray[np.int64], /) -> Labels: ...
def recode(labels: Labels, classes: Classes, /) -> Labels: ...
def make_known_labels(model: Model, classes: int, codes: list[int], /) -> Labels | None: ...
def encode_table(model: Model, table: Table, grow: bool, threads: int, /) -> Rows: ...
def split_line(model: Model, line: str, /) -> list[str]: ...
def check_structure(x: Rows, /) -> None: ...
def train(
    call: str,
    start: Model,
    options: Options,
    x: Rows,
    y: Labels,
    sample_weights: Doubles | None,
    coef: Doubles | None,
    intercept: Doubles | None,
    fill_random_bits: Callable[[int], NDArray[np.uint32]] | None,
    on_epoch: Callable[..., None] | None,
    threads: int,
) -> Model: ...
def compute_linear_scores(
    coef: NDArray[np.floating],
    intercept: Doubles,
    options: Options,
    classes: int,
    x: Rows,
    threads: int,
    /,
) -> Scores: ...
def compute_sparse_scores(model: Model, intercept: Doubles, x: Rows, threads: int, /) -> Scores: ...
def compute_model_scores(model: Model, x: Rows | Table, threads: int, /) -> Scores: ...
def find_top_classes(
    model: Model, x: Rows | Table, count: int, threads: int, /
) -> tuple[NDArray[np.int32], Doubles]: ...
def predict_best_classes(model: Model, x: Rows | Table, threads: int, /) -> NDArray[np.int32]: ...
def decide_classes(
    model: Model, table: Table, threads: int, /
) -> tuple[NDArray[np.int32], NDArray[np.int64] | None]: ...

class Table:
    rows: int
    def __init__(self, x: Rows, y: Labels, names: list[str], /) -> None: ...

class TableReader:
    def __init__(self, model: Model, /) -> None: ...
    def read_frame(self, source: FrameSource, threads: int, /) -> tuple[Table, list[str]]: ...
    def read_sparse(self, x: Rows, /) -> Table: ...

class Recipe:
    def __init__(self, values: dict[str, Any], /) -> None: ...

class ReadOptions:
    numeric: list[str]
    categorical: list[str]
    text: list[str]
    ignore: list[str]
    missing: list[str]
    decimal: str | None

class SuspectRow:
    row: int
    labels: list[str]
    suggested_labels: list[str]
    suspicion: float

def read_training_table(
    source: FrameSource, y: Labels, options: ReadOptions, infers_kinds: bool, threads: int, /
) -> Table: ...
def factorize_strings(column: FrameSource, /) -> tuple[NDArray[np.uint32], list[str]] | None: ...
def fit_table(
    table: Table, recipe: Recipe, sample_weights: Doubles | None, threads: int
) -> Model: ...
def start_stream(table: Table, recipe: Recipe, threads: int, /) -> tuple[Model, Rows]: ...
def explain(
    model: Model, table: Table, classes: list[Any], top: int, rules: bool, threads: int, /
) -> list[dict[str, Any]]: ...
def audit(
    table: Table, count: int, recipe: Recipe, fold_count: int, threads: int, /
) -> list[SuspectRow]: ...

class Separation:
    separable: bool | None
    coef: Doubles
    intercept: float
    radius: float
    margin: float
    margin_is_best: bool
    bound: float
    updates: int
    epochs: int
    converged: bool
    rows: list[int]
    weights: list[float]

class Finding:
    kind: str
    matters: bool
    text: str
    option: str
    numbers: dict[str, float]
    rows: list[int]

class Probe:
    separable: bool | None
    separations: list[Separation]
    findings: list[Finding]
    def __init__(self, table: Table, seed: int, time_budget: float, threads: int, /) -> None: ...
    def text(self) -> str: ...
    def fragment(self, table: Table, /) -> str: ...
    def save_page(self, table: Table, title: str, path: str | os.PathLike[str], /) -> None: ...

class Comparison:
    results: list[dict[str, Any]]
    pick: str

def compare(
    table: Table, algorithms: list[str], folds: int, seed: int, threads: int, /
) -> Comparison: ...

class Series:
    kind: str
    colour: str
    paths: list[list[list[float]]]
    label: str
    marker: int
    size: float

class Axis:
    label: str
    low: float
    high: float
    names: list[str]

class Caption:
    at: list[float]
    text: str
    colour: str

class Figure:
    title: str
    notes: list[str]
    x: Axis
    y: Axis
    grid: bool
    series: list[Series]
    captions: list[Caption]

def plot_regions(
    score: Callable[[Doubles], Scores],
    x: Rows,
    y: Labels,
    test_x: Rows | None,
    test_y: Labels | None,
    shaded: bool,
    features: list[int] | None,
    names: list[str],
    normal: list[float],
) -> Figure: ...
def plot_weights(model: Model, top: int, x: Rows | None) -> Figure: ...
def plot_confusion(truth: Labels, predicted: Labels, /) -> Figure: ...
def plot_effect(model: Model, table: Table, column: str, /) -> Figure: ...
def plot_mistakes(model: Model, /) -> Figure: ...
def plot_loss(model: Model, /) -> Figure: ...

StateDict: TypeAlias = dict[str, Doubles]

def compute_column_statistics(x: Rows, /) -> StateDict: ...
def merge_column_statistics(a: StateDict, b: StateDict, /) -> StateDict: ...
def start_mixing(
    column_statistics: StateDict, classes: Classes, class_rows: Doubles, options: Options, /
) -> Model: ...
def choose_rounds(model: Model, partitions: int, /) -> int: ...
def train_partition(model: Model, x: Rows, y: Labels, partition: int, /) -> StateDict: ...
def merge_partition_updates(a: StateDict, b: StateDict, /) -> StateDict: ...
def finish_mixing(model: Model, x: Rows, y: Labels, /) -> Model: ...
def finish_round(model: Model, mixed: StateDict, /) -> Model: ...
