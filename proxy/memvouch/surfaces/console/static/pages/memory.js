import { session } from "../lib/api.js";
import { counted, whole } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { button, heading, notice, segments } from "../lib/ui.js";
import { add } from "../parts/editing.js";
import { forgetByText, purge } from "../parts/forgetting.js";
import documents from "./memory/documents.js";
import profile from "./memory/profile.js";
import search from "./memory/search.js";
import sources from "./memory/sources.js";

const TABS = { sources, search, profile, documents };

export default async function memory(place) {
  const { api, params } = place;
  const tab = Object.hasOwn(TABS, params.tab) ? params.tab : "sources";
  const [status, content] = await Promise.all([api.get("/status"), TABS[tab](place)]);
  const waiting = status.pending ? `, ${whole(status.pending)} still being indexed` : "";
  const names = Object.keys(TABS).map((name) => [name, name[0].toUpperCase() + name.slice(1)]);
  return [
    heading(
      "Memory",
      `${counted(status.sources, "source")} in ${api.partition}${waiting}.`,
      session.may("memory:delete") && [
        button("Purge…", () => purge(api), "quiet"),
        button("Forget…", () => forgetByText(api)),
      ],
      session.may("memory:write") && button([icon("plus"), "Add"], () => add(api), "primary", { "data-key": "add" }),
    ),
    status.degraded &&
      notice("The store cannot be written, so nothing new is remembered. Requests still go through.", "red"),
    segments("Views of memory", "tab", names, tab, "tabs"),
    content,
  ];
}
