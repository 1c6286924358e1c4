"""Nothing is lost when saving goes wrong, and nothing past a limit costs much."""

import gzip
import os
import re
import resource
import signal
import subprocess
from collections import Counter

import pytest

import rosenblatt
from support import COMMAND, make_linear_data, run_command, write_csv

# Sanitizers need far more address space than the cap, and cannot run under a tracer.
plain_build = pytest.mark.skipif("ROSENBLATT_COMMAND" in os.environ, reason="a sanitized command")


@plain_build
@pytest.mark.parametrize("fault", ["error=ENOSPC", "signal=KILL"])
def test_a_fault_at_any_call_of_a_save_leaves_one_whole_model(iris, trained, tmp_path, fault):
    training = [COMMAND, "train", iris, "--algorithm", "mlp", "--max-iter", "1", "-o", trained]

    def trace(*options):
        strace = ["strace", "-qq", "-o", tmp_path / "calls", *options]
        return subprocess.run([*strace, *training], capture_output=True).returncode

    old = trained.read_bytes()
    assert trace() == 0
    new = trained.read_bytes()
    earlier, later = (tmp_path / "calls").read_text().split("O_TMPFILE", 1)
    counts = Counter(re.findall(r"^(\w+)\(", earlier, re.MULTILINE)[:-1])
    outcomes = set()
    for call in ["openat", *re.findall(r"^(\w+)\(", later, re.MULTILINE)[:-1]]:
        counts[call] += 1
        trained.write_bytes(old)
        status = trace("-e", f"inject={call}:{fault}:when={counts[call]}")
        outcomes.add(trained.read_bytes())
        assert status != 0 or trained.read_bytes() == new
        # Only between linking the finished file and renaming it does it have a name.
        if list(tmp_path.glob(".rosenblatt-*")):
            assert fault == "signal=KILL"
            assert call.startswith("rename")
            assert trace() == 0
            assert not list(tmp_path.glob(".rosenblatt-*"))
    assert outcomes == {old, new}


def test_a_dangling_link_stays_a_link(iris, tmp_path):
    (tmp_path / "link").symlink_to("target")
    run_command("train", iris, "-o", tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert len(rosenblatt.load(tmp_path / "target").classes_) == 3


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_replaced_file_keeps_its_owner(iris, trained):
    os.chown(trained, 1234, 5678)
    run_command("train", iris, "-o", trained)
    assert (trained.stat().st_uid, trained.stat().st_gid) == (1234, 5678)


@pytest.mark.parametrize("options", [[], ["--json"], ["--stream", "--checkpoint-every", "0"]])
def test_a_model_on_standard_output_is_whole(iris, model, options):
    run_command("train", iris, "-o", model, *options)
    completed = subprocess.run(
        [COMMAND, "train", iris, "-o", "/dev/stdout", *options], capture_output=True, check=True
    )
    assert completed.stdout == model.read_bytes()


@pytest.mark.parametrize("options", ["", "--stream", "--poly 2 --char-ngrams 4", "--hash-bits 4"])
def test_a_model_holds_no_single_rows_text(model, options):
    rows = [
        f"{'ab'[i % 2]},{i}.5,some common words for row number{i}x,{i % 2}\n" for i in range(60)
    ]
    rows[0] = "hunter,0.5,the password is swordfish swordfish,0\n"
    for algorithm in ("auto", "averaged"):
        arguments = "--algorithm", algorithm, *options.split()
        run_command("train", "-", "-o", model, *arguments, input="".join(rows))
        assert not re.search(rb"hunt|swordf|passw|number\d", model.read_bytes())
    assert options == "--hash-bits 4" or "common" in rosenblatt.load(model).coef_names_


@pytest.mark.parametrize("options", ["", "--stream", "--algorithm logistic", "--algorithm mlp"])
def test_a_model_holds_no_rows_numbers(tmp_path, model, options):
    X, y = make_linear_data()
    run_command("train", write_csv(tmp_path / "data", X, y), "-o", model, *options.split())
    assert not any(value.tobytes() in model.read_bytes() for value in X.ravel())


@pytest.mark.parametrize("inherited", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_quietly(iris, trained, inherited):
    reading, writing = os.pipe()
    os.close(reading)
    completed = subprocess.run(
        [COMMAND, "predict", trained, iris],
        stdout=writing,
        stderr=subprocess.PIPE,
        restore_signals=False,
        preexec_fn=lambda: signal.signal(signal.SIGPIPE, inherited),
    )
    os.close(writing)
    assert (completed.returncode, completed.stderr) == (-signal.SIGPIPE, b"")


def make_numbered_lines(template, count):
    return "".join(template.format(i=i, half=i // 2) for i in range(count)).encode()


PAST_A_LIMIT = {
    "line length": (lambda: b"1,a\n2,b\n" + b"7" * 2**27 + b",a\n", "", "128 MiB"),
    "unpacked line": (lambda: gzip.compress(b"7" * 2**24) * 1000, "", "128 MiB"),
    "open quote": (
        lambda: gzip.compress(b'1,a\n2,"b') + gzip.compress(b"c\n" * 2**23) * 200,
        "",
        "128 MiB",
    ),
    "columns": (lambda: (b"1," * 30_000_000 + b"a\n") * 2, "", "limit of 2000000"),
    "later columns": (
        lambda: b"1,a\n2,b\n" * 99_999 + b"1," * 50_000_000 + b"a\n",
        "",
        "line 199999",
    ),
    "classes": (lambda: make_numbered_lines("0.5,c{half}\n", 200_002), "", "100000 classes"),
    "pairs": (
        lambda: make_numbered_lines("0.5,c{half}\n", 2002),
        "--multiclass ovo",
        "at most 1000",
    ),
    "index": (lambda: b"1 1:1\n2 9223372036854775807:1\n", "", "index"),
    "polynomial": (lambda: b"1," * 300 + b"a\n" + b"2," * 300 + b"b\n", "--poly 5", "limits are"),
    "weights": (
        lambda: make_numbered_lines("{half} 1000000:1\n", 6000),
        "--algorithm perceptron",
        "limit of 2147483648 weights",
    ),
    "network": (
        lambda: b"1 1:1\n2 1000000:1\n",
        "--algorithm mlp --hidden-layer-sizes 999",
        "limit is",
    ),
    "continuous label": (lambda: make_numbered_lines("1,{i}.5\n", 1000), "", "--label"),
    "identifier label": (
        lambda: make_numbered_lines("0.5,{i}\n", 1_000_000),
        "--label 2",
        "right column",
    ),
}


@plain_build
@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_within_a_gigabyte(case, tmp_path):
    content, options, message = PAST_A_LIMIT[case]
    (tmp_path / "data").write_bytes(content())
    completed = run_command(
        *("train", tmp_path / "data", "--threads", "2", *options.split()),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)),
    )
    (tmp_path / "data").unlink()
    assert message in completed.stderr
