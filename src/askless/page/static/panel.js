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

function showQuality({ quality, quality_text, audit_open, labelled, skipped, rows }) {
  // A running figure would tell the person auditing what the model decided for the last row.
  const known = quality && !audit_open;
  $("measured").hidden = !known;
  $("error").textContent = known ? percent(quality.error, 1) : "";
  $("staleness").textContent = known && quality.stale ? "Stale" : "";
  $("quality").textContent = audit_open ? `An audit is under way, with ${count(audit_open, "row")} to go.` : quality_text;
  $("open-audit").textContent = quality && !quality.stale ? "Audit more rows" : "Start an audit";
  $("open-audit").hidden = audit_open > 0 || !labelled || labelled + skipped === rows;
}

on("summary", (summary) => {
  showCounts(summary);
  showAdvice(summary);
  showQuality(summary);
});
