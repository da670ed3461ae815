// The choice of a goal, as the goal's dialog and the start screen both have it.

import { $ } from "./dom.js";

const choices = [...document.querySelectorAll(".goal-choice")];
const radioOf = (choice) => choice.querySelector("[type=radio]");
const chosen = () => choices.find((choice) => radioOf(choice).checked);

export const chosenRadio = () => radioOf(chosen());
export const chosenBoxes = () => [...chosen().querySelectorAll("[data-field]"), $("confidence")];

/** Only the chosen goal's boxes are in sight. */
export function showChoice() {
  for (const choice of choices) choice.querySelector(".field")?.toggleAttribute("hidden", choice !== chosen());
  $("confidence").parentElement.hidden = !chosen().querySelector(".field");
}

/** The goal's `name`, and its fields as they were typed. */
export function typedGoal() {
  const typed = Object.fromEntries(chosenBoxes().map((box) => [box.dataset.field, box.value]));
  return { ...typed, name: chosenRadio().value };
}

for (const choice of choices) radioOf(choice).onchange = showChoice;
