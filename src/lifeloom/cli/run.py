"""lifeloom run"""

import contextlib
import json
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from lifeloom.cli.source import RuleOption, Source, ThreadsOption, open_source
from lifeloom.errors import LifeloomError
from lifeloom.numerals import parse_integer

if TYPE_CHECKING:
    from lifeloom import Pattern
    from lifeloom.engines import Engine

_INTERRUPTED, _OUT_OF_MEMORY = 130, 1  # exit codes
_SECONDS_WORTH_KEEPING = 5


def run(
    source: Source,
    generations: Annotated[
        str,
        Option(
            "--generations",
            "-g",
            metavar="N",
            help="How far to go: 1000000, 1_000_000, 1e6 or 2^20.",
        ),
    ],
    rule: RuleOption = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Save the result. The extension chooses the format.",
        ),
    ] = None,
    engine: Annotated[
        str, Option(metavar="E", help="auto, tiles, hashlife, board, gpu or reference.")
    ] = "auto",
    threads: ThreadsOption = None,
    memory: Annotated[
        str | None, Option(metavar="SIZE", help="Such as 4G.  [default: half of what is available]")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Advance a pattern, and report its population and bounds.

    Ctrl-C stops early, and the generation reached is reported and saved.
    """
    count = parse_integer(generations, "the number of generations", 0)
    thread_count = None if threads is None else parse_integer(threads, "threads", 1)
    from lifeloom import formats

    if output:
        formats.check_target(output)
    pattern = open_source(source, rule)
    started = time.perf_counter()
    running = pattern.start(engine=engine, threads=thread_count, memory=memory)
    code, reason = _advance(running, count)
    seconds = time.perf_counter() - started
    if code:
        print(f"{reason} at generation {running.generation:,}.", file=sys.stderr)
    result = pattern.as_of(running)
    if output:
        _save(result, output, seconds)
        if code:
            print(f"Saved generation {result.generation:,} to {output}.", file=sys.stderr)
    _report(result, running.working_name, seconds, as_json)
    raise typer.Exit(code)


def _advance(engine: "Engine", count: int) -> tuple[int, str]:
    """Returns an exit code and, if it is not 0, why the run ended early."""
    from lifeloom.engines import OverBudgetError

    def interrupt(*_: object) -> None:
        engine.stop()  # in case Numba, while compiling, swallows the exception
        raise KeyboardInterrupt

    target, usual = engine.generation + count, signal.signal(signal.SIGINT, interrupt)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            engine.advance(count, progress=True)
    except OverBudgetError as error:
        return _OUT_OF_MEMORY, f"lifeloom: {error}; stopped"
    finally:
        signal.signal(signal.SIGINT, usual)
    return (0, "") if engine.generation == target else (_INTERRUPTED, "Interrupted")


def _save(pattern: "Pattern", output: Path, seconds: float) -> None:
    """If the format refuses the result of a long run, a macrocell file beside it keeps the work."""
    try:
        pattern.save(output)
    except LifeloomError as error:
        spare = output.with_name(output.name + ".mc")
        if seconds < _SECONDS_WORTH_KEEPING or spare.exists():
            raise
        pattern.save(spare)
        raise LifeloomError(f"{error}. The result is saved as {spare}") from None


def _report(pattern: "Pattern", engine: str, seconds: float, as_json: bool) -> None:
    box = pattern.bounds
    facts = {
        "rule": str(pattern.rule),
        "generation": pattern.generation,
        "population": pattern.population,
        "bounds": box,
        "engine": engine,
        "seconds": round(seconds, 6),
    }
    if as_json:
        print(json.dumps(facts))
        return
    facts["bounds"] = f"{box.width:,} x {box.height:,} at ({box.x}, {box.y})" if box else "none"
    facts["seconds"] = f"{seconds:.3f}"
    for name, value in facts.items():
        print(f"{name:<12}{value:{',' if isinstance(value, int) else ''}}")
