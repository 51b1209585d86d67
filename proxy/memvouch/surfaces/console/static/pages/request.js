import { session, within } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { compact, millis, moment, money, percent, saving, share, spaced, whole } from "../lib/format.js";
import { table } from "../lib/lists.js";
import { to } from "../lib/place.js";
import { badge, card, facts, heading, meter, note, notice, signed, switcher, tile, well } from "../lib/ui.js";
import { anatomy } from "../parts/anatomy.js";
import { hasFailed, label } from "../parts/labels.js";
import { checked } from "../parts/signed.js";
import { openSource } from "../parts/source.js";

function tiles({ tokens, usage, cost, added_us: added }) {
  const cause = usage.input === null ? "the provider reported no usage" : "this model's prices are not known";
  return h(
    ".tiles",
    tile("Forwarded", whole(tokens.forwarded), `tokens, for the ${compact(tokens.original)} sent`),
    tile("Spent", money(cost?.spent), cost ? `${whole(usage.input)} in, ${whole(usage.output)} out` : cause),
    tile("Saved (estimate)", signed(saving(cost), money), cost && `${money(cost.baseline)} without memvouch`),
    tile("Cache hit rate", share(usage.cache_read, usage.input), `${whole(usage.cache_read)} tokens read`),
    tile("Added latency", millis(added && added / 1000), "until it was forwarded"),
  );
}

function decisions({ words, receipt }) {
  const said = (each) => each && [label(each.word), " ", each.meaning];
  const { review, tokens, status } = receipt;
  return facts([
    ["State", said(words.state)],
    ["Gate", said(words.gate)],
    ["Fold", said(words.fold)],
    ["Shadow", tokens.shadow !== null && `Folding would have forwarded ${whole(tokens.shadow)} tokens.`],
    review && [
      "Review",
      `${spaced(review.outcome)}: ${review.selected} of ${review.shown} selected in ${millis(review.ms)}`,
    ],
    ["Outcome", [said(words.outcome), status && ` (HTTP ${status})`]],
  ]);
}

function candidates({ recalled, refused, words }, own) {
  const text = ({ source }) =>
    own && source.snippet
      ? h("button.link.plain.clip.opener", { onclick: () => openSource(own, source.id) }, source.snippet)
      : h("span.muted.clip", `${source.id} (${source.status})`);
  const relevance = (each) =>
    h(
      ".row",
      meter([[each.reason.word === "passed" ? "green" : "grey", each.relevance / 100]]),
      percent(each.relevance / 100),
    );
  const columns = [
    { name: "Ruling", cell: ({ reason }) => label(reason.word) },
    {
      name: "Text",
      kind: "wide",
      cell: (each) => [text(each), each.reason.word !== "passed" && h("span.muted.small.clip", each.reason.meaning)],
    },
    { name: "Relevance", kind: "optional", cell: relevance },
  ];
  const title = "Candidates from memory";
  if (!recalled.length && !refused.length)
    return card({ title }, h("p.muted", words.gate.meaning ?? "There were none."));
  const list = h("");
  const choices = [
    [recalled, `${recalled.length} admitted`],
    [refused, `${refused.length} refused`],
  ].filter(([some]) => some.length);
  const aside = switcher("Candidates", choices, (some) => fill(list, table("Candidates", columns, some, "short")));
  return card({ title, about: "A receipt names only the best few that were refused.", aside, flush: true }, list);
}

export default async function request({ api, id }) {
  const found = await api.traffic(`/requests/${encodeURIComponent(id)}`);
  const { receipt, partition } = found;
  const own = partition !== null && session.may("memory:read") ? within(partition) : null;
  const signature = await checked(api, receipt, found.proof);
  const about = [moment(receipt.time), `${receipt.protocol} to ${receipt.upstream}`, partition ?? "a purged partition"];
  const conversation =
    receipt.outline && h("a.button", { href: to(`conversation/${receipt.outline.conversation}`) }, "Conversation");
  return [
    heading(
      receipt.model ?? "Request",
      about.join(" · "),
      hasFailed(receipt) && badge(spaced(receipt.outcome), "red"),
      signature.badge,
      conversation,
    ),
    found.words.warnings.map(({ word, meaning }) => notice(meaning ?? word)),
    tiles(receipt),
    !receipt.outline &&
      found.picture.blocks.length > 0 &&
      note("This receipt has no outline, so the order of its parts is not known."),
    found.picture.blocks.length > 0 && anatomy(found, own),
    h(
      ".grid.top",
      candidates(found, own),
      h(
        ".stack",
        card({ title: "What was done, and why" }, decisions(found)),
        card(
          { title: "Receipt", about: h("code", receipt.id), aside: signature.save },
          signature.sentence,
          h("details", h("summary", "As it was signed"), well("Receipt", JSON.stringify(receipt, null, 2), "pre")),
        ),
      ),
    ),
  ];
}
