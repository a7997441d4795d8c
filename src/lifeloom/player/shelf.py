"""Where patterns come from and go to: files, links, the library and kept drawings."""

import contextlib
import functools
import re
from typing import TYPE_CHECKING, Any, Literal

from lifeloom import formats, library
from lifeloom.errors import LifeloomError
from lifeloom.numerals import parse_integer
from lifeloom.opening import opened
from lifeloom.pattern import Pattern, document_of
from lifeloom.picture import export, raster
from lifeloom.picture.options import Options
from lifeloom.picture.themes import Theme
from lifeloom.player import links
from lifeloom.player.commands import command
from lifeloom.player.drawings import Drawings
from lifeloom.rules import rule_file

if TYPE_CHECKING:
    from lifeloom.player.player import Player

Format = Literal["rle", "mc", "cells", "lif"]

_PAGE = 36  # of the library
_THUMBNAIL = 192, 128  # pixels
_MOST_LISTED_DRAWINGS = 12


def _thumbnail(pattern: Pattern) -> str:
    return raster.thumbnail(document_of(pattern), *_THUMBNAIL)


@functools.cache
def _card(entry: library.Entry) -> dict[str, str]:
    facts = ["methuselah" if entry.is_methuselah else entry.kind]
    if entry.speed or (entry.period or 0) > 1:
        facts.append(entry.speed.split()[0] if entry.speed else f"p{entry.period}")
    return {
        "name": entry.name,
        "facts": ", ".join(facts) if entry.rule == "B3/S23" else entry.rule,
        "description": entry.description,
        "picture": _thumbnail(opened(entry.document())),
    }


def _drawing_cards(drawings: Drawings, first: int) -> list[dict[str, Any]]:
    cards = []
    for name in drawings.names()[first : first + _MOST_LISTED_DRAWINGS]:
        card = {"name": name, "facts": "cannot be read", "picture": ""}
        with contextlib.suppress(LifeloomError):
            pattern = drawings.load(name).latest
            card |= {"facts": f"{pattern.population:,} cells", "picture": _thumbnail(pattern)}
        cards.append(card)
    return cards


def file_stem(pattern: Pattern) -> str:
    return re.sub(r"[^\w]+", "-", pattern.name[:60]).strip("-") or "pattern"


class Shelf:
    def __init__(self, player: "Player") -> None:
        self._player, self._desk = player, player.desk

    @property
    def _drawings(self) -> Drawings:
        if not self._player.keeper:
            raise LifeloomError("drawings are not kept here")
        return self._player.keeper.drawings

    @command
    def open(self, data: bytes = b"", name: str = "") -> None:
        """The contents of a pattern file, or of a .rule file. `name` only labels it."""
        if data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"@RULE"):
            text = data.decode("utf-8-sig", "replace")
            self._player.rulebook.set_rule(rule_file.name_in(text), text)
            return
        rule = self._player.playback.pattern.rule

        def read() -> Pattern:
            try:
                pattern = opened(formats.parse(data, definition=rule.transition.definition))
            except LifeloomError as error:
                text = re.sub(r", and no \.rule file .*", "; open its .rule file first", str(error))
                raise LifeloomError(f"{name[:100]}: {text}" if name else text) from None
            return pattern.with_notes(name=pattern.name or name[:100].partition(".")[0])

        self._desk.send("open", read, self._player.show)

    @command
    def save(self, format: Format = "rle") -> None:
        pattern = self._player.playback.pattern
        self._desk.send(
            f"save {format}",
            lambda: b"".join(formats.writer(format)(document_of(pattern))),
            lambda data: self._desk.reply("file", data, name=f"{file_stem(pattern)}.{format}"),
        )

    @command
    def render(self, format: Literal["gif", "html"]) -> None:
        pattern, theme = self._player.playback.pattern, self._player.theme
        name = "states" if theme.remembers and format == "html" else theme.name
        step = self._player.playback.stride
        options = Options(theme=name, light=not theme.prefers_dark, step=step if step > 1 else None)
        self._desk.send(
            f"save {format}",
            lambda: export.maker(format)(document_of(pattern), options),
            lambda data: self._desk.reply("file", data, name=f"{file_stem(pattern)}.{format}"),
        )

    @command
    def share(self, form: Literal["link", "iframe"] = "link") -> None:
        player = self._player
        pattern, fields = player.playback.pattern, links.view_fields(player.camera.view)
        fields |= {"theme": player.theme.name, "speed": str(player.playback.speed)}
        fields |= {"run": "1"} if player.playback.is_running else {}
        self._desk.send(
            "link",
            lambda: links.write(pattern, fields),
            lambda text: self._desk.reply("link", text=text, form=form),
        )

    @command
    def open_link(self, text: str) -> None:
        player = self._player
        pattern, fields = links.read(text)
        theme = Theme(fields["theme"]) if "theme" in fields else None
        speed = parse_integer(fields.get("speed", str(player.playback.speed)), "the link's speed")
        view = links.read_view(fields, player.camera.view)
        player.show(pattern, fields.get("run") == "1")
        player.playback.set_speed(speed)
        if theme:
            player.set_theme(theme.name)
        if view:
            player.camera.place(view)

    @command
    def search(self, words: str = "", kind: str = "", first: int = 0) -> None:
        """Reply with a page of the library or, if `kind` is "drawings", of those."""

        def find() -> dict[str, Any]:
            if kind == "drawings":
                total = len(self._drawings.names())
                return {"cards": _drawing_cards(self._drawings, max(first, 0)), "total": total}
            found = library.search(words[:200], kind=kind or None, partly=True)
            return {"cards": list(map(_card, found[max(first, 0) :][:_PAGE])), "total": len(found)}

        self._desk.send(
            "search", find, lambda page: self._desk.reply("cards", first=first, shelf=kind, **page)
        )

    @command
    def open_entry(self, name: str) -> None:
        entry = links.entry_named(name)
        self._player.show(opened(entry.document()), entry.kind != "still life")
        self._player.camera.is_following = entry.kind == "spaceship"
        if entry.kind not in ("still life", "oscillator", "spaceship"):
            self._player.camera.make_room()

    @command
    def stamp(self, name: str) -> None:
        pattern, rule = (
            opened(links.entry_named(name).document()),
            self._player.playback.pattern.rule,
        )
        self._player.editor.hold(pattern)
        if pattern.rule.transition != rule.transition:
            self._desk.tell(f"{pattern.name} is meant for {pattern.rule}")

    @command
    def open_drawing(self, name: str) -> None:
        self._player.keep_now()
        drawing, player = self._drawings.load(name), self._player
        player.show(drawing.origin)
        player.playback.edit(drawing.latest, is_continued=True)
        player.camera.place(links.read_view(drawing.view, player.camera.view) or player.camera.view)
        assert player.keeper
        player.keeper.adopt(name)

    @command
    def remove_drawing(self, name: str) -> None:
        self._drawings.remove(name)
