// The list of a table's columns, each with a box that says how it is read.

import { element } from "./dom.js";

export const ROLES = {
  number: "Numbers",
  category: "Categories",
  text: "Text",
  date: "Dates",
  vector: "Vectors",
  picture: "Paths of pictures",
  ignored: "Ignored, but shown",
  hint: "Guesses at the class",
};

function line({ key, name, examples, role, note }, roles, onChoice) {
  const choices = Object.entries(role ? roles : { "": "Left out", ...roles });
  const options = choices.map(([value, text]) => element("option", { value }, text));
  const box = element("select", { "aria-label": `How to read ${name}`, "data-column": key }, ...options);
  box.value = role;
  box.onchange = () => onChoice(key, box.value);
  const about = [element("span", { class: "clipped" }, examples), element("span", { class: "hint" }, note)];
  return element("li", {}, element("strong", {}, name), box, element("div", {}, ...about));
}

/** `onChoice` gets a column's key and its new role. The box that has the focus keeps it. */
export function listColumns(list, columns, roles, onChoice) {
  const focused = document.activeElement.dataset.column;
  list.replaceChildren(...columns.map((column) => line(column, roles, onChoice)));
  [...list.querySelectorAll("select")].find((box) => box.dataset.column === focused)?.focus();
}

/** The `roles` of a request, from a map of the user's choices. "Left out" leaves the column to askless. */
export const chosenRoles = (choices) => Object.fromEntries([...choices].filter(([, role]) => role));
