"""The public Pattern: a thin face on the cells, rules, engines and formats."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifeloom import analysis, engines, formats, placement
from lifeloom.box import Box
from lifeloom.cells import Bitmap, Cells, algebra, bitmap
from lifeloom.engines import Budget, Engine
from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import About, Document, files
from lifeloom.numerals import spell, whole
from lifeloom.picture.options import Options
from lifeloom.progress import Reporter
from lifeloom.rules import Rule
from lifeloom.states import as_states

_PICTURE_CELLS = 1 << 22
_PICTURE_SYMBOLS = np.frombuffer(b".ABCDEFGHIJKLMNOPQRSTUVWX".ljust(256, b"#"), np.uint8)
_NOTEBOOK_SIZE = 640, 480
_HASHED_SIDE = 256
_NO_NOTES = About()


class Pattern:
    """An immutable value: cells, with a rule, a generation, a name and comments.

    A cell is (x, y), with x to the right and y down. Patterns are equal when their cells, places
    included, and their rules are; generation, name and comments do not count.

    >>> from lifeloom import parse
    >>> glider = parse("bo$2bo$3o!")
    >>> glider.advance(4) == glider.translate(1, 1)
    True
    """

    __slots__ = ("_about", "_cells", "_generation", "_rule")

    def __init__(
        self, cells: Cells, rule: Rule, generation: int = 0, about: About = _NO_NOTES
    ) -> None:
        """Not for users: call `load`, `parse`, `from_numpy` or `from_cells`."""
        self._cells, self._rule, self._generation, self._about = cells, rule, generation, about

    @classmethod
    def from_numpy(cls, array: ArrayLike, rule: str | Rule = "B3/S23") -> Self:
        """From states indexed [y, x]. They start at (0, 0), or are centred on a bounded grid."""
        rule = Rule(rule)
        states = as_states(array, rule.states, dimensions=(2,))
        height, width = states.shape
        x, y = (0, 0) if rule.grid.is_infinite_plane else (-(width // 2), -(height // 2))
        cells = Bitmap.from_array(states, rule.transition.planes, x, y)
        return cls(placement.checked(cells, rule), rule)

    @classmethod
    def from_cells(
        cls,
        cells: Iterable[Sequence[int]] | Mapping[tuple[int, int], int],
        rule: str | Rule = "B3/S23",
    ) -> Self:
        """From (x, y) pairs, (x, y, state) triples, or a mapping like the one `cells()` returns."""
        rule = Rule(rule)
        return cls(placement.checked(placement.listed(cells, rule), rule), rule)

    @property
    def rule(self) -> Rule:
        return self._rule

    @property
    def generation(self) -> int:
        return self._generation

    @property
    def population(self) -> int:
        """The number of non-zero cells."""
        return self._cells.population

    @property
    def bounds(self) -> Box | None:
        """The tuple (x, y, width, height) around the non-zero cells, or None if there are none."""
        return self._cells.bounds

    @property
    def name(self) -> str:
        return self._about.name

    @property
    def author(self) -> str:
        return self._about.author

    @property
    def comments(self) -> tuple[str, ...]:
        return self._about.comments

    def advance(
        self,
        generations: int = 1,
        *,
        engine: str = "auto",
        threads: int | None = None,
        memory: int | str | None = None,
        progress: Reporter | bool | None = None,
    ) -> Self:
        """The pattern this many generations on.

        `threads` defaults to every core, and `memory`, in bytes or as "4G", to half of what is
        available. `progress` is called up to ten times a second; True shows it on a terminal.
        """
        generations = whole(generations, "the number of generations", 0)
        budget = Budget(threads, memory)
        running = engines.start(
            engine, self._rule, self._cells, self._generation, budget, generations
        )
        running.advance(generations, progress)
        return self.as_of(running)

    def generations(self, step: int = 1, **options: Any) -> Iterator[Self]:
        """This pattern, and every `step`th generation after it. Takes the options of `advance`."""
        pattern, step = self, whole(step, "the step", 1)
        while True:
            yield pattern
            pattern = pattern.advance(step, **options)

    def start(
        self, *, engine: str = "auto", threads: int | None = None, memory: int | str | None = None
    ) -> Engine:
        """An engine that holds these cells, for stopping a run and keeping its work."""
        return engines.start(
            engine, self._rule, self._cells, self._generation, Budget(threads, memory)
        )

    def as_of(self, engine: Engine) -> Self:
        """This pattern at the generation that an engine from `start` has reached."""
        return type(self)(engine.snapshot(), self._rule, engine.generation, self._about)

    def identify(self, limit: int = analysis.USUAL_LIMIT) -> analysis.Identity:
        """What this pattern is, or what becomes of it, looking about `limit` generations ahead.

        >>> from lifeloom import parse
        >>> parse("3o!").identify().period
        2
        """
        return analysis.identify(
            self._cells, self._rule, self._generation, whole(limit, "the limit", 1)
        )

    def objects(self) -> list[analysis.Object]:
        """The still lifes, oscillators and spaceships that are here now, and the active regions."""
        return analysis.objects(self._cells, self._rule, self._generation)

    def find(self, other: "Pattern", isolated: bool = True) -> list[analysis.Match]:
        """Each place where another pattern occurs, in any orientation, with nothing touching it.

        If not `isolated`, it is enough that its non-zero cells are there.
        """
        if not isinstance(other, Pattern):
            raise LifeloomError(f"find needs a Pattern, not {quote(other)}")
        return analysis.find(self._cells, self._rule, other._cells, other._rule, isolated)

    def cells(self) -> dict[tuple[int, int], int]:
        """The state of each non-zero cell, by (x, y), row by row."""
        return self._cells.mosaic().to_map()

    def to_numpy(self, window: Sequence[int] | None = None) -> NDArray[np.uint8]:
        """States indexed [y, x], of the bounding box or of a window (x, y, width, height)."""
        if window is None:
            return bitmap.to_array(self._cells, self.bounds or Box(0, 0, 0, 0))
        if not isinstance(window, Sized) or len(window) != 4:
            raise LifeloomError(f"a window is (x, y, width, height), not {quote(window)}")
        corner = (whole(value, "a window's x and y") for value in window[:2])
        size = (whole(value, "a window's width and height", 0) for value in window[2:])
        return bitmap.to_array(self._cells, Box(*corner, *size))

    def to_text(self, format: str = "rle") -> str:
        """What `save` would write to a file with this extension."""
        return b"".join(
            formats.writer(str(format).lower().removeprefix("."))(self._document)
        ).decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole file or none of it. The extension gives the format; .gz packs it."""
        formats.save(as_path(path), self._document)

    def render(
        self,
        path: str | os.PathLike[str],
        *,
        generations: int | None = None,
        step: int | None = None,
        size: tuple[int, int] | None = None,
        cell_size: int | None = None,
        theme: str = "states",
        light: bool = False,
        grid: bool = True,
        overlays: Collection[str] = (),
        fps: int | None = None,
    ) -> None:
        """Write a picture (.png, .svg), a film (.gif, .mp4) or an applet (.html).

        A picture shows the pattern `generations` on. A film runs that far, `step` generations to a
        frame; left to itself, it loops what repeats. `size` and `cell_size` are in pixels.
        """
        from lifeloom.picture import export

        make = export.maker((path := as_path(path)).suffix[1:].lower() or path.name)
        options = Options(generations, step, size, cell_size, theme, light, grid, overlays, fps)
        files.check_writable(path)
        files.write(path, [make(self._document, options)])

    def _repr_png_(self) -> bytes:
        from lifeloom.picture import export

        return export.maker("png")(self._document, Options(generations=0, largest=_NOTEBOOK_SIZE))

    @property
    def _document(self) -> Document:
        return Document(self._cells, self._rule, self._generation, self._about)

    def _with(self, cells: Cells) -> Self:
        return type(self)(cells, self._rule, self._generation, self._about)

    def with_rule(self, rule: str | Rule) -> Self:
        """The same cells under another rule. If they stick out of its grid, they are centred."""
        rule = Rule(rule)
        return type(self)(
            placement.adapted(self._cells, self._rule, rule), rule, self._generation, self._about
        )

    def with_notes(
        self,
        *,
        name: str | None = None,
        author: str | None = None,
        comments: str | Iterable[str] | None = None,
    ) -> Self:
        """The same pattern with another name, author or comments."""
        lines = comments.splitlines() if isinstance(comments, str) else comments
        about = About(
            self.name if name is None else name,
            self.author if author is None else author,
            self.comments
            if lines is None
            else tuple(lines if isinstance(lines, Iterable) else [lines]),
        )
        if not all(isinstance(text, str) for text in (about.name, about.author, *about.comments)):
            raise LifeloomError("a name, an author and comments must be text")
        return type(self)(self._cells, self._rule, self._generation, about)

    def translate(self, dx: int, dy: int) -> Self:
        """Move right by `dx` and down by `dy`. On a torus, cells wrap around."""
        return self._with(
            placement.translated(self._cells, self._rule, whole(dx, "dx"), whole(dy, "dy"))
        )

    def rotate(self, quarter_turns: int = 1) -> Self:
        """Turn clockwise about the cell (0, 0), or about the middle of a bounded grid."""
        turns = whole(quarter_turns, "the number of quarter turns") % 4
        return self._with(
            placement.oriented(
                self._cells, self._rule, turns % 2 == 1, turns in (1, 2), turns in (2, 3)
            )
        )

    def flip(self, axis: str = "x") -> Self:
        """Negate x (left for right) or y (top for bottom), about the same point as `rotate`."""
        if axis not in ("x", "y"):
            raise LifeloomError(f"the axis to flip must be 'x' or 'y', not {quote(axis)}")
        return self._with(
            placement.oriented(self._cells, self._rule, False, axis == "x", axis == "y")
        )

    def _combine(self, other: object, operation: Callable[[Cells, Cells], Cells]) -> Self:
        if not isinstance(other, Pattern):
            return NotImplemented
        if other._rule != self._rule:
            raise LifeloomError(
                f"cannot combine patterns of {self._rule} and {other._rule}; use with_rule first"
            )
        if other._law != self._law:
            raise LifeloomError(f"{self._rule} strobes, so odd and even generations do not combine")
        return self._with(operation(self._cells, other._cells))

    def __or__(self, other: "Pattern") -> Self:
        return self._combine(other, algebra.union)

    def __and__(self, other: "Pattern") -> Self:
        return self._combine(other, algebra.intersection)

    def __sub__(self, other: "Pattern") -> Self:
        return self._combine(other, algebra.difference)

    def __xor__(self, other: "Pattern") -> Self:
        return self._combine(other, algebra.symmetric_difference)

    def __getitem__(self, key: tuple[int | slice, int | slice]) -> Any:
        """`pattern[x, y]` is a state; `pattern[x0:x1, y0:y1]` is a window's cells, in place."""
        if not (isinstance(key, tuple) and len(key) == 2):
            raise LifeloomError("index a pattern as [x, y] or [x0:x1, y0:y1]")
        if not any(isinstance(part, slice) for part in key):
            return int(self.to_numpy((*key, 1, 1))[0, 0])  # type: ignore[arg-type]
        box = self.bounds or Box(0, 0, 0, 0)
        (left, right), (top, bottom) = (
            _span(key[0], box.x, box.right),
            _span(key[1], box.y, box.bottom),
        )
        return self._with(algebra.clip(self._cells, Box.between(left, top, right, bottom)))

    __iter__ = None  # it would be unclear whether over cells() or generations()

    def __contains__(self, cell: tuple[int, int]) -> bool:
        return bool(self[cell])

    def __bool__(self) -> bool:
        return self.population > 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._law == other._law and algebra.equal(self._cells, other._cells)

    @property
    def _law(self) -> tuple[Rule, int]:
        """The rule and, if it strobes, which way: the same cells then mean opposite things."""
        return self._rule, self._generation & self._rule.transition.alternates

    def __hash__(self) -> int:
        box = self.bounds or Box(0, 0, 0, 0)
        corner = Bitmap.of(self._cells, box.overlap(Box(box.x, box.y, _HASHED_SIDE, _HASHED_SIDE)))
        return hash((self._law, box, self.population, corner.words.tobytes()))

    def __reduce__(self) -> tuple[object, ...]:
        # Macrocell text, so that a pickle outlives any change to the forms in memory.
        box = self.bounds or Box(0, 0, 0, 0)
        text = b"".join(
            formats.writer("mc")(
                Document(self._cells.moved(-box.x, -box.y), Rule.of(self._rule.transition))
            )
        )
        return _unpickle, (text, box.x, box.y, self._rule, self._generation, *self._about)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        size = f" in {spell(box.width)}x{spell(box.height)}" if (box := self.bounds) else ""
        cells, generation = spell(self.population), spell(self._generation)
        return f"<Pattern{name}: {cells} cells{size}, {self._rule}, generation {generation}>"

    def __str__(self) -> str:
        """A picture of the bounding box, or the `repr` if that would exceed four million cells."""
        if (box := self.bounds) and box.area > _PICTURE_CELLS:
            return repr(self)
        text = "\n".join(row.tobytes().decode() for row in _PICTURE_SYMBOLS[self.to_numpy()])
        return text.replace("A", "O") if self._rule.states == 2 else text


def _span(index: int | slice, start: int, stop: int) -> tuple[int, int]:
    if not isinstance(index, slice):
        return whole(index, "a coordinate"), whole(index, "a coordinate") + 1
    if index.step not in (None, 1):
        raise LifeloomError("a window cannot have a step")
    low, high = (
        default if end is None else whole(end, "a coordinate")
        for end, default in ((index.start, start), (index.stop, stop))
    )
    return low, high


def _unpickle(text: bytes, x: int, y: int, rule: Rule, generation: int, *about: Any) -> Pattern:
    return Pattern(formats.parse(text).cells.moved(x, y), rule, generation, About(*about))


def as_path(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise LifeloomError(f"{quote(path)} is not a path")
    return Path(path)


def document_of(pattern: Pattern) -> Document:
    """A pattern's parts, for the layers above. `Pattern(*document)` joins them again."""
    return pattern._document
