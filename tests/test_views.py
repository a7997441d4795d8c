"""What a player stands on: editing cells, sampling them, views and overlays."""

import math

import numpy as np
import pytest
from samples import ACORN, FAMILIES, GLIDER, GRIDS, on_grid, soup

from lifeloom import Pattern, Rule
from lifeloom.box import Box
from lifeloom.cells import Bitmap, Tree, density, editing
from lifeloom.picture.outlook import Outlook
from lifeloom.picture.view import View
from lifeloom.player.pieces import cells_of, with_cells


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
