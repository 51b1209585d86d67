// One source in a drawer: its text, its history, and what can be done to it.

import { session, within } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { moment, observed, whole } from "../lib/format.js";
import { button, dialog, facts, note, notice, well } from "../lib/ui.js";
import { confirmProposal, correct } from "./editing.js";
import { forget, restore } from "./forgetting.js";
import { label, toneOf } from "./labels.js";

const LONGEST = 200_000;

export const sourceLink = (api, id, text = h("code", id)) =>
  h("button.link", { onclick: () => openSource(api, id) }, text);

/** Who said a quoted text and when, with a link to its source. */
export const provenance = (api, each) =>
  h(
    ".row.small.muted",
    label(each.authority),
    label(each.lane),
    each.partition && `from ${each.partition} ·`,
    observed(each.observed_at),
    sourceLink(each.partition ? within(each.partition) : api, each.source ?? each.sources[0]),
  );

/** A fact as recall gives it, with the versions that it replaced. */
export const withPast = (each) => [
  h("p.said.brief", each.text),
  each.previously.map((old) =>
    h("p.small.muted", "previously ", h("span.said.past", old.text), ` (${observed(old.observed_at)})`),
  ),
];

function history({ lineages, doubts }, id, open) {
  const version = (each) =>
    h(
      `li.${toneOf(each.state)}`,
      h("p.said", { class: each.state === "superseded" && "past" }, each.text),
      h(
        ".row.small.muted",
        label(each.state),
        observed(each.observed_at),
        each.source === id ? h("span", "this source") : open(each.source, "Open"),
      ),
    );
  return [
    lineages.map((lineage) => [h("h3", "History"), h("ol.timeline", lineage.map(version))]),
    doubts.length > 0 && notice("Another source may be a version of this one. The pair waits under Review."),
  ];
}

function actions(api, source, close) {
  const [mayWrite, mayDelete] = [session.may("memory:write"), session.may("memory:delete")];
  const [isForgotten, isSaid] = [source.status === "forgotten", ["message", "note"].includes(source.kind)];
  const act = (name, work, kind) => button(name, async () => (await work(), close()), kind);
  return h(
    ".row",
    mayWrite && isSaid && source.authority === "user" && act("Correct", () => correct(api, source)),
    mayWrite &&
      isSaid &&
      source.authority === "assistant" &&
      act("Confirm as mine", () => confirmProposal(api, source)),
    mayDelete &&
      source.forgotten_at &&
      act(isForgotten ? "Restore" : "Keep after all", () => restore(api, [source.id])),
    mayDelete && act("Forget", () => forget(api, { ids: [source.id] }), "red"),
  );
}

export function openSource(api, first) {
  const body = h(".stack", note("Loading…"));
  const drawer = dialog("Source", () => body, "drawer");
  const open = (id, text) =>
    h("button.link", { onclick: () => (drawer.querySelector("button").focus(), show(id)) }, text);
  let wanted;

  async function show(id) {
    wanted = id;
    try {
      const [source, versions] = await Promise.all(["", "/history"].map((rest) => api.get(`/sources/${id}${rest}`)));
      if (wanted !== id) return;
      const isCut = source.text.length > LONGEST;
      fill(
        body,
        h(
          ".row",
          label(source.authority),
          label(source.lane),
          label(source.kind),
          source.status !== "stored" && label(source.status),
        ),
        well("Text", source.text.slice(0, LONGEST), ["call", "output"].includes(source.kind) ? "pre" : ""),
        isCut && note(`The first ${whole(LONGEST)} characters. memvouch read prints them all.`),
        actions(api, source, () => drawer.close()),
        history(versions, id, open),
        facts([
          ["Id", h("code", source.id)],
          ["Partition", api.partition],
          ["Said", observed(source.observed_at, moment)],
          ["Topic", source.topic],
          ["Expires", source.forget_after && moment(source.forget_after)],
          ["Forgotten from", source.forgotten_at && moment(source.forgotten_at)],
          ["Follows", source.previous && open(source.previous, h("code", source.previous))],
          ["Metadata", source.metadata && h("code", JSON.stringify(source.metadata))],
        ]),
      );
    } catch (error) {
      if (wanted !== id) return;
      fill(
        body,
        notice(error.status === 404 ? "This source has been erased, or was never stored." : error.message, "red"),
      );
    }
  }
  show(first);
}
