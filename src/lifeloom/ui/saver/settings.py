"""The saver's settings, and the JSON file that keeps them."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import platformdirs

from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import files
from lifeloom.picture.themes import Theme
from lifeloom.player.playback import RATES
from lifeloom.rules import Rule

LARGEST_CELL = 32

_log = logging.getLogger("lifeloom")


def path() -> Path:
    return platformdirs.user_config_path("lifeloom", appauthor=False) / "saver.json"


@dataclass(frozen=True)
class Settings:
    theme: str = "classic"
    speed: int = 15  # generations a second
    cell_size: int = 8  # pixels
    rule: str = "B3/S23"

    def __post_init__(self) -> None:
        Theme(str(self.theme))
        Rule(self.rule)
        for name, most in ("speed", RATES[-1]), ("cell_size", LARGEST_CELL):
            if type(value := getattr(self, name)) is not int or not 1 <= value <= most:
                raise LifeloomError(f"{name} must be from 1 to {most}, not {quote(value)}")

    @classmethod
    def load(cls) -> "Settings":
        """A saver must start, so what is wrong in the file is reported and left at its default."""
        settings, record = cls(), {}
        try:
            record = dict(json.loads(path().read_bytes()))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, TypeError) as error:
            _log.warning("%s cannot be read, so the defaults are used: %s", path(), error)
        for name, value in record.items():
            try:
                settings = replace(settings, **{name: value})
            except (LifeloomError, TypeError) as error:
                reason = error if isinstance(error, LifeloomError) else "there is no such setting"
                _log.warning("%s: %s is ignored: %s", path(), quote(name), reason)
        return settings

    def save(self) -> None:
        with files.reporting(f"write {path()}"):
            path().parent.mkdir(parents=True, exist_ok=True)
        files.write(path(), [json.dumps(asdict(self), indent=2).encode(), b"\n"])
