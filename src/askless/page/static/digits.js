// Which digit chooses which class. A class keeps its digit as long as it can, and any change is announced.

import { mention } from "./notices.js";
import { state } from "./state.js";

const FREE_DIGITS = [..."123456789"];
const STORED = `keys/${document.body.dataset.study}`;

// `digits` has a class id for each digit. The browser remembers it, so that a reload changes no key either.
let keys = JSON.parse(localStorage.getItem(STORED));

/** With more classes than digits, typing searches them. */
export const hasManyClasses = () => state.summary?.classes.length > FREE_DIGITS.length;

export const classOfDigit = (digit) => keys?.digits[digit];
export const digitOfClass = (id) => Object.keys(keys.digits).find((digit) => keys.digits[digit] === id);

function assign(classes, earlier) {
  const digits = {};
  // A digit may begin a search: typing the class “12” must not choose one class and then another.
  if (hasManyClasses() && classes.some(({ name }) => /^\d./.test(name))) return digits;
  // Each rule gives the digits that a class would like. An earlier rule comes first for all classes.
  const rules = [
    ({ name }) => name.match(/^\d$/) ?? [], // its name
    ({ name }) => name.match(/^\d(?![.,]?\d)/) ?? [], // the start of its name, as in “2 stars”
    ({ id }) => Object.keys(earlier).filter((digit) => earlier[digit] === id),
    () => FREE_DIGITS,
  ];
  for (const rule of rules) {
    for (const known of classes) {
      if (Object.values(digits).includes(known.id)) continue;
      const digit = rule(known).find((wanted) => !(wanted in digits));
      if (digit) digits[digit] = known.id;
    }
  }
  return digits;
}

/** A sentence for each key that did something before, and does something else now. */
function changes(before, after, classes) {
  const sentences = [];
  if (after.searches && !before.searches)
    sentences.push("Typing now searches the classes, so hold Alt with S, U and the other letters.");
  if (before.searches && !after.searches)
    sentences.push("Typing no longer searches the classes, so S, U and the other letters need no Alt.");
  const changed = Object.keys(before.digits).filter((digit) => before.digits[digit] !== after.digits[digit]);
  if (changed.length && !Object.keys(after.digits).length)
    return [...sentences, "Digits now search too: press Enter to choose."];
  for (const digit of changed) {
    const chosen = classes.find(({ id }) => id === after.digits[digit]);
    sentences.push(chosen ? `${digit} now chooses “${chosen.name}”.` : `${digit} no longer chooses a class.`);
  }
  return sentences;
}

export function assignDigits(classes) {
  const before = keys;
  keys = { searches: hasManyClasses(), digits: assign(classes, before?.digits ?? {}) };
  localStorage.setItem(STORED, JSON.stringify(keys));
  const sentences = before ? changes(before, keys, classes) : [];
  if (sentences.length) mention("keys", `The keys have changed. ${sentences.join(" ")}`);
}
