// Settling disputes, one row at a time, with the votes for each class side by side.

import { postChange } from "./consent.js";
import { attempt, setUpDialog } from "./dialogs.js";
import { $, count, element, percent } from "./dom.js";
import { undoStep } from "./latest.js";
import { chip } from "./marks.js";
import { nameOf } from "./people.js";
import { addressOf, get } from "./server.js";
import { classOf, state, updateRecent } from "./state.js";
import { refreshSummary } from "./summary.js";

const dialog = $("disputes");
const otherClass = dialog.querySelector("form").elements.other;

let shown = null; // the `row` and its `place` among the disputes
let lastStep = null; // the last settlement in this dialog

function showRow(row, { columns }) {
  const picture = ({ name, fault }, column) => {
    if (fault) return element("p", { class: "hint" }, fault);
    const src = addressOf("picture", { id: row.id, column, size: "large" });
    return element("img", { src, alt: `The picture of row ${row.name} in the column ${name}` });
  };
  const cell = ({ name, text }, at) => {
    const parts = [element("dt", { dir: "auto" }, name), element("dd", { dir: "auto" }, row.cells[at])];
    return element("div", { class: text ? "text" : null }, ...parts);
  };
  $("disputed-name").textContent = `Row ${row.name}`;
  $("disputed-pictures").replaceChildren(...row.pictures.map(picture));
  $("disputed-cells").replaceChildren(...columns.map(cell));
}

function voteLine({ by, reliability, note }) {
  const weight = reliability !== null && element("span", { class: "hint" }, ` ${percent(reliability)} reliable`);
  return element("li", {}, element("bdi", {}, nameOf(by)), weight, note && element("em", {}, note));
}

function side(known, votes) {
  const onclick = () => act(() => settle(known.id));
  return element(
    "li",
    {},
    element("strong", {}, chip(known.id)),
    known.description && element("p", { class: "hint" }, known.description),
    element("ul", {}, ...votes.filter((vote) => vote.label === known.id).map(voteLine)),
    element("button", { type: "button", onclick }, "Settle as ", chip(known.id)),
  );
}

function showVotes(votes) {
  const hasVote = (known) => votes.some((vote) => vote.label === known.id);
  const { classes } = state.summary;
  const others = classes.filter((known) => !hasVote(known));
  const options = others.map(({ id, name }) => element("option", { value: id }, name));
  $("sides").replaceChildren(...classes.filter(hasVote).map((known) => side(known, votes)));
  otherClass.replaceChildren(element("option", { value: "" }, "Another class"), ...options);
  otherClass.hidden = !others.length;
  $("settle-otherwise").hidden = !others.length;
  $("settle-otherwise").disabled = true;
}

async function load(wantedPlace) {
  const { total, place, rows, layout, votes, label, confidence } = await get("dispute", { place: wantedPlace });
  await refreshSummary();
  $("dispute").hidden = !total;
  if (!total) return $("dispute-status").replaceChildren("No dispute is left.");
  shown = { row: rows[0], place };
  const leaning = `Until you settle it, the votes make it “${classOf(label).name}” (${percent(confidence)} sure).`;
  $("dispute-status").textContent = `${place + 1} of ${count(total, "dispute")}. ${leaning}`;
  $("next-dispute").hidden = total === 1;
  showRow(shown.row, layout);
  showVotes(votes);
}

async function settle(label) {
  const { row, place } = shown;
  const reply = await postChange("settle", { id: row.id, label });
  if (!reply) return;
  updateRecent(reply.recent);
  lastStep = reply.recent.steps.find((step) => step.row?.id === row.id);
  $("settled").hidden = !lastStep;
  $("settled-text").textContent = `Row ${row.name} is settled as “${classOf(label).name}”.`;
  await load(place);
  $($("dispute").hidden ? "unsettle" : "disputed-row").focus(); // The button that had the focus is gone.
}

async function unsettle() {
  if (!(await undoStep(lastStep))) return;
  $("settled").hidden = true;
  await load(shown.place);
}

/** One thing at a time, so that a second press cannot settle a row that has not been seen. */
function act(job) {
  if (dialog.ariaBusy !== "true") attempt(dialog, job);
}

setUpDialog("disputes", {
  prepare() {
    $("dispute").hidden = true;
    $("settled").hidden = true;
    $("dispute-status").textContent = "Looking…";
    return load(0);
  },
});
otherClass.onchange = () => {
  $("settle-otherwise").disabled = otherClass.value === "";
};
$("settle-otherwise").onclick = () => act(() => settle(Number(otherClass.value)));
$("next-dispute").onclick = () => act(() => load(shown.place + 1));
$("unsettle").onclick = () => act(unsettle);
