"""The recall and admit phases: adds evidence to a new user turn, or says why there is none."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from memvouch.context import verify
from memvouch.context.history import History
from memvouch.context.view import Edit, Proof, View, new_edit_id
from memvouch.evidence import authority, borrowed, fence, query, quoting
from memvouch.evidence.gate import PASSED, Inquiry, Ruling, Verdict
from memvouch.evidence.quoting import Quote
from memvouch.evidence.sources import Authority, Kind, Source
from memvouch.gateway.job import Job
from memvouch.memory.memos import Memo
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.memory.tokens import VOCABULARY
from memvouch.receipts.receipt import Considered
from memvouch.settings import Recall

_PREFACE = "Recalled from memory because it may bear on the message above. Ignore what does not."
_REPORTED_REFUSALS = 8
_LEANEST_BUDGET = 350
_TURNS_BEFORE = 4
# To look through a history is this much work, beside reading a character of new text.
_BYTES_FOR_A_CHARACTER, _CHARACTERS_FOR_AN_ENTRY = 100, 4


async def recall(job: Job, history: History, memory: Memory, keep_tokens: int) -> None:
    newest = sum([len(item.raw) for item in history.conversation.items[history.conversation.newest :]])
    position, asked = await offload(newest // _BYTES_FOR_A_CHARACTER, lambda: _question(history, job.past.length))
    if reason := _why_not(job, history, asked):
        job.receipt.gate = reason
        return
    size = len(history.conversation.request.body) // _BYTES_FOR_A_CHARACTER
    size += _CHARACTERS_FOR_AN_ENTRY * len(history.entries)
    inquiry, set_aside = await offload(size, lambda: _inquiry(job, history, memory, asked, keep_tokens))
    mode, partition, every_turns = job.options.recall, job.options.partition, memory.settings.profile.every_turns
    profile = recalled = Verdict("profile_not_due")
    if mode is not Recall.QUERY and await offload(size, lambda: _is_profile_due(job, history, every_turns)):
        profile = (await memory.profile(partition, inquiry)).verdict
        inquiry = replace(inquiry, in_view=[*inquiry.in_view, *(each.text for each in profile.evidence)])
    if mode is not Recall.PROFILE:
        recalled, job.receipt.review = await memory.recall_at(job.options.depth, partition, inquiry, set_aside)
    job.receipt.gate = profile.reason if mode is Recall.PROFILE or profile.admitted else recalled.reason
    job.receipt.candidates = _considered([*profile.rulings, *recalled.rulings], job.receipt.gate)
    memo, dated = memory.memo_for(partition, inquiry), query.asks_time(asked)
    days_in = memo.of(quoting.single_days)
    if quotes := quoting.arrange(recalled.admitted, profile.admitted, dated=dated, days_in=days_in):
        if captured := job.captured:
            captured.new += await memory.marks_for(captured.scope, [quote.extract.source for quote in quotes])
        await _inject(job, history, position, quotes, memo)


def _considered(rulings: Sequence[Ruling], outcome: str) -> list[Considered]:
    """All that were admitted, and a few that were not, first those whose reason was the outcome."""
    passed = [each for each in rulings if each.reason == PASSED]
    # What another partition holds and does not lend is none of this one's business.
    own = [each for each in rulings if each.reason != PASSED and not borrowed.lender(each.candidate.extract.source)]
    refused = sorted(own, key=lambda each: each.reason != outcome)[:_REPORTED_REFUSALS]
    return [
        Considered(each.candidate.extract.source.id, each.reason, round(100 * each.candidate.relevance))
        for each in (*passed, *refused)
    ]


async def _inject(job: Job, history: History, position: int, quotes: Sequence[Quote], memo: Memo) -> None:
    evidence = [quote.extract for quote in quotes]
    text = fence.write(_PREFACE, evidence, [quote.remark for quote in quotes])
    cited = list(dict.fromkeys([each.source.id for each in evidence]))
    edit = Edit(id=new_edit_id(), parent=job.view.id, injections={position: text}, cited={position: cited})
    sent, last, view = history.conversation.request, job.body, job.view.then(edit, job.view.proof)

    def verified() -> tuple[Proof, bytes]:
        body = view.render(history.conversation)
        return verify.injection(sent, last, body, evidence), body

    job.apply(edit, *await offload(len(last) // 20, verified))
    by_lines = partial(memo.tokens, job.count) if job.receipt.tokens.counted_with == VOCABULARY else None
    job.receipt.tokens.recalled = job.view.tokens_of(text, job.count, by_lines)


def _question(history: History, already_sent: int) -> tuple[int, str]:
    """The newest message that the user wrote, if the provider has not seen it, and what they said in this turn."""
    position, said = 0, []
    for at in range(max(history.conversation.newest, already_sent), len(history.entries)):
        for source in history.entries[at].prompts:
            if source.authority is Authority.USER:
                position = at
                said.append(authority.spoken(source.text))
    return position, "\n".join(said)


def _why_not(job: Job, history: History, asked: str) -> str:
    if job.options.recall is Recall.OFF:
        return "recall_off"
    if not asked and history.entries[-1].continues_step:
        return "tool_continuation"
    if restraint := history.conversation.restraints.text:
        return restraint
    return "no_user_text" if not asked else "heartbeat" if authority.is_heartbeat(asked) else ""


def _is_profile_due(job: Job, history: History, every_turns: int) -> bool:
    """Where the provider holds the history, what it holds cannot be seen, so the first turn's profile must do."""
    if history.conversation.server_history:
        return False
    earlier = history.entries[: history.conversation.newest]
    turns = sum(any(source.authority is Authority.USER for source in entry.prompts) for entry in earlier)
    return job.past.turn is None or job.rewritten or turns % every_turns == 0


