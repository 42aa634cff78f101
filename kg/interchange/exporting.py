"""A user graph as it was given, or the live vocabulary as OWL 2 DL."""

from typing import Self

from pydantic import Field, model_validator
from pyoxigraph import Quad

from kg.formats.syntaxes import Syntax
from kg.formats.writing import WITH_GRAPHS, writable_syntax, write_rdf
from kg.interchange.live import LiveOntology
from kg.interchange.stamp import EXPORT
from kg.model.errors import did_you_mean, not_found
from kg.model.names import near_names
from kg.model.refs import parse_iri
from kg.model.terms import KGS
from kg.ontology.imported_files import prefixes_of
from kg.operations.arguments import Answer, Name, Read, optional
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage import graphs
from kg.storage.graphs import UserGraph
from kg.storage.view import View

_NAMED = 5


class ExportRdf(Read):
    graph: Name | None = optional(
        "The IRI of a user graph. Default: your default graph; as trig or nquads, all user graphs."
    )
    ontology: bool = optional("Instead of a graph: the live vocabulary as OWL 2 DL, for Protégé.", False)
    individuals: bool = optional("The ontology with the entities, facts and imported data too.", False)
    format: Name = optional("turtle, rdfxml, jsonld, ntriples, nquads or trig.", "turtle")

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if self.graph and (self.ontology or self.individuals):
            raise ValueError("Give graph, or ontology and individuals, not both.")
        return self


class Exported(Answer):
    text: str
    format: str
    media_type: str
    triples: int
    warnings: list[str] = Field(default_factory=list)


@operation(group="ontology", effect=Effect.READ, positional=["graph"])
def export_rdf(call: Call, request: ExportRdf) -> Exported:
    """Write a user graph with its terms and prefixes as given, or the live vocabulary as OWL 2 DL.

    Importing an edited export of the vocabulary applies just the edits.
    """
    syntax, warnings = writable_syntax(request.format), list[str]()
    is_live = request.ontology or request.individuals
    quads, prefixes = _live(call, request, warnings) if is_live else _given(call, request, syntax, warnings)
    return Exported(
        text=write_rdf(quads, syntax, prefixes),
        format=syntax,
        media_type=syntax.media_type,
        triples=len(quads),
        warnings=warnings,
    )


Content = tuple[dict[Quad, None], dict[str, str]]


def _live(call: Call, request: ExportRdf, warnings: list[str]) -> Content:
    with call.reading(request) as view:
        live = LiveOntology(view, individuals=request.individuals)
        own = {name: iri for name, iri in view.iris.prefixes.items() if iri != KGS.iri}
        prefixes = prefixes_of(view, live.user_graphs) | own | {"": view.iris.terms, "kgx": EXPORT.iri}
    # The journal's past does not move, so it is read without holding up writes.
    quads = dict.fromkeys(Quad(*triple) for triple in live.fit().triples())
    if count := len(live.left_out) + live.tangled:
        examples = "; ".join(one.key[:200] for one in live.left_out[:_NAMED])
        warnings.append(
            f"{count} stored statements are outside OWL 2 DL and were left out. They stay in the store, and "
            f"exporting their graph gives them. The first: {examples or 'blank nodes that form a cycle'}"
        )
    return quads, prefixes


def _given(call: Call, request: ExportRdf, syntax: Syntax, warnings: list[str]) -> Content:
    with call.reading(request) as view:
        is_whole = request.graph is None and syntax in WITH_GRAPHS
        chosen = view.user_graphs if is_whole else _chosen(view, request, warnings)
        prefixes, log = prefixes_of(view, chosen), view.log
    quads = {
        Quad(quad.subject, quad.predicate, quad.object, name): None
        for graph in chosen
        for name in [
            graph.name if syntax in WITH_GRAPHS and not graphs.is_default_user_graph(graph.name) else None
        ]
        for quad in log.as_given(graph)
    }
    return quads, prefixes


def _chosen(view: View, request: ExportRdf, warnings: list[str]) -> list[UserGraph]:
    names = sorted({graph.name.value for graph in view.user_graphs})
    if request.graph and request.graph.upper() != "DEFAULT":
        name = parse_iri(request.graph)
        if name.value not in names and not graphs.is_default_user_graph(name):
            advice = did_you_mean(near_names(name.value, names)) or " describe_ontology lists them."
            raise not_found(f"There is no user graph {name}.{advice}")
        return [graph for graph in view.user_graphs if graph.name == name]
    own = graphs.default_user_graph(view.caller.write_scopes(None))
    chosen = [
        graph
        for graph in view.user_graphs
        if (graphs.is_default_user_graph(graph.name) if request.scopes else graph.name == own)
    ]
    others = [name for name in names if all(graph.name.value != name for graph in chosen)]
    if request.graph is None and (others or not chosen):
        listed = f" Set graph to one of {', '.join(others[:_NAMED])}, or format to trig for all of them."
        warnings.append(
            f"This is your default graph{'' if chosen else ', which is empty'}.{listed if others else ''} "
            "For the vocabulary set ontology, and for the remembered entities and facts individuals."
        )
    return chosen
