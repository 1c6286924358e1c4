"""A column of sample weights, and lists of labels, in streams and for trained models."""

import pytest

from support import run_command

WEIGHTED = "x,y,w\n" + "1.5,a,9\n1.5,b,1\n1.5,b,1\n-1.5,c,1\n" * 50
LEARNER = ("--algorithm", "averaged", "--no-calibrate")


@pytest.mark.parametrize("mode", [(), ("--stream",)])
def test_weights_outvote_the_majority_and_resume_notes_their_absence(model, mode):
    def train_and_predict(*options):
        run_command("train", "-", "-o", model, *LEARNER, *mode, *options, input=WEIGHTED)
        return run_command("predict", model, "-", input="x\n1.5\n").stdout

    assert train_and_predict("--ignore", "w") == "b\n"
    assert train_and_predict("--weight", "w") == "a\n"
    note = "trained with the sample weights in the column 'w'"
    resume = ("train", "-", "--resume", model, *mode)
    assert note in run_command(*resume, input=WEIGHTED).stderr
    assert note not in run_command(*resume, "--weight", "w", input=WEIGHTED).stderr


@pytest.mark.parametrize("single_row_count", [1, 50_000])
def test_a_stream_refuses_lists_of_labels(single_row_count):
    text = "__label__a x\n__label__b y\n" * single_row_count + "__label__a __label__b z\n"
    completed = run_command(
        "train", "-", "--stream", input=text, status=2 if single_row_count == 1 else 1
    )
    assert "a stream takes one label a row" in completed.stderr


def test_a_single_label_model_refuses_a_row_with_two(model):
    run_command("train", "-", "-o", model, *LEARNER, input="1 1:1\n2 2:1\n")
    completed = run_command("evaluate", model, "-", input="1 1:1\n1,2 2:1\n", status=1)
    assert "line 2, column 1: the row has 2 labels" in completed.stderr
