// The viewer as a page or an iframe: its socket, its link, and what outlasts a reload.

import { App, STYLESHEETS } from "./app.js";

const [TAKEN_OVER, FULL, FAILED] = [4001, 4002, 4003]; // as in universes.py
const [SHORTEST_RETRY, LONGEST_RETRY] = [250, 4000];
/** @type {Record<number, string>} */
const TROUBLES = {
  [FULL]: "The server has as many visitors as it can take. Waiting for a place…",
  [FAILED]: "That was more than this universe could bear. Starting again from your last drawing…",
};

const isEmbedded = location.pathname.endsWith("/embed");

/** An iframe may be refused storage, and should not share the page's. @param {"localStorage" | "sessionStorage"} kind */
function store(kind) {
  if (isEmbedded || !navigator.cookieEnabled) return new Map();
  return {
    get: (/** @type {string} */ name) => window[kind].getItem(`lifeloom.${name}`),
    set: (/** @type {string} */ name, /** @type {string} */ value) =>
      window[kind].setItem(`lifeloom.${name}`, value),
  };
}

const tab = store("sessionStorage");
const newUniverse = () => tab.set("universe", crypto.getRandomValues(new Uint32Array(4)).join("-"));
const styles = await Promise.all(
  STYLESHEETS.map(async (name) => (await fetch(`static/${name}`)).text()),
);
/** @type {WebSocket | undefined} */
let socket;
let retry = SHORTEST_RETRY;

const app = new App(/** @type {HTMLElement} */ (document.getElementById("lifeloom")), {
  place: isEmbedded ? "embed" : "page",
  styles,
  settings: store("localStorage"),
  post: (message) => socket?.readyState === WebSocket.OPEN && socket.send(message),
});

function openLink() {
  if (location.hash.length < 2 || socket?.readyState !== WebSocket.OPEN) return;
  app.remote.send("open_link", { text: location.hash.slice(1) });
  // Or a reload would put the link's pattern back over what has been drawn since.
  if (!isEmbedded) history.replaceState(null, "", location.pathname);
}

function connect() {
  const address = new URL("socket", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  address.search = `${new URLSearchParams({
    universe: tab.get("universe"),
    drawing: tab.get("drawing") ?? "",
    ...(isEmbedded && { embedded: "" }),
    ...(location.hash.length > 1 && { link: "" }),
  })}`;
  socket = Object.assign(new WebSocket(address), { binaryType: "arraybuffer" });
  socket.onmessage = ({ data }) => app.remote.receive(new Uint8Array(data));
  socket.onopen = () => {
    app.greet();
    openLink();
    if (isEmbedded) app.remote.send("set_tool", { tool: "pan" });
  };
  socket.onclose = ({ code }) => {
    if (code === TAKEN_OVER) newUniverse(); // this tab has been duplicated
    app.wait(TROUBLES[code] ?? "Reconnecting. What you drew is safe.");
    setTimeout(connect, retry);
    retry = Math.min(2 * retry, LONGEST_RETRY);
  };
}

app.remote.on("welcome", () => {
  if (!isEmbedded) retry = SHORTEST_RETRY;
});
app.remote.watch("drawing", ({ drawing }) => tab.set("drawing", drawing ?? ""));
app.remote.watch("name", ({ name }) => {
  document.title = name ? `${name} – Lifeloom` : "Lifeloom";
});
addEventListener("hashchange", openLink);
if (!tab.get("universe")) newUniverse();
connect();
