"""The answers to writes that came with an idempotency key."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from kg.model import limits
from kg.storage.commits import Commit, microseconds
from kg.storage.database import Sql, Tables


@dataclass(frozen=True)
class Receipt:
    key: str
    request: str
    """A digest."""
    reply: dict[str, Any] | None
    """None once it named a record that has been forgotten."""


def find_receipt(tables: Tables, actor: str, key: str) -> Receipt | None:
    rows = tables.rows(
        "SELECT request, reply FROM receipts WHERE actor = ? AND key = ?", (actor, _sealed(key))
    )
    return Receipt(key, rows[0][0], json.loads(rows[0][1])) if rows else None


def keep_receipt(sql: Sql, commit: Commit, receipt: Receipt) -> None:
    expire_receipts(sql, commit.time)
    reply, time = json.dumps(receipt.reply), microseconds(commit.time)
    sql.execute(
        "INSERT INTO receipts VALUES (?, ?, ?, ?, ?)",
        (commit.actor, _sealed(receipt.key), receipt.request, reply, time),
    )


def expire_receipts(sql: Sql, now: datetime) -> None:
    sql.execute(
        "DELETE FROM receipts WHERE time < ?", (microseconds(now - timedelta(days=limits.RECEIPT_DAYS)),)
    )


def erase_replies(sql: Sql, is_erased: Callable[[str], bool]) -> None:
    """`is_erased` is given each one as JSON."""
    replies = sql.execute("SELECT actor, key, reply FROM receipts")
    erased = [(actor, key) for actor, key, reply in replies if is_erased(reply)]
    sql.executemany("UPDATE receipts SET reply = 'null' WHERE actor = ? AND key = ?", erased)


def _sealed(key: str) -> str:
    """A caller may make an idempotency key from the very text that is later forgotten."""
    return "sealed-sha256:" + hashlib.sha256(key.encode()).hexdigest()
