// Start-up. Each module below wires its own part of the page.

import "./audit.js";
import "./card.js";
import "./choices.js";
import "./classes.js";
import "./clicks.js";
import "./costs.js";
import "./disputes.js";
import "./downloads.js";
import "./goal.js";
import "./guide.js";
import "./history.js";
import "./keys.js";
import "./latest.js";
import "./more.js";
import "./note.js";
import "./people.js";
import "./pictures.js";
import "./refusals.js";
import "./saving.js";
import "./search.js";
import "./table.js";
import "./why.js";

import { watchMap } from "./map.js";
import { resume } from "./outbox.js";
import { watchLeaks } from "./panel.js";
import { refill } from "./queue.js";
import { renewSpares } from "./spares.js";
import { isOnline, on } from "./state.js";
import { watchStudy } from "./summary.js";
import { isOwner } from "./visitor.js";

const RENEWAL = 30000; // milliseconds between askings, which keep this tab's questions from expiring

async function catchUp() {
  await resume();
  renewSpares();
  await refill();
}

await new Promise((resolve) => {
  on("classes", resolve);
  watchStudy();
});
await catchUp();
// These wait for the first row, which they would otherwise hold up.
if (isOwner) {
  watchMap();
  watchLeaks();
}

on("summary", refill);
on("connection", () => {
  if (isOnline()) catchUp();
});
setInterval(catchUp, RENEWAL);
