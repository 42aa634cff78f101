"""Saying where something outside the store is. Nothing here is fetched or checked."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator

from kg.corrections.reach import Reach
from kg.memory import keys
from kg.memory.entities import Identifier, is_entity
from kg.memory.lineage import attach
from kg.memory.naming import add_aliases, create
from kg.memory.payloads import EntityDetails, IdentifierValue
from kg.model.errors import invalid
from kg.model.names import name_key
from kg.model.refs import derived_id
from kg.model.terms import KGS, RDF, RDFS
from kg.operations.arguments import Name, TermName, Time, Write, Written, optional, required
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change

# One letter before the colon is a Windows drive.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+:(?=\S)", re.IGNORECASE)


def _with_scheme(uri: str) -> str:
    if not (scheme := _SCHEME.match(uri)):
        raise ValueError(
            "It has no scheme. Write it like https://example.org/page or file:///srv/report.pdf."
        )
    return scheme[0].lower() + uri[scheme.end() :]


Uri = Annotated[Name, AfterValidator(_with_scheme)]


class Reference(Write):
    uri: Uri = required("With its scheme.")
    label: Name | None = optional("What to call it. Default: the URI.")


class Referenced(Written):
    ref: str
    uid: str
    uri: str
    created: bool


@operation(group="memory", effect=Effect.WRITE)
def reference(change: Change, request: Reference) -> Referenced:
    """Make an ExternalRef entity for a URI, by default in personal. Link to it with has_primary_source."""
    if not request.scope:
        change.write_to(frozenset({change.caller.personal}))
    view, scopes = change.view, change.scopes
    uid = derived_id("reference", request.uri, *sorted(scopes))
    iri = view.iris.record("entities", uid)
    if created := not is_entity(view.describe(iri, scopes)):
        create(change, request.label or request.uri, view.iris.term("ExternalRef"), EntityDetails(), iri)
        # Another scope's reference to the same URI is another entity, so this identifier is not unique.
        found_by = {KGS.identifier: str(Identifier("uri", request.uri)), KGS.nameKey: name_key(request.uri)}
        change.add(iri, found_by, scopes)
    add_aliases(change, iri, [request.label] if request.label else [], scopes)
    scope = change.caller.label(scopes)
    return Referenced(ref=view.iris.ref(iri), uid=uid, uri=request.uri, created=created, scope=scope)


class RecordSource(Write):
    ref: Name = required("The fact, note or entity that came from there.")
    connector: TermName = required("The system, such as slack or github.")
    stream: Name | None = optional("The channel, repository or the like.")
    external_id: IdentifierValue | None = optional("Its id there.")
    url: Uri | None = None
    content_hash: Name | None = None
    fetched_at: Time | None = None


class SourceRecorded(Written):
    ref: str
    record: str
    outcome: Literal["created", "unchanged"]
    verification: Literal["unverified"] = "unverified"


@operation(group="memory", effect=Effect.WRITE)
def record_source(change: Change, request: RecordSource) -> SourceRecorded:
    """Record where something came from. That is the caller's word, so it is marked unverified."""
    reach, view = Reach(change, request), change.view
    iri = reach.record(request.ref)
    if view.iris.collection(iri) in ("commits", "sources") or not view.descriptions(iri):
        raise invalid(f"{view.iris.ref(iri)} cannot have a source. Give a note, a fact or an entity.")
    given = {
        KGS.connector: request.connector,
        KGS.stream: request.stream,
        KGS.externalId: request.external_id,
        KGS.url: request.url,
        KGS.contentHash: request.content_hash,
        KGS.fetchedAt: request.fetched_at,
    }
    key = keys.key("recorded source", *given.values())
    label = request.url or "/".join(filter(None, (request.connector, request.stream, request.external_id)))
    scope_sets, sources = reach.scope_sets(iri), []
    for scopes in scope_sets:
        known = next(view.having(KGS.key, key, scopes), None)
        properties = {RDF.type: KGS.Source, RDFS.label: label, KGS.key: key, **given}
        sources.append(known.iri if known else change.create("sources", properties, scopes))
        attach(change, view.describe(iri, scopes), sources[-1])
    return SourceRecorded(
        ref=view.iris.ref(sources[0]),
        record=view.iris.ref(iri),
        outcome="created" if change.draft.delta else "unchanged",
        scope=change.caller.label(scope_sets[0]),
    )
