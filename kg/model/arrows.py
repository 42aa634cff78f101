"""A fact on one line, as `--fact` and the outline write it."""

import re

from kg.model.errors import invalid, quoted

EXAMPLE = "Ada:Person --works_at--> Acme:Organization"
_ARROW = re.compile(r"--((?:(?!--).)+)-->")
_QUOTED = re.compile(r'"([^"]*)"')
# Not `std::vector`, `10:30`, `Note: urgent` or `https://example.org`.
_KIND = re.compile(r"(?<!:):([^\W\d_][\w -]*)$")
_WHOLE_IRI = re.compile(r"urn:\S+|mailto:[^\s:]+", re.IGNORECASE)


def parse_fact(text: str) -> dict[str, str]:
    """`Name:Kind --predicate--> Name:Kind`. Double quotes protect a name with a colon or an arrow."""
    protected = _QUOTED.match(text, len(text) - len(text.lstrip()))
    arrow = _ARROW.search(text, protected.end() if protected else 0)
    if arrow is None:
        raise _malformed(text, "it has no arrow")
    subject, object = text[: arrow.start()].strip(), text[arrow.end() :].strip()
    if _ARROW.search(_QUOTED.sub("", object)):
        raise _malformed(text, "it has two arrows; give each fact its own --fact")
    fact = {**_end("subject", subject), "predicate": arrow[1].strip("- "), **_end("object", object)}
    for part in ("subject", "predicate", "object"):
        if not fact[part]:
            raise _malformed(text, f"it has no {part}")
    return fact


def _end(part: str, text: str) -> dict[str, str]:
    kind = None if _WHOLE_IRI.fullmatch(text) else _KIND.search(text)
    name = text[: kind.start()].strip() if kind else text
    if protected := _QUOTED.fullmatch(name):
        name = protected[1]
    return {part: name} | ({f"{part}_kind": kind[1]} if kind else {})


def _malformed(text: str, cause: str) -> Exception:
    return invalid(f'{quoted(text)} is not a fact: {cause}. Write it like "{EXAMPLE}".')
