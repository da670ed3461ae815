// Messages above the row. Each has a topic, and replaces the earlier message on it.

import { $, element } from "./dom.js";
import { isOnline } from "./state.js";

const shown = new Map();

/** `actions` maps the text of each button to what it does. */
export function notify(topic, text, actions = {}) {
  const buttons = Object.entries(actions).map(([name, onclick]) => element("button", { onclick }, name));
  const notice = element("div", { class: "notice" }, element("p", {}, text), ...buttons);
  if (shown.get(topic)?.textContent === notice.textContent) return; // A screen reader would read it out again.
  withdraw(topic);
  shown.set(topic, notice);
  $("notices").append(notice);
}

export function withdraw(topic) {
  shown.get(topic)?.remove();
  shown.delete(topic);
}

/** A message that leaves nothing to choose. */
export const mention = (topic, text) => notify(topic, text, { Dismiss: () => withdraw(topic) });

/** Show why something failed. A lost connection has a notice of its own. */
export function complain(topic, error) {
  if (isOnline()) mention(topic, error.message);
}

// Such as a browser whose storage is full, and so cannot take an answer.
addEventListener("error", (error) => complain("fault", error));
