// Overlays, the tour, and what is known of the pattern.

import { box, button, make, note, section, toggle } from "./dom.js";

/** @import { App } from "./app.js" */

const OVERLAYS = {
  counts: ["Neighbour counts", "The live cells around each cell"],
  fates: ["What happens next", "B is born, D dies, S stays"],
  labels: ["Labels", "Name the objects in view"],
};

/** @param {App} app */
export function learnPanel(app) {
  const { remote } = app;
  const toggles = Object.entries(OVERLAYS).map(([name, [label, detail]]) => {
    const { input, element } = toggle(label, detail, (on) => remote.send("overlay", { name, on }));
    remote.watch("overlays", ({ overlays }) => {
      input.checked = overlays.includes(name);
    });
    return element;
  });
  const [tooFar, about] = [note("Zoom in to see it."), make("p", { className: "about" })];
  remote.watch("too_far about", (status) => {
    tooFar.hidden = !status.too_far;
    about.textContent = status.about;
  });
  const startTour = () => {
    remote.send("tour", { place: 0 });
    app.closePanel();
  };
  return {
    content: [
      box(
        "row",
        button("Take the tour", startTour, "primary"),
        button("Keys", () => remote.emit("keys", {})),
      ),
      section("Overlays", ...toggles, tooFar),
      section("This pattern", about, button("Identify it", remote.sender("identify"))),
    ],
  };
}
