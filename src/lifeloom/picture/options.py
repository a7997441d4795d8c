"""The options of a picture or a film, checked."""

from collections.abc import Collection
from dataclasses import dataclass

from lifeloom import limits
from lifeloom.errors import LifeloomError, quote
from lifeloom.numerals import whole
from lifeloom.picture.themes import Theme

OVERLAYS = "counts", "fates", "labels"
LARGEST_CELL, FASTEST = 128, 50  # pixels; frames a second, past which browsers slow a GIF down


def check_size(width: int, height: int) -> None:
    if max(width, height) > limits.PICTURE_SIDE or width * height > limits.PICTURE_PIXELS:
        raise LifeloomError(
            f"a picture is limited to {limits.PICTURE_SIDE:,} pixels a side and 2^27 in all"
        )


SPACE_TIME_ROWS = 120  # generations in an elementary rule's picture, unless told


@dataclass(frozen=True)
class Options:
    """`Pattern.render` describes them. None leaves the choice to the pattern."""

    generations: int | None = None
    step: int | None = None
    size: tuple[int, int] | None = None
    cell_size: int | None = None
    theme: str = "states"
    light: bool = False
    grid: bool = True
    overlays: Collection[str] = ()
    fps: int | None = None
    largest: tuple[int, int] | None = None  # that is made with no size given

    def __post_init__(self) -> None:
        ranges = {"generations": (0, None), "step": (1, None)}
        for name, (least, most) in (
            ranges | {"cell_size": (1, LARGEST_CELL), "fps": (1, FASTEST)}
        ).items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, value := whole(value, name, least))
                if most and value > most:
                    raise LifeloomError(f"{name} must be at most {most}")
        if self.size is not None:
            if not isinstance(self.size, tuple | list) or len(self.size) != 2:
                raise LifeloomError(f"size is (width, height), not {quote(self.size)}")
            width, height = (whole(side, "a picture's side", 2) for side in self.size)
            check_size(width, height)
            object.__setattr__(self, "size", (width, height))
        overlays = (
            self.overlays if isinstance(self.overlays, list | tuple | set) else [self.overlays]
        )
        for overlay in overlays:
            if overlay not in OVERLAYS:
                known = ", ".join(OVERLAYS)
                raise LifeloomError(f"there is no overlay {quote(overlay)}; choose from {known}")
        object.__setattr__(self, "overlays", set(overlays))
        _ = self.colours

    @property
    def colours(self) -> Theme:
        return Theme(str(self.theme), not self.light)
