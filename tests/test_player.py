"""The player, driven as a screen drives it and judged by its cells."""

import gzip
import json
import math
import time
from pathlib import Path

import numpy as np
import pytest
from samples import ACORN, FAMILIES, GLIDER, GRIDS, R_PENTOMINO, on_grid, soup

import lifeloom
from lifeloom import Pattern, Rule, parse
from lifeloom.box import Box
from lifeloom.cells import Bitmap, Tree, density, editing
from lifeloom.picture.frame import BORN, DIES, STAYS
from lifeloom.picture.outlook import Outlook
from lifeloom.picture.themes import NEWBORN, THEMES
from lifeloom.picture.view import View
from lifeloom.player import Player, keys, scenes
from lifeloom.player.drawings import Drawings
from lifeloom.player.pieces import cells_of, with_cells
from lifeloom.player.tour import STOPS

EMPTY = Pattern.from_cells([])


class Driver(Player):
    def __init__(self, pattern=EMPTY, **options):
        super().__init__(pattern, **options)
        self.send("prefer", dark=True, calm=True)
        self.replies = []

    def until(self, is_done):
        deadline = time.monotonic() + 120
        while not is_done():
            assert time.monotonic() < deadline
            self.work()
            time.sleep(min(self.idle_seconds(), 0.002))

    def attempt(self, name, /, **arguments):
        """Returns the errors, once all that the command began has ended."""
        self.send(name, **arguments)
        self.until(lambda: self.playback.goal is None and not self.desk.topics)
        self.replies = self.take_replies()
        return [reply.details["text"] for reply in self.replies if reply.kind == "error"]

    def do(self, name, /, **arguments):
        assert self.attempt(name, **arguments) == []

    def type(self, names):
        for name in names.split():
            self.do("key", name=name)

    def at(self, name, *cell):
        x, y = self.camera.view.middle(*cell)
        self.do(name, x=x, y=y)

    def drag(self, first, *rest):
        self.at("press", *first)
        for cell in rest:
            self.at("point_at", *cell)
        self.do("release")

    def reply(self, kind):
        return next(reply for reply in self.replies if reply.kind == kind)

    def seen(self, layer="cells"):
        frame = self.frame()
        values, column, row = frame.layers[layer]
        return {
            (frame.x + column + x, frame.y + row + y): values[y, x]
            for y, x in np.argwhere(values).tolist()
        }


def forms(pattern):
    cells = cells_of(pattern)
    return Tree.of(cells), cells.mosaic(), Bitmap.of(cells, cells.bounds)


@pytest.mark.parametrize("rule", ["Life", "/2/5"])
def test_painting_cells_in_every_form(random, rule):
    start = soup(random, rule, 70, 50).translate(-13, 7)
    for spread in 20, 100, 10**30:
        for cells in forms(start):
            places = (random.random((30, 2)) * spread).tolist()
            changes = {
                (int(x) - 9, int(y) + 9): int(random.integers(start.rule.states)) for x, y in places
            }
            expected = Pattern.from_cells(start.cells() | changes, rule)
            assert with_cells(start, editing.painted(cells, changes)) == expected
            assert with_cells(start, cells) == start


def test_painting_a_tree_that_is_being_run():
    start = ACORN.advance(5000, engine="hashlife")
    run = start.start(engine="hashlife").run(10**6)
    next(run)
    changed = with_cells(start, editing.painted(cells_of(start), {(5000, 0): 1}))
    run.close()
    assert changed == start | Pattern.from_cells([(5000, 0)])


@pytest.mark.parametrize("zoom", [0, 1, 2, 4, 5, 6, 8, 12, 70])
def test_block_populations_in_every_form(random, zoom):
    tile = soup(random, "/2/3", 64, 64)
    start = soup(random, "/2/3", 150, 90).translate(-300, 17)
    for x in 0, 64, 128, 256:
        start |= tile.translate(x, 0) | tile.translate(x, 128)
    shape, corner = (min(400 >> zoom, 150) + 2, min(900 >> zoom, 500) + 2), (-280, 21)
    for cells in forms(start):
        counts, x, y = density.sample(cells, *corner, shape, zoom)
        expected = np.zeros(shape, int)
        for cell_x, cell_y in start.cells():
            column, row = cell_x - x >> zoom, cell_y - y >> zoom
            if 0 <= row < shape[0] and 0 <= column < shape[1]:
                expected[row, column] += 1
        assert expected.any()
        assert np.array_equal(counts, expected)


