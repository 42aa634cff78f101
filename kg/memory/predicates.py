"""Using a predicate in a write: its IRI, and what the caller should be told about it."""

from functools import cached_property
from itertools import islice

from pyoxigraph import Literal, NamedNode

from kg.memory import keys
from kg.memory.facts import Fact
from kg.memory.slots import Slot
from kg.memory.standing import differing_elsewhere
from kg.memory.stating import Stated
from kg.memory.wording import sentence
from kg.model.errors import did_you_mean, quoted
from kg.model.names import name_key, near_names
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, RDF
from kg.model.timeline import Interval
from kg.ontology.vocabulary import used_predicates, vocabulary_of
from kg.storage.change import Change
from kg.storage.periods import ASSERTED
from kg.storage.view import View

_NEGATIONS = ("not_", "does_not_", "never_", "dis")
_OPPOSITES = (("likes", "hates"), ("loves", "hates"), ("prefers", "avoids"), ("allows", "forbids"))
_WARNINGS_OF_CONTRADICTION = 20


def predicate_named(view: View, text: str) -> NamedNode:
    """A defined predicate, or one that facts use under any spelling of this name, or else a new one."""
    vocabulary = vocabulary_of(view)
    iri = vocabulary.predicate_iri(text)
    if iri in vocabulary.predicates.by_iri:
        return iri
    return min((one.iri for one in view.having(KGS.key, _usage_key(iri))), key=str, default=iri)


def is_known(view: View, predicate: NamedNode) -> bool:
    return predicate in vocabulary_of(view).predicates.by_iri or bool(view.descriptions(predicate))


def known_names(view: View) -> list[str]:
    vocabulary = vocabulary_of(view)
    return [*vocabulary.predicates.names, *map(vocabulary.name, used_predicates(view))]


def unknown_predicate(view: View, name: str) -> str:
    return f"No fact has the predicate {quoted(name)}.{did_you_mean(near_names(name, known_names(view)))}"


def opposites_of(view: View, predicate: NamedNode) -> list[NamedNode]:
    """The known predicates whose names say the contrary."""
    name = vocabulary_of(view).name(predicate)
    names = [prefix + name for prefix in _NEGATIONS]
    names += [name.removeprefix(prefix) for prefix in _NEGATIONS if name.startswith(prefix)]
    names += [_with_or_without_does_not(name)]
    names += [other for pair in _OPPOSITES if name in pair for other in pair if other != name]
    return [iri for iri in map(view.iris.term, names) if is_known(view, iri)]


def _with_or_without_does_not(name: str) -> str:
    """The verb loses its s after "does not": depends_on and does_not_depend_on."""
    verb, gap, rest = name.removeprefix("does_not_").partition("_")
    if name.startswith("does_not_"):
        return f"{verb}s{gap}{rest}"
    return f"does_not_{verb.removesuffix('s')}{gap}{rest}"


def _usage_key(iri: NamedNode) -> Literal:
    return keys.key("predicate", name_key(iri.value))


class Predicates:
    """Serves one change, so that a batch looks at each predicate once."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._vocabulary = vocabulary_of(change.view)
        self._warned: set[NamedNode] = set()
        self._opposites: dict[NamedNode, list[NamedNode]] = {}
        self._contradictions = 0

    @cached_property
    def _known_names(self) -> list[str]:
        return known_names(self._change.before)

    def use(self, text: str, scopes: ScopeSet, *, warn: bool = True, trust: str = ASSERTED) -> NamedNode:
        """A proposal fixes the spelling of a new predicate, but does not enter it among those in use."""
        iri = predicate_named(self._change.view, text)
        if iri in self._vocabulary.predicates.by_iri:
            return iri
        listed = KGS.UsedPredicate if trust == ASSERTED else None
        if self._change.add(iri, {RDF.type: listed, KGS.key: _usage_key(iri)}, scopes):
            self._opposites.clear()
        if warn and iri not in self._warned:
            self._warned.add(iri)
            name = self._vocabulary.name(iri)
            near = near_names(name, (other for other in self._known_names if other != name))
            self._change.warn(
                f"The predicate {quoted(name)} is not defined, so it takes any number of values."
                f"{did_you_mean(near)} define_predicate defines it."
            )
        return iri

    def warn_of_contradiction(self, stated: Stated) -> None:
        if stated.outcome != "created" or self._contradictions >= _WARNINGS_OF_CONTRADICTION:
            return
        view, fact = self._change.view, stated.fact
        for other, advice in islice(self._suspects(stated), 3):
            self._contradictions += 1
            self._change.warn(
                f"{quoted(sentence(view, fact))} may contradict {quoted(sentence(view, other))} "
                f"({view.iris.ref(other.iri)}). {advice}"
            )

    def _suspects(self, stated: Stated) -> list[tuple[Fact, str]]:
        view, fact = self._change.view, stated.fact
        slot = Slot.of(view, fact)
        suspects = [
            (other, "Both start at the same time, and the new one wins.")
            for other in stated.superseded
            if other.stated.start == fact.stated.start
        ]
        for period in fact.periods(view)[-1:]:
            advice = "That one is in another scope, so both stand, as contested."
            suspects += [(other, advice) for other in differing_elsewhere(view, fact, period)]
        for opposite in self._opposites_of(fact.predicate):
            others = Slot(slot.scopes, slot.subject, opposite).facts_of_value(view, fact.object)
            advice = "Retract the one that no longer holds."
            suspects += [(other, advice) for other in others if _holds_during(view, other, fact.stated)]
        if fact.predicate not in self._vocabulary.predicates.by_iri and not fact.replaces:
            # One earlier value suggests a predicate that takes one; several show that it takes many.
            some = islice(
                self._change.before.having(KGS.key, keys.slot(fact.subject, fact.predicate), fact.scopes), 2
            )
            earlier = [Fact(view.describe(one.iri, one.scopes)) for one in some]
            if (
                len(earlier) == 1
                and earlier[0].object != fact.object
                and _holds_during(view, earlier[0], fact.stated)
            ):
                suspects.append((earlier[0], "Both hold. Pass replace if the new one takes its place."))
        return suspects

    def _opposites_of(self, predicate: NamedNode) -> list[NamedNode]:
        if predicate not in self._opposites:
            self._opposites[predicate] = opposites_of(self._change.view, predicate)
        return self._opposites[predicate]


def _holds_during(view: View, fact: Fact, interval: Interval) -> bool:
    return any(period.interval.overlaps(interval) for period in fact.periods(view))
