"""What the endpoint says about itself, in the SPARQL 1.1 Service Description vocabulary."""

from collections.abc import Sequence

from pyoxigraph import BlankNode, NamedNode, Quad

from kg.model.refs import parse_iri
from kg.model.terms import RDF, Namespace
from kg.operations.arguments import Read
from kg.operations.call import Call
from kg.sparql.formats import GRAPH_FORMATS, TABLE_FORMATS
from kg.sparql.graph_store import graph_document
from kg.sparql.running import Document

SD = Namespace("http://www.w3.org/ns/sparql-service-description#")


def describe_service(call: Call, request: Read, endpoint: str, media_types: Sequence[str]) -> Document:
    """It lists the user graphs that the caller may read. A client that takes no RDF gets Turtle."""
    service, dataset, default = BlankNode("service"), BlankNode("dataset"), BlankNode("default")
    formats = [one.iri for one in TABLE_FORMATS.values()] + [one.iri for one in GRAPH_FORMATS.values()]
    quads = {
        Quad(service, RDF.type, SD.Service),
        Quad(service, SD.endpoint, parse_iri(endpoint)),
        *(
            Quad(service, SD.supportedLanguage, language)
            for language in (SD.SPARQL11Query, SD.SPARQL11Update)
        ),
        *(Quad(service, SD.resultFormat, NamedNode(format)) for format in formats),
        *(Quad(service, SD.feature, feature) for feature in (SD.UnionDefaultGraph, SD.EmptyGraphs)),
        Quad(service, SD.defaultEntailmentRegime, NamedNode("http://www.w3.org/ns/entailment/Simple")),
        Quad(service, SD.defaultDataset, dataset),
        Quad(dataset, RDF.type, SD.Dataset),
        Quad(dataset, SD.defaultGraph, default),
        Quad(default, RDF.type, SD.Graph),
    }
    with call.reading(request) as view:
        names = dict.fromkeys(graph.name for graph in view.user_graphs)
    for number, name in enumerate(names):
        graph = BlankNode(f"graph{number}")
        quads |= {
            Quad(dataset, SD.namedGraph, graph),
            Quad(graph, RDF.type, SD.NamedGraph),
            Quad(graph, SD.name, name),
        }
    media_type = next(one for one in (*media_types, "text/turtle") if one in GRAPH_FORMATS)
    return graph_document(call, quads, media_type)
