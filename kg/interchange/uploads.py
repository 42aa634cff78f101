"""A file as a caller sends it, and reading it in a worker."""

from typing import Self

from pydantic import model_validator

from kg.formats.decoding import uploaded_bytes
from kg.formats.rdf_files import RdfFile, read_rdf
from kg.model.refs import parse_iri
from kg.operations.arguments import Answer, Name, Request, optional
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage.workers import Deadline


class Upload(Request):
    text: str | None = optional("The RDF or OWL.")
    content_base64: str | None = optional("Instead of text: a file's bytes, gzipped or not.")
    format: Name | None = optional(
        "turtle, ntriples, nquads, trig, rdfxml, jsonld, owlxml, functional or manchester. "
        "Default: told from the content."
    )
    base: Name | None = optional("The IRI that relative ones are resolved against.")
    filename: Name | None = optional("The name that `why` gives as the source of its triples.")

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.text is None) == (self.content_base64 is None):
            raise ValueError("Give the RDF as either text or content_base64.")
        return self


class Inspected(Answer):
    ontology: str | None
    version: str | None
    imports: list[str]
    triples: int
    warnings: list[str]


def read_upload(call: Call, upload: Upload) -> RdfFile:
    content = uploaded_bytes(upload.text, upload.content_base64)
    base = parse_iri(upload.base).value if upload.base else None
    deadline = Deadline("file", "import_timeout", call.services.settings.import_timeout, call.abandoned)
    with call.services.workers.lease(deadline) as worker:
        return worker.run(deadline, read_rdf, content, upload.format, base, True)


@operation(group="ontology", effect=Effect.READ, positional=["text"])
def inspect_rdf(call: Call, request: Upload) -> Inspected:
    """Check that a file parses, and give its ontology's IRI and imports. Nothing is loaded."""
    file = read_upload(call, request)
    return Inspected(
        ontology=file.outline.ontology,
        version=file.outline.version,
        imports=file.outline.imports,
        triples=sum(triples.count(b"\n") for triples in (file.triples, *file.named_graphs.values())),
        warnings=file.warnings,
    )
