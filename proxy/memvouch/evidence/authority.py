"""Who stands behind a piece of text. Not everything in a user message was written by the user."""

import re
from collections.abc import Iterator

from memvouch.evidence.sources import Authority, Kind, Span
from memvouch.wire.items import Item, PartKind, Role

# Tags in which harnesses wrap their own text. Context stays in force; a notice passes.
_CONTEXT_TAGS = (
    "user_instructions",
    "environment_context",
    "skill",
    "environment_details",
    "user_info",
    "conversation-checkpoint",
)
_NOTICE_TAGS = (
    "system-reminder",
    "system_reminder",
    "command-name",
    "command-message",
    "command-args",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "task-notification",
    "teammate-message",
    "cross-session-message",
    "ide_opened_file",
    "ide_selection",
    "user-prompt-submit-hook",
    "user_shell_command",
    "turn_aborted",
    "subagent_notification",
    "hook_prompt",
    "memory-context",
)
# A harness that uses this tag puts all that the user wrote in it.
_QUERY_TAG = "user_query"
_WRAPPER = re.compile(
    rf"<({'|'.join((*_CONTEXT_TAGS, *_NOTICE_TAGS, _QUERY_TAG))})(?:\s[^<>]{{0,500}})?>"
    rf"|\[Request interrupted by user[^\]\n]{{0,40}}\]?"
)
# No other thread runs during a search, and one through this much takes a millisecond or two.
_SEARCHED_AT_ONCE, _LONGEST_WRAPPER = 100_000, 600
# Whole messages that a harness writes: instructions, files, and summaries of compacted history.
_CONTEXT_OPENINGS = (
    "# AGENTS.md instructions",
    "I have *added these files to the chat*",
    "Here are summaries of some files",
    "Here are some READ ONLY files",
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "I spoke to you previously about a number of things",
    "The conversation history before this point was compacted",
    "Here is a summary of the conversation to date",
    "[CONTEXT COMPACTION",
    "Base directory for this skill:",
    "I am working with you on code in a git repository.\n",
    "These files have been *added these files to the chat*",
    "These are some files we have been discussing that we may want to edit",
)
_LASTING = ("<user_instructions", "<environment_context", "<skill", "<conversation-checkpoint")
_FILE_FOLLOWS = "Called the Read tool with the following input: "
# Whole messages that a harness writes to keep a conversation going, with no tag.
_NOTICE = re.compile(
    r"\s*(?:"
    # Claude Code
    r"\w+ hook feedback:\s|Continue from where you left off\.(?:\Z| Note: this session)|Output token limit hit"
    r"|Your response was cut off because it exceeded|\[Your previous response had no visible output"
    r"|\[Image(?:: | )source: [^\n]{1,1000}\]\Z|Tool loaded\.\Z"
    # OpenCode
    rf"|{_FILE_FOLLOWS}|Continue if you have next steps, or stop and ask for clarification"
    r"|The following tool was executed by the user\Z|Summarize the task tool output above and continue"
    # Aider, and the examples that it puts before the conversation
    r"|I am not sharing (?:any files|the full contents of any files)(?: that you can edit| with you)?(?: yet)?\.\Z"
    r"|Don't try and edit any existing code without asking me|I switched to a new code base\. Please don't consider"
    r"|I committed the changes with git hash \w+ & commit msg|I updated the files\.\Z|I edited the files myself\.\Z"
    r"|I added these files to the chat: |I did `git reset --hard HEAD~1` to discard|\^C KeyboardInterrupt\Z"
    r"|(?:Change get_factorial\(\) to use math\.factorial|Refactor hello\(\) into its own file\."
    r"|Replace is_prime with a call to sympy\.|Change the greeting to be more casual)\Z)"
)
# The replies that Aider writes in the model's name.
_PUT_IN_MOUTH = re.compile(
    r"To make this change we need to modify `(?:mathweb/flask/app\.py`|main\.py` and \w+ a new file `hello\.py`)"
    r"|Ok, I will:\s+1\. (?:Add an imports of sympy|Switch the greeting text)"
    r"|Ok, (?:any changes I propose will be to those files|I won't try and edit those files without asking"
    r"|I will use (?:these (?:files|images) as references|that as the true)|based on your requests I will suggest)"
)
# Aider adds its rules to the end of what the user typed.
_APPENDED = re.compile(
    r"\n\n(?:\n?# (?:\*SEARCH/REPLACE block\* Rules|File editing rules|V4A Diff Format Rules):\n"
    r"|To suggest changes to a file you MUST return|\nNEVER RETURN CODE!\n|You are diligent and tireless!\n"
    r"|Pay careful attention to the scope of the user's request\.\n|Reply in [A-Z]\w{1,30}\.\n\Z)"
)
# How agents without native tool calls hand output back as a user message.
_OUTPUT = re.compile(
    r"\s*(?:<(?:return_?code|exit_?code|output|observation|std(?:out|err)|exception"
    r"|(?:tool|function)[_-]?\w*|results?)[\s>]"
    r"|(?:observation|(?:command|tool|execution|code) (?:output|result)"
    r"|exit ?code|return ?code)s?(?: of [^\n:]{1,80})?:"
    r"|\[[^\]\n]{1,200}\] result:"
    r"|I ran this command:\n\n.{1,2000}\n\nAnd got this output:\n|# Fix any errors below, if possible\.\n"
    r"|# \d+ SEARCH/REPLACE blocks? failed to match!|UnifiedDiffN(?:oMatch|otUnique): "
    r"|Here is the content of https?://\S{1,2000}:\n\n"
    r"|the last command <command>)",
    re.IGNORECASE,
)
# A harness that cannot read a reply says so in a user message. It opens by faulting the reply's form, and it has
# a program's marks: an error's label, a count of what was parsed, or a template. A person's complaint has none.
_FAULTS_FORM = re.compile(
    r"\b(?:format(?:ted|ting)?|pars(?:e|ed|ing)|exactly one|did not (?:use|call|include|contain)|no tool calls?)\b",
    re.IGNORECASE,
)
_OF_A_REPLY = re.compile(
    r"\b(?:actions?|tool calls?|(?:use|call) a tool|your (?:previous |last )?(?:response|output|reply))\b",
    re.IGNORECASE,
)
_BY_A_PROGRAM = re.compile(
    r"\A\s*(?:\[error\]|(?:invalid format|format(?:ting)? error):)|\bfound \d+ (?:actions|tool calls|code blocks)\b"
    r"|\A\s*your (?:previous |last )?(?:response|output) was not formatted correctly\."
    r"|^<\w*(?:example|format)>$|\bthis is an automated message\b",
    re.IGNORECASE | re.MULTILINE,
)
_LONGEST_COMPLAINT, _COMPLAINT_OPENING = 4000, 200
_HEARTBEAT = re.compile(r"HEARTBEAT_OK|^\W*(?:HEARTBEAT|NO_REPLY|(?i:ping|pong))\W*$")


