"""The report and the local page, in a real browser."""

import json
import shutil

import invented
import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright
from serving import served

from rhetorica import analyze

MARKUP = '</script></svg><img src=x onerror="document.title=1"><script>document.title=1</script>'
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """A phone-sized page that fails the test on any script error or remote request."""
    page, faults = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "http://127.0.0.1")) or faults.append(request.url),
    )
    yield page
    page.close()
    assert faults == []


def assert_sound(page):
    assert page.locator("img").count() == 0 and page.title() != "1"
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def marked_up_posts():
    return invented.timelines([0.5, 0] * 8, 12, groups=(MARKUP, "plain")).with_columns(
        pl.col("text", "author") + " " + MARKUP
    )


def test_markup_stays_text_and_hate_is_folded_shut(page, trained, tmp_path):
    study = analyze(marked_up_posts(), tmp_path / "study", model=trained("encoder"))
    for name in ("report.html", "private/evidence.html"):
        page.goto((study / name).as_uri())
        assert_sound(page)
        assert MARKUP in page.inner_text("main")
    assert "loathe" not in page.inner_text("main")
    page.get_by_text("strongest posts").first.click()
    assert "loathe" in page.locator("details[open] mark").all_inner_texts()


def test_five_hundred_groups_still_read_well(page, trained, tmp_path):
    posts = invented.timelines([0] * 2500, 2, groups=[f"group {number}" for number in range(500)])
    page.goto((analyze(posts, tmp_path / "study", model=trained("fast")) / "report.html").as_uri())
    assert_sound(page)
    assert page.locator("tr:visible").count() <= 26 < 500 <= page.locator("tr").count()


def test_paste_upload_and_code_by_keyboard(page, trained, tmp_path):
    marked_up_posts().write_csv(tmp_path / "posts.csv")
    (tmp_path / "bad.csv").write_text('text\n"open')
    with served(tmp_path, "--model", trained("encoder")) as address:
        page.goto(address)
        page.fill("#texts", f"they loathe the people in this street {MARKUP}")
        page.click("#score")
        expect(page.locator("#scores")).to_contain_text("flagged")
        page.set_input_files("#file", tmp_path / "bad.csv")
        expect(page.locator("#studies")).to_contain_text("bad.csv, line 2")
        page.set_input_files("#file", tmp_path / "posts.csv")
        expect(page.get_by_text("Open the report")).to_be_visible()
        assert_sound(page)

        page.get_by_text("Code the audit sample").click()
        page.fill("#coder", "first coder")
        page.fill("#size", "25")
        page.keyboard.press("Enter")
        expect(page.locator("#place")).to_contain_text("Post 1 of 25")
        for key in ["1", "3", *["Enter"] * 22]:
            page.keyboard.press(key)
        expect(page.locator("#place")).to_contain_text("22 saved")
        assert_sound(page)
        (saved,) = tmp_path.glob("rhetorica-studies/*/private/audit/*/answers.json")
        assert [list(row.values()) for row in json.loads(saved.read_text())["first coder"].values()][:2] == [
            [1, 0, 1, 0, 0, 0],
            [0] * 6,
        ]

        page.click("#apply")
        page.get_by_text("Applied 22 coded posts").click()
        expect(page.locator(".banner")).to_contain_text("Validated on this data")
