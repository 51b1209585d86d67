import { session } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { bytes, counted, minute } from "../../lib/format.js";
import { pagedTable, table } from "../../lib/lists.js";
import { every, reload } from "../../lib/place.js";
import { attempt, button, card, clip, dialog, empty, facts, form, notice, submit, toast } from "../../lib/ui.js";
import { showReceipt } from "../../parts/forgetting.js";
import { label } from "../../parts/labels.js";
import { sourceLink } from "../../parts/source.js";

const nameOf = (found) => found.name ?? found.id;
const isWaiting = ({ status }) => ["queued", "extracting"].includes(status);

// What the last upload could not store. It is kept here because the page is drawn afresh whenever its list changes.
let refused = [];
addEventListener("hashchange", ({ newURL, oldURL }) => newURL !== oldURL && (refused = []));
addEventListener("signedout", () => (refused = []));

function upload(api) {
  const address = location.hash;
  async function send(_, data) {
    const failures = [];
    for (const file of data.getAll("file")) {
      const body = new FormData();
      body.set("file", file);
      await api.post("/documents", body).then(
        ({ outcome }) => toast(`${file.name}: ${outcome}.`),
        (error) => failures.push(`${file.name}: ${error.message}`),
      );
    }
    // A user who has gone to another page meanwhile is told in a toast.
    if (location.hash === address) refused = failures;
    else if (failures.length) throw new Error(failures.join(" "));
    reload();
  }
  const files = h("input.grow", { type: "file", name: "file", multiple: true, required: true, "aria-label": "Files" });
  const failure = refused.length > 0 && h(".failure", notice(refused.join(" "), "red"));
  return card(
    { title: "Upload", about: "A file with the name of an earlier one becomes its next version." },
    form(send, h(".row", files, submit("Upload")), failure),
  );
}

function remove(api, found) {
  dialog(`Erase ${nameOf(found)}?`, (close) => {
    async function erase() {
      const { receipt } = await api.delete(`/documents/${found.id}`);
      close();
      await showReceipt(api, "Erased", receipt);
    }
    return [
      notice("Every version of it is erased. This cannot be undone."),
      h(".row.end", button("Erase for good", erase, "red")),
    ];
  });
}

async function open(api, id) {
  const found = await api.get(`/documents/${id}`);
  const columns = [
    { name: "Part", cell: (part) => sourceLink(api, part.id) },
    { name: "Heading", kind: "wide", cell: (part) => part.heading && clip(part.heading) },
    { name: "At", kind: "muted", cell: ({ page, line }) => (page ? `page ${page}` : line && `line ${line}`) },
  ];
  const content = (close) => [
    found.reason && notice(found.reason, "red"),
    facts([
      ["Status", label(found.status)],
      ["Type", found.media_type],
      ["Size", bytes(found.size)],
      ["Version", String(found.version)],
    ]),
    session.may("memory:delete") &&
      h(
        ".row",
        button("Erase", () => (close(), remove(api, found)), "red"),
      ),
    card(
      { title: counted(found.sources.length, "part"), flush: true },
      table("Parts", columns, found.sources.slice(0, 1000), "short"),
    ),
  ];
  dialog(nameOf(found), content, "drawer");
}

export default async function documents({ api, signal }) {
  const load = (next) => api.get("/documents", { next });
  const page = await load();
  const opener = (each) =>
    h(
      "button.link.plain.clip.opener",
      { onclick: ({ target }) => attempt(target, () => open(api, each.id)) },
      nameOf(each),
    );
  const columns = [
    { name: "Name", kind: "wide", cell: opener },
    { name: "Status", cell: (each) => label(each.status, each.reason) },
    { name: "Type", kind: "optional muted", cell: (each) => each.media_type },
    { name: "Version", kind: "optional number", cell: (each) => String(each.version) },
    { name: "Size", kind: "number", cell: (each) => bytes(each.size) },
    { name: "Changed", kind: "optional muted number", cell: (each) => minute(each.updated_at) },
  ];
  const waiting = page.items.filter(isWaiting).length;
  const check = async () => (await load()).items.filter(isWaiting).length !== waiting && reload();
  if (waiting) every(1, signal, check, reload);
  const nothing = empty(
    "document",
    "No documents",
    "What you upload is recalled in small parts, each with its page or line.",
  );
  return [
    session.may("memory:write") && upload(api),
    card({ flush: true }, page.items.length ? pagedTable("Documents", columns, page, load) : nothing),
  ];
}
