"""The one interactive state machine behind every screen: commands in, frames out."""

from lifeloom.player.player import Player

__all__ = ["Player"]
