"""Compiled writing of RLE's data."""

from collections.abc import Iterator

import numpy as np

from lifeloom.cells import Mosaic
from lifeloom.cells.leaves import SIDE
from lifeloom.formats.digits import digit_count, put_number
from lifeloom.native.instructions import trailing_zeros
from lifeloom.native.jit import Array, compiled, helper, wide

_LINE_LENGTH = 70
_BUFFER_BYTES = 1 << 22
_MOST_BYTES_A_WORD = 256
_BAND, _LEAF, _LINE, _ROW, _RUN_START, _RUN_STATE, _LINE_START, _FIELDS = range(8)


def _symbols(is_two_state: bool) -> Array:
    """By state, two bytes: a prefix or 0, and a letter. The last is for the end of a row."""
    letters = ["\0.", *(prefix + chr(ord("A") + n) for prefix in "\0pqrstuvwxy" for n in range(24))]
    letters[:2] = ["\0b", "\0o"] if is_two_state else letters[:2]
    return np.frombuffer("".join([*letters[:256], "\0$"]).encode(), np.uint8)


@helper
def _put_item(
    text: Array, at: int, line_start: int, symbols: Array, count: int, symbol: int
) -> tuple[int, int]:
    has_prefix = symbols[2 * symbol] != 0
    digits = wide(count > 1) if count < 10 else digit_count(count)
    if at + digits + has_prefix + 1 - line_start > _LINE_LENGTH:
        text[at] = ord("\n")
        at = line_start = at + 1
    if count < 10:
        text[at] = ord("0") + count
    else:
        put_number(text, at, count)
    at += digits
    text[at] = symbols[2 * symbol]
    text[at + has_prefix] = symbols[2 * symbol + 1]
    return at + has_prefix + 1, line_start


@compiled
def _write(
    text: Array,
    saved: Array,
    places: Array,
    bits: Array,
    order: Array,
    planes: int,
    symbols: Array,
    left: int,
    top: int,
) -> int:
    """Fill `text` from where the last call left off. `order` sorts the leaves into bands."""
    band, index, line, row = saved[_BAND], saved[_LEAF], saved[_LINE], saved[_ROW]
    run_start, run_state, line_start, at = (
        saved[_RUN_START],
        saved[_RUN_STATE],
        saved[_LINE_START],
        0,
    )
    while band < order.size and at + _MOST_BYTES_A_WORD < text.size:
        leaf = order[index]
        x, y = places[2 * leaf] * SIDE - left, places[2 * leaf + 1] * SIDE + line - top
        index += 1
        ends_band = index == order.size or places[2 * order[index] + 1] != places[2 * leaf + 1]
        adjoins = not ends_band and places[2 * order[index]] == places[2 * leaf] + 1
        words, changes = leaf * planes * SIDE + line, 0
        for plane in range(planes):
            word = wide(bits[words + plane * SIDE])
            changes |= word ^ (word << 1 | run_state >> plane & 1)
        if adjoins:
            changes &= 0xFFFFFFFF
        if changes and y > row:
            at, line_start = _put_item(text, at, line_start, symbols, y - row, wide(256))
            row, run_start = y, 0
        while changes:
            bit = trailing_zeros(changes)
            changes &= changes - 1
            if x + bit > run_start:
                at, line_start = _put_item(
                    text, at, line_start, symbols, x + bit - run_start, run_state
                )
            run_start, run_state = x + bit, 0
            for plane in range(planes):
                run_state |= (wide(bits[words + plane * SIDE]) >> bit & 1) << plane
        if ends_band:
            line = (line + 1) % SIDE
            band = band if line else index
            index = band
    saved[_BAND], saved[_LEAF], saved[_LINE], saved[_ROW] = band, index, line, row
    saved[_RUN_START], saved[_RUN_STATE], saved[_LINE_START] = run_start, run_state, line_start - at
    return at


def write(mosaic: Mosaic, x: int, y: int, is_two_state: bool) -> Iterator[bytes]:
    """The data, with its closing !, for a pattern whose top-left is (x, y)."""
    places, order = mosaic.flat_places(), np.lexsort(mosaic.places.T)
    text, saved = np.empty(_BUFFER_BYTES, np.uint8), np.zeros(_FIELDS, np.int64)
    symbols = _symbols(is_two_state)
    while saved[_BAND] < order.size:
        length = _write(
            text,
            saved,
            places,
            mosaic.bits.ravel(),
            order,
            mosaic.planes,
            symbols,
            x - mosaic.x,
            y - mosaic.y,
        )
        yield text[:length].tobytes()
    yield b"\n!\n" if -saved[_LINE_START] >= _LINE_LENGTH else b"!\n"
