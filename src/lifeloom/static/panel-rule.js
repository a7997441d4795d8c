// Choosing the rule: by name, by toggles, by typing, or by chance.

import { capitalised } from "./cards.js";
import { box, button, field, make, note, offer, press, section, toggle } from "./dom.js";

/** @import { App } from "./app.js" */

/** @param {App} app @param {"birth" | "survival"} kind @param {string} title */
function counts({ remote }, kind, title) {
  const buttons = Array.from({ length: 9 }, (_, count) =>
    Object.assign(button(`${count}`, remote.sender("toggle_count", { kind, count })), {
      ariaLabel: `${title} ${count}`,
    }),
  );
  const row = section(title, box("counts", ...buttons));
  remote.watch("toggles", ({ toggles }) => {
    row.hidden = !toggles;
    buttons.forEach((each, count) => {
      each.hidden = !toggles || count > toggles.most;
      press(each, Boolean(toggles?.[kind].includes(count)));
    });
  });
  return row;
}

/** @param {App} app */
export function rulePanel(app) {
  const { remote } = app;
  const presets = make("select");
  const text = make("input", {
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off",
    enterKeyHint: "done",
  });
  const fault = make("p", { className: "fault", role: "alert", id: "rule-fault" });
  text.setAttribute("aria-describedby", fault.id);
  /** @param {string} message */
  const complain = (message) => {
    fault.textContent = capitalised(message);
    text.ariaInvalid = `${Boolean(message)}`;
  };
  presets.onchange = () => remote.send("set_rule", { text: presets.value });
  text.onchange = () => remote.send("set_rule", { text: text.value });
  text.oninput = () => complain("");
  remote.on("rule", () => {
    remote.emit("show Rule", {});
    text.focus();
    text.select();
  });
  remote.on("rule error", (error) => complain(error.text));
  remote.on("welcome", (fixed) => {
    const options = Object.entries(fixed.presets).map(([name, rule]) => new Option(name, rule));
    presets.replaceChildren(Object.assign(new Option("Custom", ""), { hidden: true }), ...options);
  });
  remote.watch("rule rule_name", (status) => {
    presets.value = status.rule_name ? status.rule : "";
    offer(text, status.rule);
    complain("");
  });

  const kind = note();
  const back = button("", remote.sender("restore_rule"));
  const chaos = toggle("Chaos", "A new random rule every few seconds", (on) =>
    remote.send("chaos", { on }),
  );
  remote.watch("chaos home_rule rule_class", (status) => {
    chaos.input.checked = status.chaos;
    kind.hidden = back.hidden = !status.home_rule;
    back.textContent = `Back to ${status.home_rule}`;
    kind.textContent = `Estimated class: ${status.rule_class || "…"}`;
  });
  const random = button("Random rule", remote.sender("randomise_rule"), "primary", "dice");
  return {
    content: [
      box("row", field("Preset", presets), field("Rule", text)),
      fault,
      box("row", random, back),
      kind,
      chaos.element,
      counts(app, "birth", "Born with"),
      counts(app, "survival", "Survives with"),
    ],
  };
}
