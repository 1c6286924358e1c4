"""The command as a process: exit statuses, pipes, signals, compression and the terminal."""

import contextlib
import gzip
import os
import pty
import signal
import subprocess

import pytest
from numpy.testing import assert_array_equal

import rosenblatt
from support import COMMAND, make_linear_data, run_command, run_command_json, write_csv


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--frobnicate", "frobnicate"),
        ("--algorithm forest", "algorithm must be one of"),
        ("--max-iter 0", "max_iter must be"),
        ("--alpha 0.1", "alpha does not apply"),
        ("--label petal", "there is no column 'petal'"),
        ("--encoding klingon", "the encoding klingon"),
        ("--test-size 1.5", "test_size must be"),
        ("--stream --algorithm kernel", "learn from a stream"),
        ("--passes 2", "requires --stream"),
    ],
)
def test_bad_usage_exits_with_2(iris, model, options, message):
    assert message in run_command("train", iris, "-o", model, *options.split(), status=2).stderr
    assert not model.exists()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,2,a\n3,4,a\n", "", "only 1 class"),
        ("1,2,a\n3,4,a\n", "--stream", "only 1 class"),
        ("1,2,a\n3,inf,b\n", "--stream", "standard input, line 2, column 2"),
        ("1e308,a\n-1e308,b\n", "--algorithm perceptron --eta0 10", "overflow"),
        ("".join(f"0.5,{i}\n" for i in range(99)), "--label 2", "an identifier or a quantity"),
        ("1," * 300 + "a\n" + "2," * 300 + "b\n", "--poly 5", "the limits are"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_data_exits_with_1_and_keeps_the_old_model(trained, text, options, message):
    before = trained.read_bytes()
    completed = run_command("train", "-", "-o", trained, *options.split(), input=text, status=1)
    assert message in completed.stderr
    assert (completed.stdout, trained.read_bytes()) == ("", before)


def test_files_that_cannot_be_used(iris, trained, tmp_path):
    assert "No such file" in run_command("train", tmp_path / "absent", status=1).stderr
    assert (
        "cannot write"
        in run_command("train", iris, "-o", tmp_path / "no" / "model", status=1).stderr
    )
    assert "No space left" in run_command("train", iris, "-o", "/dev/full", status=1).stderr
    assert "not a Rosenblatt model" in run_command("predict", iris, trained, status=1).stderr
    assert "overwrite the data" in run_command("train", iris, "-o", iris, status=2).stderr
    with open("/dev/full", "w") as full:
        assert (
            subprocess.run(
                [COMMAND, "predict", trained, iris], stdout=full, stderr=subprocess.DEVNULL
            ).returncode
            == 1
        )


@pytest.mark.parametrize(
    "name",
    ["train", "predict", "evaluate", "inspect", "cv", "tune", "probe", "compare", "plot", "demo"],
)
def test_every_command_has_help(name):
    assert f"  {name} " in run_command("--help").stdout
    assert f"Example: rosenblatt {name}" in run_command(name, "--help").stdout


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize("compress", [gzip.compress, zstd])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_compressed_and_encoded_streams_give_the_plain_model(tmp_path, model, compress, encoding):
    X, y = make_linear_data(rows=3000)
    data = write_csv(tmp_path / "data", X, y)
    encoded = data.read_text().encode(encoding)
    data.write_bytes(compress(encoded[:70_001]) + compress(encoded[70_001:]))
    result = run_command_json("train", data, "--stream", "--encoding", encoding, "-o", model)
    expected = rosenblatt.AveragedPerceptron().partial_fit(X, y)
    assert_array_equal(rosenblatt.load(model).coef_, expected.coef_)
    assert result["progressive_accuracy"] == expected.progressive_accuracy_
    data.write_bytes(data.read_bytes()[:-9])
    assert "cut short" in run_command("train", data, "--encoding", encoding, status=1).stderr


def test_ctrl_c_on_an_open_pipe_leaves_a_checkpoint_that_resumes(tmp_path, model):
    X, y = make_linear_data(rows=3000)
    lines = write_csv(tmp_path / "data", X, y).read_text().splitlines(keepends=True)
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "train", "-", "--stream", "-o", model], **pipes) as process:
        process.stdin.write("".join(lines[:1000]) + lines[1000][:9])
        process.stdin.flush()
        assert process.stderr.readline().startswith("Label")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert rosenblatt.load(model).t_ == 1001
    run_command(
        "train", "-", "--stream", "--resume", model, "-o", model, input="".join(lines[1000:])
    )
    assert_array_equal(
        rosenblatt.load(model).coef_, rosenblatt.AveragedPerceptron().partial_fit(X, y).coef_
    )


def test_long_work_shows_a_bar_on_a_terminal(iris):
    controller, terminal = pty.openpty()
    endless = [
        "timeout",
        "60",
        COMMAND,
        "train",
        iris,
        "--algorithm",
        "classic",
        "--max-iter",
        str(10**12),
    ]
    with subprocess.Popen(endless, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while b"epoch" not in shown:
                shown += os.read(controller, 1000)
        process.terminate()
    os.close(controller)
    assert b"% epoch" in shown
