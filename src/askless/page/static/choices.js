// The buttons that answer, and the rule that a row must have been seen before it can be answered.

import { $, element, speak } from "./dom.js";
import { chip } from "./marks.js";
import { answer, undo } from "./queue.js";
import { on, state } from "./state.js";

const KEYED = 9; // classes that have a number key
const DOUBLE_CLICK = 350; // milliseconds
const SURPRISE = 700; // milliseconds to notice that the row was replaced
const FLASH = { offset: 0, backgroundColor: "var(--accent-wash)", borderColor: "var(--accent)" };

let seenAt = Infinity; // when the row on show was first drawn
let waryUntil = 0;
let buttons = [];
let matches = []; // the buttons that the search leaves, best first; Enter takes the first

export const hasManyClasses = () => state.summary?.classes.length > KEYED;

/** Not where a digit may begin a search: typing the class “12” would choose the first class and then the second. */
export const hasNumberKeys = () => !hasManyClasses() || !state.summary.classes.some(({ name }) => /^\d/.test(name));

/** Answer, unless the key or click came before the row was drawn, and so was meant for the row before. */
export function choose(label, event) {
  const wait = event.detail > 1 ? DOUBLE_CLICK : 0;
  if (event.timeStamp < seenAt + wait || label >= buttons.length) return;
  if ($("find-class").value) endSearch();
  answer(label);
}

function awaitDrawing(row) {
  seenAt = Infinity;
  $("row").ariaBusy = "true";
  requestAnimationFrame(function drawn() {
    if (row !== state.row) return;
    if (performance.now() < waryUntil) return requestAnimationFrame(drawn);
    seenAt = performance.now();
    $("row").ariaBusy = "false";
  });
}

function showClasses({ classes }) {
  if (classes.length === buttons.length) return;
  buttons = classes.map((_, label) => {
    const key = label < KEYED && hasNumberKeys() ? String(label + 1) : null;
    const attributes = { class: "choice", value: label, "aria-keyshortcuts": key, onclick: (event) => choose(label, event) };
    return element("button", attributes, key && element("kbd", { "aria-hidden": "true" }, key), chip(label));
  });
  $("answers").classList.toggle("many", hasManyClasses());
  $("find-class").hidden = !hasManyClasses();
  $("find-class").placeholder = `Type to search the ${classes.length} classes, then Enter`;
  search();
}

function search() {
  const wanted = $("find-class").value.trim().toLowerCase();
  const name = (button) => state.summary.classes[button.value].name.toLowerCase();
  const fit = (button) => (name(button) === wanted) + name(button).startsWith(wanted);
  matches = buttons.filter((button) => name(button).includes(wanted)).sort((a, b) => fit(b) - fit(a));
  showMatches();
}

function showMatches() {
  const searching = Boolean($("find-class").value.trim());
  for (const button of buttons) button.classList.toggle("best", searching && button === matches[0]);
  // The box keeps its height during a search, so that the row above it does not jump.
  $("choices").style.minHeight = searching ? `${$("choices").offsetHeight}px` : "";
  $("choices").replaceChildren(...(matches.length ? matches : [element("p", { class: "hint" }, "No class has that name.")]));
  if (searching) speak(matches.length ? `Enter chooses ${matches[0].lastChild.textContent}.` : "No class has that name.");
}

function endSearch() {
  $("find-class").value = "";
  $("find-class").blur();
  search();
}

function enable() {
  const { row, connection } = state;
  const online = connection === "online";
  for (const button of buttons) {
    button.ariaDisabled = !row || !online;
    button.ariaCurrent = row?.label === Number(button.value);
  }
  $("skip").ariaDisabled = !row || !online || row.label !== null;
  $("undo").ariaDisabled = $("open-class").ariaDisabled = !online;
  $("write-note").disabled = !row;
  const auditing = row?.audit || state.summary?.audit_open > 0;
  $("show-guess").disabled = !row || !online || auditing || row.label !== null;
  $("show-guess").title = auditing ? "Hidden in an audit, so that it cannot sway your answer" : "";
}

$("find-class").oninput = search;
$("find-class").onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") return endSearch();
  if (!$("find-class").value.trim() || !matches.length) return;
  if (event.key === "Enter" && !event.repeat) return choose(Number(matches[0].value), event);
  if (event.key === "ArrowDown") matches.push(matches.shift());
  else if (event.key === "ArrowUp") matches.unshift(matches.pop());
  else return;
  event.preventDefault();
  showMatches();
};
$("skip").onclick = (event) => choose(null, event);
$("undo").onclick = undo;
// A clicked button would keep the focus, and the space bar, pressed to scroll the next row, would answer it.
$("answers").onclick = ({ detail, target }) => detail && target.closest("button")?.blur();

on("summary", showClasses);
on("summary", enable);
on("connection", enable);
on("answered", ({ step }) => (buttons[step.body.label] ?? $("skip")).animate(FLASH, 350));
on("interrupted", () => (waryUntil = performance.now() + SURPRISE));
on("row", (row) => {
  awaitDrawing(row);
  enable();
});