def speech(text: str) -> list[Span]:
    """The spans of a user message that the user wrote."""
    if appended := _APPENDED.search(text):
        text = text[: appended.start()]
    if text.lstrip().startswith(_CONTEXT_OPENINGS) or _NOTICE.match(text):
        return []
    spans, queries, at = list[Span](), list[Span](), 0
    while wrapper := _next_wrapper(text, at):
        spans += _trimmed(text, at, wrapper.start())
        at = wrapper.end()
        if tag := wrapper[1]:
            end = _closing(text, tag, at)
            queries += [(at, end)] if tag == _QUERY_TAG else []
            at = min(len(text), end + len(tag) + 3)
    if queries:
        return [span for query in queries for span in _trimmed(text, *query)]
    return [*spans, *_trimmed(text, at, len(text))]


def _next_wrapper(text: str, at: int) -> re.Match[str] | None:
    for start in range(at, len(text), _SEARCHED_AT_ONCE):
        end = start + _SEARCHED_AT_ONCE
        if (found := _WRAPPER.search(text, start, end + _LONGEST_WRAPPER)) and found.start() < end:
            return found
    return None


def spoken(text: str) -> str:
    return "\n".join(text[start:end] for start, end in speech(text))


def attribute(item: Item, *, after_reply: bool, delegated: bool) -> Iterator[tuple[Authority, Kind]]:
    """The authority and kind of each part. In a `delegated` conversation, the prompts are another agent's."""
    expansion = False
    for part in item.parts:
        if part.kind is PartKind.RESULT:
            yield Authority.OBSERVED, Kind.OUTPUT
        elif item.role is Role.MODEL and part.kind is PartKind.CALL:
            yield Authority.ASSISTANT, Kind.CALL
        elif item.role is Role.MODEL:
            yield Authority.ASSISTANT, Kind.NOTICE if _PUT_IN_MOUTH.match(part.text) else Kind.MESSAGE
        elif after_reply and (_OUTPUT.match(part.text) or _is_format_error(part.text)):
            yield Authority.OBSERVED, Kind.OUTPUT
        elif expansion or not speech(part.text):
            lasting = part.text.lstrip().startswith((*_CONTEXT_OPENINGS, *_LASTING))
            yield Authority.OBSERVED, Kind.CONTEXT if lasting else Kind.NOTICE
        elif item.inserted and part.path[1:2] in [(at,) for at in item.inserted]:
            # We do not know this kind of text, so it may be one that stays in force.
            yield Authority.OBSERVED, Kind.CONTEXT
        else:
            yield Authority.ASSISTANT if delegated else Authority.USER, Kind.MESSAGE
        # A slash command's expansion is the first untagged block after its name. A local command has none.
        # So is a file that OpenCode reads for the user.
        announced = "<command-name>" in part.text or part.text.startswith(_FILE_FOLLOWS)
        awaited = announced or (expansion and not speech(part.text))
        expansion = awaited and "<local-command-std" not in part.text


def is_heartbeat(text: str) -> bool:
    return len(text) < 2000 and bool(_HEARTBEAT.search(text))


def _is_format_error(text: str) -> bool:
    opening = text[:_COMPLAINT_OPENING].lstrip().partition("\n")[0]
    faults = len(text) < _LONGEST_COMPLAINT and _FAULTS_FORM.search(opening) and _OF_A_REPLY.search(opening)
    return bool(faults and _BY_A_PROGRAM.search(text))


def _closing(text: str, tag: str, at: int) -> int:
    """Where a wrapper's content ends. A file quoted in it may hold the closing tag, so strays belong to it."""
    end = text.find(f"</{tag}>", at)
    while end >= 0 and (later := text.find(f"</{tag}>", end + 1)) >= 0 and text.find(f"<{tag}", end, later) < 0:
        end = later
    return len(text) if end < 0 else end


def _trimmed(text: str, start: int, end: int) -> list[Span]:
    piece = text[start:end]
    kept = piece.strip()
    start += len(piece) - len(piece.lstrip())
    return [(start, start + len(kept))] if kept else []
