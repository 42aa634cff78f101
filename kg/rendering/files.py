"""The files of one scope. A record's file is fixed when it is made, so that branches seldom collide."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Quad

from kg.memory.facts import Fact
from kg.memory.merges import survivor
from kg.model.refs import derived_id, local_name
from kg.model.renders import COLLECTIONS, FORMAT, GRAPHS, INDEX, ONTOLOGIES, ONTOLOGY
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, OWL, PROV, RDF, RDFS
from kg.model.values import to_literal
from kg.rendering import pages
from kg.rendering.fields import fields_of, sort_of
from kg.rendering.portable import (
    changed,
    edited_at,
    links_of,
    portable,
    relinked,
    rendered_name,
    with_dependants,
)
from kg.rendering.turtle import Turtle
from kg.storage import graphs
from kg.storage.description import Description
from kg.storage.view import View

_WORTH_A_WARNING = ("originals", "sessions", "summaries", "reports")
_SLUG_CHARACTERS = 40


class Rendering:
    """`view` holds the scope set and the vocabulary, and nothing else."""

    def __init__(self, view: View, scopes: ScopeSet) -> None:
        self._view, self._scopes, self._turtle = view, scopes, Turtle(view.iris)
        self.left_out = Counter[str]()
        self.records = list(self._records())
        self._names = {one.iri: rendered_name(view, one) for one in self.records}

    def _records(self) -> Iterator[Description]:
        view, found = self._view, list[Description]()
        for iri in {iri for iri, _, scopes in view.every(PROV.wasGeneratedBy) if scopes == self._scopes}:
            record, collection = view.describe(iri, self._scopes), view.iris.collection(iri)
            if collection in COLLECTIONS or (collection is None and record.terms(KGS.nameKey)):
                edited = edited_at(view, record)
                found.append(
                    changed(portable(view, record), {KGS.editedAt: [to_literal(edited)] if edited else []})
                )
            elif collection in _WORTH_A_WARNING:
                self.left_out[collection] += 1
        outside = {iri for one in found for iri in links_of(one) if view.iris.collection(iri)}
        absent = dict.fromkeys(with_dependants(found, outside - {one.iri for one in found}))
        for record in found:
            if record.iri in absent:
                self.left_out["records that point at what is not rendered"] += 1
            else:
                yield relinked(record, absent)

    def files(self) -> dict[str, str]:
        return dict(sorted([*self._graph_files(), *self._record_files(), *self._pages()]))

    def _graph_files(self) -> Iterator[tuple[str, str]]:
        view, turtle = self._view, self._turtle
        version = Quad(KGS.render, KGS.renderFormat, to_literal(FORMAT))
        yield ONTOLOGY, turtle.file(ONTOLOGY, turtle.triples([version]) + turtle.triples(view.log.defined()))
        for graph in view.user_graphs:
            is_default = graphs.is_default_user_graph(graph.name)
            stem = "default" if is_default else self._stem(local_name(graph.name), graph.name)
            path = f"{GRAPHS if graph.scopes else ONTOLOGIES}/{stem}.ttl"
            head = turtle.triples([] if is_default else [Quad(KGS.render, KGS.intoGraph, graph.name)])
            yield path, turtle.file(path, head + turtle.triples(view.log.as_given(graph)))

    def _record_files(self) -> Iterator[tuple[str, str]]:
        """A fact stands in the file of its subject."""
        iris, blocks = self._view.iris, defaultdict[NamedNode, list[tuple[bool, str]]](list)
        for record in self.records:
            named = relinked(record, self._names)
            others = [Literal(ref) for ref in named.texts(KGS.renderedAs) if ref != iris.ref(named.iri)]
            text = self._turtle.record(
                changed(named, {KGS.renderedAs: others}), fields_of(sort_of(iris, record))
            )
            blocks[named.node(RDF.subject) or named.iri].append((bool(named.terms(RDF.subject)), text))
        for home, some in blocks.items():
            path = f"{iris.ref(home) if iris.collection(home) else f'entities/{derived_id(home.value)}'}.ttl"
            yield path, self._turtle.file(path, (text for _, text in sorted(some)))

    def _pages(self) -> Iterator[tuple[str, str]]:
        view, by_sort = self._view, defaultdict[str, list[Description]](list)
        for record in sorted(self.records, key=lambda one: self._names[one.iri].value):
            by_sort[sort_of(view.iris, record)].append(record)
        facts = defaultdict[NamedNode, list[Fact]](list)
        for fact in (Fact(view.describe(one.iri, one.scopes)) for one in by_sort["facts"]):
            facts[survivor(view, fact.subject, self._scopes)].append(fact)
        blocks = defaultdict[str, list[str]](list)
        blocks[INDEX] = pages.index_blocks(by_sort["insights"], by_sort["pins"])
        for record in (one for one in by_sort["entities"] if not one.terms(OWL.sameAs)):
            path = f"entities/{self._stem(record.text(RDFS.label) or '', record.iri)}.md"
            blocks[path] += pages.entity_blocks(view, record, facts[record.iri])
        for record in (one for one in by_sort["notes"] if not one.terms(KGS.withdrawn)):
            day = (record.time(KGS.observedAt) or record.required_time(PROV.generatedAtTime)).date()
            blocks[f"notes/{day}.md"] += pages.note_blocks(record)
        for record in (one for one in by_sort["documents"] if one.terms(KGS.text)):
            blocks[f"documents/{record.text(KGS.path)}"] = record.texts(KGS.text)
        return ((path, pages.page(path, some)) for path, some in blocks.items())

    def _stem(self, name: str, iri: NamedNode) -> str:
        """Safe on every file system, and different for namesakes."""
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        slug = "-".join(re.findall(r"[a-z0-9]+", plain))[:_SLUG_CHARACTERS].rstrip("-")
        return f"{slug}-{derived_id(self._turtle.as_written(iri).value)[-6:].lower()}".lstrip("-")
