import { fill, h } from "../lib/dom.js";
import { millis, moment, money, saving, spaced, UNKNOWN, whole } from "../lib/format.js";
import { pagedTable, rowOf } from "../lib/lists.js";
import { every, to } from "../lib/place.js";
import { badge, button, card, chip, clip, empty, heading, legend, meter, segments, signed } from "../lib/ui.js";
import { hasFailed, label, PARTS, partitionName } from "../parts/labels.js";

const KINDS = [
  ["", "All"],
  ["recalled", "Recalled"],
  ["folded", "Folded"],
  ["loss", "Losses"],
  ["failed", "Failed"],
];
const MOST_ROWS = 1000;

function shape({ outline }) {
  const total = outline && Object.keys(PARTS).reduce((sum, part) => sum + outline[part], 0);
  return total > 0 && meter(Object.entries(PARTS).map(([part, { tone }]) => [tone, outline[part] / total]));
}

const column = (name, kind, cell) => ({ name, kind, cell: ({ receipt, partition }) => cell(receipt, partition) });
const COLUMNS = [
  column("Time", "", ({ id, time }) => h("a.opener", { href: to(`request/${id}`) }, moment(time))),
  column("Partition", "optional", (_, partition) => partitionName(partition)),
  column("Model", "optional", ({ model }) => clip(model ?? UNKNOWN)),
  column("State", "", (each) => (hasFailed(each) ? badge(spaced(each.outcome), "red") : label(each.state))),
  column("Gate", "optional muted", ({ gate }) => spaced(gate)),
  column("Parts", "optional", shape),
  column("Sent", "number optional", ({ tokens }) => whole(tokens.original)),
  column("Forwarded", "number optional", ({ tokens }) => whole(tokens.forwarded)),
  column("Latency", "number optional muted", ({ added_us: added }) => millis(added && added / 1000)),
  column("Saved", "number", ({ cost }) => signed(saving(cost), money)),
];

export default async function requests({ api, params: { only = "", model, key, gate, conversation }, signal }) {
  const filters = { model, key, gate, conversation };
  const load = (next) => api.traffic("/requests", { only, ...filters, next });
  const [list, state] = [h("section.card.flush"), h("span", { role: "status" })];
  let [seen, isLive] = [null, true];

  function show(page) {
    seen = new Set(page.items.map(({ receipt }) => receipt.id));
    const text = "Each model request that passes the proxy appears here as it is answered.";
    fill(
      list,
      page.items.length ? pagedTable("Requests", COLUMNS, page, load) : empty("requests", "No requests", text),
    );
  }

  function tell(text, tone) {
    if (state.textContent !== text) fill(state, badge(text, tone));
  }

  async function refresh() {
    if (!isLive) return;
    const page = await load();
    const [fresh, rows] = [page.items.filter(({ receipt }) => !seen.has(receipt.id)), list.querySelector("tbody")];
    if (!isLive) return;
    tell("Live", "green");
    if (!fresh.length) return;
    // If a whole page is new, more may lie between it and what is shown.
    if (!rows || fresh.length === page.items.length || rows.children.length > MOST_ROWS) return show(page);
    for (const item of fresh.reverse()) {
      seen.add(item.receipt.id);
      rows.prepend(rowOf(COLUMNS, item));
      rows.firstChild.classList.add("fresh");
    }
  }

  const pause = button("Pause", () => {
    isLive = !isLive;
    fill(pause, isLive ? "Pause" : "Resume");
    tell(isLive ? "Live" : "Paused", isLive ? "green" : "grey");
  });
  show(await load());
  tell("Live", "green");
  every(2, signal, refresh, () => tell("No connection", "red"));
  return [
    heading("Requests", "Open one to see what the provider was shown, and why.", state, pause),
    h(
      ".row.spread",
      h(
        ".row",
        segments("Kind", "only", KINDS, only),
        Object.entries(filters).map((each) => chip(...each)),
      ),
      h(".optional", legend(Object.values(PARTS))),
    ),
    list,
  ];
}
