// The pieces that pages are made of.

import { fill, h } from "./dom.js";
import { UNKNOWN } from "./format.js";
import { icon } from "./icons.js";
import { amended, reload } from "./place.js";

export const badge = (text, tone = "grey", title) => h(`span.badge.${tone}`, { title }, text);
export const notice = (text, tone = "amber") => h(`p.notice.${tone}`, { role: tone === "red" && "alert" }, text);
export const note = (...text) => h("p.muted.small", text);
export const clip = (text) => h("span.clip", { title: text }, text);

export const heading = (title, about, ...actions) =>
  h(
    "header.row.spread.heading",
    h("", h("h1", { tabindex: -1, "data-key": "title" }, title), about && h("p.muted", about)),
    h(".row", actions),
  );

/** A `flush` card's content runs to its edges. */
export const card = ({ title, about, aside, flush }, ...content) =>
  h(
    "section.card",
    { class: flush && "flush" },
    title && h("header.row.spread", h("", h("h2", title), about && note(about)), aside),
    content,
  );

/** A detail that lacks one of its figures is left out. */
export const tile = (name, value, detail) =>
  h(
    ".card.tile",
    h("span.muted.small", name),
    h("strong", value),
    h("span.muted.small", !detail?.includes(UNKNOWN) && detail),
  );

export const empty = (symbol, title, text, action) => h(".empty", icon(symbol), h("h2", title), h("p", text), action);

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter((pair) => pair && pair[1]).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

export const legend = (entries) =>
  h(
    "ul.row.legend",
    entries.map(({ name, tone, shape }) => h("li", h(`i.swatch.${tone}`, { class: shape }), name)),
  );

/** Each part is a tone and a share from 0 to 1. */
export const meter = (parts) =>
  h(
    "span.meter",
    parts.map(([tone, part]) => h(`i.${tone}`, { style: { width: `${100 * part}%` } })),
  );

/** A gain in green and a loss in red. */
export const signed = (value, format) =>
  h("span.inked", { class: value > 0 ? "green" : value < 0 ? "red" : "grey" }, format(value));

/** Text that may scroll, and so can take the focus. */
export const well = (label, text, tag = "") =>
  h(`${tag}.well.said`, { tabindex: 0, role: "group", "aria-label": label }, text);

/** Links that each set one parameter of the address. `choices` are pairs of a value and its name. */
export const segments = (label, param, choices, current, kind = "segments") =>
  h(
    `nav.${kind}`,
    { "aria-label": label },
    choices.map(([value, name]) => {
      const state = { "aria-current": value === current && "true", "data-key": `${param}-${value}` };
      return h("a", { href: amended({ [param]: value }), ...state }, name);
    }),
  );

/** Buttons of which one is pressed. `choose` is called with the first value at once. */
export function switcher(label, choices, choose) {
  const press = (pressed) => {
    buttons.forEach((each, at) => each.setAttribute("aria-pressed", at === pressed));
    choose(choices[pressed][0]);
  };
  const buttons = choices.map(([, name], at) => h("button", { type: "button", onclick: () => press(at) }, name));
  press(0);
  return h(".segments", { role: "group", "aria-label": label }, buttons);
}

/** A filter that is in force, as a link that lifts it. */
export const chip = (param, value) =>
  value && h("a.button", { href: amended({ [param]: "" }) }, clip(`${param}: ${value}`), icon("close"));

export const select = (attributes, choices, current = "") =>
  h(
    "select",
    attributes,
    choices.map(([value, name]) => h("option", { value, selected: value === current }, name)),
  );

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("span.muted.small", hint));

export function toast(text, ...actions) {
  const shown = h(".toast.row", text, actions);
  document.getElementById("toasts").append(shown);
  setTimeout(() => shown.remove(), actions.length ? 15_000 : 5_000);
  return shown;
}

/** Runs `work` once at a time, and shows its failure: in the open dialog, since that hides all else, or as a toast. */
export async function attempt(control, work) {
  if (control.getAttribute("aria-disabled") === "true") return;
  const host = control.closest("dialog, form");
  host?.querySelector(".failure")?.remove();
  control.setAttribute("aria-disabled", "true");
  try {
    await work();
  } catch (error) {
    if (host?.isConnected) (host.querySelector(".stack") ?? host).append(h(".failure", notice(error.message, "red")));
    else toast(h("span.inked.red", error.message));
  }
  control.removeAttribute("aria-disabled");
}

export function button(label, work, kind, attributes = {}) {
  const onclick = (event) => attempt(event.currentTarget, work);
  return h("button.button", { type: "button", class: kind, onclick, ...attributes }, label);
}

export const iconButton = (symbol, label, work, kind = "quiet") =>
  button(icon(symbol), work, kind, { "aria-label": label, title: label });

/** `send` is given the fields by name. */
export function form(send, ...content) {
  function onsubmit(event) {
    event.preventDefault();
    const data = new FormData(event.target);
    attempt(event.target.querySelector("[type=submit]"), () => send(Object.fromEntries(data), data));
  }
  return h("form", { onsubmit }, h(".stack", content));
}

export const submit = (label, kind = "primary") => h("button.button", { type: "submit", class: kind }, label);

/** A modal dialog. `content` is given the function that closes it. */
export function dialog(title, content, kind) {
  const close = () => shown.close();
  const shown = h("dialog", { class: kind, "aria-label": title, onclose: () => shown.remove() });
  const top = h(".row.spread", h("h2", title), iconButton("close", "Close", close));
  document.body.append(fill(shown, h(".stack", top, content(close))));
  shown.showModal();
  shown.querySelector("input, textarea")?.focus();
  return shown;
}

/** Asks before something that cannot be undone, and then shows the page afresh. */
export function confirmed(title, warning, action, work) {
  dialog(title, (close) => [
    notice(warning),
    h(
      ".row.end",
      button(action, () => work().then(close).then(reload), "red"),
    ),
  ]);
}
