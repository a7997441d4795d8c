// The toolbar, and the bar of actions that a selection or a stamp brings up.

import { box, button, field, iconButton, make, press, slider } from "./dom.js";
import { icon } from "./icons.js";

/** @import { App } from "./app.js" */

const TOOLS = {
  draw: ["Draw", "D"],
  erase: ["Erase", "E"],
  select: ["Select", "S"],
  pan: ["Pan", "P"],
};
const SLIDER_SPEEDS = 26; // the ] key goes on from there

/** @param {App} app */
function transport({ remote }) {
  const run = iconButton("play", "Run", remote.sender("toggle_running"), "Space");
  const back = iconButton("back", "Step back", remote.sender("step", { count: -1 }), "B");
  run.classList.add("run");
  remote.watch("running", ({ running }) => {
    const label = running ? "Pause" : "Run";
    run.replaceChildren(icon(running ? "pause" : "play"));
    Object.assign(run, { ariaLabel: label, title: `${label} (Space)` });
  });
  remote.watch("can_step_back", (status) => {
    back.ariaDisabled = `${!status.can_step_back}`;
  });
  const speed = slider({ min: 0, max: SLIDER_SPEEDS, "aria-label": "Speed" }, (speed) =>
    remote.send("set_speed", { speed }),
  );
  const speedLabel = make("span", { "aria-hidden": "true" });
  remote.watch("speed", (status) => {
    speed.show(status.speed);
    speedLabel.textContent = speed.element.ariaValueText = status.speed_label;
  });
  return box(
    "group transport",
    iconButton("reset", "Reset", remote.sender("reset"), "0"),
    back,
    run,
    iconButton("forward", "Step forward", remote.sender("step"), "N"),
    box("speed", speedLabel, speed.element),
    iconButton("fit", "Fit", remote.sender("fit"), "F"),
  );
}

/** @param {App} app */
function tools({ remote }) {
  const buttons = Object.entries(TOOLS).map(([tool, [label, key]]) => {
    const element = iconButton(tool, label, remote.sender("set_tool", { tool }), key);
    remote.watch("tool", (status) => press(element, status.tool === tool));
    return element;
  });
  const undo = iconButton("undo", "Undo", remote.sender("undo"), "Ctrl+Z");
  const redo = iconButton("redo", "Redo", remote.sender("redo"), "Ctrl+Y");
  remote.watch("can_undo can_redo", (status) => {
    undo.ariaDisabled = `${!status.can_undo}`;
    redo.ariaDisabled = `${!status.can_redo}`;
  });
  const clear = iconButton("clear", "Clear", remote.sender("clear"), "C");
  return box("group tools", ...buttons, undo, redo, clear);
}

/** @param {App} app @param {HTMLElement} last the panels' buttons, or a link to the whole app */
export function toolbar(app, last) {
  const { remote } = app;
  const timeline = slider(
    { min: 0, max: 1, step: "any", className: "timeline", "aria-label": "Timeline" },
    (position) => remote.send("scrub", { position }),
  );
  remote.watch("position generation", (status) => {
    timeline.show(status.position);
    timeline.element.ariaValueText = `generation ${status.generation}`;
  });
  const groups = [transport(app), ...(app.place === "embed" ? [] : [tools(app)]), last];
  const properties = { className: "toolbar card", role: "group", "aria-label": "Toolbar" };
  return make("div", properties, timeline.element, box("groups", ...groups));
}

/** @param {App} app */
export function actionBar(app) {
  const { remote } = app;
  const size = make("span", { className: "caption" });
  const turns = box(
    "group",
    iconButton("rotate", "Rotate", remote.sender("turn", { way: "rotate" }), "Y"),
    iconButton("flip_x", "Flip left for right", remote.sender("turn", { way: "flip_x" }), "H"),
    iconButton("flip_y", "Flip top for bottom", remote.sender("turn", { way: "flip_y" }), "V"),
  );
  const selecting = box(
    "group",
    iconButton("copy", "Copy", remote.sender("copy"), "Ctrl+C"),
    iconButton("cut", "Cut", remote.sender("cut"), "Ctrl+X"),
    iconButton("clear", "Delete", remote.sender("delete"), "Delete"),
    button("Identify", remote.sender("identify"), "quiet"),
  );
  const choosing = box(
    "group",
    button("Select all", remote.sender("select_all"), "quiet"),
    button("Paste", () => app.pasteClipboard(), "quiet", "paste"),
  );
  const state = make("input", { type: "number", min: 1 });
  const swatch = make("i", { className: "swatch" });
  const pen = box("group pen", field("Draw state", state), swatch);
  state.oninput = () => state.value && remote.send("set_pen", { state: Math.round(+state.value) });
  const dismiss = iconButton("close", "Dismiss", remote.sender("dismiss"), "Escape");
  const bar = box("actions card", size, pen, turns, selecting, choosing, dismiss);
  bar.hidden = true;
  remote.watch("selection holding tool adding states pen theme", (status) => {
    const isBusy = status.selection || status.holding;
    const keys = "I K J L move · U on · O off · R run";
    size.textContent =
      status.selection || (status.holding ? "Click to place" : status.adding ? keys : "");
    size.hidden = dismiss.hidden = !size.textContent;
    turns.hidden = !isBusy;
    selecting.hidden = !status.selection;
    choosing.hidden = isBusy || status.tool !== "select";
    pen.hidden = isBusy || status.states < 3 || status.tool !== "draw";
    Object.assign(state, { max: status.states - 1, value: status.pen });
    swatch.style.background = app.screen.colour(status.theme === "states" ? status.pen : 255);
    bar.hidden = size.hidden && choosing.hidden && pen.hidden;
  });
  return bar;
}
