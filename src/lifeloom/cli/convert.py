"""lifeloom convert"""

from pathlib import Path
from typing import Annotated

import typer

from lifeloom.cli.source import Source, open_source


def convert(
    source: Source,
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Ends in .rle, .mc, .cells or .lif, and perhaps .gz."),
    ],
) -> None:
    """Save a pattern in another format."""
    from lifeloom import formats

    formats.check_target(file)
    open_source(source).save(file)
