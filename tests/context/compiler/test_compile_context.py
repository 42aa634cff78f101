import pytest

from kg.model import limits
from kg.model.errors import KgError
from kg.model.scopes import Caller

PROHIBITION = "You cannot restart the primary; avoid failover."
FILLER = [
    f"The deploy of the {word} service went well, and everyone was pleased." for word in "abcdefghijklmnop"
]


def rules(compiler, *fragments):
    return [
        one["rule"]
        for one in compiler.compile_context(query="", fragments=fragments, budget=999)["decisions"]
    ]


@pytest.mark.parametrize("budget", [10, 20, 50])
def test_a_prohibition_is_kept_verbatim_under_a_tight_budget(compiler, budget):
    reply = compiler.compile_context(query="deploy", fragments=[*FILLER, PROHIBITION], budget=budget)
    assert PROHIBITION in reply["content"]
    assert (reply["decisions"][-1]["rule"], reply["decisions"][-1]["action"]) == ("prohibition", "kept")


def test_a_prohibition_that_cannot_fit_is_a_high_risk_with_a_warning(compiler):
    reply = compiler.compile_context(query="", fragments=[PROHIBITION], budget=5)
    assert (reply["content"], reply["risk"]) == ("", "high") and "prohibition" in reply["warnings"][0]


@pytest.mark.parametrize(
    "text",
    [
        "Never force-push.",
        "WARNING: never restart the primary.",
        "- Don’t touch the ledger",
        "Keys must not leave the vault.",
        "The primary can't be restarted.",
        "Deploys on Friday are not allowed.",
        "When in doubt, do not merge.",
        "We should avoid failover.",
        "本番を再起動してはいけません。",
        "再起動は避けてください。",
        "On Fridays do not deploy.",
        "Do **not** restart it.",
        "You must\nnot restart it.",
        "No deploys on Friday.",
        "Failover should be avoided.",
    ],
)
def test_prohibitions_are_known_in_many_wordings(compiler, text):
    assert rules(compiler, text) == ["prohibition"]


def test_each_fragment_gets_the_first_rule_that_applies(compiler):
    given = [
        "def f(x):\n  pass",
        "See https://example.org",
        "It costs 40 euros.",
        "I can't wait, I never went.",
    ]
    assert rules(compiler, *given) == ["code", "url", "figure", "prose"]


@pytest.mark.parametrize("as_one", [True, False])
@pytest.mark.parametrize(
    "line",
    [
        "2025-03-01T10:{:02}:{:02}.120Z ERROR cannot reach db-1",
        "[2025-03-01 10:{:02}:{:02},120] ERROR cannot reach db-1",
        "Mar  1 10:{:02}:{:02} web sshd[7]: cannot reach db-1",
        "ERROR cannot reach db-1 at 2025-03-01T10:{:02}:{:02}Z",
        "\x1b[31m10:{:02}:{:02}\x1b[0m cannot reach db-1",
        "ERROR 10:{:02}:{:02} cannot reach db-1",
        '{{"level": "error", "time": "2025-03-01T10:{:02}:{:02}+01:00", "msg": "cannot reach db-1"}}',
        '10.0.0.1 - - [01/Mar/2025:10:{:02}:{:02} +0000] "GET /db-1" 500',
        "174082{:02}{:02} cannot reach db-1",
        '{{"level":50,"time":174082{:02}{:02}123,"msg":"cannot reach db-1"}}',
        "<34>1 2025-03-01T10:{:02}:{:02}Z web cannot reach db-1",
        "1:M 01 Mar 2025 10:{:02}:{:02}.120 # cannot reach db-1",
        "2025年3月1日 10時{:02}分{:02}秒 接続失敗",
        '10:{:02}:{:02} ERROR db\nTraceback (most recent call last):\n  File "a.py"\nKeyError: 1',
        "10:{:02}:{:02} ERROR db\njava.io.IOException: x\n\tat a.b(C.java:1)\nCaused by: a.Boom",
    ],
)
def test_200_log_lines_that_differ_only_in_time_become_one_with_a_count(compiler, line, as_one):
    lines = [line.format(*divmod(second, 60)) for second in range(200)]
    fragments = ["\n".join(lines)] if as_one else lines
    reply = compiler.compile_context(
        query="db", fragments=[{"content": one} for one in fragments], budget=50_000
    )
    assert reply["content"] == f"{lines[0]} (x200)"
    assert compiler.retrieve_fragment(handle=reply["handles"][-1])["content"] == fragments[-1]


