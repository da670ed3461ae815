// The buttons that answer, their search, and the rule that a row must have been seen before it can be answered.

import { assignDigits, digitOfClass, hasManyClasses } from "./digits.js";
import { $, element, speak } from "./dom.js";
import { undo } from "./latest.js";
import { chip } from "./marks.js";
import { isLoading } from "./pictures.js";
import { answer } from "./queue.js";
import { isOnline, on, state } from "./state.js";

const SURPRISE = 700; // milliseconds to notice that the row or the classes were replaced; not measured
const FLASH = { offset: 0, backgroundColor: "var(--accent-wash)", borderColor: "var(--accent)" };
const FLASH_TIME = 350; // milliseconds

const searchBox = $("find-class");

let seenAt = Infinity; // when the row on show was first drawn
let waryUntil = 0;
let choices = []; // each class, with its `button`
let matches = []; // the choices that the search leaves, best first; Enter takes the first

const searchText = () => searchBox.value.trim().toLowerCase();

/** Answer with a class id or null, unless the key or click came before the row was drawn, and so was meant for another. */
export function choose(label, event) {
  if (event.timeStamp < seenAt) return;
  if (searchBox.value) endSearch();
  answer(label);
}

function awaitDrawing() {
  const { row } = state;
  seenAt = Infinity;
  $("row").ariaBusy = "true";
  requestAnimationFrame(function drawn() {
    if (row !== state.row) return;
    if (performance.now() < waryUntil || isLoading()) return requestAnimationFrame(drawn);
    seenAt = performance.now();
    $("row").ariaBusy = "false";
  });
}

/** Something changed that the user did not ask for, so the next key or click may be meant for what was there before. */
function beWary() {
  waryUntil = performance.now() + SURPRISE;
}

function choiceButton(known) {
  const digit = digitOfClass(known.id);
  const attributes = {
    class: "choice",
    "aria-keyshortcuts": digit,
    "aria-description": known.description || null,
    onclick: (event) => choose(known.id, event),
    onpointerenter: () => explain(known),
    onfocus: () => explain(known),
  };
  const key = digit && element("kbd", { "aria-hidden": "true" }, digit);
  // Many descriptions would leave no room for the row, so one at a time is shown below the buttons.
  const hasRoom = known.description && !hasManyClasses();
  const description =
    hasRoom && element("small", { "aria-hidden": "true", title: known.description }, known.description);
  return element("button", attributes, key, chip(known.id), description);
}

function explain(known) {
  if (!known) return $("meaning").replaceChildren("Point at a class, or search for it, to read what it means.");
  $("meaning").replaceChildren(element("strong", {}, known.name), " ", known.description || "It has no description.");
}

function showClasses(classes) {
  if (choices.length) {
    beWary();
    awaitDrawing();
  }
  assignDigits(classes);
  choices = classes.map((known) => ({ ...known, button: choiceButton(known) }));
  const isMany = hasManyClasses();
  const isDescribed = classes.some((known) => known.description);
  $("answers").classList.toggle("many", isMany);
  $("answers").classList.toggle("described", isDescribed && !isMany);
  $("meaning").hidden = !isMany || !isDescribed;
  searchBox.hidden = !isMany;
  searchBox.placeholder = `Type to search the ${classes.length} classes, then Enter`;
  if (!isMany) searchBox.value = "";
  search();
  enable();
}

/** How well a class fits the search, from 0 for not at all. A space finds an underscore too, as in `card_lost`. */
export function fit({ name, description }, wanted) {
  const plain = (text) => text.toLowerCase().replaceAll("_", " ");
  if (plain(name) === plain(wanted)) return 4;
  if (plain(name).startsWith(plain(wanted))) return 3;
  if (plain(name).includes(plain(wanted))) return 2;
  return plain(description).includes(plain(wanted)) ? 1 : 0;
}

function search() {
  const wanted = searchText();
  matches = choices.filter((choice) => fit(choice, wanted)).sort((a, b) => fit(b, wanted) - fit(a, wanted));
  showMatches();
}

function showMatches() {
  const isSearching = Boolean(searchText());
  const best = isSearching ? matches[0] : undefined;
  for (const choice of choices) choice.button.classList.toggle("best", choice === best);
  // The answers keep their height during a search, so that the row above them does not jump.
  $("class-list").style.minHeight = isSearching ? `${$("class-list").offsetHeight}px` : "";
  if (matches.length) $("choices").replaceChildren(...matches.map((choice) => choice.button));
  else $("choices").replaceChildren(element("p", { class: "hint" }, "No class has that name."));
  explain(best);
  if (isSearching) speak(best ? `Enter chooses ${best.name}.` : "No class has that name.");
}

/** Give the keys back to the page. */
function endSearch() {
  searchBox.value = "";
  searchBox.blur();
  search();
}

function enable() {
  const { row, summary } = state;
  const canAnswer = Boolean(row) && isOnline();
  for (const { id, button } of choices) {
    button.ariaDisabled = !canAnswer;
    button.ariaCurrent = row?.label === id;
  }
  $("skip").ariaDisabled = !canAnswer || row.seen !== null;
  $("undo").ariaDisabled = !isOnline();
  $("open-class").ariaDisabled = !isOnline();
  $("write-note").disabled = !row;
  const isAuditing = row?.audit || summary?.audit_open > 0;
  $("show-guess").disabled = !canAnswer || isAuditing || row.label !== null;
  $("show-guess").title = isAuditing ? "Hidden in an audit, so that it cannot sway your answer" : "";
}

searchBox.oninput = (event) => {
  if (searchBox.value || event.isComposing) search();
  else endSearch();
};
searchBox.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") return endSearch();
  if (!searchText() || !matches.length) return;
  if (event.key === "Enter" && !event.repeat) return choose(matches[0].id, event);
  if (event.key === "ArrowDown") matches.push(matches.shift());
  else if (event.key === "ArrowUp") matches.unshift(matches.pop());
  else return;
  event.preventDefault();
  showMatches();
};
$("skip").onclick = (event) => choose(null, event);
$("undo").onclick = undo;
// A clicked button would keep the focus, and the space bar, pressed to scroll the next row, would answer it.
$("answers").onclick = ({ detail: clicks, target }) => {
  if (clicks) target.closest("button")?.blur();
};

on("classes", showClasses);
on("interrupted", beWary);
on("row", awaitDrawing);
for (const topic of ["row", "amended", "summary", "connection"]) on(topic, enable);
on("answered", (label) => {
  const button = choices.find(({ id }) => id === label)?.button ?? $("skip");
  button.animate(FLASH, FLASH_TIME);
});
