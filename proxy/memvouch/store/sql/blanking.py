"""Takes the text out of sources, and out of the views that quote them.

Rows that held text are shrunk where they lie and never deleted: deleting makes SQLite move their
neighbours, which leaves copies of those in the unused part of a page.
"""

import re
from collections import Counter
from collections.abc import Container, Sequence

import msgspec

from memvouch.context.view import Edit
from memvouch.evidence.sources import Scope
from memvouch.store.sql import Connection, engine, facts, tombstones
from memvouch.store.sql.rows import LIST, listed

MOVED = "moved"
SOURCE_ID = re.compile(rb"src_[0-9a-f]+")


def sources(db: Connection, scope: Scope, numbers: Sequence[int], erasure: int) -> Counter[str]:
    """Counts what went. Under MOVED it says whether a copy may be left in the file."""
    among, counts = listed(numbers), Counter[str]()
    query = f"SELECT text, status FROM sources WHERE number IN {LIST}"
    texts = [text for text, status in db.execute(query, (among,)).fetchall() if status not in ("withheld", "erased")]
    tombstones.add(db, scope, texts, erasure)
    counts.update(derived(db, scope, numbers), sources=len(texts))
    counts[MOVED] += engine.of(db).was_moved(db, "sources", list(numbers))
    query = f"""UPDATE sources SET text = '', topic = NULL, metadata = NULL, status = 'erased', shared = FALSE
                WHERE number IN {LIST}"""
    db.execute(query, (among,))
    return counts


def derived(db: Connection, scope: Scope, numbers: Sequence[int]) -> Counter[str]:
    """Everything that the index, its queues and the profile hold of these sources."""
    among, counts = listed(numbers), Counter[str]()
    counts["queued"] = db.execute(
        f"DELETE FROM unindexed WHERE scope = ? AND source IN {LIST}", (scope.number, among)
    ).rowcount
    query = f"""SELECT passages.number, terms, lane = 'explicit' FROM passages JOIN sources ON sources.number = source
                WHERE source IN {LIST}"""
    passages = db.execute(query, (among,)).fetchall()
    findable = [each for each in passages if each[1]]
    engine.of(db).remove_terms(db, scope, [(number, terms) for number, terms, _ in findable])
    places = [number for number, *_ in passages]
    counts["vectors"] = db.execute(f"DELETE FROM vectors WHERE passage IN {LIST}", (listed(places),)).rowcount
    db.execute(f"UPDATE passages SET terms = '', speaker = '', copy = NULL WHERE source IN {LIST}", (among,))
    query = "UPDATE scopes SET passages = passages - ?, notes = notes - ? WHERE number = ?"
    db.execute(query, (len(findable), sum(saved for *_, saved in findable), scope.number))
    db.execute(f"DELETE FROM forgotten WHERE source IN {LIST}", (among,))
    counts.update(passages=len(findable), facts=facts.remove(db, numbers))
    counts[MOVED] += engine.of(db).was_moved(db, "passages", places)
    return counts


def views_citing(db: Connection, scope: Scope, erased: Container[bytes], after: int) -> tuple[list[int], int]:
    """The rows of the edits past `after` that rely on an erased source, and the last row read."""
    found, last = [], engine.of(db).last_number(db, "edits")
    within = "+scope" if after else "scope"
    for row, proof in db.execute(
        f"SELECT rowid, proof FROM edits WHERE {within} = ? AND rowid > ?", (scope.number, after)
    ):
        if any(id_ in erased for id_ in SOURCE_ID.findall(proof)):
            found.append(row)
    return found, last


def views(db: Connection, edit_rows: Sequence[int]) -> Counter[str]:
    counts = Counter[str]()
    for row, body in db.execute(
        f"SELECT rowid, body FROM edits WHERE rowid IN {LIST}", (listed(edit_rows),)
    ).fetchall():
        edit = _edit(body)
        if (mark := edit.erased()) != edit:
            # The proof stays. If the row were shorter, more of that might be kept in its page, and overflow it.
            padded = msgspec.json.encode(mark).ljust(len(body))
            db.execute("UPDATE edits SET body = ? WHERE rowid = ?", (padded, row))
            counts.update(views=1, digests=int(edit.digest is not None))
    counts[MOVED] += engine.of(db).was_moved(db, "edits", list(edit_rows))
    return counts


def mark_of(body: bytes) -> bytes:
    """An edit's body without its text."""
    return msgspec.json.encode(_edit(body).erased())


def _edit(body: bytes) -> Edit:
    """One that is damaged is taken to hold text."""
    try:
        return msgspec.json.decode(body, type=Edit)
    except (ValueError, TypeError):
        return Edit(injections={0: ""})
