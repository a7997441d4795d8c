"""Registers the saver with XScreenSaver, or makes Life.scr on Windows."""

import os
import re
import shlex
import shutil
import sys
from importlib import metadata
from pathlib import Path

from lifeloom.errors import LifeloomError
from lifeloom.folders import data_folder
from lifeloom.formats import files
from lifeloom.picture.themes import THEMES
from lifeloom.player.playback import RATES
from lifeloom.ui.saver.settings import LARGEST_CELL, Settings

PROGRAM = "lifeloom-saver"

# XScreenSaver looks only here for what to put in a saver's dialog.
_DIALOGS = Path("/usr/share/xscreensaver/config")
# In ~/.xscreensaver, a backslash continues a line, and \n ends each program of the list.
_PROGRAMS = re.compile(r"^programs:((?:.*\\\r?\n)*.*)", re.MULTILINE)
_SELECTED = re.compile(r"^(selected:\s*)(\d+)", re.MULTILINE)
_ENTRY = re.compile(r".*?(?:\\n(?:\\\r?\n)?|\Z)", re.DOTALL)


def _program() -> Path:
    for file in metadata.files("lifeloom") or ():
        if file.stem == PROGRAM:
            return Path(str(file.locate())).resolve()
    raise LifeloomError(f"{PROGRAM} is missing; install Lifeloom again with pip")


def _entries(value: str) -> list[str]:
    return [entry for entry in _ENTRY.findall(value) if entry]


def without_entry(text: str) -> str:
    """The selected saver is kept by its place in the list, so that may have to change."""
    if not (match := _PROGRAMS.search(text)):
        return text
    entries = _entries(match[1])
    ours = [place for place, entry in enumerate(entries) if PROGRAM in entry]

    def reselect(line: re.Match[str]) -> str:
        was = int(line[2])
        return f"{line[1]}{-1 if was in ours else was - sum(place < was for place in ours)}"

    kept = "".join(entry for entry in entries if PROGRAM not in entry)
    return _SELECTED.sub(reselect, text[: match.start(1)] + kept + text[match.end(1) :])


def with_entry(text: str, program: Path) -> str:
    """At the end of the list, where it moves no other. One that is there keeps its options."""
    command = shlex.quote(str(program)).replace("\\", "\\\\")
    if command in text:
        return text
    text, entry = without_entry(text), f'\t\t"Lifeloom"\t{command} --root\t\\n\\\n'
    if not (match := _PROGRAMS.search(text)):
        return text + "\n" * (not text.endswith("\n") and bool(text)) + f"programs: \\\n{entry}\n"
    value = match[1]
    if not re.search(r"(\\n|^)\s*\\\r?\n\s*\Z", value):
        is_ended = not value.strip() or value.rstrip().endswith("\\n")
        value = value.rstrip() + ("\\\n" if is_ended else " \\n\\\n")
    return text[: match.start(1)] + value.rstrip(" \t\r") + entry + text[match.end(1) :]


def dialog_xml() -> str:
    """Its defaults add no option, so they are those of the settings file."""
    now = Settings.load()
    options = "".join(
        f'\n    <option id="{name}" _label="{label}"'
        + f' arg-set="--theme {name}"' * (name != now.theme)
        + "/>"
        for name, label in THEMES.items()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<screensaver name="{PROGRAM}" _label="Lifeloom">
  <command arg="--root"/>
  <select id="theme">{options}
  </select>
  <number id="speed" type="spinbutton" arg="--speed %" _label="Generations a second"
          low="1" high="{RATES[-1]}" default="{now.speed}"/>
  <number id="cell" type="spinbutton" arg="--cell-size %" _label="Cell size"
          low="1" high="{LARGEST_CELL}" default="{now.cell_size}"/>
  <string id="rule" arg="--rule %" _label="Rule"/>
  <_description>
Conway's Game of Life: random soups and famous patterns, in turn.
  </_description>
</screensaver>
"""


def _edit_list(is_installing: bool) -> Path:
    path = Path.home() / ".xscreensaver"
    with files.reporting(f"read {path}"):
        text = os.fsdecode(path.read_bytes()) if path.exists() else ""
    edited = with_entry(text, _program()) if is_installing else without_entry(text)
    if edited != text:
        files.write(path, [os.fsencode(edited)])
    return path


def _scr() -> Path:
    return data_folder() / "Life.scr"


def install() -> str:
    """Returns what to tell the user."""
    if sys.platform == "darwin":
        raise LifeloomError("macOS takes only its own kind of saver; run lifeloom saver by hand")
    with files.reporting(f"write in {data_folder()}"):
        data_folder().mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":
            shutil.copyfile(_program(), _scr())
            return f"Made {_scr()}. Right-click it, and choose Install."
    dialog = (_DIALOGS if os.access(_DIALOGS, os.W_OK) else data_folder()) / f"{PROGRAM}.xml"
    files.write(dialog, [dialog_xml().encode()])
    report = f"Added Lifeloom to {_edit_list(True)}. Choose it in xscreensaver-settings."
    if dialog.parent != _DIALOGS:
        report += (
            f"\nFor its options to show there, run: sudo cp {shlex.quote(str(dialog))} {_DIALOGS}"
        )
    return report


def uninstall() -> str:
    dialogs = [folder / f"{PROGRAM}.xml" for folder in (data_folder(), _DIALOGS)]
    for path in _scr(), *dialogs:
        if os.access(path.parent, os.W_OK):
            with files.reporting(f"remove {path}"):
                path.unlink(missing_ok=True)
    if sys.platform == "win32":
        return f"Removed {_scr()}."
    left = f"\nTo remove its dialog too, run: sudo rm {dialogs[1]}" * dialogs[1].exists()
    return f"Lifeloom is no longer in {_edit_list(False)}.{left}"
