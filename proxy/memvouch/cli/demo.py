"""`memvouch demo`: the real proxy, in front of a stand-in provider, with a memory that is thrown away."""

from typing import Any

import aiohttp
from aiohttp import web
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from memvouch.cli import assembly, serve, temporary
from memvouch.evidence import fence
from memvouch.memory.embedding import Embeddings
from memvouch.memory.tokens import Tokenizer
from memvouch.receipts import signing
from memvouch.settings import Settings
from memvouch.wire.rawjson import Json

console = Console(highlight=False)


class StandIn:
    """A provider with no model. It can only repeat the evidence that it is shown."""

    shown = ""

    async def handle(self, request: web.BaseRequest) -> web.Response:
        content = (await request.json())["messages"][-1]["content"] or ""
        self.shown = content if isinstance(content, str) else "\n".join(block["text"] for block in content)
        quotes = [pieces[0] for found in fence.read(self.shown) for _, pieces in found.quotes]
        text = f"I was told: {quotes[0]}" if quotes else "I don't know." if "?" in self.shown else "Noted."
        if request.path.endswith("/messages"):
            return web.json_response({"type": "message", "content": [{"type": "text", "text": text}]})
        return web.json_response({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})


def demo() -> None:
    with temporary.folder("memvouch-demo-") as data:
        serve.run(_run(str(data)))


async def _run(data: str) -> None:
    provider, tokenizer = StandIn(), Tokenizer()
    tokenizer.load("", offline=True)
    runner = web.ServerRunner(web.Server(provider.handle, access_log=None))
    await runner.setup()
    behind, front = serve.listen("127.0.0.1", 0), serve.listen("127.0.0.1", 0)
    upstream, proxy = (f"http://127.0.0.1:{each.getsockname()[1]}" for each in (behind, front))
    await web.SockSite(runner, behind).start()
    settings = Settings(data=data, offline=True, openai=f"{upstream}/v1", anthropic=upstream)
    try:
        async with assembly.serving(settings, front, tokenizer, Embeddings()), aiohttp.ClientSession(proxy) as session:
            await _tour(session, provider)
    finally:
        await runner.cleanup()


async def _tour(session: aiohttp.ClientSession, provider: StandIn) -> None:
    async def ask(path: str, model: str, messages: list[Json]) -> Any:
        async with session.post(path, json={"model": model, "messages": messages}) as response:
            answer = await response.json()
        text = answer["content"][0]["text"] if "content" in answer else answer["choices"][0]["message"]["content"]
        if len(messages) == 1:
            _say(f"user:  {messages[0]['content']}\nmodel: {text}")
        return response.headers

    async def read(path: str) -> Any:
        async with session.get(f"/memvouch/v1{path}") as response:
            return await response.json()

    console.print("The real proxy, in front of a stand-in provider that can only repeat what it is shown.")
    _step("1. A fact is mentioned in one conversation (Chat Completions).")
    await ask("/v1/chat/completions", "gpt-5", [_user("Our staging database runs on port 6432.")])

    _step("2. Another conversation, with another provider (Messages), needs it.")
    await ask("/v1/messages", "claude-sonnet-4-5", [_user("Which port does the staging database use?")])
    _say(f"The provider was shown:\n{provider.shown}", "dim")

    _step("3. Memory has nothing on this one, so nothing is added.")
    headers = await ask("/v1/messages", "claude-sonnet-4-5", [_user("Who wrote the billing service?")])
    _say(f"UNKNOWN ({headers['x-memvouch-gate']}); the request went out {headers['x-memvouch-state']}.")

    _step("4. An agent's long history is folded.")
    headers = await ask("/v1/chat/completions", "gpt-5", _agent_run())
    receipt = await read(f"/receipts/{headers['x-memvouch-receipt']}")
    tokens, proof = receipt["tokens"], await read(f"/receipts/{receipt['id']}/proof")
    _say(f"{tokens['original']:,} tokens sent, {tokens['forwarded']:,} forwarded (count: {tokens['counted_with']}).")
    grades = ", ".join(f"{len(cover['sources'])} {cover['grade']}" for cover in proof["removed"])
    _say(f"Every source that left is stored, and covered by evidence in the request: {grades}.")

    _step("5. Its receipt is checked against the public key.")
    keys = signing.from_jwks(await read("/keys"))
    if signing.problem(receipt, keys) or signing.sha256(proof) != receipt["proof_sha256"]:
        raise SystemExit("memvouch: the receipt does not verify")
    _say(f"{receipt['id']}: verified, with its proof.")
    _say(f"With one count changed, {signing.problem(receipt | {'tokens': tokens | {'forwarded': 1}}, keys)}.")
    console.print("\nNext: run `memvouch serve` (in a checkout, `make serve`), and point your SDK's base URL at it.")


def _agent_run() -> list[Json]:
    messages = [_user("Find the module that leaks file handles.")]
    for number in range(60):
        call = {"name": "read_file", "arguments": f'{{"path": "app/module_{number}.py"}}'}
        source = "".join(f"def step_{number}_{n}(path):\n    return load(path, retries={n})\n\n" for n in range(60))
        messages += [
            {"role": "assistant", "tool_calls": [{"id": f"call_{number}", "type": "function", "function": call}]},
            {"role": "tool", "tool_call_id": f"call_{number}", "content": source},
        ]
    return messages


def _user(text: str) -> Json:
    return {"role": "user", "content": text}


def _step(title: str) -> None:
    console.print(f"\n[bold]{title}[/bold]")


def _say(text: str, style: str = "") -> None:
    console.print(Padding(Text(text, style), (0, 0, 0, 3), expand=False))
