"""Documents and their links as replies show them."""

from pyoxigraph import NamedNode

from kg.documents.linking import facts_of
from kg.documents.markdown import Markdown
from kg.documents.targets import Targets
from kg.memory.documents import Document, as_document
from kg.memory.facts import Fact
from kg.memory.lineage import origins, recorded_at
from kg.memory.merges import members
from kg.memory.rows import End, end_row
from kg.model.terms import RDF
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Reply, ScopeLabel, Time, unless_empty
from kg.storage.view import View


class DocumentName(Reply):
    ref: str
    path: str
    title: str


class DocumentRow(DocumentName):
    scope: ScopeLabel
    tags: list[str]
    pinned: bool
    trust: str
    revision: int
    updated_at: Time


class Backlink(DocumentName):
    predicates: list[str]


class DocumentLink(Reply):
    target: str
    """As it is written."""
    ref: str | None
    """Null while it leads nowhere."""
    path: str | None
    title: str | None
    other_targets: list[str] | None = unless_empty()
    """The other ways in which the document writes it."""
    predicates: list[str] | None = unless_empty()
    headings: list[str] | None = unless_empty()
    alias: str | None = unless_empty()
    embed: bool | None = unless_empty()


class DocumentEdge(Reply):
    ref: str
    subject: End
    predicate: str
    object: End


def document_name(view: View, document: Document) -> DocumentName:
    return DocumentName(ref=view.iris.ref(document.iri), path=document.path, title=document.title)


def document_row(view: View, document: Document) -> DocumentRow:
    revision = document.revision(view)
    return DocumentRow(
        **dict(document_name(view, document)),
        scope=view.caller.label(document.scopes),
        tags=document.tags,
        pinned=document.is_pinned,
        trust=document.trust,
        revision=revision.number,
        updated_at=recorded_at(view, revision.triples),
    )


def link_rows(view: View, document: Document, markdown: Markdown) -> list[DocumentLink]:
    """One for each document or entity that it links to, and for each name that leads nowhere."""
    targets, rows = Targets(view, document.scopes), dict[str, DocumentLink]()
    for link in markdown.links:
        target = targets.of(link, document.path)
        row = DocumentLink(target=link.target, ref=None, path=None, title=None)
        if target.document:
            row = DocumentLink(target=link.target, **dict(document_name(view, target.document)))
        elif target.entity:
            row.ref, row.title = view.iris.ref(target.entity.iri), target.entity.name
        row = rows.setdefault(row.ref or link.target.casefold(), row)
        if link.target != row.target:
            row.other_targets = _with(row.other_targets, link.target)
        row.predicates, row.headings = (
            _with(row.predicates, link.predicate),
            _with(row.headings, link.heading),
        )
        row.alias, row.embed = row.alias or link.alias, row.embed or link.is_embed or None
    return list(rows.values())


def _with(texts: list[str] | None, text: str | None) -> list[str] | None:
    return texts if text is None or text in (texts or ()) else [*(texts or ()), text]


def backlink_rows(view: View, iri: NamedNode) -> list[Backlink]:
    """The documents on which a fact that points at it rests."""
    rows, name = dict[NamedNode, Backlink](), vocabulary_of(view).name
    facts = (Fact(one) for member in members(view, iri) for one in view.having(RDF.object, member))
    for fact in (fact for fact in facts if fact.shown_periods(view)):
        for source in filter(None, map(as_document, origins(view, fact.triples))):
            row = rows.setdefault(source.iri, Backlink(**dict(document_name(view, source)), predicates=[]))
            row.predicates = sorted({*row.predicates, name(fact.predicate)})
    others = (row for source, row in rows.items() if source != iri)
    return sorted(others, key=lambda row: (row.path, row.ref))


def edge_rows(view: View, document: Document) -> list[DocumentEdge]:
    return [
        DocumentEdge(
            ref=view.iris.ref(fact.iri),
            subject=end_row(view, period.subject, fact.scopes),
            predicate=vocabulary_of(view).name(fact.predicate),
            object=end_row(view, period.object, fact.scopes),
        )
        for fact in sorted(facts_of(view, document), key=lambda fact: fact.iri.value)
        if (period := fact.period_in_force(view)) and isinstance(period.object, NamedNode)
    ]
