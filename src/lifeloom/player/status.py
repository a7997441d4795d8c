"""A player's state in words and numbers, for a screen to show beside the frame."""

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from lifeloom.player.playback import Playback
from lifeloom.player.rulebook import PRESETS, counts_of
from lifeloom.player.shelf import file_stem
from lifeloom.progress import short
from lifeloom.rules import Rule

if TYPE_CHECKING:
    from lifeloom.player.player import Player

_PRESET_NAMES = {spelling: name for name, spelling in PRESETS.items()}
_MOST_COMMENT_CHARACTERS = 4000


def _speed(playback: Playback) -> str:
    if playback.stride == 1:
        return f"{playback.rate} a second"
    power = playback.stride.bit_length() - 1
    return f"steps of {playback.stride:,}" if power < 10 else f"steps of 2^{power}"


def _scale(zoom: float) -> str:
    if zoom >= 0:
        return f"{2**zoom:.3g} pixel{'s' * (zoom > 0)} a cell"
    return f"{2**-zoom:.3g} cells a pixel" if zoom > -9 else f"2^{-zoom:.0f} cells a pixel"


def _graph(playback: Playback) -> dict[str, Any]:
    """Heights from 0 to 100, between the lowest recent population and the highest."""
    counts = [count for _, count in playback.populations]
    low, high = min(counts), max(counts)
    heights = [(count - low) * 100 // (high - low) if high > low else 50 for count in counts]
    return {"heights": heights, "low": short(low), "high": short(high)}


def _rule(rule: Rule) -> dict[str, Any]:
    transition, grid, base = rule.transition, rule.grid, counts_of(rule.transition)
    return {
        "rule": transition.name,
        "rule_name": _PRESET_NAMES.get(transition.name, ""),
        "states": transition.states,
        "toggles": base
        and {
            "most": len(base.neighbours),
            "birth": sorted(base.birth),
            "survival": sorted(base.survival),
        },
        "board": {
            "edges": "none" if grid.is_infinite_plane else "dead" if grid.kind == "P" else "wrap",
            "width": grid.width,
            "height": grid.height,
            "spelling": str(grid),
        },
    }


def describe(player: "Player") -> dict[str, Any]:
    playback, editor, rulebook = player.playback, player.editor, player.rulebook
    pattern, timeline = playback.pattern, playback.history.timeline
    now = pattern.generation if playback.goal is None else min(playback.goal, timeline.end)
    length = timeline.end - timeline.start
    slow_errands = set(player.desk.topics) - {"labels", "class", "keep", "search"}
    return {
        **_rule(pattern.rule),
        "name": pattern.name[:200],
        "file_stem": file_stem(pattern),
        "about": "\n".join(pattern.comments[:100])[:_MOST_COMMENT_CHARACTERS],
        "generation": short(pattern.generation),
        "population": short(pattern.population),
        "graph": _graph(playback),
        "running": playback.is_running or playback.is_labouring,
        "seeking": playback.goal is not None,
        "busy": playback.is_labouring or bool(slow_errands),
        "speed": playback.speed,
        "speed_label": _speed(playback),
        "position": round(float(Fraction(now - timeline.start, length)), 4) if length else 0,
        "can_step_back": pattern.generation > timeline.start,
        "can_undo": playback.history.can_undo,
        "can_redo": playback.history.can_redo,
        "rule_class": rulebook.estimated_class,
        "home_rule": rulebook.home and _PRESET_NAMES.get(rulebook.home.name, rulebook.home.name),
        "chaos": rulebook.is_chaotic,
        "tool": player.pointer.tool,
        "working_tool": player.pointer.working_tool,
        "pen": editor.pen,
        "adding": editor.cursor is not None,
        "selection": editor.selection and " x ".join(map(short, editor.selection[2:])),
        "holding": editor.held is not None and not editor.selection,
        "seed": "" if editor.seed is None else str(editor.seed)[:40],
        "theme": player.theme.name,
        "scale": _scale(player.camera.view.zoom),
        "following": player.camera.is_following,
        "overlays": sorted(player.teacher.overlays),
        "too_far": player.teacher.needs_closer_look,
        "reason": _reason(player),
        "tour": player.tour.status(),
        "drawing": player.keeper.name if player.keeper else None,
    }


def _reason(player: "Player") -> dict[str, Any] | None:
    """For the cell that is pointed at, with the pixel at the middle of its top edge."""
    view, cell = player.camera.view, player.pointed_cell
    if cell is None or player.pointer.is_pressed or not (text := player.teacher.reason(cell)):
        return None
    x, y = view.middle(*cell)
    place = {"x": round(x), "y": math.floor(y - view.block_pixels / 2)}
    return {"text": text, "asked": player.teacher.is_explaining, **place}
