"""How code, URLs, figures and sentences are recognised in a text."""

import re

FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})", re.MULTILINE)
CODE = re.compile(
    r"""```|~~~|`[^`\n]++`
    | ^[ \t]*+(?: (?:async\ )?(?:def|fn|func|function)\ \w++[(<] | class\ \w++(?:[(:]|\ \{)
        | import\ [\w.]++\r?$ | from\ [\w.]++\ import\b | (?:const|let|var)\ \w++\ = | \#include | \#!/
        | (?:SELECT|UPDATE|INSERT|DELETE|CREATE|ALTER|DROP)\ | [\w.]++\ =\ \S | [\w.]++\(.*\)\r?$ | @@\ -
        | \$\ \w | \{\s*+" | </?\w++[ >] | Traceback\ \( )
    | ^(?:\ {4}|\t)\s?[\w"'(] | :\r?\n[ \t]++\w
    | (?:[{}]|\);)[ \t\r]*+$""",
    re.MULTILINE | re.VERBOSE,
)
URL = re.compile(r"[a-z]://\S|\bwww\.\w|\bmailto:\S", re.IGNORECASE)
FIGURE = re.compile(r"\d")

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])|\n")


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]
