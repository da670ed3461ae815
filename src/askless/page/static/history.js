// The list of answers. Choosing one puts its row on show, where it can be corrected.

import { attempt, setUpDialog } from "./dialogs.js";
import { $, count, element } from "./dom.js";
import { chip } from "./marks.js";
import { thumbnail } from "./pictures.js";
import { review } from "./queue.js";
import { get } from "./server.js";
import { on, oneAtATime } from "./state.js";

// What each view says when it has rows, and when it has none.
const HINTS = {
  all: ["Choose one to see it again, or to correct it.", "Nothing is answered yet."],
  doubtful: [
    "The other labels speak against these, the first one most. They may still be right.",
    "No label looks wrong.",
  ],
  skipped: ["Choose one to label it after all.", "No row is skipped."],
  noted: ["Choose one to see its row.", "No row has a note."],
};

const fields = $("history").querySelector("form").elements;
const when = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

let listedAt = Infinity; // the revision that the list shows

function line({ id, name, glimpse, has_picture, label, skipped, note, time, suggested }) {
  const onclick = () => {
    $("history").close();
    review(id);
  };
  const button = element(
    "button",
    { type: "button", class: "quiet", onclick },
    has_picture && thumbnail(id),
    element("strong", {}, `Row ${name} `),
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

const query = () => ({ view: fields.view.value, search: fields.search.value });
const listedCount = () => $("entries").children.length;

/** Fetch a page of entries, or `wantedCount` if that is more, and list them from the place `start` on. */
async function load(start, wantedCount = 0) {
  const { view, search } = query();
  const { revision, total, entries } = await get("history", { view, search, start, count: wantedCount });
  if (view !== query().view || search !== query().search) return; // The user has moved on to another list.
  const [some, none] = HINTS[view];
  if (total) $("history-hint").textContent = `${count(total, "row")}. ${some}`;
  else $("history-hint").textContent = search ? "No row matches." : none;
  const kept = [...$("entries").children].slice(0, start);
  $("entries").replaceChildren(...kept, ...entries.map(line));
  $("more-entries").hidden = listedCount() >= total;
  listedAt = revision;
}

const reload = oneAtATime(() => attempt($("history"), () => load(0, listedCount())));

/** The old list goes at once, so that it cannot be taken for the new one. */
function startList() {
  listedAt = Infinity;
  $("entries").replaceChildren();
  $("more-entries").hidden = true;
  $("history-hint").textContent = "Looking…";
  reload();
}

setUpDialog("history");
$("open-history").addEventListener("click", startList);
$("history").oninput = startList;
$("more-entries").onclick = () => attempt($("history"), () => load(listedCount()));
on("summary", ({ revision }) => {
  if ($("history").open && revision > listedAt) reload();
});
