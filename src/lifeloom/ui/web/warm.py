"""Imported by the process that workers are forked from, so that they start warm."""

import gc
import signal

from lifeloom.player import Player, scenes
from lifeloom.ui.web import worker

__all__ = ["worker"]


def _warm() -> None:
    player = Player(scenes.showcase(), threads=1)
    player.send("run")
    player.send("set_cell", on=True)
    player.send("set_cell", on=True)
    for zoom in 3, -5:
        player.send("step")
        while not player.idle_seconds():
            player.work()
        player.send("zoom", by=zoom, smoothly=False)
        player.frame()


signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends with the server
_warm()
gc.freeze()  # or each worker's collector would touch, and so copy, every shared page
