"""Spaceships that the tiles engine flies by arithmetic, against engines that do no such thing."""

import pytest
from samples import ACORN, GLIDER, R_PENTOMINO, soup

from lifeloom import LifeloomError, parse
from lifeloom.engines import tiles

BLOCK = parse("2o$2o!")
EASTWARD = parse("o2bo$4bo$o3bo$b4o!")  # a lightweight spaceship


@pytest.fixture
def flights(monkeypatch):
    """Look for ships after every few passes, and list the size of each flock that is recalled."""
    for name in "_VISITS_A_TILE_LOOKED_AT", "_MOST_DOUBLINGS", "_LEAST_FLIGHT":
        monkeypatch.setattr(tiles, name, 0)
    monkeypatch.setattr(tiles, "_VISITS_A_LOOK", 40)
    recalled, recall = [], tiles.Tiles._recall
    monkeypatch.setattr(
        tiles.Tiles,
        "_recall",
        lambda self: recalled.append(len(self._flock.convoys)) or recall(self),
    )
    return recalled


def flown(pattern, steps, judge="hashlife", **options):
    """Returns the most convoys that were in flight."""
    engine, most = pattern.start(engine="tiles", **options), 0
    for step in steps:
        engine.advance(step)
        expected, result = pattern.advance(step, engine=judge), pattern.as_of(engine)
        assert result.cells() == expected.cells()
        assert (result.population, result.bounds) == (expected.population, expected.bounds)
        pattern, most = expected, max(most, len(engine._flock.convoys))
    return most


def test_a_glider_that_leaves(flights):
    pattern = (BLOCK | GLIDER.translate(150, 150)).translate(-(10**30), 7)
    assert flown(pattern, [100, 4, 1, 2, 200, 3], "reference") == 1
    assert flights == [1, 1]  # for the passes that are short


def test_a_look_that_is_due_at_a_short_pass():
    engine = R_PENTOMINO.start(engine="tiles")
    engine.advance(2000)
    engine._visits = 10**9
    engine.advance(2049)
    assert R_PENTOMINO.as_of(engine) == R_PENTOMINO.advance(4049, engine="hashlife")


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("rule", ["B3/S23", "B34c/S23", "B013468/S23", "3458/37/4"])
def test_ships_from_soups(rule, threads, flights, random, monkeypatch):
    monkeypatch.setattr(tiles, "_WORK_A_THREAD", 11)
    counts = (
        flown(soup(random, rule, 30, 30), [800, 401, 600], threads=threads) for _ in range(50)
    )
    assert any(count > 1 for count in counts)


@pytest.mark.parametrize("seed", range(12))
def test_ships_that_chase_and_cross(seed, flights, random):
    pattern = BLOCK
    for _ in range(14):
        ship = (GLIDER, GLIDER.flip(), EASTWARD)[random.integers(3)].advance(random.integers(4))
        pattern |= ship.translate(*random.integers(0, 260, 2) + 90).rotate(random.integers(2))
    assert flown(pattern, [200, 1000, 2000]) >= 1


@pytest.mark.parametrize("lane", range(0, 24, 3))
def test_a_ship_that_has_left_is_caught_up_with(lane, flights):
    """The faster one is still among the still lifes when the glider is taken."""
    glider, chaser = GLIDER.translate(150, 0), EASTWARD.translate(-350, 495 + lane)
    pattern = BLOCK.translate(-900, 900) | BLOCK.translate(0, -100) | glider | chaser
    assert flown(pattern, [200, 4000]) >= 1
    assert flights


def test_growth_at_the_speed_of_light_recalls_the_flock(flights):
    """A long line's ends burn outwards for as long as it lasts."""
    pattern = parse("900o!") | GLIDER.translate(450, 160)
    assert flown(pattern, [8, 24, 24, 800]) >= 1
    assert flights


def test_once_all_else_sleeps_time_costs_nothing():
    assert ACORN.advance(2**50, engine="tiles") == ACORN.advance(2**50, engine="hashlife")
    engine = ACORN.start(engine="tiles")
    with pytest.raises(LifeloomError, match="2\\^60 cells across"):
        engine.advance(2**70)
    assert ACORN.as_of(engine) == ACORN.advance(engine.generation, engine="hashlife")


def test_auto_takes_over_before_ships_fly_too_far(random):
    pattern = soup(random, width=128, height=128)
    engine = pattern.start()
    for step in 20_000, 2**61, 1, 2**70, 3:
        engine.advance(step)
    assert pattern.as_of(engine) == pattern.advance(engine.generation, engine="hashlife")
