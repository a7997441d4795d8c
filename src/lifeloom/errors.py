"""The one error that users' input raises."""


class LifeloomError(ValueError):
    """Something is wrong with a pattern, rule, file or option. The message names the cause."""


def quote(text: object, longest: int = 60) -> str:
    """Users' text for a message: short, on one line, and free of control characters."""
    text = str(text)
    return repr(text if len(text) <= longest else text[:longest] + "...")
