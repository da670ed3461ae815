// The side panel's figures: labels per class, the advice, and the quality.

import { $, count, element, number, percent } from "./dom.js";
import { chip } from "./marks.js";
import { on } from "./state.js";

function showCounts({ classes, labelled, skipped, rows }) {
  const most = Math.max(1, ...classes.map((entry) => entry.count));
  const line = ({ count: labels, colour }, label) => {
    const bar = element("i");
    Object.assign(bar.style, { width: percent(labels / most, 1), background: colour });
    return element("li", {}, chip(label), element("span", { class: "bar" }, bar), element("span", {}, number(labels)));
  };
  $("labelled").textContent = number(labelled);
  $("pool").textContent = `of ${count(rows, "row")}${skipped ? `, ${number(skipped)} skipped` : ""}`;
  $("counts").replaceChildren(...classes.map(line));
}

function showAdvice({ advice }) {
  $("advice").textContent = advice.reason;
  $("verdict").textContent = advice.stop ? "You can stop" : "";
}

function showQuality({ quality, not_measured, audit_open, labelled, skipped, rows }) {
  // A running figure would tell the person auditing what the model decided for the last row.
  const running = audit_open && `An audit is under way, with ${count(audit_open, "row")} to go.`;
  const finished = labelled + skipped === rows;
  $("quality").textContent = running || quality?.text || (finished ? not_measured : "It is not measured yet.");
  $("staleness").textContent = !running && quality?.stale ? "Stale" : "";
  $("audit-sizes").textContent = quality ? "" : not_measured;
  $("open-audit").textContent = quality && !quality.stale ? "Audit more rows" : "Start an audit";
  $("open-audit").hidden = audit_open > 0 || !labelled || finished;
}

on("summary", (summary) => {
  showCounts(summary);
  showAdvice(summary);
  showQuality(summary);
});