def test_lines_that_differ_in_a_figure_or_in_a_time_that_they_name_stay_apart(compiler):
    log = "\n".join(
        [f"10:00:0{n} INFO took {n} ms" for n in range(3)]
        + [f"WARN lease ends at 11:00:0{n}" for n in range(3)]
    )
    assert compiler.compile_context(query="", fragments=[log], budget=500)["content"] == log


def test_each_stack_trace_stays_whole_under_its_own_entry(compiler):
    trace = 'Traceback (most recent call last):\n  File "{}.py"\nKeyError: 1\n\nDuring handling of it:'
    errors = "\n".join(f"10:00:00 ERROR {name}\n{trace.format(name)}" for name in "ab")
    log = "10:00:00 INFO up\n" * 9 + errors
    reply = compiler.compile_context(query="", fragments=[log], budget=500)
    assert reply["content"] == f"10:00:00 INFO up (x9)\n{errors}"


@pytest.mark.parametrize(
    "fragments",
    [
        ['{"a": 1}', '{"content": "x"}', "{{ name }}", "[1]"],
        ["Deadline: 2025-03-01 10:00", "Deadline: 2025-04-01 10:00", "Start: 10:00:00", "Start: 11:00:00"],
    ],
)
def test_text_that_only_looks_like_an_argument_or_a_log_stays_as_it_is(compiler, fragments):
    reply = compiler.compile_context(query="", fragments=fragments, budget=500)
    assert reply["content"] == "\n\n".join(fragments)


def test_a_long_log_keeps_its_errors_and_long_prose_its_relevant_sentences(compiler):
    log = [f"10:00:00 INFO served request {n}" for n in range(300)]
    log[120] = "10:00:00 ERROR disk full"
    prose = " ".join([*FILLER * 5, "The invoices are kept in the basement.", *FILLER])
    reply = compiler.compile_context(query="invoices", fragments=["\n".join(log), prose], budget=200)
    assert log[120] in reply["content"] and "The invoices are kept in the basement." in reply["content"]
    assert [one["action"] for one in reply["decisions"]] == ["excerpted"] * 2 and "[…]" in reply["content"]


def test_equal_fragments_are_said_once_unless_that_rule_is_off(compiler):
    request = {"query": "", "fragments": ["Ship it.", "Wait.", "Ship it."], "budget": 100}
    reply = compiler.compile_context(**request)
    assert (reply["content"], reply["decisions"][2]["duplicate_of"]) == ("Ship it.\n\nWait.", 0)
    assert (
        compiler.compile_context(**request, policy={"disabled_rules": "duplicate"})["content"].count("Ship")
        == 2
    )


def test_cacheable_fragments_lead_whatever_the_query(compiler):
    fragments = [*FILLER, {"content": "You are terse.", "metadata": {"cache": True}}]
    for query in ("deploy", "c service"):
        assert compiler.compile_context(query=query, fragments=fragments, budget=50)["content"].startswith(
            "You are"
        )


def test_priority_outranks_relevance_and_an_answer_follows_its_question(compiler):
    talk = [*FILLER, "Where do you live?", "In Porto, by the river.", *(one.upper() for one in FILLER)]
    assert (
        "In Porto"
        in compiler.compile_context(query="where does she live", fragments=talk, budget=16)["content"]
    )
    fragments = [FILLER[0], {"content": "Lunch is served at noon.", "priority": "high"}]
    assert compiler.compile_context(query="deploy", fragments=fragments, budget=16)["content"].startswith(
        "Lunch"
    )


