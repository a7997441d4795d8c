"""The default budget respects the limits that the process runs under."""

import multiprocessing
import subprocess
import sys

import pytest
from samples import soup

from lifeloom.native import resources


@pytest.mark.parametrize(
    "files",
    [
        {
            "memory.max": "3000",
            "memory.current": "1500",
            "memory.stat": "anon 9\ninactive_file 500",
            "cpu.max": "50000 100000",
        },
        {
            "memory.limit_in_bytes": "3000",
            "memory.usage_in_bytes": "1000",
            "cpu.cfs_quota_us": "1",
            "cpu.cfs_period_us": "1",
        },
    ],
)
def test_container_limits(files, tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/memory.max").write_text("max\n")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(resources, "_cgroups", lambda: [tmp_path / "inner", tmp_path])
    monkeypatch.setattr(resources, "_memory_limits", resources._memory_limits.__wrapped__)
    assert resources.available_memory() == 2000
    assert resources.available_cores.__wrapped__() == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced RLIMIT_AS")
def test_hashlife_lives_within_an_rlimit():
    script = """
import resource, numpy, psutil, lifeloom
cells = numpy.random.default_rng(0).integers(0, 2, (1024, 1024))
soup = lifeloom.Pattern.from_numpy(cells, "B3678/S34678")
expected = soup.advance(2500, engine="tiles").population
soup.advance(100, engine="hashlife", memory=1).population
limit = psutil.Process().memory_info().vms + (100 << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
print(soup.advance(2500, engine="hashlife").population == expected)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert done.stdout == "True\n", done.stderr


def advanced(pattern):
    return pattern.advance(300, engine="tiles", threads=2)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))
)
def test_worker_processes(method, random):
    pattern = soup(random, width=600, height=600)
    expected = advanced(pattern)  # so that this process has threads when it forks
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(advanced, [pattern]).get(120) == expected
