"""The saver's share of a core, and its memory, at 1920x1080: python benchmarks/saver.py [MINUTES]

It needs Xvfb.
"""

import os
import subprocess
import sys
import tempfile
import time

import psutil

REPORTS = 12


def watch(process, seconds):
    time.sleep(10)  # for starting
    for report in range(1, REPORTS + 1):
        before, began = sum(process.cpu_times()[:2]), time.monotonic()
        time.sleep(seconds / REPORTS)
        share = (sum(process.cpu_times()[:2]) - before) / (time.monotonic() - began)
        megabytes = process.memory_info().rss / 2**20
        minutes = report * seconds / REPORTS / 60
        print(f"{minutes:5.1f} min {share:7.1%} {megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(screen, stdout=subprocess.PIPE) as x,
    ):
        env = os.environ | {"DISPLAY": f":{int(x.stdout.readline())}"}
        env |= {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        saver = psutil.Popen([sys.executable, "-m", "lifeloom", "saver"], env=env)
        try:
            watch(saver, 60 * float(sys.argv[1] if sys.argv[1:] else 60))
        finally:
            saver.terminate()
            saver.wait()
            x.terminate()
