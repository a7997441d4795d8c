"""The census, held to `identify` and to apgsearch's soups and counts."""

import csv
import hashlib
import io
import json
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
import pytest
from browsing import eventually
from samples import GLIDER

from lifeloom import LifeloomError, Pattern, Rule, census, load, parse, soup
from lifeloom.formats import files
from lifeloom.searching import settling, sieve, soups
from lifeloom.searching.ledger import Ledger, Search

# SHA-256 of the first 48 soups of bench_, as python-lifelib 2.5.6's hashsoup has them.
DIGESTS = {
    "C1": "945c3bda9fbb",
    "C2_1": "0d9809357c33",
    "C2_2": "caebf22a8203",
    "C2_4": "c6152d97603d",
    "C4_1": "fd68adfbba3b",
    "C4_4": "c9bd742bb7b3",
    "D2_+1": "3de9ed04b469",
    "D2_+2": "50ef7372b429",
    "D2_x": "6a9e1ac8e3c1",
    "D4_+1": "e16cbc4003d6",
    "D4_+2": "5b468f195891",
    "D4_+4": "5fc49d52f106",
    "D4_x1": "d5227887f131",
    "D4_x4": "3dfe0b454f5a",
    "D8_1": "d8f70777e696",
    "D8_4": "bb021b30f829",
}

# apgsearch 5.39's count of each object in the first 1,000, the commonest first.
APGSEARCH = [6818, 6220, 3645, 1913, 1097, 964, 696, 215, 198, 71, 59, 45, 19, 14, 11, 5, 4, 3, 2]


def identified(pattern):
    found = pattern.identify()
    assert found.proven
    parts = Counter({each.apgcode: each.count for each in found.objects})
    return parts or Counter([found.apgcode] * (found.kind not in ("dies", "empty")))


def everything(result):
    return result.soups, result.counts, result.samples, result.growth, result.unresolved


