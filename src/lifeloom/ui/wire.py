"""A message between a page and Python: the length of a JSON object, the object, and any bytes.

The length is four bytes, little-endian. A page's messages name a command in `do`, beside its
arguments; Python's name their `kind`. Between processes, each message is led by its own length.

Long data, other than a frame's, goes in pieces, each with the same object and with `piece`: where
it starts, and the length of the whole. So the server neither holds a large file nor stalls on it.
"""

import io
import json
import struct
from collections.abc import Iterator
from typing import Any

from lifeloom.errors import LifeloomError

LENGTH = struct.Struct("<I")

_LONGEST_HEADER = _LONGEST_PIECE = 1 << 20


def encode(header: dict[str, Any], data: bytes = b"") -> bytes:
    text = json.dumps(header, separators=(",", ":")).encode()
    return b"".join([LENGTH.pack(len(text)), text, data])


def in_pieces(header: dict[str, Any], data: bytes) -> Iterator[bytes]:
    if len(data) <= _LONGEST_PIECE:
        yield encode(header, data)
        return
    for start in range(0, len(data), _LONGEST_PIECE):
        yield encode(header | {"piece": [start, len(data)]}, data[start : start + _LONGEST_PIECE])


def decode(message: bytes) -> tuple[dict[str, Any], bytes]:
    try:
        end = LENGTH.size + LENGTH.unpack_from(message)[0]
        header = json.loads(message[LENGTH.size : end]) if end < _LONGEST_HEADER else None
    except (struct.error, ValueError, RecursionError):
        header = None
    if not isinstance(header, dict):
        raise LifeloomError("a message could not be read")
    return header, message[end:]


class Joiner:
    """Puts pieces together again, up to a limit."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes, self._whole = most_bytes, io.BytesIO()

    def add(self, piece: object, data: bytes) -> bytes | None:
        """The whole, once it is there. Data that has lost a piece is never passed on."""
        match piece:
            case [int(start), int(length)] if 0 <= start <= length - len(data):
                if start == 0:
                    self._whole = io.BytesIO()
                    if length > self._most_bytes:
                        limit = f"{self._most_bytes >> 20:,} MB"
                        raise LifeloomError(f"the file is past the limit of {limit}")
                if start != self._whole.tell() or length > self._most_bytes:
                    return None
                self._whole.write(data)
                if self._whole.tell() < length:
                    return None
                whole, self._whole = self._whole, io.BytesIO()
                return whole.getvalue()
        raise LifeloomError("a message could not be read")
