"""The three labs' site, in a real browser, served from below a sub-path."""

import json

import pytest
from courses import served
from equipment import axe
from playwright.sync_api import expect

LABS = ["weekly", "smarket", "credit"]


@pytest.fixture(scope="module")
def site(real_course):
    with served(real_course.root) as address:
        yield f"{address}/_site"


@pytest.mark.parametrize("name", ["index", *LABS])
def test_a_page_loads_whole_on_a_phone_and_asks_nothing_of_the_network(site, page, name):
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda answer: answer.ok or faults.append(answer.url))
    page.route(
        lambda url: not url.startswith(site), lambda r: (faults.append(r.request.url), r.abort())
    )
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{site}/{name}.html", wait_until="networkidle")
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert faults == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("button", name="All labs").click()
    expect(page.locator("#quarto-sidebar a[href$='credit.html']")).to_be_visible()


def test_the_home_page_offers_every_download(site, page):
    page.goto(f"{site}/index.html")
    links = page.locator(".ls-card a").evaluate_all("links => links.map(link => link.href)")
    assert len(links) == 3 * 6
    assert all(page.request.get(link).ok for link in links)


def test_solutions_open_by_keyboard_and_all_at_once(site, page):
    page.goto(f"{site}/weekly.html")
    solutions, opened = page.locator(".ls-solution"), page.locator(".ls-solution[open]")
    expect(solutions.first.locator(".ls-step").first).to_be_hidden()
    solutions.first.locator("> summary").press("Enter")
    expect(solutions.first.locator(".ls-step").first).to_be_visible()
    switch = page.get_by_role("switch", name="Show all solutions")
    switch.press("Space")
    expect(opened).to_have_count(solutions.count())
    solutions.last.locator("> summary").click()
    expect(switch).not_to_be_checked()
    switch.click()
    switch.click()
    expect(opened).to_have_count(0)


def test_code_is_copied_as_it_ran(site, page, real_course):
    steps = json.loads(real_course.text("_instructor/weekly.results.json"))["steps"]
    page.goto(f"{site}/weekly.html")
    page.locator("[data-step=load] .ls-copy").press("Enter")
    expect(page.locator("[data-step=load] .ls-copy")).to_have_text("Copied")
    source = next(step["source"] for step in steps if step["name"] == "load")
    assert page.evaluate("navigator.clipboard.readText()") == source


def test_search_finds_a_section_of_another_lab(site, page):
    page.goto(f"{site}/index.html", wait_until="networkidle")
    page.locator("#quarto-search button").click()
    page.keyboard.type("kernel density")
    page.locator(".aa-Item a[href*='smarket.html']").first.click()
    page.wait_for_url("**/_site/smarket.html*")


@pytest.mark.parametrize("lab", LABS)
def test_without_javascript_a_page_reads_and_hints_open_one_at_a_time(site, browser, lab):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{site}/{lab}.html")
        expect(page.locator(".ls-math svg").first).to_be_visible()
        expect(page.locator(".ls-check").first).to_be_hidden()
        first = page.locator(".ls-hint:has(.ls-hint)").first
        expect(first.locator(".ls-hint summary").first).to_be_hidden()
        first.locator("> summary").press("Enter")
        expect(first.locator(".ls-hint summary").first).to_be_visible()
        expect(first.locator(".ls-hint p").first).to_be_hidden()
        page.locator(".ls-solution > summary").first.press("Enter")
        expect(page.locator(".ls-solution p").first).to_be_visible()


def test_a_number_is_marked_however_it_is_written_and_is_remembered(site, page):
    page.goto(f"{site}/weekly.html")
    check = page.locator("#exr-training .ls-check").first
    verdicts = {"0.5": "Not yet", "43.6": "Not yet", "half": "Type a number", "": "Type a number"}
    verdicts |= dict.fromkeys(
        ["0.436", "0,436", "43.6%", " 43,6 %", ".4362", "475/1089"], "Correct"
    )
    for typed, verdict in verdicts.items():
        check.get_by_role("textbox").fill(typed)
        check.get_by_role("textbox").press("Enter")
        expect(check.get_by_role("status")).to_contain_text(verdict)
    page.reload()
    expect(check.get_by_role("status")).to_contain_text("Correct")
    expect(page.locator(".ls-progress")).to_contain_text("1 of ")


@pytest.mark.parametrize("lab", LABS)
def test_just_one_choice_is_right(site, page, lab):
    page.goto(f"{site}/{lab}.html")
    check, verdicts = page.locator(".ls-check:has(fieldset)").first, []
    for choice in check.get_by_role("radio").all():
        choice.check()
        check.get_by_role("button").click()
        verdicts.append(check.get_attribute("data-state"))
    assert sorted(verdicts) == ["right"] + ["wrong"] * (len(verdicts) - 1)


def violations(page):
    page.evaluate(axe())
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
    found = page.evaluate("tags => axe.run({runOnly: tags})", tags)["violations"]
    return [
        (rule["id"], node["html"], node["failureSummary"])
        for rule in found
        for node in rule["nodes"][:3]
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 1400), ("dark", 390)])
@pytest.mark.parametrize("name", ["index", *LABS])
def test_no_page_violates_wcag(site, page, name, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(f"{site}/{name}.html", wait_until="networkidle")
    assert f"quarto-{scheme}" in page.locator("body").get_attribute("class")
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert violations(page) == []


def test_axe_notices_a_fault(site, page):
    page.goto(f"{site}/weekly.html")
    page.evaluate("document.querySelector('main img').removeAttribute('alt')")
    assert [rule for rule, *_ in violations(page)] == ["image-alt"]
