// Builds the viewer inside an element. A page, an iframe and a notebook each bring a connection.

import { invitation, keyList, notices, tour } from "./cards.js";
import { box, button, copyText, download, iconButton, make } from "./dom.js";
import { Screen } from "./draw.js";
import { icon } from "./icons.js";
import { listenToKeys, listenToPointers } from "./input.js";
import { boardPanel } from "./panel-board.js";
import { learnPanel } from "./panel-learn.js";
import { lookPanel } from "./panel-look.js";
import { patternsPanel } from "./panel-patterns.js";
import { rulePanel } from "./panel-rule.js";
import { sharePanel } from "./panel-share.js";
import { explanation, readout } from "./readout.js";
import { Remote } from "./remote.js";
import { actionBar, toolbar } from "./toolbar.js";

/**
 * @import { Bytes } from "./wire.js"
 * @typedef {{get(name: string): string | null | undefined, set(name: string, value: string): unknown}} Settings
 * @typedef {(app: App) => {content: Node[], opened?: () => void}} Panel
 */

/** @type {Record<string, Panel>} */
const PANELS = {
  Patterns: patternsPanel,
  Rule: rulePanel,
  Board: boardPanel,
  Look: lookPanel,
  Learn: learnPanel,
  Share: sharePanel,
};
const NARROW = 640; // pixels, as in the stylesheets
const DARK = matchMedia("(prefers-color-scheme: dark)");
const CALM = matchMedia("(prefers-reduced-motion: reduce)");

export const STYLESHEETS = ["controls.css", "layout.css", "panels.css", "small.css"];

