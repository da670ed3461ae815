// The list of this tab's latest steps, and the undo, which acts on the first of them and on nothing else.
//
// A saved step is listed as the server reports it. Only what the study does not hold is added here: answers that are
// not saved yet, and answers that changed nothing.

import { postChange } from "./consent.js";
import { $, element } from "./dom.js";
import { chip } from "./marks.js";
import { mention } from "./notices.js";
import { discard, unsaved } from "./outbox.js";
import { thumbnail } from "./pictures.js";
import { reopen, review, turn } from "./queue.js";
import { isStuck } from "./saving.js";
import { get } from "./server.js";
import { on, state, updateRecent } from "./state.js";
import { refreshSummary } from "./summary.js";
import { tab } from "./tab.js";

const LISTED = 3;

let confirmations = []; // answers that gave a row what it had already, newest first: {row, order}
let hasPictures = false;
let thumbnails = new Map(); // of the listed rows, by id. They are kept, since the list is drawn anew very often.

const rowOf = (letter) => ({ id: letter.body.id, name: letter.rowName });

/** What the study does not hold has no step number, and so is placed between two steps. */
const justAfter = (revision) => revision + 0.5;

/** A letter that is still on its way comes after every saved step. */
const orderOf = (letter) => (letter.refusal ? justAfter(letter.refusedAt) : Number.MAX_VALUE);

/** Newest first, and each row once. An entry has a `letter`, or a saved `step`, or neither if it is a confirmation. */
function entries() {
  const letters = unsaved.filter((letter) => letter.action === "answer" && letter.tab === tab).toReversed();
  const all = [
    ...letters.map((letter) => ({ row: rowOf(letter), letter, order: orderOf(letter) })),
    ...confirmations,
    ...state.recent.steps.map((step) => ({ row: step.row, step, order: step.number })),
  ].sort((a, b) => b.order - a.order);
  return all.filter((entry) => entry === all.find((other) => subjectOf(other) === subjectOf(entry)));
}

const subjectOf = ({ row, step }) => (row ? `row ${row.id}` : `step ${step.number}`);

function outcome({ letter, step }) {
  const progress = (text, style) => element("span", { class: `progress ${style}` }, text);
  if (letter)
    return [chip(letter.body.label), isStuck(letter) ? progress("Not saved", "") : progress("Saving…", "spoken")];
  if (!step) return [element("span", {}, "left as it was")];
  if (!step.stands) return [element("span", {}, "changed elsewhere")];
  return [chip(step.label), progress("Saved", "spoken")];
}

function button(entry) {
  const { row, letter, step } = entry;
  if (!row) {
    const attributes = { class: "quiet", title: step.text, onclick: () => $("open-classes").click() };
    return element("button", attributes, element("span", { class: "clipped change" }, step.text));
  }
  const attributes = {
    class: letter ? "quiet unsaved" : "quiet",
    title: `See row ${row.name} again`,
    onclick: () => review(row.id),
  };
  const name = element("span", { class: "clipped" }, `Row ${row.name} `);
  return element("button", attributes, thumbnails.get(row.id), name, ...outcome(entry));
}

function show() {
  if (!state.summary) return;
  const listed = entries().slice(0, LISTED);
  hasPictures = state.row ? state.row.pictures.length > 0 : hasPictures;
  const pictured = listed.filter(({ row }) => row && hasPictures).map(({ row }) => row.id);
  thumbnails = new Map(pictured.map((id) => [id, thumbnails.get(id) ?? thumbnail(id)]));
  $("recent").replaceChildren(...listed.map((entry) => element("li", {}, button(entry))));
}

/** Take back a saved step. Returns the server's reply, or null if the user would rather keep an audit. */
export async function undoStep(step) {
  try {
    const reply = await postChange("undo", { step: step.number });
    if (reply) updateRecent(reply.recent);
    return reply;
  } finally {
    refreshSummary();
  }
}

async function takeBack(entry) {
  const { row, letter, step } = entry;
  if (step) {
    const reply = await undoStep(step);
    if (reply && row) reopen(reply, reply.text);
    else if (reply) mention("turning", reply.text);
  } else if (letter) {
    const described = await get("row", { id: row.id });
    discard(letter);
    reopen(described, "Took back the answer that was not saved");
  } else {
    const described = await get("row", { id: row.id });
    confirmations = confirmations.filter((other) => other !== entry);
    show();
    reopen(described, "Nothing to take back: it had this answer before");
  }
}

export function undo() {
  const [shown] = entries();
  if (!shown) return mention("turning", "There is nothing to undo in this tab.");
  turn(async () => {
    // An answer that was on its way has been saved or refused by now, or has left the list.
    const [last] = entries();
    if (last && subjectOf(last) === subjectOf(shown)) await takeBack(last);
  });
}

on("saved", ({ letter, recent }) => {
  if (letter.action !== "answer" || letter.tab !== tab) return;
  const madeAStep = recent.steps.some((step) => step.row?.id === letter.body.id && step.number > letter.revision);
  if (!madeAStep) confirmations.unshift({ row: rowOf(letter), order: justAfter(recent.revision) });
});
for (const topic of ["outbox", "connection", "recent", "summary"]) on(topic, show);
