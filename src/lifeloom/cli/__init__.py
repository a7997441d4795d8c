"""The `lifeloom` command. Commands import the library when they run, so that --help is quick."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

import lifeloom
from lifeloom.cli import app as web
from lifeloom.cli import census, convert, identify, library, render, run, screens

app = typer.Typer(
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(web.play)
app.command()(web.serve)
app.command()(screens.window)
app.command()(screens.terminal)
app.command()(screens.saver)
app.command()(run.run)
app.command()(render.render)
app.command()(convert.convert)
app.command()(identify.identify)
app.command()(census.census)
app.command()(library.library)

_OWN_OPTIONS = "-h", "--help", "--version", "--install-completion", "--show-completion"


def _show_version(wanted: bool) -> None:
    if wanted:
        print("lifeloom", lifeloom.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Conway's Game of Life and its relatives.

    With no command, `lifeloom [SOURCE]` opens the app in a browser.
    """


def _with_command(arguments: list[str]) -> list[str]:
    """`play` is understood. It takes one word, so the first of two must be a mistyped command."""
    commands = [info.callback.__name__ for info in app.registered_commands if info.callback]
    first = arguments[0] if arguments else ""
    if first == "saver":
        from lifeloom.ui.saver.hosts import translated

        return [first, *translated(arguments[1:], sys.argv[0].lower().endswith(".scr"))]
    is_ours = first in commands or first.partition("=")[0] in _OWN_OPTIONS
    is_slip = len(arguments) > 1 and not first.startswith("-") and not arguments[1].startswith("-")
    return arguments if is_ours or is_slip else ["play", *arguments]


def main() -> None:
    sys.set_int_max_str_digits(0)  # results are exact, however long
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused, its threads would spin at start-up
    gc.set_threshold(200_000)  # or importing Numba sets off hundreds of collections
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot spell every name
        sys.stdout.reconfigure(errors="backslashreplace")
    messages = logging.getLogger("lifeloom")
    messages.addHandler(logging.StreamHandler())
    messages.setLevel(logging.INFO)
    try:
        try:
            app(_with_command(sys.argv[1:]), prog_name="lifeloom")
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except lifeloom.LifeloomError as error:
        print(f"lifeloom: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:  # a closed pipe, or a full disk
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the exit would try again
        sys.exit(f"lifeloom: cannot write the result: {error.strerror}")
    except MemoryError:
        sys.exit("lifeloom: the machine has run out of memory")
    finally:
        gc.freeze()  # spares the exit a last one


def saver() -> None:
    """`lifeloom-saver`, a program of its own because screen-saver hosts want one."""
    sys.argv.insert(1, "saver")
    main()
