// Which row is on show. A few questions wait here, so that the next one appears while the model is still refitting.

import { $, speak } from "./dom.js";
import { complain, mention, withdraw } from "./notices.js";
import { save, send, unsaved } from "./outbox.js";
import { get, post, Refusal } from "./server.js";
import { emit, on, oneAtATime, state, update } from "./state.js";
import { refreshSummary } from "./summary.js";
import { tab } from "./tab.js";

let questions = [];
let reviewed = null; // a row from the history, shown in front of the questions
let whyNone = null; // the server's reason for having no questions
let audit = null; // the size of the audit whose figure holds, if there is one
let leave = null; // the same, once the user has chosen to label other rows all the same
let turning = false; // whether another row is being fetched, for which the next key would be meant
const answeredSinceAsking = new Set(); // A reply that is on its way still lists these.

function show() {
  update("row", reviewed ?? questions[0] ?? null);
  if (!state.row) emit("no-row", whyNone);
}

const rowsOf = ({ rows, layout }) => rows.map((row) => ({ ...row, layout }));

export const isReviewing = () => reviewed !== null;

export const refill = oneAtATime(async () => {
  answeredSinceAsking.clear();
  for (const { action, body } of unsaved) if (action === "answer") answeredSinceAsking.add(body.id);
  let reply;
  try {
    reply = await post("questions", { tab, leave });
  } catch (error) {
    if (error instanceof Refusal && !questions.length) whyNone = { title: "No row could be chosen", text: error.message, offers: [] };
    complain("questions", error);
    return show();
  }
  withdraw("questions");
  const fresh = rowsOf(reply).filter((row) => !answeredSinceAsking.has(row.id));
  // The row being read stays, or a key meant for it would label another. Only the start or end of an audit replaces it,
  // and not while a note is being typed, whose letters would turn into shortcuts.
  const kept = questions.slice(0, 1).filter((row) => row.audit === reply.auditing || document.activeElement === $("note"));
  if (questions.length && !kept.length) emit("interrupted");
  questions = [...kept, ...fresh.filter((row) => row.id !== kept[0]?.id)];
  whyNone = reply.why_none;
  if (reply.audit !== null) withdraw("audit");
  else if (audit !== null && leave === null) mention("audit", "The study has changed, so the audit is stale. Take the change back to restore it.");
  audit = reply.audit;
  if (audit === null) leave = null;
  show();
});

/** Label the row on show with the class at this position, or skip it if that is null. */
export function answer(label) {
  const { row } = state;
  if (!row || turning || state.connection !== "online") return;
  if (label === null && row.label !== null) return;
  const what = label === null ? `skipping row ${row.name}` : `“${state.summary.classes[label].name}” for row ${row.name}`;
  const step = save("answer", { id: row.id, label, seen: row.label }, what);
  answeredSinceAsking.add(row.id);
  questions = questions.filter(({ id }) => id !== row.id);
  reviewed = null;
  whyNone = null;
  withdraw("turning");
  show();
  emit("answered", { row, step });
  speak(`Chose ${what}. ${state.row ? `Now row ${state.row.name}.` : ""}`);
}

/** Show the row that `request` brings, once the answers so far are saved. */
async function turnTo(request) {
  if (turning || state.connection !== "online") return;
  turning = true;
  try {
    await send();
    await request();
    show();
    speak(`Now row ${state.row.name}. ${state.row.remark ?? ""}`);
  } catch (error) {
    complain("turning", error);
  } finally {
    turning = false;
  }
}

export const undo = () =>
  turnTo(async () => {
    if (unsaved.length) throw new Error("An answer is not saved yet. Settle that first, then undo.");
    const reply = await post("undo", { tab });
    const row = { ...rowsOf(reply)[0], remark: reply.text };
    const isOpen = row.label === null && !row.skipped;
    reviewed = isOpen ? null : row;
    if (isOpen) questions = [row, ...questions.filter(({ id }) => id !== row.id)];
    emit("undone", row.id);
    refreshSummary();
  });

/** Show any row, to look at it again or to correct it. */
export const review = (id) => turnTo(async () => ([reviewed] = rowsOf(await get("row", { id }))));

export function stopReviewing() {
  reviewed = null;
  show();
}

export function leaveAudit() {
  leave = audit;
  refill();
}

on("settled", async () => {
  const before = state.summary;
  await refreshSummary();
  if (state.summary === before) refill(); // A new summary brings a refill by itself.
});
