// Keeping up with the study, which other tabs and the command line change too.

import { complain, withdraw } from "./notices.js";
import { get } from "./server.js";
import { oneAtATime, state, update } from "./state.js";

const PAUSE = 2000; // milliseconds between looks
const PATIENCE = 15000; // milliseconds after which a silent server counts as lost

export const refreshSummary = oneAtATime(async () => {
  try {
    const since = state.summary?.revision ?? "";
    const summary = await get("summary", { since }, { signal: AbortSignal.timeout(PATIENCE) });
    withdraw("summary");
    if (summary) update("summary", summary);
  } catch (error) {
    complain("summary", error);
  }
});

export async function watchStudy() {
  await refreshSummary();
  setTimeout(watchStudy, PAUSE);
}
