"""The app in a real browser, from a real server."""

import importlib.util
import json
import math
import os
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browsing import Viewer, eventually
from PIL import Image
from samples import GLIDER, R_PENTOMINO
from serving import Server, with_data_in

import lifeloom
from lifeloom import Pattern, parse
from lifeloom.player import links

EMPTY, BLINKER = Pattern.from_cells([]), parse("3o!")
PANELS = "Patterns", "Rule", "Board", "Look", "Learn", "Share"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = with_data_in(tmp_path_factory.mktemp("data"))
    with Server("serve", env=home) as server:
        yield server


def link(pattern, side=800):
    return "#" + links.write(pattern, {"dx": "0.5", "dy": "0.5", "span": math.log2(side / 32)})


@pytest.fixture
def show(browser, server):
    def show(pattern, width=1200, height=800, url=server.url, **options):
        page = browser.new_page(width, height, **options)
        page.goto(url + link(pattern, min(width, height)))
        viewer = Viewer(page)
        eventually(lambda: viewer.button("Undo").is_enabled())
        viewer.shows(pattern)
        return viewer

    return show


def test_it_opens_running_unless_motion_is_unwelcome(browser, server):
    for motion in "no-preference", "reduce":
        page = browser.new_page(reduced_motion=motion)
        page.goto(server.url)
        viewer = Viewer(page)
        viewer.says("The loom")
        if motion == "reduce":
            assert (viewer.button("Run").is_visible(), viewer.generation()) == (True, "0")
        else:
            eventually(lambda viewer=viewer: int(viewer.generation()) > 5)


def test_playing(show):
    viewer = show(R_PENTOMINO)
    viewer.click("Step forward", "Step forward", "Step forward", "Step back")
    viewer.shows(R_PENTOMINO.advance(2))
    viewer.page.get_by_label("Generation; type").fill("1e1")
    viewer.keys("Enter")
    viewer.shows(R_PENTOMINO.advance(10))
    viewer.page.get_by_label("Timeline").fill("0.5")
    viewer.shows(R_PENTOMINO.advance(5))
    viewer.page.get_by_label("Speed").fill("26")
    viewer.says("steps of 2^20")
    viewer.click("Run")
    eventually(lambda: viewer.page.locator(".figure").inner_text(), "116")
    viewer.click("Pause", "Reset")
    viewer.shows(R_PENTOMINO)
    viewer.click("Clear")
    viewer.shows(EMPTY)


