"""Scores what a search found. The constants were set on public conversations, and lie on a wide plateau."""

import math
from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray

from memvouch.evidence import scoring
from memvouch.evidence.query import Query
from memvouch.evidence.sources import Authority, Lane
from memvouch.store.index import Hit, Matches, Probe

Values = NDArray[np.float64]
Flags = NDArray[np.bool_]
# How much meaning counts beside words, and how much of its words a passage without a vector gets in its place.
_MEANING, _UNEMBEDDED = 0.7, 0.7
# Meaning counts from this far below the least of the nearest passages, as a share of the best.
_FLOOR = 0.3
# What a passage takes from the best of those one and two places away, and from the best in its conversation.
NEIGHBOURS, _CONVERSATION = (0.5, 0.3), 0.3
_SPEAKER, _DATE, _DATED, _BORROWED = 1.6, 2.0, 1.3, 0.6
# A long passage takes more of the budget. A model's reply is quoted only this far.
_LENGTH_POWER, _TYPICAL_CHARACTERS, _HEADING_CHARACTERS = 0.1, 200, 50
REPLY_CHARACTERS = 400

# Relevance is similarity plus a share of the query's words that are met, or failing that a larger share of those alone.
_SIMILARITY, _MET, _MET_ALONE = 0.92, 0.28, 0.55
# The more passages there are, the nearer the nearest is by chance. Among few, the same similarity says more.
_FEW, _MANY, _AMONG_FEW, _AMONG_REPLIES = 15, 300, 0.11, 0.09
# For a query whose names memory has never heard; more if it asks about what belongs to one of them.
_UNKNOWN_NAME, _UNKNOWN_OWNER = 0.2, 0.4
# For a follow-up's passage that has only what was borrowed; and what an answer takes from the turns beside it.
_NOT_ITS_OWN, _BESIDE, _SAME_QUESTION = 0.7, 0.8, 0.8


class Scored(Struct, gc=False):
    hit: Hit
    score: float
    relevance: float
    support: float


class _Measures(Struct):
    """What each hit is worth by itself."""

    # BM25, and the similarity of its vector: NaN without one.
    words: Values
    similarity: Values
    # How well it meets the query; and the same allowing for chance, and for names that memory has never heard.
    fit: Values
    relevance: Values
    on_date: Flags
    trust: Values

    def then(self, more: "_Measures") -> "_Measures":
        return _Measures(*map(np.concatenate, zip(astuple(self), astuple(more), strict=True)))


