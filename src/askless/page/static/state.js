// What the parts of the page share, and how they hear of a change.

export const state = {
  connection: "online", // or "lost", or "restarted" when the server no longer knows our token
  summary: null, // the study's classes, counts, goal, advice and quality
  recent: { revision: 0, steps: [] }, // this tab's latest saved steps, from the newest reply that listed them
  row: null, // the row on show
  hasDraft: false, // whether the note box holds text that is not yet sent
  leftAudit: null, // the size of the live audit, once the user has chosen to label other rows all the same
};

const listeners = new EventTarget();

export function on(topic, listener) {
  listeners.addEventListener(topic, (event) => listener(event.detail));
}

export function emit(topic, detail) {
  listeners.dispatchEvent(new CustomEvent(topic, { detail }));
}

/** Set a part of the state, and emit its name if it has changed. */
export function update(name, value) {
  if (state[name] === value) return;
  state[name] = value;
  emit(name, value);
}

/** Replies can overtake each other, so an older list never replaces a newer one. */
export function updateRecent(recent) {
  if (recent.revision >= state.recent.revision) update("recent", recent);
}

export const isOnline = () => state.connection === "online";

/** The class with this id. Undefined if it is gone, or newer than the summary. */
export const classOf = (id) => state.summary.classes.find((known) => known.id === id);

/** Run `job` one call at a time. Calls that come meanwhile are met by a single further run, which they can await. */
export function oneAtATime(job) {
  let lastRun = Promise.resolve();
  let isQueued = false;
  function start() {
    isQueued = false;
    return job();
  }
  return () => {
    if (!isQueued) lastRun = lastRun.then(start, start);
    isQueued = true;
    return lastRun;
  };
}