@pytest.mark.parametrize("zoom", [1, 5, 60])
def test_a_view_of_a_pattern_far_wider_than_64_bits(zoom):
    far = 3**200
    cells = cells_of(GLIDER | GLIDER.translate(far, -far))
    assert density.sample(cells, far - (3 << zoom), -far - (3 << zoom), (9, 9), zoom)[0].sum() == 5


@pytest.mark.parametrize("is_hexagonal", [False, True])
def test_zooming_keeps_the_cell_under_the_pointer(random, is_hexagonal):
    view = View(800, 600, 10**40, -(10**40), 5.0, is_hexagonal)
    point = tuple(random.uniform(0, 600, 2))
    cell = view.cell(*point)
    assert math.dist(view.middle(*cell), point) < 32 * 0.71
    assert view.zoomed(-60, point).zoomed(5, point).cell(*point) == cell
    assert all(view.window.holds(Box(*view.cell(x, y), 1, 1)) for x in (0, 800) for y in (0, 600))


def test_hexagons_touch_their_six_neighbours():
    view = View(zoom=5.0, is_hexagonal=True)
    around = Rule("B2/S34H").transition.neighbours
    assert [round(math.dist(view.middle(0, 0), view.middle(*n)), 6) for n in around] == [32] * 6


def test_running_stepping_and_seeking():
    player = Driver(ACORN)
    player.do("set_speed", speed=8)
    player.type("r")
    player.until(lambda: player.pattern.generation >= 12)
    player.type("space")
    now = player.pattern.generation
    assert (now % 4, player.pattern) == (0, ACORN.advance(now))
    for name, arguments, generation in [
        ("step", {"count": -1}, now - 4),
        ("go_to", {"generation": "2^70"}, 2**70),
        ("step", {}, 2**70 + 4),
        ("scrub", {"position": 0.5}, 2**69 + 2),
        ("go_to", {"generation": "1,000"}, 1000),
        ("reset", {}, 0),
        ("step", {"count": -1}, 0),
    ]:
        player.do(name, **arguments)
        assert (player.pattern.generation, player.pattern) == (
            generation,
            ACORN.advance(generation),
        )


def test_the_next_generation_is_ready_before_it_is_due():
    player = Driver(GLIDER)
    player.do("set_speed", speed=0)
    player.do("run")
    player.until(lambda: player.pattern.generation == 1)
    player.until(lambda: player.idle_seconds() > 0)
    assert player.playback._next == GLIDER.advance(player.pattern.generation + 1)


def test_drawing_during_a_step_that_never_ends(random):
    start = soup(random, "B34/S34", 200, 200)
    player = Driver(start)
    player.type("a escape")
    player.do("set_speed", speed=60)
    player.do("run")
    player.until(lambda: player.playback.is_labouring)
    player.drag((100, 100))
    assert player.pattern == start ^ Pattern.from_cells([(100, 100)], start.rule)
    assert player.status()["running"]


def test_a_stroke_is_unbroken_and_undone_at_once():
    player = Driver()
    player.drag((0, 0), (5, 0), (5, 3))
    drawn = {(x, 0) for x in range(6)} | {(5, y) for y in range(4)}
    assert player.pattern.cells().keys() == player.seen().keys() == drawn
    player.drag((5, 0), (5, 9))
    assert len(player.pattern.cells()) == 5
    player.type("ctrl+z")
    assert player.pattern.cells().keys() == drawn
    player.type("ctrl+z ctrl+z")
    assert player.pattern == EMPTY
    player.type("ctrl+y")
    assert player.pattern.cells().keys() == drawn


def test_the_cursors_keys_in_either_case():
    player = Driver()
    player.type("r A")
    assert (player.status()["running"], player.editor.cursor) == (False, (0, 0))
    player.type("u L U l u I u up j U o left K enter")
    assert player.pattern.cells().keys() == {(0, 0), (1, 0), (2, 0), (2, -1), (0, -1)}
    player.type(" ".join("l" * 100))
    assert player.camera.view.window.holds(Box(100, -1, 1, 1))
    player.type("R")
    assert (player.status()["running"], "cursor" in player.frame().boxes) == (True, False)


