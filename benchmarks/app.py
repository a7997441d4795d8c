"""Time the app through a real server: python benchmarks/app.py

It needs the test extra, Chromium, and Golly's pattern collection.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

import lifeloom

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from serving import Client, Server

SCREEN, SECONDS = (1920, 1080), 5
METAPIXELS = next(Path("/usr/share/golly/Patterns").rglob("metapixel-galaxy.mc*"))
SIXTY_A_SECOND, THIRTY_A_SECOND = 6, 5  # speeds


def frame_rate(client, seconds=SECONDS):
    """Counts only the frames that show a new generation."""
    seen, until = set(), time.perf_counter() + seconds
    while time.perf_counter() < until:
        client.expect("frame")
        seen.add(client.status["generation"])
    return len(seen) / seconds


def soup(client, side, edges="wrap"):
    client.send("set_board", edges="wrap", width=side, height=side)
    client.send("fill", density=0.4, seed="1")
    client.send("set_board", edges=edges, width=side, height=side)


def metapixels(client):
    client.send("open", METAPIXELS.read_bytes(), name="metapixels")
    while client.status.get("name") == "The loom" or "name" not in client.status:
        client.expect("frame")


def time_frames(server):
    scenes = {
        "2048x2048 soup on a torus": (lambda client: soup(client, 2048), 0, 0),
        "the same, a cell a pixel": (lambda client: soup(client, 2048), 1.53, 0),
        "2048x2048 soup on the plane": (lambda client: soup(client, 2048, "none"), 0, 0),
        "8192x8192 soup on a torus": (lambda client: soup(client, 8192), 0, 0),
        "metapixel-galaxy": (metapixels, 0, 0),
        "the same, filling the screen": (metapixels, 1.4, 0),
        "the same, in steps of 512": (metapixels, 0, 9),
    }
    for name, (prepare, zoom, power) in scenes.items():
        with Client(server, SCREEN, "embedded") as client:
            prepare(client)
            client.send("fit")
            client.send("set_speed", speed=SIXTY_A_SECOND + power)
            client.send("run")
            frame_rate(client, 1)
            client.send("zoom", by=zoom)
            frame_rate(client, 1)
            print(f"{name:<36}{frame_rate(client):6.1f} frames a second", flush=True)


# Resolves with the milliseconds from the next press until a frame in which its pixel has changed.
WATCH = """([x, y]) => { window.drawn = new Promise((resolve) => {
  const canvas = document.getElementById("lifeloom").shadowRoot.querySelector("canvas");
  const read = () => `${canvas.getContext("2d").getImageData(x, y, 1, 1).data}`;
  const before = read();
  canvas.addEventListener("pointerdown", ({ timeStamp }) => {
    const look = () => read() === before
      ? setTimeout(look, 2) : resolve(performance.now() - timeStamp);
    look();
  }, { once: true });
})}"""


def time_drawing(server, folder):
    """The step is 2^40 generations of a rule that never settles, so it never ends."""
    cells = np.random.default_rng(1).random((2048, 2048)) < 0.4
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, rule in ("the plane", "B34/S34"), ("a torus", "B34/S34:T2048,2048"):
            pattern = lifeloom.Pattern.from_numpy(cells, rule).with_notes(name=name)
            pattern.save(folder / "pattern.mc")
            page = browser.new_page(viewport=dict(zip(("width", "height"), SCREEN, strict=True)))
            page.goto(server.url)
            page.wait_for_selector(".graph path[d]")
            page.get_by_role("button", name="Share").click()
            with page.expect_file_chooser() as chooser:
                page.get_by_role("button", name="Choose a file").click()
            chooser.value.set_files(folder / "pattern.mc")
            page.get_by_role("heading", name=name).wait_for()
            for key in ["Escape", *"]" * 41, "a", "Escape"]:
                page.keyboard.press(key)
            waits = []
            for index in range(20):
                page.keyboard.press("r")
                page.wait_for_selector(".readout[aria-busy=true]")
                page.evaluate(WATCH, spot := [480 + 48 * index, 300])
                page.mouse.click(*spot)
                waits.append(page.wait_for_function("window.drawn").json_value())
                page.wait_for_selector(".readout[aria-busy=false]")
            median, worst = statistics.median(waits), max(waits)
            print(
                f"{'a cell drawn on ' + name:<36}{median:6.1f} ms, at worst {worst:.1f}", flush=True
            )
            page.close()


def time_visitors(server, count, has_hog):
    names = "Gosper glider gun", "pulsar", "R-pentomino", "copperhead", "acorn"
    clients = [Client(server, SCREEN) for _ in range(count + has_hog)]
    for index, client in enumerate(clients):
        client.send("open_entry", name=names[index % len(names)])
        client.send("set_speed", speed=THIRTY_A_SECOND)
    if has_hog:
        soup(clients[-1], 4096)
        clients[-1].send("set_speed", speed=SIXTY_A_SECOND + 4)
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(lambda client: frame_rate(client, 4), clients))
        rates = list(pool.map(frame_rate, clients))[:count]
    family = psutil.Process(server.process.pid).children(recursive=True)
    memory = statistics.median(each.memory_full_info().uss for each in family) / 2**20
    title = f"{count} visitors" + " and a heavy one" * has_hog
    print(f"{title:<36}{min(rates):6.1f} frames a second for the slowest; {memory:.0f} MB each")
    for client in clients:
        client.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["XDG_DATA_HOME"] = temporary
        with Server("--no-browser") as local:
            time_frames(local)
            time_drawing(local, Path(temporary))
        for hog in False, True:
            with Server("serve") as hosted:
                time_visitors(hosted, 30, hog)
