"""Files, links and kept drawings, as a player opens and saves them."""

import gzip
from pathlib import Path

import pytest
from playing import Driver
from samples import ACORN, GLIDER

import lifeloom
from lifeloom.player.drawings import Drawings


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
