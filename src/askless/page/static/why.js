// Under the model's guess: what moved it most, and the most similar labelled rows.

import { $, element } from "./dom.js";
import { chip } from "./marks.js";
import { complain } from "./notices.js";
import { thumbnail } from "./pictures.js";
import { get } from "./server.js";
import { on } from "./state.js";

const FEWEST_POINTS = 0.1; // Smaller effects are shown as less than this.

let asked = 0; // counts the requests, so that a late reply is never shown under another guess

function points(effect) {
  const size = Math.abs(100 * effect);
  return `${effect < 0 ? "−" : "+"}${size < FEWEST_POINTS ? `<${FEWEST_POINTS}` : size.toFixed(1)}`;
}

const clipped = (text) => element("span", { class: "clipped", title: text }, text);
const list = (title, lines) => lines.length > 0 && element("div", {}, element("h3", {}, ...title), element("ul", {}, ...lines));

function reasonLine([words, effect]) {
  return element("li", {}, element("b", { class: effect < 0 ? "against" : null }, points(effect)), clipped(words));
}

function similarLine({ id, name, label, cells }, hasPictures) {
  return element("li", {}, hasPictures && thumbnail(id), element("span", {}, `Row ${name}`), chip(label), clipped(cells));
}

function showWhy({ label, reasons, similar, notes }, row) {
  const parts = [
    list(["Percentage points for ", chip(label)], reasons.map(reasonLine)),
    list(["Similar labelled rows"], similar.map((other) => similarLine(other, row.pictures.length > 0))),
    notes.length > 0 && element("p", {}, notes.join(" ")),
  ].filter(Boolean);
  $("why").replaceChildren(...parts);
  $("why").hidden = !parts.length;
}

/** `row` is the one whose guess is on show, or null. */
async function followGuess(row) {
  const request = ++asked;
  $("why").hidden = true;
  $("why").replaceChildren();
  if (!row) return;
  try {
    const why = await get("why", { id: row.id });
    if (request === asked) showWhy(why, row);
  } catch (error) {
    if (request === asked) complain("guess", error);
  }
}

on("guess", followGuess);
