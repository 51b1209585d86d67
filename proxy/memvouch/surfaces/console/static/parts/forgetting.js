// Forgetting with a preview and an undo, and erasing with a receipt.

import { h } from "../lib/dom.js";
import { counted, observed, whole } from "../lib/format.js";
import { reload } from "../lib/place.js";
import { button, dialog, facts, field, form, note, notice, submit, toast } from "../lib/ui.js";
import { checked } from "./signed.js";

const MOST_SHOWN = 200;
const CERTAIN = ["id", "exact"];

export async function showReceipt(api, title, receipt) {
  const { badge, sentence, save } = await checked(api, receipt);
  const counters = Object.entries(receipt.counters ?? {}).map(([name, count]) => [name, whole(count)]);
  dialog(title, () => [h(".row", badge), facts(counters), sentence, h(".row.end", save)]).addEventListener(
    "close",
    reload,
  );
}

export async function restore(api, ids) {
  await api.post("/restore", { ids });
  toast(`${counted(ids.length, "source")} restored.`);
  reload();
}

/** Shows what `which`, ids or a text, matches. Only what the user leaves ticked is forgotten. */
export async function forget(api, which) {
  const { matches } = await api.post("/forget", { ...which, preview: true });
  if (!matches.length) throw new Error("Nothing in this partition matches.");
  const shown = matches.slice(0, MOST_SHOWN);
  const choice = ({ id, text, authority, observed_at: time, matched_by: by }) =>
    h(
      "label.row",
      h("input", { type: "checkbox", value: id, checked: CERTAIN.includes(by) }),
      h(
        "span.grow",
        h("span.said.brief", text.slice(0, 600)),
        h("span.muted.small", `${authority} · ${observed(time)} · matched by ${by}`),
      ),
    );
  const list = h(".choices.stack.tight", shown.map(choice));

  async function send(soft, close) {
    const ids = [...list.querySelectorAll(":checked")].map((box) => box.value);
    if (!ids.length) throw new Error("Tick what is to be forgotten.");
    const { receipt } = await api.post("/forget", { ids, soft });
    close();
    if (!soft) return showReceipt(api, "Erased", receipt);
    const undo = button("Undo", () => restore(api, ids).then(() => told.remove()));
    const told = toast(`${counted(ids.length, "source")} forgotten.`, undo);
    reload();
  }

  dialog(`Forget ${counted(shown.length, "source")}?`, (close) => [
    facts([["Partition", api.partition]]),
    shown.some(({ matched_by: by }) => !CERTAIN.includes(by)) &&
      note("These only resemble your text. Tick those that you mean."),
    list,
    matches.length > shown.length &&
      notice(`${whole(matches.length - shown.length)} more match, and are left as they are.`),
    note("What is forgotten is kept but never recalled, and can be restored. What is erased is gone for good."),
    h(
      ".row.end",
      button("Erase for good", () => send(false, close), "red"),
      button("Forget", () => send(true, close), "primary"),
    ),
  ]);
}

export function forgetByText(api) {
  dialog("Forget", (close) =>
    form(
      ({ text }) => forget(api, { text }).then(close),
      field(
        "What should be forgotten?",
        h("input", { name: "text", required: true }),
        "You see what matches before anything changes.",
      ),
      h(".row.end", submit("Preview")),
    ),
  );
}

export function purge(api) {
  dialog("Purge this partition?", (close) =>
    form(
      async ({ confirm }) => {
        if (confirm !== api.partition) throw new Error("That is not this partition's name.");
        const { receipt } = await api.post("/purge", { confirm });
        close();
        await showReceipt(api, "Purged", receipt);
      },
      notice("Every source, document, fact and digest in it is erased. This cannot be undone."),
      note("Settings that you saved for it stay, and with them its name."),
      field(
        ["Type ", h("code", api.partition), " to confirm"],
        h("input", { name: "confirm", required: true, autocomplete: "off" }),
      ),
      h(".row.end", submit("Purge", "red")),
    ),
  );
}
