"""With the default embedding model, small networks weigh what the rules cannot. And each neighbour is read once."""

import numpy as np
import pytest

from memvouch.evidence.facts import features, learned
from memvouch.evidence.facts.network import Ensemble
from memvouch.memory import analysis
from memvouch.memory.readings import WEIGHTS
from tests.benchmarks import changes, changes_train

OLD, NEW = "The docs are built with Sphinx.", "The docs are built with MkDocs."


@pytest.fixture
def embed(default_model):
    return default_model.local_model.word_vectors


@pytest.fixture
def ensemble():
    with np.load(WEIGHTS) as stored:
        return Ensemble(stored)


async def test_a_change_that_the_rules_miss_is_caught_with_the_model(proxy_with_model):
    assert [outcome async for _, outcome in changes.outcomes([{"earlier": OLD, "later": NEW}])] != ["superseded"]

    await proxy_with_model.remember(OLD)
    await proxy_with_model.remember(NEW)

    assert await proxy_with_model.versions(OLD) == [[NEW, OLD]]


async def test_a_replacement_that_the_networks_deny_waits_for_review(proxy_with_model):
    old, new = "The dataset has 12,000 labelled images.", "The dataset has 14 classes."
    assert [outcome async for _, outcome in changes.outcomes([{"earlier": old, "later": new}])] == ["superseded"]

    await proxy_with_model.remember(old)
    await proxy_with_model.remember(new)

    assert [old] in await proxy_with_model.versions(old)
    assert len((await proxy_with_model.api("/reviews")).json["items"]) == 1


async def test_what_one_speaker_says_replaces_nothing_of_another(proxy_with_model):
    texts = [f"Ana: {OLD}", f"Ben: {NEW}"]
    for text in texts:
        await proxy_with_model.remember(text)

    assert sorted(await proxy_with_model.versions(OLD)) == [[text] for text in texts]


@pytest.mark.parametrize(
    "later", ["Is the quiz on Friday now?", "The quiz might move to Friday.", "It's still Monday."]
)
def test_questions_guesses_and_confirmations_are_not_weighed(embed, later):
    earlier = features.read("The quiz is on Monday.", embed)

    assert learned.may_change(earlier, features.read("The quiz is on Friday.", embed))
    assert not learned.may_change(earlier, features.read(later, embed))


def test_the_weights_still_suit_the_features(embed, ensemble):
    """After a change to the tokens, the lexicon or the features, they may need training again."""
    taught = list(changes_train.examples(embed, [changes_train.FOLDER / "life.txt"], every=6))

    right = (ensemble.odds([each.pair for each in taught]) > 0) == [each.changed for each in taught]

    assert len(taught) > 80
    assert right.mean() > 0.85


def test_another_models_vectors_are_not_trusted(embed, ensemble):
    sample = features.vectors_of(features.tokens_of(features.SAMPLE), embed)

    assert ensemble.fits(sample)
    assert not ensemble.fits(sample[:, ::-1])
    assert not ensemble.fits(sample[:, :256])


@pytest.mark.parametrize("text", ["\u200b is \u200b", "a \ud800 b", "'' \"\" , ; ?", "x" * 160, "1 " * 28, "漢" * 160])
def test_odd_text_gets_finite_odds(embed, ensemble, text):
    odd, plain = features.read(text, embed), features.read(OLD, embed)

    assert np.isfinite(ensemble.odds([features.pair(odd, plain), features.pair(plain, odd)])).all()


async def test_a_neighbour_is_parsed_once(proxy, monkeypatch):
    parsed, statements = [], analysis.statements
    monkeypatch.setattr(analysis, "statements", lambda source: parsed.append(source.text) or statements(source))
    texts = [f"Server web-{number} listens on port {8000 + number}." for number in range(6)]

    for text in texts:
        await proxy.remember(text)

    # Once for the index, and once for all comparisons.
    assert parsed.count(texts[0]) == 2
