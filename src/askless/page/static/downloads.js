// The files that the page offers.

import { attempt, setUpDialog } from "./dialogs.js";
import { $, element } from "./dom.js";
import { getFile } from "./server.js";
import { on } from "./state.js";

const KEPT = 60000; // milliseconds that the browser has to save a file before its memory is freed

const buttons = $("downloads").querySelectorAll(".files button");

export function saveAs(blob, name) {
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), KEPT);
}

const download = async (name) => saveAs(await getFile(name), `${document.querySelector("h1").textContent}-${name}`);

setUpDialog("downloads");
for (const button of buttons) button.onclick = () => attempt($("downloads"), () => download(button.value));

on("summary", ({ can_decide, rests_on }) => {
  $("rests-on").textContent = rests_on;
  $("rests-on").hidden = !rests_on;
  $("no-decisions").hidden = can_decide;
  for (const button of buttons) button.disabled = !can_decide && button.value.startsWith("decisions");
});
