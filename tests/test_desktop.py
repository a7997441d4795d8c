"""The window and the saver, on a real X server."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest
from browsing import eventually
from PIL import ImageGrab
from samples import ACORN, GLIDER, R_PENTOMINO
from serving import PATIENCE

import lifeloom
from lifeloom import Pattern, Rule
from lifeloom.player import Player, director
from lifeloom.player.drawings import Drawings
from lifeloom.ui.saver import hosts, install


class Desktop(contextlib.ExitStack):
    def __init__(self, home, server=("Xvfb", "-screen", "0", "800x600x24")):
        super().__init__()
        if not (shutil.which("Xvfb") and shutil.which("xdotool")):
            pytest.skip("Xvfb or xdotool is not installed")
        self.home = home
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("XDG", "WAYLAND"))}
        self.env["HOME"] = str(home)
        options = "-displayfd", "1", "-noreset"
        server = self.start(*server, *options, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.env["DISPLAY"] = f":{int(server.stdout.readline())}"

    def start(self, *command, **options):
        process = self.enter_context(
            subprocess.Popen(command, env=self.env, cwd=self.home, **options)
        )
        self.callback(process.terminate)
        return process

    def lifeloom(self, *arguments):
        process = self.start(sys.executable, "-m", "lifeloom", *arguments)
        eventually(lambda: self.pixels().max() > 200, seconds=PATIENCE)
        return process

    def run(self, command):
        return subprocess.check_output(command.split(), env=self.env, text=True)

    def do(self, actions):
        self.run(f"xdotool {actions}")

    def pixels(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.env["DISPLAY"])).astype(int)

    def cursor(self):
        """The first pixel that is pure blue."""
        found = np.argwhere((self.pixels() == (0x2F, 0x81, 0xFF)).all(axis=2))
        return tuple(found.min(axis=0)[::-1].tolist()) if found.size else None

    def white_extent(self):
        """In cells of 16 pixels, between the lines of text."""
        found = np.argwhere((self.pixels()[60:-110] > 235).all(axis=2))
        return (np.ptp(found, axis=0)[::-1] / 16).round().tolist() if found.size else None


@pytest.fixture
def desktop(tmp_path):
    with Desktop(tmp_path) as desktop:
        yield desktop


@pytest.mark.parametrize("command", ["window", "saver"])
@pytest.mark.skipif(sys.platform != "linux", reason="there is always a display")
def test_with_no_display(command, tmp_path):
    bare = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-m", "lifeloom", command], env=bare, capture_output=True
    )
    assert (done.returncode, b"try lifeloom terminal" in done.stderr) == (2, True)


def test_the_window_draws_steps_resizes_and_saves(desktop):
    window = desktop.lifeloom("window", "-r", "HighLife")
    desktop.do("search --class lifeloom windowmove 0 0 windowsize 800 600 windowfocus")
    eventually(lambda: desktop.pixels()[560:580, :200, 2].max() > 200)  # the Run button
    desktop.do("mousemove 410 310 mousedown 1 mousemove 442 310 mouseup 1")
    desktop.do("key --delay 60 n ctrl+s")
    desktop.do("type --delay 30 out.rle")
    desktop.do("key Return q")
    assert window.wait(PATIENCE) == 0
    saved = lifeloom.load(desktop.home / "out.rle")
    assert (str(saved.rule), saved.generation, saved.bounds[2:]) == ("B36/S23", 1, (1, 3))


def test_a_blinker_typed_into_the_window_turns(desktop):
    desktop.lifeloom("window", "-r", "Life", "--theme", "classic")
    desktop.do("search --class lifeloom windowmove 0 0 windowsize 800 600 windowfocus")
    eventually(lambda: desktop.pixels()[560:580, :200, 2].max() > 200)
    desktop.do("key --delay 20 a u l u l u bracketleft r")
    for extent in [1, 3], [3, 1]:
        eventually(desktop.white_extent, extent)


def test_a_dropped_file_opens_and_saving_asks_before_replacing(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    from lifeloom.ui import display, window

    display.open_display()
    ACORN.save("acorn.mc")
    Path("acorn.rle").write_text("precious")
    player = Player(GLIDER)
    screen = window.Window(display.pygame.Window(size=(400, 300)), player)
    screen._handle(display.pygame.Event(display.pygame.DROPFILE, file="acorn.mc"))
    eventually(lambda: (screen.console.pump(), player.pattern)[1], ACORN)
    for answer, is_replaced in ("n", False), ("y", True):
        screen.console.key("ctrl+s")
        for text in "acorn.rle", answer:
            screen.console.paste(text)
            screen.console.key("enter")
        screen.console.close()
        assert (Path("acorn.rle").read_text() != "precious") == is_replaced


@pytest.mark.parametrize(
    "action", ["key x", "click 1", "mousemove 100 100 sleep 0.1 mousemove 300 9"]
)
def test_the_saver_is_white_on_black_until_disturbed(desktop, action):
    saver = desktop.lifeloom("saver")
    pixels = desktop.pixels()
    assert (np.median(pixels), np.median(np.ptp(pixels, axis=2)[pixels[..., 0] > 100])) == (0, 0)
    desktop.do("mousemove_relative 2 1 sleep 0.3")
    assert saver.poll() is None
    desktop.do(action)
    assert saver.wait(PATIENCE) == 0


def test_add_mode_with_caps_lock_and_the_drawing_next_time(desktop):
    saver = desktop.lifeloom("saver", "block")
    desktop.do("key Caps_Lock key 38")  # the A key, with no Shift to undo the lock
    eventually(lambda: bool(desktop.cursor()))
    x, y = desktop.cursor()
    desktop.do("key --delay 20 c l l k i i j")
    eventually(desktop.cursor, (x + 16, y - 16))
    desktop.do("key --delay 20 u l u l u l u o mousemove 9 9 key r")
    eventually(desktop.cursor, None)
    for extent in [1, 3], [3, 1]:
        eventually(desktop.white_extent, extent)
    desktop.do("key a")
    eventually(lambda: bool(desktop.cursor()))
    desktop.do("key Escape")
    assert saver.wait(PATIENCE) == 0
    drawings = Drawings(desktop.home / ".local/share/lifeloom/drawings")
    assert drawings.load(*drawings.names()).latest.to_numpy().tolist() == [[1, 1, 1]]

    saver = desktop.lifeloom("saver")
    desktop.do("key a")
    eventually(lambda: bool(desktop.cursor()))
    desktop.do("key --delay 20 i i i i i i i i i i i i u q")
    assert saver.wait(PATIENCE) == 0
    assert drawings.load(drawings.names()[0]).latest.population == 4


def test_the_saver_covers_every_monitor(tmp_path):
    if not (Path("/usr/lib/xorg/modules/drivers/dummy_drv.so").exists() and shutil.which("xrandr")):
        pytest.skip("Xorg's dummy driver is not installed")
    device = 'Section "Device"', 'Identifier "d"', 'Driver "dummy"', "VideoRam 65536", "EndSection"
    (tmp_path / "xorg.conf").write_text("\n".join([*device, ""]))
    xorg = (
        "/usr/lib/xorg/Xorg",
        "-config",
        "xorg.conf",
        "-logfile",
        "log",
        "-novtswitch",
        "-sharevts",
    )
    with Desktop(tmp_path, xorg) as desktop:
        desktop.run("xrandr --addmode DUMMY1 640x480")
        desktop.run(
            "xrandr --output DUMMY0 --mode 800x600 --output DUMMY1 --mode 640x480 --right-of DUMMY0"
        )
        assert "DUMMY1 connected" in desktop.run("xrandr")  # asking is what connects it
        desktop.lifeloom("saver", "--theme", "age")
        for monitor in np.s_[:600, :800], np.s_[:480, 800:1440]:
            eventually(lambda monitor=monitor: desktop.pixels()[monitor].max(axis=2).min() > 0)
            eventually(lambda monitor=monitor: desktop.pixels()[monitor].max() > 200)


def test_it_draws_on_a_hosts_window_follows_its_size_and_ends_on_sigterm(desktop):
    if not shutil.which("xlogo"):
        pytest.skip("x11-apps is not installed")
    desktop.start("xlogo", "-geometry", "200x150+0+0", "-bg", "black", "-fg", "black")
    host = desktop.run("xdotool search --sync --onlyvisible --class xlogo").strip()
    inner = re.findall(r"^ +(0x\w+)", desktop.run(f"xwininfo -children -id {host}"), re.MULTILINE)[
        0
    ]
    desktop.env["XSCREENSAVER_WINDOW"] = "0x1"  # the option wins
    saver = desktop.lifeloom("saver", "-root", "--theme", "age", "-window-id", inner)
    assert desktop.pixels()[160:].max() == 0
    desktop.do(f"windowsize {host} 600 400")
    eventually(lambda: desktop.pixels()[1:401, 1:601].max(axis=2).min() > 0)
    saver.send_signal(signal.SIGTERM)
    assert saver.wait(PATIENCE) == 0


def test_under_xscreensaver(desktop, monkeypatch):
    if not shutil.which("xscreensaver"):
        pytest.skip("XScreenSaver is not installed")
    monkeypatch.setenv("HOME", str(desktop.home))
    monkeypatch.setattr(install, "_DIALOGS", desktop.home / "none")
    settings = desktop.home / ".xscreensaver"
    settings.write_text("mode: one\nselected: 0\nfade: False\nlock: False\nprograms: \\\n\n")
    assert "sudo cp" in install.install()
    # As root it would give up its privileges, and then could not read this folder.
    is_root = os.geteuid() == 0
    user = ["unshare", "--user", "--map-user=1000", "--map-group=1000"] * is_root
    if subprocess.run([*user, "true"]).returncode:
        pytest.skip("XScreenSaver will not run as root")
    daemon = desktop.start(*user, "xscreensaver", "-no-splash")
    activate = ["xscreensaver-command", "-activate"]
    eventually(lambda: subprocess.run(activate, env=desktop.env, capture_output=True).returncode, 0)

    def savers():
        return [
            p for p in psutil.Process(daemon.pid).children(True) if p.name() == "lifeloom-saver"
        ]

    eventually(lambda: (desktop.pixels() == 255).all(axis=2).sum() > 500, seconds=PATIENCE)
    assert len(savers()) == 1
    desktop.run("xscreensaver-command -deactivate")
    eventually(savers, [])
    install.uninstall()
    assert settings.read_text() == "mode: one\nselected: -1\nfade: False\nlock: False\nprograms:\n"


@pytest.mark.parametrize(
    "text",
    [
        'selected:\t1\nprograms:\\\n- GL: a -r \\n\\\n "B" b \\\n  -x \\n\\\n\n\nlock: True\n',
        "programs: a \\n\\\n b\nlock: True",
        "programs: a \\n\n",
        "lock: True # caf\udce9",
        "",
    ],
)
def test_installing_leaves_other_settings_alone(text):
    def parsed(text):
        """As XScreenSaver reads it."""
        fields = dict(
            line.split(":", 1) for line in text.replace("\\\n", "").splitlines() if line.strip()
        )
        entries = fields.pop("programs", "").split("\\n")
        return fields, [" ".join(entry.split()) for entry in entries if entry.strip()]

    program = PurePosixPath("/my apps/lifeloom-saver")
    added, (fields, programs) = install.with_entry(text, program), parsed(text)
    assert parsed(added) == (fields, [*programs, f"\"Lifeloom\" '{program}' --root"])
    assert install.with_entry(added, program) == added
    assert parsed(install.without_entry(added)) == (fields, programs)


def test_uninstalling_keeps_the_selected_saver_selected():
    text = "selected: 2\nprograms: a \\n\\\n lifeloom-saver \\n\\\n b \\n\n"
    assert install.without_entry(text) == "selected: 1\nprograms: a \\n\\\n b \\n\n"


@pytest.mark.skipif(sys.platform != "linux", reason="it would change the real settings")
def test_the_dialog_for_xscreensaver_names_real_options(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    elements = ElementTree.fromstring(install.dialog_xml()).iter()
    words = [w for each in elements for w in (each.get("arg") or each.get("arg-set", "")).split()]
    text = " ".join(words).replace("--rule %", "--rule Maze").replace("%", "9")
    subprocess.run([sys.executable, "-m", "lifeloom", "saver", *text.split(), "--save"], check=True)
    saved = json.loads((tmp_path / "lifeloom/saver.json").read_text())
    assert saved == {"theme": "states", "speed": 9, "cell_size": 9, "rule": "Maze"}


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("/s", ""),
        ("/S", ""),
        ("/p 1234", "--window-id 1234"),
        ("/P:1234", "--window-id 1234"),
        ("/c", "--settings"),
        ("/C:99", "--settings"),
        ("", "--settings"),
        ("-root -window-id 0x1F", "--root --window-id 0x1F"),
    ],
)
def test_the_hosts_arguments(given, meant):
    assert hosts.translated(given.split(), is_scr=True) == meant.split()


def test_the_settings_window(desktop):
    dialog = desktop.lifeloom("saver", "/c")
    desktop.do("key --delay 30 Down Right Down Left Return")
    assert dialog.wait(PATIENCE) == 0
    saved = json.loads((desktop.home / ".config/lifeloom/saver.json").read_text())
    assert saved == {"theme": "classic", "speed": 20, "cell_size": 6, "rule": "B3/S23"}


def test_a_scene_has_settled_in_spite_of_its_gliders():
    def populations(pattern, last):
        start = pattern.advance(last - 200)
        return [each.population for each, _ in zip(start.generations(), range(200), strict=False)]

    assert not director.has_settled(populations(R_PENTOMINO, 1200))
    assert director.has_settled(populations(R_PENTOMINO, 1300))
    assert director.has_settled(populations(lifeloom.load("Gosper glider gun"), 200))


def test_the_director_follows_a_ship_never_rests_and_moves_on():
    now, player = [0.0], Player(Pattern.from_cells([]))
    player.send("resize", width=800, height=600)
    first = [director.Scene(lifeloom.load("heavyweight spaceship"), "ship")]
    show = director.Director(player, Rule(), 8, first, lambda: now[0])
    captions, brightness, views = ["ship"], [], []
    while len(captions) < 3:
        now[0] += 1 / 15
        show.work()
        player.send("step")
        while player.playback.goal is not None:
            player.work()
        if show.scene.caption != captions[-1]:
            captions.append(show.scene.caption)
            assert brightness[-1] < 0.1 > show.brightness
        if len(captions) == 1:
            assert player.camera.view.window.holds(player.pattern.bounds)
        brightness.append(show.brightness)
        views.append(player.camera.view)
    assert ("soup" in captions[1], bool(lifeloom.library.lookup(captions[2]))) == (True, True)
    assert all(a.pixel(0, 0) != b.pixel(0, 0) for a, b in zip(views, views[15:], strict=False))
    assert not player.playback.history.can_undo
