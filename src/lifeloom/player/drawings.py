"""Keeps what was drawn, in a folder of small files, so that it outlives the program.

A file is gzipped JSON: `version`; `origin` and `latest`, the macrocell texts of the pattern as it
began and as it was last edited; and `view`, as in a link.
Its name is the time, in UTC, and a random tag.
"""

import contextlib
import json
import re
import secrets
import time
from pathlib import Path
from typing import NamedTuple

from lifeloom.errors import LifeloomError, quote
from lifeloom.folders import drawings_folder
from lifeloom.formats import files
from lifeloom.opening import parse
from lifeloom.pattern import Pattern

VERSION = 1

_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{8}", re.ASCII)
_SUFFIX = ".json.gz"


class Drawing(NamedTuple):
    origin: Pattern
    latest: Pattern
    view: dict[str, str]


def own_drawings() -> "Drawings":
    return Drawings(drawings_folder())


def new_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"


class Drawings:
    """With `most` set, the oldest give way. With `most_bytes`, larger drawings are refused."""

    def __init__(
        self, folder: Path, most: int | None = None, most_bytes: int | None = None
    ) -> None:
        self._folder, self._most, self._most_bytes = folder, most, most_bytes
        self._stamps: dict[str, int | None] = {}  # of the files that are ours, as we left them
        self._forks: dict[str, str] = {}

    def _stamp(self, name: str) -> int | None:
        with contextlib.suppress(OSError):
            return self._path(name).stat().st_mtime_ns
        return None

    def claim(self, name: str) -> None:
        """Saves may replace the file, unless another window changes it first."""
        self._stamps[name] = self._stamp(name)
        self._forks.pop(name, None)

    def current(self, name: str) -> str:
        """Where saves to this name go."""
        return self._forks.get(name, name)

    def _path(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise LifeloomError(f"there is no drawing {quote(name)}")
        return self._folder / (name + _SUFFIX)

    def names(self) -> list[str]:
        """The last changed first."""
        times = {}
        for path in self._folder.glob("*" + _SUFFIX):
            with contextlib.suppress(OSError):  # another window has just removed it
                times[path.name.removesuffix(_SUFFIX)] = path.stat().st_mtime_ns
        return sorted(filter(_NAME.fullmatch, times), key=times.__getitem__, reverse=True)

    def load(self, name: str) -> Drawing:
        with files.reporting("read the drawing"):
            data = files.unpack(self._path(name).read_bytes())
        try:
            record = json.loads(data)
            if record["version"] != VERSION:
                raise LifeloomError("a newer Lifeloom saved it")
            return Drawing(parse(record["origin"]), parse(record["latest"]), dict(record["view"]))
        except (ValueError, LookupError, TypeError) as error:
            raise LifeloomError(f"cannot read the drawing {name}: {error}") from None

    def save(self, name: str, drawing: Drawing) -> None:
        latest = drawing.latest.to_text("mc")
        origin = latest if drawing.origin is drawing.latest else drawing.origin.to_text("mc")
        record = {"version": VERSION, "origin": origin, "latest": latest, "view": drawing.view}
        data = json.dumps(record).encode()
        if self._most_bytes and len(data) > self._most_bytes:
            raise LifeloomError(
                "this drawing is too large for the server to keep; save it as a file"
            )
        with files.reporting("keep the drawing"):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
        if self._stamp(self.current(name)) not in (None, self._stamps.get(self.current(name))):
            self._forks[name] = new_name()
        try:
            files.write(self._path(name := self.current(name)), [data])
            self._stamps[name] = self._stamp(name)
        except LifeloomError as error:  # a visitor is not told the server's paths
            raise LifeloomError(
                f"cannot keep the drawing:{str(error).rpartition(':')[2]}"
            ) from None
        for old in self.names()[self._most :] if self._most else []:
            self.remove(old)

    def remove(self, name: str) -> None:
        with files.reporting("remove the drawing"):
            self._path(name).unlink(missing_ok=True)
