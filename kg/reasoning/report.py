"""A `reason` job's result: put into words for its owner, and cleared of what has been forgotten."""

from contextlib import suppress

from pyoxigraph import NamedNode

from kg.memory.entities import read_entity
from kg.memory.job_records import RESULT_READERS
from kg.model.refs import local_name
from kg.model.scopes import EVERYTHING, Caller
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Reply, unless_empty
from kg.reasoning.findings import Finding
from kg.storage.database import DATABASE_ERRORS
from kg.storage.job_table import Result
from kg.storage.jobs import Jobs
from kg.storage.store import Store
from kg.storage.view import View

REASON = "reason"
CLEAR_FINDINGS = "clear_findings"

_LISTS = ("inconsistencies", "duplicates")
_MESSAGES = {
    "nothing": "{who} is of a class that can have no members.",
    "disjoint_classes": "{who} is of classes that exclude each other: {terms}.",
    "disjoint_properties": "{who}: one pair is linked by predicates that exclude each other: {terms}.",
    "different_individuals": "{who} are inferred to be the same, but are stated to be different.",
    "irreflexive": "{who} is linked to itself by {terms}, which is irreflexive.",
    "asymmetric": "{who}: {terms} is asymmetric, but holds in both directions.",
    "negative_assertion": "{who}: {terms} holds, but is stated not to.",
    "max_cardinality": "{who}: the subject's class allows no value for {terms}.",
    "single_value": "{who} has several values for {terms}, which allows one.",
    "same_as": "{who} are inferred to be the same. Merge them, or correct the facts that say so.",
}


class FindingRow(Reply):
    rule: str
    message: str
    refs: list[str]
    names: list[str]
    terms: list[str]


class ReasonReport(Reply):
    consistent: bool
    premises: int
    inferred: int
    graph: str | None
    """None if there is nothing in it, or a premise has gone since."""
    inconsistencies: list[FindingRow]
    duplicates: list[FindingRow]
    truncated: bool
    warnings: list[str] | None = unless_empty()


def read_report(view: View, result: Result) -> ReasonReport:
    result = still_known(view, result)
    graph = result["graph"]
    stands = graph and NamedNode(graph) in view.premises.reasoned_graphs
    gone = "Its inferences are not in this view, or have gone with a premise. Run reason again for them."
    return ReasonReport(
        **result
        | {name: [_row(view, Finding(*one)) for one in result[name]] for name in _LISTS}
        | {"graph": graph if stands else None},
        warnings=[gone] if result["inferred"] and not stands else None,
    )


RESULT_READERS[REASON] = read_report


def _row(view: View, finding: Finding) -> FindingRow:
    iris = list(map(NamedNode, finding.individuals))
    names = [entity.name if (entity := read_entity(view, iri)) else local_name(iri) for iri in iris]
    terms = [vocabulary_of(view).name(NamedNode(term)) for term in finding.terms]
    message = _MESSAGES[finding.rule].format(
        who=" and ".join(names) or "A blank node", terms=", ".join(terms) or "an unnamed one"
    )
    return FindingRow(
        rule=finding.rule, message=message, refs=list(map(view.iris.ref, iris)), names=names, terms=terms
    )


def still_known(view: View, result: Result) -> Result:
    """Less the findings that name anything that the view does not hold."""
    premises = view.premises

    def is_known(iri: NamedNode) -> bool:
        if view.iris.collection(iri):
            return bool(view.descriptions(iri))
        return premises.speak_of(iri) or bool(view.vocabulary_quads(iri))

    return result | {
        name: [one for one in result[name] if all(map(is_known, map(NamedNode, (*one[1], *one[2]))))]
        for name in _LISTS
    }


def note_erasure(jobs: Jobs) -> None:
    """Never raises, since the erasure is durable by now. `read_report` hides what a failure leaves."""
    with suppress(*DATABASE_ERRORS):
        if jobs.with_results(REASON):
            jobs.ensure(CLEAR_FINDINGS)


def clear_findings(store: Store, jobs: Jobs) -> None:
    for job in jobs.with_results(REASON):
        assert job.result is not None
        with store.reading(Caller.owner(), [EVERYTHING]) as view:
            if (kept := still_known(view, job.result)) != job.result:
                jobs.revise_result(job.id, kept)
