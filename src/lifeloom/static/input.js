// Turns pointers, the wheel, keys, pastes and drops into commands.

/** @import { App } from "./app.js" */

const DOUBLINGS_A_WHEEL_PIXEL = 1 / 320;
const DOUBLINGS_A_PINCH_PIXEL = 1 / 70; // a trackpad's pinch is a wheel with Ctrl held
const PIXELS_A_WHEEL_UNIT = [1, 32, 400];
const CONTROL_KEYS = /^(shift\+)?(up|down|left|right)$/;

/** @param {App} app */
export function listenToPointers({ remote, canvas, place }) {
  /** @type {Map<number, {x: number, y: number}>} */
  const down = new Map();
  let isPinching = false;
  /** @param {MouseEvent} event */
  const pointOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const pinch = () => {
    const [a, b = a] = down.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) };
  };

  canvas.onpointerdown = (event) => {
    event.preventDefault();
    canvas.focus({ preventScroll: true });
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pointOf(event));
    isPinching = down.size > 1;
    if (isPinching) remote.send("cancel");
    else remote.send("press", { ...pointOf(event), pans: event.button > 0 || event.shiftKey });
  };
  canvas.onpointermove = (event) => {
    if (!isPinching) {
      if (down.has(event.pointerId)) down.set(event.pointerId, pointOf(event));
      remote.send("point_at", pointOf(event));
    } else if (down.has(event.pointerId)) {
      const before = pinch();
      down.set(event.pointerId, pointOf(event));
      const { x, y, span } = pinch();
      remote.send("pan", { across: x - before.x, down: y - before.y });
      if (span && before.span) {
        remote.send("zoom", { by: Math.log2(span / before.span), x, y, smoothly: false });
      }
    }
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    down.delete(event.pointerId);
    isPinching &&= down.size > 0;
    remote.send("release");
  };
  // A finger leaves as it lifts, and its cell's explanation should stay.
  canvas.onpointerleave = (event) => event.pointerType !== "touch" && remote.send("leave");
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.addEventListener(
    "wheel",
    (event) => {
      // Inside another page, the wheel is that page's until the viewer has been clicked.
      const isOurs = place === "page" || (canvas.matches(":focus") && document.hasFocus());
      if (!isOurs && !event.ctrlKey) return;
      event.preventDefault();
      const pixels = event.deltaY * PIXELS_A_WHEEL_UNIT[event.deltaMode];
      const by = -pixels * (event.ctrlKey ? DOUBLINGS_A_PINCH_PIXEL : DOUBLINGS_A_WHEEL_PIXEL);
      remote.send("zoom", { by: Math.max(Math.min(by, 2), -2), ...pointOf(event) });
    },
    { passive: false },
  );
}

/** As player/keys.py spells it. @param {KeyboardEvent} event */
function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const plain = key === " " ? "space" : key.toLowerCase().replace("arrow", "");
  const control = ctrlKey || metaKey;
  const shift = shiftKey && (control || key.startsWith("Arrow"));
  return `${control ? "ctrl+" : ""}${shift ? "shift+" : ""}${plain}`;
}

/** @param {Event} event */
const targetOf = (event) => /** @type {HTMLElement} */ (event.composedPath()[0]);

/** @param {Event} event */
const isTyping = (event) =>
  targetOf(event).matches?.("input:not([type=range], [type=checkbox]), textarea, select");

/** @param {App} app */
export function listenToKeys(app) {
  const { remote, host, place } = app;
  const surface = /** @type {HTMLElement} */ (place === "notebook" ? host : document.body);
  let known = new Set();
  remote.on("welcome", ({ keys }) => {
    known = new Set(
      Object.values(keys).flatMap((group) => group.flatMap((/** @type {any} */ key) => key[0])),
    );
  });
  surface.addEventListener("keydown", (event) => {
    const [name, target] = [nameOf(event), targetOf(event)];
    if (target.closest("dialog") || event.altKey) return;
    if (name === "escape" && app.closePanel()) return;
    const isForControl =
      (["space", "enter"].includes(name) && target.matches("button, a, [type=checkbox]")) ||
      (CONTROL_KEYS.test(name) && target.matches("[type=range]")) ||
      (name === "ctrl+c" && `${getSelection()}` !== "");
    // Left alone, Ctrl+V becomes a paste event, which has the clipboard's text.
    if (isTyping(event) || isForControl || name === "ctrl+v" || !known.has(name)) return;
    event.preventDefault();
    event.stopPropagation();
    remote.send("key", { name });
  });
  // After a click the keys go back to the cells, so that Space does not press the button again.
  app.root.addEventListener("click", (event) => {
    const isByPointer = event.detail > 0 && !isTyping(event);
    const isPressed = targetOf(event).closest("button, [type=checkbox]")?.matches(":focus");
    if (isByPointer && isPressed) app.canvas.focus({ preventScroll: true });
  });
  surface.addEventListener("paste", (event) => {
    if (isTyping(event)) return;
    event.preventDefault();
    event.stopPropagation();
    const [file] = event.clipboardData?.files ?? [];
    if (file) app.open(file);
    else app.paste(event.clipboardData?.getData("text/plain") ?? "");
  });
  surface.addEventListener("dragover", (event) => {
    event.preventDefault();
    app.root.classList.add("dropping");
  });
  surface.addEventListener("dragleave", () => app.root.classList.remove("dropping"));
  surface.addEventListener("drop", (event) => {
    event.preventDefault();
    app.root.classList.remove("dropping");
    const [file] = event.dataTransfer?.files ?? [];
    if (file) app.open(file);
    else app.paste(event.dataTransfer?.getData("text/plain") ?? "");
  });
}