class Ranker:
    """`scale` turns cosines into a similarity that is alike for all models."""

    def __init__(
        self,
        query: Query,
        matches: Matches,
        nearest: Sequence[float],
        probe: Probe | None,
        scale: Callable[[Values], Values],
    ) -> None:
        self._query, self._matches, self._probe, self._scale = query, matches, probe, scale
        self.weights = {
            term: scoring.rarity(matches.frequencies.get(term, 0), matches.total)
            * (_BORROWED if term in query.borrowed else 1)
            for term in sorted(query.terms)
        }
        self.speakers = frozenset[str]()
        self._shares = self._shares_of_sentences()
        near = scale(np.array(nearest)).tolist() if probe and nearest else [1.0]
        top = max(*near, 0.01)
        self._floor = min(*near, top if len(near) > _FEW else top / 2) - _FLOOR * top
        self._range = top - self._floor
        self._hits: list[Hit] = []
        nothing = np.empty(0)
        self._measures = _Measures(nothing, nothing, nothing, nothing, np.empty(0, np.bool_), nothing)

    def _mask(self, terms: frozenset[str]) -> Flags:
        return np.array([term in terms for term in self.weights])

    def _weights_of(self, terms: frozenset[str]) -> list[float]:
        return [weight if term in terms else 0.0 for term, weight in self.weights.items()]

    def _shares_of_sentences(self) -> tuple[Values, Values]:
        """For each sentence of the query, the weight of each term in it, and the weight that meets it in full."""
        sentences = self._query.sentences or [frozenset[str]()]
        asked = [self._weights_of(sentence) for sentence in sentences]
        # In a long prompt, a sentence of a word or two must not be enough.
        enough = min(sum(self._weights_of(frozenset[str]().union(*sentences))), 3 * max(self.weights.values()))
        return np.array(asked), np.array([[max(enough, sum(each)) or 1] for each in asked])

    def add(self, hits: Sequence[Hit]) -> None:
        """Measures each by itself."""
        if not hits:
            return
        self.speakers |= self._query.terms.intersection([hit.speaker for hit in hits])
        counts, on_date = self._counts(hits)
        similarity, trust = self._similarity(hits), np.array([scoring.TRUST[hit.authority] for hit in hits])
        fit, allowance = self._fit(hits, counts > 0, similarity)
        # A model writes so much, on so many subjects, that some of it is near any question.
        chance = (trust < 1) * (_AMONG_REPLIES * (1 - _among(self._matches.total) / _AMONG_FEW))
        relevance = fit + allowance - chance - self._penalty()
        measures = _Measures(self._bm25(hits, counts), similarity, fit, relevance, on_date, trust)
        self._measures = self._measures.then(measures) if self._hits else measures
        self._hits += hits

    def _counts(self, hits: Sequence[Hit]) -> tuple[Values, Flags]:
        """How often each hit holds each term, a row for a term; and whether it is of a day that the query names."""
        said = [hit.terms for hit in hits]
        counts = np.array([[*map(str.count, said, repeat(f" {term} "))] for term in self.weights], np.float64)
        on_date = np.zeros(len(hits), np.bool_)
        # The first two terms are for the day on which it was said.
        skipped = 2 * self._query.is_of_the_present
        for days, spelling in self._query.dates:
            on_this = np.array([not days.isdisjoint(hit.days.split()[skipped:]) for hit in hits])
            counts, on_date = np.maximum(counts, self._mask(spelling)[:, None] & on_this), on_date | on_this
        return counts, on_date

    def _bm25(self, hits: Sequence[Hit], counts: Values) -> Values:
        # Whoever is asked about is in every line of theirs, and in the greetings of everyone else.
        wanted = np.array(self._weights_of(self._query.terms - self.speakers or self._query.terms))
        lengths = np.array([hit.terms.count(" ") - 1 for hit in hits], np.float64)
        words: Values = (counts / (counts + scoring.damping(lengths)) * wanted[:, None]).sum(axis=0)
        return words

    def _similarity(self, hits: Sequence[Hit]) -> Values:
        vectors = [hit.vector for hit in hits if hit.vector]
        if self._probe and len(vectors) == len(hits):
            return self._scale(self._probe.cosines(vectors))
        similarity = np.full(len(hits), np.nan)
        if self._probe:
            similarity[[bool(hit.vector) for hit in hits]] = self._scale(self._probe.cosines(vectors))
        return similarity

    def _fit(self, hits: Sequence[Hit], held: Flags, similarity: Values) -> tuple[Values, Values]:
        """How well each meets the query, and what it is allowed on top of that for being among few."""
        # The share of some sentence of the query that it meets, rare words counting most.
        asked, in_full = self._shares
        fit = met = (np.einsum("st,th->sh", asked, held) / in_full).max(axis=0)
        allowance = np.zeros(len(hits))
        if self._probe:
            fit = np.fmax(_SIMILARITY * similarity + _MET * met, _MET_ALONE * met)
            among_notes, among_all, saved = _among(self._matches.notes), _among(self._matches.total), Lane.EXPLICIT
            allowance = np.array([among_notes if hit.lane is saved else among_all for hit in hits], np.float64)
            # A passage whose vector is yet to come is judged by its words, as all are without a model.
            if awaited := [at for at, hit in enumerate(hits) if hit.embedded and not hit.vector]:
                fit[awaited], allowance[awaited] = met[awaited], 0
        if self._query.borrowed and self._query.own:
            has_own = held[self._mask(self._query.own)].any(axis=0)
            fit, allowance = fit * np.where(has_own, 1, _NOT_ITS_OWN), allowance * has_own
        return fit, allowance

    def _penalty(self) -> float:
        if not self._query.names or not self._query.names.isdisjoint(self._matches.frequencies):
            return 0
        return _UNKNOWN_OWNER if self._query.owners else _UNKNOWN_NAME

    @property
    def best_relevance(self) -> float:
        return float(self._measures.relevance.max(initial=0))

    def _own_scores(self) -> Values:
        words, similar = self._measures.words, self._measures.similarity
        words = words / (words.max(initial=0) or 1)
        meaning = np.where(np.isnan(similar), words * _UNEMBEDDED, np.fmax(0, similar - self._floor) / self._range)
        own: Values = (words + _MEANING * meaning) / (1 + _MEANING)
        return own

    def best(self, count: int) -> list[Hit]:
        order = (-self._own_scores() * self._measures.trust).argsort(kind="stable")
        return [self._hits[at] for at in order[:count].tolist()]

    def ranked(self) -> list[Scored]:
        """Scores each with what surrounds it, and returns the best first."""
        if not self._hits:
            return []
        layout, trust = _Layout(self._hits), self._measures.trust
        own, by_user = self._own_scores(), trust == scoring.TRUST[Authority.USER]
        trusted = own * trust
        beside = np.maximum(*(share * best for share, best in zip(NEIGHBOURS, layout.beside(trusted), strict=True)))
        score = self._adjusted(own + beside + _CONVERSATION * layout.in_thread(trusted), by_user)
        order = (-score * trust).argsort(kind="stable")
        shares = (
            np.minimum(np.maximum(each, 0), 1) for each in (self._measures.relevance, self._support(layout, by_user))
        )
        hits = [self._hits[at] for at in order.tolist()]
        return [*map(Scored, hits, *(each[order].tolist() for each in (score, *shares)))]

    def _adjusted(self, score: Values, by_user: Flags) -> Values:
        """For length, and for the speakers and dates that the query asks about."""
        hits = self._hits
        lengths = np.array([hit.span[1] - hit.span[0] for hit in hits], np.float64)
        lengths = np.where(by_user, lengths, np.minimum(lengths, REPLY_CHARACTERS))
        score = score * ((lengths + _HEADING_CHARACTERS) / _TYPICAL_CHARACTERS) ** -_LENGTH_POWER
        if self.speakers:
            score[[hit.speaker in self.speakers for hit in hits]] *= _SPEAKER
        if self._query.dates:
            score[self._measures.on_date] *= _DATE
        if self._query.asks_time:
            # Each has two terms for the day on which it was said, and more if it speaks of another.
            score[[hit.days.count(" ") > 1 for hit in hits]] *= _DATED
        return score

    def _support(self, layout: "_Layout", by_user: Flags) -> Values:
        """What the user answered means what was asked. A model's answer to the same question again is no news."""
        fit, few = self._measures.fit, _among(self._matches.total)
        nearer, farther = layout.beside(fit)
        if few:
            # In a small memory everything is among the nearest, so it takes more to come along with the best.
            farther *= np.where(farther >= _SAME_QUESTION, 1, 1 - few / _AMONG_FEW)
        return np.maximum(fit - few, _BESIDE * np.maximum(nearer, farther) * by_user)


