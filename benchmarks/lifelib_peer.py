"""Times python-lifelib for features.py, in its own environment: lifelib_peer.py FILE.mc WORK

WORK is an expression in `a`, the pattern, and `b`, the same moved. Each try has a new tree, since
lifelib remembers its answers.
"""

import sys
import time

import lifelib

session, seconds = lifelib.load_rules("b3s23"), []
for _ in range(3):
    a = session.lifetree(n_layers=-1 if "apg" in sys.argv[2] else 1, memory=4000).load(sys.argv[1])
    names, work = {"a": a, "b": a(37, 11)}, compile(sys.argv[2], "work", "eval")
    started = time.perf_counter()
    eval(work, names)
    seconds.append(time.perf_counter() - started)
print(min(seconds))
