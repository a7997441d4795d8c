"""The saver's settings, and the JSON file that keeps them."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import platformdirs

from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import files
from lifeloom.picture.themes import Theme
from lifeloom.player.playback import RATES
from lifeloom.rules import Rule

LARGEST_CELL = 32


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
        if not path().exists():
            return cls()
        with files.reporting(f"read {path()}"):
            data = path().read_bytes()
        try:
            if not isinstance(record := json.loads(data), dict):
                raise LifeloomError("it is not a JSON object")
            if unknown := record.keys() - {field.name for field in fields(cls)}:
                raise LifeloomError(f"there is no setting {quote(min(unknown))}")
            return cls(**record)
        except ValueError as error:
            raise LifeloomError(f"{path()}: {error}") from None

    def save(self) -> None:
        with files.reporting(f"write {path()}"):
            path().parent.mkdir(parents=True, exist_ok=True)
        files.write(path(), [json.dumps(asdict(self), indent=2).encode(), b"\n"])
