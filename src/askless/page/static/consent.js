// Asking before something that ends an audit.

import { $ } from "./dom.js";
import { post } from "./server.js";

/** Whether the user presses the button `action` rather than Cancel. */
export function askConsent({ title, text, action }) {
  const dialog = $("consent");
  $("consent-title").textContent = title;
  $("consent-text").textContent = text;
  $("consent-given").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "given");
  });
}

/** Post a change, and ask first if it would end an audit. Returns the reply, or null if the user declines. */
export async function postChange(name, fields) {
  try {
    return await post(name, fields);
  } catch (error) {
    if (error.about !== "audit") throw error;
    const isGiven = await askConsent({ title: "End the audit?", text: error.message, action: "End the audit" });
    return isGiven ? post(name, { ...fields, end_audit: true }) : null;
  }
}

$("consent-given").onclick = () => $("consent").close("given");
$("consent-declined").onclick = () => $("consent").close();
