"""MCell (.mcl) files, placed on their boards as Golly places them."""

import re

from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import runs
from lifeloom.formats.document import About, Document, Source, on_grid

_ALPHABET = runs.alphabet(runs.lettered_states("abcdefghij") | {".": runs.DEAD, "$": runs.NEXT_ROW})
_ALL_BUT_DATA = re.compile(rb"^[ \t]*(?:#L|#.*)", re.MULTILINE)
_GAMES = "life", "generations", "larger than life"


def recognises(source: Source, start: int) -> bool:
    return source.data[start : start + 6].lower() == b"#mcell"


def read(source: Source) -> Document:
    source = source.with_plain_line_ends()
    settings: dict[str, tuple[int, str]] = {}
    comments = []
    for start, text, _ in source.lines(0):
        if match := re.fullmatch(r"#(GAME|RULE|GOLLY|BOARD|WRAP)\s*(.*)", text):
            settings.setdefault(match[1], (start, match[2]))
        elif text.startswith("#D"):
            comments.append(text[2:].removeprefix(" "))
    at, game = settings.get("GAME", (0, "Life"))
    has_known_spelling = game.lower() in _GAMES
    keys = ("GOLLY", "RULE") if has_known_spelling else ("GOLLY",)
    named = [settings[key] for key in keys if key in settings]
    if not (named or has_known_spelling):
        raise source.error(
            at, f"the MCell game {quote(game)} needs a #GOLLY line that names its rule"
        )
    position, spelling = min(named, default=(0, ""))  # the first in the file
    if "BOARD" in settings and ":" not in spelling:
        with source.at(settings["BOARD"][0]):
            if not (
                size := re.fullmatch(r"(\d+)\s*x\s*(\d+)", settings["BOARD"][1], re.IGNORECASE)
            ):
                raise LifeloomError("the board must look like 100x100")
        spelling += f":{'T' if settings.get('WRAP', (0, ''))[1] == '1' else 'P'}{size[1]},{size[2]}"
    rule = source.rule(position, spelling)
    cells = runs.read(
        Source(_ALL_BUT_DATA.sub(b"", source.data)), 0, _ALPHABET, rule.states, True
    ).cells
    if (grid := rule.grid.box) and (box := cells.bounds):
        cells = cells.moved(
            grid.x + (grid.width + 1 - box.width) // 2, grid.y + (grid.height + 1 - box.height) // 2
        )
    return Document(on_grid(cells, rule), rule, 0, About(comments=tuple(comments)))
