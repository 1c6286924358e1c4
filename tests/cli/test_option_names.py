"""The library names options as its API does, and the command translates them to flags."""

import re
from pathlib import Path

import pytest

from support import run_command

ROOT = Path(__file__).parents[2]
COMMENT_OR_LITERAL = re.compile(r"""//.*|'(?:\\.|[^'\\\n])'|("(?:\\.|[^"\\\n])*")""")


def find_library_literals():
    for directory in ("src", "include", "python/bindings"):
        for path in (ROOT / directory).rglob("*.?pp"):
            if not path.is_relative_to(ROOT / "src/cli"):
                yield from filter(None, COMMENT_OR_LITERAL.findall(path.read_text()))


def test_no_library_message_names_a_flag():
    literals = list(find_library_literals())
    assert len(literals) > 500
    assert [text for text in literals if re.search(r"--[a-z]", text)] == []


@pytest.mark.parametrize(
    ("text", "status", "expected"),
    [
        ("x,y\n1,a\n2,?\n3,b\n", 1, "--skip-bad-lines leaves such rows out, and --missing"),
        ('x,y\n"1,050",a\n"2,070",b\n', 1, "pass --decimal , or --decimal ."),
        ("0,1,2\n0.5,0.1,a\n0.7,0.2,b\n" + "0.3,0.4,a\n" * 9, 0, "; --no-header reads it"),
        ("x,y\n1,a\n2,b\n`oops`,a\n", 1, "'`oops`' is not a number"),
    ],
)
def test_the_command_names_flags(text, status, expected):
    assert expected in run_command("train", "-", input=text, status=status).stderr
