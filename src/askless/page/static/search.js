// Searching all rows by their words, and putting those that were found on show one after another.

import { attempt, setUpDialog } from "./dialogs.js";
import { $, count, element, number } from "./dom.js";
import { chip } from "./marks.js";
import { thumbnail } from "./pictures.js";
import { goThrough } from "./queue.js";
import { get } from "./server.js";
import { on, oneAtATime } from "./state.js";

const box = $("search").querySelector("[name=words]");

let found = { rows: [] }; // the reply that is listed

const isOpen = (row) => row.label === null && !row.skipped;

function begin(rows) {
  $("search").close();
  goThrough({ rows, layout: found.layout });
}

function line(row, place) {
  const onclick = () => begin([row, ...found.rows.slice(place + 1).filter(isOpen)]);
  const button = element(
    "button",
    { type: "button", class: "quiet", onclick },
    row.pictures.length > 0 && thumbnail(row.id),
    element("strong", {}, `Row ${row.name} `),
    isOpen(row) ? element("span", { class: "hint" }, "no answer") : chip(row.label),
    element("span", { class: "glimpse hint clipped" }, ` ${row.glimpse}`),
  );
  return element("li", {}, button);
}

function describe({ rows, total, searched }) {
  const some = total > rows.length ? ` Here are ${rows.length}: search again for more once they are labelled.` : "";
  const part = searched ? ` Only the first ${number(searched)} rows were searched.` : "";
  return `${total ? `Found ${count(total, "row")}.` : "No row has all these words."}${some}${part}`;
}

function list(reply, hint) {
  found = reply;
  const open = reply.rows.filter(isOpen);
  $("search-hint").textContent = hint;
  $("found").replaceChildren(...reply.rows.map(line));
  $("label-found").hidden = !open.length;
  $("label-found").textContent = `Label ${count(open.length, "row")}, one by one`;
  $("label-found").onclick = () => begin(open);
}

async function load() {
  const words = box.value;
  if (!words.trim()) return;
  const reply = await get("search", { words });
  if (words === box.value) list(reply, describe(reply));
}

const reload = oneAtATime(() => attempt($("search"), load));

/** The old list goes at once, so that it cannot be taken for the new one. */
function search() {
  list({ rows: [] }, box.value.trim() ? "Looking…" : "Type words that a row of the class would have.");
  reload();
}

setUpDialog("search");
$("open-search").addEventListener("click", () => {
  search();
  box.focus();
});
on("summary", (summary) => ($("search-audit").hidden = !summary.has_live_audit));
box.oninput = search;
box.onkeydown = (event) => {
  if (event.key === "Enter" && !event.isComposing && !$("label-found").hidden) {
    event.preventDefault();
    $("label-found").click();
  }
};
