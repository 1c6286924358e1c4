"""A stream loses neither the rows that it has read nor the model that it would replace."""

import contextlib
import signal
import subprocess
import time

import numpy as np
import pytest

import rosenblatt
from support import COMMAND, make_linear_data, run_command


def make_lines(row_count, *, is_sorted=False):
    X, y = make_linear_data(rows=row_count, features=4, noise=0)
    order = np.argsort(y, kind="stable") if is_sorted else np.arange(row_count)
    return X, y, [f"{','.join(map(str, X[i]))},{y[i]}\n" for i in order]


@contextlib.contextmanager
def start_stream(model, *options):
    arguments = [COMMAND, "train", "-", "--stream", "-o", model, *options]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, action=lambda: None, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        action()
        time.sleep(0.02)


def test_spooled_rows_are_learned_on_a_signal(model):
    X, y, lines = make_lines(80_000, is_sorted=True)
    with start_stream(model) as process:
        process.stdin.write("".join(lines))
        process.stdin.flush()
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 143
    loaded = rosenblatt.load(model)
    assert loaded.t_ > 78_000  # all but what the pipe itself still held
    assert loaded.score(X, y) > 0.98


@pytest.mark.parametrize(
    ("row_count", "is_sorted"), [(300, False), (300, True), (80_000, False), (80_000, True)]
)
def test_a_malformed_line_keeps_the_rows_before_it_and_the_old_model(trained, row_count, is_sorted):
    old_bytes, checkpoint = trained.read_bytes(), trained.with_suffix(".checkpoint")
    X, y, lines = make_lines(row_count, is_sorted=is_sorted)
    text = "".join(lines) + "1,2,oops,4,0\n" + lines[0]
    completed = run_command(
        "train", "-", "--stream", "--checkpoint-every", 0, "-o", trained, input=text, status=1
    )
    assert f"line {row_count + 1}, column 3" in completed.stderr
    assert f"{checkpoint} has learned {row_count} rows" in completed.stderr
    assert trained.read_bytes() == old_bytes
    assert rosenblatt.load(checkpoint).score(X, y) > 0.9


def test_a_finished_stream_removes_its_checkpoint(trained):
    lines = make_lines(300)[2]
    run_command(
        "train", "-", "--stream", "--checkpoint-every", 0, "-o", trained, input="".join(lines)
    )
    assert rosenblatt.load(trained).t_ == 301
    assert not trained.with_suffix(".checkpoint").exists()


def test_a_slow_pipe_has_checkpoints(model):
    lines = iter(make_lines(3000)[2])
    with start_stream(model, "--checkpoint-every", "1") as process:
        wait_until(model.exists, lambda: print(next(lines), end="", file=process.stdin, flush=True))
        assert process.poll() is None


def test_rows_before_an_idle_period_reach_a_checkpoint(model):
    with start_stream(model, "--checkpoint-every", "3") as process:
        print("".join(make_lines(100)[2]), end="", file=process.stdin, flush=True)
        wait_until(model.exists)
        assert rosenblatt.load(model).t_ == 101
