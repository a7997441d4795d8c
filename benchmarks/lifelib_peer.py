"""Times python-lifelib, in the environment that race.py made for it: lifelib_peer.py FILE WORK

WORK is an expression in `a`, the pattern. Each try has a new tree, since lifelib remembers answers.
"""

import sys
import time

import lifelib

session, seconds = lifelib.load_rules("b3s23"), []
for _ in range(5):
    names = {"a": session.lifetree(n_layers=1, memory=4000).load(sys.argv[1])}
    work, started = compile(sys.argv[2], "work", "eval"), time.perf_counter()
    eval(work, names)
    seconds.append(time.perf_counter() - started)
print(min(seconds))
