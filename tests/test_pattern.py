"""Pattern as a value. Python's dicts are the model for its cells."""

import copy
import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest
from samples import ACORN, GLIDER, soup, states

import lifeloom
from lifeloom import LifeloomError, Pattern, parse
from lifeloom.cells import Bitmap, Mosaic, Tree, algebra, tree


@pytest.fixture(autouse=True, params=["as they are", "as if huge"])
def _sizes(request, monkeypatch):
    """Small patterns take short cuts, so each test is also run without them."""
    if request.param == "as if huge":
        monkeypatch.setattr(algebra, "_listed", lambda cells: None)
        monkeypatch.setattr(algebra, "_SMALL_WINDOW", 0)
        monkeypatch.setattr(tree, "_SMALL_LEVEL", 0)
        monkeypatch.setattr(tree, "_WALKED_LEVELS", 1)


def forms(pattern):
    """The same value, stored in each way."""
    cells, box = pattern._cells, pattern.bounds
    stores = (
        Tree.of(cells),
        Mosaic.from_map(pattern.cells(), cells.planes),
        Bitmap.of(cells, box.grown(37)),
    )
    return [pattern._with(store) for store in stores]


def scattered(random, rule="345/2/4"):
    width, height = random.integers(1, 150, 2)
    return soup(random, rule, width, height).translate(*random.integers(-80, 20, 2))


def full_square(level):
    lines = [
        "[M2]",
        "********$" * 8,
        *(f"{k} {k - 3} {k - 3} {k - 3} {k - 3}" for k in range(4, level + 1)),
    ]
    return parse("\n".join(lines))


