// Answers and notes on their way to the disk. Each stays in the browser's storage until the server says that it is
// saved, so it outlives a reload, a closed tab and a stopped server. Sending one twice does no harm.

import { notify, withdraw } from "./notices.js";
import { post, Refusal } from "./server.js";
import { emit, on, oneAtATime } from "./state.js";
import { otherOpenTabs, tab } from "./tab.js";

const PREFIX = `unsaved/${document.body.dataset.study}/`;

/** Oldest first: {key, time, tab, action, body, what, refused}. */
export const unsaved = [];

/** `what` names the step in a message, as in "good for row 7". */
export function save(action, body, what) {
  const step = { key: PREFIX + crypto.randomUUID(), time: Date.now(), tab, action, body, what };
  localStorage.setItem(step.key, JSON.stringify(step));
  unsaved.push(step);
  emit("outbox");
  send();
  return step;
}

export const send = oneAtATime(async () => {
  for (let step; (step = unsaved.find(({ refused }) => !refused)); ) {
    try {
      await post(step.action, { ...step.body, tab: step.tab });
      step.saved = true;
      remove(step);
    } catch (error) {
      if (!(error instanceof Refusal)) return; // Sent again when the connection is back.
      askWhatToDo(step, error);
    }
  }
});

function remove(step) {
  localStorage.removeItem(step.key);
  unsaved.splice(unsaved.indexOf(step), 1);
  withdraw(step.key);
  emit("outbox");
  emit("settled", step);
}

function askWhatToDo(step, refusal) {
  const retry = () => {
    step.refused = false;
    step.body.insist ||= refusal.conflict;
    withdraw(step.key);
    emit("outbox");
    send();
  };
  const [again, drop] = refusal.conflict ? ["Use mine", "Keep the other"] : ["Try again", "Discard it"];
  step.refused = true;
  notify(step.key, `Not saved: ${step.what}. ${refusal.message}`, { [again]: retry, [drop]: () => remove(step) });
  emit("outbox");
}

/** Take over what this tab before a reload, or a tab that is now closed, could not send. */
export async function resume() {
  const open = await otherOpenTabs();
  const kept = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) && !unsaved.some((step) => step.key === key));
  const steps = kept.map((key) => JSON.parse(localStorage.getItem(key))).filter((step) => !open.has(step.tab));
  unsaved.push(...steps.sort((a, b) => a.time - b.time));
  emit("outbox");
  await send();
}

addEventListener("beforeunload", (event) => {
  if (unsaved.length) event.preventDefault();
});
