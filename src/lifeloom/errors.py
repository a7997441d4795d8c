"""The one error that users' input raises."""

import importlib
from typing import Any


class LifeloomError(ValueError):
    """Something is wrong with a pattern, rule, file or option. The message names the cause."""


def quote(text: object, longest: int = 60) -> str:
    """Users' text for a message: short, on one line, and free of control characters."""
    text = str(text)
    return repr(text if len(text) <= longest else text[:longest] + "...")


def require_extra(extra: str, module: str) -> Any:
    """Import a module that one of our extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise LifeloomError(
            f'this needs the {extra} extra ({error}). Run: pip install ".[{extra}]" in '
            "Lifeloom's folder, or name the extra wherever you installed it from"
        ) from None
