"""The examples in the manual and the docstrings, and the order of the layers."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import lifeloom

ROOT = Path(__file__).parent.parent
PAGES = [
    page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if ">>>" in page.read_text()
]
LAYERS = [
    "native",
    "rules",
    "kernels",
    "cells",
    "engines",
    "formats",
    "library",
    "analysis",
    "searching",
    "picture",
    "pattern",
    "player",
    "ui",
    "cli",
]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_the_manual(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False)
    assert (failed, attempted > 0) == (0, True)


def test_docstrings():
    names = [module.name for module in pkgutil.walk_packages(lifeloom.__path__, "lifeloom.")]
    modules = [
        lifeloom,
        *(importlib.import_module(name) for name in names if "__main__" not in name),
    ]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 5


def test_imports_point_down():
    package = Path(lifeloom.__file__).parent
    for height, layer in enumerate(LAYERS):
        for file in [*package.glob(f"{layer}/**/*.py"), *package.glob(f"{layer}.py")]:
            imported = re.findall(r"(?:from|import) lifeloom\.(\w+)", file.read_text())
            assert not set(imported) & set(LAYERS[height + 1 :]), file
