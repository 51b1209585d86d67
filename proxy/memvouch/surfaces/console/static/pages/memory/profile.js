import { h } from "../../lib/dom.js";
import { card, empty } from "../../lib/ui.js";
import { provenance, withPast } from "../../parts/source.js";

export default async function profile({ api }) {
  const found = await api.get("/profile");
  const part = (title, about, evidence) =>
    card(
      { title, about, flush: true },
      evidence.length
        ? h(
            "ul.items",
            evidence.map((each) => h("li", withPast(each), provenance(api, each))),
          )
        : empty("memory", "Nothing yet", "Only what the user says or saves can join the profile."),
    );
  return h(
    ".grid.top",
    part("Lasting", "Facts and preferences.", found.static),
    part("Recent", "What the user is busy with.", found.dynamic),
  );
}
