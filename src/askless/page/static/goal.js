// A stated goal in the side panel, and the dialog that sets it.

import { postChange } from "./consent.js";
import { drawCourse } from "./course.js";
import { setUpDialog } from "./dialogs.js";
import { $, element } from "./dom.js";
import { chosenBoxes, chosenRadio, showChoice, typedGoal } from "./goalform.js";
import { chip } from "./marks.js";
import { get } from "./server.js";
import { on, state } from "./state.js";

const figureLine = ({ name, label, text }) =>
  element("li", {}, label === null ? element("span", {}, name) : chip(label), element("span", {}, text));

function showGoal({ goal }) {
  $("standing").hidden = !goal;
  if (!goal) return;
  $("goal-name").textContent = goal.title;
  $("goal-verdict").textContent = goal.verdict;
  $("goal-verdict").className = `badge ${goal.reached ? "good" : ""} ${goal.out_of_reach ? "warn" : ""}`;
  $("goal-summary").textContent = `${goal.summary} ${goal.next}`;
  $("figures").replaceChildren(...goal.figures.map(figureLine));
  $("goal-downloads").hidden = !goal.reached;
  $("change-goal").hidden = !goal.reached && !goal.out_of_reach;
  drawCourse(goal.course);
}

async function prepare(form) {
  const classes = state.summary.classes.map(({ id, name }) => element("option", { value: id }, name));
  form.sought.replaceChildren(...classes);
  const { name, fields } = await get("goal");
  form.kind.value = name;
  for (const box of chosenBoxes()) box.value = fields[box.dataset.field] ?? box.value;
  showChoice();
  chosenRadio().focus();
}

const submit = ({ sought }) => postChange("goal", { ...typedGoal(), class: Number(sought.value) });

setUpDialog("goal", { prepare, submit });
$("change-goal").onclick = () => $("open-goal").click();
$("goal-downloads").onclick = () => $("open-downloads").click();
on("summary", showGoal);
