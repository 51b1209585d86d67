import { session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { pagedList } from "../lib/lists.js";
import { reload } from "../lib/place.js";
import { badge, button, card, empty, heading, segments, toast } from "../lib/ui.js";
import { confirmProposal } from "../parts/editing.js";
import { provenance } from "../parts/source.js";

const STATES = [
  ["open", "Waiting"],
  ["accepted", "Confirmed"],
  ["rejected", "Rejected"],
];
const FINDERS = {
  rule: "found by the rules",
  model: "found by the review model",
  topic: "same topic",
  user: "your correction",
};

/** `decide` takes a state. A decision can be taken back from its toast, or later from its tab. */
function verdicts(state, decide, { mayReject = true, extra } = {}) {
  async function choose(chosen) {
    await decide(chosen);
    const undo = mayReject && button("Undo", () => decide(state).then(() => (told.remove(), reload())));
    const told = toast({ accepted: "Confirmed.", rejected: "Rejected.", open: "It waits again." }[chosen], undo);
    document.querySelector("h1").focus({ preventScroll: true });
    reload();
  }
  if (!session.may("memory:write")) return null;
  if (state !== "open") return mayReject && button("Reopen", () => choose("open"));
  return h(
    ".row",
    extra,
    mayReject && button("Reject", () => choose("rejected")),
    button("Confirm", () => choose("accepted"), "primary"),
  );
}

const quote = (api, each, tone, title) =>
  h(`.quote.stack.tight.${tone}`, title && h("h3", title), h("p.said.brief", each.text), provenance(api, each));

function finding(api, { id, state, fact, replaces, standing, found_by: finder }) {
  const question = replaces
    ? "Does the newer replace the older?"
    : `Does this belong in the profile, as ${standing === "static" ? "lasting" : "recent"}?`;
  return h(
    "li",
    h(
      ".row.spread",
      h(".row", h("b", question), badge(FINDERS[finder] ?? finder)),
      verdicts(state, (chosen) => api.post(`/reviews/${id}`, { state: chosen })),
    ),
    h(".grid", quote(api, fact, "green", replaces && "Newer"), replaces && quote(api, replaces, "grey", "Older")),
  );
}

function proposal(api, { id, state, text, source }) {
  const decide = (chosen) => api.post(`/proposals/${id}`, { state: chosen, ...(chosen === "accepted" && { text }) });
  const extra = button("Reword…", () => confirmProposal(api, { id, text }), "quiet");
  const said = h(".grow", quote(api, { ...source, source: id, text }, "violet"));
  return h("li", h(".row.spread", said, verdicts(state, decide, { mayReject: session.may("memory:delete"), extra })));
}

export default async function review({ api, params: { state = "open" } }) {
  async function section(route, render, title, about, nothing) {
    const load = (next) => api.get(route, { state, next, limit: 20 });
    const page = await load();
    const list = pagedList(page, load, (item) => render(api, item));
    return card(
      { title, about, flush: true },
      page.items.length || page.next ? list : empty("review", state === "open" ? "Nothing waits" : "None", nothing),
    );
  }
  const sections = await Promise.all([
    section(
      "/reviews",
      finding,
      "Changes and inferred facts",
      "Until you decide, recall shows both sides of an uncertain change.",
      "Changes that the rules are unsure of, and facts that a review model infers, appear here.",
    ),
    section(
      "/proposals",
      proposal,
      "Proposed by the assistant",
      "Confirming saves it as your own note. Rejecting stops the reply from being recalled.",
      "Replies that recommend or decide something appear here.",
    ),
  ]);
  return [
    heading(
      "Review",
      `What memory will not decide by itself in ${api.partition}.`,
      segments("State", "state", STATES, state),
    ),
    sections,
  ];
}
