"""Counts requests and tokens for all replicas. A subject is a key or a tenant.

Each decision first takes its subjects' rows, in one order, so that two replicas never both take the last place.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from memvouch.store.sql import Connection

MINUTE = 60


class Spending(Struct, frozen=True):
    """Tokens: settled today and this month, by UTC, and set aside for requests that are under way."""

    day: int = 0
    month: int = 0
    reserved: int = 0


def _periods(now: float) -> tuple[str, str]:
    day = datetime.fromtimestamp(now, UTC).date().isoformat()
    return day, day[:7]


def take(db: Connection, subjects: Iterable[str]) -> dict[str, Any]:
    query = """INSERT INTO allowances (subject) VALUES (?)
               ON CONFLICT (subject) DO UPDATE SET requests = allowances.requests
               RETURNING requests, day, day_tokens, month, month_tokens"""
    return {subject: db.execute(query, (subject,)).fetchall()[0] for subject in sorted(subjects)}


def touch(db: Connection, subject: str) -> None:
    take(db, [subject])
    db.execute("UPDATE allowances SET requests = requests + 1 WHERE subject = ?", (subject,))


def admit(db: Connection, rates: Mapping[str, int], now: float) -> dict[str, float]:
    """Counts a request against each rate, or against none. Gives the seconds to wait for each that is used up.

    The window slides: a request may come if the one so many places before it is a minute old.
    """
    counts, waits = {subject: row[0] for subject, row in take(db, rates).items()}, {}
    for subject, rate in rates.items():
        query = "SELECT time FROM admissions WHERE subject = ? AND number = ?"
        for (then,) in db.execute(query, (subject, counts[subject] + 1 - rate)).fetchall():
            if then + MINUTE > now:
                waits[subject] = min(then + MINUTE - now, MINUTE)
    for subject, rate in () if waits else rates.items():
        number = counts[subject] + 1
        db.execute("UPDATE allowances SET requests = ? WHERE subject = ?", (number, subject))
        db.execute("INSERT INTO admissions (subject, number, time) VALUES (?, ?, ?)", (subject, number, now))
        db.execute("DELETE FROM admissions WHERE subject = ? AND number <= ?", (subject, number - rate))
    return waits


def _settled(row: Any, now: float) -> tuple[int, int]:
    """A replica whose clock is behind must not begin yesterday anew."""
    (_, day, day_tokens, month, month_tokens), (today, this_month) = row, _periods(now)
    return day_tokens if day >= today else 0, month_tokens if month >= this_month else 0


def _reserved(db: Connection, subject: str, now: float) -> int:
    query = "SELECT coalesce(sum(tokens), 0) FROM reservations WHERE subject = ? AND expires > ?"
    return int(db.execute(query, (subject, now)).fetchone()[0])


def held_spending(db: Connection, subjects: Iterable[str], now: float) -> dict[str, Spending]:
    """Nobody else can change it until the transaction ends."""
    rows = take(db, subjects)
    return {subject: Spending(*_settled(row, now), _reserved(db, subject, now)) for subject, row in rows.items()}


def spending(db: Connection, subject: str, now: float) -> Spending:
    query = "SELECT requests, day, day_tokens, month, month_tokens FROM allowances WHERE subject = ?"
    rows = db.execute(query, (subject,)).fetchall()
    return Spending(*_settled(rows[0], now), _reserved(db, subject, now)) if rows else Spending()


def reserve(db: Connection, subjects: Iterable[str], id_: str, tokens: int, expires: float) -> None:
    query = "INSERT INTO reservations (subject, id, tokens, expires) VALUES (?, ?, ?, ?)"
    db.executemany(query, [(subject, id_, tokens, expires) for subject in subjects])


def settle(db: Connection, subjects: Iterable[str], id_: str, tokens: int, now: float) -> None:
    today, this_month = _periods(now)
    for subject, row in take(db, subjects).items():
        day_tokens, month_tokens = _settled(row, now)
        values = max(today, row[1]), day_tokens + tokens, max(this_month, row[3]), month_tokens + tokens, subject
        db.execute(
            "UPDATE allowances SET day = ?, day_tokens = ?, month = ?, month_tokens = ? WHERE subject = ?", values
        )
        db.execute("DELETE FROM reservations WHERE subject = ? AND (id = ? OR expires <= ?)", (subject, id_, now))


def renew(db: Connection, held: Collection[tuple[str, str]], expires: float) -> None:
    """`held` are pairs of a subject and a reservation's id."""
    take(db, {subject for subject, _ in held})
    db.executemany(
        "UPDATE reservations SET expires = ? WHERE subject = ? AND id = ?", [(expires, *each) for each in held]
    )
