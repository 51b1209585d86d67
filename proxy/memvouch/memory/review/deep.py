"""`depth: deep`. The model judges relevance in the gate's place; every other rule of the gate still holds."""

import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.gate import PASSED, Candidate, Inquiry, Ruling, Verdict
from memvouch.evidence.sources import Extract, Scope
from memvouch.memory import borrowing, lineages
from memvouch.memory.offload import offload
from memvouch.memory.review import selecting
from memvouch.memory.review.backoff import Backoff
from memvouch.memory.review.model import ReviewError, ReviewModel
from memvouch.memory.review.selecting import Round, is_among
from memvouch.receipts.receipt import Review
from memvouch.settings import LanePolicy, ReviewSettings
from memvouch.store import Store

REVIEWED, NOT_SELECTED = "reviewed", "not_selected"
_SHORTLIST_TOKENS = selecting.MOST_CHARACTERS // 4


class FastPath(Struct, frozen=True):
    """Recall without a model, in one partition. `scope` is None if that has never been written to."""

    store: Store
    scope: Scope | None
    recall: Callable[[Inquiry], Awaitable[Verdict]]
    admit: Callable[[Sequence[Candidate], Inquiry], Awaitable[Verdict]]
    lenders: Sequence[Scope] = ()


class _Deliberation(Struct):
    seen: list[Candidate] = []
    selected: list[Candidate] = []
    searched: list[str] = []


class DeepRecall:
    def __init__(self, model: ReviewModel | None, settings: ReviewSettings) -> None:
        self._model, self._settings, self.backoff = model, settings, Backoff("deep")

    async def recall(self, path: FastPath, inquiry: Inquiry) -> tuple[Verdict, Review]:
        """Unless the review's outcome is `reviewed`, the verdict is the fast path's."""
        fast, model = await path.recall(inquiry), self._model
        if not model:
            return fast, Review("no_model")
        if inquiry.withheld:
            return fast, Review("withheld_query")
        if inquiry.private and not model.may_read(inquiry.upstream):
            return fast, Review("private_query")
        if fast.reason == "no_search_terms" or not await _holds_any(path, inquiry):
            return fast, Review("nothing_to_review")
        if not self.backoff.allows(self._settings.seconds):
            return fast, Review("resting")
        review, started = Review(REVIEWED), time.monotonic()
        try:
            judged = await self._deliberate(model, path, inquiry, fast, review)
        except ReviewError as error:
            self.backoff.failed(error)
            review.outcome = error.failure.value
            # Something may have been erased or replaced during the wait.
            verdict = await path.recall(replace(inquiry, now=time.time()))
        else:
            if not review.rounds:
                return fast, Review("nothing_to_review")
            self.backoff.succeeded()
            review.selected = len(judged.selected)
            verdict = await _verdict(path, inquiry, fast, judged)
        review.ms = round(1000 * (time.monotonic() - started))
        return verdict, review

    async def _deliberate(
        self, model: ReviewModel, path: FastPath, inquiry: Inquiry, fast: Verdict, review: Review
    ) -> _Deliberation:
        deadline, judged = time.monotonic() + self._settings.seconds, _Deliberation()
        found = [*fast.admitted, *await _shortlist(path, inquiry)]
        size = len(inquiry.query) + sum(map(len, inquiry.before))
        for left in reversed(range(self._settings.rounds)):
            round_ = Round([*judged.selected, *found], model.may_read)
            if not (new := round_.shown[len(judged.selected) :]) and (judged.searched or not left):
                break
            judged.seen += new
            review.shown = len(judged.seen)
            prompt = await offload(size, partial(round_.prompt, inquiry, judged.searched, may_search=left > 0))
            selection = await model.ask(selecting.TASK, prompt, deadline - time.monotonic(), review)
            judged.selected = round_.selected(selection)
            if not (left and (search := (selection.search or "").strip())):
                break
            judged.searched.append(search)
            # The model's words may repeat private text that it was shown.
            private = inquiry.private or any(each.extract.source.private_to for each in judged.seen)
            found = await _shortlist(path, replace(inquiry, query=search, before=(), private=private))
            found = [each for each in found if not is_among(each, judged.seen)]
        return judged


async def _holds_any(path: FastPath, inquiry: Inquiry) -> bool:
    scopes = filter(None, (path.scope, *path.lenders))
    return bool(inquiry.set_aside) or True in [await path.store.index.holds_any(scope) for scope in scopes]


async def _shortlist(path: FastPath, inquiry: Inquiry) -> list[Candidate]:
    """What the gate would admit if everything were relevant."""
    # With notes first, any note at all would come before the best of what was captured.
    policy = LanePolicy.BLENDED if inquiry.lane_policy is LanePolicy.EXPLICIT_FIRST else inquiry.lane_policy
    wide = replace(inquiry, min_relevance=0, budget_tokens=_SHORTLIST_TOKENS, lane_policy=policy)
    return (await path.recall(wide)).admitted


async def _verdict(path: FastPath, inquiry: Inquiry, fast: Verdict, judged: _Deliberation) -> Verdict:
    """What the model did not see keeps the fast path's ruling."""
    unseen = [ruling for ruling in fast.rulings if not is_among(ruling.candidate, judged.seen)]
    kept = [*judged.selected, *(ruling.candidate for ruling in unseen if ruling.reason == PASSED)]
    waived = replace(inquiry, query="\n".join([inquiry.query, *judged.searched]), min_relevance=0, now=time.time())
    standing = await _as_they_stand(path.store, path.scope, kept, inquiry) if path.scope else []
    for lender in path.lenders:
        as_lent = await _as_they_stand(path.store, lender, kept, replace(inquiry, set_aside=frozenset()))
        standing += borrowing.labelled(as_lent, lender)
    final = await path.admit(standing, waived)
    ruled = [ruling.candidate for ruling in final.rulings]
    passed_over = [Ruling(each, NOT_SELECTED) for each in judged.seen if not is_among(each, [*kept, *ruled])]
    refused = [ruling for ruling in unseen if ruling.reason != PASSED and not is_among(ruling.candidate, ruled)]
    reason = final.reason if kept else NOT_SELECTED if judged.seen else fast.reason
    return Verdict(reason, [*final.rulings, *passed_over, *refused])


async def _as_they_stand(store: Store, scope: Scope, kept: Sequence[Candidate], inquiry: Inquiry) -> list[Candidate]:
    """The model took its time, so sources and their versions are read again."""
    sources = {each.extract.source.id: each.extract.source for each in kept}
    # What this request sets aside may not be committed yet.
    current = {id_: source for id_, source in sources.items() if id_ in inquiry.set_aside}
    current |= {source.id: source for source in await store.sources(scope, sources.keys())}
    as_found = []
    for each in kept:
        if (source := current.get(each.extract.source.id)) and source.text == each.extract.source.text:
            extract = Extract(source, (each.uncut or each.extract).spans)
            as_found.append(replace(each, extract=extract, uncut=None, previously=(), lineages=(), rivals=()))
    return await lineages.with_versions(store, scope, as_found, inquiry.as_of)
