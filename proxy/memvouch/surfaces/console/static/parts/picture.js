// A request as two bars on one scale: what the client sent above, what the provider saw below, and ribbons between.

import { fill, h, onResize, svg } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { PARTS } from "./labels.js";

const BAR = 38;
const TOP = 22;
const toneOf = (item) => PARTS[item.part ?? "evidence"].tone;
const hasLeft = ({ part }) => part === "removed" || part === "elided";

/** The blocks that stayed, with each piece of evidence where it stands in for others. Recall comes last. */
function forwarded({ blocks, evidence }) {
  const byId = new Map(evidence.map((each) => [each.id, each]));
  const shown = new Set(blocks.map((block) => (hasLeft(block) ? byId.get(block.covered_by) : block)).filter(Boolean));
  const ofKind = (isNew) => evidence.filter((each) => !shown.has(each) && (each.kind === "recalled") === isNew);
  const order = [...shown];
  order.splice(order.findLastIndex(({ part }) => part !== "protected") + 1 || order.length, 0, ...ofKind(false));
  return [...order, ...ofKind(true)];
}

/** Each item's left and right edge, in tokens. */
function edges(items) {
  let at = 0;
  return new Map(items.map((item) => [item, [at, (at += item.tokens)]]));
}

/** Blocks divide what stands for them by their sizes. Neighbours that go the same way share a ribbon. */
function flows(blocks, above, below, targetOf) {
  const found = [];
  for (const [target, own] of Map.groupBy(blocks.filter(targetOf), targetOf)) {
    const scale = target.tokens / (own.reduce((sum, { tokens }) => sum + tokens, 0) || 1);
    let [at] = below.get(target);
    for (const block of own) {
      const [from, until, last] = [above.get(block), [at, (at += block.tokens * scale)], found.at(-1)];
      const joins = last?.part === block.part && last.from[1] === from[0] && Math.abs(last.until[1] - until[0]) < 1;
      if (joins) [last.from[1], last.until[1]] = [from[1], until[1]];
      else found.push({ part: block.part, from: [...from], until });
    }
  }
  return found;
}

/** Gives the element, and a function that marks a block or a piece of evidence. `choose` is told of the user's choice. */
export function picture(drawn, tokens, describe, choose) {
  const sent = drawn.blocks;
  const seen = forwarded(drawn);
  const [above, below] = [edges(sent), edges(seen)];
  const evidence = new Map(drawn.evidence.map((each) => [each.id, each]));
  const targetOf = (block) => (hasLeft(block) ? evidence.get(block.covered_by) : block);
  const order = [...sent, ...drawn.evidence];
  const [canvas, marks] = [svg("svg", { "aria-hidden": "true" }), svg("g")];
  let [x, low, chosen] = [null, 0, null];

  const box = ([left, right], y) => {
    const width = x(right) - x(left);
    return { x: x(left), y, width: Math.max(1, width > 3 ? width - 1 : width), height: BAR, rx: width > 6 ? 3 : 0 };
  };
  const curve = (from, until, down = true) => {
    const [start, end] = down ? [TOP + BAR, low] : [low, TOP + BAR];
    return `${x(from)},${start}C${x(from)},${(start + end) / 2} ${x(until)},${(start + end) / 2} ${x(until)},${end}`;
  };

  function mark(item) {
    chosen = item;
    if (!x || !item) return;
    const [top, bottom] = [above.get(item), below.get(item.part ? targetOf(item) : item)];
    const middle = ([left, right]) => (left + right) / 2;
    fill(
      marks,
      top && svg("rect.chosen", box(top, TOP)),
      bottom && svg("rect.chosen", box(bottom, low)),
      top && bottom && svg("path.thread", { d: `M${curve(middle(top), middle(bottom))}` }),
    );
  }

  function draw(width, height) {
    const most = Math.max(1, ...[above, below].map((bar) => [...bar.values()].at(-1)?.[1] ?? 0));
    [x, low] = [(at) => (at / most) * width, height - TOP - BAR];
    const bar = (places, y) =>
      [...places].map(([item, place]) =>
        svg(
          `rect.block.${toneOf(item)}`,
          { ...box(place, y), onclick: () => choose(item) },
          svg("title", describe(item)),
        ),
      );
    const ribbon = ({ part, from, until }) =>
      svg(`path.ribbon.${PARTS[part].tone}`, { d: `M${curve(from[0], until[0])}L${curve(until[1], from[1], false)}Z` });
    fill(
      canvas,
      svg("text", { y: 12 }, `The client sent ${whole(tokens.original)} tokens`),
      svg("text", { y: height - 3 }, `The provider saw ${whole(tokens.forwarded)}`),
      flows(sent, above, below, targetOf).map(ribbon),
      bar(above, TOP),
      bar(below, low),
      marks,
    );
    mark(chosen);
  }

  function onkeydown(key) {
    const at = order.indexOf(chosen);
    const next = order[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: order.length - 1 }[key.key]];
    if (next) (key.preventDefault(), choose(next));
  }

  const name = "The request's parts, to scale. The arrow keys choose one.";
  const element = h(".chart.picture", { tabindex: 0, role: "group", "aria-label": name, onkeydown }, canvas);
  onResize(element, draw);
  return { element, mark };
}
