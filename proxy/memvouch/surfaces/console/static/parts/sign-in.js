import { session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { card, field, form, note, notice, submit } from "../lib/ui.js";

export function signIn(refusal, start) {
  async function send({ key }) {
    if (!/^[!-~]+$/.test(key.trim())) throw new Error("A key has no spaces, and only ASCII characters.");
    session.key = key.trim();
    await start();
  }
  const key = h("input", { name: "key", type: "password", required: true, autocomplete: "off", placeholder: "mvk_…" });
  return [
    h("h1.brand", h("img", { src: "icon.svg", alt: "" }), "memvouch"),
    card(
      { title: "Sign in", about: "This gateway shows each key only what it may see." },
      form(send, field("Key", key), refusal && notice(refusal, "red"), submit("Sign in")),
      note(
        "The key stays in this tab until you close it. An operator makes one with ",
        h("code", "memvouch keys create"),
        ".",
      ),
    ),
  ];
}
