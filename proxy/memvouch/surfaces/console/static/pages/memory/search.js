import { fill, h } from "../../lib/dom.js";
import { percent, spaced } from "../../lib/format.js";
import { badge, card, empty, form, meter, note, notice, select, submit } from "../../lib/ui.js";
import { DEPTHS, label, LANE_POLICIES } from "../../parts/labels.js";
import { provenance, withPast } from "../../parts/source.js";

const choices = (usual, words) => [["", usual], ...words.map((each) => [each, spaced(each)])];
// A question may be private, so it stays out of the address and the browser's history.
let last = {};
addEventListener("signedout", () => (last = {}));

function ruling(api, each) {
  const isAdmitted = each.reason === "passed";
  const relevance = h(
    ".row.small.muted",
    meter([[isAdmitted ? "green" : "grey", each.relevance]]),
    `${percent(each.relevance)} relevant`,
  );
  return h(
    "li",
    !isAdmitted && h(".row.small.muted", label(each.reason), each.meaning),
    withPast(each),
    each.may_conflict_with.map((rival) => h("p.small.inked.amber", "may conflict with: ", h("span.said", rival.text))),
    h(".row.spread", provenance(api, each), relevance),
  );
}

function verdict(api, found) {
  const list = (title, about, rulings) =>
    rulings.length > 0 &&
    card(
      { title, about, flush: true },
      h(
        "ul.items",
        rulings.map((each) => ruling(api, each)),
      ),
    );
  const status = badge(found.status, found.status === "ADMITTED" ? "green" : "amber");
  return [
    h(
      ".row",
      { role: "status" },
      status,
      h("code", found.gate_reason),
      found.meaning,
      found.review && note(`Review: ${spaced(found.review.outcome)}`),
    ),
    list("Admitted", "What a model would be shown.", found.admitted),
    list("Refused", `Found, but not allowed. The bar for relevance is ${percent(found.min_relevance)}.`, found.refused),
  ];
}

export default async function search({ api }) {
  const hint = empty(
    "search",
    "Ask as a user would",
    "You see what the gate would admit, what it would refuse, and why.",
  );
  const results = h(".stack", card({}, hint));
  async function ask(values) {
    last = { ...values, partition: api.partition };
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
    fill(results, verdict(api, await api.post("/recall/explain", given)));
  }
  const { partition, ...asked } = last.partition === api.partition ? last : {};
  // The form must come back even if the question now fails, or no other could be asked.
  if (partition) await ask(asked).catch((error) => fill(results, notice(error.message, "red")));
  const query = {
    name: "query",
    type: "search",
    required: true,
    value: asked.query,
    placeholder: "When is the launch?",
  };
  return [
    form(
      ask,
      h(
        ".row",
        h("input.grow", { ...query, "aria-label": "Question" }),
        select(
          { name: "lane_policy", "aria-label": "Lane policy" },
          choices("Usual lane policy", LANE_POLICIES),
          asked.lane_policy,
        ),
        select({ name: "depth", "aria-label": "Depth" }, choices("Usual depth", DEPTHS), asked.depth),
        h("label.row.muted", "As of", h("input", { name: "as_of", type: "date", value: asked.as_of })),
        submit("Search"),
      ),
    ),
    results,
  ];
}
