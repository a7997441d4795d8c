"""Readers against files with known readings, and every writer against its reader."""

import gzip
import json
import os
import re
import sys
from pathlib import Path

import pytest
from samples import ACORN, GLIDER, soup

import lifeloom
from lifeloom import LifeloomError, Pattern, limits, parse
from lifeloom.formats import files, rle_writer, runs

FOLDER = Path(__file__).parent / "cases"
CASES = {case["file"]: case for case in json.loads(FOLDER.with_suffix(".json").read_text())}
READABLE = [name for name, case in CASES.items() if "error" not in case["expect"]]
CAUSES = {
    "bad-empty.rle": "file is empty",
    "bad-comments-only.rle": "no pattern data",
    "bad-binary.rle": "not a recognised pattern format",
    "bad-web-page.rle": "not a recognised pattern format",
    "bad-truncated.rle": "line 2: .*truncated.*count with no symbol",
    "bad-rule-digit.rle": "line 1: invalid rule.*count 9 exceeds the neighbourhood",
    "bad-rule-letter.rle": "line 1: invalid rule.*letter a is not valid after 1",
    "bad-rule-unknown.rle": "line 1: unknown rule 'NoSuchRuleAnywhere'",
    "bad-grid.rle": "line 1: .*bounded grid.*two shifts",
    "bad-state.rle": "line 2: state 4 is out of range for the rule",
    "bad-mc-short-node.mc": "line 4: a node line needs five numbers",
    "bad-life106.lif": "line 4: not an x y pair",
    "bad-apg-growth.txt": "does not encode a pattern",
}


def everything(pattern):
    return (
        pattern.cells(),
        pattern.rule,
        pattern.generation,
        pattern.name,
        pattern.author,
        pattern.comments,
    )


@pytest.mark.parametrize("name", READABLE)
def test_readable_cases(name):
    pattern, expected, also = (
        lifeloom.load(FOLDER / name),
        CASES[name]["expect"],
        CASES[name].get("also", {}),
    )
    x, y, width, height = pattern.bounds or (0, 0, 0, 0)
    cells = sorted([cx - x, cy - y, state] for (cx, cy), state in pattern.cells().items())
    assert {
        "rule": str(pattern.rule),
        "population": pattern.population,
        "width": width,
        "height": height,
        "cells": cells,
    } == expected
    facts = {
        "name": pattern.name,
        "generation": str(pattern.generation),
        "top_left": [x, y],
        "on_cells": sum(s % 2 for *_, s in cells),
    }
    assert {key: facts[key] for key in also} == also


@pytest.mark.parametrize("name", sorted(set(CASES) - set(READABLE)))
def test_broken_cases(name):
    with pytest.raises(LifeloomError, match=f"{re.escape(name)}: .*{CAUSES[name]}"):
        lifeloom.load(FOLDER / name)


@pytest.mark.parametrize("name", [name for name in READABLE if not name.endswith(".gz")])
def test_files_as_people_save_them(name, tmp_path):
    expected = lifeloom.load(FOLDER / name)
    lines = (FOLDER / name).read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    (folder := tmp_path / "Mes motifs [é] & 100%").mkdir()
    for data in (
        b"\r\n".join(lines),
        b"\r".join(lines) + b"\r",
        b"\xef\xbb\xbf" + b"\n".join(lines) + b"\n\n\n",
        b" \t\n".join(lines) + b" ",
        b"\n".join(b"  " + line for line in lines),
        b"\n".join(b"\xc2\xa0" + line for line in lines),
        b"\n\n" + b"\n".join(lines),
        gzip.compress(b"\n".join(lines)),
    ):
        (folder / "A.TXT").write_bytes(data)
        assert everything(lifeloom.load(folder / "A.TXT")) == everything(expected), data


@pytest.mark.parametrize("extension", ["rle", "mc", "cells", "lif", "RLE.GZ", "mc.gz"])
@pytest.mark.parametrize(
    "rule",
    [
        "B3/S23",
        "B2-a/S12",
        "B36/S23:T150,141",
        "B03/S23:K0150*,160",
        "B3/S23:T0,200",
        "345/2/4",
        "2/13/256",
    ],
)
def test_round_trips(extension, rule, random, tmp_path):
    two_state_only = extension in ("cells", "lif")
    pattern = soup(
        random, "B3/S23" if two_state_only else rule.split(":")[0], *random.integers(1, 140, 2)
    )
    pattern = (
        pattern.translate(*random.integers(-300, 300, 2))
        .with_rule(rule)
        .advance(0 if two_state_only and "B" not in rule else 3)
    )
    comments = [
        "Rule: none",
        "Name: other",
        "",
        "  #x = 3, y = 3! [[ ZOOM 4 ]]",
        "Position: 1, 2",
        "@RULE x",
        "XRLE Gen=5",
        "ünï",
    ]
    pattern = pattern.with_notes(name="Sample", author="A. Nother", comments=comments)
    pattern.save(tmp_path / f"a.{extension}")
    assert everything(lifeloom.load(tmp_path / f"a.{extension}")) == everything(pattern)
    assert (tmp_path / f"a.{extension}").read_bytes().startswith(
        b"\x1f\x8b"
    ) == extension.lower().endswith("gz")


