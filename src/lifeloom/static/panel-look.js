// Colours, light and dark, and the camera.

import { box, choice, iconButton, make, section, toggle } from "./dom.js";

/** @import { App } from "./app.js" */

const SCHEMES = { auto: "Automatic", light: "Light", dark: "Dark" };

/** @param {App} app */
export function lookPanel(app) {
  const { remote, screen, settings } = app;
  const colours = section("Colours");
  remote.on("welcome", ({ themes: names }) => {
    if (colours.childElementCount > 1) return;
    const themes = choice("Colours", names, (name) => remote.send("set_theme", { name }), "themes");
    for (const each of themes.buttons) each.prepend(make("i", { className: each.value }));
    remote.watch("theme", ({ theme }) => themes.show(theme));
    colours.append(themes.element);
  });
  const schemes = choice("Light or dark", SCHEMES, (scheme) => {
    settings.set("scheme", scheme);
    schemes.show(scheme);
    remote.send("prefer", app.preferences());
  });
  schemes.show(settings.get("scheme") ?? "auto");

  const grid = toggle("Grid lines", "When cells are large", (on) => {
    settings.set("grid", `${on}`);
    screen.hasGrid = on;
    screen.draw();
  });
  grid.input.checked = screen.hasGrid = settings.get("grid") !== "false";
  const follow = toggle("Follow", "Keep the pattern in view", (on) =>
    remote.send("follow", { on }),
  );
  const scale = make("span", { className: "scale" });
  remote.watch("following scale", (status) => {
    follow.input.checked = status.following;
    scale.textContent = status.scale;
  });
  const zoom = box(
    "row zoom",
    iconButton("minus", "Zoom out", remote.sender("zoom", { by: -1 }), "-"),
    scale,
    iconButton("plus", "Zoom in", remote.sender("zoom", { by: 1 }), "+"),
  );
  return {
    content: [
      colours,
      section("Light or dark", schemes.element),
      section("View", zoom, follow.element, grid.element),
    ],
  };
}
