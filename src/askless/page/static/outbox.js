// Answers and notes on their way to the disk. Each stays in the browser's storage until the server says that it is
// saved, so it outlives a reload, a closed tab and a stopped server. Sending one twice does no harm.

import { post, Refusal } from "./server.js";
import { emit, on, oneAtATime, state, updateRecent } from "./state.js";
import { otherOpenTabs, tab } from "./tab.js";

const PREFIX = `unsaved/${document.body.dataset.study}/`;

/**
 * The letters, oldest first. A letter is one request: {key, time, revision, tab, action, body, what, rowName}.
 * A refused one also has its `refusal`, and `refusedAt`, the revision that the page knew then.
 */
export const unsaved = [];

/** The letters that are to be sent. The others wait for the user's choice. */
const due = new Set();

const haveSameSubject = (one, other) => one.action === other.action && one.body.id === other.body.id;

/** Send an "answer" or a "note" for a row. `what` names it in a message, as in "good for row 7". */
export function save(action, row, fields, what) {
  const letter = {
    key: PREFIX + crypto.randomUUID(),
    time: Date.now(),
    revision: state.recent.revision,
    tab,
    action,
    body: { id: row.id, ...fields },
    what,
    rowName: row.name,
  };
  localStorage.setItem(letter.key, JSON.stringify(letter));
  // Answering again settles a refusal. Left in place, the older answer could later replace this one.
  unsaved.filter((older) => older.refusal && haveSameSubject(older, letter)).forEach(discard);
  unsaved.push(letter);
  due.add(letter);
  emit("outbox");
  send();
}

/** Resolves once no letter is due, or the connection is lost. */
export const send = oneAtATime(async () => {
  while (due.size) {
    const letter = unsaved.find((candidate) => due.has(candidate));
    try {
      const { recent } = await post(letter.action, { ...letter.body, tab: letter.tab });
      if (letter.tab === tab) updateRecent(recent);
      emit("saved", { letter, recent });
      discard(letter);
    } catch (error) {
      if (!(error instanceof Refusal)) return; // It is sent again when the connection is back.
      refuse(letter, error);
    }
  }
});

function refuse(letter, refusal) {
  const place = unsaved.indexOf(letter);
  const isReplaced = unsaved.slice(place + 1).some((later) => haveSameSubject(later, letter));
  if (place < 0 || isReplaced) return discard(letter);
  due.delete(letter);
  letter.refusal = refusal;
  letter.refusedAt ??= state.recent.revision;
  emit("refused", letter);
  emit("outbox");
}

/** Send a refused letter again, with these fields changed. */
export function retry(letter, fields = {}) {
  Object.assign(letter.body, fields);
  letter.refusal = null;
  localStorage.setItem(letter.key, JSON.stringify(letter));
  due.add(letter);
  emit("outbox");
  send();
}

export function discard(letter) {
  if (!unsaved.includes(letter)) return;
  localStorage.removeItem(letter.key);
  unsaved.splice(unsaved.indexOf(letter), 1);
  due.delete(letter);
  emit("outbox");
  emit("settled", letter);
}

/** A letter that an earlier release left has neither `revision` nor `rowName`. */
function storedLetter(key) {
  const letter = JSON.parse(localStorage.getItem(key));
  return { revision: 0, rowName: letter.body.id, ...letter };
}

/** Take over what this tab before a reload, or a tab that is now closed, could not send. */
export async function resume() {
  const openTabs = await otherOpenTabs();
  const known = new Set(unsaved.map((letter) => letter.key));
  const left = Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX) && !known.has(key))
    .map(storedLetter)
    .filter((letter) => !openTabs.has(letter.tab))
    .sort((a, b) => a.time - b.time);
  unsaved.push(...left);
  for (const letter of left) due.add(letter);
  emit("outbox");
  await send();
}

// A change of the study may have settled a conflict, or altered it. Sending the letter again, as it is, finds out.
on("summary", () => {
  for (const letter of unsaved) if (letter.refusal?.about) due.add(letter);
  send();
});

addEventListener("beforeunload", (event) => {
  if (unsaved.length) event.preventDefault();
});
