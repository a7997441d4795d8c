"""Several generations of a slab in one pass, with every one between kept in registers.

    kernel(source, result, pitch, plane_pitch, columns, rows, share, generation,
           sheet_pitch, rim, width, row_masks)

A warp streams down a swath of columns, each thread a few words wide. Its registers hold a cascade
of stages, one for each generation. A row read from memory enters the first stage, which can then
finish the row above it; that enters the second, and so on, and the last stage's row is written.

    memory -> stage 1 -> stage 2 -> ... -> stage 8 -> memory
    row y     row y-1    row y-2           row y-8

A neighbour is simply another word: the thread's own, or one shuffled from the next thread. So a
word costs the rule's gates, one instruction each, and no shifts. Wrong values creep in from a
swath's sides, so the outermost threads write nothing and swaths overlap; they flow out of the
cascade from the top, so a warp starts a few rows early.

The rows of all the swaths, end to end, are dealt out in equal shares, so warps finish together.

With dead edges each stage masks its row. A word is live if its column, counted within its sheet,
is from `rim` to `rim + width`; `row_masks[y]` has its live bits.
"""

import functools
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from lifeloom.kernels.cuda.thread import WARP, Number, Thread
from lifeloom.kernels.emitter import I32, I64, Evaluation, Value, reused
from lifeloom.rules import Wiring
from lifeloom.rules.circuit import Cell, Circuit

WORDS = 4  # to a thread, in each plane: one 16-byte access
MOST_DEPTH = 8
ROWS_A_TURN = 2  # of a small circuit, so that values pass down the rows without being moved
OVERRUN = 2 * ROWS_A_TURN  # rows that are read below the last one needed

_REGISTERS = 200  # of a thread's 255, for what the stages hold
_GATES_A_TURN = 1500  # more would overflow the instruction cache

Row = list[list[Value]]  # [plane][word]


@functools.lru_cache(64)
def _abreast(wiring: Wiring) -> Circuit:
    return wiring.circuit.abreast(WORDS)


