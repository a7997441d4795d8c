"""Exact whole numbers, to and from the text that people write."""

import operator
import re
from decimal import Decimal
from typing import SupportsIndex

from lifeloom import limits
from lifeloom.errors import LifeloomError, quote

_POWER = re.compile(r"(\d+)(?:\^|\*\*)(\d{1,30})")
_DECIMAL = re.compile(r"[+-]?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?(e\+?\d{1,15})?")
_SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?) ?(?:([kmgt])i?)?b?")
_LEAST_BARE_SIZE = 10**6


def spell(number: int) -> str:
    """Like str(), which refuses integers of more than 4300 digits."""
    return str(Decimal(number))


def parse_integer(text: str, what: str, least: int | None = None) -> int:
    """Read 1000000, 1_000_000, 1,000,000, 1e6 or 2^20."""
    plain = text.strip().lower().replace("_", "")
    too_long = LifeloomError(f"{what} is past the limit of {limits.DIGITS:,} digits")
    if power := _POWER.fullmatch(plain):
        base, exponent = Decimal(power[1]), int(power[2])
        if base > 1 and base.log10() * exponent > limits.DIGITS:
            raise too_long
        return whole(int(base) ** exponent, what, least)
    if _DECIMAL.fullmatch(plain):
        value = Decimal(plain.replace(",", ""))
        if value.adjusted() > limits.DIGITS:
            raise too_long
        if value == int(value):
            return whole(int(value), what, least)
    raise LifeloomError(
        f"{what} must be a whole number such as 1000, 1e6 or 2^20, not {quote(text)}"
    )


def parse_size(text: str) -> int:
    """Read a number of bytes such as 4G, 512MB or 1.5 GiB."""
    size = _SIZE.fullmatch(text.strip().lower())
    if not size:
        raise LifeloomError(f"memory must be a size such as 500M or 4G, not {quote(text)}")
    if text.strip().isdigit() and int(text) < _LEAST_BARE_SIZE:  # Golly counts in megabytes
        raise LifeloomError(f"memory needs a unit, as in {int(text)}M")
    return int(Decimal(size[1]) * 1024 ** " kmgt".index(size[2] or " "))


def whole(value: SupportsIndex, what: str, least: int | None = None) -> int:
    """Check an argument. Floats are refused, because 1e23 is not 10^23."""
    try:
        number = operator.index(value)
    except TypeError:
        raise LifeloomError(f"{what} must be an integer, not {quote(value)}") from None
    if least is not None and number < least:
        raise LifeloomError(f"{what} must be {least} or more, not {spell(number)[:60]}")
    return number
