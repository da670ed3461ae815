// Changing the classes: the list of them, and adding, renaming, describing, merging and removing one.

import { fit } from "./choices.js";
import { postChange } from "./consent.js";
import { attempt, openDialog, setUpDialog, submitDialog } from "./dialogs.js";
import { $, count, element } from "./dom.js";
import { undoStep } from "./latest.js";
import { chip } from "./marks.js";
import { on, state } from "./state.js";
import { refreshSummary } from "./summary.js";

const listFields = $("classes").querySelector("form").elements;
const editFields = $("edit-class").querySelector("form").elements;

let edited = null; // the class in the dialog that edits one, as it was when that opened

function line(known) {
  const button = element(
    "button",
    { type: "button", class: "quiet", onclick: () => edit(known) },
    chip(known.id),
    element("span", { class: "hint" }, ` ${count(known.count, "label")} `),
    element("span", { class: "glimpse hint" }, known.description),
  );
  return element("li", {}, button);
}

function showList() {
  if (!$("classes").open) return;
  const found = state.summary.classes.filter((known) => fit(known, listFields.search.value.trim()));
  $("class-entries").replaceChildren(...found.map(line));
  $("classes-hint").textContent = found.length
    ? "Choose one to rename, describe, merge or remove it."
    : "No class matches.";
  const [last] = state.recent.steps;
  $("last-change").hidden = !last || last.row !== null;
  $("last-change-text").textContent = `Last change: ${last?.text}`;
}

/** What the last change brought with it, such as how a file was read. It goes with the next click on a button. */
function showRemarks(remarks) {
  $("class-remarks").textContent = remarks.join(" ");
}

function edit(known) {
  edited = known;
  const others = state.summary.classes.filter(({ id }) => id !== known.id);
  const options = others.map(({ id, name }) => element("option", { value: id }, name));
  editFields.into.replaceChildren(element("option", { value: "" }, "Choose a class"), ...options);
  editFields.name.defaultValue = known.name;
  editFields.description.defaultValue = known.description;
  $("edit-class-title").textContent = `The class “${known.name}”`;
  $("merge-class").disabled = true;
  $("remove-class").disabled = known.count > 0;
  $("removal-hint").textContent = known.count
    ? `It has ${count(known.count, "label")}. To remove it, merge it into another class, which takes them.`
    : "It has no labels, so it can simply be removed.";
  openDialog($("edit-class"));
}

/** Null for what the user left as it was, so that what another program has set meanwhile stays. */
const ifChanged = (box) => (box.value === box.defaultValue ? null : box.value);

function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

async function readFile() {
  const [file] = listFields.file.files;
  const content = await base64Of(file);
  listFields.file.value = ""; // so that choosing the same file again counts as a change
  const reply = await postChange("classes-file", { name: file.name, content });
  if (!reply) return;
  await refreshSummary();
  const found = `${count(reply.added, "new class", "new classes")} and ${count(reply.described, "description")}`;
  showRemarks([`Read ${file.name}: ${found}.`, ...reply.remarks]);
}

async function merge() {
  const reply = await postChange("merge-class", { class: edited.id, into: Number(editFields.into.value) });
  if (reply) showRemarks(reply.remarks);
  return reply;
}

setUpDialog("classes", {
  prepare() {
    showRemarks([]);
    showList();
  },
});
setUpDialog("class", {
  submit: ({ name, description }) => postChange("add-class", { name: name.value, description: description.value }),
});
setUpDialog("edit-class", {
  submit: ({ name, description }) =>
    postChange("edit-class", { class: edited.id, name: ifChanged(name), description: ifChanged(description) }),
});

$("classes").addEventListener("click", ({ target }) => {
  if (target.closest("button")) showRemarks([]);
});
listFields.search.oninput = showList;
listFields.file.onchange = () => attempt($("classes"), readFile);
$("choose-classes-file").onclick = () => listFields.file.click();
$("add-to-classes").onclick = () => openDialog($("class"));
$("undo-change").onclick = () => {
  const [shown] = state.recent.steps;
  attempt($("classes"), () => undoStep(shown));
};

editFields.into.onchange = () => {
  $("merge-class").disabled = editFields.into.value === "";
};
$("merge-class").onclick = () => submitDialog($("edit-class"), merge);
$("remove-class").onclick = () => {
  submitDialog($("edit-class"), () => postChange("remove-class", { class: edited.id }));
};

on("summary", showList);
on("recent", showList);
