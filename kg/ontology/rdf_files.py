"""Reads an RDF file. This runs in a worker, since a hostile file can crash the parser."""

import codecs
import gzip
import hashlib
import io
import re
import zlib
from dataclasses import dataclass

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple, parse, serialize

from kg.model import limits
from kg.model.errors import invalid, quoted, too_large
from kg.model.terms import KGS, OWL, RDF, RDFS, Term

FORMATS = {
    RdfFormat.TURTLE: ("turtle", "ttl", "text/turtle"),
    RdfFormat.N_TRIPLES: ("ntriples", "n-triples", "nt", "application/n-triples"),
}
_DECLARING = {
    *(OWL.Ontology, OWL.Class, RDFS.Class, RDF.Property, OWL.ObjectProperty, OWL.DatatypeProperty),
    *(NamedNode(f"http://www.w3.org/ns/shacl#{shape}") for shape in ("NodeShape", "PropertyShape")),
}
_GZIP_MAGIC = b"\x1f\x8b"
_XML_OR_JSON = re.compile(r"\s*(<\?xml|<!DOCTYPE|<rdf:RDF\s|<Ontology\s|\{|\[\s*\{)")


@dataclass(frozen=True)
class RdfFile:
    triples: bytes
    """N-Triples: flat, and so safe for the owner to parse."""
    ontology: str | None
    imports: list[str]
    is_vocabulary: bool
    """It has an ontology header, or declares a class, a property or a shape."""


def read_rdf(content: bytes, format: str | None, base: str | None) -> RdfFile:
    text = _decoded(_unzipped(content))
    if _XML_OR_JSON.match(text):
        raise invalid(
            "This looks like XML or JSON. Import reads Turtle and N-Triples: save the file as Turtle."
        )
    try:
        quads = list(parse(text, _format(format), base_iri=base))
    except SyntaxError as error:
        cause = error.msg.partition(": ")[2] or error.msg
        advice = "Give a base for its relative IRIs" if "No scheme found" in cause else "Correct the file"
        raise invalid(
            f"The RDF is malformed at line {error.lineno}, column {error.offset}: {cause[:300]}. "
            f"{advice}; nothing was loaded.",
            line=error.lineno,
            column=error.offset,
        ) from None
    except MemoryError as error:
        raise too_large(f"One term in the file is too long to parse ({error}). Shorten it.") from None
    triples = _flat(quads)
    if (
        b"_:" in triples
        or b"<<(" in triples
        or KGS.iri.encode() in triples
        or re.search(rb'"@[\w-]+--', triples)
    ):
        # Blank nodes are named after the triples and their order, so loading a file twice adds nothing.
        digest = hashlib.sha256(_flat(_checked_and_relabelled(quads, "b"))).hexdigest()[:20]
        triples = _flat(_checked_and_relabelled(quads, f"b{digest}n"))
    headers = [quad.subject for quad in quads if quad.predicate == RDF.type and quad.object == OWL.Ontology]
    imports = [quad.object for quad in quads if quad.predicate == OWL.imports] if headers else []
    return RdfFile(
        triples,
        next((header.value for header in headers if isinstance(header, NamedNode)), None),
        sorted({one.value for one in imports if isinstance(one, NamedNode)}),
        any(quad.predicate == RDF.type and quad.object in _DECLARING for quad in quads),
    )


def _format(name: str | None) -> RdfFormat:
    if name is None:
        return RdfFormat.TURTLE  # N-Triples is a subset of it.
    for format, spellings in FORMATS.items():
        if name.lower().removeprefix(".") in spellings:
            return format
    raise invalid(f"The format {quoted(name)} cannot be imported. Use turtle or ntriples.")


def _unzipped(content: bytes) -> bytes:
    if not content.startswith(_GZIP_MAGIC):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.IMPORT_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise invalid(f"The gzip data is damaged or cut off ({error}). Fetch the file again.") from None
    if len(content) > limits.IMPORT_BYTES:
        raise too_large(f"The file unzips to more than {limits.IMPORT_BYTES // limits.MIB} MiB. Split it.")
    return content


def _decoded(content: bytes) -> str:
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise invalid(
            f"Line {line} is not UTF-8, as Turtle must be. Save the file as UTF-8.", line=line
        ) from None


def _flat(triples: list[Quad] | list[Triple]) -> bytes:
    return serialize(triples, format=RdfFormat.N_TRIPLES) or b""


def _checked_and_relabelled(quads: list[Quad], prefix: str) -> list[Triple]:
    labels: dict[BlankNode, BlankNode] = {}

    def checked(term: Term) -> Term:
        if isinstance(term, BlankNode):
            return labels.setdefault(term, BlankNode(f"{prefix}{len(labels)}"))
        if isinstance(term, Triple) or (isinstance(term, Literal) and term.direction):
            raise invalid(
                f"{quoted(term)} is RDF 1.2, which the store does not hold. "
                "Use RDF 1.1 terms and reification."
            )
        if isinstance(term, NamedNode) and term.value.startswith(KGS.iri):
            raise invalid(
                f"{term} is one of kg's own terms, which only its operations write. Use remember for facts."
            )
        return term

    return [Triple(*map(checked, quad.triple)) for quad in quads]  # type: ignore[arg-type]
