"""Moves cells between a slab and an array of boards, or a bitmap.

    kernel(slab, pitch, plane_pitch, rows, sheets, sheet_pitch, width, height, count,
           cells, outer_stride, row_stride, column_stride, states, fault)

`slab` points to its first real cell, and pitches and strides are in bytes. An array's items are
`item_size` bytes, and `outer_stride` leads to the next board. A bitmap has an `item_size` of 0: it
is one board with eight cells to a byte, and `outer_stride` leads to the next plane.

The bits of a word that have no board to hold repeat the last one, so that they need no test.
"""

from collections.abc import Iterator

from llvmlite import ir

from lifeloom.kernels.cuda.thread import BITS, Number, Thread
from lifeloom.kernels.emitter import I32, I64

BITMAP = 0
_BYTE = ir.IntType(8)


class _Transfer(Thread):
    def __init__(self, planes: int, strips: int) -> None:
        super().__init__(15)
        self.planes, self.strips = range(planes), strips
        self.slab, self.pitch, self.plane_pitch, self.rows, self.sheets = self.numbers[:5]
        self.sheet_pitch, self.width, self.height, self.count, self.cells = self.numbers[5:10]
        self.outer_stride, self.row_stride, self.column_stride = self.numbers[10:13]
        self.states, self.fault = self.numbers[13:]

    def each(self, across: Number) -> Iterator[tuple[Number, list[Number], list[Number]]]:
        """Gives, once, a thread's place in its row; that row in each plane; and each bit's row."""
        with self.one_of(self.sheets * self.rows * across) as index:
            rest, x = divmod(index, across)
            sheet, y = divmod(rest, self.rows)
            row = self.slab + y * self.pitch + sheet * self.sheet_pitch * 4
            lines = []
            for bit in range(BITS):
                board = sheet * (BITS // self.strips) + bit // self.strips
                top = self.height * (bit % self.strips) // self.strips
                start = self.cells + board.at_most(self.count - 1) * self.outer_stride
                lines.append(start + (top + y) * self.row_stride)
            yield x, [row + self.plane_pitch * plane for plane in self.planes], lines


def slice_cells(planes: int, strips: int, item_size: int) -> str:
    """A thread for each word. It sets `fault` if an item is not below `states`."""
    thread = _Transfer(planes, strips)
    for x, rows, lines in thread.each(thread.width):
        words, highest = [thread.number(I32(0))] * planes, thread.number(I64(0))
        for bit, line in enumerate(lines):
            if item_size == BITMAP:
                octets = (line + thread.outer_stride * plane + (x >> 3) for plane in thread.planes)
                bits = [thread.read(_BYTE, at).to(I32) >> (x & 7).to(I32) for at in octets]
            else:
                state = thread.read(ir.IntType(8 * item_size), line + x * thread.column_stride)
                highest = (highest < state.to(I64)).choose(state.to(I64), highest)
                bits = [state.to(I32) >> plane for plane in thread.planes]
            words = [word | (low & 1) << bit for word, low in zip(words, bits, strict=True)]
        for word, row in zip(words, rows, strict=True):
            thread.write(word, row + x * 4)
        with thread.when(thread.states - 1 < highest):
            thread.write(thread.states, thread.fault)
    return thread.finish()


def unslice_cells(planes: int, strips: int, item_size: int) -> str:
    """A thread for each word of the slab, or for each eight if they go to a bitmap."""
    thread = _Transfer(planes, strips)

    def gather(words: list[Number], bit: int, kind: object) -> Number:
        item = thread.number(I32(0))
        for place, word in enumerate(words):
            item |= (word >> bit & 1) << place
        return item.to(kind)

    if item_size == BITMAP:
        for x, rows, lines in thread.each(thread.row_stride):
            columns = [(x * 8 + place).at_most(thread.width - 1) for place in range(8)]
            for plane, row in enumerate(rows):
                words = [thread.read(I32, row + column * 4) for column in columns]
                for bit, line in enumerate(lines):
                    thread.write(gather(words, bit, _BYTE), line + thread.outer_stride * plane + x)
    else:
        for x, rows, lines in thread.each(thread.width):
            words = [thread.read(I32, row + x * 4) for row in rows]
            for bit, line in enumerate(lines):
                state = gather(words, bit, ir.IntType(8 * item_size))
                thread.write(state, line + x * thread.column_stride)
    return thread.finish()
