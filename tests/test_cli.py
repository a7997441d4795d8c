"""The command, as a real process."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from samples import ACORN, GLIDER, soup

import lifeloom
from lifeloom.cli import run
from lifeloom.numerals import parse_integer, parse_size

COMMAND = [sys.executable, "-m", "lifeloom"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX terminals and limits")


@pytest.fixture(autouse=True)
def _in_a_folder_with_an_acorn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ACORN.with_notes(name="Acorn").save("acorn.rle")


def command(line, **options):
    return subprocess.run(
        [*COMMAND, *line.split()], capture_output=True, text=True, timeout=120, **options
    )


def test_run_reports_and_saves():
    done = command("run acorn.rle -g 5206 -o ash.mc.gz")
    assert done.returncode == 0
    assert re.search(r"generation +5,206\npopulation +633\n", done.stdout)
    ash = lifeloom.load("ash.mc.gz")
    assert (ash, ash.generation, ash.name) == (ACORN.advance(5206), 5206, "Acorn")


def test_json_from_standard_input():
    result = json.loads(
        command("run - -g 2^100 --json --threads 1 --memory 1G", input="bo$2bo$3o!").stdout
    )
    assert result.pop("seconds") >= 0
    assert result == {
        "rule": "B3/S23",
        "generation": 2**100,
        "population": 5,
        "bounds": [2**98, 2**98, 3, 3],
        "engine": "hashlife",
    }


def test_another_rule_and_engine():
    result = json.loads(command("run acorn.rle -g 1 -r /:t9 --engine reference --json").stdout)
    assert (result["rule"], result["bounds"], result["engine"]) == ("B/S:T9,9", None, "reference")


def test_convert():
    assert command("convert acorn.rle ACORN.CELLS").returncode == 0
    assert (lifeloom.load("ACORN.CELLS"), lifeloom.load("ACORN.CELLS").name) == (ACORN, "Acorn")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run missing.rle -g 1 -o acorn.rle", "cannot read missing.rle: No such file"),
        ("run . -g 1", "cannot read ."),
        ("run bad.rle -g 1 -o acorn.rle", "bad.rle: line 2: unexpected '?'"),
        ("run acorn.rle -g -5", "must be 0 or more, not -5"),
        ("run acorn.rle -g 1.5", "must be a whole number"),
        ("run acorn.rle -g 2^99999999999", "limit"),
        ("run acorn.rle -g 1 -r B9/S", "count 9"),
        ("run acorn.rle -g 1 --engine x", "no engine 'x'"),
        ("run acorn.rle -g 1e999 -r B2/S -o nowhere/a.rle", "cannot write nowhere/a.rle"),
        ("convert acorn.rle a.jpg", "use one of .rle"),
    ],
)
def test_bad_input_gets_one_line(line, message, tmp_path):
    (tmp_path / "bad.rle").write_text("x = 1, y = 1\no?!")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = command(line)
    lines = [line for line in done.stderr.splitlines() if not line.startswith("Compiling")]
    assert (done.returncode, done.stdout, len(lines)) == (2, "", 1)
    assert message in lines[0]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_help_does_not_import_the_engines():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    assert "run" in done.stdout
    assert "typer" in done.stderr
    assert not re.search("numpy|numba", done.stderr)


def test_only_the_first_run_compiles(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first, second = (command("convert acorn.rle a.rle", env=environment) for _ in range(2))
    assert re.fullmatch(r"Compiling.*\n", first.stderr)
    assert second.stderr == ""
    for file in (tmp_path / "cache").rglob("*_write*"):
        file.write_bytes(b"")
    assert [command("convert acorn.rle a.rle", env=environment).stderr for _ in range(2)] == [
        first.stderr,
        "",
    ]


def test_it_runs_with_nowhere_to_keep_compiled_code():
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "ZipCacheLocator"}
    done = command("convert acorn.rle a.mc", env=environment)
    assert "NUMBA_CACHE_DIR" in done.stderr
    assert lifeloom.load("a.mc") == ACORN


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_output_gets_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "library"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.stderr == "lifeloom: cannot write the result: No space left on device\n"


def test_identify():
    assert "acorn: it settles at generation 5,206, leaving 41" in command("identify acorn").stdout
    assert re.search(r"heat +4 .*\nvolatility +0.8 ", command("identify blinker").stdout)
    found = json.loads(command("identify xq4_153 --json").stdout)
    assert (found["kind"], found["name"], found["period"], found["proven"]) == (
        "spaceship",
        "glider",
        4,
        True,
    )


def test_library():
    assert re.match(r"Gosper glider gun +gun, period 30", command("library glider gun").stdout)
    assert json.loads(command("library --speed c/10 --json").stdout)[0]["name"] == "copperhead"
    missed = command("library glidr")
    assert (missed.returncode, missed.stderr) == (1, "No pattern matches. Did you mean 'glider'?\n")


@posix_only
@pytest.mark.parametrize(
    ("rule", "engine"),
    [("B34/S34", "auto"), ("B34/S34", "hashlife"), ("B34/S34:T512,512", "board")],
)
def test_progress_shows_and_ctrl_c_saves(rule, engine, random):
    import pty

    pattern = soup(random, rule)
    pattern.save("soup.rle")
    terminal, other_end = pty.openpty()
    line = f"run soup.rle -g 1e9 -o out.rle --json --engine {engine}"
    with subprocess.Popen(
        [*COMMAND, *line.split()],
        stdout=subprocess.PIPE,
        stderr=other_end,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        shown, deadline = b"", time.monotonic() + 60
        try:
            while not re.search(rb"generation [1-9][\d,]*  population [\d,]+  .* left", shown):
                assert time.monotonic() < deadline
                shown += os.read(terminal, 4096)
            process.send_signal(signal.SIGINT)
            result = json.loads(process.communicate(timeout=60)[0])
        finally:
            process.kill()
    while b"Saved" not in shown:
        shown += os.read(terminal, 4096)
    os.close(terminal), os.close(other_end)
    saved = lifeloom.load("out.rle")
    assert process.returncode == 130
    assert f"Saved generation {saved.generation:,} to out.rle".encode() in shown
    assert saved.generation == result["generation"] > 0
    assert saved == pattern.advance(saved.generation)


def test_running_out_of_memory_saves_the_last_generation():
    GLIDER.with_rule("B12/S").save("bomb.rle")
    done = command("run bomb.rle -g 1e9 --engine tiles --memory 1M -o out.mc")
    saved = lifeloom.load("out.mc")
    assert done.returncode == 1
    assert "budget" in done.stderr
    assert saved.generation > 0
    assert saved == GLIDER.with_rule("B12/S").advance(saved.generation)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1000000", 10**6),
        ("1_000_000", 10**6),
        ("1,000,000", 10**6),
        ("1e23", 10**23),
        ("2.5E3", 2500),
        ("2^20", 2**20),
        ("10**30", 10**30),
        ("0", 0),
    ],
)
def test_numbers_are_exact(text, number):
    assert parse_integer(text, "N") == number


def test_sizes():
    assert [parse_size(text) for text in ("4G", "512mb", "1.5 GiB", "100B")] == [
        4 << 30,
        512 << 20,
        3 << 29,
        100,
    ]
    with pytest.raises(lifeloom.LifeloomError, match="as in 4000M"):
        parse_size("4000")


def test_a_long_run_that_its_format_refuses_is_kept(tmp_path):
    with pytest.raises(lifeloom.LifeloomError, match=r"saved as .*far\.cells\.mc"):
        run._save(ACORN.advance(10**9), tmp_path / "far.cells", seconds=60)
    assert lifeloom.load("far.cells.mc") == ACORN.advance(10**9)


def test_a_rule_file_beside_the_pattern(tmp_path):
    (tmp_path / "here").mkdir()
    table = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n1000\n"
    (tmp_path / "here/Fade.rule").write_text(table)
    GLIDER.save("here/glider.rle")
    assert json.loads(command("run here/glider.rle -g 1 -r Fade --json").stdout)["population"] == 3
