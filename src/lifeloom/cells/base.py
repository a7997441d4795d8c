"""What every form of cells can do."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Self

from lifeloom.box import Box

if TYPE_CHECKING:
    from lifeloom.cells.mosaic import Mosaic


class Cells(ABC):
    """Cells that never change. Bit p of each one's state is in plane p."""

    planes: int

    @property
    @abstractmethod
    def population(self) -> int:
        """The number of non-zero cells."""

    @property
    @abstractmethod
    def bounds(self) -> Box | None:
        """The smallest box around the non-zero cells, if there are any."""

    @property
    def leaf_count(self) -> int:
        """The non-empty 32x32 squares, up to 2^32 - 1."""
        return len(self.mosaic().places)

    @abstractmethod
    def moved(self, dx: int, dy: int) -> Self:
        """The same cells elsewhere. Their storage is shared."""

    @abstractmethod
    def mosaic(self, window: Box | None = None) -> "Mosaic":
        """The cells as a list of leaves: all, or the leaves that touch a window."""
