// A row's pictures: large on its card, and as thumbnails in lists. Those of the next rows are fetched ahead.

import { $, element } from "./dom.js";
import { addressOf } from "./server.js";
import { emit, isOnline, on, state } from "./state.js";

let images = new Map(); // the large ones of the rows that are held, by `keyOf`

const keyOf = (row, column) => `${row.id} ${column} ${row.pictures[column].fingerprint}`;
const pictureAddress = (id, column, size) => addressOf("picture", { id, column, size });
const hasFailed = (image) => image.complete && !image.naturalWidth;

/** Each picture has an element of its own. One that was reused would show the last row's until the next had loaded. */
function newImage(row, column, size) {
  const alt = `The picture of row ${row.name} in the column ${row.pictures[column].name}`;
  const image = element("img", { src: pictureAddress(row.id, column, size), alt, draggable: "false" });
  image.addEventListener("load", () => image.style.setProperty("--shape", image.naturalWidth / image.naturalHeight));
  return image;
}

function largeImage(row, column) {
  const known = images.get(keyOf(row, column));
  if (known && !hasFailed(known)) return known;
  const image = newImage(row, column, "large");
  image.onerror = () => image.replaceWith(absence("The picture could not be loaded."));
  images.set(keyOf(row, column), image);
  return image;
}

const absence = (text) => element("p", { class: "absent" }, text);

function showPictures(row) {
  const pictures = row?.pictures ?? [];
  const figures = pictures.map(({ name, cell, fault }, column) => {
    const frame = element("div", { class: "frame" }, fault ? absence(fault) : largeImage(row, column));
    const caption = pictures.length > 1 ? `${name}: ${cell}` : cell;
    return element("figure", {}, frame, element("figcaption", { class: "hint clipped", title: caption }, caption));
  });
  $("pictures").replaceChildren(...figures);
  $("pictures").hidden = !figures.length;
  $("zoom").hidden = pictures.every(({ fault }) => fault);
  emit("pictures");
}

function fetchAhead(rows) {
  const usable = rows.flatMap((row) => row.pictures.flatMap(({ fault }, column) => (fault ? [] : [[row, column]])));
  const held = new Set(usable.map(([row, column]) => keyOf(row, column)));
  images = new Map([...images].filter(([key]) => held.has(key)));
  for (const [row, column] of usable) if (!images.has(keyOf(row, column))) largeImage(row, column);
}

/** Whether the row on show still waits for a picture. */
export const isLoading = () => [...$("pictures").querySelectorAll("img")].some((image) => !image.complete);

/** Put all their pixels into the pictures on show, each once it has arrived. */
export function sharpen() {
  $("pictures").querySelectorAll(".frame").forEach((frame, column) => {
    const image = frame.querySelector("img");
    if (!image || frame.dataset.sharpened) return;
    frame.dataset.sharpened = "true";
    const full = newImage(state.row, column, "full");
    full.onload = () => frame.replaceChildren(full);
  });
}

/** The row's first picture, small. If it has none, the space stays empty. */
export function thumbnail(id) {
  const image = element("img", { loading: "lazy", src: pictureAddress(id, 0, "thumbnail"), alt: "" });
  image.onerror = () => image.remove();
  return element("span", { class: "thumbnail" }, image);
}

on("row", showPictures);
on("held", fetchAhead);
on("connection", () => {
  if (isOnline() && $("pictures").querySelector(".absent")) showPictures(state.row);
});
