"""Any record, whole. The records of lineage, which are short, are shown here too."""

from typing import Literal

from pyoxigraph import NamedNode

from kg.memory.entity_record import EntityRecord
from kg.memory.job_records import find_job, job_record
from kg.memory.lineage import commit_number
from kg.memory.records import READERS, Paging, Record, common_fields, record_type
from kg.memory.resolving import try_resolve_record, unknown
from kg.memory.rows import entity_row
from kg.model.terms import KGS, RDFS
from kg.operations.arguments import (
    Limit,
    Name,
    Prose,
    Read,
    TermName,
    Time,
    optional,
    rare,
    required,
)
from kg.operations.declaration import Effect, operation
from kg.storage.job_table import Job
from kg.storage.view import View


class Get(Read):
    ref: Name = required("A ref, an id, an IRI, a name, or self.")
    kind: TermName | None = optional("Picks among namesakes.")
    limit: Limit = rare("Facts in one page.", 50)
    cursor: Prose | None = optional("The last page's next_cursor.")


@operation(group="graph", effect=Effect.READ, listed=True, prepare=lambda call, get: find_job(call, get.ref))
def get(view: View, request: Get, job: Job | None = None) -> Record:
    """Read one record with its provenance. An entity comes with its current facts in both directions."""
    if job:
        return job_record(view, job)
    if (found := try_resolve_record(view, request.ref, request.kind)) is None:
        raise unknown(view, request.ref, request.kind)
    reader = READERS.get(view.iris.collection(found.iri) or "entities")
    if reader is None:
        raise unknown(view, request.ref)
    record = reader(view, found.iri, Paging(request.limit, request.cursor))
    if isinstance(record, EntityRecord):
        record.shadowed = [entity_row(view, document) for document in found.shadowed] or None
    return record


class SourceRecord(Record):
    type: Literal["source"] = "source"
    label: str
    verification: Literal["unverified"] = "unverified"
    connector: str | None
    stream: str | None
    external_id: str | None
    url: str | None
    content_hash: str | None
    fetched_at: Time | None


@record_type("sources")
def source_record(view: View, iri: NamedNode, paging: Paging) -> SourceRecord:
    source = view.descriptions(iri)[0]
    return SourceRecord(
        **common_fields(view, source),
        label=source.text(RDFS.label) or "",
        connector=source.text(KGS.connector),
        stream=source.text(KGS.stream),
        external_id=source.text(KGS.externalId),
        url=source.text(KGS.url),
        content_hash=source.text(KGS.contentHash),
        fetched_at=source.time(KGS.fetchedAt),
    )


class CommitRecord(Record):
    type: Literal["commit"] = "commit"
    actor: str
    operation: str
    time: Time


@record_type("commits")
def commit_record(view: View, iri: NamedNode, paging: Paging) -> CommitRecord:
    commit = view.commit(commit_number(iri))
    assert commit is not None
    fields = common_fields(view, view.descriptions(iri)[-1])
    return CommitRecord(**fields, actor=commit.actor, operation=commit.operation, time=commit.time)
