// Spare rows, to show when the questions run out while the model is busy. The server needs no model to choose them.

import { post } from "./server.js";
import { emit, on, oneAtATime } from "./state.js";

let spares = [];
let lowWater = 0; // with fewer than this, more are fetched
const used = new Set(); // the ids of rows that this tab has shown, whose answers a reply may not know of yet

/** A failure is not reported, since the request for questions meets it too. */
export const renewSpares = oneAtATime(async () => {
  const reply = await post("spares").catch(() => null);
  if (!reply) return;
  spares = reply.rows.filter(({ id }) => !used.has(id)).map((row) => ({ ...row, layout: reply.layout, seen: null }));
  lowWater = reply.rows.length / 2;
  emit("spares");
});

export function forgetSpares() {
  spares = [];
  renewSpares();
}

export const nextSpares = (count) => spares.slice(0, count);

/** The row is on show, as a spare or otherwise, and so is no spare any more. */
export function useUp(id) {
  used.add(id);
  spares = spares.filter((row) => row.id !== id);
}

on("settled", () => {
  if (spares.length < lowWater) renewSpares();
});
