import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP, NARROW_AND_DARK, Visit
from tests.support.facts import fact


def items(visit):
    return visit.main.locator(".queue > li")


def press(within, name):
    within.get_by_role("button", name=name).click()


def confirm(visit, name, outcome):
    press(visit.page.get_by_role("dialog"), name)
    expect(visit.page.locator("#toasts")).to_contain_text(outcome)


def test_a_duplicate_is_merged_in_the_direction_that_the_user_picks(visit, demo):
    item = visit.open("review").locator(".queue > li", has_text="I. Bello")
    expect(item).to_contain_text("Backend engineer")
    visit.picture("review-duplicates")
    press(item.get_by_role("article").last, "Keep this one")
    confirm(visit, "Merge", "Merged “Idris Bello” into “I. Bello”")

    expect(item).to_have_count(0)
    merged = demo.call("get", ref="Idris Bello")
    assert merged["name"] == "I. Bello"


def test_proposals_are_promoted_or_dismissed(visit, demo):
    visit.open("review?queue=proposed")
    visit.picture("review-proposed")
    depends, owned = (
        items(visit)
        .filter(has_text="Proposed fact")
        .filter(has=visit.page.get_by_role("article").filter(has_text=text))
        for text in ("Dispatch depends on OpenStreetMap", "Antwerp launch owned by")
    )
    expect(depends).to_contain_text("From the planning call")
    ref = depends.get_by_role("link", name="recorded").get_attribute("href").removeprefix("#/")
    press(depends, "Promote")
    expect(depends).to_have_count(0)
    assert demo.call("get", ref=ref)["trust"] == "asserted"

    visit.settled()
    press(owned, "Dismiss")
    confirm(visit, "Dismiss", "Dismissed")
    visit.open("review?queue=proposed")
    expect(owned).to_have_count(0)


def state(demo, facts, **more):
    names = dict.fromkeys(one[end] for one in facts for end in ("subject", "object"))
    return demo.call(
        "remember", facts=facts, entities=[{"name": one, "kind": "Topic"} for one in names], **more
    )


def contradict(demo, subject):
    facts = [fact(subject, "uses", f"{subject} {one}", valid_from="2024-01-01") for one in ("oak", MARKUP)]
    first, second = (one["ref"] for one in state(demo, facts)["facts"])
    demo.call("mark_contradiction", first=first, second=second, reason=f"Only one. {MARKUP}")
    return first, second


def test_a_contradiction_is_settled_by_ending_a_fact_at_a_date_or_as_never_true(visit, demo):
    (ended, _), (wrong, _) = contradict(demo, "Kiln"), contradict(demo, "Loom")
    main, dialog = visit.open("review?queue=contradictions"), visit.page.get_by_role("dialog")
    expect(main).to_contain_text(f"Kiln {MARKUP}")
    expect(main).to_contain_text("Dispatch does not use PostgreSQL")
    visit.picture("review-contradictions")

    press(main.get_by_role("article").filter(has_text="Kiln oak"), "Retract")
    dialog.get_by_label("Ended on").fill("2024-06-01")
    dialog.get_by_label("Reason").fill("Replaced")
    visit.picture("review-retract")
    confirm(visit, "Retract", "Retracted “Kiln uses Kiln oak”")
    expect(main).not_to_contain_text("Kiln")
    press(main.get_by_role("article").filter(has_text="Loom oak"), "Retract")
    dialog.get_by_label("Ended on").fill("2024-06-01")
    dialog.get_by_label("It was never true").check()
    confirm(visit, "Retract", "Retracted “Loom uses Loom oak”")

    record = demo.call("get", ref=ended)
    assert (record["valid_until"][:10], record["reason"]) == ("2024-06-01", "Replaced")
    assert demo.call("get", ref=wrong)["state"] == "withdrawn"


