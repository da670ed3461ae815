// What stands above the row: the next step with its buttons, and the owner's instructions.

import { $, count, element } from "./dom.js";
import { on, state } from "./state.js";
import { isOwner } from "./visitor.js";

const LABELS_BEFORE_SEARCH = 15; // after so many, a class that has none is probably rare; not tuned

// Each button does what another on the page does: its text, and that other one's id.
const DOWNLOAD = ["Get the results", "open-downloads"];
const SEARCH = ["Search for it", "open-search"];
const GOAL = ["Choose another goal", "open-goal"];
const RESUME = ["Finish the audit", "resume-audit"];
const AUDIT = ["Check the decisions", "open-audit"];

const FIRST_STEP = ["Read the row. Then click its class below, or press that class's key. Each answer is saved at once."];

/** The next step: what to say, and then its buttons, the main one first. */
function ownersStep(summary) {
  const { goal, advice, quality, audit_open, labelled, skipped, rows, can_decide } = summary;
  if (audit_open && state.leftAudit !== null) return ["Finish the audit, or end it by labelling another row.", RESUME];
  if (audit_open) return [`Label ${count(audit_open, "more row")} of the audit, which checks the decisions.`];
  if (goal?.reached) return ["The goal is reached, so the job is done.", DOWNLOAD];
  if (goal?.out_of_reach) return ["The goal looks out of reach. Your labels stay if you change it.", GOAL];
  if (labelled + skipped === rows) return ["Every row is answered, so the job is done.", DOWNLOAD];
  if (!goal && quality && !quality.stale) return ["The audit has checked the decisions, so the job is done.", DOWNLOAD];
  if (!goal && advice.stop && can_decide)
    return ["You can stop, and let askless decide the other rows. Check a few first, to see how good it is.", AUDIT, DOWNLOAD];
  if (!labelled) return FIRST_STEP;
  const unseen = summary.classes.find((known) => !known.count);
  if (unseen && labelled >= LABELS_BEFORE_SEARCH && summary.has_words)
    return [`No row is “${unseen.name}” yet. Keep labelling, or find one by its words.`, SEARCH];
  if (goal) return ["Keep labelling. askless chooses the rows, and says here when the goal is reached."];
  return ["Keep labelling. askless learns from each answer, and says here when you can stop."];
}

const labellersStep = () => (state.row ? FIRST_STEP : ["There is no row for you at the moment."]);

let shown = null;

function showStep() {
  const step = isOwner ? ownersStep(state.summary) : labellersStep();
  if (JSON.stringify(step) === shown) return; // A screen reader would read it out again, and a button lose the focus.
  shown = JSON.stringify(step);
  const [text, ...buttons] = step;
  const button = ([name, id], place) =>
    element("button", { class: place ? null : "primary", onclick: () => $(id).click() }, name);
  $("step").textContent = text;
  $("step-buttons").replaceChildren(...buttons.map(button));
}

function showInstructions({ instructions }) {
  $("instructions").hidden = !instructions;
  if ($("instructions-text").textContent !== instructions) $("instructions-text").textContent = instructions;
}

for (const topic of ["summary", "leftAudit", "row"]) on(topic, showStep);
on("summary", showInstructions);
