"""Turns an update's text into steps, and the patterns that are still to be matched. This runs in a worker."""

from dataclasses import dataclass, field
from typing import Literal

from pyoxigraph import NamedNode

from kg.model.errors import forbidden, invalid
from kg.sparql.graph_names import refuse_own_graph
from kg.sparql.lexer import Token
from kg.sparql.outline import GraphChoice, Query, read_query
from kg.sparql.syntax import service_refused
from kg.sparql.update_steps import Clear, Create, Edit, Step, Transfer
from kg.sparql.update_templates import Template, filled, read_template
from kg.sparql.update_text import Operation, Prologue, operations

_LOAD = "kg fetches nothing. Send the file's content to import_rdf or to /store instead."


@dataclass(frozen=True)
class Modify:
    delete: Template
    insert: Template
    where: Query
    within: NamedNode | None
    """The graph of WITH, which replaces the default graph and leaves the named ones."""


@dataclass
class Plan:
    steps: list[Step | Modify] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_update(text: str, prologue: Prologue, default: NamedNode, using: GraphChoice | None) -> Plan:
    """`default` is the graph meant where none is named. `using` is the protocol's choice of graphs."""
    reader = _Reader(default, using)
    # All are checked first, so that a syntax error is reported before any refusal.
    for operation in list(operations(text.removeprefix("\ufeff"), prologue)):
        reader.read(operation)
    return reader.plan


class _Reader:
    def __init__(self, default: NamedNode, using: GraphChoice | None) -> None:
        self.plan = Plan()
        self._default, self._using = default, using
        self._labels: set[str] = set()

    def read(self, operation: Operation) -> None:
        verb = operation.take("LOAD", "CREATE", "CLEAR", "DROP", "ADD", "COPY", "MOVE")
        silent = bool(operation.take("SILENT"))
        steps = self.plan.steps
        if verb == "LOAD":
            if not silent:
                raise forbidden(f"LOAD is refused: {_LOAD}")
            self.plan.warnings.append(f"LOAD SILENT was skipped: {_LOAD}")
            return
        if verb == "CREATE":
            steps.append(Create(self._graph(operation), silent))
        elif verb in ("CLEAR", "DROP"):
            steps.append(Clear(self._graphs(operation), verb == "DROP", silent))
        elif verb:
            source = self._graph(operation)
            operation.take("TO")
            steps.append(Transfer(verb, source, self._graph(operation), silent))
        else:
            steps.append(self._insert_or_delete(operation))
        if operation.tokens:
            raise operation.unreadable()

    def _graph(self, operation: Operation) -> NamedNode:
        name = self._default if operation.take("DEFAULT", "GRAPH") == "DEFAULT" else operation.take_iri()
        refuse_own_graph(name)
        return name

    def _graphs(self, operation: Operation) -> NamedNode | Literal["NAMED", "ALL"]:
        return (
            "NAMED" if operation.take("NAMED") else "ALL" if operation.take("ALL") else self._graph(operation)
        )

    def _insert_or_delete(self, operation: Operation) -> Edit | Modify:
        within = self._graph(operation) if operation.take("WITH") else None
        templates: dict[str, Template] = {"DELETE": [], "INSERT": []}
        while verb := operation.take(*templates):
            form, block = operation.take("DATA", "WHERE"), operation.take_block()
            templates[verb] = read_template(operation, block, within or self._default)
            if form == "DATA":
                self._claim_labels(operation, block)
                return Edit.of(*(filled(template, lambda _: None) for template in templates.values()))
            if form == "WHERE":
                return Modify(templates[verb], [], _where(operation, block, self._using), None)
        graphs = _using_clauses(operation)
        if self._using and (graphs or within):
            raise invalid("The update has WITH or USING, and the request also names graphs to use. Keep one.")
        operation.take("WHERE")
        where = _where(operation, operation.take_block(), graphs or self._using)
        return Modify(templates["DELETE"], templates["INSERT"], where, None if graphs else within)

    def _claim_labels(self, operation: Operation, block: list[Token]) -> None:
        labels = {token.text.rstrip(".") for token in block if token.text.startswith("_:")}
        for label in sorted(labels & self._labels):
            raise operation.error(f"The blank node {label} is in an earlier INSERT DATA too. Join the two.")
        self._labels |= labels


def _using_clauses(operation: Operation) -> GraphChoice | None:
    default: dict[NamedNode, None] = {}
    named: dict[NamedNode, None] = {}
    while operation.take("USING"):
        clause = named if operation.take("NAMED") else default
        clause[operation.take_iri()] = None
    return GraphChoice(tuple(default), tuple(named)) if default or named else None


def _where(operation: Operation, block: list[Token], graphs: GraphChoice | None) -> Query:
    if refusal := service_refused(operation.text, block):
        raise refusal
    text = f"SELECT * {operation.text[block[0].start : block[-1].start + 1]}"
    return read_query(text, operation.prologue.prefixes, graphs, operation.prologue.base)
