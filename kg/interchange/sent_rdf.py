"""An RDF file as a caller sends it, and what it holds."""

from kg.formats.rdf_files import RdfFile, read_rdf
from kg.model.refs import parse_iri
from kg.operations.arguments import Answer, Name, optional
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.operations.sent_files import SentFile, read_file


class SentRdf(SentFile):
    format: Name | None = optional(
        "turtle, ntriples, nquads, trig, rdfxml, jsonld, owlxml, functional or manchester. "
        "Default: told from the content."
    )
    base: Name | None = optional("The IRI that relative ones are resolved against.")


class Inspected(Answer):
    ontology: str | None
    version: str | None
    imports: list[str]
    triples: int
    warnings: list[str]


def read_sent(call: Call, sent: SentRdf) -> RdfFile:
    base = parse_iri(sent.base).value if sent.base else None
    return read_file(call, sent, read_rdf, sent.format, base, True)


@operation(group="ontology", effect=Effect.READ, positional=["text"])
def inspect_rdf(call: Call, request: SentRdf) -> Inspected:
    """Check that a file parses, and give its ontology's IRI and imports. Nothing is loaded."""
    file = read_sent(call, request)
    return Inspected(
        ontology=file.outline.ontology,
        version=file.outline.version,
        imports=file.outline.imports,
        triples=sum(triples.count(b"\n") for triples in (file.triples, *file.named_graphs.values())),
        warnings=file.warnings,
    )
