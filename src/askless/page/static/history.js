// The list of answers. Choosing one puts its row on show, where it can be corrected.

import { attempt, setUpDialog } from "./dialogs.js";
import { $, count, element } from "./dom.js";
import { chip } from "./marks.js";
import { review } from "./queue.js";
import { get } from "./server.js";
import { state } from "./state.js";

const PAGE = 100; // entries drawn at a time
const HINTS = {
  all: ["Choose one to see it again, or to correct it.", "Nothing is answered yet."],
  doubtful: ["The other labels speak against these, the first one most. They may still be right.", "No label looks wrong."],
  skipped: ["Choose one to label it after all.", "No row is skipped."],
  noted: ["Choose one to see its row.", "No row has a note."],
};

const fields = $("history").querySelector("form").elements;
const when = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
let entries = [];
let shown = PAGE;

function line({ id, name, label, skipped, note, source, time, suggested }) {
  const onclick = () => {
    $("history").close();
    review(id);
  };
  const doubt = suggested !== null && element("span", { class: "odds" }, "looks like ", chip(suggested));
  return element(
    "button",
    { type: "button", class: "quiet", onclick },
    element("strong", { class: "clipped" }, `Row ${name} `),
    label !== null || skipped ? chip(label) : element("span", { class: "hint" }, "no answer"),
    element("span", { class: "remark" }, doubt, element("span", { class: "clipped", title: note }, ` ${note} `)),
    element("span", { class: "hint" }, time ? `${source}, ${when.format(new Date(time))}` : ""),
  );
}

function show() {
  const wanted = fields.search.value.trim().toLowerCase();
  const words = ({ name, label, note }) => `${name}\n${state.summary.classes[label]?.name ?? ""}\n${note}`.toLowerCase();
  const found = entries.filter((entry) => words(entry).includes(wanted));
  const [some, none] = HINTS[fields.view.value];
  $("history-hint").textContent = entries.length ? `${count(found.length, "row")}. ${some}` : none;
  $("entries").replaceChildren(...found.slice(0, shown).map((entry) => element("li", {}, line(entry))));
  $("more-entries").hidden = found.length <= shown;
}

async function load() {
  const view = fields.view.value;
  entries = [];
  shown = PAGE;
  show();
  $("history-hint").textContent = "Looking…";
  const found = await get("history", { view });
  if (view !== fields.view.value) return;
  entries = found;
  show();
}

setUpDialog("history", { prepare: load });
for (const choice of fields.view) choice.onchange = () => attempt($("history"), load);
fields.search.oninput = show;
$("more-entries").onclick = () => {
  shown += PAGE;
  show();
};
