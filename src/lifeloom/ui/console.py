"""What the window and the terminal share: a line of status, a line for messages, and prompts."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lifeloom.errors import LifeloomError
from lifeloom.opening import load
from lifeloom.player import Player, keys
from lifeloom.player.desk import Reply
from lifeloom.player.shelf import file_stem

ADDING_HELP = "I K J L move   U on   O off   R run   A add   ? keys   Q quit"

_SECONDS_TO_NOTICE, _SECONDS_A_CHARACTER = 3.0, 0.055
_LONGEST_ANSWER = 4000


@dataclass
class Prompt:
    question: str
    text: str
    answer: Callable[[str], None]
    is_fresh: bool = True  # the first character typed replaces the text


def key_lines(is_saver: bool = False) -> list[tuple[str, str]]:
    """Each group's title, with no keys, and then its keys with their meanings."""
    lines = []
    for title, group in keys.GROUPS.items():
        lines.append(("", title))
        lines += [
            (" or ".join(key.names).title().replace(" Or ", " or "), key.meaning)
            for key in group
            if not (is_saver and {"escape", "ctrl+o", "ctrl+s"}.intersection(key.names))
        ]
    return [*lines, ("Q or Escape" if is_saver else "Q", "Quit")]


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def _at_home(name: str) -> str:
    return str(Path(name).expanduser()) if name.startswith("~/") else name


class Console:
    def __init__(
        self,
        player: Player,
        copy: Callable[[str], None],
        paste: Callable[[], str],
        reaches_files: bool = True,
    ) -> None:
        self.player, self._copy, self._paste, self._reaches_files = (
            player,
            copy,
            paste,
            reaches_files,
        )
        self.prompt: Prompt | None = None
        self.shows_keys = self.has_quit = False
        self._message, self._message_end = "", 0.0
        self._seen: object = None

    def say(self, text: str) -> None:
        self._message = printable(text)[:500]
        self._message_end = (
            time.monotonic() + _SECONDS_TO_NOTICE + len(self._message) * _SECONDS_A_CHARACTER
        )

    def key(self, name: str, character: str = "") -> None:
        """`name` is as in the table of keys."""
        if self.prompt:
            self._edit_answer(self.prompt, name, character)
        elif self.shows_keys:
            self.shows_keys = False
        elif name in ("q", "ctrl+q"):
            self.has_quit = True
        else:
            self.player.send("key", name=name)
            self._act_on_replies()  # so that a prompt is open for the next key

    def paste(self, text: str) -> None:
        if self.prompt:
            self._edit_answer(self.prompt, "", printable(text).strip())
        else:
            self.player.send("paste", data=text.encode(errors="replace"))

    def _edit_answer(self, prompt: Prompt, name: str, characters: str) -> None:
        if name in ("enter", "escape"):
            self.prompt = None
            if name == "enter" and prompt.text.strip():
                prompt.answer(prompt.text.strip())
        elif name == "ctrl+v":
            self.paste(self._paste())
        elif name == "backspace":
            prompt.text, prompt.is_fresh = prompt.text[:-1], False
        elif characters and characters.isprintable():
            kept = "" if prompt.is_fresh else prompt.text
            prompt.text, prompt.is_fresh = (kept + characters)[:_LONGEST_ANSWER], False

    def open(self, source: str) -> None:
        self.player.desk.send("open", lambda: load(_at_home(source)), self.player.show)

    def _save(self, name: str) -> None:
        path, pattern = Path(_at_home(name)), self.player.pattern
        theme, overlays = self.player.theme, self.player.teacher.overlays

        def write() -> None:
            if path.suffix.lower() in (".png", ".svg", ".gif", ".mp4"):
                pattern.render(path, theme=theme.name, overlays=overlays)
            else:
                (pattern.render if path.suffix.lower() == ".html" else pattern.save)(path)

        def go(answer: str = "y") -> None:
            if answer.lower() in ("y", "yes"):
                self.player.desk.send(f"save {path}", write, lambda _: self.say(f"Saved {path}"))

        if os.path.lexists(path):
            self.prompt = Prompt(f"Replace {printable(name)}? y or n", "n", go)
        else:
            go()

    def _act_on(self, reply: Reply) -> None:
        player = self.player
        match reply.kind:
            case "notice" | "error" | "identity":
                self.say(reply.details["text"])
            case "keys":
                self.shows_keys = True
            case "paste":
                self.paste(self._paste())
            case "clipboard":
                self._copy(reply.data.decode())
                self.say(f"Copied {reply.details['cells']:,} cells as RLE")
            case "rule":
                spelling = str(player.pattern.rule)
                self.prompt = Prompt(
                    "Rule", spelling, lambda text: player.send("set_rule", text=text)
                )
            case "generation":
                self.prompt = Prompt(
                    "Go to generation", "", lambda text: player.send("go_to", generation=text)
                )
            case "open" | "save" if not self._reaches_files:
                self.say("The saver keeps your drawing by itself")
            case "open":
                self.prompt = Prompt("Open a file or a library name", "", self.open)
            case "save":
                self.prompt = Prompt("Save as", f"{file_stem(player.pattern)}.rle", self._save)

    def _act_on_replies(self) -> None:
        for reply in self.player.take_replies():
            self._act_on(reply)

    def pump(self) -> bool:
        """Work for a moment. Returns whether the screen should be drawn again."""
        player = self.player
        player.catch_up()
        self._act_on_replies()
        if time.monotonic() > self._message_end:
            self._message = ""
        seen, self._seen = self._seen, (self._message, self.shows_keys, repr(self.prompt))
        return player.is_stale or seen != self._seen

    def close(self) -> None:
        """Waits for any file that is being written. Raises what the user has not been told."""
        while any(topic.startswith("save") for topic in self.player.desk.topics):
            time.sleep(self.player.idle_seconds())
            self.player.work()
        self.player.close()
        for reply in self.player.take_replies():
            if reply.kind == "error":
                raise LifeloomError(reply.details["text"])

    def summary(self, status: dict[str, Any]) -> str:
        parts = [
            printable(status["name"])[:40],
            f"generation {status['generation']}" + " (working)" * status["busy"],
            f"population {status['population']}",
            " ".join(
                filter(
                    None, [status["rule"][:40] + status["board"]["spelling"], status["rule_class"]]
                )
            ),
            status["speed_label"] if status["running"] else "paused",
        ]
        return "   ".join(filter(None, parts))

    def message(self, status: dict[str, Any]) -> str:
        """What most needs saying, if anything does."""
        if self.prompt:
            return f"{self.prompt.question}: {self.prompt.text}_"
        if self._message:
            return self._message
        if status["holding"]:
            return "Click or press Enter to place it; Y rotates, and H and V flip"
        if status["too_far"]:
            return "Zoom in to see the overlay"
        return status["reason"]["text"] if status["reason"] else ""
