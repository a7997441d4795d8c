"""Seeded random rules, grids and soups, and a few famous patterns."""

import base64

import numpy as np

from lifeloom import Pattern, Rule, parse

GLIDER = parse("bo$2bo$3o!")
R_PENTOMINO = parse("b2o$2o$bo!")
ACORN = parse("bo$3bo$2o2b3o!")
DIEHARD = parse("6bo$2o$bo3b3o!")

_LETTERS = {1: "ce", 2: "ceaikn", 3: "ceaiknjqry", 4: "ceaiknjqrytwz"}


def counts(random, low, high):
    return "".join(str(n) for n in range(low, high + 1) if random.random() < 0.45)


def totalistic(random, suffix=""):
    most = {"": 8, "H": 6, "V": 4}[suffix]
    return f"B{counts(random, 1, most)}/S{counts(random, 0, most)}{suffix}"


def isotropic(random):
    def shapes(low):
        text = ""
        for count in map(int, counts(random, low, 8)):
            letters = "".join(
                c for c in _LETTERS.get(min(count, 8 - count), "") if random.random() < 0.4
            )
            text += str(count) + (random.choice(["", "-"]) + letters if letters else "")
        return text

    return f"B2a{shapes(3)}/S{shapes(0)}"


def mapped(random, entries=512):
    table = random.random(entries) < 0.4
    table[0] = False
    return "MAP" + base64.b64encode(np.packbits(table)).decode().rstrip("=")


def b0(random):
    suffix = random.choice(["", "H", "V"])
    return totalistic(random, suffix).replace("B", "B0")


def generations(random):
    states = random.choice([2, 3, 4, 5, 8, 25, 256])
    return f"{counts(random, 0, 8)}/2{counts(random, 3, 8)}/{states}"


def larger(random, reach, states=0):
    shape = random.choice(list("MNC"))
    size = int((2 * reach + 1) ** 2 * {"M": 1, "N": 0.5, "C": 0.7}[shape])
    birth, survival = (int(size * random.uniform(0.2, 0.35)) + 1 for _ in range(2))
    middle, spread = random.integers(2), size // 4
    counts = f"S{survival}..{survival + spread},B{birth}..{birth + spread}"
    return f"R{reach},C{states},M{middle},{counts},N{shape}"


def hrot(random):
    lists = (",".join(str(n) for n in range(2, 12) if random.random() < 0.5) for _ in range(2))
    return "R2,C{},S{},B{},N{}".format(random.choice([0, 3]), *lists, random.choice(list("MNC")))


def table_text(random, neighborhood, symmetry, states=3, transitions=25):
    """The text of a .rule file named Sample."""
    count = {"Moore": 8, "vonNeumann": 4, "hexagonal": 6, "oneDimensional": 2}[neighborhood]
    lines = [
        "@RULE Sample",
        "@TABLE",
        f"n_states:{states}",
        f"neighborhood:{neighborhood}",
        f"symmetries:{symmetry}",
    ]
    lines += [f"var a{n}={{{','.join(map(str, range(states)))}}}" for n in range(9)]
    lines += ["var live={1,2}", "var calm={0,2}"]
    for _ in range(transitions):
        choices = [*map(str, range(states)), "live", "calm"]
        words = [
            f"a{n}" if random.random() < 1 - 2 / count else random.choice(choices)
            for n in range(count + 1)
        ]
        words[random.integers(count + 1)] = "live"  # so that empty space stays empty
        lines.append(",".join([*words, random.choice(["live", *map(str, range(states))])]))
    return "\n".join(lines) + "\n"


FAMILIES = {
    "life": lambda random: "B3/S23",
    "totalistic": totalistic,
    "hexagonal": lambda random: totalistic(random, "H"),
    "von-neumann": lambda random: totalistic(random, "V"),
    "isotropic": isotropic,
    "map": mapped,
    "small-map": lambda random: mapped(random, random.choice([32, 128])),
    "b0": b0,
    "generations": generations,
    "isotropic-generations": lambda random: isotropic(random) + "/4",
    "history": lambda random: (
        random.choice(["Life", isotropic(random), totalistic(random, "H")]) + "History"
    ),
    "wolfram": lambda random: f"W{2 * random.integers(128)}",
    "wireworld": lambda random: "WireWorld",
    "larger": lambda random: larger(random, random.integers(1, 4), random.choice([0, 0, 5])),
    "hrot": hrot,
    "table": lambda random: Rule("Sample", table_text(random, "Moore", "rotate4")),
}

GRIDS = [
    "T{w},{h}",
    "P{w},{h}",
    "T{w}+3,{h}",
    "T{w},{h}-2",
    "K{w}*,{h}",
    "K{w},{h}*",
    "K{w}*+1,{h}",
    "K{w},{h}*+1",
    "C{w},{h}",
    "S{w}",
    "T0,{h}",
    "T{w},0",
    "P0,{h}",
    "P{w},0",
]


def on_grid(rule, grid):
    rule = Rule(rule)
    return Rule(f"{rule}:{grid}", rule.transition.definition)


def states(random, shape, rule="B3/S23"):
    """Half dead, and of the rest mostly state 1."""
    others = random.integers(1, Rule(rule).states, shape)
    return (np.where(random.random(shape) < 0.6, 1, others) * (random.random(shape) < 0.5)).astype(
        np.uint8
    )


def soup(random, rule="B3/S23", width=20, height=20):
    """It fills a bounded grid."""
    grid = Rule(rule).grid
    return Pattern.from_numpy(
        states(random, (grid.height or height, grid.width or width), rule), rule
    )
