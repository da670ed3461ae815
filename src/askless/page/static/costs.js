// The grid of costs. A line is what a row truly is, and a column is what askless decides.

import { setUpDialog } from "./dialogs.js";
import { $, element } from "./dom.js";
import { chip } from "./marks.js";
import { get, post } from "./server.js";
import { state } from "./state.js";
import { refreshSummary } from "./summary.js";

const LARGEST = 60; // classes; a larger grid would be too slow to draw, and to fill in

let boxes = []; // by true class, then by decision

function box(cost, truth, decision) {
  const { classes } = state.summary;
  const meaning = `deciding “${classes[decision].name}” for a row that is truly “${classes[truth].name}”`;
  return element("input", {
    type: "number",
    min: 0,
    step: "any",
    required: "",
    value: cost,
    class: truth === decision ? "right" : null,
    "aria-label": `The cost of ${meaning}`,
    onfocus: () => ($("cost-reading").textContent = `This box is the cost of ${meaning}.`),
  });
}

async function prepare({ price }) {
  $("cost-grid").replaceChildren();
  boxes = [];
  if (state.summary.classes.length > LARGEST) throw new Error("There are too many classes for a grid. Use “askless set --miss” or “--costs”.");
  const now = await get("costs");
  await refreshSummary();
  const labels = [...now.costs.keys()];
  const line = (...cells) => element("tr", {}, ...cells);
  const heading = (scope, words, label) => element("th", { scope }, element("span", { class: "hint" }, words), chip(label));
  boxes = now.costs.map((costs, truth) => costs.map((cost, decision) => box(cost, truth, decision)));
  $("cost-grid").replaceChildren(
    line(element("td"), ...labels.map((label) => heading("col", "askless says ", label))),
    ...labels.map((truth) =>
      line(heading("row", "The row is truly ", truth), ...boxes[truth].map((input) => element("td", {}, input))),
    ),
  );
  boxes[0][1]?.focus();
  price.value = now.price ?? "";
}

function submit({ price }) {
  const costs = boxes.map((line) => line.map((input) => input.valueAsNumber));
  return post("costs", { costs, price: price.value === "" ? null : price.valueAsNumber });
}

setUpDialog("costs", { prepare, submit });
