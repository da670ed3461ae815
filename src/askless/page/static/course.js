// The picture of the way toward a goal: a share against the number of labels.

import { $, drawing, number, percent } from "./dom.js";

// In the units of the picture's viewBox. The margins hold the numbers of the axes.
const FRAME = { left: 36, right: 294, top: 8, bottom: 100 };
const LINE_OF_TEXT = 12;

const text = (x, y, anchor, words) => drawing("text", { x, y, "text-anchor": anchor }, words);

export function drawCourse({ measure, target, shown, expected, end, right, bottom, top }) {
  const x = (labels) => FRAME.left + (labels / right) * (FRAME.right - FRAME.left);
  const y = (share) => FRAME.bottom - ((share - bottom) / (top - bottom)) * (FRAME.bottom - FRAME.top);
  function line(name, points) {
    const places = points.map(([labels, share]) => `${x(labels)},${y(share)}`);
    return drawing("polyline", { class: name, points: places.join(" ") });
  }
  const upright = (name, labels) => line(name, [bottom, top].map((share) => [labels, share]));
  const level = (name, share) => line(name, [0, right].map((labels) => [labels, share]));
  const tick = (share, words) => text(FRAME.left - 4, y(share) + 3, "end", words);
  const isClearOfTarget = (share) => target === null || Math.abs(y(share) - y(target)) > LINE_OF_TEXT;

  // An inner drawing cuts off the early points, which lie far outside the axes.
  const box = [FRAME.left, FRAME.top - 4, FRAME.right - FRAME.left + 4, FRAME.bottom - FRAME.top + 6];
  const latest = shown.at(-1);
  const lines = drawing(
    "svg",
    { x: box[0], y: box[1], width: box[2], height: box[3], viewBox: box.join(" ") },
    target !== null && level("target", target),
    end !== null && upright("end", end),
    line("expected", expected),
    line("shown", shown),
    latest && drawing("circle", { cx: x(latest[0]), cy: y(latest[1]), r: 3 }),
  );
  const below = FRAME.bottom + LINE_OF_TEXT + 2;
  $("course").replaceChildren(
    upright("axis", 0),
    level("axis", bottom),
    lines,
    ...[bottom, top].filter(isClearOfTarget).map((share) => tick(share, percent(share))),
    ...(target === null ? [] : [tick(target, `${Number((100 * target).toFixed(2))}%`)]),
    text(FRAME.left, below, "middle", "0"),
    text(FRAME.right, below, "end", `${end === null ? "" : "about "}${number(right)} labels`),
  );
  $("measure").textContent = measure;
  const isDrawn = { shown: shown.length, expected: expected.length, target: target !== null, end: end !== null };
  for (const entry of $("course-key").children) entry.hidden = !isDrawn[entry.className];
}
