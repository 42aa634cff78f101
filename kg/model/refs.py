"""Refs, which callers see, and the IRIs that stand behind them."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote, unquote

from pyoxigraph import NamedNode
from ulid import ULID

from kg.model.errors import invalid, quoted
from kg.model.terms import FIXED_PREFIXES

DEFAULT_BASE = "urn:kg:"
BARE_ID = re.compile(r"[0-7][0-9A-HJKMNP-TV-Z]{25}", re.ASCII | re.IGNORECASE)
_REF = re.compile(rf"([a-z_]+)/({BARE_ID.pattern}|\d{{1,18}})", re.ASCII | re.IGNORECASE)


def new_id(moment: datetime, sequence: int = 0) -> str:
    """A ULID that sorts by microsecond and then by `sequence`, so ids keep the order of their commits."""
    return str(ULID.from_int((_time_bits(moment) << 22 | sequence) << 48 | secrets.randbits(48)))


def id_after(moment: datetime) -> str:
    """It sorts after each `new_id` made up to that moment, and before those made later."""
    return str(ULID.from_int((_time_bits(moment) + 1) << (22 + 48)))


def _time_bits(moment: datetime) -> int:
    milliseconds = int(moment.replace(microsecond=0).timestamp()) * 1000 + moment.microsecond // 1000
    return max(milliseconds, 0) << 10 | moment.microsecond % 1000


def derived_id(*parts: str) -> str:
    """An id of the same form that is equal whenever `parts` are."""
    return str(ULID.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:16]))


def parse_iri(text: str) -> NamedNode:
    try:
        return NamedNode(text.strip())
    except ValueError as error:
        raise invalid(
            f"{quoted(text)} is not an absolute IRI ({error}). Write it like https://example.org/thing, "
            "with spaces as %20."
        ) from None


def local_name(iri: NamedNode) -> str:
    return unquote(re.split(r"[#/:]", iri.value.rstrip("#/"))[-1])


@dataclass(frozen=True)
class Iris:
    """The IRIs of one store, which all start with the base that it was created with."""

    base: str = DEFAULT_BASE

    @property
    def terms(self) -> str:
        return f"{self.base}term#"

    @property
    def prefixes(self) -> dict[str, str]:
        return {"kg": self.terms, **FIXED_PREFIXES}

    def term(self, name: str) -> NamedNode:
        return NamedNode(self.terms + _escaped(name))

    def field(self, key: str) -> NamedNode:
        """The property that holds one key of a note's metadata or a fact's attributes."""
        return NamedNode(f"{self.base}field#{_escaped(key)}")

    def agent(self, user: str) -> NamedNode:
        return NamedNode(f"{self.base}agents/{_escaped(user)}")

    def user(self, agent: NamedNode) -> str:
        return unquote(agent.value.removeprefix(f"{self.base}agents/"))

    def record(self, collection: str, id: str | int) -> NamedNode:
        return NamedNode(f"{self.base}{collection}/{id}")

    def ref(self, iri: NamedNode) -> str:
        return iri.value.removeprefix(self.base) if self.collection(iri) else iri.value

    def collection(self, iri: NamedNode) -> str | None:
        """`facts` for a fact's IRI, and so on; None for an IRI that is not one of this store's records."""
        match = iri.value.startswith(self.base) and _REF.fullmatch(iri.value, len(self.base))
        return match[1] if match else None

    def from_ref(self, text: str) -> NamedNode | None:
        """The IRI meant by a ref or a record's IRI; None if `text` is neither."""
        match = _REF.fullmatch(text.strip().removeprefix(self.base))
        return self.record(match[1].lower(), match[2].upper()) if match else None


def _escaped(name: str) -> str:
    return "".join(letter if letter.isalnum() else quote(letter, safe="") for letter in name)
