// The card in the middle: the row on show with the model's guess, or why there is no row.

import { showCells } from "./cells.js";
import { $, element, percent } from "./dom.js";
import { chip } from "./marks.js";
import { complain } from "./notices.js";
import { isReviewing, stopReviewing } from "./queue.js";
import { get } from "./server.js";
import { emit, on, state } from "./state.js";

const LIKELIEST = 4; // classes whose probability a guess shows

function showRow(row) {
  $("row").hidden = !row;
  $("no-row").hidden = Boolean(row);
  if (!row) return;
  $("row").classList.toggle("audit", row.audit);
  $("row-name").textContent = `Row ${row.name}`;
  $("back").hidden = !isReviewing();
  $("leave").hidden = isReviewing() || !row.audit;
  hideGuess();
  showBadge();
  showCells(row);
}

function badge(row) {
  const { audit_open } = state.summary;
  if (row.remark) return [row.remark];
  if (row.label !== null) return [row.label === row.seen ? "Labelled " : "Labelled elsewhere ", chip(row.label)];
  if (row.skipped) return ["Skipped"];
  if (row.audit) return [audit_open ? `Audit: ${audit_open} to go` : "Audit"];
  return [];
}

function showBadge() {
  if (state.row) $("row-badge").replaceChildren(...badge(state.row));
}

function showWhyNone(why) {
  $("no-row-title").textContent = why?.title ?? "Choosing a row…";
  $("no-row-reason").textContent = why?.text ?? "";
  for (const button of $("offers").children) button.hidden = !why?.offers.includes(button.value);
}

function hideGuess() {
  $("guess").replaceChildren();
  emit("guess", null);
}

function showGuess({ decision, probabilities }) {
  const ranked = probabilities.toSorted((a, b) => b[1] - a[1]).slice(0, LIKELIEST);
  const [likeliest] = ranked[0];
  const words = decision === likeliest ? "The model would decide " : "Given the costs, the model would decide ";
  const odds = ranked.map(([label, share]) => element("span", { class: "odds" }, chip(label), ` ${percent(share)} `));
  const verdict = decision === null ? ["The model would refer this row "] : [words, chip(decision), " "];
  $("guess").replaceChildren(element("strong", { class: "odds" }, ...verdict), ...odds);
  emit("guess", state.row);
}

async function toggleGuess() {
  const { row } = state;
  if ($("guess").hasChildNodes()) return hideGuess();
  try {
    const guess = await get("guess", { id: row.id });
    if (row !== state.row) return;
    if (guess) showGuess(guess);
    else $("guess").replaceChildren("The model has no guess until rows of two classes are labelled.");
  } catch (error) {
    complain("guess", error);
  }
}

$("show-guess").onclick = toggleGuess;
$("back").onclick = stopReviewing;

on("row", showRow);
on("amended", showBadge);
on("summary", showBadge);
on("classes", hideGuess);
on("no-row", showWhyNone);
