"""The player, driven as a screen drives it and judged by its cells."""

import json
import math

import numpy as np
import pytest
from playing import EMPTY, Driver
from samples import ACORN, GLIDER, R_PENTOMINO, soup

import lifeloom
from lifeloom import Pattern, parse
from lifeloom.box import Box
from lifeloom.cells import Bitmap
from lifeloom.picture.frame import BORN, DIES, STAYS
from lifeloom.picture.themes import NEWBORN, THEMES
from lifeloom.player import keys, scenes
from lifeloom.player.pieces import with_cells
from lifeloom.player.tour import STOPS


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
        ("open_link", {"text": "pattern=H4sIAAAA"}, "cut short"),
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
