// The public memory API, which is all that the console uses.

import { queryOf } from "./place.js";

const KEY = "memvouch-key";
export const ORIGIN = new URL("..", location.href).href.replace(/\/$/, "");

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Who is signed in, as /whoami tells it. The key lasts as long as the tab. */
export const session = {
  caller: null,
  may(scope) {
    return this.caller.scopes.includes(scope);
  },
  /** The tab has no key, and yet the caller does: a local proxy hands the calls on to a gateway with its own. */
  get isRelayed() {
    return Boolean(this.caller.key) && !this.key;
  },
  get key() {
    return sessionStorage.getItem(KEY);
  },
  set key(key) {
    if (key) sessionStorage.setItem(KEY, key);
    else sessionStorage.removeItem(KEY);
  },
};

async function call(method, route, body, partition) {
  const headers = { "X-Memvouch-Integration": "console" };
  if (session.key) headers["X-Memvouch-Key"] = session.key;
  if (partition) headers["X-Memvouch-Partition"] = encodeURIComponent(partition);
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`${ORIGIN}/memvouch/v1${route}`, { method, headers, body, cache: "no-store" }).catch(
    () => Promise.reject(new ApiError(0, "The proxy does not answer. Is memvouch serve still running?")),
  );
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.status === 401 && session.caller) dispatchEvent(new Event("signedout"));
  const message = answer?.error?.message ?? `the server answered ${response.status}`;
  throw new ApiError(response.status, message[0].toUpperCase() + message.slice(1));
}

/** The API within one partition. Without one, `traffic` gets the stats and requests of all that the key may see. */
export const within = (partition) => ({
  partition,
  get: (route, params = {}) => call("GET", route + queryOf(params), null, partition),
  traffic: (route, params) =>
    call("GET", route + queryOf({ ...params, partitions: !partition && "all" }), null, partition),
  post: (route, body) => call("POST", route, body, partition),
  put: (route, body) => call("PUT", route, body, partition),
  delete: (route) => call("DELETE", route, null, partition),
});
