"""Reads the W3C's SPARQL 1.1 test manifests."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pyoxigraph import RdfFormat, parse
from rdflib import RDF, Graph, Namespace, URIRef
from rdflib.resource import Resource

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
QT = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-query#")
UT = Namespace("http://www.w3.org/2009/sparql/tests/test-update#")
HT = Namespace("http://www.w3.org/2011/http#")
CNT = Namespace("http://www.w3.org/2011/content#")


@dataclass(frozen=True)
class Case:
    name: str
    """Its folder and its name in the manifest, as in `add/add01`."""
    kind: str
    entry: Resource

    @property
    def folder(self):
        return self.name.partition("/")[0]


def iri_of(node):
    return str(node.identifier if isinstance(node, Resource) else node)


def path_of(node):
    return Path(unquote(urlsplit(iri_of(node)).path))


def triples_in(node):
    """With their literals as written, which rdflib would not keep."""
    path = path_of(node)
    return list(parse(path=path, format=RdfFormat.from_extension(path.suffix[1:]), base_iri=iri_of(node)))


def members(resource, predicate):
    return [member for head in resource.objects(predicate) for member in head.items()]


def cases(manifest):
    graph = Graph().parse(manifest, format="turtle", publicID=manifest.resolve().as_uri())
    for root in map(graph.resource, graph.subjects(RDF.type, MF.Manifest)):
        for included in members(root, MF.include):
            yield from cases(path_of(included))
        for entry in members(root, MF.entries):
            kind = URIRef(iri_of(entry.value(RDF.type))).fragment
            yield Case(f"{manifest.parent.name}/{entry.identifier.fragment}", kind, entry)
