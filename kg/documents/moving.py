"""A move rewrites the links that it would break or redirect, as Obsidian does."""

import posixpath
from dataclasses import replace
from urllib.parse import quote

from pyoxigraph import NamedNode

from kg.documents.markdown import Link, Markdown
from kg.documents.paths import file_name, stem, without_suffix
from kg.documents.scribe import Scribe
from kg.documents.targets import Targets, linking_to
from kg.memory.documents import Document
from kg.model.errors import invalid, quoted
from kg.model.names import name_key
from kg.storage.view import View

_NOT_IN_A_WIKILINK = frozenset("#|[]")


def move_with_links(view: View, scribe: Scribe, document: Document, to: str) -> list[Document]:
    """Returns the documents that got a new revision."""
    scopes, names = document.scopes, {name_key(stem(document.path)), name_key(stem(to))}
    holders = {one.iri: one for one in (document, *linking_to(view, names, scopes))}
    targets = Targets(view, scopes)
    led_to = {iri: _files_linked(view, targets, holder) for iri, holder in holders.items()}
    scribe.move(document, to)
    targets, rewritten = Targets(view, scopes), []
    for iri, links in led_to.items():
        holder = scribe.current(iri)
        before = body = holder.body(view)
        for link, meant in sorted(links, key=lambda pair: pair[0].span, reverse=True):
            if not _leads_to(targets, link, holder, meant):
                start, end = link.span
                body = body[:start] + _spelling(targets, link, holder, scribe.current(meant)) + body[end:]
        if body != before:
            scribe.revise(holder, body)
            rewritten.append(holder)
    return rewritten


def _files_linked(view: View, targets: Targets, holder: Document) -> list[tuple[Link, NamedNode]]:
    found = ((link, targets.file(link, holder.path)) for link in Markdown(holder.body(view)).links)
    return [(link, target.iri) for link, target in found if target]


def _leads_to(targets: Targets, link: Link, holder: Document, meant: NamedNode) -> bool:
    return (found := targets.file(link, holder.path)) is not None and found.iri == meant


def _spelling(targets: Targets, link: Link, holder: Document, meant: Document) -> str:
    """A bare name stays one while that is enough."""
    if not link.is_wikilink:
        return quote(posixpath.relpath("/" + file_name(meant.path), "/" + posixpath.dirname(holder.path)))
    whole = without_suffix(meant.path)
    for text in (whole, "/" + whole) if "/" in link.target else (stem(whole), whole, "/" + whole):
        if _NOT_IN_A_WIKILINK.isdisjoint(text) and _leads_to(
            targets, replace(link, target=text), holder, meant.iri
        ):
            return text
    raise invalid(
        f"{quoted(holder.path)} links to it, and no wikilink can name {quoted(meant.path)}. "
        "Choose a path without #, |, [ and ]."
    )
