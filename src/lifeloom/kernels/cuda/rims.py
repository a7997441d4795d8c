"""Renews the rim around each sheet of a slab, as every pass needs. Pitches are in bytes."""

from llvmlite import ir

from lifeloom.kernels.cuda.thread import BITS, Thread
from lifeloom.kernels.emitter import I32, I64

END_WORDS = 4  # that a thread of `ends` writes


def sides(planes: int) -> str:
    """Wrap each row around: a thread for each word to the left or right of a sheet."""
    thread = Thread(8)
    slab, pitch, plane_pitch, rows, sheets, sheet_pitch, rim, width = thread.numbers
    with thread.one_of(rows * sheets * rim * 2) as index:
        rest, place = divmod(index, rim * 2)
        y, sheet = divmod(rest, sheets)
        column = (place < rim).choose(place, place + width)
        origin = rim + (column + width * rim - rim) % width
        for plane in range(planes):
            row = slab + plane_pitch * plane + y * pitch + sheet * sheet_pitch * 4
            thread.write(thread.read(I32, row + origin * 4), row + column * 4)
    return thread.finish()


def ends(planes: int, term_count: int) -> str:
    """Fill the rows above and below from the neighbouring strips.

    Each of them is the union of `term_count` terms: a row, rotated left and masked.
    """
    thread = Thread(7)
    slab, pitch, plane_pitch, rows, columns, rim, terms = thread.numbers
    vectors = columns // END_WORDS
    with thread.one_of(vectors * rim * 2) as index:
        place, vector = divmod(index, vectors)
        y = (place < rim).choose(place, place + rows) - rim
        for plane in range(planes):
            column = slab + plane_pitch * plane + vector * (4 * END_WORDS)
            union = [thread.number(I32(0))] * END_WORDS
            for term in range(term_count):
                entry = terms + (place * term_count + term) * 12
                row, turn, mask = (thread.read(I32, entry + 4 * field) for field in range(3))
                words = thread.read(ir.VectorType(I32, END_WORDS), column + row.to(I64) * pitch)
                for at, word in enumerate(thread.unpack(words.value)):
                    turned = thread.intrinsic(f"llvm.fshl.i{BITS}", word, word, turn.value)
                    union[at] |= mask & thread.number(turned)
            thread.write(thread.pack([word.value for word in union]), column + y * pitch)
    return thread.finish()
