// A row's cells. The elements are built once and refilled, so that a row of 300 columns appears in one frame.

import { $, drawing, element, percent } from "./dom.js";

const MANY = 24; // columns, past which they can be searched
const FEW = 6; // columns, up to which they are set large
const LONG = 60; // characters, past which a cell takes the whole width
const DIGITS = 14; // characters, past which a number is rounded rather than broken over two lines

let views = [];
let version = null;

function histogram(bins) {
  const most = Math.max(...bins);
  // The root keeps a thin tail in sight beside a tall peak.
  const bar = (size, at) => (size ? `M${at + 0.1} 1h.8V${1 - Math.sqrt(size / most)}h-.8z` : "");
  const shape = drawing("path", { d: bins.map(bar).join("") });
  return drawing("svg", { viewBox: `0 0 ${bins.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" }, shape);
}

function cellView({ name, kind, bins }) {
  const value = element("span", { class: "value", dir: "auto" });
  const pin = bins && element("i");
  const spread = bins && element("span", { class: "spread", role: "img" }, histogram(bins), pin);
  const box = element("div", { class: `cell ${kind}` }, element("dt", { dir: "auto" }, name), element("dd", {}, value, spread));
  return { name, kind, bins, box, value, spread, pin };
}

function layOut(layout) {
  version = layout.version;
  views = layout.columns.map(cellView);
  // Whichever would push the other out of sight goes last: long text after a few short cells, many cells after text.
  const isLast = ({ kind }) => (kind === "text") === (views.length <= FEW);
  $("cells").replaceChildren(...views.toSorted((a, b) => isLast(a) - isLast(b)).map(({ box }) => box));
  $("cells").dataset.size = views.length <= FEW ? "few" : views.length > MANY ? "many" : "some";
  $("find-column").hidden = views.length <= MANY;
  findColumn();
}

export function showCells({ cells, places, layout }) {
  if (layout.version !== version) layOut(layout);
  views.forEach(({ kind, bins, box, value, spread, pin }, at) => {
    const shorten = places[at] && cells[at].length > DIGITS;
    value.textContent = shorten ? places[at].short : cells[at] || "empty";
    value.title = shorten ? cells[at] : "";
    value.classList.toggle("gap", !cells[at]);
    box.classList.toggle("long", kind === "text" || cells[at].length > LONG);
    if (!spread) return;
    pin.hidden = !places[at];
    const where = places[at] ? `Higher than ${percent(places[at].below)} of rows` : "No number";
    spread.title = spread.ariaLabel = where;
    if (places[at]) pin.style.left = percent((places[at].bin + 0.5) / bins.length, 1);
  });
  // In a wide table people watch the same few columns, so only a text starts again from its top.
  if (views.some(({ kind }) => kind === "text")) $("cells").scrollTop = 0;
}

function findColumn() {
  const wanted = $("find-column").value.trim().toLowerCase();
  for (const { name, box } of views) box.hidden = !name.toLowerCase().includes(wanted);
}

$("find-column").oninput = findColumn;
$("find-column").onkeydown = ({ key }) => key === "Enter" && $("find-column").blur();
