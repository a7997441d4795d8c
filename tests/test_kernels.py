"""The kernels of each instruction set."""

import dataclasses
import itertools
import platform

import numpy as np
import pytest
from samples import FAMILIES, on_grid, soup, states

import lifeloom
from lifeloom import Rule
from lifeloom.kernels import leaf, sweep, target, tile
from lifeloom.kernels.target import Target
from lifeloom.rules.circuit import Cell, Circuit, Constant, Gate
from lifeloom.rules.synthesis import synthesise

VARIANTS = {
    "avx512": ("x86-64-v4", "+avx512f,+avx512vl", "vpternlog"),
    "avx2": ("x86-64-v3", "+avx2", "%ymm"),
    "plain": ("x86-64", "", "%xmm"),
}


def sources(machine, rule):
    transition = Rule(rule).transition
    yield leaf.write(machine, transition)
    for flag in True, False:
        yield tile.write(machine, transition, flag)
        yield sweep.write(machine, transition, flag)


@pytest.fixture(params=VARIANTS)
def variant(request, monkeypatch):
    cpu, features, _ = VARIANTS[request.param]
    host = target.host()
    if platform.machine() not in ("x86_64", "AMD64") or not all(
        host.has(f[1:]) for f in features.split(",") if f
    ):
        pytest.skip(f"this processor lacks {request.param}")
    monkeypatch.setattr(
        target, "host", lambda: dataclasses.replace(host, cpu=cpu, features=features)
    )
    caches = leaf.leaf_kernel, tile._tile_kernel, sweep.sweep_kernel
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


@pytest.mark.usefixtures("variant")
@pytest.mark.parametrize("family", ["life", "isotropic", "b0", "history", "hrot", "table"])
def test_variants_agree_with_the_reference(family, random):
    rule = FAMILIES[family](random)
    pattern = soup(random, rule, 12, 12)
    expected = pattern.advance(9, engine="reference")
    for engine in "tiles", "hashlife", "board":
        assert pattern.advance(9, engine=engine) == expected
    torus = soup(random, on_grid(rule, "T150,7"))
    assert torus.advance(3) == torus.advance(3, engine="reference")


def test_noise_is_the_same_on_every_variant(request):
    boards = states(np.random.default_rng(0), (9, 10, 21))
    expected = lifeloom.evolve(boards, 5, update_probability=0.5, seed=1)
    machine = dataclasses.replace(target.host(), cpu="generic", features="")
    request.getfixturevalue("monkeypatch").setattr(target, "host", lambda: machine)
    sweep.sweep_kernel.cache_clear()
    request.addfinalizer(sweep.sweep_kernel.cache_clear)
    assert np.array_equal(lifeloom.evolve(boards, 5, update_probability=0.5, seed=1), expected)


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_uses_its_instructions(name):
    cpu, features, instruction = VARIANTS[name]
    machine = Target("x86_64-unknown-linux-gnu", cpu, features)
    for source in sources(machine, "B3/S23"):
        assembly = machine.assembly(source)
        assert instruction in assembly
        assert ("%zmm" in assembly) == (name == "avx512")


@pytest.mark.parametrize("triple", ["aarch64-unknown-linux-gnu", "arm64-apple-darwin"])
@pytest.mark.parametrize("rule", ["B3/S23", "345/2/4"])
def test_aarch64_compiles(triple, rule):
    machine = Target(triple, "generic", "+neon")
    for source in sources(machine, rule):
        assert "16b" in machine.assembly(source)


@pytest.mark.parametrize(("name", "count"), [("circuit", 8), ("circuit_for_binary_logic", 19)])
def test_life_takes_the_fewest_gates_known(name, count):
    circuit = getattr(Rule("B3/S23").transition, name)
    nodes = [circuit.nodes[number] for number in circuit.needed(*circuit.outputs)]
    assert sum(isinstance(node, Gate) for node in nodes) == count


@pytest.mark.parametrize("count", range(1, 9))
def test_synthesis_gives_the_function(count, random):
    def value(signal, bits):
        node = circuit.nodes[signal.node]
        if isinstance(node, Cell | Constant):
            return bits[node.dx] if isinstance(node, Cell) else node.value
        return (
            node.table >> sum(value(o, bits) << i for i, o in enumerate(reversed(node.operands)))
            & 1
        )

    for _ in range(5):
        table = {
            bits: [False, True, None][random.integers(3)]
            for bits in itertools.product((0, 1), repeat=count)
        }
        circuit = Circuit()
        output = synthesise(
            circuit,
            [circuit.cell(dx, 0) for dx in range(count)],
            lambda *bits, table=table: table[bits],
        )
        assert all(wanted in (None, value(output, bits)) for bits, wanted in table.items())
