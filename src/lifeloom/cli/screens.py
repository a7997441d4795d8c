"""lifeloom window, terminal and saver"""

import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Option

from lifeloom.cli.source import OptionalSource, RuleOption, ThemeOption, open_source
from lifeloom.errors import LifeloomError, require_extra

if TYPE_CHECKING:
    from lifeloom.player import Player


def _player(source: str | None, rule: str | None, theme: str | None) -> "Player":
    from lifeloom.player import Player, scenes
    from lifeloom.player.drawings import own_drawings

    is_given = source is not None or rule is not None
    pattern = open_source(source, rule) if is_given else scenes.showcase()
    player = Player(pattern, drawings=own_drawings(), resumes=not is_given)
    if theme:
        player.choose_theme(theme)
    return player


def window(
    source: OptionalSource = None, rule: RuleOption = None, theme: ThemeOption = None
) -> None:
    """Play and draw in a desktop window."""
    from lifeloom.ui import display, window

    display.open_display()
    window.run(_player(source, rule, theme))


def terminal(
    source: OptionalSource = None,
    rule: RuleOption = None,
    theme: ThemeOption = None,
    braille: Annotated[bool, Option("--braille", help="Eight cells to a character.")] = False,
) -> None:
    """Play and draw in this terminal."""
    require_extra("terminal", "textual")
    if not (sys.stderr.isatty() and (source == "-" or sys.stdin.isatty())):
        raise LifeloomError("lifeloom terminal needs a terminal; over SSH, use ssh -t")
    from lifeloom.formats.files import reporting
    from lifeloom.ui import terminal

    player = _player(source, rule, theme or "states")  # at this size, trails pass for cells
    if source == "-":
        with reporting("read the keyboard"):
            os.dup2(os.open("CONIN$" if sys.platform == "win32" else "/dev/tty", os.O_RDONLY), 0)
    terminal.run(player, braille)


def saver(
    source: OptionalSource = None,
    theme: ThemeOption = None,
    speed: Annotated[int | None, Option(metavar="N", help="Generations a second.")] = None,
    cell_size: Annotated[int | None, Option(metavar="N", help="Pixels to a cell.")] = None,
    rule: Annotated[
        str | None, Option("--rule", "-r", metavar="RULE", help="Of the soups.")
    ] = None,
    save: Annotated[bool, Option("--save", help="Keep these options as its settings.")] = False,
    settings: Annotated[
        bool, Option("--settings", help="Change its settings in a window.")
    ] = False,
    install: Annotated[
        bool, Option("--install", help="Add it to XScreenSaver, or make Life.scr on Windows.")
    ] = False,
    uninstall: Annotated[bool, Option("--uninstall", help="Undo --install.")] = False,
    window_id: Annotated[str | None, Option(metavar="ID", help="Draw on a host's window.")] = None,
    root: Annotated[bool, Option("--root", "--window", hidden=True)] = False,
) -> None:
    """Run the screen saver. A starts drawing; any other key, or the mouse, ends it."""
    from lifeloom.ui.saver import hosts
    from lifeloom.ui.saver import install as installer
    from lifeloom.ui.saver import settings as stored

    if uninstall:
        print(installer.uninstall())
        return
    given = {"theme": theme, "speed": speed, "cell_size": cell_size, "rule": rule}
    chosen = replace(stored.Settings.load(), **{k: v for k, v in given.items() if v is not None})  # type: ignore[arg-type]
    if save or install:
        chosen.save()
        print(installer.install() if install else f"Saved {stored.path()}.")
        return
    from lifeloom.ui.saver import dialog, show

    pattern = None if source is None else open_source(source)
    if settings:
        dialog.run(chosen)
    elif host := window_id or os.environ.get("XSCREENSAVER_WINDOW"):
        show.run_hosted(chosen, pattern, hosts.window_number(host))
    else:
        show.run_alone(chosen, pattern)
