"""What holds on every view."""

import filecmp
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.browser import NARROW_AND_DARK, Visit
from tests.support.needs import CHECKOUT, need

VIEWS = ["Search", "Documents", "SPARQL", "Ontology", "Review", "Jobs", "Status"]


def brightness(page):
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 3


def test_every_view_holds_on_a_narrow_dark_window(browser, demo):
    with Visit(browser, demo, **NARROW_AND_DARK) as visit:
        visit.open()
        assert brightness(visit.page) < 60
        for name in VIEWS:
            visit.page.get_by_role("navigation", name="Views").get_by_role("link", name=name).click()
            expect(visit.page).to_have_title(f"{name} · kg")
            expect(visit.settled().get_by_role("alert")).to_have_count(0)
            visit.assert_fits()
            visit.picture(f"narrow-{name.lower()}")


@pytest.mark.slow
def test_a_chosen_theme_outlasts_a_reload(visit):
    visit.open()
    assert brightness(visit.page) > 200
    visit.page.get_by_role("button", name="Switch between light and dark").click()
    visit.open()
    assert brightness(visit.page) < 60


def test_the_keyboard_alone_leads_from_any_view_to_a_hit_and_back(visit):
    visit.open("status")
    keyboard = visit.page.keyboard
    keyboard.press("/")
    expect(visit.page.get_by_role("searchbox")).to_be_focused()
    keyboard.type("Waalhaven depot")
    keyboard.press("Enter")
    expect(visit.main.get_by_role("list", name="Hits")).to_be_visible()
    for key in ("Tab", "Tab", "Enter"):
        keyboard.press(key)

    expect(visit.main.get_by_role("searchbox")).to_have_count(0)
    expect(visit.settled()).to_contain_text("Waalhaven depot")
    visit.page.go_back()
    expect(visit.page.get_by_role("searchbox")).to_have_value("Waalhaven depot")


@pytest.mark.slow
def test_the_libraries_are_as_their_packages_have_them(tmp_path):
    need(shutil.which("npm"), "npm is not installed")
    subprocess.run(["make", "vendor", f"VENDOR={tmp_path}"], cwd=CHECKOUT, check=True, capture_output=True)
    ours = CHECKOUT / "kg/doors/web/static/vendor"
    names = [str(path.relative_to(ours)) for path in ours.glob("*/*")]

    assert filecmp.cmpfiles(ours, tmp_path, names, shallow=False) == (names, [], [])
    assert all(list(folder.glob("LICENSE*")) for folder in ours.iterdir() if folder.is_dir())
