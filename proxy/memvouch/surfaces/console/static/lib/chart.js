// A chart of series over steps: stacked bars, which may go below zero, and lines. The arrow keys read it out.

import { fill, h, onResize, svg } from "./dom.js";

const PAD = { left: 50, right: 6, top: 8, bottom: 22 };
const LABEL_WIDTH = 56;
const STRIDES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
const sum = (values) => values.reduce((total, value) => total + value, 0);

function ticksFor(low, high, least) {
  const rough = Math.max((high - low) / 5, least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  // A sliver below zero gets the room that it needs, and not a whole step.
  const [first, last] = [Math.ceil(low / step), Math.max(Math.ceil(high / step), low < 0 ? 0 : 1)];
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
}

function scales({ steps, series, least }, width, height) {
  const [bars, lines] = [true, false].map((isBar) => series.filter((each) => !each.line === isBar));
  const reach = steps.flatMap((step) => [
    ...[Math.min, Math.max].map((side) => sum(bars.map((each) => side(0, each.value(step))))),
    ...lines.map((each) => each.value(step) ?? 0),
  ]);
  const low = Math.min(0, ...reach);
  const ticks = ticksFor(low, Math.max(0, ...reach), least);
  const [top, bottom] = [ticks.at(-1), Math.min(low, ticks[0])];
  const band = (width - PAD.left - PAD.right) / steps.length;
  const x = (at) => PAD.left + (at + 0.5) * band;
  const y = (value) => PAD.top + ((top - value) / (top - bottom)) * (height - PAD.top - PAD.bottom);
  return { bars, lines, ticks, band, x, y, width, height };
}

function axes({ steps, format, label, strides = STRIDES, offset = 1 }, { ticks, band, x, y, width, height }) {
  const every = strides.find((stride) => stride * band >= LABEL_WIDTH) ?? steps.length;
  const isLabelled = (at) => (at + offset) % every === 0 && x(at) < width - 16;
  return [
    ticks.map((tick) => [
      svg(tick ? "line.rule" : "line.zero", { x1: PAD.left, x2: width - PAD.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: PAD.left - 8, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
    ]),
    steps.map(
      (step, at) =>
        isLabelled(at) && svg("text", { x: x(at), y: height - 4, "text-anchor": "middle" }, label(step, at)),
    ),
  ];
}

function stackAt(step, at, { bars, band, x, y }) {
  const [edges, width] = [[0, 0], Math.min(28, band * 0.72)];
  return bars.map(({ value, tone }) => {
    const amount = value(step);
    if (!amount) return null;
    const from = edges[+(amount < 0)];
    const until = (edges[+(amount < 0)] += amount);
    const height = Math.max(1, Math.abs(y(from) - y(until)));
    const top = amount < 0 ? y(from) : y(from) - height;
    return svg(`rect.bar.${tone}`, { x: x(at) - width / 2, y: top, width, height, rx: 1.5 });
  });
}

/** A line breaks at a step without a value. A point that stands alone is a dot. */
function lineOf({ value, tone, area }, steps, { x, y }) {
  const runs = [[]];
  steps.forEach((step, at) => (value(step) === null ? runs.push([]) : runs.at(-1).push([x(at), y(value(step))])));
  return runs.map((points) => {
    if (points.length < 2) return points.map(([cx, cy]) => svg(`circle.dot.${tone}`, { cx, cy, r: 2.4 }));
    const d = `M${points.join("L")}`;
    return [area && svg(`path.area.${tone}`, { d: `${d}V${y(0)}H${points[0][0]}Z` }), svg(`path.line.${tone}`, { d })];
  });
}

/**
 * `series` have a `name`, a `tone`, a `value` of each step, and perhaps `line` and `area`. `label` names a step on the
 * axis and `title` in the tip. `event` may give a step a tone and a name. `open` is called with a step that is chosen.
 * The axis names every few steps: as many as one of `strides`, counted from `offset` before the first.
 */
export function chart(options) {
  const { name, steps, series, format, title, event = () => null, open, tall } = options;
  const [canvas, cursor, tip] = [
    svg("svg", { "aria-hidden": "true" }),
    svg("rect.cursor"),
    h(".tip", { role: "status" }),
  ];
  let [scale, chosen] = [null, null];

  function draw(width, height) {
    scale = scales({ least: 1, ...options }, width, height);
    const span = { y1: PAD.top, y2: height - PAD.bottom };
    const events = steps.map(
      (step, at) => event(step) && svg(`line.event.${event(step).tone}`, { x1: scale.x(at), x2: scale.x(at), ...span }),
    );
    const shapes = [
      steps.map((step, at) => stackAt(step, at, scale)),
      scale.lines.map((each) => lineOf(each, steps, scale)),
    ];
    fill(canvas, axes(options, scale), cursor, events, shapes);
  }

  function choose(at) {
    chosen = at === null || !scale ? null : Math.max(0, Math.min(steps.length - 1, at));
    cursor.setAttribute("width", chosen === null ? 0 : Math.max(2, scale.band));
    if (chosen === null) return void fill(tip);
    const [step, x] = [steps[chosen], scale.x(chosen)];
    const box = { x: x - scale.band / 2, y: PAD.top, height: scale.height - PAD.top - PAD.bottom };
    for (const [side, value] of Object.entries(box)) cursor.setAttribute(side, value);
    const lines = series.map((each) =>
      h(".row", h(`i.swatch.${each.tone}`), each.name, h("b", format(each.value(step)))),
    );
    fill(tip, h("span.muted", title(step, chosen)), lines, event(step) && h("span", event(step).name));
    const left = x > scale.width / 2 ? x - tip.offsetWidth - 14 : x + 14;
    tip.style.left = `${Math.max(0, Math.min(left, scale.width - tip.offsetWidth))}px`;
  }

  function onkeydown(key) {
    const now = chosen ?? steps.length;
    const moves = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: steps.length, Escape: null };
    if (key.key === "Enter" && chosen !== null) open?.(steps[chosen]);
    if (!(key.key in moves)) return;
    key.preventDefault();
    choose(moves[key.key]);
  }

  const point = ({ clientX }) =>
    scale && choose(Math.floor((clientX - frame.getBoundingClientRect().left - PAD.left) / scale.band));
  const frame = h(
    ".chart",
    {
      class: [tall && "tall", open && "opens"].filter(Boolean).join(" "),
      tabindex: 0,
      role: "group",
      "aria-label": `${name}. The arrow keys read each step.`,
      onkeydown,
      onpointermove: point,
      onpointerdown: point,
      onpointerleave: ({ pointerType }) => pointerType === "touch" || choose(null),
      onblur: () => choose(null),
      onclick: () => chosen !== null && open?.(steps[chosen]),
    },
    canvas,
    tip,
  );
  onResize(frame, draw);
  return frame;
}
