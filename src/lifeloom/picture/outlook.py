"""What the rule makes of each cell in view: its neighbours, its fate, and the reason."""

import numpy as np

from lifeloom import engines
from lifeloom.box import Box
from lifeloom.cells import Bitmap, Cells, bitmap
from lifeloom.native.jit import Array
from lifeloom.picture.frame import BORN, DIES, STAYS, Frame
from lifeloom.rules import Rule
from lifeloom.rules.totalistic import Totalistic

MOST_REACH = 7  # so that a count fits a byte

_MOST_READ_AT_ONCE = 1 << 16


def _states_at(cells: Cells, points: list[tuple[int, int]]) -> list[int]:
    box = Box.of_cells(points)
    if box.area > _MOST_READ_AT_ONCE:
        half = len(points) // 2
        return _states_at(cells, points[:half]) + _states_at(cells, points[half:])
    states = bitmap.to_array(cells, box)
    return [int(states[y - box.y, x - box.x]) for x, y in points]


def _with_surroundings(cells: Cells, rule: Rule, window: Box) -> Array:
    """The states in a window of the grid, and those that its cells can see."""
    outer = window.grown(rule.transition.reach)
    states = bitmap.to_array(cells, outer)
    inner = rule.grid.inside(outer).moved(-outer.x, -outer.y)
    is_beyond = np.ones(states.shape, bool)
    is_beyond[inner.y : inner.bottom, inner.x : inner.right] = False
    beyond = np.argwhere(is_beyond).tolist()
    sources = ((rule.grid.source(outer.x + x, outer.y + y), (y, x)) for y, x in beyond)
    if joined := sorted((source, place) for source, place in sources if source):
        found = _states_at(cells, [source for source, _ in joined])
        for (_, place), state in zip(joined, found, strict=True):
            states[place] = state
    return states


class Outlook:
    """Arrays for a window, less any part of it that is off the grid."""

    def __init__(self, cells: Cells, rule: Rule, generation: int, window: Box) -> None:
        self.transition = transition = rule.transition
        self.window = window = rule.grid.inside(window)
        reach, around = transition.reach, _with_surroundings(cells, rule, window)
        self._is_counted = np.array([transition.is_counted(state) for state in range(256)])

        def shifted(array: Array, dx: int, dy: int) -> Array:
            return array[reach + dy :, reach + dx :][: window.height, : window.width]

        self.states, counted = shifted(around, 0, 0), self._is_counted[around]
        self.counts = np.zeros(self.states.shape, np.uint8)
        for offset in transition.neighbours:
            self.counts += shifted(counted, *offset)
        start = Bitmap.from_array(around, transition.planes, -reach, -reach)
        engine = engines.start("auto", Rule.of(transition), start, generation, engines.Budget(1), 1)
        engine.advance(1)
        self.next_states = engine.read(Box(0, 0, window.width, window.height))

    @property
    def fates(self) -> Array:
        now, then = self._is_counted[self.states], self._is_counted[self.next_states]
        return np.array([0, BORN, DIES, STAYS], np.uint8)[2 * now + then]

    def reason(self) -> str:
        """For the window's first cell."""
        count, state, following = (
            int(a[0, 0]) for a in (self.counts, self.states, self.next_states)
        )
        if self.transition.states > 2:
            outcome = (
                f"stays in state {state}" if state == following else f"turns to state {following}"
            )
        elif state and not following:
            outcome = "dies"
            if isinstance(self.transition, Totalistic) and (survival := self.transition.survival):
                outcome += " of loneliness" * (count < min(survival))
                outcome += " of overcrowding" * (count > max(survival))
        else:
            outcome = "stays alive" if state else "born" if following else "stays empty"
        if self.transition.literal is not self.transition:
            outcome += " (with B0, what is shown is the difference from the background)"
        return f"{count} neighbour{'s' * (count != 1)}: {outcome}"


def can_explain(rule: Rule, window: Box) -> bool:
    return rule.transition.reach <= MOST_REACH and rule.grid.inside(window).area > 0


def add_overlays(frame: Frame, cells: Cells, rule: Rule, generation: int, wanted: set[str]) -> None:
    """Add the layers "counts" and "fates", if they are wanted and there is room to read them."""
    view, wanted = frame.view, wanted & {"counts", "fates"}
    if wanted and view.is_legible and can_explain(rule, view.window):
        outlook = Outlook(cells, rule, generation, view.window)
        for name in wanted:
            frame.layers[name] = frame.layer(getattr(outlook, name), *outlook.window[:2])
