// Whether everything is on the disk: the light at the top, and the notice of a lost connection.

import { $, count } from "./dom.js";
import { notify, withdraw } from "./notices.js";
import { unsaved } from "./outbox.js";
import { isOnline, on, state } from "./state.js";
import { isOwner } from "./visitor.js";

const CAUSES = {
  lost: "The connection to askless is lost. If it has stopped, run “askless label” again.",
  restarted: "askless was restarted. Open the address that it printed, and this tab will carry on too.",
};
const LABELLER_CAUSES = {
  lost: "The connection to the study is lost. This page carries on when it is back.",
  restarted: "Your link no longer works. Ask the study's owner for a new one, and open it in this browser.",
};

export const isStuck = (letter) => Boolean(letter.refusal) || !isOnline();

function light() {
  const stuck = unsaved.filter(isStuck).length;
  if (stuck) return { kind: "bad", text: `${stuck} not saved` };
  if (!isOnline()) return { kind: "bad", text: "Not connected" };
  if (unsaved.length) return { kind: "busy", text: "Saving…" };
  if (state.hasDraft) return { kind: "busy", text: "Writing a note" };
  return { kind: "good", text: "All saved" };
}

function showConnection() {
  if (isOnline()) return withdraw("connection");
  const kept = unsaved.length
    ? `This browser keeps ${count(unsaved.length, "answer")} to save then.`
    : "Every answer is saved.";
  notify("connection", `${(isOwner ? CAUSES : LABELLER_CAUSES)[state.connection]} ${kept}`);
}

function show() {
  const { kind, text } = light();
  $("saving").textContent = text;
  $("saving").dataset.kind = kind;
  showConnection();
}

on("outbox", show);
on("connection", show);
on("hasDraft", show);