def test_every_key_names_a_command_that_works():
    for name in keys.BY_NAME:
        player = Driver(GLIDER)
        player.type(name)
        assert player.frame().layers
        json.dumps(player.status())


def test_editing_in_the_past_and_undoing_it():
    player, block = Driver(R_PENTOMINO), Pattern.from_cells([(0, 6), (1, 6), (0, 7), (1, 7)])
    player.do("go_to", generation="2")
    player.drag((0, 6), (1, 6), (1, 7), (0, 7))
    player.do("go_to", generation="50")
    old_future = (R_PENTOMINO.advance(2) | block).advance(48)
    assert player.pattern == old_future
    player.do("go_to", generation="1")
    player.do("go_to", generation="50")
    assert player.pattern == old_future  # the edit is replayed
    player.do("go_to", generation="1")
    player.do("set_rule", text="HighLife")
    player.do("scrub", position=1)
    assert (player.pattern.generation, str(player.pattern.rule)) == (1, "B36/S23")
    player.do("undo")
    player.do("scrub", position=1)
    assert player.pattern == old_future


def test_reset_keeps_the_rule_and_can_be_undone():
    player = Driver(ACORN)
    player.do("go_to", generation="30")
    player.do("set_rule", text="Maze")
    player.do("reset")
    assert (player.pattern, player.pattern.generation) == (ACORN.with_rule("Maze"), 0)
    player.do("undo")
    assert player.pattern == ACORN.advance(30).with_rule("Maze")


def test_history_stays_within_its_budget(random):
    player = Driver(soup(random, "Life:T2048,2048"), memory=24 << 20)
    player.type("a")
    for _ in range(60):
        player.type("n enter l")
    assert player.playback.history.size <= 8 << 20
    before = player.pattern
    player.type("enter ctrl+z")
    assert player.pattern == before


def test_selecting_moving_turning_and_the_clipboard():
    player = Driver(GLIDER | parse("2o$2o!").translate(8, 0))
    block = parse("2o$2o!").translate(8, 0)
    player.type("s")
    player.drag((0, 0), (2, 2))
    player.drag((1, 1), (-2, 3))
    assert player.pattern == GLIDER.translate(-3, 2) | block
    player.type("y")
    assert player.pattern == GLIDER.rotate().translate(-1, 2) | block
    player.type("y y y h v ctrl+x")
    assert player.pattern == block
    text = player.reply("clipboard").data
    assert parse(text) == GLIDER.rotate(2).translate(2, 2)
    player.do("paste", data=text)
    player.at("point_at", 1, -3)
    assert (len(player.seen("held")), player.pattern) == (5, block)
    player.drag((1, -3))
    assert player.pattern == parse(text).translate(0, -4) | block


def test_four_turns_of_an_oblong_come_home():
    player = Driver(start := parse("o3bo$2o!").translate(3, -8))
    player.type("ctrl+a y y y y")
    assert player.pattern == start


def test_boards_change_live_and_lose_nothing_that_undo_cannot_bring_back():
    player = Driver(ACORN.translate(1000, 0))
    player.do("set_board", edges="wrap", width=20, height=10)
    assert (str(player.pattern.rule), player.pattern.population) == ("B3/S23:T20,10", 7)
    player.do("set_rule", text="HighLife")
    player.do("set_board", edges="dead", width=3, height=3)
    assert (str(player.pattern.rule), player.pattern.population) == ("B36/S23:P3,3", 2)
    assert "5 cells had no place" in player.reply("notice").details["text"]
    player.drag((-5, 0), (5, 0))
    assert player.pattern.bounds[2] == 3
    assert "do not fit" in player.attempt("stamp", name="pulsar")[0]
    player.type("ctrl+z ctrl+z")
    assert player.pattern.population == 7


