"""identify, objects and find, against known facts and against simply running the pattern."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from samples import ACORN, DIEHARD, FAMILIES, GLIDER, R_PENTOMINO, soup

from lifeloom import LifeloomError, Pattern, Rule, classify, load, parse, random_rule
from lifeloom.analysis.symmetry import symmetries

# The objects that apgsearch 5.39 found in 100,000 soups.
CODES = (Path(__file__).parent / "apgcodes.txt").read_text().split()
BLOCK, BLINKER, GUN = load("block"), parse("3o!"), load("Gosper glider gun")


def names(things):
    return Counter(
        {t.name: t.count for t in things} if isinstance(things, tuple) else [t.name for t in things]
    )


@pytest.mark.parametrize("code", CODES)
def test_apgsearch_s_objects_identify_as_themselves(code, random):
    pattern = load(code).rotate(int(random.integers(4))).flip().advance(int(random.integers(1, 99)))
    assert pattern.identify().apgcode == code
    assert [each.apgcode for each in pattern.objects()] == [code]


@pytest.mark.parametrize(
    ("pattern", "facts"),
    [
        (BLOCK - BLOCK, {"kind": "empty", "apgcode": "xs0_0"}),
        (BLOCK, {"kind": "still life", "name": "block", "period": 1, "heat": 0, "stator": 4}),
        (
            BLINKER,
            {
                "kind": "oscillator",
                "period": 2,
                "mod": 1,
                "heat": 4,
                "volatility": 0.8,
                "rotor": 4,
                "stator": 1,
            },
        ),
        (
            GLIDER,
            {
                "kind": "spaceship",
                "name": "glider",
                "period": 4,
                "mod": 2,
                "heat": 4,
                "displacement": (1, 1),
                "speed": "c/4 diagonal",
            },
        ),
        (
            load("pentadecathlon"),
            {
                "apgcode": "xp15_4r4z4r4",
                "population_range": (12, 40),
                "heat": 22.4,
                "volatility": 1,
            },
        ),
        (load("HWSS"), {"apgcode": "xq4_27deee6", "speed": "c/2 orthogonal", "mod": 2}),
        (load("Sir Robin"), {"speed": "(2,1)c/6"}),
        (load("weekender"), {"speed": "2c/7 orthogonal"}),
        (load("60P312"), {"kind": "oscillator", "period": 312}),
        (BLOCK | BLOCK.translate(50, 0), {"apgcode": "xs8_33yzy533"}),
        (BLOCK | BLINKER.translate(2**70, 0), {"kind": "oscillator", "apgcode": "ov_p2"}),
        (DIEHARD, {"kind": "dies", "generation": 130, "name": "diehard"}),
        (ACORN.rotate().advance(6), {"kind": "settles", "generation": 5200}),
        (ACORN.advance(10**30), {"kind": "settles", "generation": 0}),
        (
            GUN.flip(),
            {
                "kind": "gun",
                "proven": True,
                "period": 30,
                "rate": 5 / 30,
                "name": "Gosper glider gun",
            },
        ),
        (
            load("infinite growth"),
            {"kind": "puffer", "proven": True, "period": 288, "speed": "c/12 diagonal"},
        ),
        (load("spacefiller"), {"kind": "grows", "proven": False}),
        (GLIDER.with_rule("LifeHistory"), {"name": "glider"}),
        (GLIDER.with_rule("B3/S23:T9,9"), {"kind": "spaceship", "period": 4}),
        (GLIDER.with_rule("B3/S23:P12,12"), {"kind": "settles", "period": 1}),
        (GLIDER.with_rule("B3/S23:K12,12"), {"kind": "oscillator", "period": 96}),
        (parse("4o!", "B3/S23:T4,9"), {"kind": "settles"}),
        (load("Brian's Brain glider"), {"speed": "c orthogonal", "heat": 6}),
    ],
    ids=range(23),
)
def test_known_facts(pattern, facts):
    found = pattern.identify()
    assert {key: getattr(found, key) for key in facts} == facts


def test_what_the_r_pentomino_leaves():
    assert str(R_PENTOMINO.identify()) == (
        "R-pentomino: it settles at generation 1,103, leaving 8 blocks, 6 gliders, 4 beehives, "
        "4 blinkers, a boat, a loaf and a ship."
    )
    assert str(R_PENTOMINO.identify(500)) == "R-pentomino: undecided after 500 generations."


def test_a_distant_collision_is_not_missed():
    doomed = GLIDER | BLOCK.translate(5000, 5001)
    assert doomed.identify(10_000).kind == "undecided"
    assert doomed.identify().generation > 19_900
    assert (GLIDER | BLOCK.translate(5000, 5020)).identify().generation == 0
    assert (GLIDER | GLIDER.flip().translate(10**6, 0)).identify().kind == "undecided"


def test_a_gun_whose_stream_will_hit_something_is_only_a_guess():
    x, y = max(GUN.advance(300).cells(), key=sum)
    assert not (GUN | BLOCK.translate(x + 10**6, y + 10**6)).identify().proven
    assert (GUN | BLOCK.translate(x + 10**6, y + 10**6 + 40)).identify().kind == "gun"
    assert not (GUN | GUN.flip().translate(10**6, 0)).identify().proven


@pytest.mark.parametrize("seed", range(40))
def test_a_soup_s_fate_is_what_running_it_shows(seed, random):
    pattern = soup(random, random.choice(["B3/S23", "B36/S23", "B2-a/S12", "B3/S2-i34q"]), 12, 12)
    found = pattern.identify()
    far = pattern.advance(10**9).objects()
    assert {t.apgcode: t.count for t in found.objects} == Counter(each.apgcode for each in far)
    if found.kind == "settles":
        # From that generation, and not before, each object just carries on.
        for start, is_settled in (found.generation, True), (found.generation - 1, False):
            now, later = pattern.advance(start), pattern.advance(start + 12 * found.period)
            moved = {
                (
                    x + each.displacement[0] * 12 * found.period // each.period,
                    y + each.displacement[1] * 12 * found.period // each.period,
                )
                for each in now.objects()
                if each.period
                for x, y in each.cells()
            }
            assert (moved == set(later.cells()) and len(moved) == now.population) == is_settled


@pytest.mark.parametrize("family", FAMILIES)
def test_claims_hold_in_every_family(family, random):
    pattern = soup(random, FAMILIES[family](random), 4, 4)
    found = pattern.identify(300)
    if found.mod:
        assert pattern.advance(found.period) == pattern.translate(*found.displacement)
    elif found.kind == "dies":
        assert [bool(pattern.advance(found.generation - n)) for n in (1, 0)] == [True, False]
    else:
        assert found.proven == (found.kind not in ("undecided", "grows"))
    late = pattern.advance(20)
    if family != "history":
        assert {
            cell: s for each in late.objects() for cell, s in each.cells().items()
        } == late.cells()


def test_a_range_too_wide_for_a_circuit():
    square = Pattern.from_numpy(np.ones((3, 3), int), "R20,C0,M1,S9..9,B100..100,NM")
    assert square.identify().apgcode == "xs9_777"


def test_the_apgcode_respects_the_rule_s_symmetry():
    counts = {"Life": 8, "B2/S34H": 12, "B2-a/S12": 8, "W30": 1, "W90": 2, "Bugs": 8, "B03/S2V": 8}
    assert {rule: len(symmetries(Rule(rule).transition)) for rule in counts} == counts
    drifter = load("MAP drifter")
    assert drifter.identify().apgcode != drifter.rotate().identify().apgcode
    spinner = load("hexagonal spinner")
    turned = Pattern.from_cells([(x - y, x) for x, y in spinner.cells()], spinner.rule)
    assert turned.identify().apgcode == spinner.identify().apgcode


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("traffic light", {"blinker": 4}),
        ("bi-block", {"block": 2}),
        ("honey farm", {"beehive": 4}),
        ("4 boats", {"4 boats": 1}),
        *(
            (name, {name: 1})
            for name in (
                "ship-tie",
                "pulsar",
                "aircraft carrier",
                "block on table",
                "beacon",
                "queen bee shuttle",
                "Schick engine",
            )
        ),
    ],
)
def test_what_is_one_object(name, parts):
    for generations in range(30):
        assert names(load(name).advance(generations).objects()) == parts


def test_objects_have_places_and_activity_is_reported():
    pattern = (GLIDER | BLOCK.translate(3, 40) | R_PENTOMINO.translate(90, 9)).translate(10**30, 0)
    assert [(each.kind, each.name, each.bounds, each.population) for each in pattern.objects()] == [
        ("spaceship", "glider", (10**30, 0, 3, 3), 5),
        ("active", None, (10**30 + 90, 9, 3, 3), 5),
        ("still life", "block", (10**30 + 3, 40, 2, 2), 4),
    ]


def test_the_ash_of_a_large_soup(random):
    ash = soup(random, width=300, height=300).advance(10**6)
    objects = ash.objects()
    assert sum(each.population for each in objects) == ash.population
    assert all(each.apgcode for each in objects)
    assert names(objects)["beehive"] == len(ash.find(load("beehive"))) > 50


def test_find():
    boat = load("boat")
    field = (
        boat
        | boat.rotate().translate(9, 0)
        | load("ship").translate(20, 0)
        | boat.translate(2**80, 0)
    )
    assert [match[:2] for match in field.find(boat)] == [(0, 0), (7, 0), (2**80, 0)]
    assert len(field.find(boat, isolated=False)) == 5
    for match in (GLIDER.flip().rotate(3) | GLIDER.rotate().translate(50, 0)).find(GLIDER):
        turned = (GLIDER.flip() if match.flipped else GLIDER).rotate(match.quarter_turns)
        assert turned.translate(50 * (match.x > 9), 0).bounds == match[:4]
    assert (BLOCK - BLOCK).find(boat) == []
    with pytest.raises(LifeloomError, match="from 1 to"):
        boat.find(BLOCK - BLOCK)


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        ("B/S", "uniform"),
        ("Flock", "periodic"),
        ("Maze", "periodic, explosive"),
        ("Seeds", "chaotic, explosive"),
        ("Replicator", "chaotic, explosive"),
        ("Life", "complex"),
        ("Day & Night:T8", "complex"),
        ("Bugs", "complex"),
    ],
)
def test_classes(rule, verdict):
    assert str(classify(rule)) == verdict
    assert classify(rule, seed=3) == classify(rule, seed=3)


def test_random_rules(random):
    assert random_rule(7) == random_rule(7) != random_rule(8)
    seed = soup(random, width=32, height=32)
    plain, lively = (
        [
            seed.with_rule(random_rule(n, is_lively)).advance(60, engine="board").population
            for n in range(15)
        ]
        for is_lively in (False, True)
    )
    assert max(plain) > 8 * seed.population
    assert all(0 < count < 6 * seed.population for count in lively)


@pytest.mark.parametrize("name", ["block", "blinker", "glider", "LWSS"])
@pytest.mark.parametrize("grid", ["T20,20", "T0,8", "T8000,8000"])
def test_a_seam_changes_nothing(name, grid):
    for shift in 9, 3999:
        pattern = load(name).advance(shift)
        assert (
            pattern.with_rule(f"B3/S23:{grid}").translate(shift, shift).identify()
            == pattern.identify()
        )


@pytest.mark.parametrize("seed", range(6))
def test_what_a_torus_leaves_does_not_depend_on_its_seam(seed, random):
    pattern = soup(random, "B3/S23:T40,30")
    found = pattern.identify()
    assert found.kind == "settles"
    assert all(each.apgcode for each in found.objects)
    assert pattern.translate(13, 7).identify() == found


def test_what_only_an_edge_keeps_has_no_code():
    band = parse("4o!", "B3/S23:T4,9").identify()
    assert [each.kind for each in band.objects] == ["edge"]
    bouncing = GLIDER.with_rule("B3/S23:K12,12").identify()
    assert (bouncing.apgcode, bouncing.mod) == (None, None)


def test_parts_that_depend_on_each_other_are_not_listed():
    assert load("relay").identify().objects == ()
    assert names(load("bi-block").identify().objects) == {"block": 2}


def test_a_short_limit_still_knows_an_oscillator():
    assert load("pulsar").identify(1).kind == "oscillator"


def test_find_ignores_a_history_s_trails():
    assert len(R_PENTOMINO.with_rule("LifeHistory").advance(1103).find(BLOCK)) == 8


def test_classes_of_other_families():
    assert classify("WireWorld").late_activity > 0
    with pytest.raises(LifeloomError, match="one-dimensional"):
        classify("W110")
