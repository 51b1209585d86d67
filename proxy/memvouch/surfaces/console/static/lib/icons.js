import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

// On a grid of 24.
const PATHS = {
  overview: "M4 4v16h16M8.5 16v-4M13 16V7M17.5 16v-6",
  requests: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  memory: "M12 3l9 5-9 5-9-5zM3 12.5l9 5 9-5M3 16.5l9 5 9-5",
  graph: `${ring(6, 7, 2.5)}${ring(18, 6, 2.5)}${ring(13, 18, 2.5)}M8.5 6.8l7-.6M7.4 9.2l4.3 6.6M17 8.4l-3 7.2`,
  review: `${ring(12, 12, 9)}M8 12.5l2.8 2.8L16 9.5`,
  settings: `M3 7h9M18 7h3M3 17h3M12 17h9${ring(15, 7, 2.7)}${ring(9, 17, 2.7)}`,
  access: `${ring(8, 16, 4.5)}M11.3 12.7L20 4M16.5 7.5l3 3`,
  partition: "M3 6h6l2 2.5h10V19H3z",
  document: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h6",
  search: `${ring(11, 11, 7)}M16 16l5 5`,
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  shield: "M12 3l8 3v6c0 4.5-3.3 7.7-8 9-4.7-1.3-8-4.5-8-9V6zM8.5 12l2.5 2.5 4.5-5",
  alert: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.2",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  down: "M7 10l5 5 5-5",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