def test_random_fill_follows_its_density_and_seed():
    player = Driver()
    player.do("set_board", edges="wrap", width=300, height=200)
    player.do("fill", density=0.2)
    first, seed = player.pattern, player.status()["seed"]
    assert first.population / 60000 == pytest.approx(0.2, abs=0.01)
    player.do("fill", density=0.2, seed=seed + "1")
    assert player.pattern != first
    player.do("fill", density=0.2, seed=seed)
    assert player.pattern == first
    player.do("fill", density=1)
    assert player.pattern.population == 60000


def test_rules_by_toggle_and_by_chance():
    player = Driver(soup(np.random.default_rng(1), "345/2/4:T30,30"))
    live = {cell for cell, state in player.pattern.cells().items() if state == 1}
    player.do("toggle_count", kind="birth", count=6)
    assert str(player.pattern.rule) == "345/26/4:T30,30"
    player.do("set_rule", text="B2/S34H")
    player.do("toggle_count", kind="survival", count=3)
    assert (str(player.pattern.rule), player.pattern.cells().keys()) == ("B2/S4H:T30,30", live)
    player.type("x x")
    assert player.status()["rule_class"] == str(lifeloom.classify(player.pattern.rule))
    player.type("z r")
    first = player.pattern.rule
    player.rulebook._chaos_due = 0
    player.until(lambda: player.pattern.rule != first)
    player.do("restore_rule")
    assert (str(player.pattern.rule), player.status()["chaos"]) == ("B2/S4H:T30,30", False)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("explode", {}, "no command"),
        ("close", {}, "no command"),
        (["run"], {}, "no command"),
        ("step", {"many": 1}, "takes count"),
        ("step", {"count": "1"}, "will not do"),
        ("step", {"count": True}, "will not do"),
        ("zoom", {"by": math.nan}, "will not do"),
        ("pan", {"across": 1e300, "down": 0}, "will not do"),
        ("set_tool", {"tool": ["draw"]}, "will not do"),
        ("set_rule", {"text": "B9/S23"}, "invalid rule"),
        ("set_rule", {"text": "../../x"}, "unknown rule"),
        ("set_theme", {"name": "plaid"}, "no theme"),
        ("set_board", {"edges": "wrap", "width": 2, "height": 9}, "from 3 to 16,384"),
        ("go_to", {"generation": "soon"}, "whole number"),
        ("fill", {"density": 2}, "from 0 to 1"),
        ("open", {"data": b"<html>", "name": "a.rle"}, "a.rle: line 1"),
        ("open_entry", {"name": __file__}, "library has no"),
        ("open_link", {"text": "pattern=H4sIAAAA"}, "cut off"),
        ("open_link", {"text": "name=block&span=x"}, "span"),
        ("open_drawing", {"name": "x"}, "not kept"),
        ("paste", {}, "nothing to paste"),
    ],
)
def test_a_bad_command_says_why_and_changes_nothing(name, arguments, cause):
    player = Driver(GLIDER)
    before = player.status(), player.camera.view
    (error,) = player.attempt(name, **arguments)
    assert cause in error
    assert (player.status(), player.camera.view, player.pattern) == (*before, GLIDER)


def test_a_run_that_outgrows_its_memory_pauses_and_says_so():
    start = Pattern.from_numpy(np.ones((9, 9), int), "B3/S23:T4096,4096")
    player = Driver(
        with_cells(start, Bitmap(box := start.rule.grid.box, np.ones((1, 4096, 64), int))),
        memory=1 << 20,
    )
    assert "memory" in player.attempt("step")[0]
    assert (player.pattern.generation, player.pattern.bounds[3]) == (0, box.height)


@pytest.mark.parametrize("family", FAMILIES)
def test_overlays_agree_with_the_reference(random, family):
    rule = Rule(FAMILIES[family](random))
    grid = random.choice(GRIDS[:2] if rule.transition.reach > 1 or "R" in str(rule) else GRIDS)
    start = soup(random, on_grid(rule, grid.format(w=14, h=10))).advance(1)
    found = Outlook(cells_of(start), start.rule, 1, Box(-30, -30, 70, 70))
    assert np.array_equal(
        found.next_states, start.advance(engine="reference").to_numpy(found.window)
    )
    cells, transition = start.cells(), rule.transition
    for y, x in np.ndindex(10, 14):
        places = ((x - 7 + dx, y - 5 + dy) for dx, dy in transition.neighbours)
        around = [cells.get(start.rule.grid.source(*place), 0) for place in places]
        count = found.counts[y - 5 - found.window.y, x - 7 - found.window.x]
        assert count == sum(map(transition.is_counted, around))


