// The owner's dialogs about the table: its columns, more rows, hints, another table to decide, and the instructions.

import { chosenRoles, listColumns, ROLES } from "./columns.js";
import { postChange } from "./consent.js";
import { setUpDialog } from "./dialogs.js";
import { $ } from "./dom.js";
import { saveAs } from "./downloads.js";
import { mention } from "./notices.js";
import { get, getBytes, post } from "./server.js";
import { setUpSource } from "./source.js";
import { emit, on, state } from "./state.js";

const choices = new Map(); // the columns that the user has given another role

/** What a change brought stays above the row. Returns the reply, which is null if the user declined the change. */
function report(reply) {
  if (reply?.remarks.length) mention("table", reply.remarks.join(" "));
  return reply;
}

setUpDialog("table");
for (const button of $("table").querySelectorAll(".files button")) button.onclick = () => $("table").close();

setUpDialog("columns", {
  async prepare() {
    choices.clear();
    $("column-list").replaceChildren();
    listColumns($("column-list"), await get("columns"), ROLES, (key, role) => choices.set(key, role));
  },
  async submit() {
    if (!choices.size) return true;
    const reply = report(await postChange("columns", { roles: chosenRoles(choices) }));
    if (reply) emit("table");
    return reply;
  },
});

const rowsToAdd = setUpSource($("add-rows").querySelector(".source"));
setUpDialog("add-rows", { submit: async () => report(await postChange("add-rows", await rowsToAdd())) });

const hints = setUpSource($("hints").querySelector(".source"));
setUpDialog("hints", {
  submit: async ({ column }) => report(await postChange("hints", { ...(await hints()), column: column.value })),
});

const tableToDecide = setUpSource($("decide").querySelector(".source"));
setUpDialog("decide", {
  async submit({ extension, force }) {
    const reply = await post("decide", { ...(await tableToDecide()), extension: extension.value, force: force.checked });
    saveAs(await getBytes("decided", { file: reply.file }), reply.name);
    return report(reply);
  },
});

setUpDialog("edit-instructions", {
  prepare({ text }) {
    text.value = state.summary.instructions;
  },
  submit: ({ text }) => post("instructions", { text: text.value }),
});

on("summary", ({ can_decide }) => {
  $("open-decide").disabled = !can_decide;
});
