// A row's cells. The elements are built once and refilled, so that a row of 300 columns appears in one frame.

import { $, drawing, element, percent } from "./dom.js";

const MANY = 24; // columns, past which they can be searched
const FEW = 6; // columns, up to which they are set large
const LONG = 60; // characters, past which a cell takes the whole width
const DIGITS = 14; // characters, past which a number is rounded rather than broken over two lines

let views = [];
let version = null;

function spreadView({ bars, ends }, pin) {
  const most = Math.max(...bars);
  // The root keeps a thin tail in sight beside a tall peak.
  const bar = (size, at) => (size ? `M${at + 0.08} 1h.84V${1 - Math.sqrt(size / most)}h-.84z` : "");
  const frame = { viewBox: `0 0 ${bars.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const shape = drawing("svg", frame, drawing("path", { d: bars.map(bar).join("") }), pin);
  return element("span", { class: "spread", role: "img" }, shape, ...ends.map((end) => element("small", {}, end)));
}

function cellView({ name, text, histogram }) {
  const value = element("span", { class: "value", dir: "auto" });
  const pin = histogram && drawing("path", { class: "pin" });
  const spread = histogram && spreadView(histogram, pin);
  const words = name.split(/(?<=[_.])/).flatMap((word) => [word, element("wbr")]); // where a long name may break
  const parts = [element("dt", { dir: "auto" }, ...words), element("dd", {}, value, spread)];
  return { name, text, value, spread, pin, box: element("div", { class: text ? "cell text" : "cell" }, ...parts) };
}

function layOut(layout) {
  version = layout.version;
  views = layout.columns.map(cellView);
  // Whichever would push the other out of sight goes last: long text after a few short cells, many cells after text.
  const isLast = ({ text }) => text === (views.length <= FEW);
  $("cells").replaceChildren(...views.toSorted((a, b) => isLast(a) - isLast(b)).map(({ box }) => box));
  $("cells").dataset.size = views.length <= FEW ? "few" : views.length > MANY ? "many" : "some";
  $("find-column").hidden = views.length <= MANY;
  findColumn();
}

export function showCells({ cells, places, layout }) {
  if (layout.version !== version) layOut(layout);
  views.forEach(({ text, box, value, spread, pin }, at) => {
    const [cell, place] = [cells[at], places[at]];
    const shorten = place && cell.length > DIGITS;
    value.textContent = shorten ? place.short : cell || "empty";
    value.title = shorten ? cell : "";
    value.classList.toggle("gap", !cell);
    box.classList.toggle("long", text || cell.length > LONG);
    if (!spread) return;
    spread.title = spread.ariaLabel = place ? `Higher than ${percent(place.below)} of rows` : "No number";
    pin.setAttribute("d", place ? `M${place.bar + 0.5} 0v1` : "");
  });
  // In a wide table people watch the same few columns, so only a text starts again from its top.
  if (views.some(({ text }) => text)) $("cells").scrollTop = 0;
}

function findColumn() {
  const wanted = $("find-column").value.trim().toLowerCase();
  for (const { name, box } of views) box.hidden = !name.toLowerCase().includes(wanted);
}

$("find-column").oninput = findColumn;
$("find-column").onkeydown = ({ key }) => key === "Enter" && $("find-column").blur();
