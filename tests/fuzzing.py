"""Each thing that reads outside bytes, with some to start from. Only a LifeloomError may come out.

test_fuzz.py tries these briefly, and tools/fuzz.py for as long as it is told.
"""

import contextlib
import functools
import json
import time
import typing
from pathlib import Path

import numpy as np
import samples

import lifeloom
from lifeloom import LifeloomError, Rule
from lifeloom.player import Player, keys, links
from lifeloom.ui import wire
from lifeloom.ui.session import Session

CASES = Path(__file__).parent / "cases"
RANDOM = np.random.default_rng(0)

TREE = """@RULE Sample
@TREE
num_states=2
num_neighbors=4
num_nodes=5
1 0 1
2 0 0
3 1 1
4 2 2
5 3 3
@COLORS
1 255 0 0
0 0 0 255 255 255
"""
NUMBERS = [0, 1, -1, 2, 3, 64, 255, 256, 4097, 16385, 10**6, -(10**6), 2**31, 2**63, 0.5, 1e-300]
WORDS = [
    *["", "0", "-1", "1000", "2^70", "1e400", "\0", "\ud800", "<b>", "../x", "é" * 300, "glider"],
    *["B36/S23", "B0/S8", "/2/3", "B2/S34H", "W110", "LifeHistory", "B3/S23:K9*,9", "B3/S23:T0,5"],
    *["age", "random", "name=acorn&span=900&x=1e99", "name=glider&rule=B/S:T3&speed=99"],
]
DATA = [b"", b"3o!", b"x=1,y=1,rule=/2/4\nCB!", b"#CXRLE Pos=-1e30,5 Gen=9\n2o$2o!", b"\xff"]
STRANGE = [None, True, [], {}, float("nan"), float("inf"), *NUMBERS, *WORDS]


def read_pattern(data):
    pattern = lifeloom.parse(data)
    box = pattern.bounds
    assert (box is None) == (pattern.population == 0)
    if pattern.population < 1000 and (not box or max(map(abs, box)) < 1 << 70):
        assert lifeloom.parse(pattern.to_text("mc")) == pattern


def read_rule(data):
    rule = Rule(data.decode(errors="replace"))
    assert Rule(str(rule)) == rule


def read_rule_file(data):
    transition = Rule("Sample", data.decode(errors="replace")).transition
    around = [transition.states - 1] * len(transition.neighbours)
    assert 0 <= transition.next_state(1, around, 0) < transition.states


def read_link(data):
    player = Player(samples.GLIDER, threads=1, memory=1 << 28)
    player.send("open_link", text=data.decode(errors="replace"))
    finish(player)


def finish(player):
    """Give errands a moment, so that their results are delivered too."""
    deadline = time.monotonic() + 0.3
    player.work()
    while player.desk.topics and time.monotonic() < deadline:
        time.sleep(0.001)
        player.work()
    player.frame()
    json.dumps(player.status(), allow_nan=False)


def _values(annotation):
    options = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Literal:
        return list(options)
    if options:
        return [value for option in options for value in _values(option)]
    numbers = [*range(0, 400, 37), *NUMBERS]
    kinds = {bool: [True, False], int: numbers, float: numbers, str: [*WORDS, *keys.BY_NAME]}
    return kinds.get(annotation, [None])


def read_messages(data):
    """The bytes choose commands and their arguments, mostly of the right kind."""
    player, choices = Player(samples.GLIDER, threads=1, memory=1 << 28), iter(data)
    session = Session(player, wire.decode, is_remote=False, opening=player.begin_at_size)
    table = sorted(player._commands._table.items())

    def pick(options):
        return options[next(choices, 0) % len(options)]

    session.hello(320, 200, dark=True, calm=False)
    session._handle(data)
    for choice in choices:
        name, (_, signature) = table[choice % len(table)]
        arguments = {
            key: pick(pick([_values(parameter.annotation)] * 9 + [STRANGE]))
            for key, parameter in signature.parameters.items()
            if key != "data"
        }
        given = pick(DATA) if "data" in signature.parameters else b""
        session._handle(wire.encode({"do": name, **arguments}, given))
        player.work()
        session._send_news()
        session.shown()
    finish(player)


def _files(*globs):
    return [path.read_bytes() for glob in globs for path in sorted(CASES.glob(glob))]


def _rules():
    texts = [str(make(RANDOM)) for make in samples.FAMILIES.values()]
    return [*texts, *(f"Life:{grid.format(w=9, h=7)}" for grid in samples.GRIDS)]


def _rule_files():
    kinds = ("Moore", "rotate4"), ("vonNeumann", "permute"), ("oneDimensional", "reflect")
    return [TREE, *(samples.table_text(RANDOM, *kind, transitions=4) for kind in kinds)]


def _links():
    view = {"x": "5", "y": "-3", "dx": "0.5", "span": "6", "theme": "age", "speed": "3", "run": "1"}
    return [links.write(samples.GLIDER, view), "name=acorn&rule=B36/S23&span=9&x=2^40"]


def _encoded(texts):
    return [text.encode() for text in texts]


TARGETS = {
    "rle": (read_pattern, _files("rle-*.rle", "multi-*", "rule-*")),
    "macrocell": (read_pattern, _files("mc-*.mc", "bad-mc-*")),
    "plaintext": (read_pattern, _files("cells-*")),
    "life": (read_pattern, _files("life10*")),
    "mcell": (read_pattern, _files("mcell-*")),
    "apgcode": (read_pattern, [b"xq4_153", b"xp15_4r4z4r4", b"xs8_33y133zx1", b"xs0_0"]),
    "rule": (read_rule, _encoded(_rules())),
    "rule-file": (read_rule_file, _encoded(_rule_files())),
    "link": (read_link, _encoded(_links())),
    "messages": (read_messages, [RANDOM.bytes(40) for _ in range(8)]),
}


@functools.cache
def attempt(name):
    def run(data):
        with contextlib.suppress(*() if name in ("link", "messages") else [LifeloomError]):
            TARGETS[name][0](data)

    return run
