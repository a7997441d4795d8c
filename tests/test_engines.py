"""Every engine against the reference, cell for cell and place for place."""

import itertools
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import (
    ACORN,
    DIEHARD,
    FAMILIES,
    GLIDER,
    GRIDS,
    R_PENTOMINO,
    larger,
    on_grid,
    soup,
    states,
)

from lifeloom import LifeloomError, Pattern, parse
from lifeloom.box import Box
from lifeloom.cells import Tree, arena, collector
from lifeloom.engines import OverBudgetError, auto, board_pass, hashlife, tiles
from lifeloom.engines.hashlife import crew, footing
from lifeloom.native import team

PLANE_ENGINES = ["tiles", "hashlife", "board", "auto"]


def assert_follows_reference(pattern, engines, steps, **options):
    """Both as a new run from each step's result, and as one engine that keeps running."""
    running = {engine: pattern.start(engine=engine, **options) for engine in engines}
    for step in steps:
        expected = pattern.advance(step, engine="reference")
        for engine in engines:
            running[engine].advance(step)
            for result in (
                pattern.advance(step, engine=engine, **options),
                pattern.as_of(running[engine]),
            ):
                assert result.cells() == expected.cells(), (engine, str(pattern.rule), step)
                assert (result.generation, result.population, result.bounds) == (
                    expected.generation,
                    expected.population,
                    expected.bounds,
                )
        pattern = expected


@pytest.mark.parametrize("engine", ["auto", "tiles", "hashlife"])
def test_methuselahs(engine):
    assert R_PENTOMINO.advance(1103, engine=engine).population == 116
    assert ACORN.advance(5206, engine=engine).population == 633
    assert DIEHARD.advance(129, engine=engine).population == 2
    assert DIEHARD.advance(130, engine=engine).bounds is None


