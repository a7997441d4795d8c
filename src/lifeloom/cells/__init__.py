"""Immutable sets of cells, in the three forms that engines leave and that convert to each other."""

from lifeloom.cells.base import Cells
from lifeloom.cells.bitmap import Bitmap
from lifeloom.cells.mosaic import Mosaic
from lifeloom.cells.tree import Tree

__all__ = ["Bitmap", "Cells", "Mosaic", "Tree"]
