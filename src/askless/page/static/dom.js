// Building elements. Children are nodes or plain strings, so a user's text is never read as markup.

export const $ = (id) => document.getElementById(id);

/** An attribute may be a handler, such as `onclick`. A child that is null, false or empty is left out. */
export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** Like `element`, for SVG. */
export function drawing(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

/** Say something to a screen reader only. */
export function speak(text) {
  $("spoken").textContent = text;
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