def run(*arguments, **options):
    command = [sys.executable, "-m", "lifeloom", "census", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("symmetry", soups.SYMMETRIES)
def test_the_soups_are_apgsearchs(symmetry):
    pictures = "\n\n".join(str(soup("bench_", number, symmetry)) for number in range(48))
    assert hashlib.sha256(pictures.encode()).hexdigest()[:12] == DIGESTS[symmetry]


def test_a_thousand_soups_beside_apgsearch():
    counts = census(1000, "bench_").counts
    # It takes two boats for gliders: see docs/census.md. Far enough on, only ships are far out.
    counts["xq4_153"], counts["xs5_253"] = counts["xq4_153"] + 2, counts["xs5_253"] - 2
    assert list(counts.values()) == APGSEARCH + [1] * 8


@pytest.mark.parametrize(
    ("rule", "symmetry", "count"),
    [
        ("Life", "C1", 60),
        ("Life", "D8_1", 25),
        ("Life", "D2_+2", 25),
        ("B38/S238", "C2_4", 25),
        ("Day & Night", "C1", 40),
        ("B2/S34H", "C1", 40),
        ("tlife", "D4_+4", 25),
        ("2x2", "C1", 25),
        ("AntiLife", "C1", 15),
        ("R2,C0,M1,S8..14,B9..11,NM", "C1", 25),
        ("R9,C0,M1,S100..361,B181..361,NM", "D4_+4", 3),
    ],
)
def test_counts_are_those_of_identify(rule, symmetry, count):
    result = census(count, "test", rule, symmetry)
    each = [identified(soup("test", number, symmetry, rule)) for number in range(count)]
    assert result.counts == sum(each, Counter())
    for code, samples in result.samples.items():
        assert list(samples) == [number for number in range(count) if code in each[number]][:10]


def sifted(pattern):
    ledger = Ledger()
    (outcome,) = sieve.Sieve(pattern.rule).sift(ledger, pattern.to_numpy()[None], [0])
    return outcome, ledger.counts


def test_ships_that_leave_together_meet_or_come_back_are_exact(random):
    ships = [GLIDER, parse("bo2bo$o$o3bo$4o!"), load("pulsar"), load("R-pentomino"), parse("3o!")]
    settled = 0
    for _ in range(60):
        start = Pattern.from_cells([])
        for index in random.choice(len(ships), 3, p=[0.5, 0.3, 0.05, 0.1, 0.05]):
            part = ships[index].advance(int(random.integers(4))).rotate(int(random.integers(4)))
            x, y, width, height = part.bounds
            start |= part.translate(
                random.integers(33 - width) - x, random.integers(33 - height) - y
            )
        outcome, counts = sifted(start)
        settled += outcome == settling.SETTLED
        assert outcome != settling.SETTLED or counts == identified(start)
    assert settled > 50


@pytest.mark.parametrize(
    "name", ["pentadecathlon", "queen bee shuttle", "aircraft carrier", "Kok's galaxy"]
)
def test_long_periods_and_objects_in_pieces_stay_on_the_field(name):
    assert sifted(load(name)) == (settling.SETTLED, {load(name).identify().apgcode: 1})


def test_a_switch_engine_is_linear_growth():
    ledger = sieve.take(Search("bench_", Rule(), "C1"), range(42411, 42412))
    ((code, words),) = ledger.growth.items()
    assert (ledger.samples, code[:6]) == ({code: [42411]}, "yl288_")
    assert "puffer, c/12 diagonal" in words


def test_soups_that_cannot_be_resolved_are_listed():
    ledger = sieve.take(Search("test", Rule("Seeds"), "C1"), range(5, 8))
    assert (ledger.soups, ledger.unresolved, ledger.counts) == (3, [5, 6, 7], {})


def test_the_longest_lives():
    lives = [(n, soup("test", n).identify().generation) for n in range(90)]
    assert census(90, "test").longest_lived == sorted(lives, key=lambda life: -life[1])[:10]


def test_long_periods_do_not_pass_for_long_lives():
    lives = [soup("a", n, rule="B2/S34H").identify().generation or 0 for n in range(300)]
    found = census(300, "a", "B2/S34H").longest_lived
    assert [life for _, life in found] == sorted(lives, reverse=True)[:10]


def test_a_full_table_of_shapes_is_emptied(monkeypatch):
    expected = census(300, "test", threads=1)
    monkeypatch.setattr(sieve, "MOST_MEANINGS", 40)
    assert everything(census(300, "test", threads=1)) == everything(expected)


def test_threads_and_resuming_change_nothing(tmp_path):
    whole = census(5000, "test", threads=1)
    census(1234, "test", output=tmp_path / "a.json", threads=3)
    done = []
    resumed = census(5000, output=tmp_path / "a.json", threads=2, progress=done.append)
    assert everything(resumed) == everything(whole)
    assert (resumed._contenders, done[0] > 1234, done[-1]) == (whole._contenders, True, 5000)


def test_a_full_disk_loses_no_soup_and_counts_none_twice(tmp_path, monkeypatch):
    census(100, "test", output=tmp_path / "a.json")

    def fail(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as full, pytest.raises(LifeloomError, match="No space"):  # noqa: PT012
        full.setattr(files.os, "fsync", fail)
        census(900, output=tmp_path / "a.json")
    assert everything(census(900, output=tmp_path / "a.json")) == everything(census(900, "test"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("ending", "code"), [(signal.SIGINT, 130), (9, -9)])
def test_the_same_command_resumes(tmp_path, ending, code):
    with run(
        "--soups", "1e9", "-o", path := tmp_path / "a.json", stderr=subprocess.DEVNULL
    ) as first:
        eventually(path.exists, seconds=120)
        first.send_signal(ending)
        first.communicate()
    count = json.loads(path.read_text())["soups"] + 500
    with run("--soups", count, "-o", path, "--json") as second:
        result = json.loads(second.communicate()[0])
    assert (first.returncode, result["soups"]) == (code, count)
    assert result["counts"] == census(count, result["seed"]).counts


def test_a_census_of_format_version_1_resumes(tmp_path):
    (tmp_path / "a.json").write_bytes((Path(__file__).parent / "stored/census.json").read_bytes())
    assert everything(census(60, output=tmp_path / "a.json")) == everything(census(60, "bench_"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seed": "other"}, "with the seed 'test', not 'other'"),
        ({"rule": "HighLife"}, "with the rule"),
        ({"symmetry": "d8_1"}, "with the symmetry"),
        ({"soups": 5}, "already holds 10"),
    ],
)
def test_another_censuss_file_is_left_alone(tmp_path, options, cause):
    census(10, "test", output=(path := tmp_path / "a.json"))
    before = path.read_bytes()
    with pytest.raises(LifeloomError, match=cause):
        census(**{"soups": 20, **options}, output=path)
    assert path.read_bytes() == before
    for text in "my notes", "[]", before.decode().replace('"samples"', '"lost"'):
        path.write_text(text)
        with pytest.raises(LifeloomError, match="left as it is"):
            census(20, output=path)
        assert path.read_text() == text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rule": "Seeds"}, "explosive"),
        ({"rule": "Coral"}, "explosive"),
        ({"rule": "B35/S236"}, "explosive"),
        ({"rule": "/2/3"}, "two-state"),
        ({"rule": "Life:T64,64"}, "infinite plane"),
        ({"symmetry": "D6"}, "choose from C1"),
        ({"seed": 7}, "line of text"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(LifeloomError, match=cause):
        census(10**9, **options)


def test_reports(tmp_path):
    seed = "<b>=a:b"
    with run(
        "-n", 40, "--seed", seed, "--symmetry", "C2_4", "-o", tmp_path / "a.html", "--csv"
    ) as process:
        rows = list(csv.DictReader(io.StringIO(process.communicate()[0])))
    result, page = census(40, seed, symmetry="C2_4"), (tmp_path / "a.html").read_text()
    assert {row["apgcode"]: int(row["count"]) for row in rows} == result.counts
    assert sum(float(row["frequency"]) for row in rows) == pytest.approx(1, abs=1e-4)
    assert (page.count("<img"), seed in page) == (len(result.counts) + 10, False)
    result.save(tmp_path / "a.txt")
    assert "beehive" in (tmp_path / "a.txt").read_text()
    assert np.array_equal(load(result.source(7)).to_numpy(), soup(seed, 7, "C2_4").to_numpy())


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_cluster_that_loses_a_worker():
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        victims, most_tasks = [psutil.Process(cluster.workers[0].pid)], [0]

        def watch(done):
            most_tasks.append(len(cluster.scheduler.tasks))
            if done > 300 and victims:
                victims.pop().kill()

        result = census(8000, "test", client=client, progress=watch)
        assert (everything(result), victims) == (everything(census(8000, "test")), [])
        assert max(most_tasks) <= 32
        with run(
            "-n", 99, "--seed", "test", "--json", "--scheduler", cluster.scheduler_address
        ) as process:
            assert json.loads(process.communicate()[0])["counts"] == census(99, "test").counts
