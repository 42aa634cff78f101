"""Checks a change against the shapes before it is committed.

Only new violations are refused, so data that a later definition made invalid blocks nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from pyoxigraph import NamedNode

from kg.model.errors import invalid
from kg.model.scopes import STORE_WIDE, ScopeSet
from kg.ontology.evidence import Evidence, Node, Statement, nodes_in
from kg.ontology.fallout import report_fallout
from kg.ontology.inspection import Inspector
from kg.ontology.problems import VIOLATION, Problem, demand_of
from kg.ontology.schema_checks import SchemaCheck
from kg.ontology.shapes import Rules, record_shapes, rules_of
from kg.ontology.touched import Touched, touched_by
from kg.storage.change import Change
from kg.storage.description import Description

_VIOLATIONS_SHOWN = 5
_VIOLATIONS_LISTED = 100
_NODES_LOOKED_UP = 200
Check = Callable[[Inspector], Iterable[Problem]]


def validate(change: Change, *, strict: bool) -> None:
    _check_records(change.draft.descriptions.values())
    if change.erasure:
        return  # No rule may keep someone from being forgotten.
    problems: list[Problem] = []
    rules = rules_of(change.view)
    for scopes, touched in touched_by(change, rules.watched).items():
        found = list(_NewProblems(change, rules, scopes, touched))
        if found and scopes == STORE_WIDE:
            found = _under_former_rules_too(change, touched, found)
        problems += found
    refused = list(dict.fromkeys(one.message for one in problems if strict and one.severity == VIOLATION))
    if refused:
        more = len(refused) - _VIOLATIONS_SHOWN
        raise invalid(
            " ".join(refused[:_VIOLATIONS_SHOWN])
            + (f" There are {more} more violations." if more > 0 else ""),
            violations=refused[:_VIOLATIONS_LISTED],
        )
    for problem in problems[:_VIOLATIONS_LISTED]:
        change.warn(problem.message)
    if change.draft.vocabulary:
        report_fallout(change)


def _under_former_rules_too(change: Change, touched: Touched, found: list[Problem]) -> list[Problem]:
    """An ontology is not refused for its own rules, nor for how it describes itself and its terms."""
    former = rules_of(change.before)
    evidence = Evidence(change.view, change.draft.user_edits)
    broken = set(_NewProblems(change, former, STORE_WIDE, touched))
    return [
        one
        for one in found
        if one in broken
        and isinstance(one.focus, NamedNode)
        and any(map(former.vocabulary.knows_class, evidence.types(one.focus)))
        and not evidence.describes_an_ontology(one.focus)
    ]


def _check_records(records: Iterable[Description]) -> None:
    """Each scope set is checked by itself, since two of them may describe one entity differently."""
    shapes = record_shapes()
    data: defaultdict[ScopeSet, list[Statement]] = defaultdict(list)
    for record in records:
        for predicate in record.properties.keys() & shapes.terms:
            data[record.scopes] += [(record.iri, predicate, term) for term in record.terms(predicate)]
    for statements in data.values():
        for broken in shapes.violations(statements):
            raise invalid(f"{broken.focus} is not a well-formed record: {broken.path} {demand_of(broken)}.")


class _NewProblems:
    """What a change breaks in one scope set."""

    def __init__(self, change: Change, rules: Rules, scopes: ScopeSet, touched: Touched) -> None:
        self._rules, self._touched = rules, touched
        self._after = Inspector(rules, Evidence(change.view, change.draft.user_edits, scopes))
        self._before = Inspector(rules, Evidence(change.before, None, scopes))

    def __iter__(self) -> Iterator[Problem]:
        touched, after = self._touched, self._after
        schemas = SchemaCheck(self._rules, after.evidence)
        yield from after.wrong_ends(touched.triples, are_facts=False)
        yield from after.wrong_ends(touched.facts, are_facts=True)
        yield from schemas.wrong_values([*touched.triples, *touched.facts])
        for fact in touched.with_attributes:
            yield from schemas.wrong_attributes(fact)
        yield from self._unless_old(lambda inspector: inspector.several_values(touched.triples))
        yield from self._unless_old(lambda inspector: inspector.clashing_kinds(touched.typed))
        yield from self._unless_old(self._of_retyped)
        yield from self._unless_old(self._missing_properties)
        yield from self._of_whole_nodes()

    def _unless_old(self, check: Check, inspectors: Iterable[Inspector] = ()) -> list[Problem]:
        after, before = inspectors or (self._after, self._before)
        found = list(check(after))
        old = set(check(before)) if found else ()
        return [problem for problem in found if problem not in old]

    def _of_retyped(self, inspector: Inspector) -> Iterator[Problem]:
        """What was already said of a node must also suit its new classes."""
        nodes = self._touched.typed.keys() - self._touched.created
        if not nodes:
            return
        triples = self._standing(inspector.evidence, self._before.evidence.imported, nodes)
        facts = self._standing(inspector.evidence, inspector.evidence.facts, nodes)
        yield from inspector.wrong_ends(triples, are_facts=False)
        yield from inspector.wrong_ends(facts, are_facts=True)
        yield from SchemaCheck(self._rules, inspector.evidence).wrong_values([*triples, *facts])

    def _standing(
        self, evidence: Evidence, match: Callable[..., list[Statement]], nodes: Collection[Node]
    ) -> list[Statement]:
        if len(nodes) <= _NODES_LOOKED_UP:
            found = [one for node in nodes for one in (*match(node, None, None), *match(None, None, node))]
        else:
            constrained = filter(self._rules.constraints.ends, self._rules.vocabulary.predicates.by_iri)
            scanned = (one for predicate in constrained for one in match(None, predicate, None))
            found = [one for one in scanned if one[0] in nodes or one[2] in nodes]
        gone = set(self._touched.others) if evidence is self._after.evidence else ()
        return [one for one in found if one not in gone]

    def _missing_properties(self, inspector: Inspector) -> Iterator[Problem]:
        touched = self._touched
        nodes = dict.fromkeys([*touched.typed, *(subject for subject, _, _ in touched.others)])
        besides = touched.facts if inspector is self._after else ()
        return SchemaCheck(self._rules, inspector.evidence).missing_values(nodes, besides)

    def _of_whole_nodes(self) -> Iterator[Problem]:
        """Counts and imported shapes, now and at each time at which one of the new facts starts."""
        touched, rules = self._touched, self._rules
        if not (rules.constraints.counted or rules.shapes_as_given):
            return
        changed = [*touched.triples, *touched.facts, *touched.others]
        retyped = touched.typed.keys() - touched.created
        yield from self._unless_old(self._whole(changed, retyped, [*touched.typed, *touched.edited]))
        for moment, facts in touched.starts.items():
            then = [Inspector(rules, one.evidence.at(moment)) for one in (self._after, self._before)]
            # What is required today need not have been known at an earlier time.
            yield from (one for one in self._unless_old(self._whole(facts), then) if not one.is_a_lack)

    def _whole(
        self, statements: Collection[Statement], retyped: Collection[Node] = (), edited: Collection[Node] = ()
    ) -> Check:
        counted = self._rules.constraints.counted
        holders = {*retyped, *(subject for subject, predicate, _ in statements if predicate in counted)}
        nodes = {*edited, *nodes_in(statements)} if self._rules.shapes_as_given else set()
        return lambda inspector: [*inspector.too_many(holders), *inspector.broken_shapes(nodes)]