class _Layout:
    """Sets hits out in a row of slots, by conversation and place, with no gap wider than it takes to part them."""

    def __init__(self, hits: Sequence[Hit]) -> None:
        threads, reach = dict[int, int](), len(NEIGHBOURS)
        self._threads = np.array([threads.setdefault(hit.thread, len(threads)) for hit in hits])
        places = self._threads * (1 << 32) + np.array([hit.place for hit in hits])
        order = places.argsort()
        self._slots = np.full(len(hits), reach)
        self._slots[order[1:]] += np.minimum(places[order[1:]] - places[order[:-1]], reach + 1).cumsum()
        self._size = int(self._slots[order[-1]]) + reach + 1

    def beside(self, values: Values) -> list[Values]:
        """For each hit, the greatest of `values` that lies one place from it; and the same for two places."""
        by_slot, slots = np.zeros(self._size), self._slots
        np.maximum.at(by_slot, slots, values)
        return [np.maximum(by_slot[slots - step], by_slot[slots + step]) for step in range(1, len(NEIGHBOURS) + 1)]

    def in_thread(self, values: Values) -> Values:
        """For each hit, the greatest of `values` in its conversation."""
        by_thread = np.zeros(len(values))
        np.maximum.at(by_thread, self._threads, values)
        return by_thread.take(self._threads)


def _among(count: int) -> float:
    return _AMONG_FEW * min(1, max(0, math.log(_MANY / max(1, count)) / math.log(_MANY / _FEW)))
