"""Fuzz one reader with atheris: python tools/fuzz.py rle -max_total_time=600

The names are those in tests/fuzzing.py, and further options are libFuzzer's. Compiled code runs
with its array bounds checked. What it finds is kept in a temporary folder, which it names.
"""

import logging
import os
import sys
import tempfile
from pathlib import Path

import atheris

ROOT, HOME = Path(__file__).parent.parent, Path(tempfile.gettempdir()) / "lifeloom-fuzz"
os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(HOME / "compiled")}
os.environ["XDG_DATA_HOME"] = str(HOME / "data")
sys.path.insert(0, str(ROOT / "tests"))

# Numba cannot compile instrumented functions.
HAS_COMPILED_CODE = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
    for path in (ROOT / "src").rglob("*.py")
    if "\n@compiled" in path.read_text() or "\n@helper" in path.read_text()
]

with atheris.instrument_imports(include=["lifeloom"], exclude=HAS_COMPILED_CODE):
    import fuzzing

    from lifeloom import limits

if __name__ == "__main__":
    name, *options = sys.argv[1:]
    logging.disable()
    limits.FLAT_LEAVES = 1 << 12  # or nearly all the time goes on long runs that are quite legal
    (corpus := HOME / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(fuzzing.TARGETS[name][1]):
        (corpus / f"seed-{number}").write_bytes(seed)
        fuzzing.attempt(name)(seed)  # compiles, before the time limit applies
    usual = ["-timeout=60", "-rss_limit_mb=3000", "-max_len=1000", f"-artifact_prefix={corpus}-"]
    atheris.Setup([sys.argv[0], str(corpus), *usual, *options], fuzzing.attempt(name))
    atheris.Fuzz()
