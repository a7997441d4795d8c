// Builds controls. Strings become text nodes and never markup, so users' text stays text.

import { icon } from "./icons.js";

/** @typedef {Node | string} Child */

/**
 * Properties with a dash, and `role`, are attributes.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, any>} properties @param {Child[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else Object.assign(element, { [name]: value });
  }
  element.append(...children);
  return element;
}

/** @param {string} className @param {Child[]} children */
export const box = (className, ...children) => make("div", { className }, ...children);

/** @param {Child[]} children */
export const note = (...children) => make("p", { className: "note" }, ...children);

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) =>
  make("section", {}, make("h3", {}, title), ...children);

/** @param {string} text @param {() => void} onclick */
export function button(text, onclick, className = "", iconName = "") {
  const parts = iconName ? [icon(iconName), make("span", {}, text)] : [text];
  return make("button", { type: "button", className: `button ${className}`, onclick }, ...parts);
}

/** @param {string} name @param {string} label @param {() => void} onclick */
export function iconButton(name, label, onclick, key = "") {
  const title = key ? `${label} (${key})` : label;
  const properties = { type: "button", className: "icon", title, "aria-label": label, onclick };
  return make("button", properties, icon(name));
}

/** @param {Element} element @param {boolean} on */
export const press = (element, on) => element.setAttribute("aria-pressed", `${on}`);

/** A labelled field. @param {string} label @param {Child[]} children */
export const field = (label, ...children) =>
  make("label", { className: "field" }, make("span", {}, label), ...children);

/** @param {string} label @param {string} detail @param {(on: boolean) => void} change */
export function toggle(label, detail, change) {
  const input = make("input", { type: "checkbox", role: "switch" });
  input.onchange = () => change(input.checked);
  const words = make("span", {}, label, make("small", {}, detail));
  return { input, element: make("label", { className: "toggle" }, words, input) };
}

/**
 * Buttons of which one is pressed.
 * @param {string} label @param {Record<string, string>} options @param {(value: string) => void} choose
 */
export function choice(label, options, choose, className = "segments") {
  const buttons = Object.entries(options).map(([value, text]) =>
    Object.assign(
      button(text, () => choose(value)),
      { value },
    ),
  );
  return {
    buttons,
    element: make("div", { className, role: "group", "aria-label": label }, ...buttons),
    /** @param {string} value */
    show(value) {
      for (const each of buttons) press(each, each.value === value);
    },
  };
}

/** A slider that ignores news while it is held. @param {Record<string, any>} properties @param {(value: number) => void} change */
export function slider(properties, change) {
  const element = make("input", { type: "range", ...properties });
  const fill = () => {
    const share = (element.valueAsNumber - +element.min) / (+element.max - +element.min);
    element.style.setProperty("--share", `${100 * share}%`);
  };
  element.oninput = () => {
    fill();
    change(element.valueAsNumber);
  };
  fill();
  return {
    element,
    /** @param {number} value */
    show(value) {
      if (element.matches(":active")) return;
      element.valueAsNumber = value;
      fill();
    },
  };
}

/** Sets a field's text, unless someone is typing in it. @param {HTMLInputElement} input @param {unknown} value */
export function offer(input, value) {
  if (!input.matches(":focus")) input.value = `${value}`;
}

/** @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} text @returns {Promise<boolean>} whether it worked */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A class's server is often plain HTTP, where only the old way is allowed.
    /** @param {ClipboardEvent} event */
    const fill = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const worked = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return worked;
  }
}
