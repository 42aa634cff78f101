"""The inferences that replies show beside an entity's facts."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from kg.memory.derivations import Derivation, Deriver
from kg.memory.paging import Pattern
from kg.memory.rows import End, end_row
from kg.model import limits
from kg.model.values import from_literal
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Reply, ScopeLabel, unless_empty
from kg.storage.view import View


class InferredRow(Reply):
    subject: End
    predicate: str
    object: End | None = unless_empty()
    value: Any = unless_empty()
    rule: str
    scope: ScopeLabel


def inferred_fields(view: View, pattern: Pattern, limit: int) -> dict[str, Any]:
    """`inferred` and `more_inferred`. With inactive facts there are none: they never held together."""
    node = pattern.subject or pattern.entity or pattern.object
    if not isinstance(node, NamedNode) or view.clocks.include_inactive:
        return {}
    deriver = Deriver(view)
    if deriver.only_renames and not pattern.predicate:
        return {}
    found = list(islice(_worth_showing(deriver, node, pattern), limit + 1))
    rows = [_row(view, one, deriver.proof(one).rule) for one in found[:limit]]
    return {"inferred": rows or None, "more_inferred": len(found) > limit or None}


def _worth_showing(deriver: Deriver, node: NamedNode, pattern: Pattern) -> Iterator[Derivation]:
    """A fact in other words is shown only to someone who asks in those words."""
    seen: set[Triple] = set()
    for one in islice(deriver.links(node, pattern.predicate), limits.PATH_LINKS):
        subject, end = one.triple.subject, one.triple.object
        if (
            isinstance(subject, NamedNode)
            and isinstance(end, NamedNode | Literal)
            and subject != end
            and pattern.subject in (None, subject)
            and pattern.object in (None, end)
            and pattern.entity in (None, subject, end)
            and (pattern.predicate or not one.only_renames)
            and one.triple not in seen
        ):
            seen.add(one.triple)
            if not any(deriver.stated(subject, one.triple.predicate, end)):
                yield one


def _row(view: View, derivation: Derivation, rule: str) -> InferredRow:
    triple, scopes = derivation.triple, derivation.scopes
    subject, end = triple.subject, triple.object
    assert isinstance(subject, NamedNode)
    return InferredRow(
        subject=end_row(view, subject, scopes),
        predicate=vocabulary_of(view).name(triple.predicate),
        object=end_row(view, end, scopes) if isinstance(end, NamedNode) else None,
        value=from_literal(end) if isinstance(end, Literal) else None,
        rule=rule,
        scope=view.caller.label(scopes),
    )
