// The start screen: opening one of the folder's studies, or making a new one.

import { chosenRoles, listColumns, ROLES } from "./columns.js";
import { $, element } from "./dom.js";
import { showChoice, typedGoal } from "./goalform.js";
import { get, post } from "./server.js";
import { setUpSource } from "./source.js";
import { oneAtATime } from "./state.js";

const LOOK = 400; // milliseconds between looks at how far a slow step has come
const START_ROLES = { ...ROLES, id: "The rows' ids", label: "Labels that I have" };
const SUBFOLDERS = JSON.stringify("folder"); // the key of the column that has each picture's subfolder

const fields = $("new").elements;
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const choices = new Map(); // the columns that the user has given a role
const item = (text) => element("li", {}, text);

/** Run a slow job, with its progress and any failure shown in the `status` block. Returns whether it worked. */
async function attempt(status, doing, job) {
  const [text, bar, fault] = status.children;
  async function showActivity() {
    const { task, messages } = await get("activity").catch(() => ({ messages: [] }));
    if (bar.hidden) return;
    text.textContent = [`${task?.name ?? doing}…`, ...messages].join(" ");
    if (task && task.done < task.total) bar.value = task.done / task.total;
    else bar.removeAttribute("value");
  }
  text.textContent = `${doing}…`;
  fault.textContent = "";
  bar.hidden = false;
  const timer = setInterval(oneAtATime(showActivity), LOOK);
  try {
    await job();
    return true;
  } catch (error) {
    fault.textContent = error.message;
    fault.scrollIntoView({ block: "nearest" });
    return false;
  } finally {
    clearInterval(timer);
    text.textContent = "";
    bar.hidden = true;
  }
}

function studyLine({ name, time }) {
  const open = async () => location.assign((await post("open", { name })).address);
  const onclick = () => attempt($("opening"), "Opening the study", open);
  const changed = element("span", {}, ` Changed ${when.format(new Date(time))}`);
  return element("button", { type: "button", onclick }, element("strong", {}, name), changed);
}

async function listStudies() {
  const studies = await get("studies");
  $("studies").replaceChildren(...studies.map(studyLine));
  $("no-studies").hidden = studies.length > 0;
}

function addClass(name = "") {
  const place = $("new-classes").children.length + 1;
  const box = (attributes) => element("input", { autocomplete: "off", ...attributes });
  const nameBox = box({ value: name, placeholder: "Name", "aria-label": `Class ${place}` });
  const descriptionBox = box({ placeholder: "What it means (optional)", "aria-label": `What class ${place} means` });
  $("new-classes").append(element("li", {}, nameBox, descriptionBox));
  return nameBox;
}

/** A line that was left empty is no class. */
function typedClasses() {
  const lines = [...$("new-classes").children].map((line) => [...line.children].map((box) => box.value.trim()));
  return lines.filter((line) => line.some(Boolean)).map(([name, description]) => ({ name, description }));
}

function listClassesToFind() {
  const sought = fields.sought.value;
  fields.sought.replaceChildren(...typedClasses().map(({ name }) => element("option", { value: name }, name)));
  if (typedClasses().some(({ name }) => name === sought)) fields.sought.value = sought;
}

/** Put the classes of a column of labels into the empty lines, and then into new ones. */
function takeClasses(names) {
  const typed = new Set(typedClasses().map(({ name }) => name.toLowerCase()));
  for (const name of names.filter((name) => !typed.has(name.toLowerCase()))) {
    const empty = [...$("new-classes").children].map((line) => line.firstChild).find((box) => !box.value);
    (empty ?? addClass()).value = name;
  }
  listClassesToFind();
}

function showTable({ summary, columns, remarks, classes, has_pictures_in_folders, name }) {
  $("table-summary").textContent = summary;
  $("table-remarks").replaceChildren(...remarks.map(item));
  listColumns($("column-list"), columns, START_ROLES, chooseRole);
  $("subfolders").hidden = !has_pictures_in_folders;
  fields.subfolders.checked = choices.get(SUBFOLDERS) === "label";
  $("text-model").hidden = !columns.some(({ role }) => role === "text");
  $("picture-model").hidden = !columns.some(({ role }) => role === "picture");
  takeClasses(classes);
  fields.study.defaultValue = name;
  $("later-steps").hidden = false;
}

const inspect = oneAtATime(() =>
  attempt($("reading"), "Reading the table", async () => {
    showTable(await post("inspect", { ...(await sourceFields()), roles: chosenRoles(choices) }));
  }),
);

function chooseRole(key, role) {
  choices.set(key, role);
  inspect();
}

const sourceFields = setUpSource(document.querySelector(".source"), ({ isNewTable }) => {
  if (isNewTable) {
    choices.clear();
    $("later-steps").hidden = true;
  }
  inspect();
});

async function create() {
  const { address, remarks } = await post("create", {
    ...(await sourceFields()),
    ...typedGoal(),
    roles: chosenRoles(choices),
    classes: typedClasses(),
    instructions: fields.instructions.value,
    words_alone: !$("text-model").hidden && fields.words_alone.checked,
    study: fields.study.value,
  });
  if (remarks.length === 1) return location.assign(address); // It only says that the study was started.
  $("start-remarks").replaceChildren(...remarks.map(item));
  $("go").onclick = () => location.assign(address);
  $("choosing").hidden = true;
  $("started").hidden = false;
  $("go").focus();
}

$("begin").onclick = async () => {
  if ($("begin").ariaDisabled === "true") return;
  $("begin").ariaDisabled = "true";
  await attempt($("creating"), "Making the study", create);
  $("begin").ariaDisabled = "false";
};
$("new").onsubmit = (event) => event.preventDefault(); // Enter in a box must not begin a study that is half described.
$("another-class").onclick = () => addClass().focus();
$("new-classes").oninput = listClassesToFind;
fields.subfolders.onchange = () => chooseRole(SUBFOLDERS, fields.subfolders.checked ? "label" : "");

addClass();
addClass();
fields.kind.value = "lowest-cost";
showChoice();
attempt($("opening"), "Looking for studies", listStudies);
