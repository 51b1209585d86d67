import { session } from "../lib/api.js";
import { chart } from "../lib/chart.js";
import { fill, h, refill } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { table } from "../lib/lists.js";
import { amended, every, to } from "../lib/place.js";
import { card, chip, clip, empty, heading, legend, meter, note, notice, segments, signed, tile } from "../lib/ui.js";
import { connect } from "../parts/connect.js";

const { compact, counted, millis, money, percent, share, whole } = format;
const PERIODS = ["1h", "6h", "24h", "7d", "30d", "90d", "all"].map((each) => [each, each === "all" ? "All" : each]);
// So that an axis names round times, and each day once.
const STRIDES = { "1h": [5, 10, 15, 30], "6h": [3, 6, 12, 18], "24h": [2, 3, 6, 12], "7d": [6, 12, 18] };
const VERDICTS = [
  { word: "admitted", name: "Admitted", tone: "green" },
  { word: "unknown", name: "UNKNOWN", tone: "amber" },
];

function tiles({ cost, tokens, recall, added_ms: added, ...total }) {
  const searches = recall.admitted + recall.unknown;
  const priced = (amount) => (total.priced ? amount : null);
  return h(
    ".tiles",
    tile(
      "Saved (estimate)",
      signed(priced(Number(cost.saved)), money),
      `${share(cost.saved, cost.baseline)} of ${money(priced(cost.baseline))}`,
    ),
    tile("Spent", money(priced(cost.spent)), `${counted(total.requests, "request")}, ${whole(total.failed)} failed`),
    tile(
      "Tokens saved",
      compact(tokens.saved),
      `${share(tokens.saved, tokens.original)}, by ${counted(total.folds, "fold")}`,
    ),
    tile("Cache hit rate", percent(total.cache_hit_rate), "of input tokens"),
    tile("Recall admitted", share(recall.admitted, searches), `${whole(recall.unknown)} of ${whole(searches)} UNKNOWN`),
    tile("Added latency", millis(added.p50), `median; p95 ${millis(added.p95)}`),
  );
}

function charts(stats) {
  const { cost, tokens } = stats.total;
  const [isDaily, isLong] = [86_400, 7200].map((seconds) => stats.step_seconds >= seconds);
  const label = ({ start }) => (isDaily ? format.utcDay : isLong ? format.day : format.clock)(start);
  const title = ({ start, requests }) =>
    `${isDaily ? `${format.utcDay(start)} (UTC)` : format.minute(start)} · ${counted(requests, "request")}`;
  const first = new Date(stats.steps[0].start);
  const sinceMidnight = first.getHours() * 3600 + first.getMinutes() * 60;
  const axis = { strides: STRIDES[stats.period], offset: isDaily ? 0 : Math.floor(sinceMidnight / stats.step_seconds) };
  const panel = (name, about, options) =>
    card(
      { title: name, about, aside: options.series.length > 1 && legend(options.series) },
      chart({ name, steps: stats.steps, label, title, ...axis, ...options }),
    );
  const latency = (name, tone) => ({ name, tone, line: true, value: (step) => step.added_ms[name] });
  return [
    h(
      ".grid",
      panel("Money", `${money(cost.gained)} gained and ${money(cost.lost)} lost, cache prices included`, {
        format: money,
        least: 1e-6,
        series: [
          { name: "Spent", tone: "grey", value: (step) => Number(step.cost.spent) },
          { name: "Gained", tone: "green", value: (step) => Number(step.cost.gained) },
          { name: "Lost", tone: "red", value: (step) => -step.cost.lost },
        ],
      }),
      panel("Tokens", `${compact(tokens.shed)} taken out by folds, ${compact(tokens.added)} added by recall`, {
        format: compact,
        series: [
          { name: "Forwarded", tone: "grey", value: (step) => step.tokens.forwarded },
          { name: "Taken out", tone: "indigo", value: (step) => step.tokens.shed },
          { name: "Added", tone: "red", value: (step) => -step.tokens.added },
        ],
      }),
    ),
    h(
      ".grid.three",
      panel("Cache hit rate", null, {
        format: percent,
        least: 0.2,
        series: [
          { name: "Read from the cache", tone: "blue", line: true, area: true, value: (step) => step.cache_hit_rate },
        ],
      }),
      panel("Recall", null, {
        format: compact,
        series: VERDICTS.map((each) => ({ ...each, value: (step) => step.recall[each.word] })),
      }),
      panel("Added latency", null, {
        format: millis,
        least: 0.1,
        series: [latency("p50", "indigo"), latency("p95", "violet")],
      }),
    ),
  ];
}

