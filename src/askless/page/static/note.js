// The note on the row on show. It follows the study, except while it is being edited.

import { $ } from "./dom.js";
import { save, unsaved } from "./outbox.js";
import { on, state, update } from "./state.js";

const box = $("note");

let edit = null; // while the box has the focus: the `row`, the note that was `seen`, and the box's `initial` text

/** The note as it will be once the outbox is sent. A refused note is shown in its notice instead. */
function currentNote(row) {
  const onItsWay = unsaved.findLast(({ action, body, refusal }) => action === "note" && body.id === row.id && !refusal);
  return onItsWay?.body.text ?? row.note;
}

function show() {
  if (edit) return;
  box.value = state.row ? currentNote(state.row) : "";
  // When another window has the focus, the box stays, so that typing can go on afterwards.
  $("note-strip").hidden = !box.value && document.activeElement !== box;
}

const isEdited = () => edit !== null && box.value.trim() !== edit.initial;

function startEdit() {
  edit = { row: state.row, seen: currentNote(state.row), initial: box.value.trim() };
}

/** Whatever takes the focus from the box saves the edit: Enter, a click elsewhere, or another window. */
function saveEdit() {
  if (isEdited()) {
    const { row, seen } = edit;
    const text = box.value.trim();
    const what = text ? `the note “${text}” on row ${row.name}` : `removing the note on row ${row.name}`;
    save("note", row, { text, seen }, what);
  }
  edit = null;
  update("hasDraft", false);
  show();
}

function cancelEdit() {
  edit = null;
  box.blur();
}

$("write-note").onclick = () => {
  $("note-strip").hidden = false;
  box.focus();
};
box.onfocus = startEdit;
box.oninput = () => update("hasDraft", isEdited());
box.onblur = saveEdit;
box.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") cancelEdit();
  if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    box.blur();
  }
};

addEventListener("pagehide", saveEdit);
on("row", () => {
  box.blur();
  saveEdit();
});
on("amended", show);
on("outbox", show);
