"""A player that a test drives as a screen would."""

import time

import numpy as np

from lifeloom import Pattern
from lifeloom.player import Player

EMPTY = Pattern.from_cells([])


class Driver(Player):
    def __init__(self, pattern=EMPTY, **options):
        super().__init__(pattern, **options)
        self.send("prefer", dark=True, calm=True)
        self.replies = []

    def until(self, is_done):
        deadline = time.monotonic() + 120
        while not is_done():
            assert time.monotonic() < deadline
            self.work()
            time.sleep(min(self.idle_seconds(), 0.002))

    def attempt(self, name, /, **arguments):
        """Returns the errors, once all that the command began has ended."""
        self.send(name, **arguments)
        self.until(lambda: self.playback.goal is None and not self.desk.topics)
        self.replies = self.take_replies()
        return [reply.details["text"] for reply in self.replies if reply.kind == "error"]

    def do(self, name, /, **arguments):
        assert self.attempt(name, **arguments) == []

    def type(self, names):
        for name in names.split():
            self.do("key", name=name)

    def at(self, name, *cell):
        x, y = self.camera.view.middle(*cell)
        self.do(name, x=x, y=y)

    def drag(self, first, *rest):
        self.at("press", *first)
        for cell in rest:
            self.at("point_at", *cell)
        self.do("release")

    def reply(self, kind):
        return next(reply for reply in self.replies if reply.kind == kind)

    def seen(self, layer="cells"):
        frame = self.frame()
        values, column, row = frame.layers[layer]
        return {
            (frame.x + column + x, frame.y + row + y): values[y, x]
            for y, x in np.argwhere(values).tolist()
        }
