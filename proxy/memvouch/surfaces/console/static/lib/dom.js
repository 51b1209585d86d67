// Builds elements. A string always becomes a text node, so nothing stored is ever read as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function maker(create) {
  return (name, ...rest) => {
    const [tag, ...classes] = name.split(".");
    const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
    const className = [...classes, attributes.class].filter(Boolean).join(" ") || null;
    return filled(create(tag || "div"), { ...attributes, class: className }, rest);
  };
}

/** `h("a.button", {href}, "Open")`. Children may be nested in arrays, and falsy ones are left out. */
export const h = maker((tag) => document.createElement(tag));
export const svg = maker((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Replaces an element's children, and keeps the focus on the control with the same `data-key`. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Calls `draw(width, height)` whenever the element's size changes, and at first. */
export function onResize(element, draw) {
  new ResizeObserver(([{ contentRect }]) => contentRect.width && draw(contentRect.width, contentRect.height)).observe(
    element,
  );
}

export function download(name, value) {
  const url = URL.createObjectURL(new Blob([JSON.stringify(value, null, 2)], { type: "application/json" }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 10_000);
}
