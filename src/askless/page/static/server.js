// Requests to the server, and the state of the connection.

import { update } from "./state.js";

/** The server answered, and said no. Any other failure means that the request may or may not have arrived. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.conflict = status === 409;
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
  let response, content;
  try {
    response = await fetch(`${path}?${new URLSearchParams({ ...query, token })}`, options);
    content = await (response.ok ? read(response) : response.text());
  } catch {
    update("connection", "lost");
    throw new Error("askless cannot be reached.");
  }
  if (response.status === 403) {
    update("connection", "restarted");
    throw new Error(content);
  }
  update("connection", "online");
  if (!response.ok) throw new Refusal(content, response.status);
  return content;
}

export const get = (name, query, options) => request(`/api/${name}`, query, options);

export const post = (name, body) =>
  request(`/api/${name}`, {}, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export const file = (name) => request(`/download/${name}`, {}, {}, (response) => response.blob());
