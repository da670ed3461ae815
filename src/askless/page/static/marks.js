// The sign of a class: a colour and a shape, the same in the buttons, the counts, the map and the report.

import { drawing, element } from "./dom.js";
import { classOf } from "./state.js";

// Outlines around (x, y) of about the same area as a circle of radius r, under Matplotlib's names for them.
const SHAPES = {
  o: (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`,
  "^": (x, y, r) => `M${x} ${y - 1.15 * r}l${1.2 * r} ${2.1 * r}h${-2.4 * r}z`,
  s: (x, y, r) => `M${x - 0.9 * r} ${y - 0.9 * r}h${1.8 * r}v${1.8 * r}h${-1.8 * r}z`,
  D: (x, y, r) => `M${x} ${y - 1.2 * r}l${1.2 * r} ${1.2 * r}l${-1.2 * r} ${1.2 * r}l${-1.2 * r} ${-1.2 * r}z`,
  v: (x, y, r) => `M${x} ${y + 1.15 * r}l${1.2 * r} ${-2.1 * r}h${-2.4 * r}z`,
};

/** One path that has the mark of a class at each of the points. */
export function marks({ colour, marker }, points, radius) {
  return drawing("path", { fill: colour, d: points.map(([x, y]) => SHAPES[marker](x, y, radius)).join("") });
}

/** The mark and name of the class with this id. Null stands for a skip. */
export function chip(label) {
  const known = classOf(label);
  if (!known) return element("span", { class: "chip hint" }, label === null ? "skipped" : "a changed class");
  const mark = drawing("svg", { viewBox: "0 0 12 12", "aria-hidden": "true" }, marks(known, [[6, 6]], 4.8));
  const title = known.description ? `${known.name}: ${known.description}` : known.name;
  return element("span", { class: "chip", title }, mark, element("bdi", { class: "clipped" }, known.name));
}