def test_the_basics():
    assert GLIDER.cells() == {(1, 0): 1, (2, 1): 1, (0, 2): 1, (1, 2): 1, (2, 2): 1}
    assert (GLIDER.population, GLIDER.bounds, GLIDER.generation, str(GLIDER.rule)) == (
        5,
        (0, 0, 3, 3),
        0,
        "B3/S23",
    )
    assert str(GLIDER) == ".O.\n..O\nOOO"
    assert repr(GLIDER) == "<Pattern: 5 cells in 3x3, B3/S23, generation 0>"
    assert str(Pattern.from_numpy([[1, 0, 3]], "345/2/4")) == "A.C"
    assert GLIDER.to_numpy().tolist() == [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    assert GLIDER.to_numpy((-1, 2, 3, 2)).tolist() == [[0, 1, 1], [0, 0, 0]]
    assert (GLIDER[1, 0], GLIDER[0, 1], (2, 1) in GLIDER, (9, 9) in GLIDER) == (1, 0, True, False)


def test_the_empty_pattern():
    for empty in Pattern.from_cells([]), Pattern.from_numpy(np.zeros((0, 4), int)), GLIDER - GLIDER:
        assert (empty.population, empty.bounds, empty.cells(), str(empty), bool(empty)) == (
            0,
            None,
            {},
            "",
            False,
        )
        assert empty.to_numpy().shape == (0, 0)
        assert empty.advance(10**20).generation == 10**20
        assert empty.rotate() == empty[0:3, :] == pickle.loads(pickle.dumps(empty)) == empty
        assert empty | GLIDER == GLIDER


def test_it_is_immutable():
    array = np.ones((3, 3), np.uint8)
    pattern = Pattern.from_numpy(array)
    array[:] = pattern.to_numpy()[:] = 0
    assert pattern.population == 9
    for name in "generation", "population", "rule", "anything":
        with pytest.raises(AttributeError):
            setattr(pattern, name, 1)


@pytest.mark.parametrize("seed", range(5))
def test_the_form_does_not_show(seed, random):
    pattern = scattered(random)
    window = *random.integers(-90, 40, 2), *random.integers(0, 120, 2)
    for other in forms(pattern):
        assert other == pattern
        assert hash(other) == hash(pattern)
        assert (other.cells(), other.bounds, other.population) == (
            pattern.cells(),
            pattern.bounds,
            pattern.population,
        )
        assert np.array_equal(other.to_numpy(window), pattern.to_numpy(window))
        assert pickle.dumps(other) == pickle.dumps(pattern)


def test_equality_is_of_cells_places_and_rule():
    blinker = parse("3o!")
    assert blinker == blinker.advance(2) == blinker.with_notes(name="blinker")
    assert (
        len(
            {
                blinker,
                blinker.advance(1),
                blinker.advance(2),
                blinker.translate(1, 0),
                blinker.with_rule("B36/S23"),
            }
        )
        == 4
    )
    assert parse("o$bo!") != parse("bo$o!")
    assert Pattern.from_numpy([[1, 2]], "/2/3") != Pattern.from_numpy([[2, 1]], "/2/3")
    assert blinker != "3o!"


def test_equality_under_a_strobing_rule_minds_the_generation():
    even, odd = (parse(f"#CXRLE Gen={n}\nx = 2, y = 1, rule = B03/S23\n2o!") for n in (2, 3))
    assert even.cells() == odd.cells()
    assert even != odd


def test_pickle_and_copy_keep_everything():
    pattern = (
        ACORN.advance(10**30)
        .with_notes(name="a\nb", author="é", comments=["x", ""])
        .translate(2**70, -5)
    )
    for other in pickle.loads(pickle.dumps(pattern)), copy.deepcopy(pattern):
        assert other == pattern
        assert (other.generation, other.name, other.author, other.comments) == (
            10**30,
            "a\nb",
            "é",
            ("x", ""),
        )


@pytest.mark.parametrize("seed", range(6))
def test_set_algebra(seed, random):
    first, second = scattered(random), scattered(random)
    a, b = first.cells(), second.cells()
    for left, right in zip(forms(first), random.permutation(3), strict=True):
        right = forms(second)[right]
        assert (left | right).cells() == a | b
        assert (left & right).cells() == {c: s for c, s in a.items() if c in b}
        assert (left - right).cells() == {c: s for c, s in a.items() if c not in b}
        assert (left ^ right).cells() == {c: s for c, s in (a | b).items() if (c in a) != (c in b)}


@pytest.mark.parametrize("seed", range(6))
def test_windows_and_turns(seed, random):
    cells = (pattern := scattered(random)).cells()
    left, top = random.integers(-90, 20, 2)
    right, bottom = np.add((left, top), random.integers(0, 100, 2))
    for form in forms(pattern):
        assert form[left:right, top:bottom].cells() == {
            (x, y): s for (x, y), s in cells.items() if left <= x < right and top <= y < bottom
        }
        assert form[left:, top].cells() == {
            (x, y): s for (x, y), s in cells.items() if left <= x and y == top
        }
        assert form.rotate().cells() == {(-y, x): s for (x, y), s in cells.items()}
        assert form.rotate(2).cells() == {(-x, -y): s for (x, y), s in cells.items()}
        assert form.rotate(-1).cells() == {(y, -x): s for (x, y), s in cells.items()}
        assert form.flip().cells() == {(-x, y): s for (x, y), s in cells.items()}
        assert form.flip("y").cells() == {(x, -y): s for (x, y), s in cells.items()}


def test_on_a_torus_cells_wrap_and_turn_in_place(random):
    array = states(random, (6, 6))
    pattern, box = Pattern.from_numpy(array, "B3/S23:T6,6"), (-3, -3, 6, 6)
    assert np.array_equal(pattern.translate(8, -1).to_numpy(box), np.roll(array, (-1, 8), (0, 1)))
    assert np.array_equal(pattern.rotate().to_numpy(box), np.rot90(array, -1))
    assert np.array_equal(pattern.flip().to_numpy(box), array[:, ::-1])


def test_a_pattern_of_more_than_10_to_the_20_cells_is_ordinary():
    square, side = full_square(34), 2**34
    assert square.population == side**2 > 10**20
    assert square.bounds == (-side // 2, 1 - side // 2, side, side)
    assert (square & square.translate(3, 5)).population == (side - 3) * (side - 5)
    assert (square ^ square.translate(1, 0)).population == 2 * side
    assert square[0:, 7:100].population == side // 2 * 93
    assert square.rotate().flip("y").population == side**2
    assert square.advance(1).population == 4 * (side - 2) + 4
    assert square == pickle.loads(pickle.dumps(square)) == parse(square.to_text("mc"))
    assert hash(square) == hash(square.translate(5, 5).translate(-5, -5))
    assert str(square) == repr(square)
    assert square.to_numpy((side // 2 - 1, 0, 2, 1)).tolist() == [[1, 0]]
    for flatten in square.to_numpy, square.cells, square.to_text:
        with pytest.raises(LifeloomError, match="limit"):
            flatten()


@pytest.mark.parametrize("distance", [2**31, 2**59, 2**63, 2**64 + 1, 10**50])
def test_cells_far_apart(distance):
    cells = {(-distance, 3): 1, (distance, -distance): 1, (0, 0): 1}
    pattern = Pattern.from_cells(cells)
    for form in pattern, pattern._with(Tree.of(pattern._cells)):
        assert form.cells() == cells
        assert form.bounds == (-distance, -distance, 2 * distance + 1, distance + 4)
        assert form[distance, -distance] == 1
        assert form[1:, :].cells() == {(distance, -distance): 1}


def test_from_cells_takes_pairs_triples_mappings_and_arrays():
    assert Pattern.from_cells(GLIDER.cells()) == Pattern.from_cells(set(GLIDER.cells())) == GLIDER
    assert Pattern.from_cells(np.array(list(GLIDER.cells()))) == GLIDER
    assert Pattern.from_cells([(0, 0, 1), (0, 0, 2), (1, 0, 0)], "/2/3").cells() == {(0, 0): 2}


def test_with_rule():
    assert GLIDER.with_rule("/2/200").with_rule("B3/S23") == GLIDER
    assert GLIDER.with_rule("B3/S23:T8,8").bounds == (0, 0, 3, 3)
    assert GLIDER.translate(50, 0).with_rule("B3/S23:T8,8").bounds == (-1, -1, 3, 3)


def test_generations():
    steps = list(itertools.islice(GLIDER.generations(4, engine="tiles"), 3))
    assert steps == [GLIDER, GLIDER.translate(1, 1), GLIDER.translate(2, 2)]
    assert [pattern.generation for pattern in steps] == [0, 4, 8]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Pattern.from_numpy([[0.5]]), "integers or bools"),
        (lambda: Pattern.from_numpy([[2]]), "holds 2"),
        (lambda: Pattern.from_numpy([[256]], "/2/256"), "holds 256"),
        (lambda: Pattern.from_numpy([[-1]]), "holds -1"),
        (lambda: Pattern.from_numpy([1, 0]), "shaped"),
        (lambda: Pattern.from_numpy([[1], [1, 0]]), "same length"),
        (lambda: Pattern.from_numpy(np.ones((9, 9), int), "B3/S23:T8,8"), "do not fit"),
        (lambda: Pattern.from_cells([(1.5, 0)]), "integer"),
        (lambda: Pattern.from_cells([1, 2]), "a cell is"),
        (lambda: Pattern.from_cells([(0, 0, 2)]), "out of range"),
        (lambda: Pattern.from_numpy([[3]], "/2/4").with_rule("/2/3"), "out of range"),
        (lambda: ACORN.with_rule("B3/S23:T4,4"), "do not fit"),
        (lambda: GLIDER.with_rule("B3/S23:P8,8").translate(3, 0), "do not fit"),
        (lambda: GLIDER | GLIDER.with_rule("B2/S"), "with_rule"),
        (lambda: GLIDER.with_rule("B03/S23").advance(1) | GLIDER.with_rule("B03/S23"), "strobes"),
        (lambda: GLIDER.with_rule("B3/S23:T11,20").rotate(), "between cells"),
        (lambda: GLIDER.to_numpy(5), "a window is"),
        (lambda: GLIDER.with_notes(name=5), "text"),
        (lambda: GLIDER.with_notes(comments=5), "text"),
        (lambda: Pattern.from_cells(5), "collection"),
        (lambda: Pattern.from_cells({1: 1}), "a cell is"),
        (lambda: GLIDER[0], "index a pattern"),
        (lambda: GLIDER[::2, :], "step"),
        (lambda: GLIDER.flip("z"), "axis"),
        (lambda: GLIDER.to_numpy((0, 0, -1, 1)), "0 or more"),
        (lambda: lifeloom.parse(None), "text"),
        (lambda: lifeloom.load(3), "path"),
        (lambda: lifeloom.load("a\0b"), "not a path"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(LifeloomError, match=message):
        call()


def test_a_stored_pickle_still_opens():
    pattern = pickle.loads((Path(__file__).parent / "stored/glider.pickle").read_bytes())
    assert pattern == GLIDER.translate(-7, 2).with_rule("B36/S23:T20,20")
    assert (pattern.name, pattern.generation) == ("Glider", 12)
