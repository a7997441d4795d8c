// The plane or a board, and filling it at random.

import { box, button, choice, field, make, note, offer, section, slider } from "./dom.js";

/** @import { App } from "./app.js" */

const EDGES = { none: "Infinite", wrap: "Wrapping", dead: "Walled" };
const USUAL_SIZE = [128, 80];

/** @param {App} app */
export function boardPanel({ remote }) {
  const [width, height] = USUAL_SIZE.map((value) =>
    make("input", { type: "number", value, required: true }),
  );
  /** @param {string} edges */
  const apply = (edges) => {
    if (edges === "none") remote.send("set_board", { edges });
    else if (width.reportValidity() && height.reportValidity()) {
      remote.send("set_board", { edges, width: width.valueAsNumber, height: height.valueAsNumber });
    }
  };
  const edges = choice("Edges", EDGES, apply);
  width.onchange = height.onchange = () => apply(remote.status.board.edges);
  remote.on("welcome", ({ sides: [min, max] }) => {
    for (const input of [width, height]) Object.assign(input, { min, max });
  });
  remote.watch("board", ({ board }) => {
    edges.show(board.edges);
    if (board.width) offer(width, board.width);
    if (board.height) offer(height, board.height);
  });

  const percent = make("span", { "aria-hidden": "true" }, "35%");
  const density = slider({ min: 1, max: 99, value: 35, "aria-label": "Density" }, (value) => {
    percent.textContent = `${value}%`;
  });
  const seed = make("input", { inputMode: "numeric", placeholder: "any", autocomplete: "off" });
  const fill = () =>
    width.reportValidity() &&
    height.reportValidity() &&
    remote.send("fill", {
      density: density.element.valueAsNumber / 100,
      seed: seed.value,
      width: width.valueAsNumber,
      height: height.valueAsNumber,
    });
  const last = note();
  remote.watch("seed selection board", (status) => {
    const whole =
      status.board.edges === "none"
        ? "A new soup of that width and height."
        : "A new soup over the board.";
    const words = status.selection ? "It fills the selection." : whole;
    last.textContent = `${words}${status.seed && ` The last seed was ${status.seed}.`}`;
  });
  const densityField = box("field", make("span", {}, "Density ", percent), density.element);
  return {
    content: [
      edges.element,
      box("row", field("Width", width), field("Height", height)),
      section(
        "Soup",
        box("row", densityField, field("Seed", seed)),
        box(
          "row",
          button("Random fill", fill, "primary", "dice"),
          button("Clear all", remote.sender("clear")),
        ),
        last,
      ),
    ],
  };
}
