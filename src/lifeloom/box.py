"""Rectangles of cells."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    """A rectangle, by its top-left cell and its size. `right` and `bottom` lie just outside it."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> "Box":
        return cls(left, top, max(right - left, 0), max(bottom - top, 0))

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        """The smallest that holds them all."""
        edges = [(box.x, box.y, box.right, box.bottom) for box in boxes]
        lefts, tops, rights, bottoms = zip(*edges, strict=True)
        return cls.between(min(lefts), min(tops), max(rights), max(bottoms))

    @classmethod
    def of_cells(cls, cells: Iterable[tuple[int, int]]) -> "Box":
        xs, ys = zip(*cells, strict=True)
        return cls.between(min(xs), min(ys), max(xs) + 1, max(ys) + 1)

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def middle(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    def moved(self, dx: int, dy: int) -> "Box":
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, margin: int) -> "Box":
        return Box.between(
            self.x - margin, self.y - margin, self.right + margin, self.bottom + margin
        )

    def overlap(self, other: "Box") -> "Box":
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box.between(max(self.x, other.x), max(self.y, other.y), right, bottom)

    def holds(self, other: "Box") -> bool:
        return self.overlap(other) == other

    def gap(self, other: "Box") -> int:
        """The king's moves between their nearest cells; 0 or less if they overlap."""
        across = max(self.x - other.right, other.x - self.right)
        return 1 + max(across, self.y - other.bottom, other.y - self.bottom)
