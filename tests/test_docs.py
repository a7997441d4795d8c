"""The examples in the manual and the docstrings, and the order of the layers."""

import ast
import doctest
import importlib
import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import lifeloom
from lifeloom import cli

ROOT = Path(__file__).parent.parent
ALL_PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
PAGES = [page for page in ALL_PAGES if ">>>" in page.read_text("utf-8")]
COMMANDS = [  # each with what it prints, if the page shows that
    pytest.param(line, shown, id=line)
    for page in sorted(ALL_PAGES)
    for block in re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    for prompt, line in re.findall(r"(?m)^(\$ )?lifeloom([^\[\n]*)$", block)
    for shown in [block.partition("\n")[2] if prompt else ""]
]
# From the bottom up. A module may import from its own line, and from those above it here.
LAYERS = [
    "errors limits box work folders",
    "numerals",
    "native progress",
    "rules states",
    "kernels",
    "cells",
    "engines",
    "formats placement",
    "library",
    "analysis",
    "searching",
    "picture",
    "pattern opening arrays wolfram classes censuses",
    "player",
    "ui",
    "viewing",
    "__init__",
    "cli",
    "__main__",
]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_the_manual(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize(("line", "shown"), COMMANDS)
def test_the_manuals_commands(line, shown, tmp_path):
    """Those that need no file, screen or hours are run. The options of the rest are checked."""
    name, *words = cli._with_command(shlex.split(line, comments=True))
    typer.main.get_command(cli.app).commands[name].make_context(name, list(words))
    if shown or name in ("library", "render"):
        command = [sys.executable, "-m", "lifeloom", name, *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        printed, expected = (text.partition("engine")[0].split() for text in (done.stdout, shown))
        assert printed == expected or not shown


def test_docstrings():
    names = [module.name for module in pkgutil.walk_packages(lifeloom.__path__, "lifeloom.")]
    # Importing these two runs them.
    quiet = [name for name in names if not name.endswith(("__main__", ".warm"))]
    modules = [lifeloom, *map(importlib.import_module, quiet)]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 5


def imported_parts(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if hasattr(node, "module") else alias.name
                if name.partition(".")[0] == "lifeloom":
                    yield f"{name}.".split(".")[1]


def test_imports_point_one_way():
    package = Path(lifeloom.__file__).parent
    heights = {part: height for height, line in enumerate(LAYERS) for part in line.split()}
    upward = [
        (str(file.relative_to(package)), part)
        for file in package.rglob("*.py")
        for part in imported_parts(file)
        if heights.get(part, heights["__init__"])
        > heights[file.relative_to(package).parts[0].removesuffix(".py")]
    ]
    assert upward == []
