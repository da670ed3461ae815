// Start-up. Each module below wires its own part of the page.

import "./card.js";
import "./choices.js";
import "./costs.js";
import "./history.js";
import "./keys.js";
import "./panel.js";
import "./saving.js";

import { watchMap } from "./map.js";
import { resume } from "./outbox.js";
import { refill } from "./queue.js";
import { on, state } from "./state.js";
import { watchStudy } from "./summary.js";

const RENEWAL = 30000; // milliseconds between askings, which keep this tab's questions from expiring

const catchUp = () => resume().then(refill);

await new Promise((resolve) => {
  on("summary", resolve);
  watchStudy();
});
await catchUp();
watchMap();

on("summary", refill);
on("connection", () => state.connection === "online" && catchUp());
setInterval(catchUp, RENEWAL);
