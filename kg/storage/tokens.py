"""Local tokens. Each holds 256 random bits, so a plain hash of it cannot be guessed backwards."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from kg.storage.database import Tables

PREFIX = "kg_"
SECRET = re.compile(PREFIX + "[0-9a-f]{64}")
_ID_LENGTH = 12


@dataclass(frozen=True)
class Token:
    digest: str
    user: str
    label: str | None
    created_at: datetime
    expires_at: datetime | None

    @property
    def id(self) -> str:
        return self.digest[:_ID_LENGTH]


class Tokens:
    TABLE = (
        "tokens (digest TEXT PRIMARY KEY, holder TEXT NOT NULL, label TEXT, "
        "created_at TEXT NOT NULL, expires_at TEXT)"
    )

    def __init__(self, reader: Tables, writer: Tables) -> None:
        self._reader, self._writer = reader, writer

    def create(self, user: str, label: str | None, lifetime: timedelta | None) -> tuple[str, Token]:
        """The secret, which is not kept, and what is."""
        secret, now = PREFIX + secrets.token_hex(32), datetime.now(UTC)
        token = Token(_digest(secret), user, label, now, None if lifetime is None else now + lifetime)
        self._writer.rows(
            "INSERT INTO tokens VALUES (?, ?, ?, ?, ?)",
            (token.digest, user, label, now.isoformat(), token.expires_at and token.expires_at.isoformat()),
        )
        return secret, token

    def user_of(self, secret: str) -> str | None:
        for token in self._where("digest = ?", _digest(secret)):
            if token.expires_at is None or datetime.now(UTC) < token.expires_at:
                return token.user
        return None

    def all(self) -> list[Token]:
        return self._where("TRUE")

    def named(self, text: str) -> list[Token]:
        """By its secret or its id, or else all of the user of that name."""
        condition = f"digest = ? OR substr(digest, 1, {_ID_LENGTH}) = ?"
        return self._where(condition, _digest(text), text) or self._where("holder = ?", text)

    def revoke(self, tokens: list[Token]) -> None:
        with self._writer.transaction() as sql:
            sql.executemany("DELETE FROM tokens WHERE digest = ?", [(token.digest,) for token in tokens])

    def _where(self, condition: str, *parameters: str) -> list[Token]:
        rows = self._reader.rows(
            "SELECT digest, holder, label, created_at, expires_at FROM tokens "
            f"WHERE {condition} ORDER BY holder, created_at",
            parameters,
        )
        return [
            Token(digest, user, label, datetime.fromisoformat(made), ends and datetime.fromisoformat(ends))
            for digest, user, label, made, ends in rows
        ]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="backslashreplace")).hexdigest()
