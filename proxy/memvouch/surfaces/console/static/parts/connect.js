// What the overview shows until the first request: how to point each client here.

import { ORIGIN, session } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button, card, note, switcher, toast, well } from "../lib/ui.js";

function recipes() {
  const keyed = Boolean(session.caller.key) && !session.isRelayed;
  const headers = keyed ? `, default_headers={"X-Memvouch-Key": MEMVOUCH_KEY}` : "";
  const header = keyed ? ` \\\n  -H "X-Memvouch-Key: $MEMVOUCH_KEY"` : "";
  const wrapped = (name, command) => !keyed && [name, `memvouch wrap ${command}`];
  return [
    [
      "OpenAI SDK",
      `from openai import OpenAI

client = OpenAI(base_url="${ORIGIN}/v1"${headers})
client.responses.create(model="gpt-5", input="Our staging database runs on port 6432.", user="ana")`,
    ],
    [
      "Anthropic SDK",
      `from anthropic import Anthropic

client = Anthropic(base_url="${ORIGIN}"${headers})
client.messages.create(
    model="claude-sonnet-4-5",
    max_tokens=200,
    messages=[{"role": "user", "content": "Our staging database runs on port 6432."}],
    metadata={"user_id": "ana"},
)`,
    ],
    wrapped("Claude Code", "claude"),
    wrapped("Codex", "codex"),
    wrapped("OpenCode", "opencode"),
    wrapped("Aider", "aider"),
    ["Hermes", "memvouch hermes install"],
    ["MCP", `claude mcp add --transport http memvouch ${ORIGIN}/mcp${header}`],
    [
      "curl",
      `curl ${ORIGIN}/v1/chat/completions${header} \\
  -H "Authorization: Bearer $OPENAI_API_KEY" -H "Content-Type: application/json" \\
  -d '{"model": "gpt-5", "messages": [{"role": "user", "content": "Hello."}]}'`,
    ],
    ["Any program", `export OPENAI_BASE_URL=${ORIGIN}/v1\nexport ANTHROPIC_BASE_URL=${ORIGIN}`],
  ].filter(Boolean);
}

export function connect() {
  const code = well("Example", "", "pre");
  const copy = () => navigator.clipboard.writeText(code.textContent).then(() => toast("Copied."));
  const choices = recipes().map(([name, text]) => [text, name]);
  return card(
    { title: "Connect a client", about: "No request has passed yet. This page fills by itself when one does." },
    h(
      ".row.spread",
      switcher("Client", choices, (text) => fill(code, text)),
      navigator.clipboard && button("Copy", copy),
    ),
    code,
    note(
      "An application with several users must name each one, in the request's user field or the header ",
      h("code", "X-Memvouch-Partition"),
      ". Otherwise they all share one memory.",
    ),
  );
}
