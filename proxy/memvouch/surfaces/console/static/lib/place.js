// Where the user is. All of it is in the address, so that any view can be linked to and gone back to.

export function here() {
  const [path, query = ""] = location.hash.replace(/^#\/?/, "").split("?");
  const [page, id = ""] = path.split("/");
  return { path, page: page || "overview", id, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function queryOf(params) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value || value === 0)).toString();
  return query && `?${query}`;
}

/** A link to another page, in the same partition unless `params` names one. */
export const to = (path, params = {}) => `#/${path}${queryOf({ partition: here().params.partition, ...params })}`;

/** A link to this page with some parameters changed. */
export const amended = (changes) => to(here().path, { ...here().params, ...changes });

export function go(address) {
  if (location.hash === address) reload();
  else location.hash = address;
}

export const reload = () => dispatchEvent(new Event("hashchange"));

/** Runs `work` again and again while the tab is in view, until the page is left. A failure is told to `onError`. */
export function every(seconds, signal, work, onError) {
  const next = () => setTimeout(tick, seconds * 1000);
  async function tick() {
    if (signal.aborted) return;
    if (!document.hidden) await work().catch((error) => signal.aborted || onError(error));
    next();
  }
  next();
}
