"""A message between a page and Python: the length of a JSON object, the object, and any bytes.

The length is four bytes, little-endian. A page's messages name a command in `do`, beside its
arguments; Python's name their `kind`. Between processes, each message is led by its own length.

Long data from Python goes in pieces, each with the same object and with `piece`: where it starts,
and the length of the whole. So the server neither holds a large file nor stalls on it.
"""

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