def test_panning_and_zooming_about_the_pointer(show):
    viewer = show(Pattern.from_cells([(0, 0)]))
    viewer.click("Pan")
    viewer.drag((0, 0), (3, -2))
    viewer.shows([(3, -2)])
    viewer.page.mouse.wheel(0, -640)
    viewer.shows((3 + dx, -2 + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
    viewer.click("Fit")
    viewer.shows([(0, 0)])


def test_rules(show):
    viewer = show(BLINKER)
    viewer.click("Rule", "Survives with 1", "Step forward")
    viewer.shows(BLINKER.with_rule("B3/S123").advance())
    text = viewer.page.get_by_role("textbox", name="Rule")
    text.fill("B9/S2")
    text.press("Enter")
    eventually(lambda: "count 9" in viewer.page.get_by_role("alert").inner_text())
    viewer.page.get_by_label("Preset").select_option("Seeds")
    viewer.click("Reset", "Random rule")
    eventually(lambda: viewer.page.locator(".rule").inner_text().count("·"), 1)
    drawn = text.input_value()
    viewer.says(f"Estimated class: {lifeloom.classify(drawn)}")
    viewer.click("Step forward")
    viewer.shows(BLINKER.with_rule(drawn).advance())
    viewer.click("Back to Seeds")
    eventually(text.input_value, "B2/S")


def test_a_board_and_a_soup(show):
    viewer = show(EMPTY)
    viewer.click("Board")
    viewer.page.get_by_label("Width").fill("17")
    viewer.page.get_by_label("Height").fill("17")
    viewer.page.get_by_role("textbox", name="Seed").fill("5")
    viewer.click("Walled", "Random fill")
    viewer.says("The last seed was 5")
    viewer.click("Share")
    with viewer.page.expect_download() as saving:
        viewer.click("Save as Macrocell")
    soup = lifeloom.load(saving.value.path())
    assert (str(soup.rule), 70 < soup.population < 130) == ("B3/S23:P17,17", True)
    viewer.shows(soup[-5:6, -5:6])


def test_a_large_file_comes_and_goes_whole(show, tmp_path):
    viewer = show(EMPTY)
    viewer.click("Board")
    for side in "Width", "Height":
        viewer.page.get_by_label(side).fill("2000")
    viewer.click("Walled", "Random fill")
    viewer.says("The last seed was")
    viewer.click("Share")
    with viewer.page.expect_download() as saving:
        viewer.click("Save as RLE")
    text = saving.value.path().read_text()
    assert len(text) > 2 << 20
    soup = parse(text)
    assert soup.to_text() == text
    viewer.says(f"{soup.population:,}")
    (half := soup[:0, :]).save(tmp_path / "half.rle")
    with viewer.page.expect_file_chooser() as choosing:
        viewer.keys("Control+o")
    choosing.value.set_files(tmp_path / "half.rle")
    eventually(lambda: viewer.scope.get_by_role("heading", name="half").count(), 1)
    viewer.click("Reset")
    viewer.says(f"{half.population:,}")


def test_colours_and_light(show):
    viewer = show(BLINKER)
    viewer.click("Look", "Classic")
    eventually(lambda: viewer.colours([(0, 0), (0, 3)]), [[255, 255, 255], [0, 0, 0]])
    viewer.click("Random colours")
    eventually(lambda: len({tuple(rgb) for rgb in viewer.colours(BLINKER.cells())}) > 1)
    viewer.click("Trails", "Light")
    eventually(lambda: [sum(rgb) > 384 for rgb in viewer.colours([(0, 0), (0, 3)])], [False, True])


def test_drawing_by_mouse_and_by_keyboard(show):
    viewer = show(EMPTY)
    viewer.drag((-2, 3), (2, 3))
    viewer.drag((0, 3))
    row = {(x, 3) for x in (-2, -1, 1, 2)}
    viewer.shows(row)
    viewer.keys("A u L U ArrowRight u i u o Shift+K j j j")
    viewer.shows(row | BLINKER.cells().keys())
    red, _, blue = viewer.colours([(-1, 0)], (-0.48, 0))[0]
    assert blue > 200 > 100 > red
    viewer.keys("Control+z Control+z Control+z Control+z Control+z Control+z")
    viewer.shows(row | {(0, 3)})
    viewer.keys("?")
    viewer.says("Turn the cell on")
    viewer.keys("Escape r")
    viewer.button("Pause").wait_for()


def test_touch(show):
    viewer = show(EMPTY, 390, 780, has_touch=True, is_mobile=True)
    viewer.page.touchscreen.tap(*viewer.point(1, 1))
    viewer.shows([(1, 1)])
    fingers = viewer.page.context.new_cdp_session(viewer.page)
    for kind, cells in (
        ("Start", [(0, 3)]),
        ("Start", [(0, 3), (2, 3)]),
        ("Move", [(-2, 0), (0, 0)]),
        ("End", []),
    ):
        points = [
            dict(zip("xy", viewer.point(*cell), strict=True), id=n) for n, cell in enumerate(cells)
        ]
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    viewer.shows([(-1, -2)])


def test_the_clipboard_holds_rle(show):
    viewer = show(GLIDER, permissions=["clipboard-read", "clipboard-write"])
    viewer.click("Select")
    viewer.drag((0, 0), (2, 2))
    viewer.click("Flip left for right", "Cut")
    viewer.says("Copied 5 cells as RLE")
    assert parse(viewer.page.evaluate("navigator.clipboard.readText()")) == GLIDER.flip().translate(
        2, 0
    )
    viewer.page.evaluate("navigator.clipboard.writeText('x = 3, y = 1\\n3o!')")
    viewer.keys("Control+v")
    viewer.says("Click to place")
    viewer.click("Rotate")
    viewer.drag((-3, 0))
    viewer.shows((-3, y) for y in (-1, 0, 1))


def test_stamping_from_the_library(show):
    viewer = show(EMPTY)
    viewer.click("Patterns")
    viewer.page.get_by_label("Search the library").fill("r-pent")
    eventually(viewer.button("Open block").is_visible, False)
    viewer.click("Stamp R-pentomino")
    viewer.says("Click to place")
    viewer.drag((1, 1))
    viewer.shows(lifeloom.load("R-pentomino"))


def test_a_dropped_files_text_stays_text(show):
    viewer = show(BLINKER)
    markup = '<img src="x"><b>bold</b>'
    drop = """(canvas, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "dropped.rle"));
      canvas.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, composed: true }));
    }"""
    viewer.canvas.evaluate(drop, "not a pattern")
    viewer.says("dropped.rle: line 1")
    viewer.shows(BLINKER)
    viewer.canvas.evaluate(drop, f"#N {markup}\n#C {markup}\nbo$2bo$3o!")
    viewer.shows(GLIDER.translate(-1, -1))
    viewer.click("Learn")
    assert viewer.page.get_by_text(markup).count() == 2
    assert viewer.page.locator("img").count() == 0


def test_learning(show):
    viewer = show(BLINKER)
    viewer.click("Learn")
    viewer.page.get_by_label("What happens next").check()
    tints = partial(viewer.colours, [(0, 0), (1, 1)], (-0.33, 0))
    eventually(lambda: [rgb.index(max(rgb)) for rgb in tints()], [0, 1])  # red, and green
    viewer.page.mouse.move(*viewer.point(1, -1))
    viewer.says("3 neighbours: born")
    viewer.click("Identify it")
    viewer.says("blinker: an oscillator")
    viewer.click("Take the tour", "Step forward")
    viewer.says("Done.")
    viewer.click("Next")
    viewer.says("one short of the simplest")


def test_sharing_a_link_an_iframe_and_a_picture(show, browser, tmp_path):
    viewer = show(GLIDER.with_rule("HighLife"))
    viewer.click("Step forward", "Share")
    viewer.shows(expected := GLIDER.advance())
    with viewer.page.expect_download() as saving:
        viewer.click("PNG")
    with Image.open(saving.value.path()) as picture:
        assert [min(picture.getpixel(viewer.point(x, 1))[:3]) > 150 for x in range(3)] == [1, 0, 1]
    copied = viewer.page.get_by_label("What was copied")
    viewer.click("Copy link")
    copied.wait_for()
    (other := browser.new_page()).goto(copied.input_value())
    Viewer(other).shows(expected)
    Viewer(other).says("B36/S23")

    viewer.click("Copy iframe")
    eventually(lambda: copied.input_value().startswith("<iframe"))
    (tmp_path / "index.html").write_text(
        copied.input_value().replace('"720"', '"800"').replace('"480"', '"800"')
    )
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as site:
        threading.Thread(target=site.serve_forever, args=[0.05]).start()
        try:
            (blog := browser.new_page(1200, 900)).goto(f"http://127.0.0.1:{site.server_port}/")
        finally:
            site.shutdown()
    framed = Viewer(blog, blog.frame_locator("iframe"))
    framed.shows(expected)
    framed.click("Step forward")
    framed.shows(expected.advance())


def test_nothing_drawn_is_lost(show, browser, tmp_path):
    home = with_data_in(tmp_path)
    with Server("--no-browser", env=home) as first:
        viewer = show(EMPTY, url=first.url)
        viewer.drag((0, 0), (2, 0))
        viewer.shows(BLINKER)
        viewer.page.reload()
        Viewer(viewer.page).shows(BLINKER)
        viewer.keys("Control+z")
        viewer.shows(EMPTY)
        viewer.keys("Control+y")
        viewer.drag((4, 4))
        viewer.shows(drawn := {*BLINKER.cells(), (4, 4)})
        first.process.kill()
        viewer.says("Reconnecting")
    with Server("--no-browser", port=str(first.port), env=home):
        viewer.says("Here is your last drawing")
        viewer.drag((-4, 4))
        viewer.shows(drawn := drawn | {(-4, 4)})
    with Server("--no-browser", env=home) as elsewhere:
        (page := browser.new_page()).goto(elsewhere.url)
        Viewer(page).shows(drawn)


# What is unnamed, out of the keyboard's reach, off the screen or, by WCAG AA, too faint.
AUDIT = """(root) => {
  const faults = [];
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((c) => c <= 10 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, n) => sum + c * [0.2126, 0.7152, 0.0722][n], 0.05);
  for (const element of root.querySelectorAll("*")) {
    if (!element.checkVisibility() || element.closest("[aria-disabled=true]")) continue;
    const isControl = element.matches("button, input, select, a");
    if (isControl) {
      const name = element.ariaLabel || element.labels?.[0]?.textContent || element.textContent;
      const { left, right } = element.getBoundingClientRect();
      const isOff = left < 0 || right > innerWidth;
      if (!name || element.tabIndex < 0 || isOff) faults.push(element.outerHTML);
    }
    if (isControl || [...element.childNodes].some((node) => node.nodeType === 3)) {
      let behind = element;
      const ground = () => getComputedStyle(behind).backgroundColor;
      while (ground().startsWith("rgba")) behind = behind.parentElement;
      const ratio = light(getComputedStyle(element).color) / light(ground());
      const isFaint = Math.max(ratio, 1 / ratio) < 4.5;
      if (isFaint && element.type !== "checkbox") faults.push(element.outerHTML);
    }
  }
  return faults;
}"""


@pytest.mark.parametrize(("width", "scheme"), [(1200, "Light"), (800, "Dark"), (360, "Light")])
def test_every_control_is_named_reachable_and_legible(show, width, scheme):
    viewer = show(GLIDER, width, reduced_motion="reduce")
    viewer.click("Look", scheme, "Close Look", "Select", "Select all")
    audit = partial(viewer.page.locator(".app").evaluate, AUDIT)
    for name in PANELS:
        viewer.button(name).press("Enter")
        viewer.page.get_by_role("complementary", name=name).wait_for()
        viewer.keys("Tab")
        assert viewer.button(f"Close {name}").evaluate("(button) => button.matches(':focus')")
        assert audit() == []
    viewer.click("Learn", "Take the tour")
    viewer.keys("?")
    viewer.says("List the keys")
    assert audit() == []


@pytest.mark.skipif(
    not importlib.util.find_spec("jupyterlab"), reason="JupyterLab is not installed"
)
def test_the_widget_in_jupyterlab(browser, tmp_path):
    sources = [
        "import lifeloom\nviewer = lifeloom.view(lifeloom.parse('3o!'), height=420)\nviewer",
        "print('cells', sorted(viewer.pattern.cells()))\nviewer.pattern",
    ]
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {"cells": [blank | {"source": source} for source in sources], "nbformat": 4}
    notebook |= {
        "nbformat_minor": 4,
        "metadata": {"kernelspec": {"name": "python3", "display_name": ""}},
    }
    (tmp_path / "life.ipynb").write_text(json.dumps(notebook))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--no-browser",
        "--allow-root",
        "--ServerApp.token=t",
    ]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    folders = {
        f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")
    }
    home = {**os.environ, **folders, "IPYTHONDIR": str(tmp_path / "ipython")}
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=home, stderr=subprocess.DEVNULL) as lab:
        try:
            eventually(
                lambda: bool(list((tmp_path / "RUNTIME").glob("jpserver-*.json"))), seconds=120
            )
            page = browser.new_page(1400, 1100)
            page.goto(f"http://127.0.0.1:{port}/lab/tree/life.ipynb?token=t")
            page.get_by_text("| Idle").wait_for()
            page.locator(".jp-Cell .cm-content").first.press("Control+Enter")
            viewer = Viewer(page)
            viewer.SIZE = 28
            viewer.drag((1, 2))
            viewer.keys("a k u Escape")  # a, to JupyterLab, would add a cell
            eventually(lambda: page.locator(".figure").inner_text(), "5")
            page.locator(".jp-Cell .cm-content").nth(1).press("Control+Enter")
            viewer.says("cells [(0, 0), (1, 0), (1, 1), (2, 0), (2, 2)]")
            page.locator(".jp-RenderedImage img").wait_for()
            assert page.locator(".jp-Cell").count() == 2
            page.screenshot(path=tmp_path / "lab.png")
            browser.faults.clear()  # JupyterLab's own
        finally:
            lab.terminate()
