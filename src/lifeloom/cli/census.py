"""lifeloom census"""

import os
import signal
import sys
import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from lifeloom.cli.source import ThreadsOption
from lifeloom.errors import LifeloomError
from lifeloom.numerals import parse_integer

_INTERRUPTED = 130
_REPORTS_ONLY = ".html", ".csv", ".txt"


def census(
    soups: Annotated[
        str, Option("--soups", "-n", metavar="N", help="How many: 100000, 1e5 or 2^17.")
    ],
    seed: Annotated[
        str | None, Option(metavar="S", help="As in apgsearch.  [default: random, or the file's]")
    ] = None,
    rule: Annotated[str, Option("--rule", "-r", metavar="RULE")] = "B3/S23",
    symmetry: Annotated[str, Option(metavar="NAME", help="C1, C2_4, D8_1 and so on.")] = "C1",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Save progress here, and resume from it."),
    ] = None,
    reports: Annotated[
        list[Path] | None,
        Option(
            "--report", metavar="FILE", help="Write .html, .csv, .json or .txt; may be repeated."
        ),
    ] = None,
    threads: ThreadsOption = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster there.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print the result as CSV.")] = False,
) -> None:
    """Run random soups, and count the objects that they leave.

    Ctrl-C stops early, and the soups done are reported and saved.
    """
    count = parse_integer(soups, "the number of soups", 0)
    thread_count = None if threads is None else parse_integer(threads, "threads", 1)
    from lifeloom.censuses import Undertaking
    from lifeloom.formats import files
    from lifeloom.picture import report

    reports = list(reports or ())
    if output and output.suffix.lower() in _REPORTS_ONLY:  # they cannot be resumed from
        reports, output = [*reports, output], output.with_name(output.name + ".json")
    for path in reports:
        report.writer_for(path)
        files.check_writable(path)
        if output and os.path.realpath(path) == os.path.realpath(output):
            raise LifeloomError(f"the report would replace the progress in {output}")
    undertaking = Undertaking(seed, rule, symmetry, output)
    before, began, code = undertaking.ledger.soups, time.perf_counter(), 0
    try:
        undertaking.run(count, thread_count, scheduler, progress=True)
    except KeyboardInterrupt:
        code = _INTERRUPTED
        print(f"Interrupted after {undertaking.ledger.soups:,} soups.", file=sys.stderr)
    result, seconds = undertaking.result, time.perf_counter() - began
    if sys.stderr.isatty() and result.soups > before:
        print(f"{(result.soups - before) / seconds:,.0f} soups a second", file=sys.stderr)
    for path in reports:
        result.save(path)
    print(
        (report.as_json if as_json else report.as_csv if as_csv else report.table)(result), end=""
    )
    if code:  # all is saved, so another Ctrl-C may end the wait for the tasks under way
        sys.stdout.flush()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise typer.Exit(code)
