// Keeping up with the study, which other tabs and the command line change too.

import { complain, withdraw } from "./notices.js";
import { get, Refusal } from "./server.js";
import { emit, on, oneAtATime, state, update, updateRecent } from "./state.js";

const PAUSE = 2000; // milliseconds between looks
const PATIENCE = 15000; // milliseconds after which a silent server counts as lost
const REST = 1500; // milliseconds between runs of a slow job, so that it leaves the processor to the questions

const classesAsText = (summary) =>
  JSON.stringify(summary?.classes.map(({ id, name, description }) => [id, name, description]));

/** Emits "summary" if the study has changed, and then "classes" if its classes have. */
export const refreshSummary = oneAtATime(async () => {
  try {
    const before = state.summary;
    const summary = await get("summary", { since: before?.revision ?? "" }, { signal: AbortSignal.timeout(PATIENCE) });
    withdraw("summary");
    if (!summary) return;
    update("summary", summary);
    updateRecent(summary.recent);
    if (summary.rows < before?.rows) emit("table");
    if (classesAsText(summary) !== classesAsText(before)) emit("classes", summary.classes);
  } catch (error) {
    complain("summary", error);
  }
});

export async function watchStudy() {
  await refreshSummary();
  setTimeout(watchStudy, PAUSE);
}

/** Run a slow job now and after each change of the study, while the tab is in sight. A refusal goes to `explain`. */
export function followStudy(job, explain) {
  let doneAt = null;
  const refresh = oneAtATime(async () => {
    const { revision } = state.summary;
    if (document.hidden || revision === doneAt) return;
    try {
      await job();
      doneAt = revision;
    } catch (error) {
      if (error instanceof Refusal) explain(error.message);
    }
    await new Promise((resolve) => setTimeout(resolve, REST));
  });
  on("summary", refresh);
  on("connection", refresh);
  document.addEventListener("visibilitychange", refresh);
  refresh();
}
