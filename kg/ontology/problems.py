"""A violation, in words that name the record, the rule and what would be accepted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pyoxigraph import Literal, NamedNode

from kg.model.errors import quoted
from kg.model.refs import local_name
from kg.model.terms import OWL, RDFS, XSD, Term
from kg.ontology.constraints import Choice
from kg.ontology.vocabulary import Vocabulary

VIOLATION = "Violation"
UNCHECKED = "Unchecked"
"""Stands in for the component when pyshacl could not evaluate a shape."""
_MEMBERS_SHOWN = 20
_DEMANDS = {
    "MinCount": "must have at least {} value(s)",
    "MaxCount": "may have at most {} value(s)",
    "QualifiedMinCount": "must have at least {} value(s) of the qualified shape",
    "QualifiedMaxCount": "may have at most {} value(s) of the qualified shape",
    "Datatype": "must be a value of type {}",
    "Class": "must be of kind {}",
    "NodeKind": "must be of the node kind {}",
    "In": "must be one of {}",
    "HasValue": "must include {}",
    "Pattern": "must match the pattern {}",
    "MinInclusive": "must be at least {}",
    "MaxInclusive": "must be at most {}",
    "MinExclusive": "must be more than {}",
    "MaxExclusive": "must be less than {}",
    "MinLength": "must have at least {} characters",
    "MaxLength": "may have at most {} characters",
    "LanguageIn": "must be in one of the languages {}",
    "UniqueLang": "may have one value in each language",
    "Equals": "must equal its {}",
    "Disjoint": "must differ from its {}",
    "LessThan": "must be less than its {}",
    "LessThanOrEquals": "must be no more than its {}",
    "Node": "must fit the shape {}",
    "Not": "must not fit {}",
    "And": "must fit all of {}",
    "Or": "must fit one of {}",
    "Xone": "must fit exactly one of {}",
    "Closed": "is not among the properties that the shape allows",
    UNCHECKED: "could not be checked",
}


@dataclass(frozen=True)
class Violation:
    """As pyshacl reports it."""

    focus: Term
    path: str | None
    value: Term | None
    component: str
    message: str
    """The shape's own sh:message, if it has one."""
    shape: str = ""
    expected: str = ""
    """The constraint's parameter, in short."""
    severity: str = VIOLATION


@dataclass(frozen=True)
class Problem:
    """Equal to another if it is the same fault of the same node, however it is worded."""

    focus: Term
    rule: str
    """domain, range, disjoint, cardinality, schema, or a SHACL constraint such as sh:minCount."""
    source: str
    """The term or the shape that has the rule."""
    path: str | None
    value: Term | None
    message: str = field(compare=False)
    severity: str = VIOLATION

    @property
    def is_a_lack(self) -> bool:
        return self.rule in ("sh:minCount", "sh:qualifiedMinCount", "sh:hasValue")


def from_shacl(violation: Violation, path: str | None, named: Callable[[Term], str]) -> Problem:
    """`path` is the name by which the caller knows it."""
    component, value, focus = violation.component, violation.value, named(violation.focus)
    demand = demand_of(violation)
    shape = f"the shape {local_name(NamedNode(violation.shape))}" if violation.shape else "an imported shape"
    culprit = f"the {path} of {focus}" if path else focus
    given = f" (given: {_shown(value, named)})" if value is not None and path else ""
    remark = f" {violation.message.rstrip('.')}." if violation.message else ""
    return Problem(
        violation.focus,
        f"sh:{component[0].lower()}{component[1:]}",
        violation.shape,
        violation.path,
        value,
        f"By {shape}, {culprit} {demand}{given}.{remark}",
        violation.severity,
    )


def demand_of(violation: Violation) -> str:
    return _DEMANDS.get(violation.component, f"must fit sh:{violation.component} {{}}").format(
        violation.expected
    )


def _shown(term: Term, named: Callable[[Term], str]) -> str:
    if not isinstance(term, Literal):
        return named(term)
    return quoted(term.value) + (
        "" if term.datatype == XSD.string else f", of type {type_name(term.datatype)}"
    )


def type_name(datatype: NamedNode) -> str:
    return (
        datatype.value.replace(XSD.iri, "xsd:")
        if datatype.value.startswith(XSD.iri)
        else local_name(datatype)
    )


def kind_names(vocabulary: Vocabulary, kinds: Iterable[NamedNode]) -> list[str]:
    return sorted(map(vocabulary.name, kinds))


def accepted(vocabulary: Vocabulary, choice: Choice) -> str:
    """What completes `must be`."""
    if choice.kinds == (OWL.Thing,):
        return "an entity"
    if choice.datatypes == (RDFS.Literal,):
        return "a value"
    options = []
    if choice.kinds:
        options.append(f"of kind {' or '.join(kind_names(vocabulary, choice.kinds))}")
    if choice.datatypes:
        bounds = "".join(f", with {name} {bound.value}" for name, bound in choice.facets)
        options.append(f"a value of type {' or '.join(map(type_name, choice.datatypes))}{bounds}")
    if choice.members:
        options.append(f"one of {', '.join(quoted(one.value) for one in choice.members[:_MEMBERS_SHOWN])}")
    return ", or ".join(options)
