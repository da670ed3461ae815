// Requests to the server, and the state of the connection.

import { update } from "./state.js";
import { tab } from "./tab.js";

const FORBIDDEN = 403;
const CONFLICT = 409;
const GATEWAY_FAILURES = [502, 503, 504]; // from a proxy that cannot reach askless

/**
 * The server answered, and said no. Any other failure means that the request may or may not have arrived.
 * For a conflict, `about` names what stands in the way, and `stored` is what the study holds.
 */
export class Refusal extends Error {
  constructor({ message, about = null, stored = null }) {
    super(message);
    this.about = about;
    this.stored = stored;
  }
}

let token = new URLSearchParams(location.search).get("token");

// A restarted server has a new token. The tab that opens with it passes it to the older tabs of the same study.
const tabs = new BroadcastChannel(document.body.dataset.study);
tabs.postMessage(token);
tabs.onmessage = ({ data }) => {
  token = data;
  history.replaceState(null, "", `?${new URLSearchParams({ token })}`);
};

async function request(path, query, options, read = (response) => response.json()) {
  let response;
  let content;
  try {
    response = await fetch(`${path}?${new URLSearchParams({ ...query, token })}`, options);
    if (GATEWAY_FAILURES.includes(response.status)) throw new Error(response.statusText);
    content = await (response.ok ? read(response) : response.text());
  } catch {
    update("connection", "lost");
    throw new Error("askless cannot be reached.");
  }
  if (response.status === FORBIDDEN) {
    update("connection", "restarted");
    throw new Error(content);
  }
  update("connection", "online");
  if (response.status === CONFLICT) throw new Refusal(JSON.parse(content));
  if (!response.ok) throw new Refusal({ message: content });
  return content;
}

export const get = (name, query, options) => request(`/api/${name}`, { tab, ...query }, options);

/** For an element that fetches for itself, such as an image. */
export const addressOf = (name, query) => `/api/${name}?${new URLSearchParams({ ...query, token })}`;

export function post(name, fields) {
  const body = JSON.stringify({ tab, ...fields });
  return request(`/api/${name}`, {}, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

export const postBytes = (name, query, body) => request(`/api/${name}`, query, { method: "POST", body });

export const getBytes = (name, query) => request(`/api/${name}`, query, {}, (response) => response.blob());

export const getFile = (name) => request(`/download/${name}`, {}, {}, (response) => response.blob());
