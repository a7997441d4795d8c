"""Debian's Chromium, and a page of the app that is judged by the pixels of its canvas."""

import shutil
import time

import pytest
from serving import PATIENCE

READ_PIXELS = """(canvas, points) => {
  const pen = canvas.getContext("2d");
  const all = pen.getImageData(0, 0, canvas.width, canvas.height).data;
  const at = ([x, y]) => 4 * (Math.round(y * devicePixelRatio) * canvas.width
                              + Math.round(x * devicePixelRatio));
  return points.map((point) => [...all.subarray(at(point), at(point) + 3)]);
}"""


def eventually(read, expected=True, seconds=30):
    deadline = time.monotonic() + seconds
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert found == expected


class Browser:
    """Its pages may reach only the test's own servers, and may log no errors."""

    def __init__(self, playwright):
        if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
            pytest.skip("Chromium is not installed")
        self.chromium = playwright.chromium.launch(executable_path=path)
        self.faults = []

    def new_page(self, width=1200, height=800, **options):
        options = {"color_scheme": "dark", **options}
        context = self.chromium.new_context(viewport={"width": width, "height": height}, **options)
        context.set_default_timeout(1000 * PATIENCE)
        context.route(
            lambda url: url.startswith("http") and not url.startswith("http://127.0.0.1:"),
            lambda route: (self.faults.append(route.request.url), route.abort()),
        )
        page = context.new_page()
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", lambda note: "Security Policy" in note.text and self.faults.append(note))
        return page

    def finish(self):
        for context in self.chromium.contexts:
            context.close()
        faults, self.faults = self.faults, []
        assert faults == []


class Viewer:
    """Cells are 32 pixels wide, with (0, 0) in the middle, once `show` has been called."""

    SIZE = 32

    def __init__(self, page, scope=None):
        self.page, self.scope = page, scope or page
        self.canvas = self.scope.get_by_role("application")
        self.scope.locator(".graph path[d]").first.wait_for(state="attached")

    def button(self, name):
        return self.scope.get_by_role("button", name=name, exact=True)

    def click(self, *names):
        for name in names:
            self.button(name).click()

    def keys(self, names):
        for name in names.split():
            self.page.keyboard.press(name)

    def point(self, x, y):
        box = self.canvas.bounding_box()
        return box["x"] + box["width"] / 2 + x * self.SIZE, box["y"] + box[
            "height"
        ] / 2 + y * self.SIZE

    def drag(self, first, last=None):
        self.page.mouse.move(*self.point(*first))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(*(last or first)), steps=2)
        self.page.mouse.up()

    def colours(self, cells, offset=(0, 0)):
        box = self.canvas.bounding_box()
        points = [self.point(x + offset[0], y + offset[1]) for x, y in cells]
        return self.canvas.evaluate(READ_PIXELS, [[x - box["x"], y - box["y"]] for x, y in points])

    def cells(self, reach=5):
        cells = [(x, y) for x in range(-reach, reach + 1) for y in range(-reach, reach + 1)]
        return {
            cell for cell, rgb in zip(cells, self.colours(cells), strict=True) if min(rgb) > 150
        }

    def shows(self, cells):
        eventually(self.cells, set(cells.cells() if hasattr(cells, "cells") else cells))

    def generation(self):
        return self.scope.get_by_label("Generation; type").input_value()

    def says(self, text):
        self.scope.get_by_text(text).first.wait_for()
