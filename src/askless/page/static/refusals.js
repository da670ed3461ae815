// What the user can do about an answer or a note that the study did not take.

import { mention, notify, withdraw } from "./notices.js";
import { discard, retry, unsaved } from "./outbox.js";
import { review } from "./queue.js";
import { on } from "./state.js";

const lettersWithNotice = new Set();

/** The buttons of a letter's notice. "Use mine" replaces only what the notice shows, and nothing newer. */
function choicesFor(letter) {
  const drop = () => discard(letter);
  const useMine = () => retry(letter, { seen: letter.refusal.stored });
  function keepBoth() {
    const { stored } = letter.refusal;
    retry(letter, { seen: stored, text: `${stored}\n${letter.body.text}`.trim() });
  }
  switch (letter.refusal.about) {
    case "label":
      return { "Use mine": useMine, "Keep the other": drop };
    case "note":
      return { "Keep both": keepBoth, "Use mine": useMine, "Keep the other": drop };
    case "audit":
      return { "Save it and end the audit": () => retry(letter, { end_audit: true }), "Discard it": drop };
    case "class":
      return { "Answer again": () => review(letter.body.id), "Discard it": drop };
    default:
      return { "Try again": () => retry(letter), "Discard it": drop };
  }
}

on("refused", (letter) => {
  const text = `Not saved: ${letter.what}. ${letter.refusal.message}`;
  if (letter.refusal.about === "skip") {
    // A skip never erases a label, so there is nothing to choose.
    discard(letter);
    mention("skip", text);
  } else {
    lettersWithNotice.add(letter);
    notify(letter.key, text, choicesFor(letter));
  }
});

on("outbox", () => {
  for (const letter of lettersWithNotice) {
    if (letter.refusal && unsaved.includes(letter)) continue;
    lettersWithNotice.delete(letter);
    withdraw(letter.key);
  }
});
