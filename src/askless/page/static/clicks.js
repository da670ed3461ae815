// A double-click is one action, wherever it is. Its second click would repeat the first, or land on whatever the first
// has put under the pointer: the answers behind a dialog, or the next notice.

const DOUBLE_CLICK = 500; // milliseconds; the default of Windows

let lastClick = { target: null, timeStamp: -Infinity }; // the last one that was let through

const controlOf = ({ target }) => target?.closest("button, input, textarea, select") ?? target;

function isSecondClick(event) {
  if (event.detail < 2) return false;
  const control = controlOf(event);
  if (control !== controlOf(lastClick)) return true;
  // Text and boxes keep their double-click, which selects a word. Each click on a button that zooms is meant.
  if (!control.matches("button, .more") || control.closest("#zoom")) return false;
  // The browser goes on counting while someone gives row after row the same class, so a pause starts anew.
  return event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK;
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

function onPress(event) {
  if (isSecondClick(event)) swallow(event); // It would move the focus.
}

function onClick(event) {
  if (isSecondClick(event)) swallow(event);
  else if (event.detail) lastClick = { target: event.target, timeStamp: event.timeStamp };
}

addEventListener("mousedown", onPress, { capture: true });
addEventListener("click", onClick, { capture: true });
