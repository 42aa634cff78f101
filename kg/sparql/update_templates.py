"""The quads between the braces of INSERT and DELETE. This runs in a worker.

Oxigraph reads them as CONSTRUCT templates, which unlike its store leave literals as they were written.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from urllib.parse import quote, unquote
from uuid import uuid4

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, QueryTriples, Store, Triple, Variable

from kg.model.errors import invalid, quoted
from kg.model.terms import KGS, Term
from kg.sparql.graph_names import USE_AN_OPERATION, refuse_own_graph
from kg.sparql.lexer import Token
from kg.sparql.outline import read_query
from kg.sparql.update_text import Operation

Template = list[tuple[Term | Variable, ...]]
"""Subject, predicate, object and graph."""

# IRIs stand in for what CONSTRUCT would drop or rename. No text can guess them.
_STAND_IN = f"urn:uuid:{uuid4()}#"


def read_template(operation: Operation, block: list[Token], default: NamedNode) -> Template:
    template: Template = []
    for name, part in _parts(operation, block):
        graph = default if name is None else _graph(operation, name)
        query = f"CONSTRUCT {{ {_with_stand_ins(part)} }} {{}}"
        prefixes, base = operation.prologue.prefixes, operation.prologue.base
        try:
            triples = Store().query(
                read_query(query, prefixes, None, base).text, prefixes=prefixes, base_iri=base
            )
        except SyntaxError:
            raise operation.unreadable() from None
        assert isinstance(triples, QueryTriples)
        template += [(*map(_restored, triple), graph) for triple in triples]
    return template


def _parts(operation: Operation, block: list[Token]) -> Iterator[tuple[Token | None, list[Token]]]:
    """Runs of triples, each with the name of its graph."""
    part: list[Token] = []
    name = None
    for token in block[1:-1]:
        if token.text == "{":
            if token.depth > 1 or len(part) < 2 or not part[-2].keyword.endswith("GRAPH"):
                raise _not_rdf_1_1("{| |}") if "{|" in operation.text else operation.unreadable()
            *part, keyword, name = part
            # In `1.GRAPH`, the lexer sees one word.
            yield None, [*part, keyword._replace(text=keyword.text[: -len("GRAPH")])] if part else []
            part = []
        elif token.text == "}":
            yield name, part
            part = []
        elif part or token.text != ".":
            part.append(token)
    yield None, part


def _graph(operation: Operation, name: Token) -> NamedNode | Variable:
    if name.kind == "variable":
        return Variable(name.text[1:])
    graph = operation.prologue.iri(name)
    refuse_own_graph(graph)
    return graph


def _with_stand_ins(part: list[Token]) -> str:
    pieces = [_stand_in(token) for token in part[:1]]
    for before, token in pairwise(part):
        pieces += (" " if token.start > before.start + len(before.text) else "", _stand_in(token))
    return "".join(pieces)


def _stand_in(token: Token) -> str:
    if token.kind == "variable":
        return f"<{_STAND_IN}v{quote(token.text[1:])}>"
    if token.text.startswith("_:"):
        label = token.text.rstrip(".")
        return f"<{_STAND_IN}b{label[2:].encode().hex()}>{token.text[len(label) :]}"
    return token.text


def _restored(term: Term) -> Term | Variable:
    if isinstance(term, NamedNode) and term.value.startswith(_STAND_IN):
        name = term.value.removeprefix(_STAND_IN)
        return Variable(unquote(name[1:])) if name[0] == "v" else BlankNode(name)
    return term


def filled(template: Template, value_of: Callable[[Variable], Term | None]) -> Iterator[Quad]:
    """Its blank nodes are new each time. A quad with an unbound or misplaced term is left out."""
    fresh: defaultdict[BlankNode, BlankNode] = defaultdict(BlankNode)
    for pattern in template:
        subject, predicate, end, graph = (
            value_of(term)
            if isinstance(term, Variable)
            else fresh[term]
            if isinstance(term, BlankNode)
            else term
            for term in pattern
        )
        if (
            isinstance(subject, NamedNode | BlankNode)
            and isinstance(predicate, NamedNode)
            and end is not None
            and isinstance(graph, NamedNode)
        ):
            _refuse_unwritable((subject, predicate, end))
            yield Quad(subject, predicate, end, graph)


def _refuse_unwritable(terms: Iterable[Term]) -> None:
    for term in terms:
        if isinstance(term, NamedNode):
            if term.value.startswith(KGS.iri):
                raise invalid(f"{term} is one of kg's own terms, which no update changes. {USE_AN_OPERATION}")
        elif isinstance(term, Triple) or (isinstance(term, Literal) and term.direction):
            raise _not_rdf_1_1(term)


def _not_rdf_1_1(term: object) -> Exception:
    return invalid(
        f"{quoted(term)} is RDF 1.2, which the store does not hold. Use RDF 1.1 terms and reification."
    )
