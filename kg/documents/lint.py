"""What is amiss in the vault."""

from collections import defaultdict
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode

from kg.documents.claims import defined_predicate
from kg.documents.finding import IS_DOCUMENT, all_documents
from kg.documents.likeness import near_duplicates
from kg.documents.markdown import Link, Markdown
from kg.documents.noticing import notice_all
from kg.documents.paths import stem
from kg.documents.rows import DocumentName, document_name
from kg.documents.targets import Targets
from kg.memory.documents import Document, as_document
from kg.memory.facts import Fact
from kg.memory.lineage import origins
from kg.memory.standing import contradicts
from kg.memory.wording import name_of, sentence
from kg.model.errors import quoted
from kg.model.names import name_key
from kg.model.terms import KGS, RDF, RDFS, SKOS
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Answer, Limit, Read, Reply, optional, unless_empty
from kg.operations.declaration import Effect, operation
from kg.storage.view import View

_NAMESAKES_SHOWN = 20


class LintDocuments(Read):
    limit: Limit = optional("Findings of each sort. The rest are counted.", 500)


class DeadLink(DocumentName):
    target: str


class DanglingEdge(DeadLink):
    predicate: str
    fact: str | None = unless_empty()


class DocumentContradiction(Reply):
    reason: str
    documents: list[DocumentName]
    fact: str | None = unless_empty()


class NearDuplicate(Reply):
    documents: list[DocumentName]
    similarity: float


class NameCollision(Reply):
    name: str
    documents: list[DocumentName]
    entities: list[str]


class Lint(Answer):
    orphans: list[DocumentName]
    dead_links: list[DeadLink]
    contradictions: list[DocumentContradiction]
    dangling_edges: list[DanglingEdge]
    near_duplicates: list[NearDuplicate]
    name_collisions: list[NameCollision]
    counts: dict[str, int]


@operation(group="documents", effect=Effect.READ, prepare=notice_all)
def lint_documents(view: View, request: LintDocuments, _: None) -> Lint:
    """Find orphans, dead links, contradictions, dangling edges, near duplicates and name collisions."""
    survey = _Survey(view)
    findings: dict[str, list[Reply]] = {
        "orphans": list(survey.orphans()),
        "dead_links": list(survey.dead_links()),
        "contradictions": [*survey.marked_contradictions(), *survey.rival_values()],
        "dangling_edges": [*survey.typed_dead_links(), *survey.facts_about_the_deleted()],
        "near_duplicates": list(survey.near_duplicates()),
        "name_collisions": list(survey.name_collisions()),
    }
    counts = {"documents": len(survey.documents)} | {sort: len(found) for sort, found in findings.items()}
    shown = {sort: found[: request.limit] for sort, found in findings.items()}
    return Lint.model_validate({**shown, "counts": counts})


