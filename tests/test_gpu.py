"""The gpu engine: on an emulated card everywhere, and on a real one where there is one."""

import functools
import importlib.util
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import samples
from emulated_card import EmulatedCard
from samples import FAMILIES, on_grid, soup, states

from lifeloom import LifeloomError, Rule, evolve
from lifeloom.engines.gpu import card as cards
from lifeloom.engines.gpu.slab import deepest
from lifeloom.kernels.cuda import cascade, rims, transfer
from lifeloom.kernels.cuda.thread import NVPTX

EMULATED = EmulatedCard()


@functools.cache
def no_gpu():
    try:
        cards.open_card(0)
    except LifeloomError as error:
        return str(error)


@pytest.fixture
def gpu():
    if no_gpu():
        pytest.skip("there is no GPU, or no gpu extra")


@pytest.fixture(params=["emulated", "real"] if not no_gpu() else ["emulated"])
def card(request, monkeypatch, random):
    if request.param == "emulated":
        monkeypatch.setattr(cards, "open_card", lambda ordinal: EMULATED)
        EMULATED.warps = int(random.integers(1, 6))


@pytest.fixture(params=["cupy", "torch"])
def to_device(request, gpu):
    library = pytest.importorskip(request.param)
    return library.asarray if request.param == "cupy" else lambda a: library.tensor(a).cuda()


def to_host(array):
    return array.get() if hasattr(array, "get") else array.cpu().numpy()


@pytest.mark.parametrize("kind", "TP")
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_against_the_reference(card, random, family, kind):
    rule = Rule(FAMILIES[family](random))
    width, height = random.integers(2 * rule.transition.reach + 1, 40, 2)
    start = soup(random, on_grid(rule, f"{kind}{width},{height}")).advance(1)
    generations = cascade.likely_depth(rule.transition) + 1
    assert start.advance(generations, engine="gpu") == start.advance(
        generations, engine="reference"
    )


@pytest.mark.parametrize("kind", "TP")
@pytest.mark.parametrize(
    "size", ["1,1", "2,3", "7,70", "95,9", "96,33", "113,64", "225,31", "5,700", "130,257"]
)
def test_edges_of_any_size(card, random, size, kind):
    start = soup(random, f"B3/S23:{kind}{size}")
    assert start.advance(17, engine="gpu") == start.advance(17, engine="board")


@pytest.mark.parametrize("edges", ["wrap", "dead"])
@pytest.mark.parametrize(
    "shape", [(9, 11), (1, 5, 3), (3, 41, 20), (5, 1, 9), (33, 8, 8), (70, 12, 50)]
)
@pytest.mark.parametrize("rule", ["B3/S23", "B0124/S13", "345/2/5"])
def test_batches(card, random, rule, shape, edges):
    boards = states(random, shape, rule)
    expected = evolve(boards, 9, rule, edges)
    assert np.array_equal(evolve(boards, 9, rule, edges, engine="gpu"), expected)


def test_history_dtypes_and_nothing_to_do(card, random):
    boards = states(random, (3, 10, 12))
    for given in boards.astype(bool), boards[0].astype(np.int32), boards[:0], boards[:, :0]:
        for generations, history in (3, True), (0, True), (0, False):
            result = evolve(given, generations, history=history, engine="gpu")
            expected = evolve(given, generations, history=history)
            assert result.dtype == expected.dtype
            assert np.array_equal(result, expected)


def test_an_engine_can_be_read_edited_and_run_on(card, random):
    start = soup(random, "B013/S2:T30,20")
    engines = [start.start(engine=name) for name in ("gpu", "reference")]
    for engine in engines:
        engine.advance(3)
        engine.write(0, 0, np.ones((2, 3), np.uint8))
        engine.advance(2)
    assert start.as_of(engines[0]) == start.as_of(engines[1])
    assert engines[0].generation == 5


def test_ctrl_c_at_any_launch_leaves_a_whole_generation(random, monkeypatch):
    monkeypatch.setattr(cards, "open_card", lambda ordinal: EMULATED)
    start, launch = soup(random, "B3/S23:T20,20"), EMULATED.launch
    for fatal in range(1, 8):
        engine, launches = start.start(engine="gpu"), iter(range(fatal, -99, -1))

        def interrupted(*arguments, launches=launches, **options):
            launch(*arguments, **options)
            if not next(launches):
                raise KeyboardInterrupt

        monkeypatch.setattr(EMULATED, "launch", interrupted)
        with pytest.raises(KeyboardInterrupt):
            engine.advance(100)
        assert start.as_of(engine) == start.advance(engine.generation)
    assert engine.generation == 16


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: samples.GLIDER.advance(engine="gpu"), "plain torus or a bounded plane"),
        (lambda: samples.GLIDER.with_rule("B3/S23:K9*,9").advance(engine="gpu"), "plain torus"),
        (lambda: samples.GLIDER.with_rule("B3/S23:T9999999,9999999").advance(engine="gpu"), "has"),
        (
            lambda: evolve(np.eye(30, dtype=int), 1, "R8,C0,M1,S1..2,B3..4,NM", engine="gpu"),
            "range",
        ),
        (lambda: evolve([[[1]]], 1, ["Life"], engine="gpu"), "one rule for all"),
        (lambda: evolve([[1]], update_probability=0.5, engine="gpu"), "no randomness"),
        (lambda: evolve([[1]], previous=[[0]], engine="gpu"), "previous"),
        (lambda: evolve([[2]], engine="gpu"), "states are 0 to 1"),
        (lambda: evolve([[1]], engine="tiles"), "auto, board or gpu"),
    ],
)
def test_refusals(card, call, cause):
    with pytest.raises(LifeloomError, match=cause):
        call()


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cuda.bindings.driver", None)
    with pytest.raises(LifeloomError, match=r'pip install "\.\[gpu\]"'):
        cards.Card(0)


