"""The app in a browser: a server that relays messages, and a process for each open page."""

from pathlib import Path

STATIC = Path(__file__).parents[2] / "static"
