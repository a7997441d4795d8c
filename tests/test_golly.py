"""Agreement with Golly's command-line program, where it is installed."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from samples import FAMILIES, GRIDS, larger, on_grid, soup, table_text

import lifeloom
from lifeloom import Rule
from lifeloom.rules import larger as larger_family

GOLLY = Path("/usr/share/golly")
COLLECTION = sorted(
    str(path.relative_to(GOLLY / "Patterns"))
    for path in GOLLY.glob("Patterns/**/*")
    if re.search(r"\.(rle|lif|mcl|mc)(\.gz)?$", path.name)
)
ALGORITHMS = ["QuickLife", "Generations", "Larger than Life", "RuleLoader"]

# .ci/run must not pass by skipping.
pytestmark = pytest.mark.skipif(
    not (os.environ.get("LIFELOOM_FULL_CHECK") or (shutil.which("bgolly") and COLLECTION)),
    reason="needs Debian's golly package",
)


def bgolly(path, generations, algorithms, *options, rules=GOLLY / "Rules"):
    """The output of the first algorithm that can run the file, or None."""
    for algorithm in algorithms:
        command = ["bgolly", "-a", algorithm, "-s", f"{rules}/", "-m", generations, *options, path]
        done = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=120
        )
        if done.returncode == 0 and f"\n{generations:,}: " in done.stdout:
            return done.stdout
    return None


def assert_golly_agrees(pattern, generations, folder, extension="rle", rules=GOLLY / "Rules"):
    """Golly saves no position, so the cells are compared from the corner of their bounding box."""
    pattern.save(folder / f"in.{extension}")
    algorithms = ["HashLife", *ALGORITHMS[1:]] if "mc" in extension else ALGORITHMS
    assert bgolly(
        folder / f"in.{extension}",
        pattern.generation + generations,
        algorithms,
        "-o",
        folder / "out.rle",
        rules=rules,
    )
    spelling, data = re.search(
        r"rule = (\S+)\s(.*)", (folder / "out.rle").read_text(), re.DOTALL
    ).groups()
    theirs, ours = (
        lifeloom.parse(f"x = 0, y = 0, rule = /2/256\n{data}"),
        pattern.advance(generations),
    )
    assert spelling == str(pattern.rule)
    assert theirs.to_numpy().tolist() == ours.to_numpy().tolist(), spelling


# Golly 3.3 has neither HROT nor History for other rules, and orders a hexagonal MAP two ways.
GOLLY_FAMILIES = sorted(set(FAMILIES) - {"hrot", "history", "small-map", "table"})


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("family", GOLLY_FAMILIES)
def test_rules_on_the_plane(family, seed, random, tmp_path):
    assert_golly_agrees(
        soup(random, FAMILIES[family](random), 40, 30), int(random.integers(20, 60)), tmp_path
    )


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("family", ["totalistic", "map", "b0", "generations"])
def test_grids(family, grid, random, tmp_path):
    width, height = random.integers(8, 70, 2)
    rule = on_grid(FAMILIES[family](random), grid.format(w=width, h=height))
    assert_golly_agrees(soup(random, rule), int(random.integers(20, 60)), tmp_path)


@pytest.mark.parametrize("reach", [2, 6, 11, 20])
@pytest.mark.parametrize("grid", ["", ":T90,70", ":P70,81"])
def test_larger_than_life(reach, grid, random, tmp_path):
    assert_golly_agrees(
        soup(random, larger(random, reach, random.choice([0, 4])) + grid, 60, 60), 12, tmp_path
    )


def test_life_history(random, tmp_path):
    assert_golly_agrees(soup(random, "LifeHistory", 80, 80), 30, tmp_path)


SYMMETRIES = {
    "Moore": "none rotate4 rotate8 reflect_horizontal rotate4reflect rotate8reflect permute",
    "vonNeumann": "none rotate4 reflect_horizontal rotate4reflect permute",
    "hexagonal": "none rotate2 rotate3 rotate6 rotate6reflect permute",
    "oneDimensional": "none reflect permute",
}


@pytest.mark.parametrize(
    ("neighborhood", "symmetry"), [(n, s) for n, names in SYMMETRIES.items() for s in names.split()]
)
def test_tables(neighborhood, symmetry, random, tmp_path):
    (tmp_path / "Sample.rule").write_text(table_text(random, neighborhood, symmetry, transitions=6))
    assert_golly_agrees(
        soup(random, Rule("Sample", folder=tmp_path), 40, 40), 3, tmp_path, rules=tmp_path
    )


@pytest.mark.parametrize(
    ("extension", "rule"),
    [
        ("mc", "B36/S23"),
        ("mc", "345/2/4"),
        ("mc", "B3/S23:P50,41"),
        ("mc.gz", "B3/S23"),
        ("cells", "B3/S23"),
        ("lif", "B36/S23"),
        ("lif", "B3/S23:P50,41"),
        ("rle.gz", "B03/S23"),
    ],
)
def test_golly_reads_what_we_write(extension, rule, random, tmp_path):
    pattern = soup(random, rule, 50, 41).with_notes(
        name="Sample", author="Anon", comments=["Some words.", ""]
    )
    pattern = pattern if extension in ("cells", "lif") else pattern.advance(3)
    assert_golly_agrees(pattern, 20, tmp_path, extension)


def test_the_collection_is_there():
    assert len(COLLECTION) > 300


@pytest.mark.parametrize("name", COLLECTION)
def test_the_collection(name, monkeypatch):
    monkeypatch.setenv("LIFELOOM_RULES", str(GOLLY / "Rules"))
    path = GOLLY / "Patterns" / name
    try:
        pattern = lifeloom.load(path)
    except lifeloom.LifeloomError as error:
        if re.search("unknown rule '(JvN29|Nobili32|Hutton32)", str(error)):
            pytest.skip("one of Golly's built-in von Neumann automata")
        raise
    is_wide = larger_family.is_spelling(pattern.rule.transition.name)
    steps = 4 if pattern.rule.transition.reach > 50 else 64
    algorithms = ["Larger than Life"] if is_wide else ["HashLife", *ALGORITHMS]
    output = bgolly(
        path,
        pattern.generation + steps,
        algorithms,
        "-i",
        steps if pattern.rule.grid.is_infinite_plane else 1,
    )
    assert output
    populations = [
        int(count.replace(",", ""))
        for count in re.findall(r"^[\d,]+: ([\d,]+)$", output, re.MULTILINE)
    ]
    assert (pattern.population, pattern.advance(steps).population) == (
        populations[0],
        populations[-1],
    )
