"""The rules. The first that applies to a fragment says how it may be treated."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from kg.context.compiler import patterns
from kg.context.compiler.fragments import Fragment
from kg.context.compiler.logs import is_log
from kg.context.compiler.prohibitions import forbids

Risk = Literal["low", "medium", "high"]
RISKS: tuple[Risk, ...] = ("low", "medium", "high")


@dataclass(frozen=True)
class Rule:
    name: str
    applies: Callable[[Fragment], bool]
    what: str
    loss: Risk
    """The risk of leaving such a fragment out."""
    whole: bool = True
    """It is shown exactly as it is, or not at all."""


def _is(*kinds: str, having: re.Pattern[str]) -> Callable[[Fragment], bool]:
    return lambda fragment: fragment.kind in kinds or bool(having.search(fragment.content))


def _is_log(fragment: Fragment) -> bool:
    is_declared = fragment.kind in ("log", "logs")
    return is_declared or (
        fragment.kind != "code" and not patterns.FENCE.search(fragment.content) and is_log(fragment.content)
    )


PROHIBITION_KINDS = ("prohibition", "constraint", "rule")


def _is_prohibition(fragment: Fragment) -> bool:
    """A comment in code that says `do not` is code."""
    is_code = fragment.kind == "code" or patterns.FENCE.match(fragment.content)
    return fragment.kind in PROHIBITION_KINDS or (not is_code and forbids(fragment.content))


CACHEABLE = Rule("cacheable", lambda fragment: fragment.cacheable, "It is cacheable, so it leads", "high")
VERBATIM = Rule("verbatim", lambda fragment: fragment.verbatim, "It is marked verbatim", "high")
LOG = Rule("log", _is_log, "It is a log", "medium", whole=False)
PROHIBITION = Rule("prohibition", _is_prohibition, "It holds a prohibition", "high")
CODE = Rule("code", _is("code", "diff", having=patterns.CODE), "It holds code", "high")
URL = Rule("url", _is("url", having=patterns.URL), "It holds a URL", "high")
FIGURE = Rule("figure", _is("figure", having=patterns.FIGURE), "It holds a figure", "high")
PROSE = Rule("prose", lambda fragment: True, "It is prose", "medium", whole=False)

RULES = (CACHEABLE, VERBATIM, LOG, PROHIBITION, CODE, URL, FIGURE, PROSE)
DUPLICATE = "duplicate"
"""The one rule that compares fragments with each other."""
OPTIONAL_RULES = (DUPLICATE, *(rule.name for rule in RULES if rule is not PROSE))


def rule_for(fragment: Fragment, disabled: Collection[str]) -> Rule:
    return next(rule for rule in RULES if rule.name not in disabled and rule.applies(fragment))