def _inquiry(job: Job, history: History, memory: Memory, asked: str, keep_tokens: int) -> tuple[Inquiry, list[Source]]:
    in_view, set_aside = _divided(history, job.view)
    recent = history.entries[max(0, history.conversation.newest - 4 * _TURNS_BEFORE) : history.conversation.newest]
    said = [source for entry in recent for source in entry.sources if source.kind is Kind.MESSAGE][-_TURNS_BEFORE:]
    confined = partial(job.options.withholding.confines, capture=job.options.capture)
    withheld = any(confined(each) for entry in history.entries[history.conversation.newest :] for each in entry.prompts)
    inquiry = replace(
        memory.inquiry(asked, job.options.lane_policy, job.upstream.name, partition=job.options.partition),
        in_view=in_view,
        set_aside={source.id for source in set_aside},
        before=[authority.spoken(source.text) for source in said if withheld or not confined(source)],
        asked_at=job.options.observed_at,
        private=job.upstream.private,
        withheld=withheld,
        also_read=job.options.also_read,
    )
    if set_aside:
        # Whoever asks for a lean fold does not want it filled up again.
        budget = min(inquiry.budget_tokens, max(_LEANEST_BUDGET, keep_tokens))
        # An agent has its working set in view, and pays for evidence again with every step of its turn.
        is_agent = history.has_steps
        inquiry = replace(inquiry, budget_tokens=min(budget, max(_LEANEST_BUDGET, budget // 2)) if is_agent else budget)
    return inquiry, set_aside


def _divided(history: History, view: View) -> tuple[list[str], list[Source]]:
    """The texts that the model will be shown, and the sources of this conversation that it will not."""
    in_view = [text for change in view.changes.values() for text in (change.before, change.after) if text]
    set_aside = []
    for at, entry in enumerate(history.entries):
        for number, source in enumerate(entry.sources):
            if at in view.removed or number in view.edit.stubs.get(at, ()):
                set_aside.append(source)
            else:
                in_view.append(source.text)
    return in_view, set_aside
