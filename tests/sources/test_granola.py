import pytest

from kg.model.scopes import Caller
from tests.sources.outside import Granola, serving, texts
from tests.support.facts import refusal
from tests.support.memory import Memory


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setenv("GRANOLA_API_KEY", Granola.key)
    with serving(Granola()) as served:
        for number in range(35):
            served.add(number, f"Summary {number}", f"2024-03-04T10:{number // 2:02}:00Z")
        yield served


@pytest.fixture
def memory(directory, api):
    with Memory(directory, granola_url=api.url) as opened:
        yield opened


def test_pages_are_followed_through_rate_limits_and_later_runs_ask_only_for_changes(memory, api):
    api.next_replies = [(429, {}), (503, {})]
    first, rest = memory.connect(connector="granola", max_items=3), memory.sync(connector="granola")
    assert (first["created"], first["more"], rest["created"], rest["more"]) == (3, True, 32, False)
    api.add(0, "A better summary", "2024-03-05T10:00:00Z")
    api.requests.clear()

    report = memory.sync(connector="granola")

    assert (report["updated"], report["watermark"], len(api.requests)) == (1, "2024-03-05T10:00:00Z", 3)
    assert texts(memory) == sorted(one["summary_text"] for one in api.notes.values())
    assert memory.get(ref="ben@example.org")["trust"] == "proposed"


@pytest.mark.parametrize(
    ("status", "state", "taken"), [(500, "failed", 20), (429, "failed", 20), (404, "done", 34)]
)
def test_a_meeting_that_cannot_be_read_is_taken_by_the_next_run(memory, api, status, state, taken):
    api.broken[f"not_{20:014}"] = status
    report = memory.connect(connector="granola")
    assert (report["state"], report["notes"], len(texts(memory))) == (state, taken, taken)
    api.broken.clear()

    assert memory.sync(connector="granola")["created"] == 35 - taken


@pytest.mark.parametrize("reply", [{"items": []}, {"notes": [], "hasMore": True, "cursor": None}])
def test_a_reply_of_another_form_fails_the_job(memory, api, reply):
    api.next_replies = [(200, reply)]

    assert memory.connect(connector="granola")["error"].startswith("Granola")


def test_the_key_is_the_owners_and_is_kept_nowhere(memory, api, directory, monkeypatch, caplog):
    memory.connect(connector="granola", max_items=1)
    api.key = "grn_rotated"

    report = memory.sync(connector="granola")

    assert "check the key" in report["error"]
    stored = b"".join(file.read_bytes() for file in directory.rglob("*.sqlite*"))
    assert b"Summary 0" in stored
    assert Granola.key not in str(report) + caplog.text + stored.decode("latin-1")
    assert refusal(memory.seen_by(Caller("ben")), "connect", connector="granola").code == "E_PERMISSION"
    monkeypatch.delenv("GRANOLA_API_KEY")
    assert "GRANOLA_API_KEY" in refusal(memory, "sync", connector="granola").message
