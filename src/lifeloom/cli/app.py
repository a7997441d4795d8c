"""lifeloom [SOURCE], and lifeloom serve"""

import pickle
from typing import Annotated

from typer import Option

from lifeloom.cli.source import OptionalSource, RuleOption, open_source
from lifeloom.errors import LifeloomError
from lifeloom.numerals import parse_size

_LEAST_VISITOR_MEMORY = 128 << 20
_VISITOR_MESSAGE_BYTES = 8 << 20
_VISITOR_PATIENCE = 300  # seconds


def _pickled(source: str | None, rule: str | None) -> bytes | None:
    return None if source is None and rule is None else pickle.dumps(open_source(source, rule))


def play(
    source: OptionalSource = None,
    rule: RuleOption = None,
    port: Annotated[
        int | None, Option(metavar="P", min=0, max=65535, help="[default: 8323, or the next free]")
    ] = None,
    browser: Annotated[bool, Option(help="Open a browser on it.")] = True,
) -> None:
    """Open the app in a browser. This is what `lifeloom [SOURCE]` does."""
    from lifeloom.ui.web.server import serve
    from lifeloom.ui.web.terms import Terms

    serve(Terms(source=_pickled(source, rule)), "127.0.0.1", port, browser)


def serve(
    source: OptionalSource = None,
    rule: RuleOption = None,
    host: Annotated[
        str, Option(metavar="H", help="The address to listen on; 0.0.0.0 for all.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        Option(
            metavar="P", min=0, max=65535, envvar="PORT", help="[default: 8323, or the next free]"
        ),
    ] = None,
    name: Annotated[
        list[str] | None,
        Option(metavar="HOST", help="A name that visitors reach it by, as through a proxy."),
    ] = None,
    visitors: Annotated[int, Option(metavar="N", min=1, help="At most this many at once.")] = 40,
    memory: Annotated[str, Option(metavar="SIZE", help="For each visitor.")] = "512M",
    cpu: Annotated[
        float, Option(metavar="SHARE", min=0.01, max=1, help="Of one core, for each visitor.")
    ] = 0.5,
) -> None:
    """Host the app for several visitors, each with a universe of their own."""
    from lifeloom.ui.web import server
    from lifeloom.ui.web.terms import Terms

    if (size := parse_size(memory)) < _LEAST_VISITOR_MEMORY:
        raise LifeloomError(f"a visitor needs at least {_LEAST_VISITOR_MEMORY >> 20}M of memory")
    terms = Terms(
        is_hosted=True,
        source=_pickled(source, rule),
        names=tuple(name or ()),
        visitors=visitors,
        memory=size,
        cpu_share=cpu,
        message_bytes=_VISITOR_MESSAGE_BYTES,
        patience=_VISITOR_PATIENCE,
    )
    server.serve(terms, host, port, False)
