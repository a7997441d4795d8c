// Things that come and go over the cells: notices, the tour, and the list of keys.

import { box, button, iconButton, make, section } from "./dom.js";
import { icon } from "./icons.js";

/** @import { App } from "./app.js" */

const MILLISECONDS_TO_NOTICE = 2500;
const MILLISECONDS_A_CHARACTER = 55;
/** @type {Record<string, string>} */
const KEY_FACES = { up: "↑", down: "↓", left: "←", right: "→", escape: "Esc", backspace: "⌫" };

/** @param {string} text */
export const capitalised = (text) =>
  text.replace(/^[a-z]+(?=[ ,]|$)/, (word) => word[0].toUpperCase() + word.slice(1));

/** @param {App} app */
export function notices({ remote }) {
  const region = make("div", { className: "notices", role: "status" });
  /** @param {string} className @param {(Node | string)[]} words */
  const show = (className, ...words) => {
    const close = iconButton("close", "Dismiss this notice", () => card.remove());
    const card = box(`notice card ${className}`, make("p", {}, ...words), close);
    region.replaceChildren(card);
    return card;
  };
  /** @param {string} className @param {string} text */
  const flash = (className, text) => {
    const card = show(className, capitalised(text));
    setTimeout(
      () => card.remove(),
      MILLISECONDS_TO_NOTICE + text.length * MILLISECONDS_A_CHARACTER,
    );
  };
  remote.on("notice", ({ text }) => flash("", text));
  remote.on("error", ({ text, command }) => {
    if (command === "set_rule") remote.emit("rule error", { text });
    else flash("error", text);
  });
  remote.on("identity", ({ text, apgcode }) =>
    show("", text, ...(apgcode ? [make("code", {}, apgcode)] : [])),
  );
  return region;
}

/** @param {App} app */
export function tour({ remote }) {
  const [title, text, task, count] = [make("h2"), make("p"), make("span"), make("small")];
  /** @param {number} by */
  const move = (by) => () => remote.send("tour", { place: remote.status.tour.place + by });
  const [back, next] = [button("Back", move(-1), "quiet"), button("Next", move(1), "primary")];
  const flip = button("", remote.sender("tour_switch"));
  const goal = box("task", icon("check"), task);
  const card = make(
    "section",
    { className: "tour card", hidden: true, "aria-label": "Tour", "aria-live": "polite" },
    box("heading", title, iconButton("close", "End the tour", remote.sender("tour"))),
    text,
    goal,
    flip,
    box("row", count, back, next),
  );
  remote.watch("tour", ({ tour }) => {
    card.hidden = !tour;
    if (!tour) return;
    title.textContent = tour.title;
    text.textContent = tour.text;
    task.textContent = tour.done ? `Done. ${tour.task}` : tour.task;
    goal.classList.toggle("done", tour.done);
    count.textContent = `${tour.place + 1} of ${tour.count}`;
    Object.assign(flip, { hidden: !tour.switch, textContent: tour.switch });
    back.hidden = tour.place === 0;
    next.textContent = tour.place + 1 < tour.count ? "Next" : "Finish";
  });
  return card;
}

/** Offers the tour until it is taken or declined. @param {App} app */
export function invitation(app) {
  const decline = () => {
    app.settings.set("toured", "yes");
    card.hidden = true;
  };
  const card = box(
    "invitation card",
    button("New to Life? Take the tour", app.remote.sender("tour", { place: 0 }), "quiet", "learn"),
    iconButton("close", "No tour, thank you", decline),
  );
  card.hidden = app.place !== "page" || app.settings.get("toured") === "yes";
  app.remote.watch("tour", ({ tour }) => tour && decline());
  return card;
}

/** @param {string} name */
function keyFace(name) {
  const parts = name.split(/(?<=.)\+/).map((part) => KEY_FACES[part] ?? capitalised(part));
  return make("kbd", {}, parts.join(" "));
}

/** @param {App} app */
export function keyList({ remote }) {
  const groups = make("div", {
    className: "columns",
    tabIndex: 0,
    role: "group",
    "aria-label": "Every key",
  });
  const close = iconButton("close", "Close the list of keys", () => dialog.close());
  const heading = box("heading", make("h2", {}, "Keys"), close);
  const dialog = make("dialog", { className: "keys card", "aria-label": "Keys" }, heading, groups);
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("keydown", ({ key }) => key === "?" && dialog.close());
  remote.on("keys", () => dialog.showModal());
  remote.on("welcome", ({ keys }) => {
    /** @param {[string[], string]} key */
    const row = ([names, meaning]) => box("key", make("span", {}, meaning), ...names.map(keyFace));
    groups.replaceChildren(
      ...Object.entries(keys).map(([title, all]) => section(title, ...all.map(row))),
    );
  });
  return dialog;
}
