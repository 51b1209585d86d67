import { session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { spaced } from "../lib/format.js";
import { reload } from "../lib/place.js";
import { card, confirmed, form, heading, note, notice, select, submit, toast } from "../lib/ui.js";
import { DEPTHS, LANE_POLICIES } from "../parts/labels.js";

const RELAYED =
  "These are the gateway's settings. Requests through this local proxy take their modes, budgets and folding from its own.";
const SWITCH = ["on", "off"];
const [TOKENS, DAYS] = [
  { max: 10_000_000, step: 1 },
  { max: 100_000, step: "any" },
];
// A setting has a name, what it does, and its choices or the bounds of its number.
const SECTIONS = {
  Recall: {
    recall: [
      "Mode",
      "Evidence for the question, the profile, both (full), or none.",
      ["query", "profile", "full", "off"],
    ],
    depth: ["Depth", "Deep asks the review model, if one is configured.", DEPTHS],
    lane_policy: ["Lane policy", "How saved notes rank against captured text.", LANE_POLICIES],
    recall_tokens: ["Budget for evidence", "The most tokens added for one question.", TOKENS],
    profile_tokens: ["Budget for the profile", "In tokens.", TOKENS],
  },
  Capture: {
    capture: ["Capture", "Off stores nothing new, and what is not stored is never folded.", SWITCH],
    capture_user: ["The user's messages", null, SWITCH],
    capture_assistant: ["The assistant's replies", null, SWITCH],
    capture_tool: ["Tool calls and output", null, SWITCH],
  },
  Compression: {
    compress: ["Folding", "Strict allows no pointers. Shadow only measures.", ["on", "strict", "shadow", "off"]],
    keep_tokens: ["History that a fold keeps", "In tokens.", TOKENS],
  },
  Retention: {
    keep_user_days: ["The user's messages", "Days to keep them. 0 is for ever. Older text is deleted.", DAYS],
    keep_assistant_days: ["The assistant's replies", "In days.", DAYS],
    keep_tool_days: ["Tool calls and output", "In days.", DAYS],
  },
};
const KINDS = Object.fromEntries(
  Object.values(SECTIONS)
    .flatMap(Object.entries)
    .map(([name, [, , kind]]) => [name, kind]),
);

function setting([name, [title, about, kind]], { own, effective }) {
  const inherited = name in own ? "Inherit" : `Inherit (${spaced(String(effective[name]))})`;
  const common = { id: `setting-${name}`, name, disabled: !session.may("admin") };
  const control = Array.isArray(kind)
    ? select(common, [["", inherited], ...kind.map((each) => [each, spaced(each)])], own[name])
    : h("input", { ...common, ...kind, type: "number", min: 0, value: own[name], placeholder: inherited });
  return h(".setting", h("", h("label", { for: common.id }, title), about && note(about)), control);
}

export default async function settings({ api }) {
  const found = await api.get("/settings");
  async function save(values) {
    const given = Object.entries(values).map(([name, value]) => [
      name,
      value === "" ? null : Array.isArray(KINDS[name]) ? value : Number(value),
    ]);
    const changes = Object.fromEntries(given);
    const send = () =>
      api.put("/settings", { ...found.own, ...changes }).then(() => toast("Saved. It applies from the next request."));
    // What an empty field will inherit is not known here, and may be shorter too.
    const isShorter = (name) =>
      changes[name] === null ? name in found.own : (changes[name] || Infinity) < (found.effective[name] || Infinity);
    if (!Object.keys(SECTIONS.Retention).some(isShorter)) return send().then(reload);
    confirmed(
      "Change the retention?",
      "Captured text that is older than the new limit is deleted for good.",
      "Save and delete",
      send,
    );
  }
  const section = (title) =>
    card(
      { title },
      Object.entries(SECTIONS[title]).map((each) => setting(each, found)),
    );
  const mayChange = session.may("admin");
  const saving = mayChange && submit("Save changes");
  if (saving) saving.dataset.key = "save";
  return form(
    save,
    heading("Settings", `For ${api.partition}, without a restart. A request's own headers outrank these.`, saving),
    session.isRelayed && notice(RELAYED),
    !mayChange && notice("Changing these needs a key with the scope admin.", "blue"),
    h(
      ".grid.top",
      h(".stack", section("Recall"), section("Compression")),
      h(".stack", section("Capture"), section("Retention")),
    ),
  );
}
