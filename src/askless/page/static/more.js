// A sign under each box that holds more than it shows, since many systems hide their scroll bars.

import { $, count, element } from "./dom.js";

const SLACK = 2; // pixels that rounding may hide
const STRIDE = 0.8; // of the box's height, which a click on the sign scrolls

/** `describe` gets the children that are not wholly in sight, and says what they are. */
function signMore(box, describe) {
  const sign = element("p", { class: "more", "aria-hidden": "true", hidden: "" });
  let isQueued = false;

  function show() {
    isQueued = false;
    const { bottom } = box.getBoundingClientRect();
    const below = [...box.children].filter((child) => child.getBoundingClientRect().bottom > bottom + SLACK);
    sign.hidden = !below.length && box.scrollTop <= SLACK;
    sign.textContent = below.length ? `↓ ${describe(below)}` : "↑ More above";
    sign.onclick = () => (below.length ? box.scrollBy(0, STRIDE * box.clientHeight) : box.scrollTo(0, 0));
  }

  function queue() {
    if (!isQueued) requestAnimationFrame(show);
    isQueued = true;
  }

  box.after(sign);
  box.addEventListener("scroll", queue);
  new ResizeObserver(queue).observe(box);
  new MutationObserver(queue).observe(box, { subtree: true, childList: true, attributeFilter: ["hidden"] });
}

const moreClasses = (below) => count(below.length, "more class", "more classes");
const headings = (sections) =>
  sections.map((section) => section.querySelector("h2").firstChild.textContent.trim()).join(", ");

signMore($("choices"), moreClasses);
signMore($("figures"), moreClasses);
signMore($("counts"), moreClasses);
signMore($("class-entries"), moreClasses);
signMore($("cells"), () => "More of this row");
signMore($("notices"), (below) => count(below.length, "more message"));
signMore($("panel"), headings);
