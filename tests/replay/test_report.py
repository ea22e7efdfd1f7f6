import shutil

import pytest

from helpers import assistive

playwright = pytest.importorskip("playwright.sync_api")
axe = pytest.importorskip("axe_playwright_python.sync_playwright")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
NAME = "<img src=x onerror=alert(1)> é"


@pytest.fixture(scope="module")
def out(wall_walk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "list.txt").write_text("3-4 obstacle\n1-2 drop")
    walks, expect = (
        [shutil.copytree(wall_walk, folder / NAME), folder / "missing.bag"],
        ["--expect", folder / "list.txt"],
    )
    assistive("replay", *walks, "--out", folder / "out", "--start", 0.4, "--drop", "rgb:1.5-2", *expect, *expect)
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


def opened(browser, out, **options):
    page = browser.new_context(offline=True, **options).new_page()
    page.goto((out / "index.html").as_uri())
    assert not axe.Axe().run(page).response["violations"]
    page.get_by_role("link", name=NAME).click()
    page.wait_for_function("document.querySelector('video')?.readyState >= 2")
    return page


@pytest.mark.parametrize(("scheme", "width"), [("light", 1100), ("dark", 320)])
def test_both_pages_pass_axe_and_show_a_name_as_text(browser, out, scheme, width):
    page = opened(browser, out, color_scheme=scheme, viewport={"width": width, "height": 800})
    results = axe.Axe().run(page)
    assert not results.response["violations"], results.generate_report()
    assert page.locator("h1").inner_text() == f"Replay of {NAME}" and not page.locator("img").count()
    assert "Missed: drop" in page.locator("main").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_timeline_and_the_table_seek_by_click_and_key_and_there_are_captions(browser, out):
    page = opened(browser, out)
    timeline = page.get_by_role("slider", name="Timeline")

    def now_s():
        return 0.4 + page.evaluate("document.querySelector('video').currentTime")

    timeline.click()
    assert now_s() == pytest.approx((0.4 + 59 / 15) / 2, abs=0.05)
    timeline.press("Home")
    timeline.press("ArrowRight")
    assert now_s() == pytest.approx(1.4)
    timeline.press("PageDown")
    assert "No colour" in timeline.get_attribute("aria-valuetext") and now_s() == pytest.approx(1.6)
    row = page.get_by_role("row").filter(has_text="Obstacle")
    row.first.get_by_role("button").press("Enter")
    assert now_s() >= float(row.first.get_attribute("data-t")) - 0.01 > 2
    page.evaluate("document.querySelector('track').track.mode = 'showing'")
    page.wait_for_function("[...document.querySelector('track').track.cues].some(cue => cue.text == 'no colour')")
