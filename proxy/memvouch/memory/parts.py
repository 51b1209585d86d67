"""What the jobs of the Memory service work with. `service.py` puts it together."""

from memvouch.memory.actors import Actor
from memvouch.memory.embedding import Embeddings
from memvouch.memory.entries import Entries
from memvouch.memory.journal import Journal
from memvouch.memory.memos import Memos
from memvouch.memory.readings import Readings
from memvouch.memory.review.deep import DeepRecall
from memvouch.memory.tokens import Tokenizer
from memvouch.memory.upkeep import Upkeep
from memvouch.settings import Settings
from memvouch.store import Store


class Parts:
    store: Store
    tokenizer: Tokenizer
    embeddings: Embeddings
    readings: Readings
    memos: Memos
    deep: DeepRecall
    _embedding: Upkeep
    # These differ from one tenant's view to the next.
    actor: Actor
    journal: Journal
    entries: Entries
    settings: Settings