def test_a_policy_reserves_tokens_and_trims_the_reply(compiler):
    policy = {"reserve_tokens": 960, "slim": True}
    reply = compiler.compile_context(query="deploy", fragments=FILLER, budget=1000, policy=policy)
    assert 0 < reply["tokens"] <= 40 and reply["handles"] and not reply["decisions"]


def test_the_content_says_how_much_was_left_out(compiler):
    reply = compiler.compile_context(
        query="", fragments=[f"{one} {n}" for one in FILLER for n in range(4)], budget=300
    )
    assert reply["content"].endswith(f"({len(reply['handles'])} more: retrieve_fragment)")


def test_media_stays_behind_a_handle_and_its_caption_is_shown(compiler):
    shots = [
        {"content": "The error page", "media": {"mime": "image/png", "data": data}}
        for data in ("AA==", "BB==")
    ]
    reply = compiler.compile_context(query="", fragments=shots, budget=100)
    assert "The error page" in reply["content"]
    assert [compiler.retrieve_fragment(handle=one)["media"] for one in reply["handles"]] == [
        one["media"] for one in shots
    ]


def test_an_explanation_is_the_decision_and_counts_as_no_compilation(compiler):
    ana = compiler.seen_by(Caller("ana"))
    request = {"query": "deploy", "fragments": [PROHIBITION, *FILLER], "budget": 40}
    assert ana.explain_compilation(request=request, index=9) == ana.compile_context(**request)["decisions"][9]
    assert ana.context_savings()["compilations"] == 1
    with pytest.raises(KgError, match="has 17"):
        ana.explain_compilation(request=request, index=17)


def test_savings_add_up_for_each_user_and_project(compiler):
    ben = compiler.seen_by(Caller("ben", "shop"))
    saved = ben.compile_context(query="", fragments=FILLER, budget=30)["savings"]["tokens_saved"]
    ben.compile_context(query="", fragments=FILLER, budget=30, project="blog")
    assert ben.context_savings()["tokens_saved"] == 2 * saved > 0
    assert ben.context_savings(project="shop", price=3)["money_saved"] == pytest.approx(saved * 3e-6)
    assert compiler.seen_by(Caller("cy")).context_savings()["compilations"] == 0


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ({"budget": 0}, "E_VALIDATION", "budget"),
        ({"fragments": [{"kind": "code"}]}, "E_VALIDATION", "content or path"),
        ({"fragments": [{"content": "a", "path": "/a"}]}, "E_VALIDATION", "not both"),
        ({"fragments": ["a"] * (limits.FRAGMENTS + 1)}, "E_TOO_LARGE", "fragments"),
        ({"fragments": ["a" * (limits.COMPILED_BYTES + 1)]}, "E_TOO_LARGE", "MiB"),
        ({"policy": {"disabled_rules": ["logs"]}}, "E_VALIDATION", "duplicate"),
        ({"policy": {"reserve_tokens": 50}}, "E_VALIDATION", "whole budget"),
        ({"memory": {"limt": 3}}, "E_VALIDATION", "limt"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(compiler, arguments, code, words):
    with pytest.raises(KgError, match=words) as refusal:
        compiler.compile_context(**{"query": "q", "fragments": ["a"], "budget": 50, **arguments})
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("model", "window", "budget"),
    [
        ("GPT-4o-2024-08-06", 128_000, 127_000),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", 200_000, 199_000),
        ("openai/gpt-5", 400_000, 272_000),
        ("gpt-4-imagined", None, None),
    ],
)
def test_a_budget_is_suggested_only_for_a_known_model(compiler, model, window, budget):
    assert compiler.suggest_budget(model=model, reserve=1000) == {
        "model": model,
        "window": window,
        "budget": budget,
    }


def test_a_transcript_may_be_a_list_of_messages(compiler):
    messages = [{"role": "user", "content": "Olá"}, {"role": "assistant", "content": "Hello"}]
    reply = compiler.compile_transcript(query="", transcript=messages, budget=100)
    assert (reply["content"], reply["split"]["turns"]) == ("user: Olá\n\nassistant: Hello", 2)
