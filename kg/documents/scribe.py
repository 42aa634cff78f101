"""Writing documents. Operations, the mirror, connectors and importers all go through here."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from pyoxigraph import NamedNode

from kg.documents.claims import entity_of_kind
from kg.documents.finding import IS_DOCUMENT, document_at, documents_at, key_of_path
from kg.documents.linking import Linker, changed_names
from kg.documents.markdown import Markdown
from kg.documents.paths import checked_path, digest_of, file_name, folded, stem, without_suffix
from kg.documents.targets import Targets, link_keys
from kg.memory.documents import Document, read_document_at
from kg.memory.entities import Entity
from kg.memory.lineage import attach
from kg.memory.naming import add_aliases, describe_in
from kg.memory.resolving import best_named, entities_named
from kg.model import limits
from kg.model.errors import conflict, quoted, too_large
from kg.model.names import name_key
from kg.model.terms import KGS, PROV, RDF, RDFS, SKOS
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.change import Change
from kg.storage.periods import ASSERTED, PROPOSED

Outcome = Literal["created", "updated", "unchanged"]


@dataclass(frozen=True)
class Saved:
    iri: NamedNode
    outcome: Outcome


@contextmanager
def writing(change: Change, *, looks_around: bool = True) -> Iterator["Scribe"]:
    """Links become facts at the end, so the documents of one change may come in any order.

    With `looks_around`, a link that leads nowhere may name what the caller reads in other scopes.
    """
    scribe = Scribe(change)
    yield scribe
    scribe.finish(looks_around)


class Scribe:
    """Works in the scopes being written. A refusal changes nothing, so a batch can go on after one."""

    def __init__(self, change: Change) -> None:
        self._change, self._view, self._scopes = change, change.view, change.scopes
        self._unlinked: dict[NamedNode, Markdown] = {}

    def current(self, iri: NamedNode) -> Document:
        return Document(self._view.describe(iri, self._scopes))

    def write(
        self,
        path: str,
        text: str | Markdown,
        *,
        overwrite: bool = False,
        tags: Sequence[str] | None = None,
        pinned: bool | None = None,
        trust: str = ASSERTED,
        origin: NamedNode | None = None,
    ) -> Saved:
        """`origin` is the source that it came from. `tags` and `pinned` stay as they are if None."""
        markdown = Markdown(text) if isinstance(text, str) else text
        change, path, body = self._change, checked_path(path), markdown.body
        _refuse_if_too_large(path, markdown)
        known = next(iter(documents_at(self._view, path, self._scopes)), None)
        is_live = known is not None and not known.is_deleted
        if known and is_live:
            if known.body(self._view) != body:
                self._refuse_to_replace(known, overwrite, trust)
            elif trust == PROPOSED and known.trust == ASSERTED:
                return Saved(known.iri, "unchanged")
            attach(change, known.triples, origin)
        iri = known.iri if known else self._create(path, origin)
        changed = change.set(iri, {KGS.trust: trust}, self._scopes)
        if tags is not None:
            changed |= change.set(iri, {KGS.givenTag: _distinct_tags(tags)}, self._scopes)
        if pinned is not None:
            changed |= change.set(iri, {KGS.pinned: pinned or None}, self._scopes)
        if not known or not is_live or known.body(self._view) != body:
            self._add_revision(iri, body)
        elif not changed:
            self._unlinked[iri] = markdown  # What it links to may have appeared in another scope.
            return Saved(iri, "unchanged")
        self._describe(iri, known.path if known else path, markdown, known)
        return Saved(iri, "updated" if is_live else "created")

    def revise(self, document: Document, body: str) -> None:
        """Another body, with the trust and the sources that it has."""
        markdown = Markdown(body)
        _refuse_if_too_large(document.path, markdown)
        self._add_revision(document.iri, body)
        self._describe(document.iri, document.path, markdown, document)

    def restate(self, document: Document, to: str, body: str) -> None:
        """The path and the body that it has in another store. It may be deleted, or have no revision yet.

        The path may be another's, which the caller must settle before the change ends.
        """
        markdown, path = Markdown(body), checked_path(to)
        _refuse_if_too_large(path, markdown)
        if document.is_deleted or document.body(self._view) != body:
            self._add_revision(document.iri, body)
        self._describe(document.iri, path, markdown, document)

    def move(self, document: Document, to: str) -> None:
        path = self._free_path(document, to)
        self._describe(document.iri, path, Markdown(document.body(self._view)), document)

    def _free_path(self, document: Document, to: str) -> str:
        path, taken = checked_path(to), document_at(self._view, checked_path(to), self._scopes)
        if taken and taken.iri != document.iri:
            raise conflict(f"There is a document at {quoted(taken.path)}. Choose another path.")
        return path

    def delete(self, document: Document) -> None:
        """Its revisions stay, and a write to its path continues them."""
        self._add_revision(document.iri, None)
        self._change.set(document.iri, {KGS.linkKey: None, KGS.describes: None}, self._scopes)
        self._unlinked[document.iri] = Markdown("")

    def finish(self, looks_around: bool) -> None:
        change, written = self._change, self._unlinked
        if looks_around and len(self._view.scope_sets) > 2:
            self._bring_in_targets()
        linker = Linker(change)
        for iri, markdown in written.items():
            linker.link(self.current(iri), markdown)
        linker.follow(changed_names(change, lambda one: one.iri in written).get(self._scopes, ()), written)
        linker.follow(changed_names(change, lambda one: one.iri not in written).get(self._scopes, ()))

    def _refuse_to_replace(self, known: Document, overwrite: bool, trust: str) -> None:
        ref, number = self._view.iris.ref(known.iri), known.revision(self._view).number
        if trust == PROPOSED and known.trust == ASSERTED:
            raise conflict(f"{quoted(known.path)} is asserted, and a proposal cannot replace it.", ref=ref)
        if not overwrite:
            raise conflict(
                f"{quoted(known.path)} exists with another body (revision {number}). Pass overwrite to "
                "replace it, use edit_document to change a part, or choose another path.",
                ref=ref,
                revision=number,
            )

    def _create(self, path: str, origin: NamedNode | None) -> NamedNode:
        properties = {RDF.type: self._view.iris.term("Document"), KGS.key: IS_DOCUMENT, KGS.path: path}
        return self._change.create("entities", {**properties, PROV.wasDerivedFrom: origin}, self._scopes)

    def _add_revision(self, iri: NamedNode, body: str | None) -> None:
        document = self.current(iri)
        number = document.revision(self._view).number + 1 if document.triples.terms(KGS.revision) else 1
        properties = {RDF.type: KGS.Revision, PROV.wasDerivedFrom: iri, KGS.revisionNumber: number}
        revision = self._change.create("revisions", {**properties, KGS.text: body}, self._scopes)
        digest = None if body is None else digest_of(body)
        self._change.set(iri, {KGS.revision: revision, KGS.contentHash: digest}, self._scopes)

    def _describe(self, iri: NamedNode, path: str, markdown: Markdown, former: Document | None) -> None:
        """Aliases and identifiers that did not come from the former text stay."""
        change, present = self._change, self.current(iri).triples
        if problem := markdown.front_matter.problem:
            change.warn(f"{quoted(path)}: The front matter is kept but not read, because {problem}.")
        title = markdown.title or stem(path)
        stale = self._names_given_by(former) if former else set()
        aliases = [one for one in present.texts(SKOS.altLabel) if name_key(one) not in stale]
        kept_keys = [key for key in present.texts(KGS.nameKey) if key not in stale]
        properties = {
            KGS.path: path,
            RDFS.label: title,
            SKOS.altLabel: sorted({*aliases, *markdown.aliases} - {title}),
            KGS.nameKey: sorted({*kept_keys, *_name_keys(path, markdown)}),
            KGS.tag: _distinct_tags([*present.texts(KGS.givenTag), *markdown.tags]),
            KGS.linkKey: sorted({key for link in markdown.links for key in link_keys(link)}),
            KGS.describes: (entity := self._typed_entity(title, markdown)) and entity.iri,
        }
        change.set(iri, properties, self._scopes)
        change.add(iri, {KGS.key: key_of_path(path)}, self._scopes)
        self._unlinked[iri] = markdown

    def _names_given_by(self, former: Document) -> set[str]:
        revisions = (
            former.revisions(self._view)[-3:-1] if former.is_deleted else [former.revision(self._view)]
        )
        return {key for one in revisions for key in _name_keys(former.path, Markdown(one.body or ""))}

    def _typed_entity(self, title: str, markdown: Markdown) -> Entity | None:
        """With `type: person` the document is about a Person who is called as it is."""
        vocabulary = vocabulary_of(self._view)
        kinds = vocabulary.kinds.candidates(markdown.front_matter.text("type") or "Document")
        if len(kinds) != 1 or self._view.iris.term("Document") in vocabulary.ancestors(kinds[0].iri):
            return None
        return entity_of_kind(self._change, title, [kinds[0].iri], self._scopes)

    def _bring_in_targets(self) -> None:
        """As in any write, the kind and the name of an entity cross into the scopes being written."""
        view, targets = self._view, Targets(self._view, self._scopes)
        missing = {
            link.target
            for iri, markdown in self._unlinked.items()
            for link in markdown.links
            if link.is_wikilink and not targets.of(link, self.current(iri).path)
        }
        for name in sorted(missing):
            named = best_named(name, entities_named(view, name))
            if len(named) == 1 and not ((found := read_document_at(view, named[0].iri)) and found.is_deleted):
                describe_in(self._change, named[0], self._scopes)
                add_aliases(self._change, named[0].iri, [name], self._scopes)


def _name_keys(path: str, markdown: Markdown) -> set[str]:
    names = [stem(path), without_suffix(path), file_name(path), markdown.title, *markdown.aliases]
    return {name_key(name) for name in (*names, markdown.front_matter.text("permalink")) if name}


def _distinct_tags(tags: Iterable[str]) -> list[str]:
    """Tags that differ only in case are one, spelt as it first was."""
    distinct: dict[str, str] = {}
    for tag in filter(None, (one.strip().lstrip("#") for one in tags)):
        distinct.setdefault(folded(tag), tag)
    return list(distinct.values())


def _refuse_if_too_large(path: str, markdown: Markdown) -> None:
    if len(markdown.body) > limits.TEXT_CHARACTERS:
        raise too_large(f"{quoted(path)} has more than {limits.TEXT_CHARACTERS:,} characters. Split it.")
    names = len(markdown.aliases) + len(set(markdown.tags))
    if names > limits.LIST_ITEMS or len(markdown.links) + len(markdown.observations) > limits.BATCH_RECORDS:
        raise too_large(
            f"{quoted(path)} has more than {limits.BATCH_RECORDS:,} links and observations, or more than "
            f"{limits.LIST_ITEMS:,} tags and aliases. Split it."
        )
