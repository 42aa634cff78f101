"""What a document's body declares: its title, tags, links and observations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote

from kg.documents.front_matter import FrontMatter, read_front_matter
from kg.documents.paths import is_markdown
from kg.memory.documents import split_front_matter
from kg.model import limits

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LINE_END = re.compile(r"\r\n?|\n")
_PASTED_BULLET = re.compile(r"(?<![^\r\n])([ \t]*[-*+])\xa0")
"""Text from a web page has a no-break space there, with which CommonMark sees no list."""
_TICKS = re.compile(r"`+")
_HTML_CODE = re.compile(r"<(code|pre)\b[^<>]*>(?:(?!<\1\b).)*?</\1>", re.DOTALL | re.IGNORECASE)
_WIKILINK = re.compile(r"(?<!\\)(!?)\[\[([^\[\]\r\n\0]{1,2000})\]\]")
_INNER = re.compile(r"([^#|]*?)(?:#([^|]*?))?(?:\\?\|(.*))?")
_MARKDOWN_LINK = re.compile(
    r"(?<!\\)(!?)\[([^\[\]\r\n]{0,500})\]\(<?([^()<>#:\r\n\0]{1,2000})(?:#([^()<>\r\n]{0,500}))?>?\)"
)
_ATTACHMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|wav|ogg|flac|mov|mkv|webm|canvas|base)\Z",
    re.IGNORECASE,
)
_TAG = re.compile(r"(?<!\S)#([\w/-]{1,200})")
_OBSERVATION = re.compile(r"\[(?![ -~]\])(\w[\w &+./'-]{0,60})\]\s+(\S.*)", re.DOTALL)
"""One ASCII sign in brackets is a task's state."""
_RELATION = re.compile(
    r"""("?)([^\W\d_][\w-]{0,60}(?: [\w-]{1,30}){0,3})\1:{0,2}\s+"""
    r"(\[\[[^\[\]]+\]\](?:,? ?(?:and )?\[\[[^\[\]]+\]\])*)\s*(?:\(([^()]*)\))?\.?"
)
_CONTEXT = re.compile(r"\s\(([^()]+)\)\Z")


@dataclass(frozen=True)
class Link:
    target: str
    span: tuple[int, int]
    """Where the target stands in the body."""
    heading: str | None = None
    """A block's id starts with `^`."""
    alias: str | None = None
    is_embed: bool = False
    is_wikilink: bool = True
    predicate: str | None = None
    context: str | None = None


@dataclass(frozen=True)
class Observation:
    category: str
    text: str
    tags: tuple[str, ...]
    context: str | None


@dataclass(frozen=True)
class _Block:
    """A paragraph or a heading."""

    start: int
    source: str
    """Its lines as they stand in the body, with code blanked out."""
    content: str
    is_item: bool
    is_title: bool


@cache
def _parser() -> "MarkdownIt":
    """It finds the blocks. Inline tokens have no positions, which a move needs in order to rewrite a link."""
    from markdown_it import MarkdownIt  # Slow to import, and many stores hold no document.

    return MarkdownIt("commonmark", {"html": False, "maxNesting": 60}).disable(["inline", "reference"])


