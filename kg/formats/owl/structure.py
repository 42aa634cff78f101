"""An ontology as the OWL 2 Structural Specification has it, with the functional syntax's names."""

import re
from dataclasses import dataclass, field
from urllib.parse import urljoin

from pyoxigraph import BlankNode, Literal, NamedNode

from kg.model.errors import quoted
from kg.model.terms import OWL, RDF, RDFS, XSD, Namespace

SWRL = Namespace("http://www.w3.org/2003/11/swrl#")
SWRLB = Namespace("http://www.w3.org/2003/11/swrlb#")
_PREDECLARED = {"owl": OWL.iri, "rdf": RDF.iri, "rdfs": RDFS.iri, "xsd": XSD.iri, "swrlb": SWRLB.iri}
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:")

GROUP = ""
"""The name of bare parentheses, as in `HasKey(:A (:p) (:d))`."""


@dataclass(slots=True)
class Construct:
    """Such as `SubClassOf(:A :B)`. Its annotations are among its parts."""

    name: str
    parts: list["Part"]
    line: int


Part = Construct | NamedNode | BlankNode | Literal | int


@dataclass
class Document:
    """Its methods raise `ValueError`, to which a parser adds the position."""

    base: str | None
    iri: NamedNode | None = None
    version: NamedNode | None = None
    prefixes: dict[str, str] = field(default_factory=dict)
    content: list[Construct] = field(default_factory=list)
    """Imports, annotations and axioms."""
    _anonymous: dict[str, BlankNode] = field(default_factory=dict)

    def full_iri(self, text: str) -> NamedNode:
        if not _SCHEME.match(text):
            if self.base is None:
                raise ValueError(f"{quoted(text)} is a relative IRI, and no base was given")
            # urljoin knows nothing of urn: and the like.
            is_fragment = text[:1] in ("#", "")
            text = self.base.partition("#")[0] + text if is_fragment else urljoin(self.base, text)
        try:
            return NamedNode(text)
        except ValueError as error:
            raise ValueError(f"{quoted(text)} is not an IRI ({error})") from None

    def abbreviated_iri(self, text: str) -> NamedNode:
        prefix, local = text.split(":", 1) if ":" in text else ("", text)
        namespace = self.prefixes.get(prefix, _PREDECLARED.get(prefix))
        if namespace is None and not prefix and self.iri:
            namespace = self.iri.value if self.iri.value.endswith(("#", "/")) else self.iri.value + "#"
        if namespace is None:
            raise ValueError(f"the prefix of {quoted(text)} is not declared")
        return self.full_iri(namespace + local)

    def anonymous(self, label: str) -> BlankNode:
        return self._anonymous.setdefault(label.removeprefix("_:"), BlankNode())


def literal(text: str, language: str | None, datatype: NamedNode | None) -> Literal:
    if datatype == RDF.PlainLiteral and not language and "@" in text:
        body, _, tag = text.rpartition("@")
        if re.fullmatch(r"(?:[A-Za-z]{1,8}(?:-\w{1,8})*)?", tag):
            text, language = body, tag
    if language:
        return Literal(text, language=language)
    return Literal(text, datatype=None if datatype in (RDF.PlainLiteral, RDF.langString) else datatype)
