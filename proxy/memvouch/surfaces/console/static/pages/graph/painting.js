// Paints the graph. Memories that have not been loaded are plain dots, whose places follow from their disc's count.

import { h } from "../../lib/dom.js";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const TURN = 2 * Math.PI;
const TEXT_FROM_ZOOM = 3;

export const NODES = {
  latest: { name: "Latest", tone: "indigo", shape: "round" },
  superseded: { name: "Superseded", tone: "grey", shape: "ring" },
  expiring: { name: "Expires within a week", tone: "amber", shape: "round" },
  forgotten: { name: "Forgotten or expired", tone: "red", shape: "ring" },
  document: { name: "Part of a document", tone: "blue" },
};
export const EDGES = {
  similar: { name: "Similar", tone: "grey", shape: "stroke", width: 1 },
  part: { name: "Next part", tone: "blue", shape: "stroke", width: 1 },
  version: { name: "Replaced by", tone: "green", shape: "stroke", width: 2 },
};

const lookOf = ({ state, document }) =>
  state === "latest" && document
    ? NODES.document
    : (NODES[state === "expired" ? "forgotten" : state] ?? NODES.superseded);
export const nodeRadius = (zoom) => Math.max(1.2, Math.min(9, 4.2 * zoom));

/** A canvas cannot read CSS variables, so each colour is asked of an element. */
export function palette() {
  const resolved = (color, tone = "") => {
    const probe = document.body.appendChild(h("i", { class: tone, style: { color } }));
    const found = getComputedStyle(probe).color;
    probe.remove();
    return found;
  };
  const tones = ["indigo", "grey", "amber", "red", "blue", "green"].map((tone) => [
    tone,
    resolved("var(--tone)", tone),
  ]);
  const plain = ["text", "muted", "surface", "sunken", "line"].map((name) => [name, resolved(`var(--${name})`)]);
  return { ...Object.fromEntries([...tones, ...plain]), font: getComputedStyle(document.body).fontFamily };
}

function paintDisc(pen, disc, { camera, colors, graph }) {
  const [x, y] = camera.toScreen(disc);
  Object.assign(pen, { fillStyle: colors.sunken, strokeStyle: colors.line, lineWidth: 1 });
  pen.beginPath();
  pen.arc(x, y, disc.radius * camera.zoom, 0, TURN);
  pen.fill();
  pen.stroke();
  const size = nodeRadius(camera.zoom) * 0.75;
  Object.assign(pen, { fillStyle: disc.document ? colors.blue : colors.indigo, globalAlpha: 0.55 });
  pen.beginPath();
  for (let at = 0; at < disc.count; at++) {
    const away = graph.spacing * Math.sqrt(at + 0.5) * camera.zoom;
    const [left, top] = [x + away * Math.cos(at * GOLDEN_ANGLE), y + away * Math.sin(at * GOLDEN_ANGLE)];
    if (left < -size || top < -size || left > camera.width + size || top > camera.height + size) continue;
    // Squares are many times quicker, and look the same when they are this small.
    if (size < 2) pen.fillRect(left - size, top - size, 2 * size, 2 * size);
    else (pen.moveTo(left, top), pen.arc(left, top, size, 0, TURN));
  }
  pen.fill();
  pen.globalAlpha = 1;
}

function paintEdges(pen, { camera, colors, graph }) {
  const places = new Map(graph.nodes.map((node) => [node.id, camera.toScreen(node)]));
  const gap = nodeRadius(camera.zoom) + 2;
  for (const [kind, { tone, width }] of Object.entries(EDGES)) {
    Object.assign(pen, {
      strokeStyle: colors[tone],
      lineWidth: Math.min(width, width * camera.zoom),
      globalAlpha: width > 1 ? 1 : 0.6,
    });
    pen.beginPath();
    for (const edge of graph.edges.filter((each) => each.kind === kind)) {
      const [[fromX, fromY], [x, y]] = [places.get(edge.from), places.get(edge.to)];
      pen.moveTo(fromX, fromY);
      pen.lineTo(x, y);
      if (kind !== "version" || camera.zoom < 1.5) continue;
      const back = Math.atan2(fromY - y, fromX - x);
      const [tipX, tipY] = [x + gap * Math.cos(back), y + gap * Math.sin(back)];
      for (const turn of [-0.5, 0.5])
        (pen.moveTo(tipX, tipY), pen.lineTo(tipX + 7 * Math.cos(back + turn), tipY + 7 * Math.sin(back + turn)));
    }
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

function paintNode(pen, node, { camera, colors, chosen }) {
  const [[x, y], { tone, shape }] = [camera.toScreen(node), lookOf(node)];
  // What is marked can be made out from afar.
  const radius = Math.max(nodeRadius(camera.zoom), node.state === "latest" ? 0 : 3);
  const isRing = shape === "ring";
  Object.assign(pen, {
    fillStyle: isRing ? colors.surface : colors[tone],
    strokeStyle: colors[tone],
    lineWidth: radius / 2.6,
  });
  pen.beginPath();
  if (shape) pen.arc(x, y, isRing ? radius * 0.85 : radius, 0, TURN);
  else pen.roundRect(x - radius * 0.9, y - radius * 0.9, radius * 1.8, radius * 1.8, radius / 3);
  pen.fill();
  if (isRing) pen.stroke();
  if (node.state !== "expiring" && node.id !== chosen?.id) return;
  Object.assign(pen, { strokeStyle: node.id === chosen?.id ? colors.text : colors[tone], lineWidth: 1.5 });
  pen.beginPath();
  pen.arc(x, y, radius + 3, 0, TURN);
  pen.stroke();
}

/** Writes each text that would not cover an earlier one. */
function writer(pen, { camera, colors }) {
  const taken = [];
  return (text, x, y, font, color) => {
    if (!text || x < -100 || y < 0 || x > camera.width + 100 || y > camera.height) return;
    pen.font = `${font} ${colors.font}`;
    const half = pen.measureText(text).width / 2 + 4;
    if (taken.some((other) => Math.abs(other.y - y) < 15 && Math.abs(other.x - x) < half + other.half)) return;
    taken.push({ x, y, half });
    Object.assign(pen, {
      textAlign: "center",
      lineJoin: "round",
      lineWidth: 4,
      strokeStyle: colors.surface,
      fillStyle: color,
    });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  };
}

const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1).trimEnd()}…` : text);

export function paint(pen, scene) {
  const { camera, colors, graph } = scene;
  const [left, top, right, bottom] = camera.box;
  const discs = graph.groups.filter(
    ({ x, y, radius }) => x + radius > left && x - radius < right && y + radius > top && y - radius < bottom,
  );
  pen.clearRect(0, 0, camera.width, camera.height);
  for (const disc of discs) paintDisc(pen, disc, scene);
  paintEdges(pen, scene);
  for (const node of graph.nodes) paintNode(pen, node, scene);
  const write = writer(pen, scene);
  for (const disc of discs.sort((one, other) => other.count - one.count)) {
    const [x, y] = camera.toScreen(disc);
    write(shortened(disc.label, 32), x, y - disc.radius * camera.zoom - 6, "600 12px", colors.text);
  }
  for (const node of camera.zoom >= TEXT_FROM_ZOOM ? graph.nodes : []) {
    const [x, y] = camera.toScreen(node);
    write(
      shortened(node.text.replace(/\s+/g, " "), Math.round(8 + camera.zoom * 3.2)),
      x,
      y + 24,
      "11px",
      colors.muted,
    );
  }
}
