"""The site in Chromium and in Firefox, served from below a sub-path."""

import io
import json
import re

import pypdfium2
import pytest
from browsers import DESKTOP, PHONE, hosted
from courses import pdf_text
from equipment import axe
from PIL import Image
from selenium.webdriver import Keys

from labsheet.system.dom import find, parse

LABS = ["weekly", "smarket", "credit"]
OPEN_ALL = "document.querySelectorAll('main details').forEach((each) => each.open = true)"


@pytest.fixture(scope="module")
def site(real_course):
    with hosted(real_course.root / "_site") as address:
        yield address


@pytest.fixture(scope="module")
def french(french_course):
    with hosted(french_course.root / "_site") as address:
        yield address


def violations(reader):
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
    run = "axe.run({runOnly: arguments[0], resultTypes: ['violations']})"
    reader.driver.set_script_timeout(300)
    found = reader.js(f"{axe()}; return {run}.then((all) => all.violations)", tags)
    return [(rule["id"], n["html"], n["failureSummary"]) for rule in found for n in rule["nodes"]]


@pytest.mark.parametrize(
    ("name", "width", "dark"),
    [
        ("index", 360, False),
        ("weekly", DESKTOP, False),
        ("smarket", 360, True),
        ("credit", DESKTOP, True),
    ],
)
def test_a_page_loads_whole_asks_nothing_of_the_network_and_meets_wcag(
    site, reader, name, width, dark
):
    reader.open(f"{site}/{name}.html", width, dark)
    reader.js(OPEN_ALL)
    reader.settle()
    assert bool(reader.all("body.quarto-dark")) == dark
    assert reader.js("return faults") == []
    assert violations(reader) == []
    reader.resize(360)
    assert reader.soon(lambda: reader.js("return document.documentElement.scrollWidth") <= 360)


def test_those_checks_notice_a_fault(french, reader):
    reader.open(f"{french}/deux.html")
    picture = "Object.assign(new Image(), {src: 'missing.png'})"
    reader.js(f"document.querySelector('main').append({picture})")
    assert [rule for rule, *_ in violations(reader)] == ["image-alt"]
    assert reader.soon(lambda: reader.js("return faults")) == [f"{french}/missing.png"]


def test_the_home_page_offers_every_download_and_says_its_title_once(site, reader, real_course):
    reader.open(f"{site}/index.html")
    links = [
        link.get_property("href").removeprefix(f"{site}/") for link in reader.all(".ls-card a")
    ]
    assert len(links) == 3 * 6
    assert set(links) <= real_course.state().keys()
    assert reader.driver.title == reader.one("h1").text == "Statistical Learning"
    assert reader.one(".navbar-title").size["width"] <= 1


def test_the_keyboard(site, reader, real_course):
    reader.open(f"{site}/weekly.html")
    count, switch = len(reader.all(".ls-solution")), reader.one(".ls-show-all")
    assert not reader.shown(".ls-solution .ls-step")
    reader.one(".ls-solution > summary").send_keys(Keys.ENTER)
    assert reader.soon(lambda: reader.shown(".ls-solution .ls-step"))
    switch.send_keys(" ")
    assert len(reader.all(".ls-solution[open]")) == count
    reader.click(".ls-solution > summary")
    assert reader.soon(lambda: switch.get_attribute("aria-checked") == "false")
    switch.send_keys("  ")
    assert not reader.all(".ls-solution[open]")

    reader.one(".quarto-color-scheme-toggle").send_keys(" ")
    assert reader.all("body.quarto-dark")

    # A real Ctrl+S would open the browser's own dialog.
    taken = """return ["keydown", "keyup"].some((kind) => !document.body.dispatchEvent(
        new KeyboardEvent(kind, {key: "s", ctrlKey: true, bubbles: true, cancelable: true})))"""
    assert not reader.js(taken)
    assert not reader.all("dialog[open]")

    reader.one("[data-step=load] .ls-copy").send_keys(Keys.ENTER)
    assert reader.soon(lambda: reader.one("[data-step=load] .ls-copy").text == "Copied")
    reader.js("document.querySelector('main').prepend(document.createElement('textarea'))")
    reader.one("textarea").send_keys(Keys.CONTROL, "v")
    steps = json.loads(real_course.text("_instructor/weekly.results.json"))["steps"]
    source = next(step["source"] for step in steps if step["name"] == "load")
    assert reader.one("textarea").get_property("value") == source


def search(reader, words):
    reader.js("document.querySelector('.ls-search-button').click()")
    reader.press(words)
    assert reader.soon(lambda: reader.one(".ls-search p").text)
    reader.settle()
    return [result.text for result in reader.all(".ls-search li span")]