def test_counts_fates_and_reasons():
    player = Driver(parse("3o!"))
    player.type("1 2")
    fates = {(0, 0): DIES, (1, 0): STAYS, (2, 0): DIES, (1, -1): BORN, (1, 1): BORN}
    assert player.seen("fates") == fates
    assert [player.seen("counts")[x, -1] for x in range(-1, 4)] == [1, 2, 3, 2, 1]
    for cell, text in ((1, 1), "3 neighbours: born"), ((0, 0), "1 neighbour: dies of loneliness"):
        player.at("point_at", *cell)
        assert player.status()["reason"]["text"] == text


def test_labels_and_identify():
    player = Driver(GLIDER | parse("2o$2o!").translate(9, 0) | parse("3o!").translate(0, 9))
    player.type("3")
    player.until(lambda: player.frame().labels)
    assert sorted(text for _, text in player.frame().labels) == ["blinker", "block", "glider c/4"]
    player.type("s")
    player.drag((-1, -1), (3, 3))
    player.type("4")
    assert player.reply("identity").details["apgcode"] == "xq4_153"


def test_following_and_fitting_at_any_scale():
    player = Driver(GLIDER)
    player.type("g")
    player.do("go_to", generation="1e30")
    assert player.seen().keys() == player.pattern.cells().keys()
    player.do("open_entry", name="Gosper glider gun")
    player.do("go_to", generation="2^71")
    player.type("f")
    assert player.camera.view.block_level > 60
    assert len(player.seen()) > 100


def test_themes_remember_what_they_should():
    player = Driver(parse("2o5b3o$2o!"))
    for name in THEMES:
        player.do("set_theme", name=name)
        player.do("reset")
        first = player.seen()
        player.type("n")
        player.playback.is_running = True
        then = player.seen()
        player.playback.is_running = False
        live = player.pattern.cells().keys()
        assert (then.keys() - live == {(7, 0), (9, 0)}) if name == "trails" else live <= then.keys()
        if name == "age":
            assert then[8, 1] == NEWBORN < then[0, 0]
        if name == "random":
            assert len(set(then.values())) > 3
            assert then[0, 0] == first[0, 0]


@pytest.mark.parametrize(
    "start", [ACORN.advance(9).translate(10**25, -3), lifeloom.load("WireWorld clock")]
)
def test_a_link_holds_the_pattern_the_rule_and_the_view(start):
    player, other = Driver(start), Driver()
    player.do("pan", across=37, down=-20)
    player.type("- t")
    player.do("share")
    other.do("open_link", text=player.reply("link").details["text"])
    assert (other.pattern, other.pattern.generation) == (start, start.generation)
    assert other.theme == player.theme
    corner = start.bounds[:2]
    assert other.camera.view.pixel(*corner) == pytest.approx(
        player.camera.view.pixel(*corner), abs=0.5
    )


@pytest.mark.parametrize("extension", ["rle", "mc", "cells", "lif"])
def test_saving_and_opening(extension):
    player, other = Driver(ACORN.with_notes(name="a/../b")), Driver()
    player.do("save", format=extension)
    file = player.reply("file")
    other.do("open", data=gzip.compress(file.data))
    assert (file.details["name"], other.pattern) == (f"a-b.{extension}", ACORN)


def test_a_dropped_rule_file_serves_the_patterns_that_name_it():
    player = Driver()
    table = b"@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2"
    player.do("open", data=table)
    player.do("open", data=b"x = 1, y = 1, rule = Fade:T9,9\nA!")
    player.type("n")
    assert list(player.pattern.cells().values()) == [2]


def test_searching_the_library_while_typing():
    player = Driver()
    player.do("search", words="pentadec")
    card = player.reply("cards").details["cards"][0]
    assert (card["name"], card["facts"]) == ("pentadecathlon", "oscillator, p15")


