// What the dialogs share, and the small ones: a new class, an audit, the downloads and the keys.

import { $, element } from "./dom.js";
import { send } from "./outbox.js";
import { refill, stopReviewing } from "./queue.js";
import { file, post } from "./server.js";
import { refreshSummary } from "./summary.js";
import { tab } from "./tab.js";

/** Do something for a dialog, after the answers given so far are saved. A failure is shown in the dialog. */
export async function attempt(dialog, job) {
  const fault = dialog.querySelector(".fault");
  fault.textContent = "";
  dialog.ariaBusy = "true";
  try {
    await send();
    await job();
  } catch (error) {
    fault.textContent = error.message;
  } finally {
    dialog.ariaBusy = "false";
  }
}

/** Make the button `open-<id>` open the dialog `<id>`. `prepare` and `submit` receive the fields of its form. */
export function setUpDialog(id, { prepare, submit } = {}) {
  const dialog = $(id);
  const form = dialog.querySelector("form");
  $(`open-${id}`).onclick = () => {
    form.reset();
    dialog.querySelector(".fault").textContent = "";
    dialog.showModal();
    if (prepare) attempt(dialog, () => prepare(form.elements));
  };
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!submit || dialog.ariaBusy === "true") return;
    attempt(dialog, async () => {
      await submit(form.elements);
      await refreshSummary();
      dialog.close();
    });
  };
}

async function download(name) {
  const address = URL.createObjectURL(await file(name));
  const stem = document.querySelector("h1").textContent;
  element("a", { href: address, download: `${stem}-${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

setUpDialog("help");
setUpDialog("downloads");
setUpDialog("class", { submit: ({ name }) => post("class", { name: name.value }) });
setUpDialog("audit", {
  async submit({ size }) {
    await post("audit", { tab, size: size.valueAsNumber });
    stopReviewing();
    await refill();
  },
});

for (const button of $("downloads").querySelectorAll(".files button")) {
  button.onclick = () => attempt($("downloads"), () => download(button.value));
}
