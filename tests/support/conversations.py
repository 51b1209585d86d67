"""A client's side of a conversation, built the same way in all three protocols."""

import copy
import json
import random
from functools import cache

from tests.support import prompts, replies
from tests.support.prompts import CHAT, MESSAGES, RESPONSES
from tests.support.replies import Call, Reply

# Both of the reasoning models bind their reasoning to its prefix.
MODELS = {CHAT: "gpt-5.6", RESPONSES: "gpt-6.2", MESSAGES: "claude-sonnet-5-6"}
_TOOLS = ("read_file", "write_file")
_VOCABULARY = """
    anchor apron barley basin beacon bobbin bracket bramble cable canal canvas cellar chisel cinder cobble copper
    culvert damper dowel drift easel ember fathom fennel ferry flange flint furrow gable gasket girder gravel
    harbour hinge hopper ingot jetty keel kettle ladle lantern lathe ledge lever lintel mallet marsh meadow mortar
    nozzle oakum orchard paddle pallet pewter piston plank plinth pulley quarry rafter ratchet rivet rudder saddle
    shale shingle sluice spindle spigot tallow tether thatch timber trellis trough turbine valve wharf wicker winch
    bends carries cools covers drains feeds fills guides holds joins lifts lines marks meets seals shifts turns
    above across against along behind below beside beyond inside past under amber brittle coarse damp hollow narrow
"""
_WORDS = _VOCABULARY.split()


@cache
def prose(seed, sentences):
    """Varied text that is the same for the same seed. A sentence is about twenty tokens."""
    pick = random.Random(seed)
    made = (f"{' '.join(pick.sample(_WORDS, 12))} {pick.randrange(10_000)}." for _ in range(sentences))
    return "".join(each.capitalize() + ("\n" if n % 3 == 2 else " ") for n, each in enumerate(made)).strip()


def tools(protocol):
    schema = {"type": "object", "properties": {"path": {"type": "string"}}}
    if protocol == MESSAGES:
        return [{"name": name, "input_schema": schema} for name in _TOOLS]
    if protocol == RESPONSES:
        return [{"type": "function", "name": name, "parameters": schema} for name in _TOOLS]
    return [{"type": "function", "function": {"name": name, "parameters": schema}} for name in _TOOLS]


class Conversation:
    """Every method that adds to the history returns the conversation. `fields` go at the top of the request."""

    def __init__(self, protocol, *, system=None, agent=False, **fields):
        self.protocol, self.system, self.items = protocol, system, []
        self.fields = {"model": MODELS[protocol]} | ({"max_tokens": 1024} if protocol == MESSAGES else {})
        self.fields |= ({"tools": tools(protocol)} if agent else {}) | fields
        self._open_calls = []

    def body(self):
        if self.protocol == CHAT:
            lead = [{"role": "system", "content": self.system}] if self.system else []
            return {**self.fields, "messages": [*lead, *self.items]}
        instructions, history = ("system", "messages") if self.protocol == MESSAGES else ("instructions", "input")
        return {**self.fields, **({instructions: self.system} if self.system else {}), history: list(self.items)}

    def encoded(self):
        """With spacing of its own, so that a request which was written anew is not mistaken for these bytes."""
        text = json.dumps(self.body(), ensure_ascii=False, separators=(" , ", " : "))
        return text.encode(errors="backslashreplace")

    def fork(self):
        return copy.deepcopy(self)

    def cool(self):
        """Moves to a sibling model, whose cache is cold. A fold is then due whatever the policy."""
        self.fields["model"] += "-next"
        return self

    def text_block(self, text, **fields):
        return {"type": "input_text" if self.protocol == RESPONSES else "text", "text": text, **fields}

    def add(self, *items):
        self.items += items
        return self

    def user(self, content):
        return self.add({"role": "user", "content": content})

    def assistant(self, text="", **reply):
        """Adds a reply as if the provider had given it to this very history, with no proxy between."""
        return self.take(replies.answer(self.protocol, self.body(), Reply(text, **reply)))

    def take(self, answer):
        """Adds a provider's answer to the history."""
        answer = copy.deepcopy(answer)
        if self.protocol == CHAT:
            message = answer["choices"][0]["message"]
            self._open_calls = [call["id"] for call in message.get("tool_calls", ())]
            return self.add(message)
        if self.protocol == RESPONSES:
            self._open_calls = [item["call_id"] for item in answer["output"] if "call_id" in item]
            return self.add(*answer["output"])
        self._open_calls = [block["id"] for block in answer["content"] if block["type"] == "tool_use"]
        return self.add({"role": "assistant", "content": answer["content"]})

    def results(self, *outputs):
        """Answers the last reply's calls, in order."""
        pairs = zip(self._open_calls, outputs, strict=True)
        if self.protocol == CHAT:
            return self.add(*({"role": "tool", "tool_call_id": id_, "content": output} for id_, output in pairs))
        if self.protocol == RESPONSES:
            return self.add(*({"type": "function_call_output", "call_id": id_, "output": out} for id_, out in pairs))
        return self.user([{"type": "tool_result", "tool_use_id": id_, "content": output} for id_, output in pairs])

    def step(self, *outputs, **reply):
        """One step of an agent: a call for each output, and the outputs."""
        calls = [Call("read_file", {"path": f"notes/{len(self.items)}-{n}.txt"}) for n in range(len(outputs))]
        return self.assistant(calls=calls, **reply).results(*outputs)

    def lengthen(self, *, steps=False, calls=1, **reply):
        """Adds so much history that any fold policy will fold it on a cold cache: over 60,000 tokens.

        It follows a reply, and is turns that end in one. With `steps` it follows a user's message or
        a result, and is steps that end in one.
        """
        for seed in range(len(self.items), len(self.items) + 30):
            if steps:
                self.step(*(prose(f"{seed} {n}", 110 // calls) for n in range(calls)), **reply)
            else:
                self.user(prose(-seed - 1, 5)).assistant(prose(seed, 105), **reply)
        return self


def long_chat(protocol, *, thinking=None, **fields):
    """A long conversation that ends in a reply."""
    opened = Conversation(protocol, **fields).user("Help me plan the boat shed.").assistant("Gladly.")
    return opened.lengthen(thinking=thinking)


def long_loop(protocol, *, thinking=None, calls=1, **fields):
    """A long tool loop that is still under way."""
    opened = Conversation(protocol, agent=True, **fields).user("Survey the notes folder.")
    return opened.lengthen(steps=True, calls=calls, thinking=thinking)


def extends(later, earlier):
    """Whether the provider was shown `earlier` again, and then more. Cache markers may move."""
    before, after = (
        prompts.unmarked([list(unit) for unit in prompts.units(each.protocol, each.body)]) for each in (earlier, later)
    )
    return after[: len(before)] == before


def arrived(seen, *items):
    """Whether the provider got each of `items` unaltered. Evidence and cache markers may have been added beside it."""
    shown = _units(seen.protocol, seen.items)
    wanted = [_units(seen.protocol, [item]) for item in items]
    return all(any(shown[at : at + len(each)] == each for at in range(len(shown))) for each in wanted)


def _units(protocol, items):
    return prompts.unmarked([list(unit) for unit in prompts.units(protocol, {"input": items, "messages": items})])
