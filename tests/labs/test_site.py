"""The labs on a built page, by mouse, finger and keyboard, and in the PDF."""

import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfReader

from .reader import SETTLED, Reader, centre, numbers, place, swipe
from .small_book import LABS

# A handle of each lab, in the order of `LABS`.
HANDLES = [
    "The data point",
    "Input z",
    "φ at 1.0",
    "Point 2 of 20",
    "Observation 1 of 2",
    "The network's scales",
    "Energy in degree 1",
]
EACH_LAB = pytest.mark.parametrize(
    ("name", "handle"), list(zip(LABS, HANDLES, strict=True))
)

SMALLEST_TEXT = """all => Math.min(...all.map(
  text => parseFloat(getComputedStyle(text).fontSize) * Math.hypot(
    text.getScreenCTM().a, text.getScreenCTM().b)))"""


@pytest.fixture(scope="module")
def desktop(new_page, small_site):
    """Opened from its folder, with no server."""
    page = new_page(viewport={"width": 1280, "height": 800})
    page.goto((small_site / "book/index.html").as_uri())
    page.evaluate(SETTLED)
    return page


@pytest.fixture(scope="module")
def phone(new_page, small_address):
    size = {"width": 390, "height": 844}
    page = new_page(viewport=size, has_touch=True, is_mobile=True, color_scheme="dark")
    page.goto(f"{small_address}book/index.html")
    page.evaluate(SETTLED)
    return page


def reader_of(page, name):
    reader = Reader(page.locator(f"#fig-{name.lower()} .lab"))
    reader.root.locator("button:text-is('Reset')").dispatch_event("click")
    reader.settle()
    return reader


def scroll(page):
    return page.evaluate("scrollY")


@EACH_LAB
def test_a_handle_follows_the_mouse(desktop, name, handle):
    reader = reader_of(desktop, name)
    before, start = reader.summary, centre(reader.show(reader.control(handle)))
    reader.drag_by(handle, (0, 30))
    assert centre(reader.control(handle)) == pytest.approx(start + (0, 30), abs=1.5)
    assert reader.summary != before


@EACH_LAB
def test_a_handle_follows_a_finger_and_keys_and_is_spoken(phone, name, handle):
    reader = reader_of(phone, name)
    before, start = reader.summary, centre(reader.show(reader.control(handle)))
    top = scroll(phone)
    swipe(phone, start, start + (0, 40))
    dragged = reader.summary
    assert dragged != before
    assert centre(reader.control(handle)) == pytest.approx(start + (0, 40), abs=1.5)
    assert scroll(phone) == top

    reader.keys(handle, "ArrowUp", "Shift+ArrowUp")
    assert centre(reader.control(handle))[1] < start[1] + 30
    assert reader.summary != dragged
    expect(reader.root.get_by_role("status")).to_contain_text(reader.summary)


@pytest.mark.parametrize("panel", [0, 1])
def test_a_swipe_on_a_plot_scrolls_the_page_and_changes_nothing(phone, panel):
    reader = reader_of(phone, "Playground")
    start = place(
        reader.show(reader.root.locator(".lab-surface").nth(panel)), 0.95, 0.05
    )
    before, top = reader.summary, scroll(phone)
    swipe(phone, start, start - (0, 150))
    assert scroll(phone) > top + 100
    assert reader.summary == before


def test_a_finger_adds_flips_and_removes_points_and_widens_the_network(phone):
    reader = reader_of(phone, "Playground")
    plane = reader.show(reader.root.locator(".lab-surface").first)
    corner = place(plane, 0.875, 0.875)
    phone.touchscreen.tap(*corner)
    value = reader.value("Point 21 of 21")
    assert value.startswith("blue") and numbers(value) == pytest.approx(
        [3, 3], abs=0.05
    )
    phone.touchscreen.tap(*corner)
    assert reader.value("Point 21 of 21").startswith("red")
    swipe(phone, corner, corner - (0, 90))
    assert "20 points" in reader.summary

    track = reader.show(reader.control("width"))
    swipe(phone, place(track, 0.27, 0.5), place(track, 1, 0.5))
    assert reader.summary.startswith("Infinite width")


def test_the_keyboard_chooses_flips_and_removes_points(desktop):
    reader = reader_of(desktop, "Playground")
    third = numbers(reader.value("Point 3 of 20"))
    reader.keys("Point 1 of 20", "PageDown", "Enter")
    assert reader.value("Point 2 of 20").startswith("red")
    desktop.keyboard.press("Delete")
    assert numbers(reader.value("Point 2 of 19")) == third
    expect(reader.control("Point 2 of 19")).to_be_focused()
    desktop.keyboard.press("Tab")
    expect(reader.control("width")).to_be_focused()
    desktop.keyboard.press("ArrowRight")
    assert reader.value("width") == "9"


@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_axe_finds_no_fault(request, device):
    page = request.getfixturevalue(device)
    options = {"preload": False, "resultTypes": ["violations"]}
    report = Axe().run(page, ".lab", options)
    assert report.violations_count == 0, report.generate_report()


def test_the_labs_fit_the_narrowest_phone_legibly(phone):
    phone.set_viewport_size({"width": 320, "height": 640})
    for _ in range(3):  # A frame to resize, one to notice, and one to redraw.
        phone.evaluate(SETTLED)
    excess = phone.locator("html, .lab").evaluate_all(
        "all => all.map(box => box.scrollWidth - box.clientWidth)"
    )
    smallest = phone.locator(".lab text").evaluate_all(SMALLEST_TEXT)
    phone.set_viewport_size({"width": 390, "height": 844})
    assert np.max(excess) == 0
    assert smallest >= 11.5


def test_labs_are_numbered_figures(desktop):
    captions = desktop.locator("figure:has(.lab) .caption-number").all_inner_texts()
    assert [each.strip() for each in captions] == [f"Figure {i}" for i in range(1, 8)]
    assert (
        desktop.locator("p a[href='#fig-playground']").first.inner_text() == "Figure 4"
    )


def test_all_the_labs_together_add_under_150_kb(small_site):
    page = (small_site / "book/index.html").read_text(encoding="utf-8")
    loaded = set(re.findall(r"_static/(?:lab|figure-link)[\w.-]+", page))
    assert len(loaded) == 4
    assert sum((small_site / name).stat().st_size for name in loaded) < 150_000
    assert "lab-modules" not in (small_site / "search.html").read_text(encoding="utf-8")


def test_the_pdf_has_a_finished_still_of_each_lab(small_site, desktop):
    (path,) = small_site.glob("*.pdf")
    text = "".join(
        "".join(page.extract_text().split()) for page in PdfReader(path).pages
    )
    for name in LABS:
        assert "".join(reader_of(desktop, name).summary.split()) in text
    assert "infinitewidth" in text  # The last part of the loss curve to be computed.
    assert "Copylink" not in text