def lands_on(reader, words):
    reader.press(Keys.ENTER)
    assert reader.soon(lambda: not reader.all("dialog[open]") and reader.all("main mark"))
    reader.settle()
    return reader.one("main mark").text.lower() == words and reader.in_view(reader.one("main mark"))


def test_search_lands_on_the_words(site, reader):
    reader.open(f"{site}/index.html", PHONE)
    for typed, found in [("sensitivity",) * 2, ("cv_glm",) * 2, ("theory's", "theory’s")]:
        assert all(found in result.lower() for result in search(reader, typed))
        assert lands_on(reader, found), typed
    assert search(reader, "weekly.head") == ["weekly.head()"]


def test_search_opens_tabs_and_folds_but_finds_no_solution(french, reader):
    reader.open(f"{french}/deux.html")
    for typed, found in [("ELEPHANT", "éléphant"), ("pli girafe", "girafe")]:
        assert len(search(reader, typed)) == 1
        assert lands_on(reader, found)
    assert "zèbres" in reader.driver.page_source
    assert search(reader, "zèbres") == []
    assert violations(reader) == []


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_nothing_hides_under_the_header(site, reader, width):
    reader.open(f"{site}/weekly.html#eq-qda", width)
    assert reader.in_view(reader.one("#eq-qda .ls-display"))
    reader.js("document.querySelector('#sec-qda summary').focus()")
    for _ in range(12):
        reader.press(Keys.TAB, holding=Keys.SHIFT)
        assert reader.soon(lambda: reader.in_view(reader.driver.switch_to.active_element))
    reader.js("location.hash = 'fig-posteriors'")
    for arrive in (reader.settle, reader.reload):
        arrive()
        assert reader.soon(lambda: reader.in_view(reader.one("#fig-posteriors img")))


def test_a_phone_shows_what_is_cut_enlarges_figures_and_keeps_the_contents_at_hand(site, reader):
    reader.open(f"{site}/weekly.html", PHONE)
    reader.js(OPEN_ALL)
    signs = """return [...document.querySelectorAll(".ls-table, .ls-display > :first-child")]
        .map((box) => [box.scrollWidth > box.clientWidth + 1, getComputedStyle(box, "::before")])
        .map(([cut, sign]) => `${cut} ${sign.content != "none"}`)"""
    assert reader.soon(lambda: set(reader.js(signs)) == {"true true", "false false"})

    width = reader.one("#fig-pairs img").size["width"]
    reader.click("#fig-pairs img")
    assert reader.one("dialog[open] img").size["width"] > 2 * width
    reader.click("dialog[open] button")
    assert not reader.all("dialog[open]")

    assert reader.in_view(reader.one(".ls-contents summary"))
    reader.one(".ls-contents summary").click()
    reader.one(".ls-contents a[href$='#sec-cv']").click()
    assert reader.soon(lambda: reader.in_view(reader.one("#sec-cv > h3")))
    reader.one(".quarto-secondary-nav button").click()
    assert reader.soon(lambda: reader.in_view(reader.one("#quarto-sidebar [href$='credit.html']")))
    for width in (767, 768, 991, 992):
        reader.resize(width)
        assert reader.soon(lambda: len(reader.shown("#TOC, .ls-contents")) == 1), width


def test_a_pop_up_has_no_controls(french, reader):
    reader.open(f"{french}/un.html")
    reader.hover("a[href$='#exr-total']")
    assert reader.soon(lambda: "Combien de lignes" in reader.one(".tippy-content").text)
    assert not reader.all(".tippy-content :is(input, button, summary, [id])")


def test_the_browser_prints_a_clean_page_from_dark_mode(french, reader):
    reader.open(f"{french}/un.html", dark=True)
    text = pdf_text(printed := reader.printed())
    assert "Combien de lignes" in text
    assert "éléphant" in text
    assert not re.search("Aller au contenu|Copier|Vérifier|Afficher|Sommaire|Tous les TP", text)
    # With all else hidden, the ink is the formula's.
    hide = "body * { visibility: hidden } .ls-math, .ls-math * { visibility: visible }"
    reader.js(f"document.head.insertAdjacentHTML('beforeend', '<style>{hide}</style>')")
    for data in (printed, reader.printed()):
        with pypdfium2.PdfDocument(data) as document:
            greys = document[0].render(2).to_pil().convert("L").histogram()
        assert sum(greys[:80]) > 50
        assert sum(greys[240:]) > 0.8 * sum(greys)


