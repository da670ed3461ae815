// What the dialogs share.

import { $ } from "./dom.js";
import { send } from "./outbox.js";
import { refreshSummary } from "./summary.js";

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

/** Make the change of a dialog, one at a time, and close it. It stays open if `change` returns nothing. */
export function submitDialog(dialog, change) {
  if (dialog.ariaBusy === "true") return;
  attempt(dialog, async () => {
    if (!(await change())) return;
    await refreshSummary();
    dialog.close();
  });
}

export function openDialog(dialog) {
  dialog.querySelector("form").reset();
  dialog.querySelector(".fault").textContent = "";
  dialog.showModal();
}

/** Wire the dialog `id`, and the button `open-<id>` if there is one. `prepare` and `submit` receive its form's fields. */
export function setUpDialog(id, { prepare, submit } = {}) {
  const dialog = $(id);
  const form = dialog.querySelector("form");
  $(`open-${id}`)?.addEventListener("click", () => {
    openDialog(dialog);
    if (prepare) attempt(dialog, () => prepare(form.elements));
  });
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  form.onsubmit = (event) => {
    event.preventDefault();
    if (submit) submitDialog(dialog, () => submit(form.elements));
  };
}

setUpDialog("help");
