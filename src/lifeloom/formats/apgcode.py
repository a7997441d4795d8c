"""apgcodes, such as xq4_153: a column of five cells to a character, in strips."""

import re

from lifeloom.cells import Mosaic
from lifeloom.errors import LifeloomError, quote
from lifeloom.formats.document import Document, Source
from lifeloom.rules import Rule

_WITH_CELLS = r"x[spq]\d+_\w*"
_WITHOUT_CELLS = r"(?:yl\d+|ov|zz|methuselah|messless|megasized)_\w+|PATHOLOGICAL"
_CODE = re.compile(f"{_WITH_CELLS}|{_WITHOUT_CELLS}", re.ASCII)
_STRIP_ROWS = 5


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text))


def recognises(source: Source, start: int) -> bool:
    return is_code(source.data[start:].decode(errors="replace").strip())


def read(source: Source) -> Document:
    code = source.data.decode(errors="replace").strip()
    body = code.partition("_")[2]
    if not code.startswith("x"):
        raise LifeloomError(f"{quote(code)} is a kind of apgcode that does not encode a pattern")
    if "_" in body:
        raise LifeloomError("an apgcode with several layers needs a rule, which it does not carry")
    if not re.fullmatch(r"(?:y[0-9a-z]|[0-9a-xz])++", body):
        raise LifeloomError(f"the apgcode {quote(code)} is incomplete or has a stray character")
    cells, x, top = {}, 0, 0
    for symbol in re.findall(r"y.|.", body):
        if symbol == "z":
            x, top = 0, top + _STRIP_ROWS
        elif symbol[0] in "wxy":
            x += 4 + int(symbol[1], 36) if symbol[0] == "y" else 2 + (symbol == "x")
        else:
            cells.update({(x, top + y): 1 for y in range(_STRIP_ROWS) if int(symbol, 32) >> y & 1})
            x += 1
    return Document(Mosaic.from_map(cells, 1), Rule())
