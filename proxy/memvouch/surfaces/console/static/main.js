// Signs in, and shows the page that the address names.

import { session, within } from "./lib/api.js";
import { fill, h, refill } from "./lib/dom.js";
import { here, reload, to } from "./lib/place.js";
import { button, card, empty, heading } from "./lib/ui.js";
import { applyTheme, sidebar } from "./parts/sidebar.js";
import { signIn } from "./parts/sign-in.js";

// `scope` is what its key must have, and `own` says that it shows a single partition.
const PAGES = {
  overview: { title: "Overview", scope: "receipt:read" },
  requests: { title: "Requests", scope: "receipt:read" },
  request: { title: "Request", scope: "receipt:read", under: "requests" },
  conversation: { title: "Conversation", scope: "receipt:read", under: "requests" },
  memory: { title: "Memory", scope: "memory:read", own: true },
  graph: { title: "Graph", scope: "memory:read", own: true },
  review: { title: "Review", scope: "memory:read", own: true },
  settings: { title: "Settings", scope: "memory:read", own: true },
  access: { title: "Access", scope: "admin", gateway: true },
};

const app = document.getElementById("app");
const [side, main] = [h("header.side"), h("main")];
let [leaving, shownPath] = [new AbortController(), null];

const mayOpen = (page) => session.may(page.scope) && (!page.gateway || session.caller.key);

/** The caller's own partition if anything is in it, or else the first that there is. */
async function usualPartition() {
  const own = session.caller.partition;
  const [named, any] = await Promise.all(
    [{ q: own, limit: 500 }, { limit: 1 }].map((only) => within().get("/partitions", only)),
  );
  return named.items.some(({ name }) => name === own) ? own : (any.items[0]?.name ?? own);
}

function failure(title, text, action = button("Try again", reload)) {
  return [heading(title), card({}, empty("alert", "This page cannot be shown", text, action))];
}

async function content(place, page, signal) {
  const menu = Object.entries(PAGES).filter(([, each]) => !each.under && mayOpen(each));
  const showSide = (partition) => refill(side, sidebar(menu, page?.under ?? place.page, partition, !page?.own));
  const home = menu.length > 0 && h("a.button", { href: to(menu[0][0]) }, `Go to ${menu[0][1].title}`);
  showSide(place.params.partition);
  if (!page) return failure("Not found", "The console has no such page.", home);
  if (!mayOpen(page)) return failure(page.title, `It needs a key with the scope ${page.scope}.`, home);
  try {
    const partition = place.params.partition || (page.own ? await usualPartition() : "");
    const { default: render } = await import(`./pages/${place.page}.js`);
    if (!signal.aborted) showSide(partition);
    return await render({ ...place, api: within(partition), signal });
  } catch (error) {
    return failure(page.title, error.message);
  }
}

async function show() {
  if (!session.caller) return;
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const place = here();
  if (!place.path && !mayOpen(PAGES.overview)) place.page = "memory";
  const page = Object.hasOwn(PAGES, place.page) ? PAGES[place.page] : null;
  main.setAttribute("aria-busy", "true");
  const shown = await content(place, page, signal);
  if (signal.aborted) return;
  refill(main, h(".stack", shown));
  main.setAttribute("aria-busy", "false");
  document.title = `${page?.title ?? "Not found"} · memvouch`;
  if (shownPath !== null && shownPath !== place.path) {
    for (const open of document.querySelectorAll("dialog")) open.close();
    scrollTo(0, 0);
    main.querySelector("h1").focus();
  }
  shownPath = place.path;
}

async function start() {
  leaving.abort();
  session.caller = null;
  for (const open of document.querySelectorAll("dialog")) open.close();
  try {
    session.caller = await within().get("/whoami");
  } catch (error) {
    const refusal = session.key && error.message;
    if (error.status === 401) session.key = null;
    const shown =
      error.status === 401 ? signIn(refusal, start) : failure("memvouch", error.message, button("Try again", start));
    fill(app, h("main.alone.stack", shown)).querySelector("input")?.focus();
    return;
  }
  const skip = button("Skip to the content", () => main.querySelector("h1")?.focus(), "skip");
  fill(app, h(".shell", skip, fill(side), fill(main)));
  await show();
}

addEventListener("hashchange", show);
addEventListener("signedout", start);
applyTheme();
start();
