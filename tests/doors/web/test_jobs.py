import threading

import pytest
from playwright.sync_api import expect

from tests.sources.outside import Model, serving
from tests.support.browser import MARKUP, Visit
from tests.support.server import Server


class PacedModel(Model):
    """It gives one answer for each `turns.release()`."""

    def __init__(self):
        super().__init__()
        self.turns = threading.Semaphore(0)

    def reply(self, request):
        self.turns.acquire(timeout=60)
        return super().reply(request)


@pytest.fixture(scope="module")
def model():
    with serving(PacedModel()) as api:
        yield api
        api.turns.release(100)


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    directory = tmp_path_factory.mktemp("jobs") / "data"
    with Server(directory, extractor_url=model.url, extractor_model="any") as started:
        yield started


@pytest.fixture
def visit(browser, server):
    with Visit(browser, server) as opened:
        yield opened


def row(visit, ref):
    return visit.main.get_by_role("listitem").filter(has_text=ref)


def test_a_job_is_followed_cancelled_and_retried_without_losing_the_focus(visit, server, model):
    ref = server.call("extract", text="The vans left early. " * 1_500)["job"]
    visit.open("jobs")
    (job := row(visit, ref)).get_by_role("button", name="Cancel").focus()
    model.turns.release()
    later = server.call("extract", text="Van:Product --part_of--> Fleet:System", extractor="outline")["job"]

    expect(job.get_by_role("progressbar")).to_have_attribute("value", "1")
    expect(job).to_contain_text("left")
    expect(visit.main.get_by_role("listitem").first).to_contain_text(later)
    expect(job.get_by_role("button", name="Cancel")).to_be_focused()
    visit.picture("jobs-running")
    visit.page.keyboard.press("Enter")
    expect(job).to_contain_text("cancelled")
    model.turns.release(100)
    job.get_by_role("button", name="Retry").click()
    expect(job.get_by_text("done", exact=True)).to_be_visible()

    row(visit, later).get_by_text("Result").click()
    expect(row(visit, later).get_by_role("link", name="Van part of Fleet")).to_be_visible()
    visit.picture("jobs")


def test_failed_jobs_show_their_errors_as_text_a_page_at_a_time(visit, server):
    texts = [f"{MARKUP} {number} --part_of--> Nowhere" for number in range(26)]
    oldest, *_ = [server.call("extract", text=text, extractor="outline")["job"] for text in texts]
    server.call("wait_for_idle")
    main = visit.open("jobs?state=failed")

    expect(main.get_by_role("listitem")).to_have_count(25)
    expect(main).to_contain_text("Showing the newest 25")
    main.get_by_role("link", name="Older").click()
    expect(row(visit, oldest)).to_contain_text("<img src=x")
    visit.page.set_viewport_size({"width": 380, "height": 700})
    visit.assert_fits()
    visit.picture("jobs-narrow")
    main.get_by_role("link", name="Queued").click()
    expect(main).to_contain_text("You have no queued jobs")
    expect(visit.open("status")).to_contain_text("Showing the first 20 of 26")
