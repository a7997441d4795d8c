"""Decimal numbers in compiled writers."""

from lifeloom.native.jit import Array, helper


@helper
def digit_count(number: int) -> int:
    count = 1
    while number >= 10:
        number, count = number // 10, count + 1
    return count


@helper
def put_number(text: Array, at: int, number: int) -> int:
    """Write a number that is not negative, and return where it ends."""
    end = at + digit_count(number)
    for place in range(end - 1, at - 1, -1):
        text[place] = ord("0") + number % 10
        number //= 10
    return end
