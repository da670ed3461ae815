// The keyboard. A button with `data-key` has that letter as its shortcut.

import { choose, hasManyClasses, hasNumberKeys } from "./choices.js";
import { $, element } from "./dom.js";
import { isReviewing, stopReviewing } from "./queue.js";
import { on } from "./state.js";

const SCROLL = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.9, PageUp: -0.9 }; // in heights of the card
const BOUNCE = 3; // milliseconds; a remote desktop repeats a held key as a release and a press at the same moment
const shortcuts = new Map([...document.querySelectorAll("[data-key]")].map((button) => [button.dataset.key, button]));

let release = {};

/** What the key does, if it is one of ours. */
function actionFor(event) {
  const { key, code, altKey, shiftKey } = event;
  // Some layouts have a letter there and need Shift for the digit, and Alt changes the letter that a Mac reports.
  const digit = /^[1-9]$/.test(key) ? key : !shiftKey && !hasManyClasses() && code.match(/^Digit([1-9])$/)?.[1];
  const letter = (altKey && !/^[a-z]$/i.test(key) ? code.replace("Key", "") : key).toLowerCase();
  if (digit && !altKey && hasNumberKeys()) return () => choose(digit - 1, event);
  if (key === "?") return () => $("open-help").click();
  if (key === "Escape" && isReviewing()) return stopReviewing;
  if (!shortcuts.has(letter) || (hasManyClasses() && !altKey)) return null;
  return letter === "s" ? () => choose(null, event) : () => shortcuts.get(letter).click();
}

function onKey(event) {
  const { key, target } = event;
  const held = event.repeat || (key === release.key && event.timeStamp - release.timeStamp < BOUNCE);
  // A held Enter would click the focused button again and again.
  if (held && key === "Enter" && target.matches("button")) return event.preventDefault();
  if (event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
  if (target.matches("input, textarea")) {
    if (key === "Escape") target.blur();
    return;
  }
  const action = actionFor(event);
  if (action) {
    event.preventDefault();
    if (!held) action();
  } else if (key in SCROLL && !target.closest("aside") && $("cells").scrollHeight > $("cells").clientHeight) {
    event.preventDefault();
    $("cells").scrollBy(0, SCROLL[key] * $("cells").clientHeight);
  } else if (hasManyClasses() && /^\S$/u.test(key) && !event.altKey) {
    $("find-class").focus(); // The letter then lands in the box.
  }
}

function showShortcuts() {
  for (const [letter, button] of shortcuts) {
    const keys = `${hasManyClasses() ? "Alt+" : ""}${letter.toUpperCase()}`;
    button.ariaKeyShortcuts = keys;
    button.replaceChildren(button.firstChild, element("kbd", { "aria-hidden": "true" }, keys));
  }
}

addEventListener("keydown", onKey);
addEventListener("keyup", (event) => (release = event));
on("summary", showShortcuts);
