// The map of the pool. It leaves the row on show unmarked, since its neighbours would give away the model's guess.

import { $, drawing } from "./dom.js";
import { marks } from "./marks.js";
import { get, Refusal } from "./server.js";
import { on, oneAtATime, state } from "./state.js";

const MARGIN = 10;
const REST = 1500; // milliseconds between drawings, so that the map leaves the processor to the questions
const UNDECIDED = { colour: "gray", marker: "o" };

let drawnRevision = null;

function draw(points) {
  const { width, height } = $("map").viewBox.baseVal;
  const place = ({ x, y }) => [MARGIN + x * (width - 2 * MARGIN), height - MARGIN - y * (height - 2 * MARGIN)];
  const layer = (name, told, radius) => {
    const byClass = Map.groupBy(points.filter((point) => point.told === told), (point) => point.label);
    const paths = [...byClass].map(([label, own]) => marks(state.summary.classes[label] ?? UNDECIDED, own.map(place), radius));
    return drawing("g", { class: name }, ...paths);
  };
  const radius = points.length > 200 ? 1.6 : 2.6;
  $("map").replaceChildren(layer("predicted", false, radius), layer("told", true, radius + 1.6));
  $("map-key").textContent = "Similar rows lie together. Large marks are labels, and faint ones are predictions.";
}

const refresh = oneAtATime(async () => {
  const revision = state.summary?.revision;
  if (document.hidden || revision === undefined || revision === drawnRevision) return;
  try {
    draw(await get("map"));
    drawnRevision = revision;
  } catch (error) {
    if (error instanceof Refusal) $("map-key").textContent = error.message;
  }
  await new Promise((resolve) => setTimeout(resolve, REST));
});

/** Begun after the first row is on show, which it would otherwise hold up. */
export function watchMap() {
  on("summary", refresh);
  on("connection", refresh);
  document.addEventListener("visibilitychange", refresh);
  refresh();
}
