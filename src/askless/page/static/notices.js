// Messages above the row. Each has a topic, and replaces the earlier message on it.

import { $, element } from "./dom.js";
import { state } from "./state.js";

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

export const mention = (topic, text) => notify(topic, text, { Dismiss: () => withdraw(topic) });

/** Show why something failed. A lost connection has a notice of its own. */
export function complain(topic, error) {
  if (state.connection === "online") mention(topic, error.message);
}

// Such as a browser whose storage is full, and so cannot take an answer.
addEventListener("error", (error) => complain("fault", error));
