"""Pictures, films and the applet, judged by the cells that they show."""

import io
import json
import math
import subprocess
import sys
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pytest
from browsing import Viewer, eventually
from PIL import Image, ImageSequence
from samples import FAMILIES, GLIDER, GRIDS, R_PENTOMINO, on_grid, soup

import lifeloom
from lifeloom import LifeloomError, Pattern, Rule, limits, load, parse
from lifeloom.pattern import document_of
from lifeloom.picture import raster, shooting
from lifeloom.picture.options import Options
from lifeloom.picture.shooting import Film
from lifeloom.picture.themes import THEMES


def lit(image, size):
    """Which cells are bright in their middles, less empty margins."""
    grey = np.asarray(image.convert("L"))
    return Pattern.from_numpy(grey[size // 2 :: size, size // 2 :: size] > 128).to_numpy().tolist()


def rendered(pattern, path, **options):
    pattern.render(path, **options)
    return Image.open(io.BytesIO(path.read_bytes()))


@pytest.mark.parametrize("size", [1, 3, 9])
def test_a_png_shows_the_cells(random, tmp_path, size):
    start = soup(random, "Life", 45, 38).translate(10**30, -7)
    image = rendered(start, tmp_path / "a.png", generations=5, cell_size=size)
    assert lit(image, size) == start.advance(5).to_numpy().tolist()


def test_size_theme_grid_and_overlays(tmp_path):
    def colours(**options):
        image = rendered(GLIDER, tmp_path / "a.png", size=(301, 200), **options)
        assert image.size == (301, 200)
        return [colour for _, colour in sorted(image.getcolors(10**5), reverse=True)]

    assert colours(theme="classic", grid=False) == [(0, 0, 0), (255, 255, 255)]
    assert len(colours(theme="classic")) == 3
    assert min(colours(light=True)[0]) > 240
    assert (0xCF, 0x32, 0x38) in colours(overlays=["fates"])
    assert len(colours(theme="trails", generations=8, grid=False)) > 4


def test_a_notebook_gets_a_picture_of_any_pattern():
    assert lit(Image.open(io.BytesIO(GLIDER._repr_png_())), 20) == GLIDER.to_numpy().tolist()
    for pattern in Pattern.from_cells([]), GLIDER.with_rule("B2/S34H:T9999999,0"):
        assert Image.open(io.BytesIO(pattern._repr_png_())).width <= 640


def test_a_huge_pattern_costs_what_its_picture_does(tmp_path):
    huge = load("spacefiller").advance(2**100)
    tracemalloc.start()
    image = rendered(huge, tmp_path / "a.png", size=(300, 300), theme="classic")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (min(image.getpixel((150, 150))) > 200, image.getpixel((20, 20))) == (True, (0, 0, 0))
    assert peak < 64 << 20


def test_an_svg_looks_like_the_png(browser, random, tmp_path):
    start = soup(random, "345/2/4", 12, 9).with_notes(name="<script>&\x01")
    png = rendered(start, tmp_path / "a.png", cell_size=10)
    start.render(tmp_path / "a.svg", cell_size=10)
    assert ElementTree.parse(tmp_path / "a.svg").getroot()[0].text == "<script>&"
    page = browser.new_page(*png.size)
    page.goto((tmp_path / "a.svg").as_uri())
    drawn = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    assert np.array_equal(np.asarray(drawn)[5::10, 5::10], np.asarray(png)[5::10, 5::10])


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("name", ["pulsar", "glider", "loafer", "Gosper glider gun"])
def test_a_loop_has_no_seam(name, theme):
    film = Film.of(document_of(load(name)), Options(theme=theme, cell_size=7))
    view, count = film.view(), film.count
    frames = [raster.draw(frame).tobytes() for frame in film.frames(view)]
    film.count, film.travel = 2 * count, tuple(2 * move for move in film.travel)
    assert [raster.draw(frame).tobytes() for frame in film.frames(view)] == frames * 2
    assert len(set(frames)) == count == load(name).identify().period


def test_a_gif_holds_each_generation(tmp_path):
    gif = rendered(R_PENTOMINO, tmp_path / "a.gif", generations=12, step=3, cell_size=8, fps=10)
    assert (gif.info["loop"], gif.info["duration"]) == (0, 100)
    frames = [lit(frame, 8) for frame in ImageSequence.Iterator(gif)]
    assert frames == [R_PENTOMINO.advance(n).to_numpy().tolist() for n in range(0, 13, 3)]
    assert rendered(load("pulsar"), tmp_path / "a.gif", step=2).n_frames == 3


def test_an_mp4_holds_each_generation(tmp_path):
    av = pytest.importorskip("av")
    R_PENTOMINO.render(tmp_path / "a.mp4", generations=6, cell_size=10)
    with av.open(tmp_path / "a.mp4") as video:
        frames = [lit(frame.to_image(), 10) for frame in video.decode()]
    assert frames == [R_PENTOMINO.advance(n).to_numpy().tolist() for n in range(7)]


@pytest.mark.parametrize(("source", "number"), [("W45", 45), ("rule 110", 110)])
def test_the_command_draws_an_elementary_rule(tmp_path, source, number):
    command = ["render", source, "-o", "a.png", "-g", "20", "--cell-size", "4"]
    subprocess.run([sys.executable, "-m", "lifeloom", *command], cwd=tmp_path, check=True)
    rows = lifeloom.elementary(number, [0] * 20 + [1] + [0] * 20, 20)
    with Image.open(tmp_path / "a.png") as image:
        assert lit(image, 4) == Pattern.from_numpy(rows).to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.jpg", {}, "use one of .png"),
        ("missing/a.png", {}, "cannot write"),
        ("a.png", {"size": (20000, 5)}, "limited to 16,384"),
        ("a.png", {"size": 500}, "width, height"),
        ("a.png", {"generations": 10**9, "cell_size": 1}, "limited to 16,384"),
        ("a.png", {"theme": "plaid"}, "no theme"),
        ("a.png", {"overlays": ["ages"]}, "no overlay"),
        ("a.png", {"overlays": "counts", "cell_size": 2}, "10 pixels or more"),
        ("a.gif", {"generations": 10**9, "step": 1}, "limited to 100,000 frames"),
        ("a.gif", {"generations": 300, "size": (4000, 4000)}, "make an MP4"),
        ("a.gif", {"fps": 0}, "1 or more"),
        ("a.html", {"generations": 10**6}, "at most 2\\^26 cells"),
    ],
)
def test_refusals_leave_no_file(tmp_path, name, options, cause):
    with pytest.raises(LifeloomError, match=cause):
        R_PENTOMINO.render(tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


class Applet(Viewer):
    def __init__(self, page, scope):
        self.page, self.scope, self.canvas = page, scope, scope.get_by_role("application")
        self.button("Run").wait_for()

    @classmethod
    def of(cls, page, pattern, path):
        pattern.render(path, cell_size=cls.SIZE)
        page.goto(path.as_uri())
        return cls(page, page)


def test_the_applet_plays_in_a_sandboxed_iframe(browser, tmp_path):
    GLIDER.translate(-1, -1).render(tmp_path / "life.html", cell_size=Viewer.SIZE)
    frame = '<iframe src="life.html" sandbox="allow-scripts" width="600" height="600"></iframe>'
    (tmp_path / "blog.html").write_text(frame)
    page = browser.new_page(700, 700, reduced_motion="reduce", offline=True)
    page.goto((tmp_path / "blog.html").as_uri())
    applet = Applet(page, page.frame_locator("iframe"))
    applet.click("Step forward")
    applet.shows(GLIDER.translate(-1, -1).advance(1))


def test_the_applets_controls(browser, tmp_path):
    page = browser.new_page(600, 600, reduced_motion="reduce", offline=True)
    start = GLIDER.translate(-1, -1).with_notes(name="</script><b>x")
    applet = Applet.of(page, start, tmp_path / "life.html")
    assert (tmp_path / "life.html").stat().st_size < 50_000
    applet.says("</script><b>x")
    applet.click("Step forward", "Step forward")
    applet.drag((4, -3))
    applet.shows(drawn := start.advance(2) | Pattern.from_cells([(4, -3)]))
    applet.drag((0, 0), (-2, 1))
    applet.shows(drawn.translate(-2, 1))
    page.get_by_label("Speed").fill("12")
    applet.click("Run")
    eventually(lambda: len(page.get_by_role("status").inner_text()) > len("Generation 999"))
    applet.click("Pause", "Reset")
    applet.shows(start.translate(-2, 1))
    applet.click("Zoom out")
    applet.SIZE = 16
    applet.shows(start.translate(-2, 1))


# Steps the applet's own board, and lists its cells.
STEP = """async ([source, generations]) => {
  const facts = JSON.parse(document.getElementById("facts").textContent);
  const load = new Function("facts", `return (async () => { ${source}; return board; })()`);
  const board = await load(facts), cells = [];
  for (let n = 0; n < generations; n++) board.step();
  board.eachWord(board.area, (x, y) => {
    for (let dx = 0; dx < 32; dx++) {
      if (board.get(x + dx, y)) cells.push([x + dx, y, board.get(x + dx, y)]);
    }
  });
  return JSON.stringify(cells);
}"""


def test_the_applet_agrees_with_the_reference_in_every_family(browser, random, tmp_path):
    page = browser.new_page(100, 100, reduced_motion="reduce", bypass_csp=True)
    for index, family in enumerate(FAMILIES):
        rule = Rule(FAMILIES[family](random))
        grid = GRIDS[index % (2 if str(rule).startswith("R") else 10)].format(w=34, h=12)
        reach = rule.transition.reach
        for start, count, engine in (
            (soup(random, rule).advance(1), 80 // reach, "auto"),
            (soup(random, on_grid(rule, grid)).advance(1), 9, "reference"),
        ):
            start.render(path := tmp_path / "life.html")
            page.goto(path.as_uri())
            source = page.locator("script[type=module]").text_content()
            cells = json.loads(page.evaluate(STEP, [source, count]))
            x, y, *_ = start.rule.grid.box or start.bounds or (0, 0)
            found = Pattern.from_cells([(dx + x, dy + y, s) for dx, dy, s in cells], start.rule)
            assert found.cells() == start.advance(count, engine=engine).cells(), start.rule


def test_the_applet_stops_at_its_size_and_says_so(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "APPLET_CELLS", 200**2)
    page = browser.new_page(600, 600, reduced_motion="reduce")
    start = (
        GLIDER.translate(4, 4)
        | GLIDER.rotate(2).translate(-4, -4)
        | parse("o$o$o!").translate(0, -1)
    )
    applet = Applet.of(page, start, tmp_path / "life.html")
    page.get_by_label("Speed").fill("12")
    applet.click("Run")
    applet.says("outgrown this applet's 200")
    generation = int(page.get_by_role("status").inner_text().split()[1].replace(",", ""))
    assert math.prod(start.advance(generation).bounds[2:]) > 128**2
    applet.shows(start.advance(generation)[-5:6, -5:6])


def test_loops_of_a_given_length_on_a_torus_and_of_a_prime_period():
    def count(pattern, **options):
        return Film.of(document_of(pattern), Options(**options)).count

    assert [count(load("pulsar"), generations=n) for n in (30, 31, 0)] == [30, 32, 1]
    assert count(GLIDER.with_rule("Life:T16,12")) == 4 * 48
    ring = [(x, 0) for x in range(1, 201)] + [(201, y) for y in range(1, 6)]
    ring += [(x, 6) for x in range(200, 0, -1)] + [(0, y) for y in range(5, 0, -1)]
    wire = Pattern.from_cells(dict.fromkeys(ring, 3) | {ring[9]: 1, ring[8]: 2}, "WireWorld")
    assert count(wire) == 410 // 2
    assert shooting._step_for(409, is_loop=True) == 1
