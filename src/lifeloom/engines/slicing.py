"""Moves batches of boards between a byte a cell and a bit lane a board.

Both directions pass through `octets`, eight boards to a byte, because loops over bytes vectorise.
"""

import numpy as np

from lifeloom.native.jit import Array, compiled, wide
from lifeloom.native.team import meet, team_size

LANES = 64


@compiled
def slice_boards(
    team: Array,
    member: int,
    boards: Array,
    sheets: Array,
    octets: Array,
    width: int,
    height: int,
    origin: int,
    pitch: int,
) -> None:
    """From (count, area) states to (sheets, planes, words), whose first cell is at `origin`."""
    (count, area), own = boards.shape, octets[member]
    for sheet in range(member, sheets.shape[0], team_size(team)):
        for plane in range(sheets.shape[1]):
            for cell in range(8 * area):
                own[cell] = 0
            for lane in range(min(LANES, count - sheet * LANES)):
                states, merged = boards[sheet * LANES + lane], own[(lane >> 3) * area :]
                read, bit = np.uint8(1 << plane), np.uint8(1 << (lane & 7))
                for cell in range(area):
                    merged[cell] |= bit if states[cell] & read else np.uint8(0)
            words = sheets[sheet, plane]
            for y in range(height):
                for x in range(width):
                    word = 0
                    for group in range(8):
                        word |= wide(own[group * area + y * width + x]) << 8 * group
                    words[origin + y * pitch + x] = word
    meet(team)


@compiled
def unslice_boards(
    team: Array,
    member: int,
    boards: Array,
    sheets: Array,
    octets: Array,
    width: int,
    height: int,
    origin: int,
    pitch: int,
) -> None:
    (count, area), own = boards.shape, octets[member]
    for sheet in range(member, sheets.shape[0], team_size(team)):
        for plane in range(sheets.shape[1]):
            words = sheets[sheet, plane]
            for group in range(8):
                for y in range(height):
                    for x in range(width):
                        own[group * area + y * width + x] = (
                            words[origin + y * pitch + x] >> 8 * group
                        )
            for lane in range(min(LANES, count - sheet * LANES)):
                states, merged = boards[sheet * LANES + lane], own[(lane >> 3) * area :]
                read, bit = np.uint8(1 << (lane & 7)), np.uint8(1 << plane)
                for cell in range(area):
                    lower = states[cell] if plane else np.uint8(0)
                    states[cell] = lower | (bit if merged[cell] & read else np.uint8(0))
    meet(team)
