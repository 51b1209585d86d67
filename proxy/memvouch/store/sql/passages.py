"""Writes a source's passages, and gives each its place in its conversation."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from memvouch.evidence import revisions
from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source
from memvouch.store.index import Analysis, Passage
from memvouch.store.sql import Connection, engine, rows
from memvouch.store.sql.rows import LIST, SOURCE

# Tool calls and their output lie between two messages. Past this many, the later one opens a thread of its own.
_FARTHEST_MESSAGE = 400
_RECENT_PASSAGES = 40
# For `withdrawn`: the branch that was taken back begins with this very source.
OWN_BRANCH = -1
# In the place of a model, for a passage that waits for its vector.
NEW_NOTE, NEW = -1, 0
# The bytes that SQLite takes for an integer below each power of two.
_INTEGER_BYTES = {1: 0, 7: 1, 15: 2, 23: 3, 31: 4, 47: 6}


class _Place(Struct):
    thread: int = 0
    place: int = 0
    withdrawn: int = 0


class _Row(Struct):
    number: int
    terms: str
    embedded: bool
    values: tuple[object, ...]


def insert(
    db: Connection, source_number: int, analysis: Analysis, withdrawn: int | None = None, *, continues: bool = False
) -> None:
    """`withdrawn` is given for a source of which another store has settled that.

    If it `continues`, the source's earlier passages are there already.
    """
    scope, source = analysis.scope, analysis.source
    if not analysis.passages:
        return
    place = _place_after(db, scope, source.id if continues else source.parent)
    numbers = engine.of(db).passage_numbers(db, analysis)
    if withdrawn is not None:
        place.withdrawn = withdrawn
    elif source.kind is Kind.MESSAGE and not continues:
        _take_back(db, analysis, place)
    copies = [_copy(scope, source, passage) for passage in analysis.passages]
    # Rows are written together, since PostgreSQL may be a network away and the scope's lock is in hand.
    held, pending, listed = _held_copies(db, scope, copies), list[_Row](), len(numbers)
    for at, (number, passage, copy) in enumerate(zip(numbers, analysis.passages, copies, strict=True)):
        place.thread = place.thread or number
        place.withdrawn = number if place.withdrawn == OWN_BRANCH else place.withdrawn
        if copy and held[copy] > 1:
            _write(db, analysis, pending)
            pending, listed = [], listed - _unlist_middle_copy(db, scope, copy)
        held[copy] += 1
        terms = f"{' '.join(passage.terms)}\t{' '.join(passage.days)}"
        where = *passage.span, place.thread, place.place + at, place.withdrawn
        values = number, scope.number, source_number, *where, copy, analysis.speaker, terms, _spare(place.withdrawn)
        pending.append(_Row(number, terms, passage.embedded, values))
    _write(db, analysis, pending)
    query = "UPDATE scopes SET passages = passages + ?, notes = notes + ? WHERE number = ?"
    db.execute(query, (listed, listed * (source.lane is Lane.EXPLICIT), scope.number))


def _write(db: Connection, analysis: Analysis, new: Sequence[_Row]) -> None:
    if not new:
        return
    scope, waits = analysis.scope, NEW_NOTE if analysis.source.kind is Kind.NOTE else NEW
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [row.values for row in new])
    engine.of(db).add_terms(db, scope, [(row.number, row.terms) for row in new])
    embedded = [(scope.number, row.number, waits) for row in new if row.embedded]
    db.executemany("INSERT INTO vectors (scope, passage, model) VALUES (?, ?, ?)", embedded)


def _held_copies(db: Connection, scope: Scope, copies: Sequence[int | None]) -> Counter[int | None]:
    query = f"SELECT copy FROM passages WHERE copy IN {LIST} AND +scope = ?"
    asked = [copy for copy in copies if copy]
    return Counter(copy for (copy,) in (db.execute(query, (rows.listed(asked), scope.number)) if asked else ()))


def _place_after(db: Connection, scope: Scope, parent: str) -> _Place:
    query = """SELECT parent, thread, place, withdrawn FROM sources LEFT JOIN passages ON source = sources.number
               WHERE sources.scope = ? AND id = ? ORDER BY passages.number DESC LIMIT 1"""
    for _ in range(_FARTHEST_MESSAGE):
        if not parent or not (found := db.execute(query, (scope.number, parent)).fetchall()):
            break
        parent, thread, place, withdrawn = found[0]
        if thread:
            return _Place(thread, place + 1, withdrawn)
    return _Place()


def _take_back(db: Connection, analysis: Analysis, place: _Place) -> None:
    """Withdraws the branch that this message takes the place of, and restores the one that it continues."""
    source, scope = analysis.source, analysis.scope.number
    if place.withdrawn and source.authority is Authority.USER:
        query = "UPDATE passages SET withdrawn = 0, spare = ? WHERE thread = ? AND withdrawn = ?"
        db.execute(query, (_spare(0), place.thread, place.withdrawn))
        place.withdrawn = 0
    recent = f"SELECT number FROM passages WHERE scope = :scope ORDER BY number DESC LIMIT {_RECENT_PASSAGES}"
    near = "thread = :thread AND place = :place" if place.thread else f"passages.number IN ({recent}) AND +place = 0"
    query = f"""SELECT passages.number, thread, {SOURCE} FROM passages JOIN sources ON sources.number = source
                WHERE {near} AND withdrawn = 0 AND authority = :authority AND kind = 'message'
                ORDER BY passages.number DESC LIMIT 1"""
    values = {"scope": scope, "thread": place.thread, "place": place.place, "authority": source.authority}
    for number, thread, *row in db.execute(query, values).fetchall():
        branch = "thread = :thread AND place >= :place AND passages.number >= :first AND withdrawn = 0"
        values |= {"thread": thread, "first": number}
        query = f"""SELECT count(DISTINCT source) FROM passages JOIN sources ON sources.number = source
                    WHERE {branch} AND authority = 'user'"""
        (said,) = db.execute(query, values).fetchone()
        went_on = said > (source.authority is Authority.USER)
        opening, asserts = not place.thread or _follows_a_preamble(db, source, values), bool(analysis.claims)
        if revisions.takes_back(source, rows.source_of(row), opening=opening, asserts=asserts, went_on=went_on):
            query = f"UPDATE passages SET withdrawn = :first, spare = :spare WHERE {branch}"
            db.execute(query, values | {"spare": _spare(number)})


def _spare(withdrawn: int) -> bytes:
    """Keeps a row's size. One that grew would move its neighbours, and erasing those would take a vacuum."""
    taken = next(size for bits, size in _INTEGER_BYTES.items() if withdrawn < 1 << bits)
    return bytes(max(_INTEGER_BYTES.values()) - taken)


