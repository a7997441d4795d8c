"""What the app may use: on one's own machine, or for each visitor to a server."""

from dataclasses import dataclass
from pathlib import Path

from lifeloom.folders import data_folder, drawings_folder

MESSAGES_A_SECOND = 500  # from one page; a faster one is read more slowly


@dataclass(frozen=True)
class Terms:
    is_hosted: bool = False  # visitors are strangers, to each other and to the machine
    source: bytes | None = None  # the pickled pattern to start with
    names: tuple[str, ...] = ()  # that the server answers to, beside those of its address
    visitors: int = 32
    memory: int | None = None  # bytes
    cpu_share: float | None = None  # of a core
    message_bytes: int = 1 << 30
    patience: float = 3600  # seconds for which a universe outlasts its page

    @property
    def drawings(self) -> Path:
        return data_folder() / "visitors" if self.is_hosted else drawings_folder()


@dataclass(frozen=True)
class Visit:
    """What a page asks for as it connects."""

    folder: Path | None  # of its drawings, if they are kept
    drawing: str  # that it last showed
    has_link: bool  # it will open one
    is_remote: bool
