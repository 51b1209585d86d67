import { h } from "../../lib/dom.js";
import { minute, observed } from "../../lib/format.js";
import { pagedTable } from "../../lib/lists.js";
import { card, empty, segments } from "../../lib/ui.js";
import { label } from "../../parts/labels.js";
import { openSource } from "../../parts/source.js";

const AUTHORITIES = [
  ["", "Anyone"],
  ["user", "User"],
  ["assistant", "Assistant"],
  ["observed", "Observed"],
];
const LANES = [
  ["", "Both lanes"],
  ["explicit", "Saved"],
  ["captured", "Captured"],
];
const STATES = [
  ["", "Any state"],
  ["lapsing", "Forgotten or expiring"],
];

export default async function sources({ api, params: { authority = "", lane = "", only = "" } }) {
  const load = (next) => api.get("/memories", { authority, lane, only, next });
  const opener = ({ id, text }) =>
    h(
      "button.link.plain.clip.opener",
      { onclick: () => openSource(api, id), "data-key": id },
      text.trim() || "(empty)",
    );
  const columns = [
    {
      name: "Text",
      kind: "wide",
      cell: (each) => h(".row", each.state !== "latest" && label(each.state), opener(each)),
    },
    { name: "Authority", cell: (source) => label(source.authority) },
    { name: "Lane", kind: "optional", cell: (source) => label(source.lane) },
    { name: "Kind", kind: "optional muted", cell: (source) => source.kind },
    { name: "Said", kind: "optional muted number", cell: (source) => observed(source.observed_at, minute) },
  ];
  const page = await load();
  const nothing =
    authority || lane || only ? "No source matches these filters." : "Send a request through the proxy, or add a note.";
  return [
    h(
      ".row",
      segments("Authority", "authority", AUTHORITIES, authority),
      segments("Lane", "lane", LANES, lane),
      segments("State", "only", STATES, only),
    ),
    card(
      { flush: true },
      page.items.length || page.next
        ? pagedTable("Sources", columns, page, load)
        : empty("memory", "Nothing here", nothing),
    ),
  ];
}