@functools.lru_cache(64)
def likely_depth(wiring: Wiring) -> int:
    """The most generations that a pass may have room for."""
    circuit = _abreast(wiring)
    gates = len(circuit.needed(*circuit.outputs))
    free = _REGISTERS - 3 * WORDS * wiring.planes - min(gates // 8, 80)
    held = max(len(reused(circuit, wiring.reach)), 1)
    return max(min(MOST_DEPTH // wiring.reach, free // held, _GATES_A_TURN // gates), 1)


@dataclass(frozen=True)
class Cascade:
    wiring: Wiring
    depth: int
    has_dead_edges: bool

    @property
    def lag(self) -> int:
        """The rows between what goes in and what comes out; also how far wrong values creep."""
        return self.depth * self.wiring.reach

    @property
    def idle_threads(self) -> int:
        """On each side of a warp."""
        return -(-self.lag // WORDS)

    @property
    def swath(self) -> int:
        """The columns that a warp writes."""
        return (WARP - 2 * self.idle_threads) * WORDS

    def write(self) -> str:
        return _Writer(self).finish()


class _Writer(Thread):
    def __init__(self, cascade: Cascade) -> None:
        super().__init__(12)
        self.cascade, self.circuit = cascade, _abreast(cascade.wiring)
        self.source, self.result, self.pitch, self.plane_pitch = self.numbers[:4]
        self.columns, rows, share, self.generation = self.numbers[4:8]
        self.sheet_pitch, self.rim, self.width, self.row_masks = self.numbers[8:]
        self.held = reused(self.circuit, cascade.wiring.reach)

        start = self.block * share
        swaths = (self.columns + cascade.swath - 1) // cascade.swath
        stop = (start + share).at_most(swaths * rows)
        first = start // rows
        with self.repeat(((stop + rows - 1) // rows - first).value, {}) as turn:
            swath = first + self.number(turn)
            top = start - start.at_most(swath * rows)
            self._descend(swath, top, (stop - swath * rows).at_most(rows) - top)

    def _descend(self, swath: Number, top: Number, count: Number) -> None:
        cascade, planes = self.cascade, range(self.cascade.wiring.planes)
        lag, lane = cascade.lag, self.in_block - cascade.idle_threads
        column = swath * cascade.swath + lane * WORDS
        writes = (lane < cascade.swath // WORDS) & (column < self.columns)
        rows_written = writes.choose(count, 0).to(I32)
        live_columns = [self._column_mask(column + word) for word in range(WORDS)]
        # Past either side of the slab any words will do: only a rim depends on them.
        offset = (top - lag) * self.pitch + column.at_most(self.columns - WORDS) * 4
        gates = cascade.depth * len(self.circuit.nodes)
        steps = ROWS_A_TURN if ROWS_A_TURN * gates <= _GATES_A_TURN else 1

        def read(address: Number, plane: int) -> Value:
            return self.read(ir.VectorType(I32, WORDS), address + self.plane_pitch * plane).value

        carried: dict[Any, Value] = {
            (stage, signal): I32(0) for stage in range(cascade.depth) for signal in self.held
        }
        # Each row is asked for a whole turn before it is needed.
        address = self.source + offset
        for step in range(steps):
            carried |= {("ahead", step, plane): read(address, plane) for plane in planes}
            address += self.pitch
        carried |= {
            "source": address.value,
            "result": (self.result + offset - self.pitch * lag).value,
            "masks": (self.row_masks + (top - lag) * 4).value,
            "y": I32(-2 * lag),  # of the row that comes out, from `top`
        }
        with self.repeat(((count + 2 * lag + steps - 1) // steps).value, carried):
            source, result, masks, y = (
                self.number(carried[name]) for name in ("source", "result", "masks", "y")
            )
            for step in range(steps):
                row = [self.unpack(carried["ahead", step, plane]) for plane in planes]
                carried |= {("ahead", step, plane): read(source, plane) for plane in planes}
                for stage in range(cascade.depth):
                    row = self._stage(stage, row, carried)
                    if cascade.has_dead_edges:
                        live = self.read(I32, masks - 4 * (stage + 1) * cascade.wiring.reach)
                        row = [self._masked(words, live_columns, live) for words in row]
                with self.when(y < rows_written):
                    for plane, words in enumerate(row):
                        self.write(self.pack(words), result + self.plane_pitch * plane)
                source, result, masks, y = (
                    source + self.pitch,
                    result + self.pitch,
                    masks + 4,
                    y + 1,
                )
            carried |= {
                "source": source.value,
                "result": result.value,
                "masks": masks.value,
                "y": y.value,
            }

    def _stage(self, stage: int, row: Row, carried: dict[Any, Value]) -> Row:
        """Take in a row, and give out the next generation of the row `reach` above it."""

        def fetch(cell: Cell, dy: int) -> Value:
            distance, word = divmod(cell.dx, WORDS)
            return self.from_lane(row[cell.plane][word], distance)

        generation = self.builder.add(self.generation.value, I64(stage))
        values = Evaluation(self, self.circuit, I32, generation, fetch)
        values.values.update({signal: carried[stage, signal] for signal in self.held})
        outputs = [values[output] for output in self.circuit.outputs]
        carried.update({(stage, signal): values[signal.row(1)] for signal in self.held})
        return [outputs[plane :: len(row)] for plane in range(len(row))]

    def _column_mask(self, column: Number) -> Value:
        is_live = column % self.sheet_pitch - self.rim < self.width
        return self.builder.sext(is_live.value, I32)

    def _masked(self, words: list[Value], columns: list[Value], row: Number) -> list[Value]:
        pairs = zip(words, columns, strict=True)
        return [self.gate(0x80, word, column, row.value) for word, column in pairs]
