"""Trains the networks that weigh changes, and writes their weights into the package.

    uv pip install autograd
    python -m tests.benchmarks.changes_train

The pairs in changes_training/ are model-labelled. A line is an earlier text and then later ones, each with a sign:
`+` changes it, `-` is about something else, and `~` is any other text that leaves it standing. [Brackets] mark a
value, and {braces} the word that shows there is no change; the networks learn to find both on the side.

Each network is trained without some of the files. What it makes of those is printed, to set the bars by.
"""

import argparse
import re
from functools import cache
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.facts import features, learned, network
from memvouch.memory.embedding import Embeddings
from memvouch.memory.readings import WEIGHTS

FOLDER = Path(__file__).with_name("changes_training")
LEFT_OUT = (("varied",), ("work", "chat"), ("home",), ("software",))
WIDTH, DIMENSIONS, EPOCHS, BATCH = 32, 32, 14, 64
RATE, DECAY, DROPOUT, MARKS_WEIGHT = 8e-3, 0.05, 0.15, 0.15
VALUE, TELLTALE = re.compile(r"\[(.*?)]"), re.compile(r"\{(.*?)}")


class Example(Struct):
    file: str
    written: bool
    changed: bool
    texts: list[features.Text]
    pair: features.Pair
    # For each token of each text: whether it is a value and a telltale, and whether each of those is known.
    marks: list[np.ndarray]


def pairs_of(line):
    """Each is (earlier, later, changed, written). Those that are not written follow from those that are."""
    earlier, *rest = line.split(" | ")
    yield from ((earlier, each[2:], each[0] == "+", True) for each in rest)
    changes, others = ([each[2:] for each in rest if each[0] == sign] for sign in "+-")
    yield from ((other, later, False, False) for other in others for later in (earlier, *changes))
    for change in changes:
        old, new = VALUE.findall(earlier), VALUE.findall(change)
        if len(old) == len(new) == 1 and _kind(old[0]) == _kind(new[0]) != "" and old[0].split()[-1] not in change:
            restated = earlier.replace(old[0], new[0])
            yield from ((earlier, restated, True, False), (restated, change, False, False))


def _kind(value):
    return "figure" if re.search(r"\d", value) else "name" if value[0].isupper() else ""


def examples(embed, files, every=1):
    read = cache(lambda text: features.read(text, embed))
    for file in files:
        lines = [line for line in file.read_text("utf-8").splitlines() if not line.startswith("#")]
        for *marked, changed, written in (pair for line in lines[::every] for pair in pairs_of(line)):
            if all(texts := [read(re.sub(r"[\[\]{}]", "", each)) for each in marked]):
                plain = ["[" in marked[0], "[" in marked[0] and changed]
                marks = list(map(_marks, marked, texts, plain))
                yield Example(file.stem, written, changed, texts, features.pair(*texts), marks)


def _marks(marked, text, has_no_telltale):
    found = []
    for pattern in (VALUE, TELLTALE):
        words = {
            w for each in pattern.findall(marked) for token in features.tokens_of(each) for w in token.word.split()
        }
        found.append(np.array([not words.isdisjoint(token.word.split()) for token in text.tokens]))
    known = found[0].any(), found[1].any() or has_no_telltale
    return np.column_stack([*found, *(np.full(len(text.tokens), each) for each in known)]).astype(np.float32)


def projection_of(all_examples):
    """The main axes of the tokens' vectors, scaled so that they weigh less than the traits."""
    vectors = np.concatenate([side.vectors for each in all_examples[::4] for side in each.pair.sides])
    spread, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return (0.2 * axes[:, -DIMENSIONS:] / np.sqrt(spread[-DIMENSIONS:].mean())).astype(np.float32)


def first_weights(pair, random):
    square = (WIDTH, WIDTH)
    matrices = {
        "token": (pair.sides[0].traits.shape[1] + DIMENSIONS, WIDTH),
        "findings": (len(pair.findings), WIDTH),
        "company": (4, *square),
        "marks": (WIDTH, 2),
    } | dict.fromkeys(("own", "strongest", "summed"), (2, *square))
    biases = {"token_bias": (2, WIDTH), "state_bias": (2, WIDTH), "whole_bias": WIDTH, "verdict_bias": 1}
    weights = {name: random.normal(0, 0.08, shape) for name, shape in (matrices | {"verdict": WIDTH}).items()}
    return {name: each.astype(np.float32) for name, each in weights.items()} | {
        name: np.zeros(shape, np.float32) for name, shape in biases.items()
    }