@pytest.mark.parametrize("extension", ["rle", "mc", "cells", "lif"])
def test_round_trips_of_the_empty_and_the_distant(extension):
    for pattern in GLIDER - GLIDER, GLIDER.advance(2**100), GLIDER.translate(-(10**5000), 2**63):
        assert everything(parse(pattern.to_text(extension))) == everything(pattern)


@pytest.mark.parametrize("extension", ["rle", "mc", "lif"])
def test_round_trips_of_the_widely_spread(extension):
    pattern = ACORN.advance(10**18)
    assert parse(pattern.to_text(extension)).cells() == pattern.cells()


@pytest.mark.parametrize("rule", ["B3/S23", "2/13/256"])
def test_rle_in_many_pieces(rule, random, monkeypatch):
    monkeypatch.setattr(runs, "_BYTES_A_CALL", 7)
    monkeypatch.setattr(rle_writer, "_BUFFER_BYTES", 400)
    pattern = soup(random, rule, 300, 100) | Pattern.from_numpy([[1] * 5000], rule).translate(
        -31, -9
    )
    text = pattern.to_text()
    assert max(map(len, text.splitlines())) <= 70
    assert parse(text) == pattern


def test_the_text_of_each_format():
    glider = GLIDER.with_notes(name="Glider", comments="Small.")
    assert glider.to_text() == "#N Glider\n#C Small.\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    assert glider.advance(4).to_text().startswith("#CXRLE Pos=1,1 Gen=4\n")
    assert glider.to_text("cells") == "!Name: Glider\n!Small.\n.O.\n..O\nOOO\n"
    assert GLIDER.to_text("lif") == "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n"


@pytest.mark.parametrize("extension", ["rle", "mc", "cells", "lif"])
def test_line_ends_in_notes_cannot_add_cells(extension):
    pattern = GLIDER.with_notes(name="a\n3o!", comments=["b\r5 5", "c\nOOO"])
    assert parse(pattern.to_text(extension)) == GLIDER


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("1\n2o!", {(x, 0): 1 for x in range(12)}),
        ("x = 3, y = 1\nxyz!", {(0, 0): 1, (1, 0): 1, (2, 0): 1}),
        ("x = 2, y = 1, rule = /2/256\nxAyO!", {(0, 0): 217, (1, 0): 255}),
        ("#P 5 5\nx = 1, y = 1\no!", {(0, 0): 1}),
        ("x = 2, y = 2, rule = B3/S23:T10,10\no!", {(-1, -1): 1}),
        ("x = 0, y = 0, rule = B3/S23:T10,10\no!", {(-5, -5): 1}),
        ("x = 0, y = 0, rule = B3/S23:P2,2\n3o!", {(-1, -1): 1, (0, -1): 1}),
        ("#P 1 2\n.*\n\n.\n*", {(2, 2): 1, (1, 4): 1}),
        ("! dblife\n3.2O", {(3, 0): 1, (4, 0): 1}),
        ("* *\n *", {(0, 0): 1, (2, 0): 1, (1, 1): 1}),
        ("#MCell 4\n#L AC", {(0, 0): 1, (1, 0): 1}),
        ("xs3_1y01zw1", {(0, 0): 1, (5, 0): 1, (2, 5): 1}),
        ("xs0_0", {}),
        ("x = 2, y = 2, rule = B3/S23 o$bo!", {(0, 0): 1, (1, 1): 1}),
        ("x = 2, y = 2 o$\nbo!", {(0, 0): 1, (1, 1): 1}),
        ("#rotated\n#CXRLE Pos=1,1\n#CXRLE Gen=5\no!", {(1, 1): 1}),
        ("#P 0 0\n..A!", {(2, 0): 1}),
        ("#Life 1.05\n*\n\x1a", {(0, 0): 1}),
        ("[M2]\n.*$", {(-3, -3): 1}),
        ("[M2]\n1 0 0 0 1\n2 1 0 0 0", {(-1, 0): 1}),
    ],
)
def test_corners_of_the_formats(text, cells):
    assert parse(text).cells() == cells


