"""What the vocabulary makes of a whole file's relations, before any is written."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pyoxigraph import NamedNode

from kg.importers.steps import RelationStep, Step, Thing
from kg.model.errors import KgError, quoted
from kg.model.names import name_key
from kg.ontology.constraints import Choice, constraints_of
from kg.ontology.vocabulary import Vocabulary, vocabulary_of
from kg.storage.view import View


def sole_kind(vocabulary: Vocabulary, choices: Sequence[Choice]) -> str | None:
    """The kind that one end of a predicate must have, if it leaves no choice."""
    kinds = {kind for choice in choices for kind in choice.kinds if kind in vocabulary.kinds.by_iri}
    return vocabulary.name(kinds.pop()) if len(kinds) == 1 else None


def linking_predicates(view: View) -> dict[str, str | None]:
    """By name key, those whose object must be an entity, with its kind if that is fixed."""
    vocabulary, constraints = vocabulary_of(view), constraints_of(view)
    return {
        name_key(name): sole_kind(vocabulary, constraints.ends(iri).object)
        for iri, predicate in vocabulary.predicates.by_iri.items()
        if any(one.kinds and not one.datatypes for one in constraints.ends(iri).object)
        for name in (predicate.name, *predicate.aliases)
        if vocabulary.predicates.candidates(name) == [predicate]
    }


def fitted(view: View, steps: Sequence[Step]) -> list[Step]:
    """Ends without a kind get the one that their relations imply, and a single value keeps only its last."""
    vocabulary, constraints = vocabulary_of(view), constraints_of(view)
    relations: dict[int, tuple[RelationStep, NamedNode]] = {}
    for index, step in enumerate(steps):
        with suppress(KgError):  # Writing it says what is wrong with the name.
            if isinstance(step, RelationStep):
                relations[index] = step, vocabulary.predicate_iri(step.predicate)
    implied: dict[str, str] = {}
    for step, predicate in relations.values():
        ends = constraints.ends(predicate)
        for thing, choices in ((step.subject, ends.subject), (step.object, ends.object)):
            if thing.kind is None and (kind := sole_kind(vocabulary, choices)):
                implied.setdefault(name_key(thing.name), kind)
    last = {(_identity(step.subject), predicate): step for step, predicate in relations.values()}
    result = list(steps)
    for index, (step, predicate) in relations.items():
        winner, objection = last[_identity(step.subject), predicate], None
        if vocabulary.is_single_valued(predicate) and _identity(winner.object) != _identity(step.object):
            objection = (
                f"{vocabulary.name(predicate)} holds one value at a time, and the file's last is "
                f"{quoted(winner.object.name)}."
            )
        subject, end = (
            replace(one, likely_kind=implied.get(name_key(one.name))) for one in (step.subject, step.object)
        )
        result[index] = replace(step, subject=subject, object=end, objection=objection)
    return result


def _identity(thing: Thing) -> tuple[str, str]:
    return name_key(thing.name), name_key(thing.kind or "")
