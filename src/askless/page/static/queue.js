// Which row is on show. A few questions wait here, so that the next one appears while the model is still refitting.
// If they run out all the same, as during the first fit, spare rows take their place.

import { $, speak } from "./dom.js";
import { complain, mention, withdraw } from "./notices.js";
import { save, send, unsaved } from "./outbox.js";
import { get, post, Refusal } from "./server.js";
import { forgetSpares, nextSpares, useUp } from "./spares.js";
import { classOf, emit, isOnline, on, oneAtATime, state, update } from "./state.js";
import { refreshSummary } from "./summary.js";

const FIRST_WAIT = 500; // milliseconds that the model has for the first questions, before a spare row is shown
const SPARES_IN_SIGHT = 3; // whose pictures are loaded ahead

let questions = [];
let reviewed = null; // a row from the history, shown in front of the questions
let found = []; // rows from a search, each of which is reviewed in its turn
let whyNone = null; // the server's reason for having no questions
let liveAudit = null; // the size of the audit that measures the present decisions, if there is one
let passedGoal = null; // the title of a reached goal, once the user has chosen to label on
let isTurning = false; // whether another row is being fetched, for which the next key would be meant
let isStarting = true;
let pace = 0; // how many answers were given while the last questions were being chosen
const answeredSinceAsking = new Set(); // A reply that is on its way still lists these rows.

const heldRows = () => (reviewed ? [reviewed, ...questions] : questions);

/** A row's `label` follows the study, but `seen` stays what the user first saw: an answer replaces only that. */
const rowsOf = ({ rows, layout }) => rows.map((row) => ({ ...row, layout, seen: row.label }));

export const isReviewing = () => reviewed !== null;

function isAtGoal() {
  const { goal } = state.summary;
  return Boolean(goal?.reached) && goal.title !== passedGoal;
}

/** A label on a spare row would end an audit, or go on past the goal. */
function maySpare() {
  const hasAudit = state.summary.has_live_audit && state.leftAudit === null;
  return !isStarting && !whyNone && !hasAudit && !isAtGoal();
}

function show() {
  if (!heldRows().length && maySpare()) questions = nextSpares(1);
  if (heldRows().length) useUp(heldRows()[0].id);
  update("row", heldRows()[0] ?? null);
  emit("held", [...heldRows(), ...nextSpares(SPARES_IN_SIGHT)]);
  if (!state.row) emit("no-row", whyNone);
}

/** Bring what the page says of a row's label, skip or note up to date. */
function amend(id, standing) {
  for (const row of heldRows().filter((held) => held.id === id)) {
    if ("label" in standing && standing.label !== row.label) row.remark = null;
    Object.assign(row, standing);
  }
  if (state.row?.id === id) emit("amended");
}

export const refill = oneAtATime(async () => {
  answeredSinceAsking.clear();
  for (const { action, body } of unsaved) if (action === "answer") answeredSinceAsking.add(body.id);
  const answeredBefore = answeredSinceAsking.size;
  if (isStarting) setTimeout(stopWaiting, FIRST_WAIT);
  try {
    const reply = await post("questions", {
      leave: state.leftAudit,
      at_goal: isAtGoal(),
      pace,
      watched: heldRows().map((row) => row.id),
    });
    pace = answeredSinceAsking.size - answeredBefore;
    withdraw("questions");
    takeQuestions(reply);
    followAudit(reply);
  } catch (error) {
    if (error instanceof Refusal && !questions.length)
      whyNone = { title: "No row could be chosen", text: error.message, offers: [] };
    complain("questions", error);
  }
  show();
});

function stopWaiting() {
  isStarting = false;
  show();
}

