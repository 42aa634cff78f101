"""The file formats, and their names."""

from enum import StrEnum

from kg.model.errors import KgError, invalid, quoted


class Syntax(StrEnum):
    TURTLE = "turtle"
    N_TRIPLES = "ntriples"
    N_QUADS = "nquads"
    TRIG = "trig"
    RDF_XML = "rdfxml"
    JSON_LD = "jsonld"
    OWL_XML = "owlxml"
    FUNCTIONAL = "functional"
    MANCHESTER = "manchester"

    @property
    def media_type(self) -> str:
        return _OTHER_NAMES[self][0]


_OTHER_NAMES = {
    Syntax.TURTLE: ("text/turtle", "ttl", "n3", "application/x-turtle", "text/n3"),
    Syntax.N_TRIPLES: ("application/n-triples", "nt"),
    Syntax.N_QUADS: ("application/n-quads", "nq"),
    Syntax.TRIG: ("application/trig",),
    Syntax.RDF_XML: ("application/rdf+xml", "rdf", "xml", "owl", "rdfs", "application/xml", "text/xml"),
    Syntax.JSON_LD: ("application/ld+json", "json", "application/json"),
    Syntax.OWL_XML: ("application/owl+xml", "owx"),
    Syntax.FUNCTIONAL: ("text/owl-functional", "ofn"),
    Syntax.MANCHESTER: ("text/owl-manchester", "omn"),
}


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.partition(";")[0].lower()))


_BY_NAME = {_key(name): syntax for syntax, names in _OTHER_NAMES.items() for name in (syntax, *names)}


def find_syntax(name: str) -> Syntax | None:
    """By name, file extension or media type, in any spelling."""
    return _BY_NAME.get(_key(name))


def syntax_named(name: str) -> Syntax:
    if syntax := find_syntax(name):
        return syntax
    raise invalid(f"There is no format {quoted(name)}. Use one of {', '.join(Syntax)}.")


def malformed(cause: str, line: int, column: int | None = None, advice: str = "Correct the file") -> KgError:
    if "No scheme found" in cause:
        advice = "Give a base for its relative IRIs"
    place = {"line": line} if column is None else {"line": line, "column": column}
    where = ", ".join(f"{name} {number}" for name, number in place.items())
    return invalid(
        f"The file is malformed at {where}: {cause[:300].rstrip('.')}. {advice}; nothing was loaded.", **place
    )