function reasons({ gates, total }, only) {
  const verdictOf = (gate) =>
    VERDICTS.find(({ word }) => word === gate.verdict) ?? { name: "Not searched", tone: "grey" };
  const link = ({ reason, meaning }) =>
    h("a.opener.clip", { href: to("requests", { ...only, gate: reason }), title: meaning }, format.spaced(reason));
  const columns = [
    { name: "Reason", kind: "wide", cell: link },
    { name: "Verdict", cell: (gate) => h(`span.inked.${verdictOf(gate).tone}`, verdictOf(gate).name) },
    { name: "Share", kind: "optional", cell: (gate) => meter([[verdictOf(gate).tone, gate.requests / total.requests]]) },
    { name: "Requests", kind: "number", cell: (gate) => whole(gate.requests) },
  ];
  const searchesFirst = gates.toSorted(
    (one, other) => (one.verdict === "not_searched") - (other.verdict === "not_searched"),
  );
  return card({ title: "At the gate", flush: true }, table("Gate reasons", columns, searchesFirst, "short"));
}

function breakdown(param, { count, items }, nameless, nameOf = (name) => name) {
  const link = ({ name }) =>
    name === null ? h("span.muted", nameless) : h("a.opener", { href: amended({ [param]: name }) }, clip(nameOf(name)));
  const columns = [
    { name: param[0].toUpperCase() + param.slice(1), kind: "wide", cell: link },
    { name: "Requests", kind: "number", cell: (row) => whole(row.requests) },
    { name: "Cache", kind: "number optional", cell: (row) => percent(row.cache_hit_rate) },
    { name: "Tokens saved", kind: "number optional", cell: (row) => compact(row.tokens.saved) },
    { name: "Spent", kind: "number", cell: (row) => money(row.priced ? row.cost.spent : null) },
    { name: "Saved", kind: "number", cell: (row) => signed(row.priced ? Number(row.cost.saved) : null, money) },
  ];
  const aside = count > items.length && note(`The costliest ${items.length} of ${whole(count)}`);
  return card({ title: `By ${param}`, aside, flush: true }, table(`By ${param}`, columns, items, "short"));
}

function remarks({ total, uncounted }) {
  const unpriced = total.requests - total.priced;
  return [
    uncounted > 1000 && notice(`About ${whole(uncounted)} receipts are still being counted.`, "blue"),
    Number(total.cost.shadow_saved) !== 0 &&
      notice(`In shadow mode, folding would have saved an estimated ${money(total.cost.shadow_saved)} more.`, "blue"),
    unpriced > 0 &&
      note(
        `The money leaves out ${counted(unpriced, "request")} with no usage, or with a model whose prices are not known.`,
      ),
  ];
}

function body(stats, only, keyNames) {
  if (!stats.total.requests) {
    if (!stats.last_request && !only.model && !only.key) return connect();
    const last = stats.last_request
      ? `The last one was on ${format.date(stats.last_request)}.`
      : "None matches the filter.";
    return card({}, empty("overview", "No requests in this period", last));
  }
  const hasKeys = stats.keys.items.some(({ name }) => name);
  const tables = [
    breakdown("model", stats.models, "(none named)"),
    reasons(stats, only),
    breakdown("partition", stats.partitions, "(purged)"),
    hasKeys && breakdown("key", stats.keys, "(no key)", (id) => keyNames.get(id) ?? id),
  ];
  return [tiles(stats.total), remarks(stats), charts(stats), h(".grid", tables)];
}

async function namesOfKeys(api) {
  const own = session.caller.key;
  const keys = !own ? [] : session.may("admin") ? (await api.get("/admin/keys")).items : [own];
  return new Map(keys.map(({ id, name }) => [id, name]));
}

export default async function overview({ api, params: { period, model, key }, signal }) {
  const load = () => api.traffic("/stats", { period, model, key });
  let [stats, keyNames] = await Promise.all([load(), namesOfKeys(api)]);
  const [periods, trouble, content] = [h(""), h("", { hidden: true }), h(".stack")];
  function show() {
    refill(periods, stats.last_request && segments("Period", "period", PERIODS, stats.period));
    fill(content, body(stats, { model, key }, keyNames));
  }
  async function refresh() {
    const newer = await load();
    trouble.hidden = true;
    // Nothing is taken from under the reader's hands, but the first request is worth showing at once.
    const isInUse = stats.total.requests && content.querySelector(":focus, .chart:hover, .scroller:hover");
    const isSame = !newer.total.requests && !stats.total.requests;
    if (!isInUse && !isSame) ((stats = newer), show());
  }
  show();
  every(
    stats.last_request ? 15 : 3,
    signal,
    refresh,
    (error) => (fill(trouble, notice(error.message, "red")).hidden = false),
  );
  const filters = [chip("model", model), chip("key", keyNames.get(key) ?? key)];
  return [heading("Overview", "What the proxy saved, and what it cost.", filters, periods), trouble, content];
}
