"""The command, on input that is far too large and on a machine that misbehaves."""

import gzip
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from samples import ACORN, soup

import lifeloom

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and signals")

COMMAND = [sys.executable, "-m", "lifeloom"]
MEMORY_CAP = 1 << 30


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(line, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *line.split()], **pipes | options)


def cap_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def tower(levels):
    """A macrocell file of a full square."""
    nodes = (f"{k} {k - 3} {k - 3} {k - 3} {k - 3}" for k in range(4, levels + 1))
    return "\n".join(["[M2]", "********$" * 8, *nodes]).encode()


@pytest.mark.parametrize(
    ("make", "line", "limit"),
    [
        (lambda: gzip.compress(b" " * (3 << 20)) * 1024, "run in -g 1", "limit of 2 GB"),
        (lambda: b"100000000000000o!", "run in -g 1", "16,777,216 squares"),
        (lambda: tower(200_000), "run in -g 1", "limit of 32,000"),
        (lambda: b"3o!", "run in -g 2^99999999999", "limit of 10,000 digits"),
        (lambda: tower(50), "convert in out.rle", "16,777,216 squares"),
        (lambda: tower(50), "convert in out.cells", "limit"),
        (lambda: tower(50), "convert in out.lif", "limit"),
        (lambda: b"3o!", "run in -g 1 -r R501,C0,M1,S1..2,B3..4,NM", "500"),
        (lambda: b"3o!", f"run in -g 1 -r Life:T{10**30},9", "18 digits"),
        (lambda: b"3o!", "render in -o out.png --size 99999x99999", "16,?384"),
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(make, line, limit):
    Path("in").write_bytes(make())
    process = start(line, preexec_fn=cap_memory)
    output, errors = process.communicate(timeout=120)
    assert (process.returncode, output, [*Path().iterdir()]) == (2, "", [Path("in")]), errors
    assert re.search(limit, errors.splitlines()[-1])


def test_two_first_runs_at_once_and_then_a_damaged_cache(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def assert_runs(count):
        line = "run acorn -g 5206 --engine tiles"
        for process in [start(line, env=environment) for _ in range(count)]:
            output, errors = process.communicate(timeout=240)
            assert "population  633" in output, errors
        return errors

    assert_runs(2)
    assert assert_runs(1) == ""
    for number, file in enumerate(sorted(Path("cache").rglob("*.nb?"))):
        data = bytearray(file.read_bytes())
        if file.suffix == ".nbc":  # in the machine code, where unpickling would not notice
            data[200:2200] = bytes(2000)
        file.write_bytes(data[: None if number % 4 else len(data) // 2])
    assert "Compiling" in assert_runs(1)
    assert assert_runs(1) == ""


def test_a_closed_pipe_gets_no_traceback():
    process = start("library --all --json")
    process.stdout.close()
    assert "Traceback" not in process.stderr.read()
    process.stderr.close()
    assert process.wait() == 1


def test_an_output_that_cannot_spell_a_name():
    process = start("census --soups 1 --seed π", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    output, errors = process.communicate(timeout=240)
    assert (process.returncode, "block" in output) == (0, True), errors


def test_a_save_that_is_killed_leaves_the_old_file(random):
    soup(random, width=4000, height=4000).save("large.mc")
    ACORN.save("out.rle.gz")
    with start("convert large.mc out.rle.gz") as process:
        while not any(file.stat().st_size for file in _temporaries()):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert lifeloom.load("out.rle.gz") == ACORN


def _temporaries():
    return [file for file in Path().glob(".*.tmp") if file.exists()]
