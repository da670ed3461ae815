// This tab's name as an asker. A tab takes the first free name, so a reloaded or reopened tab gets back its open
// questions and its undo, and a duplicated tab does not share them.

const LETTING_GO = 1000; // milliseconds for the page that a reload replaces to give up its name

/** Whether this tab got the name. It then holds the name's lock until it is closed. */
function claim(name, options) {
  return new Promise((resolve) => {
    async function holdUntilClosed(lock) {
      resolve(Boolean(lock));
      if (lock) await new Promise(() => {});
    }
    navigator.locks.request(name, options, holdUntilClosed).catch(() => resolve(false));
  });
}

async function chooseName() {
  const earlier = sessionStorage.tab;
  if (earlier && (await claim(earlier, { signal: AbortSignal.timeout(LETTING_GO) }))) return earlier;
  localStorage.browser ??= crypto.randomUUID().slice(0, 8);
  for (let place = 1; ; place++) {
    const name = `${localStorage.browser}-${place}`;
    if (await claim(name, { ifAvailable: true })) return name;
  }
}

export const tab = await chooseName();
sessionStorage.tab = tab;

export async function otherOpenTabs() {
  const { held } = await navigator.locks.query();
  return new Set(held.map((lock) => lock.name).filter((name) => name !== tab));
}
