// The colours of the API's words. The sets are open, so a word that is not here is grey.

import { h } from "../lib/dom.js";
import { spaced } from "../lib/format.js";
import { badge, clip } from "../lib/ui.js";

const TONES = {
  indigo: ["folded", "folded_and_injected", "explicit"],
  green: ["injected", "passed", "latest", "done", "active", "accepted", "quoted"],
  blue: ["user", "shadow", "extracted", "queued", "extracting"],
  violet: ["assistant"],
  amber: ["observed", "expiring", "retry", "pointer", "masked", "thinking_stripped"],
  red: ["forgotten", "expired", "degraded", "edit_refused", "failed", "revoked", "rejected", "erased"],
};
const NAMES = { folded_and_injected: "folded + injected", explicit: "saved", passed: "admitted" };

export const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "grey";
export const label = (word, title) => word && badge(NAMES[word] ?? spaced(word), toneOf(word), title);
export const partitionName = (name) => (name === null ? h("span.muted", "(purged)") : clip(name));
export const hasFailed = ({ outcome }) => !["complete", "background"].includes(outcome);
export const isFold = ({ state, fold }) => state.startsWith("folded") || fold === "overflow";

export const LANE_POLICIES = ["explicit_first", "blended", "observed_only"];
export const DEPTHS = ["fast", "deep"];

/** The parts of a request, in the order in which they are listed. */
export const PARTS = {
  instructions: { name: "Instructions and tools", tone: "slate" },
  protected: { name: "Protected", tone: "indigo" },
  kept: { name: "Kept", tone: "blue" },
  elided: { name: "Elided", tone: "amber" },
  removed: { name: "Removed", tone: "red" },
  evidence: { name: "Injected", tone: "green" },
};
