// The grid of costs. A line is what a row truly is, and a column is what askless decides.

import { postChange } from "./consent.js";
import { setUpDialog } from "./dialogs.js";
import { $, element } from "./dom.js";
import { chip } from "./marks.js";
import { get } from "./server.js";
import { classOf, state } from "./state.js";
import { refreshSummary } from "./summary.js";

const LARGEST_GRID = 60; // classes; a larger grid would be too slow to draw, and to fill in

let boxes = []; // {truth, decision, input}, where a decision of null stands for every wrong one

const isChanged = (input) => input.value.trim() !== input.defaultValue;
const line = (...cells) => element("tr", {}, ...cells);
const heading = (scope, words, label) =>
  element("th", { scope }, element("span", { class: "hint" }, words), label !== null && chip(label));

/** A text box, since a browser's number box drops a decimal comma without a word. The server reads the text. */
function costCell(cost, truth, decision) {
  const decided = decision === null ? "anything else" : `“${classOf(decision).name}”`;
  const meaning = `deciding ${decided} for a row that is truly “${classOf(truth).name}”`;
  const input = element("input", {
    inputmode: "decimal",
    autocomplete: "off",
    value: cost,
    required: cost === null ? null : "",
    placeholder: cost === null ? "varies" : null,
    class: truth === decision ? "right" : null,
    "aria-label": `The cost of ${meaning}`,
    onfocus: () => $("cost-reading").replaceChildren(`This box is the cost of ${meaning}.`),
  });
  boxes.push({ truth, decision, input });
  return element("td", {}, input);
}

function wholeGrid({ classes, costs }) {
  const top = line(element("td"), ...classes.map((decision) => heading("col", "askless says ", decision)));
  const lines = classes.map((truth, at) => {
    const cells = classes.map((decision, column) => costCell(costs[at][column], truth, decision));
    return line(heading("row", "The row is truly ", truth), ...cells);
  });
  return [top, ...lines];
}

/** One box for each class: the cost of missing it. */
function missesOnly({ classes, costs }) {
  const top = line(element("td"), heading("col", "askless says anything else", null));
  const lines = classes.map((truth, at) => {
    const misses = costs[at].toSpliced(at, 1);
    const common = misses.every((cost) => cost === misses[0]) ? misses[0] : null;
    return line(heading("row", "The row is truly ", truth), costCell(common, truth, null));
  });
  return [top, ...lines];
}

async function prepare({ price }) {
  boxes = [];
  $("cost-grid").replaceChildren();
  const stored = await get("costs");
  await refreshSummary();
  const layOut = stored.classes.length > LARGEST_GRID ? missesOnly : wholeGrid;
  $("cost-grid").classList.toggle("misses", layOut === missesOnly);
  $("cost-grid").replaceChildren(...layOut(stored));
  boxes.find(({ truth, decision }) => truth !== decision).input.focus();
  price.parentElement.hidden = Boolean(state.summary.goal); // A stated goal says by itself when to stop.
  price.defaultValue = stored.price ?? "";
}

/** Only what the user changed is sent, so that what another program has set meanwhile stays. */
function submit({ price }) {
  const changed = boxes.filter(({ input }) => isChanged(input));
  const changes = changed.map(({ truth, decision, input }) => ({ truth, decision, cost: input.value }));
  return postChange("costs", { changes, price: isChanged(price) ? price.value.trim() : null });
}

setUpDialog("costs", { prepare, submit });