def test_forget_shows_what_goes_and_what_stays_and_waits_for_a_yes(visit, demo):
    demo.call("create_scope", name="yard")
    facts = [fact("Quarry", "uses", f"Drill {number} {MARKUP}") for number in range(2)]
    written = state(demo, facts, text="The quarry has drills.")
    note, other = written["note"]["ref"], demo.call("remember", text="It has none.")["note"]["ref"]
    demo.call("share", refs=[note], scope="yard")
    demo.call("add_insight", text="Drilling is mechanised.", sources=[note])
    demo.call("set_summary", ref="Quarry", text="A pit with two drills.")
    demo.call("mark_contradiction", first=note, second=other, reason="Drills or none.")
    main, dialog = visit.open("review?queue=contradictions"), visit.page.get_by_role("dialog")
    side = main.get_by_role("article").filter(has_text="The quarry has drills.")

    press(side, "Forget")
    expect(dialog).to_contain_text("cannot be undone")
    for going in (f"Quarry uses Drill 1 {MARKUP}", "insight Drilling is mechanised.", "summary A pit with"):
        expect(dialog.get_by_label("will be erased")).to_contain_text(going)
    expect(dialog.get_by_label("Shared copies stay")).to_contain_text("The quarry has drills. yard")
    visit.picture("review-forget")
    visit.page.keyboard.press("Enter")
    expect(dialog).to_have_count(0)
    assert demo.post("get", ref=note).status == 200

    press(side, "Forget")
    confirm(visit, "Forget for good", "Erased")
    assert demo.post("get", ref=written["facts"][0]["ref"]).status == 404


@pytest.mark.slow
def test_forget_says_how_many_of_the_records_that_stay_it_does_not_list(visit, demo):
    bell = {"name": "Belfry", "kind": "Topic"}
    demo.call("remember_batch", items=[{"text": f"It rang {n}.", "entities": [bell]} for n in range(103)])
    press(visit.open("Belfry"), "Forget")
    expect(visit.page.get_by_role("dialog")).to_contain_text("Showing the first 100 of 103.")


@pytest.mark.slow
def test_unconnected_pairs_are_paged_and_joined_by_a_fact(visit, demo):
    main = visit.open("review?queue=unconnected")
    expect(main).to_contain_text("Showing the first 10")
    press(main, "Show more")
    expect(items(visit)).to_have_count(20)

    first, second = items(visit).first.locator("article strong").all_inner_texts()
    press(items(visit).first, "Add a fact")
    visit.page.get_by_label("Direction").select_option("backward")
    visit.page.get_by_label("Predicate").fill("answers_to")
    visit.picture("review-connect")
    confirm(visit, "Add the fact", "Added the fact")
    [added] = demo.call("list_facts", predicate="answers_to")["facts"]
    assert (added["subject"]["name"], added["object"]["name"]) == (second, first)


@pytest.mark.slow
def test_a_stale_summary_is_rewritten(visit, demo):
    state(demo, [fact("Windmill", "uses", "Sails")])
    demo.call("set_summary", ref="Windmill", text=f"It has sails. {MARKUP}")
    state(demo, [fact("Windmill", "uses", part) for part in ("Gears", "Stones", "Brake")])
    main = visit.open("review?queue=stale_summaries")
    expect(main).to_contain_text(f"It has sails. {MARKUP}")
    visit.picture("review-stale")

    press(main, "Rewrite")
    visit.page.get_by_role("textbox", name="Summary").fill("It has sails, gears, stones and a brake.")
    confirm(visit, "Save", "Saved the summary")
    expect(main).to_contain_text("No summary is out of date")


@pytest.mark.slow
def test_a_queue_fits_a_narrow_window_and_changes_nothing_in_the_past(browser, demo):
    with Visit(browser, demo, **NARROW_AND_DARK) as visit:
        visit.open("review?queue=unconnected")
        visit.assert_fits()
        visit.picture("review-narrow")
        main = visit.open("review?queue=unconnected&at=2025-06-01")
        expect(main.get_by_role("button", name="Add a fact").first).to_be_disabled()
