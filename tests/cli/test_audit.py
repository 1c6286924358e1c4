"""The audit command."""

import numpy as np

from support import make_linear_data, run_command, run_command_json, write_csv


def test_audit_finds_changed_labels_in_a_table(tmp_path):
    X, y = make_linear_data(rows=600, features=4, classes=3, noise=0)
    changed, noisy = np.random.default_rng(0).choice(600, 20, replace=False), y.copy()
    noisy[changed] = (y[changed] + 1) % 3
    data = write_csv(tmp_path / "data", X.round(3), noisy)
    arguments = ("audit", data, "--algorithm", "averaged")
    rows = run_command_json(*arguments, "--top", 20, "--threads", 1)["rows"]
    indices = [row["row"] - 1 for row in rows]
    assert [row["label"] for row in rows] == noisy[indices].tolist()
    assert sum(row["suggested_label"] == y[row["row"] - 1] for row in rows) >= 14
    everything = run_command_json(*arguments, "--top", 0, "--threads", 3)["rows"]
    assert everything[:20] == rows
    assert sorted(row["row"] for row in everything) == list(range(1, 601))
    assert np.all(np.diff([row["suspicion"] for row in everything]) <= 0)


def test_scores_are_out_of_fold(tmp_path):
    X, y = make_linear_data(rows=100, features=300, noise=1e6)  # memorised, but not predictable
    data = write_csv(tmp_path / "data", X.round(2), y)
    rows = run_command_json("audit", data, "--algorithm", "averaged", "--top", 0)["rows"]
    assert sum(row["suspicion"] > 0.5 for row in rows) > 25


def test_rows_are_numbered_with_skipped_lines_and_shown():
    rng = np.random.default_rng(0)
    words = {"pets": ["cat", "dog", "fish", "bird"], "food": ["rice", "bread", "soup", "tea"]}
    lines = [
        f"r{i},{label},I like {' and '.join(rng.choice(words[label], 3))}"
        for i, label in enumerate(["pets", "food"] * 40)
    ]
    lines[10:10] = ["too,many,cells,here", "odd,pets,I like rice and soup and tea"]
    data = "\n".join(["id,topic,message", *lines, ""])
    arguments = ("audit", "-", "--label", "topic", "--ignore", "id", "--skip-bad-lines", "--top", 1)
    (row,) = run_command_json(*arguments, "--keep-columns", "id", input=data)["rows"]
    assert row.pop("suspicion") > 0.5
    assert row == {"row": 12, "label": "pets", "suggested_label": "food", "columns": {"id": "odd"}}
    text = run_command(*arguments, input=data).stdout
    assert text.startswith("Row 12: pets -> food")
    assert "I like rice and soup and tea" in text
