"""The structure that a note's text declares itself. Lines in fenced code declare nothing."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from kg.model import limits
from kg.model.errors import too_large
from kg.model.names import name_key

_KIND = r"[^\W\d_]\w{0,99}"
_NAME = rf"\S.{{0,{limits.NAME_CHARACTERS - 1}}}"
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_HEADING = re.compile(rf"#[ \t]+({_NAME})")
_CLOSING_HASHES = re.compile(r"(?<=\s)#+$")
_TYPE = re.compile(rf"[-*+][ \t]+type:?[ \t]+({_KIND})", re.IGNORECASE)
_TAG = re.compile(rf"#({_KIND}):[ \t]*({_NAME})")
_LINK = re.compile(rf"[-*+][ \t]+({_KIND})[ \t]+\[({_KIND})\][ \t]+({_NAME})")


@dataclass(frozen=True)
class Link:
    predicate: str
    kind: str
    name: str


@dataclass
class Declarations:
    title: str | None = None
    types: list[str] = field(default_factory=list)
    tags: list[Link] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    @property
    def kinds(self) -> list[str]:
        named = [link.kind for link in (*self.tags, *self.links)]
        return list(dict.fromkeys([*self.types, *named] if self.title else named))

    def about(self, title: str | None, is_kind: Callable[[str], bool]) -> tuple[list[str], list[Link]]:
        """The kinds that the title is given, and the links from it."""
        own = [tag for tag in self.tags if title and name_key(tag.name) == name_key(title)]
        links = [link for link in (*self.tags, *self.links) if link not in own and is_kind(link.kind)]
        return list(filter(is_kind, [*self.types, *(tag.kind for tag in own)])), links


def declarations(text: str) -> Declarations:
    found = Declarations()
    for _, line in prose_lines(text):
        if match := _HEADING.fullmatch(line):
            found.title = found.title or _CLOSING_HASHES.sub("", match[1]).strip()
        elif match := _TYPE.fullmatch(line):
            found.types.append(match[1])
        elif match := _TAG.fullmatch(line):
            found.tags.append(Link("related_to", match[1], match[2]))
        elif match := _LINK.fullmatch(line):
            found.links.append(Link(*match.groups()))
    if len(found.tags) + len(found.links) > limits.LIST_ITEMS:
        raise too_large(f"The text declares more than {limits.LIST_ITEMS} facts. Send it in parts.")
    return found


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each with its number."""
    fence = ""
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        match = _FENCE.match(line)
        if fence:
            fence = "" if match and match[1].startswith(fence) else fence
        elif match and "`" not in line[match.end() :]:
            fence = match[1]
        else:
            yield number, line.strip()
