import { chart } from "../lib/chart.js";
import { h } from "../lib/dom.js";
import { compact, counted, minute, moment, money, saving, share, spaced, whole } from "../lib/format.js";
import { table } from "../lib/lists.js";
import { go, to } from "../lib/place.js";
import { card, heading, legend, note, signed, tile } from "../lib/ui.js";
import { isFold, label } from "../parts/labels.js";

const SERIES = [
  { name: "Sent by the client", tone: "grey", line: true, area: true, value: (step) => step.original },
  { name: "Forwarded", tone: "indigo", line: true, area: true, value: (step) => step.forwarded },
  { name: "Read from the cache", tone: "blue", line: true, value: (step) => step.cache_read },
];
const FOLD = { name: "Fold", tone: "amber", shape: "stroke" };
const COLUMNS = [
  { name: "Step", cell: (step) => h("a.opener", { href: to(`request/${step.id}`) }, `Step ${step.number}`) },
  { name: "Time", kind: "optional muted", cell: (step) => moment(step.time) },
  { name: "State", cell: (step) => label(step.state) },
  { name: "Fold", kind: "wide optional muted", cell: (step) => step.fold && spaced(step.fold) },
  { name: "Sent", kind: "number optional", cell: (step) => whole(step.original) },
  { name: "Forwarded", kind: "number", cell: (step) => whole(step.forwarded) },
  { name: "Saved", kind: "number optional", cell: (step) => signed(saving(step.cost), money) },
];

export default async function conversation({ api, id }) {
  const found = await api.traffic(`/requests/conversations/${encodeURIComponent(id)}`);
  const steps = found.steps.map((step, at) => ({ ...step, number: at + 1 }));
  const priced = steps.filter((step) => step.cost);
  const total = (value) => (priced.length ? priced.reduce((sum, step) => sum + Number(value(step.cost)), 0) : null);
  const [last, saved, spent] = [steps.at(-1), total(saving), total((cost) => cost.spent)];
  const sizes = chart({
    name: "Context size",
    steps,
    series: SERIES,
    format: compact,
    tall: true,
    label: (step) => String(step.number),
    title: (step) => `Step ${step.number} · ${moment(step.time)}`,
    event: (step) => isFold(step) && { ...FOLD, name: `Folded: ${spaced(step.fold ?? "")}` },
    open: (step) => go(to(`request/${step.id}`)),
  });
  return [
    heading(
      "Conversation",
      [last.model, found.partition ?? "a purged partition", `since ${minute(steps[0].time)}`]
        .filter(Boolean)
        .join(" · "),
    ),
    h(
      ".tiles",
      tile("Steps", whole(steps.length), counted(steps.filter(isFold).length, "fold")),
      tile("Context now", compact(last.forwarded), `of the ${compact(last.original)} tokens sent`),
      tile("Spent", money(spent), counted(priced.length, "priced step")),
      tile(
        "Saved (estimate)",
        signed(saved, money),
        `${share(saved, spent + saved)} of ${money(saved === null ? null : spent + saved)}`,
      ),
    ),
    !found.complete && note(`Only the newest ${whole(steps.length)} steps are shown.`),
    card(
      {
        title: "Context size, step by step",
        about: "In tokens. Choose a step to open it.",
        aside: legend([...SERIES, FOLD]),
      },
      sizes,
    ),
    card({ flush: true }, table("Steps", COLUMNS, steps, "short")),
  ];
}
