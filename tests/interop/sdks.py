"""One conversation through each official SDK. `usage` is what the SDK got: input, cache reads and output."""

from typing import NamedTuple

import anthropic
import openai

from tests.support.prompts import CHAT, MESSAGES, RESPONSES
from tests.support.proxy import KEY

_NO_ARGUMENTS = {"type": "object", "properties": {}}


class Got(NamedTuple):
    text: str
    calls: list[str]
    usage: tuple[int, int, int]


class _Chat:
    def __init__(self, url, stream):
        self.sdk = openai.AsyncOpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0)
        self.stream, self.history = stream, []

    async def say(self, text, most_tokens=2, **fields):
        self.history.append({"role": "user", "content": text})
        return await self.ask(most_tokens, model="local", **fields)

    async def answer(self, call, output, most_tokens=2, **fields):
        self.history.append(self.result(call, output))
        return await self.ask(most_tokens, model="local", **fields)

    def tool(self, name):
        return {"type": "function", "function": {"name": name, "parameters": _NO_ARGUMENTS}}

    def result(self, call, output):
        return {"role": "tool", "tool_call_id": call, "content": output}

    async def ask(self, most_tokens, **fields):
        completions, fields = self.sdk.chat.completions, fields | {"messages": self.history, "max_tokens": most_tokens}
        if self.stream:
            async with completions.stream(**fields, stream_options={"include_usage": True}) as events:
                # `get_final_completion` raises at an answer that the limit cut short.
                completion = (await events.until_done()).current_completion_snapshot
        else:
            completion = await completions.create(**fields)
        message, usage = completion.choices[0].message, completion.usage
        self.history.append(message.to_dict(exclude_none=True))
        counts = usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens, usage.completion_tokens
        return Got(message.content or "", [call.id for call in message.tool_calls or ()], counts)


class _Responses(_Chat):
    def tool(self, name):
        return {"type": "function", "name": name, "parameters": _NO_ARGUMENTS}

    def result(self, call, output):
        return {"type": "function_call_output", "call_id": call, "output": output}

    async def ask(self, most_tokens, **fields):
        # llama.cpp wants an assistant's message to say its type, and its events lack what `responses.stream` needs.
        items = [{"type": "message"} | item for item in self.history]
        fields |= {"input": items, "max_output_tokens": most_tokens, "stream": self.stream}
        response = await self.sdk.responses.create(**fields)
        if self.stream:
            async with response as events:
                response = [event async for event in events][-1].response
        self.history += [item.to_dict(exclude_none=True) for item in response.output]
        usage, calls = response.usage, [item.call_id for item in response.output if item.type == "function_call"]
        counts = usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens
        return Got(response.output_text, calls, counts)


class _Messages(_Chat):
    def __init__(self, url, stream):
        self.sdk = anthropic.AsyncAnthropic(base_url=url, api_key=KEY, max_retries=0)
        self.stream, self.history = stream, []

    def tool(self, name):
        return {"name": name, "input_schema": _NO_ARGUMENTS}

    def result(self, call, output):
        return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": output}]}

    async def ask(self, most_tokens, **fields):
        fields |= {"messages": self.history, "max_tokens": most_tokens}
        if self.stream:
            async with self.sdk.messages.stream(**fields) as events:
                message = await events.get_final_message()
        else:
            message = await self.sdk.messages.create(**fields)
        self.history.append({"role": "assistant", "content": message.content})
        usage, read = message.usage, message.usage.cache_read_input_tokens
        text = "".join(block.text for block in message.content if block.type == "text")
        calls = [block.id for block in message.content if block.type == "tool_use"]
        return Got(text, calls, (usage.input_tokens + read, read, usage.output_tokens))


CLIENTS = {CHAT: _Chat, RESPONSES: _Responses, MESSAGES: _Messages}
