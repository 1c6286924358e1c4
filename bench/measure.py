"""Timing and printing for the benchmark suites."""

import os
import subprocess
import sys
import time
from pathlib import Path

import matplotlib
import numpy as np
from threadpoolctl import threadpool_limits

COMMAND = str(Path(sys.executable).with_name("rosenblatt"))
NATIVE = str(Path(__file__).parents[1] / "build/bench/native_bench")


def measure_min_time(call, budget=1.0):
    """Return the minimum duration over `budget` seconds of runs, and the last run's result.

    The first run may include page faults, so any call under 10 s runs at least twice.
    """
    durations = []
    while sum(durations) < (budget if len(durations) > 1 else 10):
        start = time.perf_counter()
        result = call()
        durations.append(time.perf_counter() - start)
    return min(durations), result


def measure_min_blas_time(call):
    """Return the faster `measure_min_time` of single-threaded and default BLAS."""
    with threadpool_limits(1, "blas"):
        single_threaded = measure_min_time(call)
    return min(single_threaded, measure_min_time(call), key=lambda run: run[0])


def run_process(*command, **options):
    """Return the wall time in seconds, the peak memory in MB and the standard output."""
    start = time.perf_counter()
    timed_command = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    process = subprocess.run(timed_command, capture_output=True, text=True, check=True, **options)
    return time.perf_counter() - start, int(process.stderr.split()[-1]) / 1000, process.stdout


def format_seconds(value):
    scale, unit = next((s, u) for s, u in ((1, "s"), (1e-3, "ms"), (0, "µs")) if value >= s)
    return f"{value / (scale or 1e-6):.3g} {unit}"


def format_ratio(ratio):
    return f"{ratio:.1f}×"


def format_comparison(reference_seconds, rosenblatt_seconds):
    """Return the table cells for both times and the speedup."""
    speedup = reference_seconds / rosenblatt_seconds
    return (
        format_seconds(reference_seconds),
        format_seconds(rosenblatt_seconds),
        format_ratio(speedup),
    )


def geometric_mean(ratios):
    return float(np.exp(np.mean(np.log(ratios))))


def print_heading(title, *columns):
    print(f"\n## {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def save_chart(figure, path):
    """Write an SVG file that is the same for the same figure, to be copied to docs/pictures."""
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def time_process(*command):
    command = list(map(str, command))
    os.sync()  # so that write-back of the input does not overlap the measurement
    return measure_min_time(lambda: subprocess.run(command, capture_output=True, check=True), 4)[0]
