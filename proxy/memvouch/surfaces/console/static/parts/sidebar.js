import { session, within } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { go, here, to } from "../lib/place.js";
import { button, clip, dialog, iconButton, note } from "../lib/ui.js";

const THEME = "memvouch-theme";

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
  dispatchEvent(new Event("themechange"));
}

/** Going back to the system's theme follows the system again. */
function toggleTheme() {
  if (localStorage.getItem(THEME)) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
  applyTheme();
}

/** Loading the page anew leaves nothing of this key's for the next. */
function signOut() {
  session.key = null;
  location.replace(location.pathname);
}

function pickPartition(page, mayBeAll) {
  dialog("Choose a partition", (close) => {
    const [list, input] = [
      h("ul.choices"),
      h("input", { type: "search", "aria-label": "Find a partition", oninput: find }),
    ];
    function choice(label, partition) {
      const choose = () => (close(), go(to(page, { ...(here().page === page && here().params), partition })));
      return h("li", button([icon("partition"), clip(label)], choose, "quiet"));
    }
    async function find() {
      const q = input.value;
      const found = await within()
        .get("/partitions", { q })
        .catch((error) => ({ items: [], error }));
      if (q !== input.value) return;
      const names = found.items.map(({ name }) => name);
      const remark = found.error?.message ?? (found.next && "There are more. Type to narrow the list.");
      fill(
        list,
        mayBeAll && !q && choice("All partitions", ""),
        names.map((name) => choice(name, name)),
        q && !names.includes(q) && choice(`Open “${q}”`, q),
        remark && h("li", note(remark)),
      );
    }
    find();
    return [input, list];
  });
}

export function sidebar(menu, current, partition, mayBeAll) {
  const { key, tenant } = session.caller;
  const name = partition || (mayBeAll ? "All partitions" : "…");
  const picker = { "aria-label": `Partition: ${name}`, "data-key": "partition" };
  const link = ([page, { title }]) =>
    h("a", { href: to(page), "aria-current": page === current && "page", "data-key": page }, icon(page), title);
  return h(
    "",
    h(".brand", h("img", { src: "icon.svg", alt: "" }), "memvouch"),
    button([icon("partition"), clip(name), icon("down")], () => pickPartition(current, mayBeAll), "picker", picker),
    h("nav", { "aria-label": "Pages" }, menu.map(link)),
    h(
      ".tools",
      h("span.who.clip.muted.small", key ? `${key.name} · ${tenant}` : location.host),
      iconButton("theme", "Switch between light and dark", toggleTheme),
      key && !session.isRelayed && iconButton("leave", "Sign out", signOut),
    ),
  );
}
