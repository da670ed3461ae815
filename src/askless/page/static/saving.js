// Showing what is on the disk and what is not: the light at the top, the latest answers, and a lost connection.

import { $, count, element } from "./dom.js";
import { chip } from "./marks.js";
import { notify, withdraw } from "./notices.js";
import { unsaved } from "./outbox.js";
import { review } from "./queue.js";
import { emit, on, state } from "./state.js";

const LATEST = 3;
let latest = [];

function progress(step) {
  if (step.saved) return "Saved";
  return step.refused || state.connection !== "online" || !unsaved.includes(step) ? "Not saved" : "Saving…";
}

function showLight() {
  const stuck = unsaved.filter((step) => progress(step) === "Not saved").length;
  let [kind, text] = ["good", "All saved"];
  if (stuck) [kind, text] = ["bad", `${stuck} not saved`];
  else if (state.connection !== "online") [kind, text] = ["bad", "Not connected"];
  else if (unsaved.length) [kind, text] = ["busy", "Saving…"];
  $("saving").textContent = text;
  $("saving").dataset.kind = kind;
}

function showLatest() {
  const line = ({ row, step }) =>
    element(
      "button",
      { class: step.saved ? "quiet" : "quiet unsaved", title: "See this row again", onclick: () => review(row.id) },
      element("span", { class: "clipped" }, `Row ${row.name}`),
      chip(step.body.label),
      element("span", { class: progress(step) === "Not saved" ? "progress" : "progress spoken" }, progress(step)),
    );
  $("recent").replaceChildren(...latest.map((answer) => element("li", {}, line(answer))));
}

function showConnection() {
  if (state.connection === "online") return withdraw("connection");
  const cause =
    state.connection === "lost"
      ? "The connection to askless is lost. If it has stopped, run “askless label” again."
      : "askless was restarted. Open the address that it printed, and this tab will carry on too.";
  const kept = unsaved.length ? `This browser keeps ${count(unsaved.length, "answer")} to save then.` : "Every answer is saved.";
  notify("connection", `${cause} ${kept}`);
}

function show() {
  showLight();
  showLatest();
  showConnection();
}

on("outbox", show);
on("connection", show);
on("answered", (answer) => {
  latest = [answer, ...latest.filter(({ row }) => row.id !== answer.row.id)].slice(0, LATEST);
  show();
});
on("undone", (id) => {
  if (id !== latest[0]?.row.id) emit("interrupted"); // The last answer changed nothing, so an earlier one was taken back.
  latest = latest.filter(({ row }) => row.id !== id);
  show();
});
