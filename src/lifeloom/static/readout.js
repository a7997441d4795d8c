// The card that names the pattern and counts its generations and cells, and a cell's explanation.

import { box, make, offer } from "./dom.js";

/** @import { App } from "./app.js" */

/** @param {App} app */
function graph({ remote }) {
  const [svg, area, line] = ["svg", "path", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.append(area, line);
  for (const [name, value] of Object.entries({
    viewBox: "0 -6 100 112",
    preserveAspectRatio: "none",
    role: "img",
    class: "graph",
  })) {
    svg.setAttribute(name, value);
  }
  remote.watch("graph", ({ graph: { heights, low, high } }) => {
    /** @type {number[]} */
    const all = heights.length > 1 ? heights : [50, 50];
    const points = all.map((height, n) => `${(100 * n) / (all.length - 1)} ${100 - height}`);
    line.setAttribute("d", `M${points.join("L")}`);
    area.setAttribute("d", `M0 106L${points.join("L")}V106`);
    svg.setAttribute("aria-label", `Population graph, from ${low} to ${high}`);
  });
  return svg;
}

/** @param {App} app */
export function readout(app) {
  const { remote } = app;
  const [name, rule] = [make("h1", {}, "Lifeloom"), make("span", { className: "rule" })];
  const generation = make("input", {
    "aria-label": "Generation; type one to go to it",
    title: "Type a generation, such as 1000, 1e6 or 2^40",
    enterKeyHint: "go",
    autocomplete: "off",
    spellcheck: false,
  });
  const population = make("span", { className: "figure" });
  const showGeneration = () => {
    offer(generation, remote.status.generation);
    generation.style.width = `${Math.max(generation.value.length, 7) + 1}ch`;
  };
  generation.onfocus = () => generation.select();
  generation.onblur = showGeneration;
  generation.onkeydown = ({ key }) => {
    if (key === "Enter") remote.send("go_to", { generation: generation.value });
    if (key === "Enter" || key === "Escape") setTimeout(() => app.canvas.focus());
  };
  remote.on("generation", () => generation.focus());
  remote.watch("generation", showGeneration);
  remote.watch("population", (status) => {
    population.textContent = status.population;
  });
  remote.watch("name rule board rule_class", (status) => {
    name.textContent = name.title = status.name || "Lifeloom";
    const spelling = status.rule + status.board.spelling;
    rule.textContent = rule.title = [spelling, status.rule_class].filter(Boolean).join(" · ");
  });
  const figures = box(
    "figures",
    make("label", {}, make("small", {}, "Generation"), generation),
    make("div", { className: "population" }, make("small", {}, "Population"), population),
  );
  const card = box("readout card", box("heading", name, rule), figures, graph(app));
  remote.watch("busy", ({ busy }) => {
    card.ariaBusy = `${busy}`;
  });
  return card;
}

/** @param {App} app */
export function explanation({ remote, canvas, root }) {
  const tip = make("div", { className: "reason", hidden: true, role: "status" });
  remote.watch("reason", ({ reason }) => {
    tip.hidden = !reason;
    if (!reason) return;
    tip.textContent = reason.text;
    // Beside its cell for someone who is studying, and out of the way of someone who is drawing.
    const dock = root.querySelector(".dock");
    if (reason.asked) canvas.after(tip);
    else dock?.prepend(tip);
    const shift = canvas.getBoundingClientRect().top - root.getBoundingClientRect().top;
    const half = tip.offsetWidth / 2 + 4;
    tip.style.left = `${Math.min(Math.max(reason.x, half), canvas.clientWidth - half)}px`;
    tip.style.top = `${Math.max(reason.y + shift, 44)}px`;
  });
  return tip;
}
