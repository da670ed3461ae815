// What the parts of the page share, and how they hear of a change.

export const state = {
  connection: "online", // or "lost", or "restarted" when the server no longer knows our token
  summary: null, // the study's classes, counts, advice and quality
  row: null, // the row on show
};

const listeners = new EventTarget();

export function on(topic, listener) {
  listeners.addEventListener(topic, (event) => listener(event.detail));
}

export function emit(topic, detail) {
  listeners.dispatchEvent(new CustomEvent(topic, { detail }));
}

export function update(name, value) {
  if (state[name] === value) return;
  state[name] = value;
  emit(name, value);
}

/** Run `job` one call at a time. Calls that come meanwhile are met by a single further run, which they can await. */
export function oneAtATime(job) {
  let running = Promise.resolve();
  let waiting = null;
  const start = () => {
    waiting = null;
    return job();
  };
  return () => (waiting ??= running = running.then(start, start));
}
