"""RDF and OWL from outside, into user graphs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field
from pyoxigraph import NamedNode, Quad

from kg.formats.rdf_files import RdfFile, quads_in
from kg.interchange.edited_export import Edits, apply_edits, is_export
from kg.interchange.sent_rdf import SentRdf, read_sent
from kg.memory.writer import blaming
from kg.model import limits
from kg.model.errors import invalid
from kg.model.refs import parse_iri
from kg.model.scopes import STORE_WIDE, ScopeSet
from kg.model.terms import OWL, RDF
from kg.ontology.imported_files import ontology_iris, record_file
from kg.operations.arguments import Name, Reply, Write, Written, optional, rare, required, unless_empty
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage import graphs
from kg.storage.change import Change
from kg.storage.graphs import UserGraph


class ImportedFile(SentRdf):
    iri: Name = required("The IRI by which it is imported.")


class ImportRdf(SentRdf, Write):
    graph: Name | None = optional(
        "The IRI of the user graph. Default: the ontology's own, else the scope's default graph."
    )
    replace: bool = optional("Also remove what the graph holds and the file does not.", False)
    imports: Annotated[list[ImportedFile], Field(max_length=limits.LIST_ITEMS)] | None = rare(
        "The files of its owl:imports. Those that are not loaded yet load in the same commit."
    )


class Loaded(Reply):
    graph: str
    triples: int
    added: int
    removed: int


class Imported(Loaded, Written):
    vocabulary: bool = False
    """True if it joined the vocabulary, which every user reads."""
    graphs: list[Loaded] | None = unless_empty()
    """Each graph, if there are several: a file's named graphs, and the ontologies that it imports."""
    edits: Edits | None = unless_empty()
    """For an edited export."""


@dataclass(frozen=True)
class _Source:
    sent: SentRdf
    file: RdfFile

    @property
    def replaces(self) -> bool:
        return isinstance(self.sent, ImportRdf) and self.sent.replace

    @property
    def iris(self) -> set[str]:
        outline, asked = self.file.outline, getattr(self.sent, "iri", None)
        return {iri for iri in (outline.ontology, outline.version, asked) if iri}


def _read_all(call: Call, request: ImportRdf) -> list[_Source]:
    sources = [_Source(request, read_sent(call, request))]
    for sent in request.imports or ():
        with blaming(sent.filename or sent.iri):
            sources.append(_Source(sent, read_sent(call, sent)))
    return sources


@operation(group="ontology", effect=Effect.WRITE, positional=["text"], prepare=_read_all)
def import_rdf(change: Change, request: ImportRdf, sources: list[_Source]) -> Imported:
    """Load RDF or OWL in any common syntax. A curator's ontology, given no scope, joins the vocabulary.

    Data is added; the same ontology again replaces its graph; an edited export applies just its edits.
    """
    main, own_scopes = sources[0], change.scopes
    file, is_edit = main.file, request.graph is None and is_export(change, main.file)
    joins = request.scope is None and bool(
        file.outline.declaring_graphs or _empties_an_ontology(change, main)
    )
    if joins and not change.caller.curator and not is_edit:
        joins = False
        change.warn("Only a curator's ontology joins the vocabulary, so this one is stored as your own data.")
    change.write_to(STORE_WIDE if joins else own_scopes)
    imported = [one for source in _needed(change, sources) for one in _load(change, source, None, own_scopes)]
    if is_edit:
        change.write_to(own_scopes)
        edits = apply_edits(change, file, request.filename)
        return Imported(
            graph=graphs.VOCABULARY.value,
            triples=file.triples.count(b"\n"),
            added=edits.added,
            removed=edits.removed,
            vocabulary=True,
            graphs=imported or None,
            edits=edits,
        )
    own = list(_load(change, main, request.graph, own_scopes))
    totals = {name: sum(one[name] for one in own) for name in ("triples", "added", "removed")}
    if not totals["triples"]:
        change.warn("The file holds no triples.")
    every = own + imported
    return Imported(graph=own[0].graph, **totals, vocabulary=joins, graphs=every if len(every) > 1 else None)


def _empties_an_ontology(change: Change, source: _Source) -> bool:
    ontologies = {graph.name.value for graph in change.view.user_graphs if graph.scopes == STORE_WIDE}
    is_empty = not (source.file.triples or source.file.named_graphs)
    return source.replaces and is_empty and getattr(source.sent, "graph", None) in ontologies


