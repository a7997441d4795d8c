"""Commands are methods marked `@command`. Their annotations say what a message may give them."""

import inspect
import typing
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from lifeloom.errors import LifeloomError, quote

Method = TypeVar("Method", bound=Callable[..., None])

_LARGEST_NUMBER = 1_000_000  # larger ones travel as text


def command(method: Method) -> Method:
    method.is_command = True  # type: ignore[attr-defined]
    return method


def _suits(value: object, annotation: Any) -> bool:
    options = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Literal:
        return isinstance(value, str) and value in options
    if options:
        return any(_suits(value, option) for option in options)
    if type(value) in (int, float) and annotation in (type(value), float):
        return abs(typing.cast(float, value)) <= _LARGEST_NUMBER
    return type(value) is annotation


class Commands:
    def __init__(self, *owners: object) -> None:
        self._table = {
            name: (getattr(owner, name), inspect.signature(getattr(owner, name)))
            for owner in owners
            for name, member in inspect.getmembers(type(owner))
            if hasattr(member, "is_command")
        }

    def call(self, name: object, arguments: Mapping[str, object]) -> None:
        if not isinstance(name, str) or name not in self._table:
            raise LifeloomError(f"there is no command {quote(name)}")
        method, signature = self._table[name]
        try:
            signature.bind(**arguments)
        except TypeError:
            wanted = ", ".join(signature.parameters) or "nothing"
            raise LifeloomError(f"the command {name} takes {wanted}") from None
        for key, value in arguments.items():
            if not _suits(value, signature.parameters[key].annotation):
                raise LifeloomError(f"{quote(value)} will not do as the {key} of {name}")
        method(**arguments)