@pytest.mark.parametrize("lab", LABS)
def test_without_javascript_a_page_reads_and_hints_open_one_at_a_time(site, reader, lab):
    reader.open(f"{site.replace('/site', '/plain')}/{lab}.html")
    assert reader.shown(".ls-math svg")
    assert not reader.shown(".ls-check, .ls-search-button, .ls-hint .ls-hint > summary")
    reader.one(".ls-hint:has(.ls-hint) > summary").send_keys(Keys.ENTER)
    assert len(reader.shown(".ls-hint .ls-hint > summary")) == 1
    assert not reader.shown(".ls-hint .ls-hint p, .ls-solution p")
    reader.one(".ls-solution > summary").send_keys(Keys.ENTER)
    assert reader.shown(".ls-solution p")


def marks(reader, check, answers):
    script = """const form = document.querySelector(arguments[0]);
        return arguments[1].map((typed) => {
          form.querySelector("input").value = typed;
          form.requestSubmit();
          return form.dataset.state;
        })"""
    return dict(zip(answers, reader.js(script, check, list(answers)), strict=True))


def test_a_number_is_marked_however_it_is_written(site, french, reader):
    reader.open(f"{site}/weekly.html")
    assert "±0.0005" in reader.one("#exr-training .ls-check").text
    right = ["0.436", "0,436", "43.6%", " 43,6 %", ".4362", "475 / 1,089", "4.36 × 10⁻¹"]
    expected = dict.fromkeys(right, "right") | dict.fromkeys(["0.44", "44%", "0.43"], "near")
    expected |= dict.fromkeys(["0.5", "43.6", "0", "0.45"], "wrong")
    expected |= dict.fromkeys(["half", "", "1/0", "1/2/3", "."], "")
    assert marks(reader, "#exr-training .ls-check", expected) == expected

    reader.open(f"{french}/un.html")
    expected = {"1250": "right", "1\u202f250": "right", "1,250": "wrong", "1251": "wrong"}
    assert marks(reader, "#exr-total .ls-check", expected) == expected
    expected = {"0,436": "right", "0.436": "right", "0,44": "near"}
    assert marks(reader, "#exr-choix .ls-check", expected) == expected
    assert "à ±0,0005 près" in reader.one("#exr-choix .ls-check").text


def test_a_mark_is_never_stale_and_two_tabs_keep_each_other_s_answers(french, reader):
    def states():
        return [form.get_attribute("data-state") or "" for form in reader.all(".ls-check")]

    reader.open(f"{french}/un.html")
    first = reader.driver.current_window_handle
    reader.driver.switch_to.new_window("tab")
    reader.driver.get(f"{french}/un.html")
    reader.one("#exr-total input").send_keys("1250", Keys.ENTER)
    reader.driver.close()
    reader.driver.switch_to.window(first)
    assert reader.soon(lambda: states() == ["right", "", ""])
    for choice, state in [("0,25", "wrong"), ("0,5", "right")]:
        reader.click(f"[value='{choice}']")
        assert states()[2] == ""
        reader.click(".ls-check:has(fieldset) button")
        assert states()[2] == state
    reader.reload()
    assert states() == ["right", "", "right"]
    reader.one("#exr-total input").send_keys("9")
    assert reader.one("#exr-total .ls-verdict").text == ""
    assert reader.one(".ls-progress").text.endswith("1 sur 3")


@pytest.mark.parametrize("lab", LABS)
def test_just_one_choice_is_right(real_course, lab):
    checks = find(parse(real_course.text(f"_site/{lab}.html")), ".ls-check:has(fieldset)")
    assert checks
    for check in checks:
        values = [choice.get("value") for choice in find(check, "input")]
        assert values.count(json.loads(check.get("data-answer"))) == 1


def contrast_in(element):
    low, high = Image.open(io.BytesIO(element.screenshot_as_png)).convert("L").getextrema()
    return high - low


def test_a_white_wide_logo_a_pale_colour_and_a_black_diagram_are_legible(french, reader):
    reader.open(f"{french}/un.html", PHONE)
    assert contrast_in(reader.one(".ls-logo")) > 100
    title = reader.one(".navbar-title").rect
    assert title["x"] + title["width"] <= reader.one(".quarto-color-scheme-toggle").rect["x"]
    outline = reader.one(".ls-downloads a").value_of_css_property("border-top-color")
    assert sum(map(int, re.findall(r"\d+", outline)[:3])) < 3 * 225
    assert violations(reader) == []
    reader.open(f"{french}/un.html", dark=True)
    assert contrast_in(reader.scroll_to("img[src='schema.svg']")) > 200
