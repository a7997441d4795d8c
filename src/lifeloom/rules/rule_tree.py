"""The @TREE section of a .rule file: a decision diagram, a node to a line, with the root last."""

import re

from lifeloom.errors import LifeloomError
from lifeloom.rules.diagram import Layer
from lifeloom.rules.rule_table import state_count
from lifeloom.rules.transition import VON_NEUMANN, Offsets

_NEIGHBOURS = {"4": VON_NEUMANN, "8": ((-1, -1), (1, -1), (-1, 1), (1, 1), *VON_NEUMANN)}


class Tree:
    """Fed a line at a time."""

    def __init__(self) -> None:
        self.states = 0
        self.neighbours: Offsets = ()
        self.promised = ""
        self.nodes: list[tuple[int, list[int]]] = []  # depth, and values

    def read(self, line: str) -> None:
        if setting := re.fullmatch(r"num_(states|neighbors|nodes)\s*=\s*(\S+)", line):
            if self.nodes or (setting[1] == "neighbors" and setting[2] not in _NEIGHBOURS):
                raise LifeloomError("settings come first, and num_neighbors is 4 or 8")
            if setting[1] == "states":
                self.states = state_count(setting[2])
            elif setting[1] == "neighbors":
                self.neighbours = _NEIGHBOURS[setting[2]]
            else:
                self.promised = setting[2]
            return
        if not (self.states and self.neighbours):
            raise LifeloomError("num_states and num_neighbors must come first")
        if not re.fullmatch(rf"[0-9]{{1,9}}(\s+[0-9]{{1,9}}){{{self.states}}}", line):
            raise LifeloomError(f"a node needs a depth and {self.states} values")
        depth, *values = map(int, line.split())
        if depth == 1 and max(values) >= self.states:
            raise LifeloomError(f"state {max(values)} is out of range")
        if depth != 1 and not all(
            v < len(self.nodes) and self.nodes[v][0] == depth - 1 for v in values
        ):
            raise LifeloomError("a node's children must come before it and be one level lower")
        self.nodes.append((depth, values))

    def layers(self) -> list[Layer]:
        is_whole = self.promised in ("", str(len(self.nodes)))
        if not (is_whole and self.nodes and self.nodes[-1][0] == len(self.neighbours) + 1):
            raise LifeloomError("the tree is incomplete")
        layers, wanted = [], {len(self.nodes) - 1: 0}
        for _ in self.neighbours:
            below: dict[int, int] = {}
            layers.append(
                [
                    tuple(below.setdefault(v, len(below)) for v in self.nodes[node][1])
                    for node in wanted
                ]
            )
            wanted = below
        return [*layers, [tuple(self.nodes[node][1]) for node in wanted]]
