"""Recognises the jobs that a harness runs beside a conversation: titles, suggestions, classifiers, summaries.

They get no memory and leave none. A recalled "yes, force-push" must never reach a permission classifier.
"""

import re

from memvouch.wire.conversation import Conversation
from memvouch.wire.items import PartKind

# Looked for at the start of the newest message's blocks, so that a user who quotes one is still a user.
_PROMPT = re.compile(
    r"\s*(?:\[SUGGESTION MODE"
    r"|<policy_spec>"
    r"|CRITICAL: Respond with TEXT ONLY"
    r"|Your task is to create a detailed summary of (?:the|this) (?:RECENT portion of the )?conversation"
    r"|You are performing a CONTEXT CHECKPOINT COMPACTION"
    r"|Provide a detailed (?:prompt for continuing|but concise summary of) our conversation above"
    r"|Please write a \d+-\d+ word title for the following conversation"
    r"|Generate a title for this conversation"
    r"|Generate a concise, single-line task title of at most"
    r"|Create a new anchored summary from the conversation history"
    r"|The following is the Codex agent history"
    r"|Perform a web search for the query: "
    r"|The user stepped away and is coming back\."
    r"|(?:<system-reminder>\s*)?This is a side question from the user\."
    r"|You are now acting as the memory extraction subagent"
    r"|### Task:\s+(?:Generate|Suggest|Analyze the chat history))"
)
_INSTRUCTION = re.compile(
    r"Analyze if this message indicates a new conversation topic"
    r"|Generate a concise, sentence-case title"
    r"|You are a title generator"
    r"|You are a context summarization agent"
    r"|You are a security monitor for autonomous"
    r"|Your task is to process Bash commands"
    r"|You are a helpful AI assistant tasked with summarizing conversations"
    r"|\*Briefly\* summarize this partial conversation"
    r"|generates concise, one-line Git commit messages"
)
_INSTRUCTION_HEAD = 400


def is_side_request(conversation: Conversation, *, from_harness: bool) -> bool:
    if conversation.is_side_request:
        return True
    if any(part.kind is PartKind.TEXT and _PROMPT.match(part.text) for part in conversation.items[-1].parts):
        return True
    if conversation.offers_tools or conversation.server_history:
        return False
    # A coding agent offers tools on every real turn.
    return from_harness or any(_INSTRUCTION.search(t, 0, _INSTRUCTION_HEAD) for t in conversation.instruction_texts())
