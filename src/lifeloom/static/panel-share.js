// Links, pictures and files.

import { box, button, copyText, download, make, note, section } from "./dom.js";

/** @import { App } from "./app.js" */

const FORMATS = { rle: "RLE", mc: "Macrocell", cells: "Plaintext", lif: "Life 1.06" };

/** @param {App} app */
function links({ remote }) {
  const result = make("input", { readOnly: true, hidden: true, "aria-label": "What was copied" });
  result.onfocus = () => result.select();
  remote.on("link", async ({ text, form }) => {
    const isFrame = form === "iframe";
    const address = `${new URL(isFrame ? "embed" : ".", location.href)}#${text}`;
    const frame = `<iframe src="${address.replaceAll("&", "&amp;")}" title="Lifeloom" width="720" height="480" style="border:0"></iframe>`;
    Object.assign(result, { hidden: false, value: isFrame ? frame : address });
    if (await copyText(result.value)) remote.emit("notice", { text: "Copied" });
    else result.focus();
  });
  return section(
    "Link",
    box(
      "row",
      button("Copy link", remote.sender("share"), "primary", "link"),
      button("Copy iframe", remote.sender("share", { form: "iframe" }), "", "code"),
    ),
    result,
    note(
      "It holds the pattern, the rule and the view, and opens wherever this server can be reached.",
    ),
  );
}

/** @param {App} app */
export function sharePanel(app) {
  const { remote, canvas } = app;
  const png = () =>
    canvas.toBlob((blob) => blob && download(blob, `${remote.status.file_stem}.png`));
  const saves = Object.entries(FORMATS).map(([format, name]) =>
    Object.assign(button(name, remote.sender("save", { format })), {
      ariaLabel: `Save as ${name}`,
    }),
  );
  return {
    content: [
      ...(app.place === "notebook" ? [] : [links(app)]),
      section(
        "Picture",
        box(
          "row",
          button("PNG", png),
          button("GIF", remote.sender("render", { format: "gif" })),
          button("Applet", remote.sender("render", { format: "html" })),
        ),
        note("The applet is one HTML file that plays the pattern, with no server."),
      ),
      section("Save", box("pairs", ...saves)),
      section(
        "Open",
        button("Choose a file", () => app.chooseFile(), "", "open"),
        note("Or drop one on the page, or paste RLE."),
      ),
    ],
  };
}
