// The applet's controls and view. picture/applet.py joins this and its imports into one file.

import { Board } from "./applet-board.js";
import { box, iconButton, make, slider } from "./dom.js";
import { Screen } from "./draw.js";
import { icon } from "./icons.js";

const [SMALLEST_CELL, LARGEST_CELL, LARGEST_FITTED_CELL] = [1 / 64, 128, 24];
const MILLISECONDS_OF_STEPS = 10; // in a frame
const DRAG_PIXELS = 5;

/** @param {string} text base64 of zlib */
async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

const facts = JSON.parse(document.getElementById("facts")?.textContent ?? "");
const [kernel, cells, border, palettes] = await Promise.all(
  [facts.kernel, facts.cells, facts.border, facts.palettes].map(unpack),
);
const edges = new Int32Array(border);
for (let at = 4; at < edges.length; at++) edges[at] += edges[at - 4];
const board = new Board(facts, await WebAssembly.compile(kernel), edges);

const canvas = make("canvas", { tabIndex: 0, role: "application", "aria-label": "The cells" });
const display = new Screen(canvas);
const [lean, drop] = facts.hexagonal ? [-0.5, Math.sqrt(3) / 2] : [0, 1];
const view = { x: 0, y: 0, size: 1 }; // the cell in the middle, and its pixels
const clock = { isRunning: false, rate: facts.rate, due: 0, isStale: false };
const [counter, warning] = [
  make("output"),
  make("p", { className: "warning card", role: "alert" }),
];

/** The cell, with its fractions, at a pixel. @param {number} across @param {number} down */
function cellAt(across, down) {
  const rows = (down - canvas.clientHeight / 2) / view.size / drop;
  return [view.x + (across - canvas.clientWidth / 2) / view.size - rows * lean, view.y + rows];
}

function paint() {
  const side = 2 ** Math.max(Math.ceil(-Math.log2(view.size)), 0); // of a block, in cells
  const [x, y] = cellAt(0, 0).map((at) => side * (Math.floor(at / side) - 1));
  const [right, bottom] = cellAt(canvas.clientWidth, canvas.clientHeight);
  const [columns, rows] = [right - x, bottom - y].map((span) => Math.ceil(span / side) + 1);
  const [values, gain] = [new Uint8ClampedArray(columns * rows), Math.ceil(400 / side ** 2)];
  board.eachWord({ x, y, width: columns * side, height: rows * side }, (left, row, bits) => {
    for (let rest = bits; rest; rest &= rest - 1) {
      const column = left + 31 - Math.clz32(rest & -rest);
      const at = Math.floor((row - y) / side) * columns + Math.floor((column - x) / side);
      values[at] += side > 1 ? gain : board.get(column, row);
    }
  });
  const [across, down] = [(x - view.x) * view.size, (y - view.y) * view.size];
  display.draw({
    corner: [canvas.clientWidth / 2 + across + down * lean, canvas.clientHeight / 2 + down * drop],
    size: view.size * side,
    hexagonal: facts.hexagonal,
    palette: new Uint8Array(palettes, side > 1 ? 768 : 0, 768),
    layers: { cells: { column: 0, row: 0, columns, rows, values: new Uint8Array(values.buffer) } },
    boxes: facts.bounded ? { board: [-x, -y, facts.width, facts.height].map((n) => n / side) } : {},
    labels: [],
  });
  counter.value = `Generation ${board.generation.toLocaleString("en")}`;
}

function refresh() {
  if (clock.isStale) return;
  clock.isStale = true;
  requestAnimationFrame((now) => {
    const until = performance.now() + MILLISECONDS_OF_STEPS;
    const before = board.generation;
    clock.due = Math.max(clock.due, now - 50);
    for (
      ;
      clock.isRunning && clock.due <= now && performance.now() < until;
      clock.due += 1000 / clock.rate
    ) {
      allow(board.step());
    }
    if (!clock.isRunning || board.generation !== before) paint();
    clock.isStale = false;
    if (clock.isRunning) refresh();
  });
}

/** @param {boolean} isRunning */
function setRunning(isRunning) {
  Object.assign(clock, { isRunning, due: performance.now() });
  run.replaceChildren(icon(isRunning ? "pause" : "play"));
  run.title = run.ariaLabel = isRunning ? "Pause" : "Run";
  refresh();
}

/** @param {boolean} hasRoom */
function allow(hasRoom) {
  warning.hidden = hasRoom;
  if (hasRoom) return;
  const side = Math.sqrt(facts.mostCells).toLocaleString("en");
  warning.textContent = `Stopped: the pattern has outgrown this applet's ${side} × ${side} cells.`;
  setRunning(false);
}

function stepOnce() {
  setRunning(false);
  allow(board.step());
}

function reset() {
  board.load(new Uint32Array(cells), BigInt(facts.generation));
  allow(true);
  setRunning(false);
}

