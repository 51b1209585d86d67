import { session, within } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { compact, date, minute } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { table } from "../lib/lists.js";
import { reload } from "../lib/place.js";
import {
  badge,
  button,
  card,
  clip,
  confirmed,
  dialog,
  field,
  form,
  heading,
  notice,
  submit,
  toast,
  well,
} from "../lib/ui.js";
import { label } from "../parts/labels.js";

const api = within();
const USUAL_SCOPES = ["memory:read", "memory:write", "memory:delete", "receipt:read"];
const LIMITS = {
  requests_per_minute: "Requests a minute",
  tokens_per_day: "Tokens a day",
  tokens_per_month: "Tokens a month",
  megabytes: "Megabytes stored",
};

function createKey() {
  async function send(values, data, close) {
    const limits = Object.fromEntries(Object.keys(LIMITS).map((name) => [name, Number(values[name])]));
    const terms = { name: values.name, partition: values.partition || null, expires: values.expires || null };
    const { key } = await api.post("/admin/keys", { ...terms, scopes: data.getAll("scope"), limits });
    close();
    const shown = [notice("Copy it now. It is never shown again."), well("The key", key, "pre")];
    dialog("The new key", () => shown).addEventListener("close", reload);
  }
  const scope = (value) =>
    h(
      "label.row",
      h("input", { type: "checkbox", name: "scope", value, checked: USUAL_SCOPES.includes(value) }),
      value,
    );
  dialog("Create a key", (close) =>
    form(
      (values, data) => send(values, data, close),
      field("Name", h("input", { name: "name", required: true, maxlength: 200 })),
      h(".grid", { role: "group", "aria-label": "Scopes" }, session.caller.scopes.map(scope)),
      h(
        ".grid",
        field("Partition", h("input", { name: "partition", maxlength: 200 }), "It has this one and its end users'."),
        field("Expires", h("input", { name: "expires", type: "date" })),
        Object.entries(LIMITS).map(([name, title]) =>
          field(title, h("input", { name, type: "number", min: 0, placeholder: "No limit" })),
        ),
      ),
      h(".row.end", submit("Create")),
    ),
  );
}

function setCredential(upstream) {
  dialog(`The credential for ${upstream}`, (close) =>
    form(
      async (values) => {
        await api.put(`/admin/credentials/${upstream}`, values);
        close();
        toast("Saved.");
        reload();
      },
      field(
        "The provider's key",
        h("input", { name: "secret", type: "password", required: true, autocomplete: "off" }),
        "It is stored encrypted, and never shown.",
      ),
      h(".row.end", submit("Save")),
    ),
  );
}

function limitsOf({ limits }) {
  const set = Object.keys(LIMITS).filter((name) => limits[name]);
  return set.map((name) => `${compact(limits[name])} ${LIMITS[name].toLowerCase()}`).join(", ") || "none";
}

const revoke = ({ id, name }) =>
  confirmed(`Revoke ${name}?`, "Whatever uses this key stops working.", "Revoke the key", () =>
    api.delete(`/admin/keys/${id}`),
  );
const remove = (upstream) =>
  confirmed(`Remove the credential for ${upstream}?`, "Requests that rely on it may fail.", "Remove it", () =>
    api.delete(`/admin/credentials/${upstream}`),
  );

const KEYS = [
  { name: "Name", cell: (key) => [clip(key.name), h("code.muted", key.id)] },
  { name: "State", cell: (key) => label(key.state) },
  { name: "Scopes", kind: "wide optional muted", cell: (key) => clip(key.scopes.join(", ")) },
  { name: "Partition", kind: "optional", cell: (key) => clip(key.partition || "any") },
  { name: "Limits", kind: "optional muted", cell: (key) => clip(limitsOf(key)) },
  { name: "Expires", kind: "optional muted", cell: (key) => date(key.expires) },
  {
    name: "Action",
    kind: "number",
    cell: (key) => key.state === "active" && button("Revoke", () => revoke(key), "red"),
  },
];
const CREDENTIALS = [
  { name: "Upstream", kind: "wide", cell: (each) => clip(each.upstream) },
  {
    name: "Credential",
    cell: ({ set_by: by }) => (by ? badge(`set by the ${by}`, "green") : badge("the client's own")),
  },
  { name: "Changed", kind: "optional muted", cell: (each) => minute(each.changed) },
  {
    name: "Action",
    kind: "number",
    cell: ({ upstream, set_by: by }) =>
      session.may("memory:partition") &&
      h(
        ".row.end",
        by === "tenant" && button("Remove", () => remove(upstream), "red"),
        button("Set", () => setCredential(upstream)),
      ),
  },
];

export default async function access() {
  const [keys, credentials] = await Promise.all([api.get("/admin/keys"), api.get("/admin/credentials")]);
  return [
    heading(
      "Access",
      `Keys and credentials of the tenant ${session.caller.tenant}.`,
      button([icon("plus"), "Create a key"], createKey, "primary"),
    ),
    card({ title: "Keys", flush: true }, table("Keys", KEYS, keys.items)),
    card(
      { title: "Providers' credentials", about: "With one, clients need no key of the provider's.", flush: true },
      table("Credentials", CREDENTIALS, credentials.items),
    ),
  ];
}