export class App {
  /**
   * @param {HTMLElement} host
   * @param {{place: "page" | "embed" | "notebook", styles: string[], settings: Settings, post: (message: Bytes) => void}} options
   */
  constructor(host, { place, styles, settings, post }) {
    this.host = host;
    this.place = place;
    this.settings = settings;
    this.remote = new Remote(post);
    this.canvas = make("canvas", {
      tabIndex: 0,
      role: "application",
      "aria-label": "The cells. Press A to edit them by keyboard, or question mark for every key.",
    });
    this.screen = new Screen(this.canvas);
    this.root = box(`app ${place}`, this.canvas);
    this.banner = make("p", { className: "banner card", role: "status" });
    /** @type {{tab: HTMLElement, panel: HTMLElement} | null} */
    this.opened = null;
    this.largestMessage = Infinity;
    this.ending = new AbortController();

    const shadow = host.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles.join("\n"));
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(this.root);
    this.build();
    this.listen();
    this.preferences();
    this.wait("Starting. The very first time, this takes some seconds.");
  }

  build() {
    const away = make(
      "a",
      { className: "icon", target: "_blank", href: `./${location.hash}` },
      icon("away"),
    );
    away.title = away.ariaLabel = "Open in Lifeloom";
    const panels =
      this.place === "embed" ? [] : Object.entries(PANELS).map((each) => this.panel(...each));
    const last = box("group tabs", ...(panels.length ? panels.map(({ tab }) => tab) : [away]));
    this.root.append(
      explanation(this),
      box("corner", readout(this), invitation(this), tour(this)),
      box("dock", notices(this), actionBar(this), toolbar(this, last)),
      ...panels.map(({ panel }) => panel),
      keyList(this),
      this.banner,
    );
  }

  /** @param {string} title @param {Panel} build */
  panel(title, build) {
    const { content, opened } = build(this);
    const close = iconButton("close", `Close ${title}`, () => this.closePanel());
    const panel = make(
      "aside",
      { className: "panel card", hidden: true, tabIndex: -1, "aria-label": title },
      box("heading", make("h2", {}, title), close),
      box("content", ...content),
    );
    const open = () => {
      const wasOpen = !panel.hidden;
      this.closePanel();
      if (wasOpen) return;
      this.opened = { tab, panel };
      [panel.hidden, tab.ariaExpanded] = [false, "true"];
      panel.focus({ preventScroll: true });
      opened?.();
    };
    const tab = button(title, open, "tab", title.toLowerCase());
    tab.ariaExpanded = "false";
    this.remote.on(`show ${title}`, () => panel.hidden && open());
    return { tab, panel };
  }

  /** @returns {boolean} whether one was open */
  closePanel() {
    if (!this.opened) return false;
    const { tab, panel } = this.opened;
    if (panel.matches(":focus-within")) {
      const isByKeyboard = panel.matches(":focus-visible, :has(button:focus-visible)");
      (isByKeyboard ? tab : this.canvas).focus({ preventScroll: true });
    }
    [panel.hidden, tab.ariaExpanded, this.opened] = [true, "false", null];
    return true;
  }

  listen() {
    const { remote, screen, canvas } = this;
    const { signal } = this.ending;
    listenToPointers(this);
    listenToKeys(this);
    remote.on("frame", (frame) => screen.draw(frame));
    remote.on("welcome", ({ largest }) => {
      this.largestMessage = largest ?? Infinity;
      this.wait("");
    });
    remote.on("file", ({ name }, data) => download(new Blob([data]), name));
    remote.on("open", () => this.chooseFile());
    remote.on("save", remote.sender("save"));
    remote.on("paste", () => this.pasteClipboard());
    remote.on("clipboard", async ({ cells }, data) => {
      const where = (await copyText(new TextDecoder().decode(data)))
        ? "as RLE"
        : "for this page only";
      remote.emit("notice", { text: `Copied ${cells.toLocaleString("en")} cells ${where}` });
    });
    remote.watch("working_tool holding", (status) => {
      canvas.dataset.tool = status.holding ? "stamp" : status.working_tool;
    });
    const sizes = new ResizeObserver(() => {
      if (!canvas.clientWidth) return;
      screen.draw();
      remote.send("resize", this.size());
    });
    sizes.observe(canvas);
    signal.addEventListener("abort", () => sizes.disconnect());
    for (const query of [DARK, CALM]) {
      query.addEventListener("change", () => remote.send("prefer", this.preferences()), { signal });
    }
  }

  size() {
    return { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
  }

  isNarrow() {
    return this.canvas.clientWidth <= NARROW;
  }

  /** Applies light or dark here, and returns what the player needs to know. */
  preferences() {
    const scheme = this.settings.get("scheme") ?? "auto";
    const dark = scheme === "auto" ? DARK.matches : scheme === "dark";
    this.root.style.colorScheme = dark ? "dark" : "light";
    return { dark, calm: CALM.matches };
  }

  /** Call this whenever a connection opens. */
  greet() {
    this.remote.send("hello", { ...this.size(), ...this.preferences() });
  }

  /** Says why nothing can be done for now, or with "" that it can again. @param {string} reason */
  wait(reason) {
    Object.assign(this.banner, { textContent: reason, hidden: !reason });
    this.root.classList.toggle("waiting", Boolean(reason));
  }

  /** @param {string} command @param {object} details @param {Blob} blob */
  async upload(command, details, blob) {
    const most = this.largestMessage - 4096;
    if (blob.size > most) {
      const text = `That is past this server's limit of ${Math.round(most / 2 ** 20)} MB.`;
      this.remote.emit("error", { text });
    } else {
      this.remote.send(command, details, new Uint8Array(await blob.arrayBuffer()));
    }
  }

  /** @param {File} file */
  open(file) {
    this.upload("open", { name: file.name }, file).catch(() =>
      this.remote.emit("error", { text: `${file.name} could not be read.` }),
    );
  }

  chooseFile() {
    const input = make("input", { type: "file" });
    input.onchange = () => input.files?.[0] && this.open(input.files[0]);
    input.click();
  }

  /** @param {string} text */
  paste(text) {
    this.upload("paste", {}, new Blob([text]));
  }

  /** Where the clipboard may not be read, the player's own last copy is pasted. */
  async pasteClipboard() {
    this.paste((await navigator.clipboard?.readText().catch(() => "")) ?? "");
  }
}