class _Survey:
    """Reads each document once."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.documents = sorted(all_documents(view), key=lambda one: (one.path, one.iri.value))
        self._prose: list[str] = []
        self._linked: set[NamedNode] = set()
        self._dead: list[tuple[Document, Link]] = []
        self._typed: list[tuple[Document, Link, object]] = []
        targets = {scopes: Targets(view, scopes) for scopes in view.scope_sets}
        for document in self.documents:
            markdown = Markdown(document.body(view))
            self._prose.append(markdown.prose)
            for link in markdown.links:
                target = targets[document.scopes].of(link, document.path)
                if (end := target.document or target.entity) is None:
                    self._dead.append((document, link))
                elif end.iri != document.iri:
                    self._linked |= {document.iri, end.iri}
                if link.predicate:
                    self._typed.append((document, link, end.iri if end else name_key(link.target)))

    def _names(self, documents: list[Document]) -> list[DocumentName]:
        distinct = list({one.iri: one for one in documents}.values())
        return [document_name(self._view, one) for one in distinct[:_NAMESAKES_SHOWN]]

    def orphans(self) -> Iterator[DocumentName]:
        return (document_name(self._view, one) for one in self.documents if one.iri not in self._linked)

    def dead_links(self) -> Iterator[DeadLink]:
        for document, link in {
            (one.iri, link.target.casefold()): (one, link) for one, link in self._dead
        }.values():
            yield DeadLink(**dict(document_name(self._view, document)), target=link.target)

    def typed_dead_links(self) -> Iterator[DanglingEdge]:
        for document, link in self._dead:
            if link.predicate:
                name = dict(document_name(self._view, document))
                yield DanglingEdge(**name, target=link.target, predicate=link.predicate)

    def facts_about_the_deleted(self) -> Iterator[DanglingEdge]:
        view = self._view
        for document in (one for one in map(Document, view.having(KGS.key, IS_DOCUMENT)) if one.is_deleted):
            for end, other in ((RDF.object, RDF.subject), (RDF.subject, RDF.object)):
                for fact in map(Fact, view.having(end, document.iri)):
                    if fact.period_in_force(view):
                        yield DanglingEdge(
                            **dict(document_name(view, document)),
                            target=name_of(view, fact.triples.node(other) or fact.object, fact.scopes),
                            predicate=vocabulary_of(view).name(fact.predicate),
                            fact=view.iris.ref(fact.iri),
                        )

    def marked_contradictions(self) -> Iterator[DocumentContradiction]:
        """A `contradicts` fact that a document states, or that joins documents or facts of theirs."""
        view = self._view
        for mark in map(Fact, view.having(RDF.predicate, contradicts(view))):
            ends = (end for end in (mark.subject, mark.object) if isinstance(end, NamedNode))
            records = [mark.triples, *(one for end in ends for one in view.descriptions(end))]
            around = (one for record in records for one in (record, *origins(view, record)))
            if (documents := list(filter(None, map(as_document, around)))) and mark.period_in_force(view):
                reason = ". ".join(filter(None, [sentence(view, mark), mark.description]))
                yield DocumentContradiction(
                    reason=reason, documents=self._names(documents), fact=view.iris.ref(mark.iri)
                )

    def rival_values(self) -> Iterator[DocumentContradiction]:
        """Documents of one title that give a single-valued predicate several values."""
        slots: defaultdict[tuple[str, str], dict[object, tuple[Document, Link]]] = defaultdict(dict)
        for document, link, end in self._typed:
            known = defined_predicate(self._view, link.predicate or "")
            if known and known.single_valued:
                slots[name_key(document.title), known.name][end] = document, link
        for (_, predicate), values in slots.items():
            if len(values) > 1:
                named = " and ".join(
                    quoted(link.target) for _, link in list(values.values())[:_NAMESAKES_SHOWN]
                )
                yield DocumentContradiction(
                    reason=f"{predicate} takes one value, and is given {named}.",
                    documents=self._names([document for document, _ in values.values()]),
                )

    def near_duplicates(self) -> Iterator[NearDuplicate]:
        for first, second, similarity in near_duplicates(self._prose):
            pair = [self.documents[first], self.documents[second]]
            yield NearDuplicate(documents=self._names(pair), similarity=round(similarity, 3))

    def name_collisions(self) -> Iterator[NameCollision]:
        """The entity that a document declares with `type` is meant to share its name."""
        view, called = self._view, defaultdict[str, list[tuple[str, Document]]](list)
        for one in self.documents:
            names = [*one.triples.texts(SKOS.altLabel), stem(one.path), *one.triples.texts(RDFS.label)]
            for key, name in {name_key(name): name for name in names}.items():
                called[key].append((name, one))
        for key, namesakes in called.items():
            documents = [document for _, document in namesakes]
            own = {iri for one in documents for iri in (one.iri, *one.triples.nodes(KGS.describes))}
            others = {one.iri for one in view.having(KGS.nameKey, Literal(key)) if not as_document(one)} - own
            if len(documents) > 1 or others:
                refs = sorted(map(view.iris.ref, others))[:_NAMESAKES_SHOWN]
                yield NameCollision(name=namesakes[0][0], documents=self._names(documents), entities=refs)
