// The picture of a request, with a list of its messages and the story of whichever is chosen.

import { fill, h } from "../lib/dom.js";
import { counted, spaced, whole } from "../lib/format.js";
import { table } from "../lib/lists.js";
import { card, clip, legend, note, switcher } from "../lib/ui.js";
import { label, PARTS } from "./labels.js";
import { picture } from "./picture.js";
import { sourceLink } from "./source.js";

const EVIDENCE = {
  digest: "Digest",
  stub: "Stub",
  recalled: "Recalled",
  recalled_earlier: "Recalled earlier",
  not_stored: "Injected",
};
const NOT_STORED = "is not in this store: it was erased or taken by retention, or a local proxy holds it.";
const FATES = {
  instructions: "Instructions and tools go out as they came, and are not stored.",
  protected: "The opening task and the newest two exchanges never change.",
  kept: "It went out as it came.",
  elided: "A stub stands in its place. Its call stays, and it is recoverable from memory.",
};
const ELSEWHERE = "A quote from another partition, or of a source that is no longer stored.";
const KINDS = { call: "tool call", output: "tool output", notice: "notice", context: "context" };

const nameOf = (item) => (item.part ? PARTS[item.part].name : EVIDENCE[item.kind]);
const speaker = (source) => source && (KINDS[source.kind] ?? source.authority);
const textOf = ({ source, quotes }) =>
  quotes
    ? (quotes[0]?.pieces[0] ?? "")
    : source && (source.snippet ?? (source.authority ? source.id : `(${source.status})`));
const describe = (item) =>
  [`${nameOf(item)}, ${counted(item.tokens, "token")}`, textOf(item)?.slice(0, 100)].filter(Boolean).join("\n");

export function anatomy(found, api) {
  const { blocks, evidence, parts } = found.picture;
  const story = h(".stack.tight", { "aria-live": "polite" });
  const link = (id) => (api ? sourceLink(api, id) : h("code", id));
  const quote = ({ source, pieces }) =>
    h(
      ".quote.green",
      pieces.length ? [h("p.said", pieces.join("\n[…]\n")), h("p.small", link(source))] : note(ELSEWHERE),
    );
  const quoted = (quotes) =>
    quotes.length > 0 &&
    h(".quotes.stack.tight.scroller", { tabindex: 0, role: "group", "aria-label": "Quotes" }, quotes.map(quote));

  function ofEvidence(item) {
    if (item.kind === "not_stored") return note(`Its text ${NOT_STORED}`);
    const covered = blocks.filter((block) => block.covered_by === item.id);
    return [
      note(h("code", item.id), covered.length > 0 && ` covers ${counted(covered.length, "source")}.`),
      item.preface && note(item.preface),
      quoted(item.quotes),
    ];
  }

  function ofBlock({ part, source, grade, covered_by: cover }) {
    const covering = evidence.find(({ id }) => id === cover);
    const opener =
      covering &&
      h(
        "button.link",
        { onclick: () => (choose(covering), drawing.element.focus()) },
        `${covering.kind} `,
        h("code", cover),
      );
    const isGone = !covering && (part === "removed" || part === "elided");
    return [
      source?.snippet && h(`.quote.${PARTS[part].tone}`, h("p.said", source.snippet)),
      source && note(source.authority ? [`${speaker(source)} · `, link(source.id)] : `Its text is ${source.status}.`),
      h("p", grade && [label(grade), " "], found.words.grades[grade] ?? FATES[part]),
      covering && [
        h("h3", "Covered by ", opener),
        quoted(covering.quotes.filter((each) => each.source === source?.id)),
      ],
      isGone && note(`The evidence that covered it ${NOT_STORED}`),
    ];
  }

  function choose(item) {
    drawing.mark(item);
    const title = h(".row.spread", h("h2", nameOf(item)), note(counted(item.tokens, "token")));
    fill(story, title, item.part ? ofBlock(item) : ofEvidence(item));
  }

  const opener = (item) =>
    h("button.link.plain.clip.opener", { onclick: () => choose(item) }, textOf(item)?.slice(0, 200) || nameOf(item));
  const columns = [
    {
      name: "Part",
      cell: (item) => h(".row", h(`i.swatch.${PARTS[item.part ?? "evidence"].tone}`), nameOf(item).split(" ")[0]),
    },
    { name: "From", kind: "optional muted", cell: ({ source }) => speaker(source) && clip(spaced(speaker(source))) },
    { name: "Text", kind: "wide", cell: opener },
    { name: "Cover", kind: "optional", cell: ({ grade }) => label(grade) },
    { name: "Tokens", kind: "number", cell: ({ tokens }) => whole(tokens) },
  ];
  const [all, list] = [[...blocks, ...evidence], h("")];
  const present = Object.entries(PARTS).filter(([part]) => parts[part] > 0);
  const filters = [
    [null, "All"],
    ...present.filter(([part]) => part !== "instructions").map(([part, { name }]) => [part, name]),
  ];
  const filter = switcher("Part", filters, (part) =>
    fill(
      list,
      table(
        "Messages",
        columns,
        all.filter((item) => !part || (item.part ?? "evidence") === part),
        "short",
      ),
    ),
  );
  const drawing = picture(found.picture, found.receipt.tokens, describe, choose);
  const isQuoted = (block) => block.grade === "extracted" || block.part === "elided";
  choose(blocks.find(isQuoted) ?? evidence.at(-1) ?? blocks.at(-1));
  const key = legend(present.map(([part, { name, tone }]) => ({ name: `${name} ${whole(parts[part])}`, tone })));
  return [
    card({ title: "What became of each part", aside: key }, drawing.element),
    h(
      ".grid.wide-first",
      card({ title: "Messages", aside: filter, flush: true }, list),
      h("section.card.story", story),
    ),
  ];
}
