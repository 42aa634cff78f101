"""Checks XML and rewrites it plainly.

Oxigraph's reader accepts a file that is cut off, expands entities without limit and refuses some legal
ones. It is only ever given what expat has read, with every element on the line where it stood.
"""

import re
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from kg.formats.syntaxes import malformed
from kg.model import limits
from kg.model.errors import KgError

_ENTITY = re.compile(r"&([^\W\d][\w.-]*);")
_BUILT_IN_ENTITIES = ("amp", "lt", "gt", "quot", "apos")
_SPECIAL = re.compile('[&<>"\n\r\t]')


@dataclass
class PlainXml:
    text: str = ""
    root: str = ""
    """The root element's IRI."""
    prefixes: dict[str, str] = field(default_factory=dict)


def plain_xml(text: str) -> PlainXml:
    return _Rewriter(text).rewrite()


class _Rewriter:
    def __init__(self, text: str) -> None:
        # A declaration must come first, though people leave blank lines before it.
        self._text = text.lstrip()
        self._skipped_lines = text.count("\n", 0, len(text) - len(self._text))
        self._room = len(text) * limits.ENTITY_GROWTH + limits.MIB
        self._result = PlainXml()
        self._parts: list[str] = []
        self._entities = set(_BUILT_IN_ENTITIES)
        self._line, self._depth = 1, 0
        self._has_outside_dtd = False
        parser = self._parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = self._entity
        parser.NotStandaloneHandler = self._outside_dtd

    def rewrite(self) -> PlainXml:
        try:
            self._parser.Parse(self._text.encode(), True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            if self._depth and error.lineno > self._text.rstrip().count("\n"):
                cause += ", as if the file were cut off"
            if "amplification" in cause:
                raise self._too_expanded() from None
            raise malformed(cause, error.lineno + self._skipped_lines, error.offset + 1) from None
        for use in _ENTITY.finditer(self._text) if self._has_outside_dtd else ():
            if use[1] not in self._entities:
                line = self._text.count("\n", 0, use.start()) + 1 + self._skipped_lines
                raise malformed(f"{use[0]} is not declared here, and no DTD is ever fetched", line)
        self._result.text = "".join(self._parts)
        return self._result

    def _refusal(self, cause: str, advice: str) -> KgError:
        parser = self._parser
        line = parser.CurrentLineNumber + self._skipped_lines
        return malformed(cause, line, parser.CurrentColumnNumber + 1, advice)

    def _too_expanded(self) -> KgError:
        cause = f"its entities expand to more than {limits.ENTITY_GROWTH} times its size"
        return self._refusal(cause, "Write their text out")

    def _outside_dtd(self) -> int:
        self._has_outside_dtd = True
        return 1

    def _entity(self, name: str, _: bool, value: str | None, *__: str | None) -> None:
        if value is None:
            raise self._refusal(f"the entity {name} is external, and is never fetched", "Write its text out")
        self._entities.add(name)

    def _write(self, part: str) -> None:
        self._room -= len(part)
        if self._room < 0:
            raise self._too_expanded()
        self._parts.append(part)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.FILE_DEPTH:
            raise self._refusal(f"elements nest more than {limits.FILE_DEPTH} deep", "Flatten it")
        for key, value in attributes.items():
            if key.partition(":")[0] == "xmlns":
                self._result.prefixes.setdefault(key.partition(":")[2], value)
        if self._depth == 1:
            prefix, _, local = name.rpartition(":")
            self._result.root = self._result.prefixes.get(prefix, "") + local
        written = "".join(
            f" {key}={quoteattr(value)}" if _SPECIAL.search(value) else f' {key}="{value}"'
            for key, value in attributes.items()
        )
        behind = max(0, self._parser.CurrentLineNumber + self._skipped_lines - self._line)
        self._line += behind
        padding = "\n" * behind
        self._write(f"{padding}<{name}{written}>" if self._depth == 1 else f"<{name}{padding}{written}>")

    def _end(self, name: str) -> None:
        self._depth -= 1
        self._write(f"</{name}>")

    def _characters(self, text: str) -> None:
        self._line += text.count("\n")
        self._write(escape(text, {"\r": "&#13;"}))
