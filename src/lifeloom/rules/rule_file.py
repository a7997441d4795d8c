"""Golly's .rule files: reading one, and finding one by its name."""

import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path

from lifeloom import limits
from lifeloom.errors import LifeloomError, quote
from lifeloom.folders import data_folder
from lifeloom.rules.diagram import Diagram
from lifeloom.rules.rule_table import Table
from lifeloom.rules.rule_tree import Tree
from lifeloom.rules.transition import Colours

_NAME = re.compile(r"\w[\w.+-]{0,200}")  # nothing that could lead out of a folder

Lines = list[tuple[int, str]]


def _sections(text: str) -> dict[str, Lines]:
    """The numbered lines under each heading, less comments. A repeated heading is skipped."""
    sections: dict[str, Lines] = {}
    lines: Lines = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line := line.partition("#")[0].strip():
            if line.startswith("@"):
                sections.setdefault(line.split()[0], lines := [])
            else:
                lines.append((number, line))
    return sections


def _colours(lines: Lines, states: int) -> Colours:
    colours = {}
    for _, line in lines:
        numbers = [
            min(int(n), 255) for n in re.findall(r"[0-9]{1,9}", re.split(r"[^0-9\s,]", line)[0])
        ]
        if len(numbers) >= 6:
            for state in range(1, states):
                share = (state - 1) / max(states - 2, 1)
                red, green, blue = (
                    round(a + (b - a) * share)
                    for a, b in zip(numbers[:3], numbers[3:6], strict=True)
                )
                colours[state] = red, green, blue
        elif len(numbers) >= 4 and numbers[0] < states:
            colours[numbers[0]] = numbers[1], numbers[2], numbers[3]
    return colours


def name_in(text: str) -> str:
    match = re.match(r"\s*@RULE[ \t]+(\S+)", text)
    return match[1] if match else ""


@functools.lru_cache(16)
def parse(text: str) -> Diagram:
    name, sections = name_in(text), _sections(text)
    if not _NAME.fullmatch(name):
        raise LifeloomError(
            "line 1: a rule file must start with @RULE and a name of letters, digits, - and _"
        )
    heading = next((heading for heading in sections if heading in ("@TABLE", "@TREE")), None)
    if heading is None:
        raise LifeloomError("the rule file has neither @TABLE nor @TREE")
    reader = Table() if heading == "@TABLE" else Tree()
    for number, line in sections[heading]:
        try:
            reader.read(line)
        except LifeloomError as error:
            raise LifeloomError(f"line {number}: {error}") from None
    colours = _colours(sections.get("@COLORS", []), reader.states)
    diagram = Diagram(name, reader.neighbours, reader.layers(), colours, text)
    if diagram.next_state(0, [0] * len(reader.neighbours), 0):
        raise LifeloomError("the rule brings empty space to life, which a rule file may not do")
    return diagram


def standard_folders() -> list[Path]:
    named = filter(None, os.environ.get("LIFELOOM_RULES", "").split(os.pathsep))
    return [*map(Path, named), data_folder() / "rules"]


def find(name: str, folders: Iterable[Path]) -> Diagram | None:
    """The first file of this name. As in Golly, a / in a rule's name is a _ in its file's."""
    name = name.replace("/", "_")
    for folder in folders if _NAME.fullmatch(name) else ():
        path = folder / f"{name}.rule"
        try:
            if not path.is_file():
                continue
            if path.stat().st_size > limits.RULE_FILE_BYTES:
                raise LifeloomError(
                    f"the file is past the limit of {limits.RULE_FILE_BYTES >> 20} MB"
                )
            text = path.read_text("utf-8-sig", "replace")
            if name_in(text) != name:
                raise LifeloomError(f"line 1: expected {quote('@RULE ' + name)}")
            return parse(text)
        except (LifeloomError, OSError) as error:
            raise LifeloomError(f"{path}: {error}") from None
    return None
