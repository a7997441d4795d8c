"""Compiled reading of run-length data, [count]symbol, for every format that has rows of symbols.

A format's alphabet says what each byte means: a state, a digit, or one of the codes below.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lifeloom import limits
from lifeloom.cells import Mosaic
from lifeloom.cells.canvas import Canvas, free_leaves, leaf_start
from lifeloom.cells.leaves import SIDE
from lifeloom.cells.mosaic import check_leaf_count
from lifeloom.errors import LifeloomError, quote
from lifeloom.formats.document import Source
from lifeloom.native.jit import Array, compiled, helper, wide

# The common bytes have the lowest codes, so one comparison picks them out.
BLANK, DEAD, ALIVE = 10, 11, 12  # after the digits; state s is DEAD + s
PREFIX = DEAD + 256  # PREFIX + n adds 24n to the next state, and is alive by itself
NEXT_ROW, COMMENT, END, INVALID = range(PREFIX + 11, PREFIX + 15)

_POSITION, _COUNT, _COLUMN, _OFFSET, _ROW, _WORD, _DETAIL, _SAW_COMMENT, _FIELDS = range(9)
_PAUSED, _ENDED, _FULL, _BAD_BYTE, _BAD_STATE, _TOO_FAR = range(6)
_BYTES_A_CALL = 1 << 24
_LONGEST = limits.FLAT_SPAN


def alphabet(meanings: Mapping[str, int]) -> Array:
    """A table by byte, from the characters that share each code."""
    table = np.full(256, INVALID, np.int16)
    table[list(b" \t\r\n\f\x1a")] = BLANK
    table[list(b"0123456789")] = range(10)
    for characters, code in meanings.items():
        table[list(characters.encode())] = code
    return table


def lettered_states(prefixes: str) -> dict[str, int]:
    """A to X are 1 to 24, and each prefix in turn adds 24 more."""
    states = {chr(ord("A") + n): ALIVE + n for n in range(24)}
    return states | {prefix: PREFIX + n for n, prefix in enumerate(prefixes, 1)}


@helper
def _paint(
    table: Array,
    places: Array,
    bits: Array,
    planes: int,
    column: int,
    row: int,
    word: int,
    state: int,
) -> None:
    start = leaf_start(table, places, bits, planes, column, row >> 5) + (row & 31)
    for plane in range(planes):
        bits[start + plane * SIDE] |= word * (state >> plane & 1)


@compiled
def _scan(
    data: Array,
    end: int,
    meanings: Array,
    states: int,
    is_lenient: bool,
    planes: int,
    saved: Array,
    table: Array,
    places: Array,
    bits: Array,
) -> int:
    """Paint the items before `end`. State 1 gathers in `word`, for the leaf at `column`."""
    position, count, column, offset = (
        saved[_POSITION],
        saved[_COUNT],
        saved[_COLUMN],
        saved[_OFFSET],
    )
    row, word, status = saved[_ROW], saved[_WORD], _PAUSED
    while status == _PAUSED:
        # Whether a digit or a cell comes next is a toss-up, so this loop does not branch on it.
        while position < end:
            code = wide(meanings[data[position]])
            run = max(count, 1) * (code > BLANK)
            if (code > ALIVE) | (offset + run >= SIDE) | (count > _LONGEST // 10):
                break
            word |= ((code == ALIVE) << run) - (code == ALIVE) << offset
            offset += run
            count = (count * 10 + code) * (code < BLANK) + count * (code == BLANK)
            position += 1
        if position >= end and end < data.size:
            break
        code = wide(meanings[data[position]]) if position < data.size else END
        run, length = max(count, 1), 1
        is_cell, state = BLANK < code < NEXT_ROW, code - DEAD
        if is_cell and code >= PREFIX:
            letter = data[position + 1] if position + 1 < data.size else 0
            is_pair = ord("A") <= letter <= ord("X")
            state = meanings[letter] - DEAD + 24 * (code - PREFIX) if is_pair else 1
            length += is_pair
        if is_cell and is_lenient and state >= states:
            state = 1
        saved[_DETAIL] = run // SIDE + 2 if is_cell and state else 1
        if free_leaves(places) < saved[_DETAIL]:
            status = _FULL
        elif (
            code < BLANK
            or (code == NEXT_ROW and row + run > _LONGEST)
            or column * SIDE + run > _LONGEST
        ):
            status = _TOO_FAR
        elif code == INVALID:
            status = _BAD_BYTE
        elif code == COMMENT:
            saved[_SAW_COMMENT] = 1
            while position < data.size and data[position] != 10 and data[position] != 13:
                position += 1
            position = min(position + 1, data.size)
        elif code == BLANK:
            position += 1
        elif is_cell and state >= states:
            saved[_DETAIL], status = state, _BAD_STATE
        elif is_cell:
            while run:
                part = min(run, SIDE - offset)
                if state == 1:
                    word |= (1 << part) - 1 << offset
                elif state:
                    _paint(
                        table, places, bits, planes, column, row, (1 << part) - 1 << offset, state
                    )
                offset, run = offset + part, run - part
                if offset == SIDE:
                    if word:
                        _paint(table, places, bits, planes, column, row, word, wide(1))
                    column, offset, word = column + 1, 0, 0
                    if state == 0:
                        column, run = column + run // SIDE, run % SIDE
            position, count = position + length, 0
        else:
            if word:
                _paint(table, places, bits, planes, column, row, word, wide(1))
            column, offset, word = 0, 0, 0
            if code == END:
                status = _ENDED
            else:
                position, count, row = position + 1, 0, row + run
    saved[_POSITION], saved[_COUNT], saved[_COLUMN], saved[_OFFSET] = (
        position,
        count,
        column,
        offset,
    )
    saved[_ROW], saved[_WORD] = row, word
    return status


class Runs(NamedTuple):
    cells: Mosaic  # with the data's first cell at (0, 0)
    rows: int
    end: int  # the position of the END symbol, or of the end of the data
    has_comments: bool


def read(
    source: Source, start: int, meanings: Array, states: int, is_lenient: bool = False
) -> Runs:
    """A state that the rule lacks is an error or, if lenient, state 1."""
    data = np.frombuffer(source.data, np.uint8)
    planes = (states - 1).bit_length()
    canvas = Canvas(planes, 16 + data.size // 1024)
    saved = np.zeros(_FIELDS, np.int64)
    saved[_POSITION] = position = start
    while True:
        end = min(position + _BYTES_A_CALL, data.size)
        status = _scan(data, end, meanings, states, is_lenient, planes, saved, *canvas.arrays)
        position, detail = int(saved[_POSITION]), int(saved[_DETAIL])
        if status == _ENDED:
            break
        with source.at(position):
            if status == _FULL:
                check_leaf_count(detail)
                canvas.grow()
            elif status == _BAD_BYTE:
                character = source.data[position : position + 4].decode(errors="replace")[0]
                raise LifeloomError(f"unexpected {quote(character)} among the cells")
            elif status == _BAD_STATE:
                raise LifeloomError(
                    f"state {detail} is out of range for the rule, which has {states} states"
                )
            elif status == _TOO_FAR:
                raise LifeloomError("a run is past the limit of 2^60 cells across")
    if saved[_COUNT] and position == data.size:
        raise source.error(
            len(source.data.rstrip()), "the file is truncated: it ends in a count with no symbol"
        )
    return Runs(canvas.finish(0, 0), int(saved[_ROW]) + 1, position, bool(saved[_SAW_COMMENT]))
