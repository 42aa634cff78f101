"""Who changed what, and when."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Self

from pydantic import model_validator
from pyoxigraph import NamedNode

from kg.graph.changes import ChangeRow, Changes, type_of
from kg.memory import keys
from kg.memory.lineage import commit_number
from kg.memory.merges import members
from kg.memory.resolving import resolve_across_time, try_resolve_record
from kg.model import limits
from kg.model.errors import KgError
from kg.model.refs import BARE_ID
from kg.model.scopes import STORE_WIDE, ScopeSet
from kg.model.terms import KGS, PROV, RDF
from kg.model.times import BEGINNING
from kg.operations.arguments import (
    Answer,
    CommitOrTime,
    Limit,
    Name,
    Prose,
    Read,
    Reply,
    TermName,
    Time,
    foreign_cursor,
    make_cursor,
    optional,
    rare,
    read_cursor,
    unless_empty,
)
from kg.operations.declaration import Effect, operation
from kg.storage.commits import Commit
from kg.storage.view import View

_TOLD_FIRST = ("tombstones", "entities", "notes", "facts")
_NOT_TOLD = ("marks", "imports", "periods", "commits", "revisions")
_COMMITS_PER_READ = 100


class History(Read):
    ref: Name | None = optional("A name or a ref. Default: everything.")
    since: CommitOrTime | None = None
    until: CommitOrTime | None = None
    limit: Limit = rare("Commits in one page.", 20)
    cursor: Prose | None = None
    changes: Limit = rare("Records to tell of in each commit. The rest are counted.", 20)
    kind: TermName | None = rare("Picks among namesakes.")
    at: Time | None = rare("Has no effect: since and until choose the commits.")

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        since, until = self.since, self.until
        if (isinstance(since, int) and isinstance(until, int) and since > until) or (
            isinstance(since, datetime) and isinstance(until, datetime) and since > until
        ):
            raise ValueError("since is later than until. Give the earlier one as since.")
        return self


class CommitRow(Reply):
    ref: str
    time: Time
    actor: str
    operation: str
    changes: list[ChangeRow]
    more: dict[str, int] | None = unless_empty()
    """How many further records of each type it touched."""


class Commits(Answer):
    commits: list[CommitRow]
    next_cursor: str | None


@dataclass(frozen=True)
class _Topic:
    """The records whose changes are asked for; all, if `records` is None."""

    records: set[NamedNode] | None = None
    merged_into: dict[NamedNode, str] = field(default_factory=dict)
    """Entities that were once merged into one of them. Of these only the merge and its undoing are told."""
    commit: int | None = None


@operation(group="graph", effect=Effect.READ, listed=True, positional=["ref"])
def history(view: View, request: History) -> Commits:
    """Who changed what and when, newest first. since and until take a time or commits/N."""
    topic = _topic(view, request.ref, request.kind) if request.ref else _Topic()
    rows: list[CommitRow] = []
    told = 0
    for commit in _commits(view, topic, *_range(view, request, topic)):
        row = _commit_row(view, commit, topic, request.changes)
        if topic.records is not None and not row.changes and not row.more:
            continue
        if len(rows) == request.limit or told >= limits.PAGE_ITEMS:
            return Commits(commits=rows, next_cursor=make_cursor(rows[-1].ref))
        rows.append(row)
        told += len(row.changes)
    return Commits(commits=rows, next_cursor=None)


def _range(view: View, request: History, topic: _Topic) -> tuple[int, int]:
    """The commit after which it starts, and the last one in it."""
    after, through = (topic.commit - 1, topic.commit) if topic.commit else (0, view.last_commit)
    if isinstance(since := request.since, datetime) and since > BEGINNING:
        after = max(after, view.log.point(since - timedelta(microseconds=1)).number)
    elif isinstance(since, int):
        after = max(after, since - 1)
    if (until := request.until) is not None:
        through = min(through, until if isinstance(until, int) else view.log.point(until).number)
    if request.cursor is not None:
        last = view.iris.from_ref(read_cursor(request.cursor, 1)[0])
        if last is None or not last.value.rpartition("commits/")[2].isdecimal():
            raise foreign_cursor()
        through = min(through, commit_number(last) - 1)
    return after, through


def _commits(view: View, topic: _Topic, after: int, through: int) -> Iterator[Commit]:
    while commits := view.log.commits(after, through, topic.records, _COMMITS_PER_READ):
        yield from commits
        if len(commits) < _COMMITS_PER_READ:
            return
        through = commits[-1].number - 1


def _topic(view: View, text: str, kind: str | None) -> _Topic:
    tombstones = set(_tombstones(view, text))
    try:
        found = try_resolve_record(view, text, kind)
        iri = found.iri if found else resolve_across_time(view, text, kind)
    except KgError:
        if tombstones:
            return _Topic(tombstones)
        raise
    if view.iris.collection(iri) == "commits":
        return _Topic(commit=commit_number(iri))
    own = members(view, iri)
    parts = (PROV.wasDerivedFrom, KGS.session) if view.iris.collection(iri) == "sessions" else ()
    around = {
        one
        for member in own
        for part in (RDF.subject, RDF.object, KGS.mentions, *parts)
        for one in view.subjects(part, member)
    }
    parted = {
        one: view.iris.ref(member)
        for member in own
        for one in view.subjects(KGS.key, keys.merged_into(member))
        if one not in own
    }
    return _Topic({*own, *around, *parted, *tombstones}, parted)


def _tombstones(view: View, text: str) -> Iterator[NamedNode]:
    """A forgotten record has no name left, so only its ref or its id finds them."""
    refs = (
        [f"{one}/{text}" for one in ("entities", "facts", "notes", "sources", "originals")]
        if BARE_ID.fullmatch(text)
        else [text]
    )
    for iri in filter(None, map(view.iris.from_ref, refs)):
        yield from view.subjects(KGS.forgot, iri)


def _commit_row(view: View, commit: Commit, topic: _Topic, most: int) -> CommitRow:
    edited = _edited(view, commit, topic)
    changes, rows = Changes(view, commit), _imports(view, commit, topic)
    for iri, scopes in edited[:most]:
        row = changes.of(iri, scopes)
        if row and (iri not in topic.merged_into or row.other == topic.merged_into[iri]):
            rows.append(row)
    more = Counter(type_of(view, iri) if scopes else "term" for iri, scopes in edited[most:])
    return CommitRow(
        ref=view.iris.ref(view.iris.record("commits", commit.number)),
        time=commit.time,
        actor=commit.actor,
        operation=commit.operation,
        changes=rows,
        more=dict(more) or None,
    )


def _edited(view: View, commit: Commit, topic: _Topic) -> list[tuple[NamedNode, ScopeSet]]:
    ranked = []
    for iri, scopes in view.log.edited(commit.number - 1, commit.number, _narrowing(topic)):
        collection = view.iris.collection(iri)
        if collection in _NOT_TOLD or (topic.records is not None and iri not in topic.records):
            continue
        # A term in a records graph only marks a predicate as used.
        if collection or scopes == STORE_WIDE or not view.describe(iri, scopes).terms(KGS.key):
            rank = _TOLD_FIRST.index(collection) if collection in _TOLD_FIRST else len(_TOLD_FIRST)
            ranked.append((rank, iri.value, sorted(scopes), iri, scopes))
    return [(iri, scopes) for *_, iri, scopes in sorted(ranked)]


def _narrowing(topic: _Topic) -> set[NamedNode] | None:
    """A hub has more records than most commits, and it is then cheaper to read the commit."""
    return topic.records if topic.records and len(topic.records) <= limits.PAGE_ITEMS else None


def _imports(view: View, commit: Commit, topic: _Topic) -> list[ChangeRow]:
    return [
        ChangeRow(
            action="written",
            type="graph",
            ref=graph.name.value,
            text=f"{added:,} triples added, {removed:,} removed",
            scope=view.caller.label(graph.scopes),
            added=added,
            removed=removed,
        )
        for graph, (added, removed) in view.log.imported(commit.number, topic.records).items()
    ]
