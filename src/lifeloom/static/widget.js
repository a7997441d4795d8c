// The viewer in a notebook. A widget is one module, so the others come as text and are linked here.

/** @param {Record<string, string>} files */
async function load(files) {
  /** @type {Record<string, string>} */
  const addresses = {};
  /** @param {string} name @returns {string} */
  const addressOf = (name) => {
    addresses[name] ??= URL.createObjectURL(
      new Blob(
        [
          files[name].replace(
            /^(import .*? from )"\.\/(.*?)"/gms,
            (_, lead, other) => `${lead}"${addressOf(other)}"`,
          ),
        ],
        { type: "text/javascript" },
      ),
    );
    return addresses[name];
  };
  try {
    return /** @type {typeof import("./app.js")} */ (await import(addressOf("app.js")));
  } finally {
    for (const address of Object.values(addresses)) URL.revokeObjectURL(address);
  }
}

/** @param {{model: any, el: HTMLElement}} context */
async function render({ model, el }) {
  const files = model.get("_files");
  const { App, STYLESHEETS } = await load(files);
  const host = el.appendChild(document.createElement("div"));
  host.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the keys
  const resize = () => {
    host.style.height = `${model.get("height")}px`;
  };
  const scheme = document.body.dataset.jpThemeLight
    ?.replace("true", "light")
    .replace("false", "dark");
  const app = new App(host, {
    place: "notebook",
    styles: STYLESHEETS.map((name) => files[name]),
    settings: new Map(scheme ? [["scheme", scheme]] : []),
    post: (message) => model.send({}, undefined, [message.buffer]),
  });
  /** @param {unknown} _ @param {DataView<ArrayBuffer>[]} buffers */
  const receive = (_, [view]) =>
    app.remote.receive(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
  model.on("msg:custom", receive);
  model.on("change:height", resize);
  resize();
  // Time passes only while the cell is on the screen.
  const sightings = new IntersectionObserver((entries) => {
    if (entries[entries.length - 1].isIntersecting) app.greet();
    else app.remote.send("away");
  });
  sightings.observe(host);
  return () => {
    sightings.disconnect();
    app.ending.abort();
    app.remote.send("away");
    model.off("msg:custom", receive);
    model.off("change:height", resize);
  };
}

export default { render };