def test_every_drawing_is_kept_with_its_origin(tmp_path):
    player = Driver(drawings=Drawings(tmp_path))
    player.drag((0, 0), (2, 0))
    blinker = player.pattern
    player.type("n")
    player.drag((4, 4))
    player.type("x")
    changed = player.pattern
    player.type("n x c a u")
    player.do("open_entry", name="pulsar")
    player.close()
    later = Driver(drawings=(drawings := Drawings(tmp_path)))
    found = {drawings.load(name).latest: name for name in drawings.names()}
    assert sorted(pattern.population for pattern in found) == [1, 4]
    later.do("open_drawing", name=found[changed])
    assert (later.pattern, later.pattern.generation) == (changed, 1)
    later.do("reset")
    assert later.pattern.cells() == blinker.cells()


def test_drawings_of_format_version_1_open():
    drawings = Drawings(Path(__file__).parent / "stored")
    drawing = drawings.load(*drawings.names())
    assert (drawing.origin, drawing.latest) == (GLIDER, GLIDER.advance(4).with_rule("HighLife"))


def test_a_drawing_that_cannot_be_kept_says_so(tmp_path):
    (tmp_path / "file").touch()
    player = Driver(drawings=Drawings(tmp_path / "file" / "drawings"))
    player.drag((0, 0))
    player.keep_now()
    (reply,) = player.take_replies()
    assert reply.details["text"] == "cannot keep the drawing: Not a directory"


def test_each_task_of_the_tour_can_be_done():
    player = Driver()
    for place, generation in enumerate([1, 0, 4, 20, 90, 200, 200]):
        player.do("tour", place=place)
        assert not player.status()["tour"]["done"]
        if place == 1:
            player.drag((-1, -1))
        if STOPS[place].switch:
            player.do("go_to", generation="500")
            assert not player.status()["tour"]["done"]
            player.do("tour_switch")
        player.do("go_to", generation=str(generation))
        assert player.status()["tour"]["done"]
    player.do("tour", place=len(STOPS))
    assert player.status()["tour"] is None


def test_the_showcase_goes_on_for_ever():
    assert scenes.showcase().advance(120) == scenes.showcase()


def test_reset_and_erasing_never_cost_a_drawing(tmp_path):
    player = Driver(drawings=(drawings := Drawings(tmp_path)))
    player.type("n")
    player.drag((0, 0), (9, 0))
    row = player.pattern
    player.type("n")
    player.drag((0, 5))
    more = player.pattern
    player.type("0")
    assert player.pattern == row
    player.type("ctrl+z ctrl+a delete")
    player.close()
    assert [drawings.load(name)[:2] for name in drawings.names()] == [(row, more)]


def test_a_resumed_drawing_is_one_file_until_two_windows_edit_it(tmp_path):
    def resumed():
        player = Driver(drawings=Drawings(tmp_path), resumes=True)
        player.begin_at_size()
        return player

    for x in range(3):
        (player := resumed()).drag((x, 0))
        player.close()
    assert len(Drawings(tmp_path).names()) == 1
    for y, player in enumerate([resumed(), resumed()], 1):
        player.drag((0, y))
        player.close()
    drawings = Drawings(tmp_path)
    assert {drawings.load(name).latest.bounds[3] for name in drawings.names()} == {2, 3}


def test_the_first_finger_of_a_pinch_leaves_no_trace(tmp_path):
    player = Driver(GLIDER, drawings=Drawings(tmp_path))
    player.type("m ctrl+z")
    player.at("press", 5, 5)
    player.do("cancel")
    player.close()
    assert (player.pattern, player.status()["can_redo"], list(tmp_path.iterdir())) == (
        GLIDER,
        True,
        [],
    )


def test_reset_on_a_new_board_centres_the_first_pattern():
    player = Driver(ACORN.translate(100, 100))
    player.type("n")
    player.do("set_board", edges="wrap", width=9, height=9)
    player.type("0")
    assert np.array_equal(player.pattern.to_numpy(), ACORN.to_numpy())


def test_undo_drops_the_selection():
    player = Driver(ACORN)
    player.type("ctrl+a y ctrl+z delete")
    assert player.pattern == ACORN
