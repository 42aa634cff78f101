"""From the text of a rendered folder to its graphs and its records, each checked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse

from kg.formats.decoding import with_plain_newlines
from kg.formats.parsing import parse_text
from kg.formats.syntaxes import Syntax
from kg.memory.writer import blaming
from kg.model import limits
from kg.model.errors import KgError, invalid, quoted
from kg.model.refs import BARE_ID, Iris
from kg.model.renders import COLLECTIONS, FORMAT, GRAPHS, ONTOLOGIES, ONTOLOGY
from kg.model.terms import KGS, PROV, RDF, RDFS, Term
from kg.model.timeline import Interval
from kg.model.values import from_literal, time_of, to_literal
from kg.rendering import fields
from kg.rendering.portable import changed, rebased
from kg.storage.description import Description
from kg.storage.periods import ASSERTED, PROPOSED

_CONFLICT = re.compile(r"^(?:<{7}|={7}|>{7})(?: |$)", re.MULTILINE)


@dataclass(frozen=True)
class Parsed:
    base: str
    triples: dict[str, bytes]
    """Each file as N-Triples: flat, and so safe for the owner to parse."""


def parse_files(files: Mapping[str, str]) -> Parsed:
    """This runs in a worker, since a hostile file can crash a parser."""
    base, triples = "", {}
    for path, given in sorted(files.items()):
        text = with_plain_newlines(given.removeprefix("\ufeff"))
        with blaming(path):
            if not text.strip():
                raise invalid("It is empty, which a rendered file never is. Restore it, or render again.")
            if marker := _CONFLICT.search(text):
                line = text.count("\n", 0, marker.start()) + 1
                raise invalid(
                    f"Line {line} is a git conflict marker. Resolve the merge, or import each side by itself "
                    "and render again."
                )
            parsed = parse_text(text, Syntax.TURTLE, None, [])
            if b"<<(" in parsed.quads:
                _refuse_nested_triples(parsed.quads)
        triples[path] = parsed.quads
        base = parsed.prefixes.get("kg", "").removesuffix("term#") if path == ONTOLOGY else base
    if not base:
        raise invalid(f"{ONTOLOGY} is missing, or lacks the prefix kg. Render the folder again.")
    return Parsed(base, triples)


def _refuse_nested_triples(triples: bytes) -> None:
    if any(isinstance(quad.object, Triple) for quad in _quads(triples)):
        raise invalid("It is RDF 1.2, which the store does not hold. Render the folder again.")


def _quads(triples: bytes) -> Iterator[Quad]:
    return parse(triples, RdfFormat.N_QUADS, lenient=True)


class Contents:
    """Under the base of the store that imports it."""

    def __init__(self, parsed: Parsed, iris: Iris) -> None:
        self._base, self._iris = parsed.base, iris
        files = {
            path: [Quad(*map(self._rebased, quad.triple)) for quad in _quads(triples)]  # type: ignore[arg-type]
            for path, triples in parsed.triples.items()
        }
        ontology = files.pop(ONTOLOGY)
        if Quad(KGS.render, KGS.renderFormat, to_literal(FORMAT)) not in ontology:
            raise invalid(
                f"{ONTOLOGY} does not say that it is of format {FORMAT}. Import it with a newer kg."
            )
        self.vocabulary = [quad for quad in ontology if quad.subject != KGS.render]
        self.graphs = {path: files.pop(path) for path in list(files) if path.startswith((GRAPHS, ONTOLOGIES))}
        records: dict[NamedNode, Description] = {}
        for path, quads in files.items():
            with blaming(path):
                for record in self._records(quads):
                    if not _says_the_same(records.setdefault(record.iri, record), record):
                        raise invalid(f"Another file has another {iris.ref(record.iri)}. Keep one of them.")
        self.records = sorted(records.values(), key=self._place)

    def _rebased(self, term: Term) -> Term:
        return rebased(term, self._base, self._iris.base) if isinstance(term, NamedNode) else term

    def _place(self, record: Description) -> tuple[int, str]:
        return COLLECTIONS.index(self._iris.collection(record.iri) or "entities"), record.iri.value

    def _records(self, quads: list[Quad]) -> Iterator[Description]:
        about: defaultdict[Term, list[Quad]] = defaultdict(list)
        for quad in dict.fromkeys(quads):
            about[quad.subject].append(quad)
        for subject, some in about.items():
            if not isinstance(subject, NamedNode) or not self._can_be_a_record(subject):
                raise invalid(f"{quoted(subject)} is not a record that kg renders. Remove it.")
            with blaming(self._iris.ref(subject)):
                yield self._checked(Description.of(subject, frozenset(), some))

    def _can_be_a_record(self, iri: NamedNode) -> bool:
        if collection := self._iris.collection(iri):
            id = iri.value.rpartition("/")[2]
            return collection in COLLECTIONS and id == id.upper() and BARE_ID.fullmatch(id) is not None
        return not iri.value.startswith((self._iris.base, KGS.iri))

    def _checked(self, record: Description) -> Description:
        sort = fields.sort_of(self._iris, record)
        for field in record.properties.keys() - {*fields.fields_of(sort), RDF.type}:
            raise invalid(f"{field} is not rendered for {sort}. Remove it.")
        for field in (one for one in (*fields.REQUIRED[sort], PROV.generatedAtTime) if not record.terms(one)):
            raise invalid(f"It lacks {field}. Restore the file, or render again.")
        for field in (one for one, terms in record.properties.items() if len(terms) > 1):
            if field not in fields.SEVERAL:
                raise invalid(f"It has several values of {field}, as a merge in git can leave. Keep one.")
        collection = self._iris.collection(record.iri)
        for iri in map(self._iris.from_ref, record.texts(KGS.renderedAs)):
            if not iri or self._iris.collection(iri) != collection or not self._can_be_a_record(iri):
                raise invalid(f"Its kgs:renderedAs is not a ref of the {sort}. Remove it.")
        record = changed(record, {RDF.type: []} if sort in fields.TYPES else {})
        values = {field: [_value(field, one) for one in terms] for field, terms in record.properties.items()}
        record = changed(replace(record, properties={}), values)
        until = record.time(KGS.statedUntil)
        if until and until <= record.required_time(KGS.statedFrom):
            raise invalid("Its kgs:statedUntil is not after its kgs:statedFrom. Correct one of them.")
        return changed(record, {RDF.type: [fields.TYPES[sort]]} if sort in fields.TYPES else {})


def _says_the_same(one: Description, other: Description) -> bool:
    return all(
        set(one.terms(field)) == set(other.terms(field)) for field in {*one.properties, *other.properties}
    )


def _value(field: NamedNode, term: Term) -> Term:
    try:
        if isinstance(term, NamedNode) and field in fields.NODES and not term.value.startswith(KGS.iri):
            return term
        if isinstance(term, Literal) and field in fields.TIMES:
            return to_literal(time_of(term))
        if isinstance(term, Literal) and not term.direction and _fits(field, from_literal(term)):
            return term
    except (ValueError, OverflowError, KgError):
        pass
    raise invalid(f"{quoted(term)} cannot be a value of {field}. Correct it, or render again.")


def _fits(field: NamedNode, value: object) -> bool:
    if field in fields.NODES:
        return field == RDF.object
    if field in fields.OBJECTS:
        return isinstance(value, dict)
    if field in fields.FLAGS:
        return value is True
    if field == KGS.confidence:
        return isinstance(value, int | float) and 0 <= value <= 1
    if not isinstance(value, str):
        return False
    if field in fields.INTERVALS:
        return not Interval.parse(value).is_empty
    if field == KGS.trust:
        return value in (ASSERTED, PROPOSED)
    if field in (RDFS.label, *fields.NAMES):
        return bool(value.strip()) and len(value) <= limits.PROSE_CHARACTERS
    return len(value) <= limits.TEXT_CHARACTERS
