// The dialogs that write to memory.

import { h } from "../lib/dom.js";
import { reload } from "../lib/place.js";
import { dialog, field, form, note, submit, toast } from "../lib/ui.js";

function writing({ title, about, text = "", action, done }, send, ...fields) {
  dialog(title, (close) =>
    form(
      async (values) => {
        await send(values);
        close();
        toast(done);
        reload();
      },
      note(about),
      field("Text", h("textarea", { name: "text", rows: 4, required: true }, text)),
      fields,
      h(".row.end", submit(action)),
    ),
  );
}

export function add(api) {
  const about = "A note is your own word. It can be recalled as soon as it is saved.";
  const send = ({ text, topic, until }) =>
    api.post("/remember", {
      text,
      topic: topic.trim() || null,
      forget_after: until ? new Date(`${until}T23:59:59`) : null,
    });
  const topic = field(
    "Topic",
    h("input", { name: "topic", maxlength: 200 }),
    "Optional. Replaces the last note on it.",
  );
  const until = field("Remember until", h("input", { name: "until", type: "date" }), "Optional.");
  writing({ title: "Add a memory", about, action: "Save", done: "Saved." }, send, h(".grid", topic, until));
}

export function correct(api, { id, text }) {
  const about = "Your new wording replaces all of this source, which stays in its history.";
  const send = (values) => api.post(`/sources/${id}/correct`, values);
  writing({ title: "Correct", about, text, action: "Save the correction", done: "Corrected." }, send);
}

export function confirmProposal(api, { id, text }) {
  const about = "This is saved as your own note, and is recalled as your word. Reword it if it needs its setting.";
  const send = (values) => api.post(`/proposals/${id}`, { state: "accepted", ...values });
  writing({ title: "Confirm as mine", about, text, action: "Confirm", done: "Confirmed. It is now your word." }, send);
}
