"""Checks XML and rewrites it plainly.

Oxigraph's reader accepts a file that is cut off, expands entities without limit, refuses some legal ones
and garbles XML literals. It is only given what expat has read, with each element on its original line.
"""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import ParseError, canonicalize
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from kg.formats.syntaxes import malformed
from kg.model import limits
from kg.model.errors import KgError
from kg.model.terms import RDF

NO_LANGUAGE = "x-kg-none"
"""Stands for an empty xml:lang, which undoes an outer language and which Oxigraph refuses."""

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
        self._line = 1
        self._open: list[dict[str, str]] = []
        """The attributes of each element that has not ended."""
        self._literal: tuple[int, int] | None = None
        """Inside an XML literal: the depth of its property, and the first of its parts."""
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
            if self._open and error.lineno > self._text.rstrip().count("\n"):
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
        self._open.append(attributes)
        if len(self._open) > limits.FILE_DEPTH:
            raise self._refusal(f"elements nest more than {limits.FILE_DEPTH} deep", "Flatten it")
        if self._literal:
            self._write(f"<{name}{_written(attributes)}>")
            return
        self._respell(attributes)
        behind = max(0, self._parser.CurrentLineNumber + self._skipped_lines - self._line)
        self._line += behind
        padding = "\n" * behind
        if len(self._open) > 1:
            self._write(f"<{name}{padding}{_written(attributes)}>")
        else:
            prefix, _, local = name.rpartition(":")
            self._result.root = self._result.prefixes.get(prefix, "") + local
            self._write(f"{padding}<{name}{_written(attributes)}>")

    def _respell(self, attributes: dict[str, str]) -> None:
        for key, value in list(attributes.items()):
            prefix, _, local = key.partition(":")
            if prefix == "xmlns":
                self._result.prefixes.setdefault(local, value)
            elif (key, value) == ("xml:lang", ""):
                attributes[key] = NO_LANGUAGE
            elif (local, value) == ("parseType", "Literal"):
                del attributes[key]
                attributes[f"{prefix}:datatype"] = RDF.XMLLiteral.value
                self._literal = len(self._open), len(self._parts) + 1

    def _end(self, name: str) -> None:
        if self._literal and self._literal[0] == len(self._open):
            start, self._literal = self._literal[1], None
            self._parts[start:] = [escape(self._canonical("".join(self._parts[start:])))]
        self._open.pop()
        self._write(f"</{name}>")

    def _canonical(self, content: str) -> str:
        """Each element of an XML literal declares just the namespaces that it uses."""
        declared = {key: iri for one in self._open for key, iri in one.items() if key.startswith("xmlns")}
        try:
            wrapped = canonicalize(f'<_:_ xmlns:_="urn:_"{_written(declared)}>{content}</_:_>')
        except ParseError as error:
            raise self._refusal(f"in an XML literal, {error.msg}", "Correct the file") from None
        return wrapped[wrapped.index(">") + 1 : wrapped.rindex("<")]

    def _characters(self, text: str) -> None:
        self._line += text.count("\n")
        self._write(escape(text, {"\r": "&#13;"}))


def _written(attributes: dict[str, str]) -> str:
    return "".join(
        f" {key}={quoteattr(value)}" if _SPECIAL.search(value) else f' {key}="{value}"'
        for key, value in attributes.items()
    )
