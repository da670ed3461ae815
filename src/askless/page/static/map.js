// The map of the pool. It leaves the row on show unmarked, since its neighbours would give away the model's guess.

import { $, drawing } from "./dom.js";
import { marks } from "./marks.js";
import { get } from "./server.js";
import { classOf, state } from "./state.js";
import { followStudy } from "./summary.js";

// Sizes are in the units of the map's viewBox.
const MARGIN = 10;
const CROWDED = 200; // points, past which they are drawn small
const RADIUS = { crowded: 1.6, sparse: 2.6, extraIfTold: 1.6 };
const UNDECIDED = { colour: "gray", marker: "o" };

function place({ x, y }) {
  const { width, height } = $("map").viewBox.baseVal;
  return [MARGIN + x * (width - 2 * MARGIN), height - MARGIN - y * (height - 2 * MARGIN)];
}

function layer(name, points, radius) {
  const byClass = Map.groupBy(points, (point) => point.label);
  const paths = [...byClass].map(([label, own]) => marks(classOf(label) ?? UNDECIDED, own.map(place), radius));
  return drawing("g", { class: name }, ...paths);
}

function showKey(text) {
  $("map-key").textContent = text;
}

async function draw() {
  const points = await get("map");
  const told = points.filter((point) => point.told);
  const others = points.filter((point) => !point.told);
  const radius = points.length > CROWDED ? RADIUS.crowded : RADIUS.sparse;
  $("map").replaceChildren(layer("predicted", others, radius), layer("told", told, radius + RADIUS.extraIfTold));
  const grey = state.summary.can_decide ? "grey ones are referred" : "grey ones are not decided yet";
  const faint = others.some((point) => point.label === null) ? grey : "faint ones are predictions";
  showKey(`Similar rows lie together. Large marks are labels, and ${faint}.`);
}

export const watchMap = () => followStudy(draw, showKey);
