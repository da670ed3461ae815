// The card in the middle: the row on show with its note and the model's guess, or why there is no row.

import { showCells } from "./cells.js";
import { $, element, percent } from "./dom.js";
import { chip } from "./marks.js";
import { complain } from "./notices.js";
import { save } from "./outbox.js";
import { isReviewing, leaveAudit, stopReviewing } from "./queue.js";
import { get } from "./server.js";
import { on, state } from "./state.js";

const LIKELIEST = 4; // classes whose probability a guess shows

let noted = null; // the row that the text in the note box is about

function showRow(row) {
  saveNote();
  $("row").hidden = !row;
  $("no-row").hidden = Boolean(row);
  noted = row;
  if (!row) return;
  $("row-name").textContent = `Row ${row.name}`;
  $("back").hidden = !isReviewing();
  $("leave").hidden = isReviewing() || !row.audit;
  $("guess").replaceChildren();
  $("note").value = row.note;
  $("note-strip").hidden = !row.note;
  showBadge();
  showCells(row);
}

function showBadge() {
  const { row, summary } = state;
  if (!row) return;
  let parts = [];
  if (row.remark) parts = [row.remark];
  else if (row.label !== null) parts = ["Labelled ", chip(row.label)];
  else if (row.skipped) parts = ["Skipped"];
  else if (row.audit) parts = [summary.audit_open ? `Audit: ${summary.audit_open} to go` : "Audit"];
  $("row-badge").replaceChildren(...parts);
  $("row").classList.toggle("audit", row.audit);
}

function showWhyNone(why) {
  $("no-row-title").textContent = why?.title ?? "Choosing a row…";
  $("no-row-reason").textContent = why?.text ?? "";
  for (const button of $("offers").children) button.hidden = !why?.offers.includes(button.value);
}

async function toggleGuess() {
  const { row } = state;
  if ($("guess").hasChildNodes()) return $("guess").replaceChildren();
  try {
    const guess = await get("guess", { id: row.id });
    if (row !== state.row) return;
    if (!guess) return $("guess").replaceChildren("The model has no guess before the first label.");
    const ranked = [...guess.probabilities.entries()].sort((a, b) => b[1] - a[1]).slice(0, LIKELIEST);
    const odds = ranked.map(([label, share]) => element("span", { class: "odds" }, chip(label), ` ${percent(share)} `));
    const words = guess.decision === ranked[0][0] ? "The model would decide " : "Given the costs, the model would decide ";
    $("guess").replaceChildren(element("strong", { class: "odds" }, words, chip(guess.decision), " "), ...odds);
  } catch (error) {
    complain("guess", error);
  }
}

function saveNote() {
  const text = $("note").value.trim();
  if (!noted || text === noted.note) return;
  noted.note = text;
  save("note", { id: noted.id, text }, `the note on row ${noted.name}`);
}

$("write-note").onclick = () => {
  $("note-strip").hidden = false;
  $("note").focus();
};
$("note").onblur = () => {
  saveNote();
  $("note-strip").hidden = !$("note").value.trim();
};
$("note").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("note").blur();
};
$("show-guess").onclick = toggleGuess;
$("back").onclick = stopReviewing;
$("leave").onclick = leaveAudit;
$("offers").onclick = ({ target }) => (target.value === "leave" ? leaveAudit() : $(`open-${target.value}`)?.click());

addEventListener("pagehide", saveNote);
on("row", showRow);
on("summary", showBadge);
on("no-row", showWhyNone);
