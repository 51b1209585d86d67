import { download, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { verify } from "../lib/signature.js";
import { badge, button, note } from "../lib/ui.js";

const STATES = {
  verified: ["shield", "Signature verified", "green"],
  unchecked: ["alert", "Signature not verified", "amber"],
  failed: ["alert", "Verification failed", "red"],
};

/** A badge and a sentence on a receipt's signature, and a button that saves the receipt. */
export async function checked(api, receipt, proof) {
  const { state, text } = await verify(receipt, (await api.get("/keys")).keys, proof);
  const [symbol, name, tone] = STATES[state];
  return {
    badge: badge([icon(symbol), name], tone),
    sentence: [note(text), note("Signed with the key ", h("code", receipt.key_id))],
    save: button([icon("download"), "Download the receipt"], () => download(`${receipt.id}.json`, receipt)),
  };
}
