"""How many changes are caught, and how many look-alikes are wrongly superseded.

    python -m tests.benchmarks.changes [PAIRS.jsonl] [--show] [--rules-only]

Each pair is saved as two notes, a day apart, in a partition of its own. It counts as superseded if
recalling the earlier note's own words gives that note as `previously`.
"""

import argparse
import asyncio
import json
from collections import Counter
from pathlib import Path

from memvouch.cli.replay import scratch
from memvouch.memory.service import Note
from memvouch.memory.tokens import Tokenizer
from memvouch.settings import LanePolicy, Settings
from memvouch.store.facts import State

HELD_OUT = Path(__file__).with_name("changes.jsonl")
DAY, START = 86_400, 1_770_000_000


async def outcomes(pairs, *, with_model=False):
    memory = scratch.memory(Tokenizer(), Settings())
    try:
        if with_model and (cause := memory.embeddings.load(offline=False)):
            raise SystemExit(f"{cause}; --rules-only needs no model")
        for number, pair in enumerate(pairs):
            partition = str(number)
            earlier = await memory.remember(partition, Note(text=pair["earlier"], observed_at=START))
            await memory.remember(partition, Note(text=pair["later"], observed_at=START + DAY))
            verdict = await memory.recall(partition, memory.inquiry(pair["earlier"], LanePolicy.BLENDED, ""))
            if any(old.source.id == earlier.id for each in verdict.admitted for old in each.previously):
                yield pair, "superseded"
            else:
                yield pair, "unsure" if await memory.findings(partition, State.OPEN, None, 1) else "both current"
    finally:
        await memory.store.close()


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", nargs="?", type=Path, default=HELD_OUT)
    parser.add_argument("--show", action="store_true", help="print the pairs that went wrong")
    parser.add_argument("--rules-only", action="store_true", help="as with no embedding model, or another one")
    arguments = parser.parse_args()
    counts = {True: Counter(), False: Counter()}
    pairs = [json.loads(line) for line in arguments.pairs.read_text("utf-8-sig").splitlines() if line.strip()]
    async for pair, outcome in outcomes(pairs, with_model=not arguments.rules_only):
        counts[pair["changed"]][outcome] += 1
        if arguments.show and pair["changed"] != (outcome == "superseded"):
            print(f"{outcome}: {pair['earlier']} -> {pair['later']}")
    for changed, counted in counts.items():
        shares = ", ".join(f"{name} {count} ({count / counted.total():.3f})" for name, count in sorted(counted.items()))
        print(f"{counted.total()} {'changes' if changed else 'look-alikes'}: {shares}")


if __name__ == "__main__":
    asyncio.run(main())
