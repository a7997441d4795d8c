"""The terminal's screen, and a real pseudo-terminal."""

import asyncio
import os
import select
import signal
import subprocess
import sys

import pytest
from samples import GLIDER, soup
from serving import PATIENCE

from lifeloom import Pattern
from lifeloom.player import Player

terminal = pytest.importorskip("lifeloom.ui.terminal", reason="the terminal extra is not installed")


def shown(app):
    """The cells on the screen, at a pixel each."""
    cells = []
    for y in range(app.size.height - 2):
        places = [(c, each.style) for each in app.cells.render_line(y) for c in each.text]
        for x, (character, style) in enumerate(places):
            if character >= "⠀":
                dots = zip((0, 0, 0, 1, 1, 1, 0, 1), (0, 1, 2, 0, 1, 2, 3, 3), strict=True)
                lit = [dot for bit, dot in enumerate(dots) if ord(character) >> bit & 1]
                cells += [(2 * x + dx, 4 * y + dy) for dx, dy in lit]
            elif not app.cells._is_braille:
                halves = enumerate([style.color, style.bgcolor])
                cells += [(x, 2 * y + dy) for dy, colour in halves if colour.triplet.red > 200]
    return Pattern.from_cells(cells).to_numpy().tolist()


def test_half_blocks_braille_resizing_and_editing(random):
    start = soup(random, "Life", 30, 25)

    async def play():
        player = Player(start)
        player.send("prefer", dark=True, calm=True)
        app = terminal.Terminal(player, False)
        async with app.run_test(size=(60, 20)) as pilot:

            async def sees(pattern):
                for _ in range(100 * PATIENCE):
                    if shown(app) == pattern.to_numpy().tolist():
                        return
                    await pilot.pause(0.01)
                pytest.fail(f"the screen never showed {pattern!r}")

            await sees(start)
            await pilot.press("n", "tab")
            await pilot.resize_terminal(40, 30)
            await sees(start.advance())
            assert (player.camera.view.width, player.camera.view.height) == (80, 112)
            await pilot.press("c", "A", "u", "L", "u", "k", "U", "escape", "tab")
            await pilot.click(offset=(2, 2))
            await pilot.press("slash", *"Seeds", "enter")
            await sees(player.pattern)
            assert (player.pattern.population, str(player.pattern.rule)) == (4, "B2/S")

    asyncio.run(play())


@pytest.mark.parametrize("ending", ["q", "\x03", signal.SIGTERM])
def test_it_leaves_the_terminal_as_it_found_it(tmp_path, ending):
    termios = pytest.importorskip("termios")
    GLIDER.with_notes(name="\x1b]0;title\x07 glider").save(tmp_path / "a.rle")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    before, output = termios.tcgetattr(theirs), b""
    command = [sys.executable, "-m", "lifeloom", "terminal", tmp_path / "a.rle"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        while b"population 5" not in output:
            assert select.select([ours], [], [], PATIENCE)[0]
            output += os.read(ours, 1 << 16)
        os.write(ours, ending.encode()) if isinstance(ending, str) else process.send_signal(ending)
        while (is_ready := select.select([ours], [], [], 0.1)[0]) or process.poll() is None:
            output += os.read(ours, 1 << 16) if is_ready else b""
    assert (process.returncode, termios.tcgetattr(theirs)) == (0, before)
    for mode in b"1049", b"1000":  # the second screen, and the mouse
        assert output.rindex(b"?%sl" % mode) > output.rindex(b"?%sh" % mode)
    assert b"\x1b]0;title" not in output
    os.close(ours)
    os.close(theirs)