def test_without_a_gpu(monkeypatch):
    pytest.importorskip("cuda.bindings", reason="the gpu extra is not installed")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    command = ["run", "glider", "-g", "1", "-r", "B3/S23:T9,9", "--engine", "gpu"]
    done = subprocess.run([sys.executable, "-m", "lifeloom", *command], capture_output=True)
    assert done.returncode == 2
    assert re.fullmatch(
        rb"lifeloom: the gpu engine (needs NVIDIA's driver|found no).*\n", done.stderr
    )


class Assembler(EmulatedCard):
    """A card that can only assemble. Its functions are ptxas's reports."""

    def __init__(self, chip, folder):
        wheel = importlib.util.find_spec("nvidia")
        homes = wheel.submodule_search_locations if wheel else []
        found = [path for home in homes for path in Path(home).glob("*/bin/ptxas")]
        if not (ptxas := found[0] if found else shutil.which("ptxas")):
            pytest.skip("ptxas is not installed")
        self.command, self.folder = [ptxas, "-v", f"-arch={chip}", "kernel.ptx"], folder

    def load(self, source):
        (self.folder / "kernel.ptx").write_text(NVPTX.assembly(source))
        return subprocess.run(self.command, cwd=self.folder, capture_output=True, check=True).stderr

    def spills(self, report):
        return b" 0 bytes spill stores, 0 bytes spill loads" not in report


@pytest.fixture(params=["sm_80", "sm_90"])
def assembler(request, tmp_path):
    return Assembler(request.param, tmp_path)


@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"larger", "hrot", "table"}))
def test_cascades_assemble_without_spills(assembler, random, family):
    wiring = Rule(FAMILIES[family](random)).transition
    for has_dead_edges in (False, True) if family == "life" else [random.random() < 0.5]:
        depth = deepest(assembler, wiring, has_dead_edges, cascade.MOST_DEPTH)
        source = cascade.Cascade(wiring, depth, has_dead_edges).write()
        assert not assembler.spills(assembler.load(source))
        assert depth >= 6 or family != "life"


def test_the_other_kernels_assemble_without_spills(assembler):
    sources = [rims.sides(2), rims.ends(2, 4)]
    for write in transfer.slice_cells, transfer.unslice_cells:
        sources += [write(3, 4, item_size) for item_size in (transfer.BITMAP, 1, 8)]
    assert not any(assembler.spills(assembler.load(source)) for source in sources)


def test_a_gate_is_one_instruction():
    ptx = NVPTX.assembly(cascade.Cascade(Rule("Life").transition, 1, False).write())
    assert ptx.count("lop3") == 8 * cascade.WORDS * cascade.ROWS_A_TURN


@pytest.mark.parametrize("rule", ["B3/S23:T5001,3003", "B36/S23:P4099,9001", "/2/3:T2048,2049"])
def test_large_boards(gpu, random, rule):
    start = soup(random, rule)
    assert start.advance(203, engine="gpu") == start.advance(203, engine="board")


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.int16, np.int32, np.int64])
def test_device_arrays_come_back_as_they_went(to_device, random, dtype):
    boards = states(random, (40, 33, 70)).astype(dtype)
    given = to_device(boards)
    for view in lambda a: a, lambda a: a[3], lambda a: a[1::2, 2:, ::3], lambda a: a[0].T:
        result = evolve(view(given), 11)
        assert (type(result), result.dtype) == (type(given), given.dtype)
        assert np.array_equal(to_host(result), evolve(view(boards), 11))
    assert np.array_equal(to_host(given), boards)
    frames = evolve(given, 3, "/2/3", "dead", history=True, engine="gpu")
    assert np.array_equal(to_host(frames), evolve(boards, 3, "/2/3", "dead", history=True))
    assert evolve(given[:0]).shape == (0, 33, 70)


def test_bad_device_arrays(to_device):
    for array, rule, cause in [
        (np.full((4, 4), 2, np.uint8), "Life", "0 to 1"),
        (np.full((4, 4), 1 << 40), "Life", "0 to 1"),
        (np.full((4, 4), -1, np.int8), "/2/256", "0 to 255"),
        (np.ones((4, 4), np.float32), "Life", "integers or bools"),
        (np.ones(4, np.uint8), "Life", "shaped"),
    ]:
        with pytest.raises(LifeloomError, match=cause):
            evolve(to_device(array), 1, rule)


def test_work_waits_for_the_arrays_own_stream(gpu, random):
    torch = pytest.importorskip("torch")
    boards = states(random, (64, 64))
    source, given = torch.tensor(boards).cuda(), torch.zeros((64, 64), dtype=torch.uint8).cuda()
    evolve(given)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(1 << 28)
        given.copy_(source)
        assert np.array_equal(to_host(evolve(given)), evolve(boards))


def test_a_long_run_reports_and_stops_in_another_thread(gpu, random):
    start, reports = soup(random, "B3/S23:T512,512"), []
    engine = start.start(engine="gpu")

    def report(progress):
        reports.append(progress)
        engine.stop()

    thread = threading.Thread(target=engine.advance, args=(10**12, report))
    thread.start()
    thread.join()
    assert [each.generation > 0 for each in reports] == [True]
    assert start.as_of(engine) == start.advance(engine.generation, engine="board")
