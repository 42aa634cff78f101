"""RDF from outside, into a user graph."""

import base64
from typing import Self

from pydantic import model_validator
from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from kg.model.errors import invalid
from kg.model.refs import parse_iri
from kg.model.scopes import STORE_WIDE
from kg.ontology.rdf_files import RdfFile, read_rdf
from kg.operations.arguments import Name, Write, Written, optional
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage import graphs
from kg.storage.change import Change
from kg.storage.workers import Deadline


class ImportRdf(Write):
    text: str | None = optional("The RDF.")
    content_base64: str | None = optional("Instead of text: a file's bytes, gzipped or not.")
    format: Name | None = optional("turtle or ntriples. Default: told from the content.")
    graph: Name | None = optional(
        "The IRI of the user graph. Default: the ontology's own, else the scope's default graph."
    )
    base: Name | None = optional("The IRI that relative ones are resolved against.")

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.text is None) == (self.content_base64 is None):
            raise ValueError("Give the RDF as either text or content_base64.")
        return self


class Imported(Written):
    graph: str
    triples: int
    added: int
    removed: int


def _parse_in_worker(call: Call, request: ImportRdf) -> RdfFile:
    try:
        unwrapped = "".join((request.content_base64 or "").split())
        content = base64.b64decode(unwrapped, validate=True) or (request.text or "").encode()
    except ValueError as error:
        raise invalid(
            f"content_base64 is not base64 ({error}). Encode the file's bytes, or send text."
        ) from None
    base = parse_iri(request.base).value if request.base else None
    deadline = Deadline("file", "import_timeout", call.services.settings.import_timeout, call.abandoned)
    with call.services.workers.lease(deadline) as worker:
        return worker.run(deadline, read_rdf, content, request.format, base)


@operation(group="ontology", effect=Effect.WRITE, positional=["text"], prepare=_parse_in_worker)
def import_rdf(change: Change, request: ImportRdf, file: RdfFile) -> Imported:
    """Load Turtle or N-Triples into a user graph, for SPARQL.

    Data is added; the same ontology again replaces its graph.
    """
    if file.is_vocabulary and request.scope is None and change.caller.curator:
        change.write_to(STORE_WIDE)
    name = _graph_name(change, request.graph or file.ontology)
    graph = change.user_graph(name)
    triples = parse(file.triples, RdfFormat.N_TRIPLES, lenient=True)
    quads = dict.fromkeys(Quad(one.subject, one.predicate, one.object, graph.stored_as) for one in triples)
    edit = change.write_user_graph(graph, quads, replace=file.ontology == name.value)
    loaded = {graph.name.value for graph in change.view.user_graphs}
    for missing in (iri for iri in file.imports if iri not in loaded):
        change.warn(f"owl:imports {missing} is not loaded, and is never fetched. Import its file too.")
    if not quads:
        change.warn("The file holds no triples.")
    return Imported(graph=name.value, triples=len(quads), added=len(edit.added), removed=len(edit.removed))


def _graph_name(change: Change, asked: str | None) -> NamedNode:
    default = graphs.default_user_graph(change.scopes)
    name = default if asked is None or asked.upper() == "DEFAULT" else parse_iri(asked)
    if name != default and name.value.startswith(graphs.PREFIX):
        raise invalid(
            f"{name} is one of kg's own graphs. Name another; remember writes facts, and define_kind and "
            "define_predicate write the vocabulary."
        )
    return name
