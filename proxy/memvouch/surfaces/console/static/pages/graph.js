import { fill, h, onResize } from "../lib/dom.js";
import { counted, whole } from "../lib/format.js";
import { card, empty, heading, iconButton, legend, segments } from "../lib/ui.js";
import { label } from "../parts/labels.js";
import { openSource } from "../parts/source.js";
import { Camera } from "./graph/camera.js";
import { EDGES, NODES, nodeRadius, paint, palette } from "./graph/painting.js";

const SIZES = [500, 2000, 10_000, 20_000];
const SETTLE_MILLISECONDS = 150;
const KEYS = "Arrow keys pan, + and − zoom, N and P go from memory to memory, and Enter opens one.";

function map(api, first, load, signal) {
  const canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": `The graph. ${KEYS}`, onkeydown });
  const [tip, status] = [h(".tip", { role: "status" }), h("span.muted.small")];
  const camera = new Camera(moved);
  const scene = { camera, graph: first, colors: palette(), chosen: null };
  let [frame, timer, asked] = [0, 0, 0];

  function repaint() {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      const pen = canvas.getContext("2d");
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      paint(pen, scene);
    });
  }

  function tell({ in_view: count, nodes }) {
    fill(status, `${counted(count, "memory", "memories")} in view${count > nodes.length ? "; zoom in for all" : ""}`);
  }

  async function loadView() {
    const number = ++asked;
    const graph = await load({ box: camera.box.join(), layout: scene.graph.layout }).catch(
      (error) => void fill(status, error.message),
    );
    if (!graph || number !== asked || signal.aborted) return;
    scene.graph = graph;
    tell(graph);
    repaint();
  }

  function moved() {
    choose(null);
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || loadView(), SETTLE_MILLISECONDS);
    repaint();
  }

  function choose(node) {
    if (node === scene.chosen) return;
    scene.chosen = node;
    fill(tip, node && [h("span.said.brief", node.text), h("span", label(node.state))]);
    repaint();
    if (!node) return;
    const [x, y] = camera.toScreen(node);
    tip.style.left = `${Math.max(4, Math.min(x + 14, camera.width - tip.offsetWidth - 4))}px`;
    tip.style.top = `${Math.max(4, y + tip.offsetHeight + 20 > camera.height ? y - tip.offsetHeight - 14 : y + 14)}px`;
  }

  function nodeAt(left, top) {
    const [at, reach] = [camera.toPlane(left, top), (nodeRadius(camera.zoom) + 4) / camera.zoom];
    return scene.graph.nodes.find(({ x, y }) => Math.hypot(x - at.x, y - at.y) < reach) ?? null;
  }

  function tap(left, top) {
    const [node, at] = [nodeAt(left, top), camera.toPlane(left, top)];
    const disc = scene.graph.groups.find(({ x, y, radius }) => Math.hypot(x - at.x, y - at.y) < radius);
    if (node && camera.zoom > 0.8) openSource(api, node.source);
    else if (disc) camera.fit([disc]);
  }

  function onkeydown({ key }) {
    const [{ nodes }, step] = [scene.graph, { n: 1, p: -1 }[key.toLowerCase()]];
    const at = nodes.findIndex(({ id }) => id === scene.chosen?.id);
    if (step && nodes.length) choose(nodes.at((Math.max(at, -(step > 0)) + step) % nodes.length));
    if (key === "Enter" && scene.chosen) setTimeout(openSource, 0, api, scene.chosen.source);
  }

  const recolor = () => ((scene.colors = palette()), repaint());
  addEventListener("themechange", recolor, { signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", recolor, { signal });
  camera.follow(canvas, { tap, hover: (left, top) => choose(nodeAt(left, top)) });
  onResize(canvas, (width, height) => {
    const isFirst = !camera.width;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(camera, { width, height });
    if (isFirst) camera.fit(scene.graph.groups);
    else moved();
  });
  tell(first);
  const zoom = [
    iconButton("plus", "Zoom in", () => camera.scale(1.6), ""),
    iconButton("minus", "Zoom out", () => camera.scale(1 / 1.6), ""),
    iconButton("fit", "Show all", () => camera.fit(scene.graph.groups), ""),
  ];
  const key = legend([...Object.values(NODES), ...Object.values(EDGES)]);
  return [h(".map", canvas, tip, h(".row.zoom", zoom)), h(".row.spread.map-foot", key, status)];
}

export default async function graph({ api, params: { newest = String(SIZES[0]) }, signal }) {
  const load = (view) => api.get("/graph", { newest, ...view });
  const first = await load({});
  const sizes = SIZES.filter((_, at) => !at || first.total > SIZES[at - 1]).map((size) => [
    String(size),
    `Newest ${whole(size)}`,
  ]);
  const about = `${first.placed < first.total ? `${whole(first.placed)} of ` : ""}${counted(first.total, "memory", "memories")} in ${api.partition}`;
  const nothing = empty("graph", "Nothing to draw yet", "Facts that the user states, notes and documents appear here.");
  return [
    heading(
      "Graph",
      `${about}, with like ones together.`,
      sizes.length > 1 && segments("How many", "newest", sizes, newest),
    ),
    card({ flush: true }, first.placed ? map(api, first, load, signal) : nothing),
  ];
}
