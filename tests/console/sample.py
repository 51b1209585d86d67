"""Made-up traffic for the console's tests and screenshots. It goes through the real proxy, to the mock provider."""

import random
import time
from unittest import mock

from memvouch.evidence.sources import iso_time
from tests.support.conversations import Conversation, prose
from tests.support.prompts import CHAT, MESSAGES, RESPONSES
from tests.support.replies import Call, Reply

DAY = 86_400
OWN = "harbour"
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>'
# The second may or may not replace the first.
UNSURE = ["Mia's standup is on Monday.", "The standup is on Thursday."]
_MODELS = {CHAT: "gpt-5-mini", RESPONSES: "gpt-5", MESSAGES: "claude-sonnet-4-5"}
_NOTES = [
    "The staging database runs on port 6432.",
    "The production database is PostgreSQL 16.",
    "Database backups are taken every night at two.",
    "Deploys are frozen on Fridays.",
    "Deploys need two approvals.",
    "I prefer tabs to spaces.",
    "I am allergic to walnuts.",
    "The ferry leaves from pier 4.",
    "The night ferry leaves from the old pier.",
]
_QUESTIONS = [
    "Which port does the staging database use?",
    "When are deploys frozen?",
    "Which pier does the ferry leave from?",
    "What is the capital of Peru?",
    "Write a haiku about the night.",
    "When is the launch?",
]


def _output(seed, sentences):
    return f"# notes/{seed}.txt\n{prose(seed, sentences)}"


async def memories(proxy):
    """One of everything that the pages Memory, Graph and Review can show."""
    own = {"partition": OWN}
    for note in (*_NOTES, *UNSURE):
        await proxy.remember(note, **own)
    for day, age in (("15th", 9), ("22nd", 2)):
        said = {"topic": "launch", "observed_at": iso_time(time.time() - age * DAY)}
        await proxy.remember(f"The launch is on the {day}.", said, **own)
    await proxy.remember("The gate code is 4417 this week.", {"forget_after": iso_time(time.time() + 3 * DAY)}, **own)
    await proxy.forget(
        {"ids": [await proxy.remember("The old office was on Quay Street.", **own)], "soft": True}, **own
    )
    await proxy.chat("What should the shed's roof be?", "Both last. I recommend cedar shingle for the roof.", **own)
    await proxy.api("/documents", {"name": "Boat shed handbook", "text": prose(7, 160)}, **own)


async def agent(proxy, protocol, steps, *, seed=0, wait=lambda: None, sentences=(15, 130), **modes):
    """A tool loop, with a request for each step. Gives the last answer."""
    pick = random.Random(seed)
    marked = {"cache_control": {"type": "ephemeral"}} if protocol == MESSAGES else {}
    talk = Conversation(protocol, system=prose(0, 90), agent=True, model=_MODELS[protocol], **marked)
    talk.user(f"Survey the notes in folder {seed}, and list what the staging database needs.")
    for step in range(steps):
        wait()
        reply = Reply(f"Reading file {step}.", [Call("read_file", {"path": f"notes/{seed}-{step}.txt"})])
        await proxy.turn(talk, reply, **modes)
        talk.results(_output(f"{seed}-{step}", pick.randint(*sentences)))
    await proxy.turn(talk, "That is all of them.", **modes)
    return await proxy.say(talk, "Which port does the staging database use?", "Port 6432.", **modes)


async def week(proxy):
    """Seven days of agents and chats, on a clock that is set back."""
    pick, real, behind = random.Random(1), time.time, [6.8 * DAY]

    def now():
        return real() - behind[0]

    def wait(most=40):
        behind[0] = max(0, behind[0] - pick.uniform(2, most))

    with mock.patch("time.time", now):
        for seed in range(40):
            behind[0] = (39 - seed) * 4 * 3600 + 1800
            proxy.provider.cache.expire()
            busy = (0.35, 0.6, 1, 1, 0.8, 0.45)[seed % 6] * pick.uniform(0.7, 1.2)
            protocol, partition = (
                pick.choice([MESSAGES, MESSAGES, RESPONSES]),
                pick.choice([OWN, OWN, "billing", "docs"]),
            )
            await agent(proxy, protocol, round(60 * busy), seed=seed, wait=wait, partition=partition)
            for _ in range(round(9 * busy)):
                wait()
                protocol = pick.choice(list(_MODELS))
                talk = Conversation(protocol, model=_MODELS[protocol])
                await proxy.say(talk, pick.choice(_QUESTIONS), "Noted.", partition=pick.choice([OWN, OWN, OWN, "docs"]))
            proxy.provider.requests.clear()
