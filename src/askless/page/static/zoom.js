// Zooming into the pictures on show, and moving about in them, by keys, buttons, the wheel and dragging.

import { $, percent } from "./dom.js";
import { sharpen } from "./pictures.js";
import { on } from "./state.js";

const STEP = 1.5; // the factor of one key or click
const MOST = 32;
const CLOSE_UP = 3; // where a double-click goes
const WHEEL_PIXELS = 200; // of scrolling, for one step
const STRIDE = 0.2; // of the frame, which an arrow key moves
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let zoom = 1; // 1 fits the whole picture into its frame

const frames = () => [...$("pictures").querySelectorAll(".frame:has(img)")];

/** The point of a picture that is under the `pointer`, or else in the middle of its frame, stays where it is. */
function zoomTo(wanted, pointer) {
  const anchors = frames().map((frame) => {
    const box = frame.getBoundingClientRect();
    const isPointed = pointer && frame.contains(pointer.target);
    const x = isPointed ? pointer.clientX : box.left + box.width / 2;
    const y = isPointed ? pointer.clientY : box.top + box.height / 2;
    return { frame, x, y, before: frame.firstChild.getBoundingClientRect() };
  });
  setZoom(Math.min(Math.max(wanted, 1), MOST));
  for (const { frame, x, y, before } of anchors) {
    const after = frame.firstChild.getBoundingClientRect();
    const growth = after.width / before.width;
    frame.scrollBy(after.left + (x - before.left) * growth - x, after.top + (y - before.top) * growth - y);
  }
  if (zoom > 1) sharpen();
}

function setZoom(factor) {
  zoom = factor;
  $("pictures").style.setProperty("--zoom", zoom);
  $("pictures").classList.toggle("zoomed", zoom > 1);
  $("zoom-fit").textContent = zoom > 1 ? percent(zoom) : "Fit";
}

/** What this key does to the pictures on show, if anything. */
export function zoomActionFor({ key }) {
  if (!frames().length) return null;
  if (key === "+" || key === "=") return () => zoomTo(zoom * STEP);
  if (key === "-") return () => zoomTo(zoom / STEP);
  if (zoom === 1) return null;
  if (key === "Escape") return () => zoomTo(1);
  if (!(key in ARROWS)) return null;
  const [right, down] = ARROWS[key];
  return () => {
    for (const frame of frames()) frame.scrollBy(right * STRIDE * frame.clientWidth, down * STRIDE * frame.clientHeight);
  };
}

function onWheel(event) {
  // In a narrow window the page itself scrolls, so a picture that is whole leaves that direction alone.
  if (!frames().length || (zoom === 1 && event.deltaY >= 0)) return;
  event.preventDefault();
  zoomTo(zoom * STEP ** (-event.deltaY / WHEEL_PIXELS), event);
}

function onDrag({ target, buttons, pointerType, movementX, movementY }) {
  if (buttons === 1 && pointerType === "mouse") target.closest(".frame")?.scrollBy(-movementX, -movementY);
}

$("zoom-in").onclick = () => zoomTo(zoom * STEP);
$("zoom-out").onclick = () => zoomTo(zoom / STEP);
$("zoom-fit").onclick = () => zoomTo(1);
$("pictures").ondblclick = (event) => zoomTo(zoom > 1 ? 1 : CLOSE_UP, event);
$("pictures").onpointermove = onDrag;
$("pictures").addEventListener("wheel", onWheel, { passive: false });
on("pictures", () => setZoom(1));
