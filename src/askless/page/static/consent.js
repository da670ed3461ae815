// Asking before something that ends an audit.

import { $ } from "./dom.js";
import { post } from "./server.js";

/** Whether the user presses the button `action` rather than Cancel. */
export function askConsent({ title, text, action }) {
  const dialog = $("consent");
  $("consent-title").textContent = title;
  $("consent-text").textContent = text;
  $("consent-given").textContent = action;
  dialog.showModal();
  return new Promise((resolve) => {
    // The event "close" comes a frame late, by when a quick key may have asked the next question.
    function answer(isGiven) {
      dialog.close();
      resolve(isGiven);
    }
    $("consent-given").onclick = () => answer(true);
    $("consent-declined").onclick = () => answer(false);
    dialog.onclose = () => {
      if (!dialog.open) resolve(false);
    };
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
