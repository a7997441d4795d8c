"""Takes cells to the GPU and back: bitmaps, NumPy arrays, and arrays that are there already."""

import importlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from lifeloom.cells import Bitmap, Cells
from lifeloom.cells.bitmap import clear_spare_bits, row_words
from lifeloom.engines.base import Budget
from lifeloom.engines.gpu import card as cards
from lifeloom.engines.gpu.card import Allocation, Card
from lifeloom.engines.gpu.slab import Slab, Strided
from lifeloom.errors import LifeloomError, require_extra
from lifeloom.kernels.cuda.transfer import BITMAP
from lifeloom.native.jit import Array
from lifeloom.native.resources import allocate
from lifeloom.rules import Rule
from lifeloom.work import complete

_DEFAULT_STREAM = 1  # as DLPack numbers it


def _copy_on(card: Card, array: Array) -> Allocation:
    with card.current():
        copy = card.allocate(array.nbytes)
        card.upload(np.ascontiguousarray(array), copy.address)
    return copy


def _as_bitmap(copy: Allocation, words: Array) -> Strided:
    _, height, count = words.shape
    return Strided(copy.address, (8 * count * height, 8 * count, 0), BITMAP)


def from_cells(cells: Cells, rule: Rule, generation: int, budget: Budget) -> Slab:
    box = rule.grid.box
    assert box
    slab = Slab(cards.open_card(0), rule.transition, rule.grid, 1)
    budget.require_board(2 * cells.planes * box.height * 8 * row_words(box.width))
    words = Bitmap.of(cells, box).words
    copy = _copy_on(slab.card, words)
    slab.write(_as_bitmap(copy, words), generation)
    return slab


def to_bitmap(slab: Slab, rule: Rule) -> Bitmap:
    box = rule.grid.box
    assert box
    shape = rule.transition.planes, box.height, row_words(box.width)
    words = allocate(math.prod(shape), np.int64).reshape(shape)
    with slab.card.current():
        copy = slab.card.allocate(words.nbytes)
        slab.read(_as_bitmap(copy, words))
        slab.card.download(copy.address, words)
    clear_spare_bits(words, box.width)
    return Bitmap(box, words)


def _frames(slab: Slab, generations: int, history: bool) -> Iterator[int]:
    """Yields each frame's number when the slab has reached it."""
    for frame in range(generations + 1 if history else 1):
        complete(slab.run(min(frame, 1) if history else generations))
        yield frame


def evolve_on_host(boards: Array, rule: Rule, generations: int, history: bool) -> Array:
    """Add a first axis of frames to the bytes of a board or a batch."""
    card, (height, width) = cards.open_card(0), boards.shape[-2:]
    frames = np.empty((generations + 1 if history else 1, *boards.shape), np.uint8)
    if not boards.size:
        return frames
    count = boards.size // (height * width)
    slab = Slab(card, rule.transition.literal, rule.grid, count, 1 if history else generations)
    copy = _copy_on(card, boards)
    cells = Strided(copy.address, (height * width, width, 1), 1)
    slab.write(cells)
    for frame in _frames(slab, generations, history):
        slab.read(cells)
        with card.current():
            card.download(copy.address, frames[frame])
    return frames


class DeviceArray:
    """A CuPy array or a PyTorch tensor on a GPU, seen through DLPack."""

    def __init__(self, array: Any) -> None:
        homes = {kind.__module__.partition(".")[0] for kind in type(array).__mro__}
        if not homes & {"cupy", "torch"}:
            raise LifeloomError("an array on the GPU must be CuPy's or PyTorch's; use from_dlpack")
        self.array, self._is_tensor = array, "torch" in homes
        self.shape: tuple[int, ...] = tuple(array.shape)
        dtype_name = str(array.dtype).removeprefix("torch.")
        if not dtype_name.startswith(("bool", "int", "uint")):
            raise LifeloomError(f"the array must hold integers or bools, not {dtype_name}")
        self.dtype = np.dtype(dtype_name)
        self.card = cards.open_card(int(array.__dlpack_device__()[1]))

    def _empty(self, shape: tuple[int, ...], dtype_name: str) -> Any:
        if self._is_tensor:
            dtype = getattr(importlib.import_module("torch"), dtype_name)
            return self.array.new_empty(shape, dtype=dtype)
        with self.array.device:
            return importlib.import_module("cupy").empty(shape, dtype_name)

    def _cells(self, array: Any) -> Strided:
        views = require_extra("gpu", "cuda.core.utils")
        with self.card.current():  # naming our stream makes it wait for the array's own
            view = views.StridedMemoryView.from_dlpack(array, _DEFAULT_STREAM)
        size, shape = view.dtype.itemsize, view.shape
        steps = view.strides or [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        strides = [0, *(size * step for step in steps)][-3:]
        return Strided(view.ptr, tuple(strides), size)

    def evolve(self, rule: Rule, generations: int, history: bool, dtype: np.dtype[Any]) -> Any:
        shape = (generations + 1, *self.shape) if history else self.shape
        result = self._empty(shape, dtype.name)
        if math.prod(shape):
            count, longest_run = math.prod(self.shape[:-2]), 1 if history else generations
            slab = Slab(self.card, rule.transition.literal, rule.grid, count, longest_run)
            slab.write(self._cells(self.array), is_signed=self.dtype.kind == "i")
            for frame in _frames(slab, generations, history):
                slab.read(self._cells(result[frame] if history else result))
        return result
