"""Cells as a list, the form that analysis works in.

Points are rows of (x, y, state), sorted by y and then x. They are int64, or Python integers where
cells lie too far apart for that.
"""

from collections.abc import Sequence

import numpy as np

from lifeloom import limits
from lifeloom.box import Box
from lifeloom.cells import Cells, Mosaic
from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array, compiled, helper

Matrix = tuple[int, int, int, int]  # (x, y) -> (ax + by, cx + dy)

_FAR = 1 << 60


def of(cells: Cells, x: int = 0, y: int = 0) -> Array:
    """The cells, as seen from (x, y)."""
    if cells.population > limits.ANALYSED_CELLS:
        raise LifeloomError(
            f"analysis is limited to {limits.ANALYSED_CELLS:,} cells; take a window"
        )
    mosaic = cells.mosaic()
    offsets, states = mosaic.points()
    return moved(np.column_stack([offsets, states]), mosaic.x - x, mosaic.y - y)


def to_cells(points: Array, planes: int) -> Mosaic:
    return Mosaic.from_points(points[:, :2], points[:, 2].astype(np.uint8), planes)


def moved(points: Array, dx: int, dy: int) -> Array:
    kind = object if max(abs(dx), abs(dy)) >= _FAR else points.dtype
    return points.astype(kind, copy=False) + np.array([dx, dy, 0], kind)


def in_order(points: Array) -> Array:
    return points[np.lexsort((points[:, 0], points[:, 1]))]


def bounds(points: Array) -> Box:
    """Of points in any order, of which there is at least one."""
    (left, top, _), (right, bottom, _) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return Box(left, top, right + 1 - left, bottom + 1 - top)


def within(points: Array, box: Box) -> Array:
    x, y = points[:, 0], points[:, 1]
    return points[(x >= box.x) & (x < box.right) & (y >= box.y) & (y < box.bottom)]


def at_origin(points: Array) -> tuple[Array, int, int]:
    """The points moved so that their bounds start at (0, 0), and where those did start."""
    x, y = int(points[:, 0].min()), int(points[0, 1])
    shape = moved(points, -x, -y)
    return shape.astype(np.int64) if shape.dtype == object and shape.max() < _FAR else shape, x, y


def turned(points: Array, matrices: Sequence[Matrix]) -> Array:
    """For each matrix, the points in order and with their bounds starting at (0, 0)."""
    images = points @ np.array([[(a, c, 0), (b, d, 0), (0, 0, 1)] for a, b, c, d in matrices])
    images[..., :2] -= images[..., :2].min(axis=1, keepdims=True)
    order = np.lexsort((images[..., 0], images[..., 1]))
    return images[np.arange(len(images))[:, None], order]


def is_among(points: Array, images: Array) -> bool:
    return images.shape[1:] == points.shape and bool((images == points).all(axis=(1, 2)).any())


def keys(points: Array, gap: int) -> Array:
    """An int64 for each point: y * 2^32 + x, as if no run of empty rows or columns passed `gap`."""
    axes = []
    for values in points[:, 0], points[:, 1]:
        values = values - values.min()
        if values.max() >= 1 << 30:
            distinct, index = np.unique(values, return_inverse=True)
            values = np.cumsum(np.minimum(np.diff(distinct, prepend=0), gap + 1))[index]
        axes.append(values.astype(np.int64))
    return (axes[1] << 32) + axes[0]


@helper
def _root(parents: Array, index: int) -> int:
    while parents[index] != index:
        parents[index] = parents[parents[index]]
        index = parents[index]
    return index


@helper
def _join(parents: Array, first: int, second: int) -> None:
    first, second = _root(parents, first), _root(parents, second)
    parents[max(first, second)] = min(first, second)


@compiled
def _link(places: Array, owners: Array, parents: Array, distance: int) -> None:
    """Join the owners of sorted keys that lie within a distance along both axes.

    In a row below, the first and last points in range are enough: the others chain to them.
    """
    for dy in range(distance + 1):
        first = end = 0
        for index in range(places.size):
            middle = places[index] + (dy << 32)
            while first < places.size and places[first] < middle - distance:
                first += 1
            while end < places.size and places[end] <= middle + distance:
                end += 1
            if first < end:
                _join(parents, owners[index], owners[first])
                _join(parents, owners[index], owners[end - 1])
                if dy == 0 and index + 1 < end:
                    _join(parents, owners[index], owners[index + 1])
    for owner in range(parents.size):
        parents[owner] = _root(parents, owner)


def link(points: Array, distance: int, owners: Array | None = None) -> Array:
    """For each owner, the lowest that its points are chained to. By default each point is one."""
    places = keys(points, distance)
    owners = np.arange(len(points)) if owners is None else owners
    order, parents = np.argsort(places, kind="stable"), np.arange(owners.max() + 1)
    _link(places[order], owners[order], parents, distance)
    return parents


def groups(labels: Array) -> list[Array]:
    """The indices that share each label, in order."""
    order = np.argsort(labels, kind="stable")
    ends = [*(np.flatnonzero(np.diff(labels[order])) + 1).tolist(), len(order)]
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]
