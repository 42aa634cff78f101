"""Applies an edited export by comparing three things: the export as it was made, the file, and the store now.

Only what differs between the first two is applied, so whatever has happened in the meantime survives.
"""

from collections.abc import Sequence

from pydantic import Field
from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from kg.formats.rdf_files import RdfFile
from kg.interchange.edited_terms import edited_terms
from kg.interchange.individual_edits import IndividualEdits
from kg.interchange.live import Held, LiveOntology
from kg.interchange.property_types import CLASS_TYPES, PROPERTY_TYPES, is_reserved, typed
from kg.interchange.renames import Renames, find_renames, subjects
from kg.interchange.stamp import EXPORT, Stamp, ontology_iri, scope_digests, term_id
from kg.interchange.trees import Forest, Tree
from kg.interchange.vocabulary_edits import VocabularyEdits, core_warning, is_declaration
from kg.model.refs import local_name
from kg.model.scopes import EVERYTHING
from kg.model.terms import OWL, RDF, RDFS
from kg.ontology.tidying import rename
from kg.ontology.usage import bequeath_entities, is_used
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Reply
from kg.storage.change import Change
from kg.storage.commits import BEFORE_ANY_COMMIT
from kg.storage.graphs import CORE
from kg.storage.view import Clocks

_OF_THE_FILE = (RDF.type, OWL.versionInfo, OWL.versionIRI, OWL.imports)


class Edits(Reply):
    since: str | None
    """The commit that the export was made at. None if it came from another store, and could only add."""
    added: int = 0
    removed: int = 0
    renamed: dict[str, str] = Field(default_factory=dict)
    defined: list[str] = Field(default_factory=list)
    """The names of kinds and predicates, as in `changed` and `deleted`."""
    changed: list[str] = Field(default_factory=list)
    deleted: list[str] = Field(default_factory=list)
    entities_created: int = 0
    facts_stated: int = 0
    facts_ended: int = 0


def is_export(change: Change, file: RdfFile) -> bool:
    stamped = f" {EXPORT.stamp} ".encode() in file.triples
    return stamped or file.outline.ontology == ontology_iri(change.view.iris).value


def apply_edits(change: Change, file: RdfFile, source: str | None) -> Edits:
    change.see([EVERYTHING])
    forest = Forest(parse(file.triples, RdfFormat.N_TRIPLES, lenient=True))
    if forest.tangled:
        change.warn(f"{forest.tangled} statements have blank nodes that form a cycle, and were left out.")
    stamp = _stamp(change, forest.axioms)
    baseline = _baseline(change, stamp)
    reply = Edits(since=f"commits/{stamp.commit}" if stamp else None)
    in_file, in_export = _rename(change, baseline, forest.axioms, reply) if stamp else ({}, {})
    headers = typed(forest.axioms, OWL.Ontology)
    in_file |= dict.fromkeys(headers, baseline.iri)
    edited = [one.renamed(in_file) for one in forest.axioms if not _is_about_the_file(one, headers)]
    if stamp:
        edited = _without_lapsed_terms(edited, forest.axioms, baseline)
    _Difference(change, baseline, edited, in_export, stamp).apply(reply, source)
    reply.defined, reply.changed, reply.deleted = edited_terms(change)
    return reply


def _is_about_the_file(one: Tree, headers: set[NamedNode]) -> bool:
    if one.subject in headers and one.predicate in _OF_THE_FILE:
        return True
    return any(name.value.startswith(EXPORT.iri) for name in one.names())


def _without_lapsed_terms(edited: list[Tree], file: Sequence[Tree], baseline: LiveOntology) -> list[Tree]:
    """A predicate that was exported for its uses alone is no addition once those are forgotten or hidden."""
    exported = subjects(one for one in file if one.predicate == EXPORT.id and one.object == _own_id(one))
    lapsed = exported - subjects(one for one in edited if not is_declaration(one))
    return [one for one in edited if one.subject not in lapsed or one.key in baseline.held]


def _own_id(one: Tree) -> Literal | None:
    return term_id(one.subject) if isinstance(one.subject, NamedNode) else None


def _stamp(change: Change, axioms: Sequence[Tree]) -> Stamp | None:
    found = (one.object for one in axioms if one.predicate == EXPORT.stamp)
    stamp = next((Stamp.read(one) for one in found if isinstance(one, Literal)), None)
    if stamp and stamp.store == change.before.log.store_id and stamp.commit < change.commit.number:
        return stamp
    change.warn("This file was not exported from this store as it stands, so it can only add to it.")
    return None


def _baseline(change: Change, stamp: Stamp | None) -> LiveOntology:
    """The export once more, from the journal. For a stranger's file, it is today's."""
    view = change.before
    if stamp is None:
        return LiveOntology(view, individuals=False).fit()
    commit = view.log.point(stamp.commit) if stamp.commit else BEFORE_ANY_COMMIT
    then = view.with_clocks(Clocks(view.clocks.now, stamp.at, commit, stamp.include_inactive))
    scope_sets = [scopes for key, scopes in scope_digests(view.scope_sets).items() if key in stamp.scopes]
    return LiveOntology(then.within(scope_sets), individuals=stamp.individuals is not None).fit()


