// Starting, leaving, resuming and withdrawing an audit.

import { askConsent } from "./consent.js";
import { setUpDialog } from "./dialogs.js";
import { $, count } from "./dom.js";
import { complain } from "./notices.js";
import { send } from "./outbox.js";
import { labelPastGoal, leaveAudit, resumeAudit } from "./queue.js";
import { post } from "./server.js";
import { state } from "./state.js";
import { refreshSummary } from "./summary.js";

const rowsToGo = () => count(state.summary.audit_open, "row");

async function leave() {
  const isGiven = await askConsent({
    title: "Leave the audit?",
    text: `It has ${rowsToGo()} to go. You can resume it until you label any other row. That label ends it.`,
    action: "Leave it",
  });
  if (isGiven) leaveAudit();
}

async function withdrawAudit() {
  const isGiven = await askConsent({
    title: "Withdraw the audit?",
    text: `It has ${rowsToGo()} to go, which can then be asked about like any other. The answers so far stay as labels.`,
    action: "Withdraw it",
  });
  if (!isGiven) return;
  try {
    await send();
    await post("withdraw-audit");
    await refreshSummary();
  } catch (error) {
    complain("audit", error);
  }
}

setUpDialog("audit", {
  async submit({ size }) {
    await post("audit", { size: size.valueAsNumber });
    await resumeAudit();
    return true;
  },
});

const OFFERS = {
  downloads: () => $("open-downloads").click(),
  goal: () => $("open-goal").click(),
  more: labelPastGoal,
  audit: () => $("open-audit").click(),
  leave: leaveAudit, // This button itself says that the audit's figure goes stale.
  resume: resumeAudit,
  withdraw: withdrawAudit,
};

for (const button of $("offers").children) button.onclick = OFFERS[button.value];
$("leave").onclick = leave;
$("resume-audit").onclick = resumeAudit;
$("withdraw-audit").onclick = withdrawAudit;
