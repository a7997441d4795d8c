"""HashLife's base case for a rule table: four grains in, the future of their middle out.

    kernel(north_west, north_east, south_west, south_east, result, generation, count)

The arguments are as in leaf.py. Each cell is looked up in the rule's decision diagram, which takes
two loads a neighbour however large the table is.
"""

import functools
import itertools

import numpy as np
from llvmlite import ir

from lifeloom.kernels import target as targets
from lifeloom.kernels.emitter import I32, I64, Emitter, Value
from lifeloom.kernels.target import Kernel, Target
from lifeloom.native.jit import Array
from lifeloom.rules.diagram import Diagram

GRAIN = 4  # cells a side
MARGIN = GRAIN // 2
_WINDOW, _LEAF_BYTES = 2 * GRAIN, 128
_BYTE, _ROW = ir.IntType(8), ir.IntType(8 * GRAIN)


def _flattened(diagram: Diagram) -> Array:
    """The layers end to end. An entry is where the next row starts or, in the last, a state."""
    layers = [np.array(layer, np.uint32).ravel() for layer in diagram.layers]
    ends = np.cumsum([layer.size for layer in layers]).tolist()
    linked = [end + diagram.states * layer for layer, end in zip(layers[:-1], ends, strict=False)]
    return np.concatenate([*linked, layers[-1]])


def write(target: Target, diagram: Diagram, entries: int) -> str:
    """`entries` is the address of the flattened diagram."""
    emitter = Emitter(target, 7)
    (*grains, result, _, count), builder = emitter.arguments, emitter.builder
    windows = {"now": emitter.scratch(_WINDOW**2), "next": emitter.scratch(_WINDOW**2)}
    for (quadrant, grain), y in itertools.product(enumerate(grains), range(GRAIN)):
        place = (quadrant // 2 * GRAIN + y) * _WINDOW + quadrant % 2 * GRAIN
        emitter.store(emitter.load(_ROW, grain, y * GRAIN), windows["now"], place)

    def next_state(cell: Value) -> Value:
        entry = I64(0)
        for dx, dy in *diagram.neighbours, (0, 0):
            state = builder.zext(emitter.load(_BYTE, cell, dy * _WINDOW + dx), I64)
            offset = builder.shl(builder.add(entry, state), I64(2))
            entry = builder.zext(emitter.load(I32, I64(entries), offset), I64)
        return builder.trunc(entry, _BYTE)

    with emitter.repeat(count, windows) as turn:
        # Each generation makes only the square that the later ones need.
        margin = builder.add(builder.sub(I64(MARGIN + 1), count), turn)
        side = builder.sub(I64(_WINDOW), builder.shl(margin, I64(1)))
        with emitter.repeat(side, {}) as y:
            start = builder.add(builder.mul(builder.add(margin, y), I64(_WINDOW)), margin)
            with emitter.repeat(builder.lshr(side, I64(1)), {}) as pair:
                place = builder.add(start, builder.shl(pair, I64(1)))
                cell = builder.add(windows["now"], place)
                states = [next_state(builder.add(cell, I64(dx))) for dx in (0, 1)]
                for dx, state in enumerate(states):
                    emitter.store(state, builder.add(windows["next"], place), dx)
        windows.update(now=windows["next"], next=windows["now"])
    emitter.store(ir.VectorType(_BYTE, _LEAF_BYTES)(None), result)
    for y in range(GRAIN):
        row = emitter.load(_ROW, windows["now"], (MARGIN + y) * _WINDOW + MARGIN)
        emitter.store(row, result, y * GRAIN)
    return emitter.finish()


class GrainKernel(Kernel):
    def __init__(self, diagram: Diagram) -> None:
        self._entries = _flattened(diagram)
        super().__init__(write(targets.host(), diagram, self._entries.ctypes.data), targets.host())


grain_kernel = functools.lru_cache(64)(GrainKernel)
