import re

from playwright.sync_api import expect


def test_a_typed_date_and_the_steps_move_the_view_and_keep_the_focus(visit):
    page, main = visit.page, visit.open("search?q=who+owns+Ledger")
    time, field = page.get_by_role("region", name="Time"), page.get_by_label("True at", exact=True)
    expect(time).not_to_contain_text("past")
    field.focus()
    page.keyboard.type("06152024")

    expect(main).to_contain_text("Ledger owned by Idris Bello")
    expect(time).to_contain_text("You are looking at the past")
    expect(field).to_be_focused()
    later = page.get_by_role("button", name="One month later")
    later.press("Enter")
    page.keyboard.press("Enter")
    expect(field).to_have_value("2024-08-01")
    expect(later).to_be_focused()
    expect(page).to_have_url(re.compile(r"q=who\+owns\+Ledger&at=2024-08-01$"))

    page.get_by_role("button", name="Back to now").press("Enter")
    expect(main).to_contain_text("Ledger owned by Carmen Ruiz")
    expect(field).to_have_value("")
    expect(time.locator(":focus")).to_have_count(1)


def test_steps_go_from_commit_to_commit_and_end_at_now(visit, demo):
    demo.call("wait_for_idle")
    first, second, _ = (demo.call("remember", text=f"Tick {number}")["commit"] for number in range(3))
    visit.open()
    page = visit.page
    page.get_by_role("button", name="One commit earlier").dblclick()
    expect(page).to_have_url(re.compile(first.replace("/", "%2F") + "$"))
    expect(page.get_by_role("region", name="Time")).to_contain_text("Last change")
    expect(visit.main).to_contain_text("Tick 0")
    expect(visit.main).not_to_contain_text("Tick 1")

    page.get_by_role("button", name="One commit later").click()
    expect(page).to_have_url(re.compile(second.replace("/", "%2F") + "$"))
    page.get_by_role("button", name="One commit later").click()
    expect(visit.main).to_contain_text("Tick 2")
    assert "as_of" not in page.url
