import json
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.context.compiler.splitting import turn_fragments
from kg.context.compiler.turns import read_turns
from kg.model.errors import KgError
from kg.model.tokens import estimate_tokens
from tests.support.examples import examples

WORDS = [
    "deploy",
    "billing",
    "the",
    "queue",
    "slow",
    "Ana:",
    "再起動",
    "é",
    "🙂",
    "why?",
    "done.",
    "\n",
    "\n\n",
    "  ",
]
GUARDED = [
    "```py\nretry(  x )\n\n\nretry(  x )\nretry(  x )\n```",
    "run `make  lint` first",
    "https://example.org/a_b?c=d#e",
    "1,234.50 EUR",
    "Never push to main.",
    "You cannot restart the primary; avoid failover.",
    "再起動してはいけません。",
]
prose = st.lists(st.sampled_from(WORDS), max_size=60).map(" ".join)
guarded = st.tuples(prose, st.sampled_from(GUARDED), prose).map("\n".join)
log_line = st.builds(
    "2025-01-01T10:00:{:02}Z WARN {}".format,
    st.integers(0, 59),
    st.sampled_from(["slow", "took 35 ms", "took 36 ms"]),
)
logs = st.lists(log_line, min_size=1, max_size=12).map("\n".join)
fragment = st.fixed_dictionaries(
    {"content": st.one_of(prose, guarded, logs, st.text(max_size=40), st.sampled_from(GUARDED))},
    optional={
        "priority": st.integers(-1, 2),
        "kind": st.sampled_from(["code", "prose", "system"]),
        "metadata": st.just({"verbatim": True}),
    },
)
requests = st.fixed_dictionaries(
    {"query": prose, "fragments": st.lists(fragment, max_size=12), "budget": st.integers(1, 400)}
)


def check(compiler, request):
    reply = compiler.compile_context(**request)
    content, fragments = reply["content"], [one["content"] for one in request["fragments"]]
    assert reply["tokens"] == estimate_tokens(content) <= request["budget"]
    assert json.dumps(compiler.compile_context(**request)) == json.dumps(reply)
    assert [one["index"] for one in reply["decisions"]] == list(range(len(fragments)))
    for text, decision in zip(fragments, reply["decisions"], strict=True):
        if handle := decision["handle"]:
            assert handle in reply["handles"]
            assert compiler.retrieve_fragment(handle=handle)["content"] == text
        else:
            assert text in content
        if any(part in text for part in GUARDED):
            assert decision["action"] in ("kept", "left_out", "duplicate")
    for figure in re.findall(r"took \S*(?: ms)?", content):
        assert any(figure in text for text in fragments) and figure.endswith("ms")


@examples(120)
@given(requests)
def test_any_request_fits_its_budget_repeats_itself_loses_nothing_and_alters_nothing_guarded(compiler, asked):
    check(compiler, asked)


@pytest.mark.slow
@settings(max_examples=3_000)
@given(requests)
def test_the_same_holds_for_many_more_requests(compiler, asked):
    check(compiler, asked)


lines = st.one_of(
    prose, log_line, st.text(max_size=20), st.sampled_from(["```", "User: hi", "## AI", *GUARDED])
)


@given(st.lists(lines, max_size=20).map("\n".join))
def test_splitting_a_marked_transcript_loses_only_white_space(text):
    text = f"User: start\n{text}\nend"
    _, turns = read_turns(text, "marked", [])
    parts = [one.content for turn in turns for one in turn_fragments(turn)]
    assert "".join("".join(parts).split()) == "".join(text.split())


keys = st.sampled_from(["role", "content", "message", "text", "name", "input", "function", "messages"])
values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner) | st.dictionaries(keys, inner),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(keys, values), max_size=3))
def test_any_json_lines_give_turns_with_text_or_a_clear_error(messages):
    with suppress(KgError):
        _, turns = read_turns("\n".join(map(json.dumps, messages)), "jsonl", [])
        assert turns and all(turn.text.strip() for turn in turns)