def _plain(iri: str) -> str:
    return iri.rstrip("#/")


def _needed(change: Change, sources: list[_Source]) -> list[_Source]:
    """The given files that the first one imports, directly or not, and that are not loaded."""
    view, main = change.view, sources[0]
    given = {_plain(iri): source for source in sources[1:] for iri in source.iris}
    # The vocabulary cannot lean on an ontology that only one scope holds.
    present = (graph for graph in view.user_graphs if change.scopes or not graph.scopes)
    known = {_plain(iri) for graph in present for iri in ontology_iris(view, graph)} | set(
        map(_plain, main.iris)
    )
    needed, waiting = [], list(main.file.outline.imports)
    for iri in waiting:
        if _plain(iri) in known:
            continue
        if source := given.get(_plain(iri)):
            if known.isdisjoint(map(_plain, source.iris)):
                needed.append(source)
                waiting += source.file.outline.imports
            known.update(map(_plain, source.iris))
        else:
            change.warn(f"owl:imports {iri} is not loaded, and is never fetched. Import its file too.")
    return needed


def _load(change: Change, source: _Source, asked: str | None, own_scopes: ScopeSet) -> Iterator[Loaded]:
    """A named graph that declares nothing is data, and stays in the caller's scope."""
    file, scopes = source.file, change.scopes
    for warning in file.warnings:
        change.warn(warning)
    if asked and file.named_graphs:
        change.warn("The file's named graphs keep their own names: graph names only its default graph.")
    parts = {_graph_name(change, name): triples for name, triples in file.named_graphs.items()}
    if file.triples or not parts:
        is_schema = None in file.outline.declaring_graphs
        change.write_to(scopes if is_schema or not parts else own_scopes)
        name = _graph_name(change, asked or (_own_name(change, source) if is_schema or not parts else None))
        yield _write(change, source, name, file.triples + parts.pop(name, b""))
    for name, triples in parts.items():
        change.write_to(scopes if name.value in file.outline.declaring_graphs else own_scopes)
        yield _write(change, source, name, triples)
    change.write_to(scopes)


def _own_name(change: Change, source: _Source) -> str | None:
    outline = source.file.outline
    namespace = outline.namespace if change.scopes == STORE_WIDE else None
    return outline.ontology or getattr(source.sent, "iri", None) or namespace


def _graph_name(change: Change, asked: str | None) -> NamedNode:
    default = graphs.default_user_graph(change.scopes)
    name = default if asked is None or asked.upper() == "DEFAULT" else parse_iri(asked)
    if name != default and name.value.startswith(graphs.PREFIX):
        raise invalid(
            f"{name} is one of kg's own graphs. Name another; remember writes facts, and define_kind and "
            "define_predicate write the vocabulary."
        )
    return name


def _write(change: Change, source: _Source, name: NamedNode, triples: bytes) -> Loaded:
    graph, ontology = change.user_graph(name), source.file.outline.ontology
    quads = dict.fromkeys(quads_in(triples, graph.stored_as))
    is_ontology = ontology is not None and _header(NamedNode(ontology), graph) in quads
    replaces = is_ontology and (name.value == ontology or _holds_only(change, graph, ontology))
    edit = change.write_user_graph(graph, quads, replace=replaces or source.replaces)
    if edit and not quads:
        change.drop_user_graph(graph)
    elif edit:
        iris = source.iris - {name.value} if is_ontology or not ontology else ()
        record_file(change, graph, source.sent.filename, source.file.prefixes, iris)
    return Loaded(graph=name.value, triples=len(quads), added=len(edit.added), removed=len(edit.removed))


def _header(ontology: NamedNode, graph: UserGraph) -> Quad:
    return Quad(ontology, RDF.type, OWL.Ontology, graph.stored_as)


def _holds_only(change: Change, graph: UserGraph, ontology: str | None) -> bool:
    """Whether the graph was made for this ontology. A default graph never was."""
    if graphs.is_default_user_graph(graph.name):
        return False
    held = change.before.log.as_given(graph)
    headers = {
        str(quad.subject) for quad in held if (quad.predicate, quad.object) == (RDF.type, OWL.Ontology)
    }
    return headers == {f"<{ontology}>"}
