// The keyboard. A button with `data-key` has that letter as its shortcut.

import { choose } from "./choices.js";
import { classOfDigit, hasManyClasses } from "./digits.js";
import { $, element } from "./dom.js";
import { isReviewing, stopReviewing } from "./queue.js";
import { on } from "./state.js";
import { isOwner } from "./visitor.js";
import { zoomActionFor } from "./zoom.js";

const SCROLL = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.9, PageUp: -0.9 }; // in heights of the card
const BOUNCE = 3; // milliseconds; a remote desktop repeats a held key as a release and a press at the same moment
const keyed = document.querySelectorAll(isOwner ? "[data-key]" : "[data-key]:not([data-owner])");
const shortcuts = new Map([...keyed].map((button) => [button.dataset.key, button]));

let lastRelease = {};

function isHeld({ repeat, key, timeStamp }) {
  return repeat || (key === lastRelease.key && timeStamp - lastRelease.timeStamp < BOUNCE);
}

/** Some layouts have a letter on a digit's key, and need Shift for the digit. That letter may begin a search. */
function digitOf({ key, code, shiftKey }) {
  if (/^\d$/.test(key)) return key;
  if (shiftKey || hasManyClasses()) return undefined;
  return code.match(/^Digit(\d)$/)?.[1];
}

/** Alt changes the letter that a Mac reports. */
function letterOf({ key, code, altKey }) {
  const letter = altKey && !/^[a-z]$/i.test(key) ? code.replace("Key", "") : key;
  return letter.toLowerCase();
}

/** What the key does, if it is one of ours. */
function actionFor(event) {
  const label = classOfDigit(digitOf(event));
  if (label !== undefined && !event.altKey) return () => choose(label, event);
  if (event.key === "?") return () => $("open-help").click();
  if (event.key === "Escape" && isReviewing()) return stopReviewing;
  const button = shortcuts.get(letterOf(event));
  if (!button || (hasManyClasses() && !event.altKey)) return null;
  return button === $("skip") ? () => choose(null, event) : () => button.click();
}

/** Whether the key belongs to the box that has the focus. A search box leaves the shortcuts and scrolling alone. */
function isTyping(event) {
  const { target, key, altKey } = event;
  if (!target.matches("input, textarea")) return false;
  if (target.type !== "search" || event.defaultPrevented) return true;
  return !(key in SCROLL) && !(altKey && /^[a-z]$/i.test(key));
}

function onKey(event) {
  const { key, target } = event;
  // A held Enter would click the focused button again and again.
  if (isHeld(event) && key === "Enter" && target.matches("button")) return event.preventDefault();
  if (event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
  if (isTyping(event)) {
    if (key === "Escape" && !event.isComposing) target.blur();
    return;
  }
  const action = actionFor(event);
  const isAnswer = classOfDigit(digitOf(event)) !== undefined; // Some layouts have a minus on a digit's key.
  const zoomAction = !isAnswer && !event.altKey && zoomActionFor(event);
  const cells = $("cells");
  if (zoomAction) {
    event.preventDefault();
    zoomAction();
  } else if (action) {
    event.preventDefault();
    if (!isHeld(event)) action();
  } else if (key in SCROLL && !target.closest("aside") && cells.scrollHeight > cells.clientHeight) {
    event.preventDefault();
    cells.scrollBy(0, SCROLL[key] * cells.clientHeight);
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
addEventListener("keyup", (event) => {
  lastRelease = event;
});
on("classes", showShortcuts);
