"""What a curator is told after changing the vocabulary: the data that breaks it, and what is not enforced."""

from collections import Counter
from collections.abc import Iterator

from pyoxigraph import NamedNode

from kg.model.refs import local_name
from kg.model.scopes import EVERYTHING
from kg.model.terms import OWL, RDF, RDFS, Term
from kg.ontology.evidence import Evidence
from kg.ontology.inspection import Inspector
from kg.ontology.problems import Problem
from kg.ontology.shapes import Rules, rules_of
from kg.ontology.survey import Survey
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.change import Change

_PROBLEMS_SHOWN = 10
_EXAMPLES_SHOWN = 3
_SWRL_RULE = NamedNode("http://www.w3.org/2003/11/swrl#Imp")
_UNENFORCED_RESTRICTIONS = (
    *(OWL.someValuesFrom, OWL.allValuesFrom, OWL.hasValue, OWL.hasSelf),
    *(OWL.minCardinality, OWL.minQualifiedCardinality),
)
_UNENFORCED_TYPES = (
    *(OWL.InverseFunctionalProperty, OWL.AsymmetricProperty, OWL.IrreflexiveProperty),
    *(OWL.AllDisjointProperties, OWL.NegativePropertyAssertion, _SWRL_RULE),
)


def report_fallout(change: Change) -> None:
    """Only what the curator may read is listed."""
    change.see([EVERYTHING])
    before, after = rules_of(change.before), rules_of(change.view)
    evidence = Evidence(change.view, change.draft.user_edits)
    inspector = Inspector(after, evidence)
    problems = list(
        dict.fromkeys([*_newly_broken(before, inspector), *_misfits_of_merges(change, inspector)])
    )
    for problem in problems[:_PROBLEMS_SHOWN]:
        ref = f" ({change.view.iris.ref(problem.focus)})" if isinstance(problem.focus, NamedNode) else ""
        change.warn(f"Stored data breaks the vocabulary{ref}: {problem.message}")
    if len(problems) > _PROBLEMS_SHOWN:
        change.warn(
            f"Stored data has {len(problems) - _PROBLEMS_SHOWN} more violations. validate lists them."
        )
    if summary := unenforced_summary(after, besides=before):
        change.warn(summary)


def _newly_broken(before: Rules, inspector: Inspector) -> Iterator[Problem]:
    after, survey = inspector.rules, Survey(inspector)
    old, new = before.vocabulary, after.vocabulary
    moved = [kind for kind in old.kinds.by_iri if old.ancestors(kind) != new.ancestors(kind)]
    lost_a_parent = any(old.ancestors(kind) - new.ancestors(kind) for kind in moved)
    yield from survey.of_predicates(
        iri
        for iri in new.predicates.by_iri
        if lost_a_parent or _own_rules(before, iri) != _own_rules(after, iri)
    )
    ruled = {*after.constraints.disjoint, *after.constraints.maxima, *after.with_schema}
    moved += [kind for kind in new.kinds.by_iri.keys() - old.kinds.by_iri.keys() if kind not in ruled]
    yield from survey.of_kinds(
        [kind for kind in ruled if _own_rules(before, kind) != _own_rules(after, kind)]
        + [kind for kind in moved if not ruled.isdisjoint(new.ancestors(kind))]
    )
    if moved or before.shapes_as_given != after.shapes_as_given:
        known = set(Inspector(before, Evidence(inspector.evidence.view)).broken_shapes(None))
        yield from (problem for problem in inspector.broken_shapes(None) if problem not in known)


def _misfits_of_merges(change: Change, inspector: Inspector) -> Iterator[Problem]:
    """The data is moved only later in the commit."""
    evidence = inspector.evidence
    for old, new in change.draft.moved_terms.items():
        if new is not None and vocabulary_of(change.before).term(new):
            for match, are_facts in ((evidence.facts, True), (evidence.imported, False)):
                moved = [(subject, new, end) for subject, _, end in match(None, old, None)]
                yield from inspector.wrong_ends(moved, are_facts=are_facts)


def _own_rules(rules: Rules, iri: NamedNode) -> object:
    constraints, term = rules.constraints, rules.vocabulary.term(iri)
    return (
        constraints.ends(iri),
        rules.vocabulary.is_single_valued(iri),
        constraints.disjoint.get(iri),
        set(constraints.maxima.get(iri, ())),
        term and term.property_schema,
    )


def unenforced_summary(rules: Rules, besides: Rules | None = None) -> str | None:
    found = Counter(_unenforced(rules)) - Counter(_unenforced(besides) if besides else ())
    by_axiom: dict[str, list[str]] = {}
    for axiom, owner in sorted(found.elements()):
        by_axiom.setdefault(axiom, []).append(owner)
    parts = []
    for axiom, owners in by_axiom.items():
        examples = ", ".join(list(dict.fromkeys(filter(None, owners)))[:_EXAMPLES_SHOWN])
        parts.append(
            axiom
            if owners == [""]
            else f"{len(owners)} {axiom}" + (f" (as on {examples})" if examples else "")
        )
    more = f"; and {len(parts) - 20} more" if len(parts) > 20 else ""
    return f"Kept, but not enforced on writes: {'; '.join(parts[:20])}{more}." if parts else None


def _unenforced(rules: Rules) -> Iterator[tuple[str, str]]:
    """Each axiom's sort, and the term that it is about if there is one."""
    vocabulary, axioms = rules.vocabulary, rules.vocabulary.axioms

    def owner(term: Term) -> str:
        return vocabulary.name(term) if isinstance(term, NamedNode) else ""

    for kind, restriction in axioms.superclasses():
        said = () if isinstance(restriction, NamedNode) else axioms.about.get(restriction, ())
        yield from (
            (f"owl:{local_name(one)}", owner(kind)) for one in _UNENFORCED_RESTRICTIONS if one in said
        )
        if OWL.cardinality in said or OWL.qualifiedCardinality in said:
            yield "minimum of an exact cardinality", owner(kind)
    for term, type in axioms.pairs(RDF.type):
        if isinstance(type, NamedNode) and type in _UNENFORCED_TYPES:
            yield "SWRL rule" if type == _SWRL_RULE else f"owl:{local_name(type)}", owner(term)
    for relation in (OWL.hasKey, OWL.propertyDisjointWith):
        yield from ((f"owl:{local_name(relation)}", owner(term)) for term, _ in axioms.pairs(relation))
    for predicate, expression in (*axioms.pairs(RDFS.domain), *axioms.pairs(RDFS.range)):
        if any(rules.constraints.choice(part) is None for part in axioms.conjuncts(expression)):
            yield "domain or range that is a class expression", owner(predicate)
    for shapes in rules.imported:
        yield from ((one, "") for one in shapes.unenforced)