def _rename(
    change: Change, baseline: LiveOntology, file: Sequence[Tree], reply: Edits
) -> tuple[Renames, Renames]:
    """Returns what leads from the file's IRIs, and from the export's, to those that hold from now on."""
    renames = find_renames(baseline.axioms, file)
    core = subjects(one.shown for same in baseline.held.values() for one in same if one.home == CORE)
    defined = subjects(
        one.shown for same in baseline.held.values() for one in same if one.stored and one.home
    )
    today = {old: _current(change, old) for old in baseline.terms & defined - core}
    in_export = {old: now for old, now in today.items() if now != old}
    in_file = dict(in_export)
    for old, new in renames.items():
        now = today.get(old, old)
        if old in core:
            change.warn(core_warning([local_name(old)]))
            in_file[new] = old
        elif change.view.iris.collection(old):
            in_file[new] = old
        elif _is_in_store(change, old) or now != old:
            if now != new:
                rename(change, now, new)
                reply.renamed[now.value] = new.value
            in_export[old] = new
    return in_file, in_export


def _is_in_store(change: Change, iri: NamedNode) -> bool:
    vocabulary = vocabulary_of(change.view)
    return vocabulary.term(iri) is not None or is_used(change.view, iri)


def _current(change: Change, old: NamedNode) -> NamedNode:
    """A term that was renamed or merged since the export is still found by its old name."""
    vocabulary = vocabulary_of(change.view)
    if not old.value.startswith(change.view.iris.terms):
        return old
    named = [terms.by_iri.get(old) for terms in (vocabulary.kinds, vocabulary.predicates)]
    named += [terms.find(old.value) for terms in (vocabulary.kinds, vocabulary.predicates)]
    return next((term.iri for term in named if term), old)


class _Difference:
    def __init__(
        self, change: Change, baseline: LiveOntology, file: list[Tree], names: Renames, stamp: Stamp | None
    ) -> None:
        self._change, self._baseline, self._file, self._names = change, baseline, file, names
        exported: dict[str, list[Held]] = {}
        for same in baseline.held.values():
            exported.setdefault(same[0].shown.renamed(names).key, []).extend(same)
        keys = {one.key for one in file}
        self._added = list({one.key: one for one in file if one.key not in exported}.values())
        self._removed = [one for key, same in exported.items() if stamp and key not in keys for one in same]
        # If something was forgotten since, or is hidden from this caller, the file would bring it back.
        self._knows_memory = stamp is None or stamp.individuals == baseline.stamp.individuals
        self._new = self._new_individuals(subjects(one.renamed(names) for one in baseline.axioms), stamp)

    def _new_individuals(self, known: set[NamedNode], stamp: Stamp | None) -> set[NamedNode]:
        """One that a class expression names must keep its IRI, and so stays in the vocabulary."""
        terms = typed(self._file, *CLASS_TYPES, *PROPERTY_TYPES, RDFS.Datatype)
        members = subjects(
            one
            for one in self._added
            if one.predicate == RDF.type and one.object in (OWL.NamedIndividual, *terms)
        )
        named = {
            name
            for one in self._added
            if one.subject in terms and one.predicate and is_reserved(one.predicate)
            for name in one.names()
        }
        new = members - terms - known - named
        return {iri for iri in new if not stamp or not self._change.view.iris.collection(iri)}

    def _is_of_memory(self, one: Tree) -> bool:
        collection = self._change.view.iris.collection
        return any(name in self._new or collection(name) for name in one.names())

    def apply(self, reply: Edits, source: str | None) -> None:
        vocabulary = VocabularyEdits(self._change, self._baseline, self._names)
        vocabulary.follow({NamedNode(old): NamedNode(new) for old, new in reply.renamed.items()})
        deleted, in_use = self._deleted_terms()
        for one in self._removed:
            if one.home and in_use.isdisjoint(one.shown.names()):
                vocabulary.remove(one)
        for term in deleted - in_use:
            vocabulary.drop(term)
        vocabulary.add([one for one in self._added if not self._is_of_memory(one)], self._file)
        reply.added, reply.removed = vocabulary.finish()
        self._apply_to_memory(in_use, reply, source)

    def _deleted_terms(self) -> tuple[set[NamedNode], set[NamedNode]]:
        """All of them, and those that must stay since records that the caller may read use them."""
        present = subjects(self._file)
        deleted = (
            subjects(
                one.shown.renamed(self._names)
                for one in self._removed
                if one.home and is_declaration(one.shown)
            )
            - present
        )
        terms = deleted & {self._names.get(one, one) for one in self._baseline.terms}
        self._change.see([EVERYTHING])
        in_use = {term for term in terms if is_used(self._change.view, term)}
        bequeath_entities(self._change, terms - in_use)
        for name in sorted(map(local_name, in_use)):
            self._change.warn(
                f"{name} is in use, so it was not deleted. delete_term with cascade deletes it."
            )
        return deleted, in_use

    def _apply_to_memory(self, kept_terms: set[NamedNode], reply: Edits, source: str | None) -> None:
        change = self._change
        added = list(filter(self._is_of_memory, self._added))
        removed = [tree.renamed(self._names) for one in self._removed if not one.home for tree in one.stored]
        removed = [one for one in removed if kept_terms.isdisjoint(one.names())]
        if (added or removed) and not self._knows_memory:
            change.warn(
                "The edits to individuals were not applied: since the export some were forgotten, or are "
                "not yours to read. Edit a new export."
            )
            return
        for one in (one for one in added if not isinstance(one.subject, NamedNode)):
            change.warn(f"The memory cannot hold {one.key[:300]}, so it was left out.")
        individuals = IndividualEdits(change, source)
        individuals.apply([one for one in added if isinstance(one.subject, NamedNode)], removed, self._new)
        reply.entities_created, reply.facts_stated = individuals.created, individuals.stated
        reply.facts_ended = individuals.ended
