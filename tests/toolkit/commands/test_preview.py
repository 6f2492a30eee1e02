"""`labsheet preview`, in a real browser."""

import re
import signal

import pytest
from playwright.sync_api import expect

TEMPLATE = "templates/one.qmd.jinja"
SLOW = {"timeout": 60_000}


@pytest.fixture
def address(built):
    process = built.start("preview", "--no-browser")
    yield re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
    process.send_signal(signal.SIGTERM)
    said = process.communicate(timeout=30)[0]
    assert process.returncode == 0 and "Traceback" not in said, said


def test_every_kind_of_save_reloads_the_page_in_place(built, address, page):
    site = built.state()
    page.set_viewport_size({"width": 1200, "height": 500})
    page.goto(f"{address}one.html")
    page.locator(".ls-solution summary").first.click(**SLOW)
    page.evaluate("scrollTo({top: 600, behavior: 'instant'})")
    main = page.locator("main")

    page.evaluate("window.unreloaded = true")
    built.edit(TEMPLATE, "Which is the largest?", "Which is the greatest?")
    expect(main).to_contain_text("Which is the greatest?", **SLOW)
    assert page.evaluate("window.unreloaded")
    built.write("templates/screen.css", "main { --edited: 1; }")
    page.wait_for_function("!window.unreloaded", **SLOW)
    page.wait_for_function("Math.abs(scrollY - 600) < 2")
    expect(page.get_by_text("Zebras quietly")).to_be_visible()

    built.append("data/numbers.csv", "4,10\n")
    expect(main).to_contain_text("There are four rows", **SLOW)
    built.edit("analysis/labs/one.py", "len(table)", "2 * len(table)")
    expect(main).to_contain_text("There are eight rows", **SLOW)
    built.edit("_quarto.yml", "Lab one", "Renamed")
    expect(page.locator("h1")).to_have_text("Renamed", **SLOW)

    assert page.request.get(f"{address}one.pdf", **SLOW).body().startswith(b"%PDF")
    assert built.state() == site


def test_an_error_is_shown_in_the_page_until_it_is_mended(built, address, page):
    page.goto(f"{address}one.html")
    expect(page.locator("h1")).to_have_text("Lab one", **SLOW)
    banner = page.locator("#labsheet-error")
    built.append(TEMPLATE, "\n<% claim rows > 5 %><b>Many</b> “rows”.<% endclaim %>\n")
    expect(banner).to_contain_text(
        f"{built.line(TEMPLATE, 'claim')}: This is no longer true", **SLOW
    )
    expect(banner).to_contain_text("<b>Many</b>")
    built.edit(TEMPLATE, "rows > 5", "rows > 2")
    expect(page.locator("main")).to_contain_text("Many", **SLOW)
    expect(banner).to_be_hidden()


def test_only_the_site_is_served_and_only_under_a_local_name(address, page):
    page.goto(address)
    expect(page.locator(".ls-card")).to_be_visible(**SLOW)
    for private in ("_quarto.yml", "%2e%2e/_instructor/one.results.json", TEMPLATE):
        assert page.request.get(address + private).status == 404
    assert page.request.get(address, headers={"Host": "labs.example.org"}).status == 403
