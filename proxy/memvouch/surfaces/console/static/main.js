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
// `shown` is the place on the screen, with the partition that it shows.
let [leaving, shown] = [new AbortController(), null];

const closeDialogs = () => document.querySelectorAll("dialog").forEach((open) => open.close());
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

/** `stays` is the partition of a page that is only shown afresh. After a purge, the usual one may be another. */
async function content(place, page, stays, signal) {
  const menu = Object.entries(PAGES).filter(([, each]) => !each.under && mayOpen(each));
  const showSide = (partition) => refill(side, sidebar(menu, page?.under ?? place.page, partition, !page?.own));
  const home = menu.length > 0 && h("a.button", { href: to(menu[0][0]) }, `Go to ${menu[0][1].title}`);
  showSide(place.params.partition || stays);
  if (!page) return failure("Not found", "The console has no such page.", home);
  if (!mayOpen(page)) return failure(page.title, `It needs a key with the scope ${page.scope}.`, home);
  try {
    const partition = (place.partition = place.params.partition || stays || (page.own ? await usualPartition() : ""));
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
  const stays = shown?.path === place.path && shown.params.partition === place.params.partition;
  // The old page's buttons and dialogs act on its partition, while the sidebar already names the next.
  main.inert = !stays;
  if (!stays) closeDialogs();
  const made = await content(place, page, stays && shown.partition, signal);
  if (signal.aborted) return;
  main.inert = false;
  refill(main, h(".stack", made));
  main.setAttribute("aria-busy", "false");
  document.title = `${page?.title ?? "Not found"} · memvouch`;
  if (shown && shown.path !== place.path) {
    scrollTo(0, 0);
    main.querySelector("h1").focus();
  }
  shown = place;
}

async function start() {
  leaving.abort();
  [session.caller, shown] = [null, null];
  closeDialogs();
  try {
    session.caller = await within().get("/whoami");
  } catch (error) {
    const refusal = session.key && error.message;
    if (error.status === 401) session.key = null;
    const made =
      error.status === 401 ? signIn(refusal, start) : failure("memvouch", error.message, button("Try again", start));
    fill(app, h("main.alone.stack", made)).querySelector("input")?.focus();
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
