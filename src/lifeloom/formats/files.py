"""Bytes to and from disk: gzip, clear errors, and saves that are whole or absent."""

import contextlib
import gzip
import io
import os
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from lifeloom import limits
from lifeloom.errors import LifeloomError

_READ_BYTES = 1 << 20
_TRUSTED_BYTES = 256 << 20  # larger gzip data is measured before it is kept, in case it is a bomb


@contextlib.contextmanager
def reporting(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LifeloomError(f"cannot {doing}: {error.strerror or error}") from None


def read_limited(stream: IO[bytes] | gzip.GzipFile, expected_size: int = 0) -> bytes:
    """All of a stream. Knowing its size saves a copy."""
    chunks: list[bytes] = []
    size = 0
    while max(size, expected_size) <= limits.FILE_BYTES:
        if not (chunk := stream.read(max(expected_size - size, _READ_BYTES))):
            return b"".join(chunks)
        chunks.append(chunk)
        size += len(chunk)
    raise LifeloomError(f"the file is past the limit of {limits.FILE_BYTES >> 30} GB, unpacked")


def unpack(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    stream = gzip.GzipFile(fileobj=io.BytesIO(data))
    try:
        chunks, size = [], 0
        while size <= limits.FILE_BYTES and (chunk := stream.read(_READ_BYTES)):
            size += len(chunk)
            chunks += [chunk] * (size <= _TRUSTED_BYTES)
        if size <= min(_TRUSTED_BYTES, limits.FILE_BYTES):
            return b"".join(chunks)
        chunks.clear()
        stream.rewind()
        return read_limited(stream, size)
    except (OSError, EOFError, zlib.error) as error:
        raise LifeloomError(f"the gzip data is damaged or cut off ({error})") from None


def _temporary(target: Path) -> Path:
    return target.with_name(f".lifeloom-{secrets.token_hex(8)}.tmp")


def check_writable(path: Path) -> None:
    """Fail now if a save would, so that a long run is not wasted."""
    target = Path(os.path.realpath(path))
    with reporting(f"write {path}"):
        if target.exists():
            target.open("r+b").close()
        probe = _temporary(target)
        probe.touch(exist_ok=False)
        probe.unlink()


def write(path: Path, chunks: Iterable[bytes]) -> None:
    """Write beside the target and then swap, so that a failure leaves the old file as it was."""
    check_writable(path)
    target = Path(os.path.realpath(path))  # a link stays a link
    temporary = _temporary(target)
    try:
        with reporting(f"write {path}"):
            with temporary.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                if path.suffix.lower() == ".gz":
                    with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                        packed.writelines(chunks)
                else:
                    file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