def train(taught, projection, seed, epochs=EPOCHS):
    import autograd  # Only training needs it.

    random = np.random.default_rng(seed)

    def thinned(array, share=DROPOUT):
        return array * ((random.random(array.shape, np.float32) > share) / np.float32(1 - share))

    def surprise(odds, truth):
        return autograd.numpy.logaddexp(np.float32(0), odds) - truth * odds

    def loss(weights, chunk, batch, marks):
        findings = batch.findings.copy()
        findings[[each.file == "tuned" and random.random() < 0.7 for each in chunk], -features.VERDICTS :] = 0
        noisy = replace(batch, tokens=[thinned(each, 0.07) for each in batch.tokens], findings=findings)
        odds, states = network.forward(weights, noisy, thinned)
        total = surprise(odds, np.float32([0.99 if each.changed else 0.01 for each in chunk])).sum()
        for state, mark in zip(states, marks, strict=True):
            missed = surprise(state @ weights["marks"] - 1, mark[..., :2]) * mark[..., 2:]
            total = total + MARKS_WEIGHT * missed.sum()
        return total / len(chunk)

    # Texts of a like length need less padding.
    taught = sorted(taught, key=lambda each: max(map(len, each.marks)) + 5 * random.random())
    batches = [
        (
            chunk,
            network.batch([each.pair for each in chunk], projection),
            [network.padded([each.marks[side] for each in chunk]) for side in (0, 1)],
        )
        for chunk in (taught[at : at + BATCH] for at in range(0, len(taught), BATCH))
    ]
    weights = first_weights(taught[0].pair, random)
    mean, square = dict.fromkeys(weights, 0), dict.fromkeys(weights, 0)
    order = np.concatenate([random.permutation(len(batches)) for _ in range(epochs)])
    for step, at in enumerate(order, 1):  # AdamW
        rate = RATE * min(step / 30, 1) * (1 - step / len(order))
        for name, slope in autograd.grad(loss)(weights, *batches[at]).items():
            mean[name], square[name] = 0.9 * mean[name] + 0.1 * slope, 0.99 * square[name] + 0.01 * slope**2
            move = mean[name] / (np.sqrt(square[name] / (1 - 0.99**step)) + 1e-8)
            weights[name] = (weights[name] * (1 - rate * DECAY) - rate * move).astype(np.float32)
    del weights["marks"]
    return weights


def report(judged):
    judged = [(each, odds) for each, odds in judged if learned.may_change(*each.texts)]
    for bar in (-1, 0, 0.5, 1, 1.5, 2, 3):
        over = [each.changed for each, odds in judged if odds >= bar]
        print(f"at log-odds of {bar} or more: {sum(over)} changes, {len(over) - sum(over)} look-alikes")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    output, embeddings = parser.parse_args().output, Embeddings()
    if cause := embeddings.load(offline=False):
        raise SystemExit(cause)
    embed = embeddings.local_model.word_vectors
    everything = list(examples(embed, sorted(FOLDER.glob("*.txt"))))
    projection, members, judged = projection_of(everything), [], []
    for seed, files in enumerate(LEFT_OUT):
        members.append(train([each for each in everything if each.file not in files], projection, seed))
        unseen = [each for each in everything if each.file in files and each.written]
        odds, _ = network.forward(members[-1], network.batch([each.pair for each in unseen], projection))
        judged += zip(unseen, odds, strict=True)
    changes = sum(each.changed for each, _ in judged)
    print(f"Of {changes} changes and {len(judged) - changes} look-alikes that were left out:")
    report(judged)
    stored = {name: np.stack([each[name] for each in members]) for name in members[0]}
    stored |= {"projection": projection, "sample": features.vectors_of(features.tokens_of(features.SAMPLE), embed)}
    np.savez_compressed(output, **{name: each.astype(np.float16) for name, each in stored.items()})


if __name__ == "__main__":
    main()
