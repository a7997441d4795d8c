"""Ctrl-C at every place where Python can raise it leaves an engine at a whole generation."""

import dis
import sys
from pathlib import Path

import pytest
from samples import ACORN, GLIDER, R_PENTOMINO

from lifeloom.cells import forest
from lifeloom.engines import tiles
from lifeloom.native import team

TRACED = str(Path(tiles.__file__).parent), team.__file__, forest.__file__
CHECKS = {dis.opmap[name] for name in dis.opmap if name.startswith(("CALL", "JUMP_BACKWARD"))}


class Interrupter:
    """Raises at the first place that it has not yet: on entering a function, or after a call."""

    def __init__(self):
        self.places, self.previous = set(), {}

    def __call__(self, frame, event, _):
        code = frame.f_code
        if not code.co_filename.startswith(TRACED):
            return None
        frame.f_trace_opcodes = True
        if event == "opcode":
            is_checked = self.previous.get(id(frame), True)
            self.previous[id(frame)] = code.co_code[frame.f_lasti] in CHECKS
            # The first call from a place often does little, so each is tried twice.
            for place in ((code, frame.f_lasti, turn) for turn in range(2)):
                if is_checked and place not in self.places:
                    self.places.add(place)
                    raise KeyboardInterrupt
        elif event == "call":
            self.previous[id(frame)] = True
        return self

    def interrupts(self, engine, generations):
        tracer = sys.gettrace()
        sys.settrace(self)
        try:
            engine.advance(generations)
        except KeyboardInterrupt:
            return True
        finally:
            sys.settrace(tracer)
        return False


LEAVING = R_PENTOMINO | GLIDER.translate(200, 200)


# Python drops an interrupt that comes while it is closing an abandoned generator.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("tiles", LEAVING),
        ("hashlife", LEAVING),
        ("auto", LEAVING),
        ("board", LEAVING),
        ("board", ACORN.with_rule("B3/S23:T64,64")),
        ("board", ACORN.with_rule("B3/S23:K40*,30")),
        ("auto", GLIDER.translate(499_997, 0).with_rule("B3/S23:T1000000,1000000")),
    ],
    ids=["tiles", "hashlife", "auto", "board", "torus", "twisted", "vast"],
)
def test_an_interrupt_anywhere(name, pattern, monkeypatch):
    monkeypatch.setattr(tiles, "_VISITS_A_LOOK", 40)
    monkeypatch.setattr(tiles, "_LEAST_FLIGHT", 0)
    steps = 401 if pattern.rule.grid.is_infinite_plane else 3
    pattern.advance(steps, engine=name)  # so that all is compiled
    interrupter, expected, generations = Interrupter(), {}, set()
    while interrupter.interrupts(engine := pattern.start(engine=name), steps):
        generations.add(engine.generation)
        for step in 0, 1:
            engine.advance(step)
            if engine.generation not in expected:
                expected[engine.generation] = pattern.advance(engine.generation)
            assert pattern.as_of(engine) == expected[engine.generation]
    assert len(interrupter.places) > 50
    assert len(generations) > 1
