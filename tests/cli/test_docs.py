"""Every example in the docs runs, and the tree is laid out as they say."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import COMMAND, run_command

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "README.zh.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def run(*words):
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def beside_iris(iris, monkeypatch):
    monkeypatch.chdir(iris.parent)
    monkeypatch.setenv("PATH", str(Path(COMMAND).parent), prepend=os.pathsep)


@pytest.mark.usefixtures("beside_iris")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name
)
def test_the_examples_run(page):
    for script in blocks(page, "sh"):
        if script.startswith("make"):  # which is what runs this test
            run("make", "-n", "-C", ROOT, *re.findall(r"^make (\w+)", script, re.MULTILINE))
        else:
            run("bash", "-euo", "pipefail", "-c", script)
    if program := "\n".join(blocks(page, "python")):
        run(sys.executable, "-c", program)


@pytest.mark.usefixtures("beside_iris")
def test_another_project_builds_the_cpp_examples_on_the_installed_library():
    run("cmake", "--install", ROOT / "build", "--component", "library", "--prefix", "installed")
    for header in Path("installed/include/rosenblatt").iterdir():
        for included in re.findall(r"#include (\S+)", header.read_text()):
            assert re.fullmatch(r'<\w+>|"rosenblatt/\w+\.hpp"', included)

    (project,) = blocks(ROOT / "docs/cpp.md", "cmake")
    Path("CMakeLists.txt").write_text(project)
    programs = [program for page in PAGES for program in blocks(page, "cpp")]
    assert len(programs) > 1
    for program in programs:
        Path("main.cpp").write_text(program)
        run("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={Path('installed').resolve()}")
        run("cmake", "--build", "out", "--clean-first")
        run("out/example")


def test_links_lead_somewhere_and_pictures_are_what_the_demos_draw(tmp_path):
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
    run_command("demo", "all", "-o", tmp_path)
    for picture in (ROOT / "docs/pictures").iterdir():
        if picture.name not in ("speed.svg", "tables.svg", "effect.svg"):
            assert picture.read_text() == (tmp_path / picture.name).read_text(), picture.name


@pytest.mark.parametrize("name", ["train", "predict", "tune", "probe", "compare", "plot"])
def test_the_docs_list_every_option(name):
    text = " ".join(page.read_text() for page in PAGES).replace("_", "-")
    flags = set(re.findall(r"^  --([\w-]+)", run_command(name, "--help").stdout, re.MULTILINE))
    assert len(flags) > 10
    assert {flag for flag in flags if not re.search(rf"`(--)?{flag}\b", text)} == set()


def test_includes_point_down_the_layers():
    rows = re.findall(
        r"^\| `src/(\w+)/`.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.M
    )
    assert sorted(layer for layer, _ in rows) == sorted(
        path.name for path in (ROOT / "src").iterdir()
    )
    depths = {"rosenblatt/rosenblatt": 0}
    for depth, (layer, headers) in enumerate(rows):
        depths[layer] = depth
        depths |= {f"rosenblatt/{name}": depth for name in re.findall(r"`(\w+)`", headers)}

    def get_depth(path):
        return depths[
            path.removesuffix(".hpp") if path.startswith("rosenblatt/") else path.split("/")[0]
        ]

    for directory in (ROOT / "src", ROOT / "include"):
        for source in directory.rglob("*.?pp"):
            for included in re.findall(r'#include "(.+)"', source.read_text()):
                assert get_depth(included) >= get_depth(str(source.relative_to(directory))), (
                    source,
                    included,
                )
