"""Records in words."""

from pyoxigraph import Literal, NamedNode

from kg.memory.entities import read_entity
from kg.memory.facts import Fact, as_fact
from kg.memory.notes import as_note
from kg.model.names import name_words
from kg.model.refs import local_name
from kg.model.scopes import ScopeSet
from kg.model.terms import RDFS
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.periods import Period
from kg.storage.view import View


def name_of(view: View, end: NamedNode | Literal, scopes: ScopeSet) -> str:
    """What one scope set calls an end of a fact. It tells nothing that its readers cannot see."""
    if isinstance(end, Literal):
        return end.value
    for description in (view.describe(end, scopes), *view.descriptions(end)):
        if not description.scopes <= scopes:
            continue
        if label := description.text(RDFS.label):
            return label
        if note := as_note(description):
            return note.headline
        if (fact := as_fact(description)) and not any(
            _is_in(view, "facts", one) for one in (fact.subject, fact.object)
        ):
            return sentence(view, fact)
    if view.iris.collection(end):
        return view.iris.ref(end)
    imported = read_entity(view, end, scopes)
    return imported.name if imported else local_name(end)


def _is_in(view: View, collection: str, end: NamedNode | Literal) -> bool:
    return isinstance(end, NamedNode) and view.iris.collection(end) == collection


def predicate_words(view: View, predicate: NamedNode) -> str:
    term = vocabulary_of(view).term(predicate)
    return " ".join(name_words(term.name if term else local_name(predicate))).lower()


def sentence(view: View, fact: Fact, period: Period | None = None) -> str:
    """Such as `Ada works at Acme`, with the ends in force during `period`, or else those stated."""
    ends = period or fact
    subject, end = (name_of(view, one, fact.scopes) for one in (ends.subject, ends.object))
    if fact.predicate == view.iris.term("supersedes") and _is_in(view, "notes", ends.object):
        end = "an earlier note"  # Its words have left recall, and must not come back through this fact.
    return f"{subject} {predicate_words(view, fact.predicate)} {end}"
