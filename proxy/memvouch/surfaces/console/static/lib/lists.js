// Tables and lists, and their further pages.

import { h } from "./dom.js";
import { button } from "./ui.js";

/** A column has a `name`, a `cell` function and perhaps a `kind`. A click on a row follows its `.opener`. */
export function rowOf(columns, item) {
  const row = h(
    "tr",
    columns.map(({ cell, kind }) => h("td", { class: kind }, cell(item))),
  );
  const opener = row.querySelector(".opener");
  if (opener) {
    row.classList.add("opens");
    row.addEventListener("click", (event) => event.target.closest("a, button") || opener.click());
  }
  return row;
}

export const table = (label, columns, items, kind) =>
  h(
    ".scroller",
    { class: kind, tabindex: 0, role: "group", "aria-label": label },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map(({ name, kind }) => h("th", { scope: "col", class: kind }, name)),
        ),
      ),
      h(
        "tbody",
        items.map((item) => rowOf(columns, item)),
      ),
    ),
  );

/** A button that appends the pages after `page` to `list`. `load` takes a page's `next`. */
export function more(page, load, list, render) {
  async function extend() {
    page = await load(page.next);
    const added = page.items.map(render);
    list.append(...added);
    if (page.next) return;
    holder.remove();
    added[0]?.querySelector("a, button")?.focus();
  }
  const holder = h(".row.more", button("Show older", extend, "quiet"));
  return page.next && holder;
}

export function pagedTable(label, columns, page, load) {
  const shown = table(label, columns, page.items);
  return [shown, more(page, load, shown.querySelector("tbody"), (item) => rowOf(columns, item))];
}

export function pagedList(page, load, render) {
  const list = h("ul.items", page.items.map(render));
  return [list, more(page, load, list, render)];
}