function takeQuestions(reply) {
  // The row being read stays, or a key meant for it would label another. Only the start or end of an audit replaces it,
  // and not while a note is being typed, whose letters would turn into shortcuts.
  const isTyping = document.activeElement === $("note");
  const kept = questions.slice(0, 1).filter((row) => row.audit === reply.auditing || isTyping);
  if (questions.length && !kept.length) emit("interrupted");
  const fresh = rowsOf(reply).filter((row) => !answeredSinceAsking.has(row.id) && row.id !== kept[0]?.id);
  questions = [...kept, ...fresh];
  whyNone = reply.why_none;
  if (reply.revision < state.recent.revision) return; // It is older than a note that this tab has saved since.
  for (const [id, standing] of Object.entries(reply.standings)) amend(id, standing);
}

function followAudit({ audit: size, why_no_audit }) {
  if (size !== null) withdraw("audit");
  else if (liveAudit !== null && state.leftAudit === null) mention("audit", why_no_audit);
  liveAudit = size;
  if (state.leftAudit !== size) update("leftAudit", null);
}

/** Label the row on show with the class of this id, or skip it if that is null. */
export function answer(label) {
  const { row } = state;
  if (!row || isTurning || !isOnline()) return;
  if (label === null && row.seen !== null) return;
  const what = label === null ? `skipping row ${row.name}` : `“${classOf(label).name}” for row ${row.name}`;
  save("answer", row, { label, seen: row.seen, end_audit: state.leftAudit !== null }, what);
  answeredSinceAsking.add(row.id);
  questions = questions.filter(({ id }) => id !== row.id);
  reviewed = found.shift() ?? null;
  whyNone = null;
  withdraw("turning");
  show();
  emit("answered", label);
  speak(`Chose ${what}. ${state.row ? `Now row ${state.row.name}.` : ""}`);
}

/** Run a job that puts another row on show, once the answers so far are sent. No row can be answered meanwhile. */
export async function turn(job) {
  if (isTurning || !isOnline()) return;
  isTurning = true;
  withdraw("turning");
  try {
    await send();
    await job();
    show();
    if (state.row) speak(`Now row ${state.row.name}. ${state.row.remark ?? ""}`);
  } catch (error) {
    complain("turning", error);
  } finally {
    isTurning = false;
  }
}

/** Within a `turn`, put the row of a reply first: as a question if it has no answer, and else for review. */
export function reopen(reply, remark) {
  const row = { ...rowsOf(reply)[0], remark };
  const isOpen = row.label === null && !row.skipped;
  if (reviewed?.isFound && reviewed.id !== row.id) found.unshift(reviewed);
  reviewed = isOpen ? null : row;
  if (isOpen) questions = [row, ...questions.filter(({ id }) => id !== row.id)];
}

/** Show any row, to look at it again or to correct it. */
export function review(id) {
  turn(async () => {
    [reviewed] = rowsOf(await get("row", { id }));
  });
}

/** Show the rows that a search found, one after another, and then go back to the questions. */
export function goThrough(reply) {
  turn(() => {
    const remark = (place) => `Found: ${place + 1} of ${reply.rows.length}`;
    [reviewed, ...found] = rowsOf(reply).map((row, place) => ({ ...row, isFound: true, remark: remark(place) }));
  });
}

export function stopReviewing() {
  found = [];
  reviewed = null;
  show();
}

/** Go on to other rows. The user has agreed that the first label on one of them ends the audit. */
export function leaveAudit() {
  update("leftAudit", liveAudit);
  return refill();
}

export function labelPastGoal() {
  passedGoal = state.summary.goal?.title;
  return refill();
}

export function resumeAudit() {
  update("leftAudit", null);
  stopReviewing();
  return refill();
}

on("table", () => {
  // The held rows may have left the table, or show a column that is now hidden.
  questions = [];
  found = [];
  reviewed = null;
  forgetSpares();
  emit("interrupted");
  show();
  refill();
});
on("spares", show);
on("saved", ({ letter }) => {
  if (letter.action === "note") amend(letter.body.id, { note: letter.body.text });
});
on("refused", ({ body, refusal }) => {
  if (refusal.about === "note") amend(body.id, { note: refusal.stored });
});
on("settled", async () => {
  const before = state.summary;
  await refreshSummary();
  if (state.summary === before) refill(); // A new summary brings a refill by itself.
});
