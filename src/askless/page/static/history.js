// The list of answers. Choosing one puts its row on show, where it can be corrected.

import { attempt, setUpDialog } from "./dialogs.js";
import { $, count, element } from "./dom.js";
import { chip } from "./marks.js";
import { review } from "./queue.js";
import { get } from "./server.js";
import { oneAtATime } from "./state.js";

const HINTS = {
  all: ["Choose one to see it again, or to correct it.", "Nothing is answered yet."],
  doubtful: ["The other labels speak against these, the first one most. They may still be right.", "No label looks wrong."],
  skipped: ["Choose one to label it after all.", "No row is skipped."],
  noted: ["Choose one to see its row.", "No row has a note."],
};

const fields = $("history").querySelector("form").elements;
const when = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

function line({ id, name, glimpse, label, skipped, note, time, suggested }) {
  const onclick = () => {
    $("history").close();
    review(id);
  };
  const button = element(
    "button",
    { type: "button", class: "quiet", onclick },
    element("strong", { class: "clipped" }, `Row ${name} `),
    label !== null || skipped ? chip(label) : element("span", { class: "hint" }, "no answer"),
    element(
      "span",
      { class: "remark" },
      suggested !== null && element("span", { class: "odds" }, " looks like ", chip(suggested)),
      element("em", { class: "clipped", title: note }, ` ${note} `),
    ),
    element("time", { class: "hint" }, time && when.format(new Date(time))),
    element("span", { class: "glimpse hint clipped" }, ` ${glimpse}`),
  );
  return element("li", {}, button);
}

async function load(start) {
  const [view, search] = [fields.view.value, fields.search.value];
  const { total, entries } = await get("history", { view, search, start });
  const [some, none] = HINTS[view];
  $("history-hint").textContent = total ? `${count(total, "row")}. ${some}` : search ? "No row matches." : none;
  $("entries").replaceChildren(...[...$("entries").children].slice(0, start), ...entries.map(line));
  $("more-entries").hidden = $("entries").children.length >= total;
}

const refresh = oneAtATime(() => attempt($("history"), () => load(0)));

setUpDialog("history", {
  prepare() {
    $("entries").replaceChildren();
    return load(0);
  },
});
$("history").oninput = refresh;
$("more-entries").onclick = () => attempt($("history"), () => load($("entries").children.length));
