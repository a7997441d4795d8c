"""The spellings of rules on a 3x3 neighbourhood: B3/S23, 23/3, B2-a/S12, 345/2/4, MAP and so on."""

import re

from lifeloom.errors import LifeloomError
from lifeloom.rules import hensel
from lifeloom.rules.generations import Generations
from lifeloom.rules.lookup import Lookup, parse_map
from lifeloom.rules.totalistic import Totalistic
from lifeloom.rules.transition import HEXAGONAL, MOORE, VON_NEUMANN, Transition, TwoState

_LIST = rf"(?:\d[\d{hensel.LETTERS}-]*?)?"
_BIRTH, _SURVIVAL = f"(?P<birth>{_LIST})", f"(?P<survival>{_LIST})"
_LISTS = [
    f"b{_BIRTH}(?:(?:/?s|/){_SURVIVAL})?",
    f"s{_SURVIVAL}(?:(?:/?b|/){_BIRTH})?",
    f"{_SURVIVAL}/b?{_BIRTH}",
    f"{_BIRTH}/s{_SURVIVAL}",
]
_SPELLINGS = [
    *(rf"{lists}(?:/[cg]?(?P<states>\d{{1,9}}))??(?P<suffix>[hv]?)" for lists in _LISTS),
    rf"g(?P<states>\d{{1,9}})/?{_LISTS[0]}(?P<suffix>[hv]?)",
]
_NEIGHBOURS = {"": MOORE, "H": HEXAGONAL, "V": VON_NEUMANN}


def _from_lists(birth: str, survival: str, suffix: str) -> tuple[TwoState, str, str]:
    """The rule, and the canonical spellings of its two lists."""
    neighbours = _NEIGHBOURS[suffix]
    for digit in re.findall(r"\d", birth + survival):
        if int(digit) > len(neighbours):
            raise LifeloomError(
                f"count {digit} exceeds the neighbourhood of {len(neighbours)} cells"
            )
    if suffix and re.search(r"\D", birth + survival):
        raise LifeloomError(f"a rule with the suffix {suffix} cannot have letters")
    chosen = hensel.parse(birth), hensel.parse(survival)
    birth, survival = map(hensel.spell, chosen)
    name = f"B{birth}/S{survival}{suffix}"
    if re.search(r"\D", birth + survival):
        return (
            Lookup(name, MOORE, lambda state, around: hensel.shapes()[around] in chosen[state]),
            birth,
            survival,
        )
    return (
        Totalistic(name, set(map(int, birth)), set(map(int, survival)), neighbours),
        birth,
        survival,
    )


def parse(text: str) -> Transition | None:
    if text.startswith("MAP") and (
        match := re.fullmatch(r"(.{86}|.{22}|.{6})(?:==)?(?:/([0-9]{1,9}))?|(.{30,})", text[3:])
    ):
        table = parse_map(match[1] or match[3])
        return (
            Generations(table, f"{table.name}/{int(match[2])}", int(match[2]))
            if match[2]
            else table
        )
    plain = text.lower()
    if re.search(rf"\d-?[{hensel.LETTERS}]", plain):  # only then may _ stand for /
        plain = plain.replace("_", "/")
    for spelling in _SPELLINGS:
        if match := re.fullmatch(spelling, plain, re.ASCII):
            suffix = match["suffix"].upper()
            base, birth, survival = _from_lists(
                match["birth"] or "", match["survival"] or "", suffix
            )
            if not match["states"]:
                return base
            states = int(match["states"])
            return Generations(base, f"{survival}/{birth}/{states}{suffix}", states)
    return None