def test_huge_runs():
    assert ACORN.advance(10**18).population == 633
    far = GLIDER.advance(2**100)
    assert far.cells() == {(x + 2**98, y + 2**98): 1 for x, y in GLIDER.cells()}
    assert far.generation == 2**100
    assert far.advance(41, engine="tiles") == GLIDER.advance(41).translate(2**98, 2**98)
    assert GLIDER.advance(10**400 + 1) == GLIDER.advance(1).translate(10**400 // 4, 10**400 // 4)
    assert parse("3o!").advance(10**30 + 1, engine="tiles").cells() == {
        (1, -1): 1,
        (1, 0): 1,
        (1, 1): 1,
    }


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("family", FAMILIES)
def test_families_on_the_plane(family, seed, random):
    pattern = soup(random, FAMILIES[family](random), 14, 12).translate(*random.integers(-99, 99, 2))
    assert_follows_reference(pattern, PLANE_ENGINES, [1, 2, 18 // pattern.rule.transition.reach])


@pytest.mark.parametrize("offset", [0, -1, 23, 31, 55, -64, 2**31, -(2**63), 10**30])
def test_life_across_tile_and_leaf_edges(offset, random):
    marker = Pattern.from_cells([(0, 0), (0, 1), (1, 0), (1, 1)]).translate(-130, -130)
    pattern = (
        marker | soup(random, width=70, height=9).translate(*random.integers(0, 64, 2))
    ).translate(offset, -offset)
    assert_follows_reference(pattern, PLANE_ENGINES, [3, 16, 4, 4, 4, 65])


@pytest.mark.parametrize("engine", PLANE_ENGINES)
def test_growth_at_the_speed_of_light(engine):
    dot = Pattern.from_cells([(0, 0)], "B12345678/S012345678")
    for generations in 15, 16, 17, 32, 64, 200, 256:
        grown = dot.advance(generations, engine=engine)
        assert grown.bounds == (
            -generations,
            -generations,
            2 * generations + 1,
            2 * generations + 1,
        )
        assert grown.population == (2 * generations + 1) ** 2


@pytest.mark.parametrize(
    "shape",
    [(1, 1), (1, 5), (2, 2), (3, 70), (63, 3), (64, 5), (65, 4), (127, 2), (513, 3), (600, 1)],
)
@pytest.mark.parametrize("kind", "TP")
def test_odd_board_sizes(kind, shape, random):
    pattern = soup(random, on_grid(FAMILIES["totalistic"](random), "{}{},{}".format(kind, *shape)))
    assert_follows_reference(pattern, ["board"], [1, 2, 13])


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("family", ["map", "b0", "generations"])
def test_grids(family, grid, random):
    width, height = random.choice([6, 9, 64, 66]), random.integers(5, 9)
    width = min(width, 9) if grid.startswith("S") else width
    pattern = soup(random, on_grid(FAMILIES[family](random), grid.format(w=width, h=height)), 6, 6)
    assert_follows_reference(pattern, ["auto"], [1, 8])


@pytest.mark.parametrize("family", FAMILIES)
def test_families_on_boards(family, random):
    rule = FAMILIES[family](random)
    for grid in "T67,9", "P10,11":
        assert_follows_reference(soup(random, on_grid(rule, grid)), ["board"], [1, 6])


@pytest.mark.parametrize(
    ("reach", "engines"),
    [(4, PLANE_ENGINES), (7, ["hashlife", "board"]), (9, ["hashlife", "board"])],
)
def test_wide_ranges_on_the_plane(reach, engines, random):
    pattern = soup(random, larger(random, reach), 2 * reach + 2, 2 * reach + 2)
    assert_follows_reference(pattern, engines, [1, 2])


@pytest.mark.parametrize("grid", ["T38,35", "P35,36"])
@pytest.mark.parametrize(
    "rule",
    [
        "R16,C0,M1,S400..560,B500..560,NM",
        "R17,C3,M0,S100..200,B150..220,NN",
        "R17,C0,M1,S0..400,B0..480,NC",
    ],
)
def test_ranges_around_the_largest_circuit(rule, grid, random):
    assert_follows_reference(soup(random, on_grid(rule, grid)), ["auto"], [2])


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_threads(threads, random, monkeypatch):
    monkeypatch.setattr(tiles, "_WORK_A_THREAD", 11)
    monkeypatch.setattr(board_pass, "_WORK_A_THREAD", 1)
    assert_follows_reference(soup(random, width=120, height=70), ["tiles"], [30], threads=threads)
    for grid in "T1000,200", "P1000,200":
        cells = states(random, (200, 1000)) * (np.arange(1000) % 990 < 14)
        assert_follows_reference(
            Pattern.from_numpy(cells, f"B3/S23:{grid}"), ["board"], [15], threads=threads
        )


@pytest.fixture
def one_core(monkeypatch):
    """Teams of any size, whose members take turns on a core and so fall far behind each other."""
    if sys.platform != "linux":
        pytest.skip("needs thread affinity")
    cores = os.sched_getaffinity(0)
    monkeypatch.setattr(team, "_crowding", team._Crowding())
    monkeypatch.setattr(team, "_LEAST_SHARE", 0)
    for thread in threading.enumerate():
        os.sched_setaffinity(thread.native_id or 0, {min(cores)})
    yield
    for thread in threading.enumerate():
        os.sched_setaffinity(thread.native_id or 0, cores)


def test_a_member_that_lags_does_not_join_in_the_next_call(one_core, monkeypatch):
    expected = ACORN.advance(3000, threads=1)
    for work in range(100, 900, 10):
        monkeypatch.setattr(tiles, "_WORK_A_THREAD", work)
        assert ACORN.advance(3000, engine="tiles", threads=2) == expected


def test_a_crowded_machine_gets_teams_of_one(one_core, monkeypatch, random):
    monkeypatch.setattr(team, "_LEAST_SHARE", 0.7)
    engine = soup(random, "B3/S23:T1024,1024").start(threads=2)
    while not team._crowding.forbids_a_team():
        engine.advance(500)
        assert engine.generation < 1_000_000
    monkeypatch.setattr(team, "_hire", None)
    team._crowding.until += 60
    engine.advance(500)


@pytest.mark.parametrize("threads", [2, 5])
@pytest.mark.parametrize("memory", [None, 1])
@pytest.mark.parametrize("family", ["life", "b0", "generations", "table"])
def test_hashlife_on_several_threads(family, memory, threads, random, monkeypatch):
    monkeypatch.setattr(team, "_crowding", team._Crowding())
    monkeypatch.setattr(team, "_LEAST_SHARE", 0)
    monkeypatch.setattr(crew, "_MOST_WASTE", 99)
    monkeypatch.setattr(crew, "_SAMPLE", 1)
    monkeypatch.setattr(hashlife, "_FUEL_ALONE", 1)
    pattern = soup(random, FAMILIES[family](random), 200, 150)
    result = pattern.advance(157, engine="hashlife", threads=threads, memory=memory)
    assert result == pattern.advance(157, engine="board")
    forest = Tree.of(result.start(engine="hashlife").snapshot()).root.place[0]
    hashes, ids = forest.table.reshape(-1, 2, 8).swapaxes(0, 1)
    nodes = forest.children(ids[hashes & 1 == 1])
    assert len(np.unique(nodes, axis=0)) == len(nodes), "a node is stored twice"
    assert np.count_nonzero(hashes) == forest.words[arena.ENTRIES]


def test_helpers_touch_nothing_if_ctrl_c_stops_their_leader(random, monkeypatch):
    monkeypatch.setattr(team, "_crowding", team._Crowding())
    pattern, left = soup(random, width=600, height=600), threading.Event()

    def run(function, shared, member, words, *rest):
        if member == 0:
            run.words, run.before = words, words[: words[arena.TOP] * arena.UNIT].copy()
            raise KeyboardInterrupt
        while not shared[team._DISBANDED]:
            time.sleep(0.001)
        function(shared, member, words, *rest)
        left.set()

    monkeypatch.setattr(team._crowding, "run", run)
    with pytest.raises(KeyboardInterrupt):
        pattern.advance(1000, engine="hashlife", threads=2)
    assert left.wait(60)
    assert np.array_equal(run.words[: run.before.size], run.before)


def test_writing_an_array_in_column_order(random):
    engine, cells = Pattern.from_cells([]).start(), states(random, (128, 64)).T
    engine.write(0, 0, cells)
    assert np.array_equal(engine.read(Box(0, 0, 128, 64)), cells)


def test_a_crew_shrinks_when_it_only_repeats_itself_and_tries_again_later():
    sizes, members = [], crew.Crew(8)
    for followed in [0] * 3 + [9000] * 3 + [0] * 40:
        members.review(3000, followed)
        sizes.append(members.size)
    assert sizes[:7] == [4, 8, 8, 4, 2, 1, 1]
    assert sizes[-1] == 8


@pytest.mark.parametrize("seed", range(4))
def test_tables_on_grains(seed, random, monkeypatch):
    monkeypatch.setattr(footing, "_MOST_TABLE_GATES", 0)
    pattern = soup(random, FAMILIES["table"](random), 13, 9).translate(-(10**20), 5)
    assert_follows_reference(pattern, ["hashlife", "auto"], [1, 2, 3, 17])
    assert Pattern.from_cells([], pattern.rule).advance(99).population == 0


@pytest.mark.parametrize("threads", [1, 2])
def test_large_soups_agree(threads, random):
    pattern = soup(random, width=900, height=700)
    expected = pattern.advance(1500, engine="hashlife")
    for engine in "tiles", "board", "auto":
        assert pattern.advance(1500, engine=engine, threads=threads) == expected


def test_switching_engines_by_hand(random):
    pattern = expected = soup(random)
    for engine in random.choice(PLANE_ENGINES, 12):
        pattern = pattern.advance(int(random.integers(1, 30)), engine=str(engine))
    assert pattern.cells() == expected.advance(pattern.generation, engine="reference").cells()


def test_auto_switching_in_mid_run(random, monkeypatch):
    """Every trial of HashLife is due at once, and is lost after one stride."""
    allowances = {tiles.Tiles: float("inf"), hashlife.HashLife: -float("inf")}
    monkeypatch.setattr(auto.Auto, "_allowance", lambda self: allowances.get(type(self._engine), 1))
    monkeypatch.setattr(tiles, "_WORK_A_YIELD", 100)
    loads = []
    for kind in allowances:
        monkeypatch.setattr(
            kind,
            "load",
            lambda self, cells, load=kind.load: loads.append(self.name) or load(self, cells),
        )
    pattern = soup(random)
    assert pattern.advance(401).cells() == pattern.advance(401, engine="reference").cells()
    assert loads[:4] == ["hashlife", "tiles"] * 2


def test_auto_leaves_tiles_for_a_long_run():
    engine = ACORN.start()
    engine.advance(10**12)
    assert (engine.working_name, engine.population) == ("hashlife", 633)


@pytest.mark.parametrize("rule", ["B3/S23", "B03/S23", "345/2/4"])
def test_collection_under_a_tiny_budget(rule, random, monkeypatch):
    collections, collect = [], collector.collect
    monkeypatch.setattr(collector, "collect", lambda *a: collections.append(a[2]) or collect(*a))
    pattern = soup(random, rule, 64, 64)
    ancestors = [pattern.advance(1), pattern.advance(1).advance(2)]
    before = [ancestor.cells() for ancestor in ancestors]
    steps = 2000 if rule == "B3/S23" else 200
    result = ancestors[1].advance(steps, engine="hashlife", memory=1)
    assert len(collections) >= 2
    assert result == pattern.advance(steps + 3, engine="tiles")
    assert [ancestor.cells() for ancestor in ancestors] == before
    assert ancestors[0].advance(20).cells() == pattern.advance(21, engine="reference").cells()


def test_a_tiny_budget_still_finishes_long_runs():
    assert ACORN.advance(10**18, memory="1M").population == 633
    assert GLIDER.advance(2**100, memory=1) == GLIDER.translate(2**98, 2**98)


def test_a_loop_of_single_steps_does_not_hoard_memory(random):
    pattern = soup(random, "B36/S125", 256, 256).with_rule("B3678/S34678")
    sizes = []
    for _ in range(6000):
        pattern = pattern.advance(1)
        sizes.append(pattern._cells.root.place[0].used_bytes)
    assert max(sizes) < 40 << 20
    assert min(np.diff(sizes)) < 0


def test_finished_runs_give_up_their_memos(random, monkeypatch):
    monkeypatch.setattr(collector, "_IDLE_MEMO_BYTES", 0)
    first = soup(random, width=200, height=200).advance(3000, engine="hashlife")
    size, cells = first._cells.root.place[0].used_bytes, first.cells()
    soup(random, width=200, height=200).advance(3000, engine="hashlife")
    assert first._cells.root.place[0].used_bytes < size / 10
    assert first.cells() == cells


def test_flat_engines_refuse_to_pass_their_budget(random):
    for engine in "tiles", "board":
        with pytest.raises(OverBudgetError, match="budget"):
            soup(random, width=900, height=900).advance(100, engine=engine, memory="100K")


def test_python_threads_share_a_pattern(random):
    pattern = soup(random, width=150, height=150).advance(1)
    steps = [int(n) for n in random.integers(1, 1500, 24)]
    engines = ["hashlife", "auto", "tiles"] * 8
    with ThreadPoolExecutor(6) as pool:
        results = list(
            pool.map(lambda n, e: pattern.advance(n, engine=e, memory="3M"), steps, engines)
        )
    assert results == [pattern.advance(n, engine="board") for n in steps]


def test_results_are_not_shared_between_rules(random):
    pattern = soup(random).advance(1)
    pattern.advance(64, engine="hashlife")
    other = pattern.with_rule("B36/S23")
    assert (
        other.advance(64, engine="hashlife").cells()
        == other.advance(64, engine="reference").cells()
    )


@pytest.mark.parametrize("kind", ["T", "K", "P"])
@pytest.mark.parametrize("side", [6000, 2_000_000_000])
def test_a_glider_meets_the_edge_of_a_vast_grid(kind, side):
    start = GLIDER.with_rule(f"B3/S23:{kind}{side},{side}").translate(side // 2 - 200, 0)
    assert_follows_reference(start, ["auto"], [770, 50])


def test_a_glider_circles_a_vast_torus():
    start = GLIDER.with_rule("B3/S23:T2000000000,2000000000")
    assert start.advance(8_000_000_000) == start


@pytest.mark.parametrize("engine", [*PLANE_ENGINES, "reference"])
def test_the_contract(engine, random):
    cells, patch = states(random, (40, 50)), states(random, (7, 9))
    running = Pattern.from_numpy(cells).start(engine=engine)
    running.advance(5)
    expected = (
        Pattern.from_numpy(cells).advance(5, engine="reference").to_numpy((-64, -64, 256, 256))
    )
    running.write(10, -3, patch)
    expected[61:68, 74:83] = patch
    assert np.array_equal(running.read(Box(-64, -64, 256, 256)), expected)
    assert running.population == expected.sum()
    edited = Pattern.from_numpy(expected).translate(-64, -64)
    assert running.bounds == edited.bounds
    for zoom in 0, 2, 5, 6, 9:
        counts, x, y = running.sample(-70, -50, (3, 4), zoom)
        side = 1 << zoom
        assert 0 <= -70 - x < side
        assert 0 <= -50 - y < side
        assert np.array_equal(
            counts,
            edited.to_numpy((x, y, 4 * side, 3 * side)).reshape(3, side, 4, side).sum((1, 3)),
        )
    running.advance(20)
    assert edited.as_of(running) == edited.advance(20, engine="reference")


@pytest.mark.parametrize("engine", [*PLANE_ENGINES, "reference"])
def test_stopping_keeps_a_whole_generation(engine, random):
    pattern = soup(random, "B34/S34", 30, 30)
    running, reports = pattern.start(engine=engine), []

    def progress(report):
        reports.append(report)
        if report.generation:
            threading.Thread(target=running.stop).start()

    running.advance(10**9, progress)
    assert reports[0].target == 10**9
    assert 0 < running.generation < 10**9
    other = "board" if engine == "tiles" else "tiles"
    assert pattern.as_of(running) == pattern.advance(running.generation, engine=other)


def test_an_interrupted_run_leaves_its_pattern_usable(random):
    def interrupt(report):
        raise KeyboardInterrupt

    pattern = soup(random, "B34/S34").advance(1)
    with pytest.raises(KeyboardInterrupt):
        pattern.advance(10**9, engine="hashlife", progress=interrupt)
    assert_follows_reference(pattern, ["hashlife"], [40])


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        ("B3/S23:T8,8", {"engine": "hashlife"}, "infinite plane"),
        ("B3/S23:T8,8", {"engine": "tiles"}, "infinite plane"),
        ("Bugs", {"engine": "tiles"}, "range of at most 4"),
        ("B3/S23", {"engine": "quick"}, "no engine 'quick'"),
        ("B3/S23", {"threads": 0}, "threads must be 1 or more"),
        ("B3/S23", {"memory": "lots"}, "memory must be a size"),
        ("B3/S23", {"generations": -1}, "0 or more"),
        ("B3/S23", {"generations": 1e6}, "must be an integer"),
        ("B3/S23", {"generations": 1 << 40_000}, "limit"),
    ],
    ids=range(9),
)
def test_refusals(rule, options, message):
    with pytest.raises(LifeloomError, match=message):
        GLIDER.with_rule(rule).advance(**options)


def test_patterns_too_spread_out_for_tiles():
    pair = GLIDER | GLIDER.translate(2**80, 0)
    assert pair.advance(400) == pair.translate(100, 100)
    with pytest.raises(LifeloomError, match="2\\^60"):
        pair.advance(400, engine="tiles")


def test_a_thread_copies_a_tree_while_another_grows_its_forest(random):
    pattern = soup(random, width=500, height=500).advance(1)
    first, second = (pattern.start(engine="hashlife").run(4096) for _ in range(2))
    for _ in itertools.zip_longest(first, second):
        for _ in itertools.islice(first, 20):
            pass
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(pattern.advance, [2**20] * 2))
    assert results[0] == results[1] == pattern.advance(2**20)


@pytest.mark.skipif(sys.platform == "win32", reason="needs interval timers")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("engine", PLANE_ENGINES)
def test_ctrl_c_leaves_a_held_engine_at_a_whole_generation(engine, random):
    pattern = soup(random, "B34/S34", 150, 150)
    pattern.advance(300, engine=engine)
    running = pattern.start(engine=engine)
    usual = signal.signal(signal.SIGVTALRM, signal.default_int_handler)

    def run_for(seconds):
        # It repeats, because Python drops an interrupt that lands in a weak reference's callback.
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
        try:
            running.advance(10**9)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    try:
        for seconds in random.uniform(0.001, 0.008, 12):
            with pytest.raises(KeyboardInterrupt):
                run_for(seconds)
            assert pattern.as_of(running) == pattern.advance(running.generation, engine="board")
    finally:
        signal.signal(signal.SIGVTALRM, usual)


def test_a_held_engine_checks_its_count():
    with pytest.raises(LifeloomError, match="0 or more"):
        GLIDER.start().advance(-5)


@pytest.mark.parametrize("grid", ["P0,2000000000", "T0,2000000000"])
def test_a_glider_meets_the_edge_of_a_vast_strip(grid):
    assert_follows_reference(
        GLIDER.with_rule(f"B3/S23:{grid}").translate(0, 10**9 - 20), ["auto"], [90]
    )


def test_a_wide_range_on_a_vast_grid():
    rule = "R17,C0,M1,S1..9,B2..4,NM"
    block = parse("2o$2o!", rule)
    assert block.with_rule(rule + ":T1000000").advance(2).cells() == block.advance(2).cells()
