// The side panel's figures: labels per class, remarks, the advice, the hints, and the quality.

import { $, count, element, number, percent } from "./dom.js";
import { chip } from "./marks.js";
import { get } from "./server.js";
import { on, state } from "./state.js";
import { followStudy } from "./summary.js";
import { isOwner } from "./visitor.js";

let leaks = []; // sentences that name a column which gives the label away

function showCounts({ classes, labelled, skipped, rows }) {
  const most = Math.max(1, ...classes.map((known) => known.count));
  function line(known) {
    const bar = element("i");
    bar.style.width = percent(known.count / most, 1);
    bar.style.background = known.colour;
    return element(
      "li",
      {},
      chip(known.id),
      element("span", { class: "bar" }, bar),
      element("span", {}, number(known.count)),
    );
  }
  $("labelled").textContent = number(labelled);
  $("pool").textContent = `of ${count(rows, "row")}${skipped ? `, ${number(skipped)} skipped` : ""}`;
  $("counts").replaceChildren(...classes.map(line));
}

function showRemarks() {
  const remarks = [...leaks, ...state.summary.cost_remarks];
  $("remarks").replaceChildren(...remarks.map((remark) => element("li", {}, remark)));
  $("remarks").parentElement.hidden = !remarks.length;
}

function showAdvice({ advice, goal }) {
  $("advice").parentElement.hidden = Boolean(goal);
  $("advice").textContent = advice.reason;
  $("verdict").textContent = advice.stop ? "You can stop" : "";
}

function showHints({ hints }) {
  const line = ({ source, text }) => element("li", {}, element("strong", {}, `${source}:`), ` ${text}`);
  $("hint-sources").replaceChildren(...hints.map(line));
  $("hint-sources").parentElement.hidden = !hints.length;
}

function qualityText({ quality, not_measured, audit_open }, isFinished) {
  // A running figure would tell the person auditing what the model decided for the last row.
  if (audit_open) return `An audit is under way, with ${count(audit_open, "row")} to go.`;
  if (quality) return quality.text;
  return isFinished ? not_measured : "It is not measured yet.";
}

function showQuality() {
  const { summary, leftAudit } = state;
  const { quality, audit_open } = summary;
  const isFinished = summary.labelled + summary.skipped === summary.rows;
  // A stated goal does its own checking.
  $("quality").parentElement.hidden = Boolean(summary.goal) && !audit_open && (!quality || quality.stale);
  $("quality").textContent = qualityText(summary, isFinished);
  $("staleness").textContent = !audit_open && quality?.stale ? "Stale" : "";
  $("audit-sizes").textContent = quality ? "" : summary.not_measured;
  $("open-audit").textContent = quality && !quality.stale ? "Audit more rows" : "Start an audit";
  $("open-audit").hidden = audit_open > 0 || !summary.can_decide || isFinished;
  $("resume-audit").hidden = !audit_open || leftAudit === null;
  $("withdraw-audit").hidden = !audit_open;
}

function showLeaks(sentences) {
  leaks = sentences;
  showRemarks();
}

export function watchLeaks() {
  followStudy(
    async () => showLeaks(await get("leaks")),
    (reason) => showLeaks([reason]),
  );
}

on("summary", (summary) => {
  showCounts(summary);
  if (!isOwner) return;
  showRemarks();
  showAdvice(summary);
  showHints(summary);
  showQuality();
});
on("leftAudit", showQuality);
