// The owner's list of people: their links, and how far they agree.

import { postChange } from "./consent.js";
import { attempt, setUpDialog } from "./dialogs.js";
import { $, count, element, number, percent } from "./dom.js";
import { chip } from "./marks.js";
import { get, post } from "./server.js";
import { on, oneAtATime } from "./state.js";

const dialog = $("people");
const form = dialog.querySelector("form");
const fields = form.elements;

/** Whoever answers on the owner's page, or in the shell without a name, has none. */
export const nameOf = (by) => by || "You (the owner)";

const figure = (share) => (share == null ? "–" : percent(share));

function linkCell({ by, link }) {
  if (link !== "live") return element("span", { class: "hint" }, link === "revoked" ? "Revoked" : "–");
  const onclick = () => attempt(dialog, () => revoke(by));
  return element("button", { type: "button", "aria-label": `Revoke the link of ${by}`, onclick }, "Revoke");
}

function personLine(person) {
  const cells = [number(person.votes), figure(person.agreement), figure(person.reliability), linkCell(person)];
  const name = element("th", { scope: "row" }, element("bdi", {}, nameOf(person.by)));
  return element("tr", {}, name, ...cells.map((cell) => element("td", {}, cell)));
}

const confusionLine = ({ classes: [one, other], rows }) =>
  element("li", {}, chip(one), " and ", chip(other), ` are confused on ${count(rows, "row")}`);

/** A line that is as it was stays, so that a refresh takes neither the focus nor a click from its button. */
function showPeople(people) {
  const shown = [...$("people-lines").children];
  const lines = people.map(personLine);
  if (lines.length !== shown.length) return $("people-lines").replaceChildren(...lines);
  lines.forEach((line, place) => {
    [...line.cells].forEach((cell, column) => {
      const old = shown[place].cells[column];
      if (!old.isEqualNode(cell)) old.replaceWith(cell);
    });
  });
}

const load = oneAtATime(async () => {
  const { people, address, agreement, overlap, confusions, disputes } = await get("people");
  showPeople(people);
  $("team").hidden = !people.length;
  $("nobody").hidden = people.some((person) => person.link);
  fields.address.defaultValue = address ?? location.origin;
  $("agreement").textContent = agreement;
  $("confusions").replaceChildren(...confusions.map(confusionLine));
  $("overlap").defaultValue = Number((100 * overlap).toFixed(2));
  $("open-disputes").hidden = !disputes;
  $("open-disputes").textContent = `Settle ${count(disputes, "dispute")}`;
});

async function invite() {
  const name = fields.name.value.trim();
  const { link } = await post("invite", { name, address: fields.address.value });
  const reach = link.startsWith("https:")
    ? ""
    : " It works on this machine only. For others, give the address of an HTTPS proxy in front of this page.";
  fields.name.value = "";
  fields.link.value = link;
  $("new-link").hidden = false;
  $("copy-link").textContent = "Copy";
  $("link-text").textContent =
    `Send this link to ${name} alone. It is shown only once, and replaces any earlier link of theirs.${reach}`;
  fields.link.select();
  await load();
}

async function revoke(name) {
  await post("revoke", { name });
  $("new-link").hidden = true;
  await load();
}

async function copyLink() {
  await navigator.clipboard.writeText(fields.link.value);
  $("copy-link").textContent = "Copied";
}

async function setOverlap() {
  if (await postChange("overlap", { overlap: $("overlap").valueAsNumber / 100 })) $("set-overlap").textContent = "Saved";
  await load();
}

setUpDialog("people", {
  prepare() {
    $("new-link").hidden = true;
    $("overlap-form").reset();
    $("set-overlap").textContent = "Set";
    return load();
  },
  submit: invite,
});
$("copy-link").onclick = () => attempt(dialog, copyLink);
$("overlap").oninput = () => {
  $("set-overlap").textContent = "Set";
};
$("overlap-form").onsubmit = (event) => {
  event.preventDefault();
  attempt(dialog, setOverlap);
};
on("summary", () => {
  if (dialog.open) load().catch(() => {}); // The summary's own request reports a failure.
});
