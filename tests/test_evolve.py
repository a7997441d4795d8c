"""Arrays, against the reference engine and plain NumPy."""

import numpy as np
import pytest
from samples import FAMILIES, GRIDS, on_grid, states

import lifeloom
from lifeloom import LifeloomError, Pattern, Rule, Stochastic, elementary, evolve
from lifeloom.engines import sheets


def by_reference(board, generations, rule):
    pattern = Pattern.from_numpy(board, rule)
    return pattern.advance(generations, engine="reference").to_numpy(pattern.rule.grid.box)


def neighbours(boards, mode="wrap"):
    padded = np.pad(boards, [(0, 0)] * (boards.ndim - 2) + [(1, 1)] * 2, mode)
    return np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (-2, -1)).sum((-2, -1)) - boards


@pytest.mark.parametrize("count", [1, 3, 70])
@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"b0"}))
def test_families(family, count, random):
    rule = FAMILIES[family](random)
    height, width = random.integers(6, 12), random.integers(6, 20)
    boards = states(random, (count, height, width), rule)
    for edges, kind in ("wrap", "T"), ("dead", "P"):
        result = evolve(boards, 4, rule, edges)
        for index in {0, count // 2, count - 1}:
            assert np.array_equal(
                result[index],
                by_reference(boards[index], 4, on_grid(rule, f"{kind}{width},{height}")),
            )


@pytest.mark.parametrize(
    "rule",
    [
        "R7,C0,M1,S65..114,B65..110,NM",
        "R12,C0,M1,S100..160,B120..160,NN",
        "R17,C3,M0,S100..200,B150..220,NN",
    ],
)
def test_wide_ranges(rule, random):
    boards = states(random, (9, 35, 37), rule)
    assert np.array_equal(evolve(boards, 2, rule)[8], by_reference(boards[8], 2, f"{rule}:T37,35"))


@pytest.mark.parametrize("grid", [grid for grid in GRIDS if "0" not in grid])
def test_grids(grid, random):
    rule = on_grid(FAMILIES["map"](random), grid.format(w=8, h=8))
    boards = states(random, (9, 8, 8))
    expected = [by_reference(board, 5, rule) for board in boards]
    assert np.array_equal(evolve(boards, 5, rule), expected)
    assert np.array_equal(evolve(boards[:2], 5, rule), expected[:2])


@pytest.mark.parametrize("dtype", [bool, "u1", "i1", "u2", ">i4", "i8"])
def test_dtypes_and_memory_orders(dtype, random):
    whole = states(random, (20, 14, 26)).astype(dtype)
    whole.flags.writeable = False
    for boards in whole, np.asfortranarray(whole), whole[::2, ::-1, 1::3], whole[0], whole[0].T:
        result = evolve(boards)
        count = neighbours(boards.astype(int))
        assert np.array_equal(result, (count == 3) | (count == 2) & (boards == 1))
        assert result.dtype == boards.dtype
        assert result.flags.writeable


def test_states_that_the_dtype_cannot_hold_are_not_cut():
    assert evolve(np.ones((3, 3), bool), 1, "/2/3").tolist() == [[2] * 3] * 3
    assert evolve(np.full((3, 3), 127, np.int8), 1, "/2/200").tolist() == [[128] * 3] * 3


@pytest.mark.parametrize("shape", [(0, 5), (5, 0), (0, 4, 4), (3, 0, 4), (1, 1), (9, 1, 1)])
def test_tiny_shapes(shape):
    assert np.array_equal(evolve(np.ones(shape, int), 2), np.zeros(shape))


def test_no_generations_gives_a_copy(random):
    for boards in states(random, (5, 5)), states(random, (9, 5, 5)):
        result = evolve(boards, 0)
        assert np.array_equal(result, boards)
        assert not np.shares_memory(result, boards)


@pytest.mark.parametrize("threads", [1, 2])
def test_large_batches_in_many_calls(threads, random, monkeypatch):
    monkeypatch.setattr(sheets, "_WORK_A_YIELD", 200_000)
    monkeypatch.setattr(sheets, "_WORDS_A_THREAD", 1)
    boards = states(random, (300, 30, 30))
    assert np.array_equal(
        evolve(boards, 21, threads=threads), [evolve(board, 21) for board in boards]
    )


@pytest.mark.parametrize("count", [1, 9])
@pytest.mark.parametrize("edges", ["wrap", "dead"])
def test_b0_is_literal(edges, count, random):
    boards = expected = states(random, (count, 9, 70))
    for _ in range(3):
        near = neighbours(expected, "wrap" if edges == "wrap" else "constant")
        expected = np.where(expected, np.isin(near, [2, 3]), np.isin(near, [0, 3])).astype(np.uint8)
    assert np.array_equal(evolve(boards, 3, "B03/S23", edges), expected)


@pytest.mark.parametrize("count", [3, 70])
@pytest.mark.parametrize(
    "families",
    [
        ["totalistic", "b0"],
        ["totalistic"],
        ["isotropic", "map", "hexagonal", "wolfram"],
        ["life", "wireworld", "hrot"],
    ],
)
def test_a_rule_for_each_board(families, count, random):
    choices = [FAMILIES[family](random) for family in families * 3]
    rules = [choices[n] for n in random.integers(len(choices), size=count)]
    boards = np.array([states(random, (8, 11), rule) for rule in rules])
    assert np.array_equal(
        evolve(boards, 6, rules), [evolve(b, 6, r) for b, r in zip(boards, rules, strict=True)]
    )


@pytest.mark.parametrize("shape", [(7, 9), (2, 7, 9), (65, 7, 9)])
def test_history(shape, random):
    boards = states(random, shape, "345/2/4")
    assert np.array_equal(
        evolve(boards, 5, "345/2/4", history=True), [evolve(boards, n, "345/2/4") for n in range(6)]
    )


@pytest.mark.parametrize("shape", [(400, 500), (130, 40, 40)])
def test_stochastic_rules_have_their_probabilities(shape, random):
    chances = random.random((2, 9))
    chances[0, 3], chances[1, 4] = 1, 0
    boards, rule = states(random, shape), Stochastic(*chances)
    result, count = evolve(boards, 1, rule, seed=1), neighbours(boards)
    for (state, near), chance in np.ndenumerate(chances):
        outcomes = result[(boards == state) & (count == near)]
        assert abs(outcomes.mean() - chance) <= 4.5 * np.sqrt(chance * (1 - chance) / outcomes.size)


@pytest.mark.parametrize("shape", [(200, 700), (130, 30, 30)])
def test_noise_is_seeded_and_uncorrelated(shape):
    boards, coin = np.zeros(shape, bool), Stochastic([0.5] * 9, [0.5] * 9)
    frames = evolve(boards, 4, coin, seed=5, history=True)[1:]
    assert np.array_equal(evolve(boards, 4, coin, seed=5, threads=1), frames[-1])
    assert abs((evolve(boards, 4, coin, seed=6) == frames[-1]).mean() - 0.5) < 0.01
    for axis in range(frames.ndim):
        for distance in {1, 64 % frames.shape[axis]} - {0}:
            assert abs((frames == np.roll(frames, distance, axis)).mean() - 0.5) < 0.005


def test_certain_probabilities_are_the_plain_rule(random):
    boards, life = states(random, (9, 12, 12)), Stochastic({3: 1}, {2: 1, 3: 1})
    assert np.array_equal(evolve(boards, 9, life), evolve(boards, 9))
    assert np.array_equal(
        evolve(boards[:2], 9, [life, "B36/S23"]), evolve(boards[:2], 9, ["Life", "HighLife"])
    )


@pytest.mark.parametrize("rule", ["B3/S23", "345/2/4", Stochastic({3: 1}, {2: 1, 3: 1})], ids=str)
@pytest.mark.parametrize("shape", [(300, 300), (70, 40, 40)])
def test_asynchronous_updating(rule, shape, random):
    boards = states(random, shape, rule if isinstance(rule, str) else "Life")
    full, partial = evolve(boards, 1, rule), evolve(boards, 1, rule, update_probability=0.3, seed=2)
    assert ((partial == boards) | (partial == full)).all()
    assert abs((partial == full)[full != boards].mean() - 0.3) < 0.01
    assert np.array_equal(evolve(boards, 5, rule, update_probability=0), boards)


@pytest.mark.parametrize("shape", [(9, 70), (66, 8, 8)])
def test_second_order_runs_go_backwards_exactly(shape, random):
    start = now, before = states(random, shape), states(random, shape)
    for _ in range(30):
        now, before = evolve(now, 1, "B03/S23") ^ before, now
    assert np.array_equal(evolve(start[0], 30, "B03/S23", previous=start[1]), (now, before))
    assert np.array_equal(evolve(now, -30, "B03/S23", previous=before), start)
    assert np.array_equal(
        evolve(now, -30, "B03/S23", previous=before, history=True)[0][[0, -1]], [now, start[0]]
    )


@pytest.mark.parametrize("edges", ["wrap", "dead"])
def test_all_elementary_rules(edges, random):
    for number in range(256):
        rows = [states(random, random.choice([1, 2, 3, 150]))]
        for _ in range(6):
            padded = np.pad(rows[-1].astype(int), 1, "wrap" if edges == "wrap" else "constant")
            rows.append(number >> 4 * padded[:-2] + 2 * padded[1:-1] + padded[2:] & 1)
        assert np.array_equal(elementary(number, rows[0], 6, edges), rows)


def test_wolfram_rules_draw_the_same_triangle():
    triangle = Pattern.from_cells([(20, 0)], Rule("W30")).advance(19).to_numpy((0, 0, 41, 20))
    assert np.array_equal(triangle, elementary(30, np.arange(41) == 20, 19))


BOARD = np.zeros((6, 6), int)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: evolve(BOARD, -1), "0 or more"),
        (lambda: evolve(BOARD + 0.0), "integers or bools"),
        (lambda: evolve(BOARD + 255), "holds 255"),
        (lambda: evolve(BOARD[0]), "shaped"),
        (lambda: evolve(BOARD, edges="mirror"), "'wrap' or 'dead'"),
        (lambda: evolve(BOARD, rule="B3/S23:T8,8"), "does not match"),
        (lambda: evolve(BOARD, rule="Bugs"), "at least 10x10"),
        (lambda: evolve([BOARD] * 3, rule=["Life"] * 2), "each board: 3, not 2"),
        (lambda: evolve([BOARD + 2] * 2, rule=["Life", "/2/3"]), "holds 2"),
        (lambda: evolve(BOARD, update_probability=2), "from 0 to 1"),
        (lambda: evolve(BOARD, update_probability=0.5, seed="x"), "seed"),
        (lambda: evolve(BOARD, rule="/2/3", previous=BOARD), "two-state"),
        (lambda: evolve(BOARD, 10**12, history=True), "limited"),
        (lambda: Stochastic({9: 1}, {}), "each count"),
        (lambda: Stochastic({3: float("nan")}, {}), "from 0 to 1"),
        (lambda: evolve(lifeloom.load("glider")), "to_numpy"),
        (lambda: elementary(256, [1], 1), "0 to 255"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(LifeloomError, match=message):
        call()


def test_a_seed_sequence_is_a_seed():
    seeds = np.random.SeedSequence(3), 3
    assert np.array_equal(*(evolve(BOARD, update_probability=0.5, seed=seed) for seed in seeds))