function fit() {
  const { x, y, width, height } = (!facts.bounded && board.bounds()) || board.area;
  const sizes = [canvas.clientWidth / (width - height * lean), canvas.clientHeight / height / drop];
  const size = Math.max(Math.min(0.66 * Math.min(...sizes), LARGEST_FITTED_CELL), SMALLEST_CELL);
  Object.assign(view, { x: x + width / 2, y: y + height / 2, size });
  paint();
}

/** Brings the cell at one pixel to another, zooming. @param {number[]} from @param {number[]} to */
function move(from, to, factor = 1) {
  const [x, y] = cellAt(from[0], from[1]);
  view.size = Math.min(Math.max(view.size * factor, SMALLEST_CELL), LARGEST_CELL);
  const [nowX, nowY] = cellAt(to[0], to[1]);
  Object.assign(view, { x: view.x + x - nowX, y: view.y + y - nowY });
  paint();
}

const middle = () => [canvas.clientWidth / 2, canvas.clientHeight / 2];
/** @param {number} factor */
const zoom = (factor) => () => move(middle(), middle(), factor);
/** @param {number} dx @param {number} dy */
const pan = (dx, dy) => () => move([60 * dx, 60 * dy], [0, 0]);

/** @type {Map<number, number[]>} */
const fingers = new Map();
let travelled = 0;
function grip() {
  const [a, b = a] = fingers.values();
  return { at: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], span: Math.hypot(a[0] - b[0], a[1] - b[1]) };
}
canvas.addEventListener("pointerdown", ({ pointerId, clientX, clientY, button }) => {
  canvas.setPointerCapture(pointerId);
  fingers.set(pointerId, [clientX, clientY]);
  travelled = fingers.size > 1 || button ? Infinity : 0;
});
canvas.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
  if (!fingers.has(pointerId)) return;
  const before = grip();
  fingers.set(pointerId, [clientX, clientY]);
  const { at, span } = grip();
  travelled += Math.hypot(at[0] - before.at[0], at[1] - before.at[1]);
  if (travelled > DRAG_PIXELS) move(before.at, at, span && before.span ? span / before.span : 1);
});
canvas.addEventListener("pointercancel", ({ pointerId }) => fingers.delete(pointerId));
canvas.addEventListener("pointerup", ({ pointerId, clientX, clientY }) => {
  if (!fingers.delete(pointerId) || travelled > DRAG_PIXELS || view.size < 1) return;
  const [x, y] = cellAt(clientX, clientY);
  const row = Math.floor(y);
  allow(board.toggle(Math.floor(x + (y - row - 0.5) * lean), row));
  paint();
});
canvas.addEventListener(
  "wheel",
  (event) => {
    if (window !== window.top && !document.hasFocus() && !event.ctrlKey) return;
    event.preventDefault();
    const point = [event.clientX, event.clientY];
    move(point, point, 2 ** (-event.deltaY / (event.deltaMode ? 10 : event.ctrlKey ? 70 : 320)));
  },
  { passive: false },
);
canvas.addEventListener("keydown", (event) => {
  /** @type {Record<string, () => void>} */
  const actions = {
    ...{ " ": () => setRunning(!clock.isRunning), n: stepOnce, 0: reset, f: fit },
    ...{ "+": zoom(Math.SQRT2), "=": zoom(Math.SQRT2), "-": zoom(Math.SQRT1_2) },
    ...{ arrowup: pan(0, -1), arrowdown: pan(0, 1), arrowleft: pan(-1, 0), arrowright: pan(1, 0) },
  };
  const action = !event.ctrlKey && !event.metaKey && actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});

const run = iconButton("play", "Run", () => setRunning(!clock.isRunning));
const speed = slider(
  { min: 0, max: 12, step: 0.5, value: Math.log2(clock.rate), "aria-label": "Speed" },
  (power) => {
    Object.assign(clock, { rate: 2 ** power, due: performance.now() });
  },
);
run.classList.add("run");
const controls = box(
  "controls card",
  iconButton("reset", "Reset", reset),
  run,
  iconButton("forward", "Step forward", stepOnce),
  speed.element,
  iconButton("minus", "Zoom out", zoom(0.5)),
  iconButton("plus", "Zoom in", zoom(2)),
  iconButton("fit", "Fit", fit),
);
counter.ariaLive = "off";
const title = box("title card", make("b", {}, facts.name || facts.rule), counter);
const root = make("main", { className: "app" }, canvas, title, warning, controls);
document.body.append(root);
display.hasGrid = facts.grid;
reset();
fit();
view.size = facts.cellSize ?? view.size;
root.style.colorScheme = display.isDark() ? "dark" : "light";
new ResizeObserver(paint).observe(canvas);
setRunning(!matchMedia("(prefers-reduced-motion: reduce)").matches);
