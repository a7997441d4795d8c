// The library and the kept drawings, with search and thumbnails.

import { capitalised } from "./cards.js";
import { box, button, iconButton, make, note } from "./dom.js";

/** @import { App } from "./app.js" */

const UNLISTED_KINDS = ["settles", "dies", "grows", "undecided"];
const MILLISECONDS_TO_CONFIRM = 4000;

/** A drawing's name starts with its date and time. @param {string} name */
function dateOf(name) {
  const iso = name.replace(/^(....)(..)(..)-(..)(..)(..).*/, "$1-$2-$3T$4:$5:$6Z");
  const style = /** @type {const} */ ({
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
  return new Date(iso).toLocaleString(undefined, style);
}

/** @param {App} app */
export function patternsPanel(app) {
  const { remote } = app;
  const words = make("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the library",
  });
  const kind = make("select", { "aria-label": "Kind of pattern" });
  const [cards, summary] = [box("cards"), note()];
  const search = (first = 0) =>
    remote.send("search", { words: words.value, kind: kind.value, first });
  const more = button("Show more", () => search(cards.childElementCount));
  words.oninput = kind.onchange = () => search();

  /** @param {string} command @param {string} name */
  const choose = (command, name) => () => {
    remote.send(command, { name });
    if (command === "stamp" || app.isNarrow()) app.closePanel();
  };
  /** @param {string} name */
  const remover = (name) => {
    const ask = iconButton("clear", `Delete the drawing of ${dateOf(name)}`, () => {
      const confirm = button(
        "Delete?",
        () => {
          remote.send("remove_drawing", { name });
          search();
        },
        "danger",
      );
      ask.replaceWith(confirm);
      confirm.focus();
      setTimeout(() => confirm.replaceWith(ask), MILLISECONDS_TO_CONFIRM);
    });
    return ask;
  };
  /** @param {any} card @param {boolean} isDrawing */
  const tile = ({ name, facts, description = "", picture }, isDrawing) => {
    const image = make("i");
    image.style.maskImage = picture ? `url("${picture}")` : "linear-gradient(#0000, #0000)";
    const title = isDrawing ? dateOf(name) : name;
    const onclick = choose(isDrawing ? "open_drawing" : "open_entry", name);
    const open = make("button", {
      type: "button",
      title: description,
      "aria-label": `Open ${title}`,
      onclick,
    });
    open.append(image, make("b", {}, title), make("small", {}, facts));
    const corner = isDrawing
      ? remover(name)
      : iconButton("plus", `Stamp ${name}`, choose("stamp", name));
    return box("tile", open, corner);
  };

  remote.on("welcome", ({ kinds, keeps }) => {
    if (kind.length) return;
    /** @type {string[]} */
    const listed = kinds.filter((/** @type {string} */ name) => !UNLISTED_KINDS.includes(name));
    kind.append(
      new Option("All kinds", ""),
      ...listed.map((name) => new Option(capitalised(name), name)),
    );
    if (keeps) kind.append(new Option("Your drawings", "drawings"));
  });
  remote.on("cards", ({ first, shelf, cards: found, total }) => {
    const isDrawings = shelf === "drawings";
    if (!first) cards.replaceChildren();
    if (first !== cards.childElementCount) return;
    cards.append(...found.map((/** @type {any} */ card) => tile(card, isDrawings)));
    more.hidden = cards.childElementCount >= total;
    words.disabled = isDrawings;
    summary.textContent = isDrawings
      ? "Whatever you draw is kept here."
      : total
        ? `${total} found. Click one to open it, or + to stamp it on what is there.`
        : "Nothing matches.";
  });
  const open = iconButton("open", "Open a file", () => app.chooseFile());
  return {
    content: [box("row search", words, kind, open), summary, cards, more],
    opened: () => search(),
  };
}
