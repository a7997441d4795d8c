"""The named patterns."""

from collections import Counter

import pytest

import lifeloom
from lifeloom import LifeloomError, library

ENTRIES = library.entries()


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_every_fact_is_what_identify_finds(entry):
    pattern = lifeloom.load(entry.name)
    found = pattern.identify()
    assert (pattern.name, pattern.population, str(pattern.rule)) == (
        entry.name,
        entry.population,
        entry.rule,
    )
    assert (found.kind, found.period, found.speed, found.apgcode) == (
        entry.kind,
        entry.period,
        entry.speed,
        entry.apgcode,
    )
    assert entry.generation in (None, found.generation)


def test_what_it_holds():
    kinds = Counter(kind for entry in ENTRIES for kind in library.KINDS if entry.is_a(kind))
    assert len(ENTRIES) >= 500
    assert all(kinds[kind] >= 10 for kind in library.KINDS[:6])
    described = {entry.name for entry in ENTRIES if entry.description}
    assert described == {row["name"] for row in library._rows("featured.tsv")}
    assert len(described) >= 60


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("LWSS", "lightweight spaceship"),
        ("r_pentomino", "R-pentomino"),
        ("Koks Galaxy", "Kok's galaxy"),
        ("fishhook", "eater 1"),
    ],
)
def test_names_as_people_type_them(typed, name):
    assert lifeloom.load(typed).name == name


def test_a_file_wins_over_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "acorn").write_text("o!")
    assert lifeloom.load("acorn").population == 1


@pytest.mark.parametrize("path", ["./acorn", "acorn/", "a/corn", "aco.rn", "/acorn"])
def test_a_missing_file_is_not_taken_for_a_name(path):
    with pytest.raises(LifeloomError, match="cannot read"):
        lifeloom.load(path)


def test_did_you_mean():
    with pytest.raises(
        LifeloomError, match=r"no file or library pattern called 'acron'\. Did you mean 'acorn'"
    ):
        lifeloom.load("acron")


def test_search():
    def found(*words, **facts):
        return [entry.name for entry in library.search(*words, **facts)]

    assert found("glider guns")[0] == "Gosper glider gun"
    assert found("p15 oscillator")[0] == "pentadecathlon"
    assert {"acorn", "diehard"} <= set(found(kind="methuselah"))
    assert found(speed="c/7", period=7) == ["loafer", "lobster", "Morley glider"]
    assert found(speed="c/7 orthogonal") == ["loafer"]
    assert found(speed="2C/4") == found(speed="c/2") != []
    assert found("!!!") == []
    with pytest.raises(LifeloomError, match="no kind"):
        library.search(kind="ship")


def test_the_gates_compute():
    def passes(pattern, window):
        return bool(pattern.advance(3000)[window])

    gates, south_west, south_east = (
        lifeloom.load("AND gate"),
        (slice(-200, 0), slice(100, 300)),
        (slice(300, 400), slice(200, 400)),
    )
    left, upper, lower = gates[:40, :], gates[40:, :30], gates[40:, 30:]
    assert left | upper | lower == gates
    assert [passes(p, south_west) for p in (left, left | upper, left | lower, gates)] == [
        False,
        False,
        False,
        True,
    ]
    inverter = lifeloom.load("NOT gate")
    assert [passes(p, south_east) for p in (inverter, inverter[:40, :])] == [False, True]
