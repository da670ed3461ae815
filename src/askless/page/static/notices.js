// Messages above the row. Each has a topic, and replaces the earlier message on it.

import { $, element } from "./dom.js";
import { Refusal } from "./server.js";

const shown = new Map();

/** `actions` maps the text of each button to what it does. */
export function notify(topic, text, actions = {}) {
  if (shown.get(topic)?.firstChild.textContent === text) return;
  withdraw(topic);
  const buttons = Object.entries(actions).map(([name, onclick]) => element("button", { onclick }, name));
  shown.set(topic, element("div", { class: "notice" }, element("p", {}, text), ...buttons));
  $("notices").append(shown.get(topic));
}

export function withdraw(topic) {
  shown.get(topic)?.remove();
  shown.delete(topic);
}

export function mention(topic, text) {
  notify(topic, text, { Dismiss: () => withdraw(topic) });
}

/** Show why the server refused. A lost connection has a notice of its own. */
export function complain(topic, error) {
  if (error instanceof Refusal) mention(topic, error.message);
  else console.debug(error);
}
