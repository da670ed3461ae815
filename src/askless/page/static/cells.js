// A row's cells. The elements are built once and refilled, so that a row of 300 columns appears in one frame.

import { $, drawing, element, percent } from "./dom.js";

const MANY = 24; // columns, past which they can be searched
const FEW = 6; // columns, up to which they are set large
const LONG = 60; // characters, past which a cell takes the whole width
const ONE_COLUMN = 21; // characters of a number or code that fit one column, in the smallest type that is legible
const NUMBER_OR_CODE = /^\S*\d\S*$|^\S{0,4}[\d\s.,'’-]+\S{0,4}$/; // such as A-1234, or EUR 2 989 626,88

let views = []; // one for each column
let layoutVersion = null;

function spreadView({ bars, ends }, pin) {
  const most = Math.max(...bars);
  // The root keeps a thin tail in sight beside a tall peak.
  const bar = (size, at) => (size ? `M${at + 0.08} 1h.84V${1 - Math.sqrt(size / most)}h-.84z` : "");
  const frame = { viewBox: `0 0 ${bars.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const shape = drawing("svg", frame, drawing("path", { d: bars.map(bar).join("") }), pin);
  return element("span", { class: "spread", role: "img" }, shape, ...ends.map((end) => element("small", {}, end)));
}

function cellView({ name, text: isText, histogram }) {
  const value = element("span", { class: "value", dir: "auto" });
  const pin = histogram ? drawing("path", { class: "pin" }) : null;
  const spread = histogram ? spreadView(histogram, pin) : null;
  const words = name.split(/(?<=[_.])/).flatMap((word) => [word, element("wbr")]); // where a long name may break
  const parts = [element("dt", { dir: "auto" }, ...words), element("dd", {}, value, spread)];
  const box = element("div", { class: isText ? "cell text" : "cell" }, ...parts);
  return { name, isText, value, spread, pin, box };
}

function sizeOf(columnCount) {
  if (columnCount <= FEW) return "few";
  return columnCount > MANY ? "many" : "some";
}

function layOut(layout) {
  layoutVersion = layout.version;
  views = layout.columns.map(cellView);
  const size = sizeOf(views.length);
  const texts = views.filter((view) => view.isText);
  const others = views.filter((view) => !view.isText);
  // Whichever would push the other out of sight goes last: long text after a few short cells, many cells after text.
  const ordered = size === "few" ? [...others, ...texts] : [...texts, ...others];
  $("cells").replaceChildren(...ordered.map((view) => view.box));
  $("cells").dataset.size = size;
  $("find-column").hidden = size !== "many";
  findColumn();
}

function showCell({ isText, box, value, spread, pin }, cell, place) {
  const isLong = isText || cell.length > LONG;
  // A number or a code that is broken over two lines reads as two, so its type shrinks to fit instead.
  const isUnbroken = !isLong && (Boolean(spread) || NUMBER_OR_CODE.test(cell));
  value.textContent = cell || "empty";
  value.classList.toggle("gap", !cell);
  value.style.setProperty("--characters", isUnbroken ? cell.length : 1);
  box.classList.toggle("long", isLong);
  box.classList.toggle("wide", isUnbroken && cell.length > ONE_COLUMN);
  if (!spread) return;
  spread.title = place ? `Higher than ${percent(place.below)} of rows` : "No number";
  spread.ariaLabel = spread.title;
  pin.setAttribute("d", place ? `M${place.bar + 0.5} 0v1` : "");
}

export function showCells({ cells, places, layout }) {
  if (layout.version !== layoutVersion) layOut(layout);
  views.forEach((view, at) => showCell(view, cells[at], places[at]));
  // Just before the row is painted: scrolling lays the page out, which the key's handler need not wait for.
  requestAnimationFrame(() => $("cells").scrollTo(0, 0));
}

function findColumn() {
  const wanted = $("find-column").value.trim().toLowerCase();
  for (const { name, box } of views) box.hidden = !name.toLowerCase().includes(wanted);
}

$("find-column").oninput = findColumn;
$("find-column").onkeydown = ({ key }) => {
  if (key === "Enter") $("find-column").blur();
};