def test_an_apgcode_is_a_source():
    assert lifeloom.load("xs4_33") == parse("2o$2o!")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 3, y = 3\nbo$\r\n2b?$3o!", r"line 3: unexpected '\?'"),
        ("x = 3, y = 3\nbo$2bo", "only 2 of its 3 rows"),
        ("x = 3, y = 3\n", "no pattern data"),
        ("x = 3\n3o!", "line 1: the header"),
        ("#CXRLE Gen=-1\no!", "line 1: Gen must be 0 or more"),
        ("#CXRLE Gen=" + "9" * 20_000 + "\no!", "limit"),
        ("100000000000000o!", "limit"),
        ("9" * 30 + "bo!", "limit"),
        ("1000000000000000000$" * 20 + "o!", "limit"),
        ("[M2]\n*$\n5 1 0 0 0", "line 3: a node's children"),
        ("[M2]\n*$\n4 2 0 0 0", "line 3: a node's children"),
        ("[M2]\n*********$", "line 2: a leaf has more"),
        ("[M2]\n1 2 0 0 0", "line 2: a state is out of range"),
        ("[M2]\n200000 0 0 0 0", "limit"),
        ("[M2]\n*$\n1 1 0 0 0", "mixes"),
        ("!c\n.O\n.?", "line 3: unexpected"),
        ("#Life 1.05\n#P 0 0\n*?", "line 3: a row"),
        ("#MCell\n#GAME Margolus\n#L A", "line 2: the MCell game"),
        ("xs4_3y", "incomplete"),
        ("hello", "not a recognised"),
        (b"PK\x03\x04\n", "zip archive"),
        (gzip.compress(b"3o!" * 100)[:-9], "cut off"),
    ],
    ids=range(22),
)
def test_bad_text(text, message):
    with pytest.raises(LifeloomError, match=message):
        parse(text)


@pytest.mark.parametrize("blank", ["\x1d", "\u2003", "\u3000 "])
@pytest.mark.parametrize("text", ["#Life 1.05\n#P 0 0\n***\n{}\n", "#Life 1.06\n0 0\n{}\n1 0\n2 0"])
def test_a_line_of_unusual_blanks_is_blank(text, blank):
    assert parse(text.format(blank)) == parse("3o!")


@pytest.mark.parametrize("kind", ["rle", "mc"])
def test_only_cells_outside_a_grid_are_warned_of(kind, caplog):
    text = GLIDER.with_rule("B3/S23:T20,20").to_text(kind)
    assert (parse(text).population, caplog.messages) == (5, [])
    assert parse(text.replace("T20,20", "T3,3")).population < 5
    assert "outside the grid" in caplog.text


def test_a_gzip_bomb(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(LifeloomError, match="limit"):
        parse(gzip.compress(b" " * 2000))
    monkeypatch.setattr(files, "_TRUSTED_BYTES", 100)
    assert parse(gzip.compress(b" " * 900 + b"3o!")).population == 3


@pytest.mark.parametrize(
    ("name", "pattern", "message"),
    [
        ("a.cells", Pattern.from_numpy([[2]], "/2/3"), "states above 1"),
        ("a.lif", Pattern.from_numpy([[2]], "/2/3"), "states above 1"),
        ("a.cells", GLIDER | GLIDER.translate(10**6, 10**6), "limit"),
        ("a.rle", GLIDER | GLIDER.translate(10**30, 0), "limit"),
        ("a.png", GLIDER, "cannot write the format 'png'"),
    ],
)
def test_a_refused_save_harms_nothing(name, pattern, message, tmp_path):
    (tmp_path / name).write_text("precious")
    with pytest.raises(LifeloomError, match=message):
        pattern.save(tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "precious")]


def test_a_failing_disk_harms_nothing(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.rle").write_text("precious")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(LifeloomError, match="No space left"):
        GLIDER.save(tmp_path / "a.rle")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and links")
def test_saving_keeps_links_and_modes(tmp_path):
    (real := tmp_path / "real.rle").touch(0o600)
    (tmp_path / "link.rle").symlink_to(real)
    GLIDER.save(tmp_path / "link.rle")
    assert (lifeloom.load(real), real.stat().st_mode & 0o777) == (GLIDER, 0o600)


@pytest.mark.parametrize(
    ("written", "rule"),
    [
        ("B3/S23 4", "B3/S23"),
        ("B36/S23, h = 0", "B36/S23"),
        ("B36/S23 glider", "B36/S23"),
        ("B36 / S23 : T64, 32", "B36/S23:T64,32"),
        ("B36 S23", "B36/S23"),
        ("R2, C0, S6-9, B7-8", "R2,C0,S6-9,B7-8"),
        ("Day & Night", "B3678/S34678"),
        ("Life without Death:T8,8", "B3/S012345678:T8,8"),
        ("", "B3/S23"),
    ],
)
def test_where_a_header_s_rule_ends(written, rule):
    assert str(parse(f"x = 1, y = 1, rule = {written}\no!").rule) == rule


def test_a_given_rule_stands_in_for_an_unknown_one():
    assert parse("x = 3, y = 3, rule = LifeSuper\n.A$2.A$3A!", "Life") == GLIDER