class Markdown:
    """Each part is parsed when it is first asked for."""

    def __init__(self, body: str) -> None:
        self.body = body
        self._yaml, self.prose = split_front_matter(body)

    @cached_property
    def front_matter(self) -> FrontMatter:
        return read_front_matter(self._yaml)

    @cached_property
    def _blocks(self) -> list[_Block]:
        prose, offset = self.prose, len(self.body) - len(self.prose)
        starts = [0, *(match.end() for match in _LINE_END.finditer(prose)), len(prose)]
        tokens, blocks = _parser().parse(_PASTED_BULLET.sub(r"\1 ", prose)), []
        for index, token in enumerate(tokens):
            if token.type == "inline" and token.map:
                start, end = (starts[line] for line in token.map)
                is_item = index > 1 and tokens[index - 2].type == "list_item_open"
                is_title = index == 1 and tokens[0].tag == "h1"
                source = _without_code(prose[start:end])
                blocks.append(_Block(offset + start, source, token.content, is_item, is_title))
        return blocks

    @property
    def title(self) -> str | None:
        """Of the front matter, or else a first-level heading with which the prose begins."""
        heading = next((block.content for block in self._blocks[:1] if block.is_title), "")
        shown = _WIKILINK.sub(lambda link: link[2].rpartition("|")[2], heading)
        return self.front_matter.text("title") or " ".join(shown.split())[: limits.NAME_CHARACTERS] or None

    @property
    def aliases(self) -> list[str]:
        return self.front_matter.texts("aliases", "alias")

    @property
    def tags(self) -> list[str]:
        listed = [tag for text in self.front_matter.texts("tags", "tag") for tag in text.split(" #")]
        return [*listed, *(tag for block in self._blocks for tag in _tags(_WIKILINK.sub("x", block.source)))]

    @cached_property
    def links(self) -> list[Link]:
        found = list(_wikilinks(self._yaml, self.body.find(self._yaml)))
        for block in self._blocks:
            links = list(_wikilinks(block.source, block.start))
            if links and block.is_item and (typed := _RELATION.fullmatch(_first_line(block.content))):
                listed = typed[3].count("[[")
                links[:listed] = (
                    replace(one, predicate=typed[2], context=typed[4]) for one in links[:listed]
                )
            found += [*links, *_markdown_links(block.source, block.start)]
        return [link for link in found if link.target and not _ATTACHMENT.search(link.target)]

    @cached_property
    def observations(self) -> list[Observation]:
        matches = (_OBSERVATION.fullmatch(block.content) for block in self._blocks if block.is_item)
        worded = (match for match in matches if match and _has_letter(match[1]))  # Not a date or a citation.
        return [_observation(match[1].strip(), " ".join(match[2].split())) for match in worded]


def _first_line(text: str) -> str:
    return " ".join(text.partition("\n")[0].split())


def _observation(category: str, text: str) -> Observation:
    context = _CONTEXT.search(text)
    said = text[: context.start()] if context else text
    return Observation(category, said, tuple(_tags(_without_code(said))), context[1] if context else None)


def _tags(text: str) -> list[str]:
    """`#12` is a number, not a tag."""
    return [tag for tag in _TAG.findall(text) if _has_letter(tag)]


def _has_letter(text: str) -> bool:
    return any(sign.isalpha() for sign in text)


def _without_code(text: str) -> str:
    """A span runs from some backticks to the next run of as many. Every position stays as it is."""
    runs = list(_TICKS.finditer(text))
    closers: dict[int, int] = {}
    latest: dict[str, int] = {}
    for run in reversed(runs):
        if run[0] in latest:
            closers[run.start()] = latest[run[0]]
        latest[run[0]] = run.end()
    pieces, done = [], 0
    for start in (run.start() for run in runs):
        if start >= done and start in closers and text[start - 1 : start] != "\\":
            pieces += [text[done:start], "\0" * (closers[start] - start)]
            done = closers[start]
    return _HTML_CODE.sub(lambda code: "\0" * len(code[0]), "".join(pieces) + text[done:])


def _wikilinks(text: str, offset: int) -> Iterator[Link]:
    for match in _WIKILINK.finditer(text):
        inner = _INNER.fullmatch(match[2])
        assert inner is not None
        target, heading, alias = ((part or "").strip() for part in inner.groups())
        start = offset + match.start(2)
        yield Link(target, (start, start + inner.end(1)), heading or None, alias or None, bool(match[1]))


def _markdown_links(text: str, offset: int) -> Iterator[Link]:
    for match in _MARKDOWN_LINK.finditer(text):
        if is_markdown(target := unquote(match[3])):
            span, heading = (offset + match.start(3), offset + match.end(3)), unquote(match[4] or "")
            yield Link(target, span, heading or None, match[2] or None, bool(match[1]), is_wikilink=False)