def _follows_a_preamble(db: Connection, source: Source, values: dict[str, object]) -> bool:
    """Whether the reply before this place came with the first message in it, and so from the client."""
    query = """SELECT observed_at = (SELECT observed_at FROM sources WHERE scope = :scope AND id = :parent)
               FROM passages JOIN sources ON sources.number = source
               WHERE thread = :thread AND place = :place ORDER BY passages.number LIMIT 1"""
    return bool(db.execute(query, values | {"parent": source.parent}).fetchone()[0])


def _copy(scope: Scope, source: Source, passage: Passage) -> int | None:
    if source.lane is Lane.EXPLICIT:
        return None
    return rows.hashed(scope, f"{source.authority} {source.private_to} {source.text[slice(*passage.span)]}")


def _unlist_middle_copy(db: Connection, scope: Scope, copy: int | None) -> bool:
    """Nothing matches a question as well as its earlier askings, so only the first and last copy can be found."""
    query = "SELECT number, terms FROM passages WHERE copy = ? AND +scope = ? ORDER BY number LIMIT 1 OFFSET 1"
    for number, terms in db.execute(query, (copy, scope.number)).fetchall() if copy else ():
        engine.of(db).remove_terms(db, scope, [(number, terms)])
        db.execute("UPDATE passages SET copy = NULL, terms = '' WHERE number = ?", (number,))
        db.execute("DELETE FROM vectors WHERE passage = ?", (number,))
        return True
    return False
