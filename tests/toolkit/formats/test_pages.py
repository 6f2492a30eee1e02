"""What a page and a PDF hold, when the data look like markup."""

import io
import json
import re

import pypdfium2
import pytest
from equipment import pdf_ua_verdicts
from specimen import JOINED, NASTY

from labsheet.system.dom import find, parse, serialise, words_of


@pytest.fixture
def course(specimen_course):
    return specimen_course


def squeezed(text):
    return re.sub(r"\s", "", text)


def test_data_stays_text_everywhere_on_the_site(course):
    page = parse(course.text("_site/one.html"))
    places = ["title", "h1", "main h2", "main section > p", "p > code", "table.table td", "samp"]
    for place in [*places, "figcaption", ".ls-exercise-head", "legend", "#TOC a"]:
        assert JOINED in words_of(find(page, place)[0]), place
    assert find(page, ".ls-figure img")[0].get("alt") == JOINED
    assert [words_of(cell) for cell in find(page, ".ls-output th[scope=col]")][
        : len(NASTY)
    ] == NASTY
    assert not [s for s in find(page, "script") if "alert(1)" in (s.text or "")]
    assert words_of(find(page, ".navbar-title")[0]) == "A *b* <i> {{< env HOME >}}"
    assert "<script>" not in course.text("_site/search.json")


def test_data_stays_text_in_the_pdf_and_the_notebook(course):
    assert squeezed(course.text("_site/one.pdf")).count(squeezed(JOINED)) >= 7
    cells = json.loads(course.text("_site/one.ipynb"))["cells"]
    prose = next(line for cell in cells for line in cell["source"] if line.startswith("Prose"))
    assert prose.startswith(r"Prose \*x\* <span>\$</span>5 and 6<span>\$</span> a\|b")
    assert r"\<script\>" in prose


def test_quartos_constructs_work_on_the_site_and_on_paper(course):
    site = words_of(find(parse(course.text("_site/one.html")), "main")[0])
    paper = " ".join(course.text("_site/one-solutions.pdf").split())
    for text in (site, paper):
        assert "Mind the gap" in text and "Folded." in text and "taxonomic" in text.lower()
        assert "As (Fisher 1936) says in Section 2" in text
        assert "which is Equation S1.1" in text and "(S1.1)" in text
        assert "Compare Equation 1 with Equation 2, Theorem 1 and Figure 2." in text
    assert "Probable Error" in paper and "Probable" not in course.text("_site/one.pdf")
    assert "images/photo.png" in course.state()


def test_lettered_parts_and_tabs_keep_their_labels_off_the_site(course):
    paper = " ".join(course.text("_site/one.pdf").split())
    assert re.search(r" c\. .*\bd\. ", paper)  # Markers come apart from their items here.
    assert "In R x <- 1 In words One." in paper
    cells = json.loads(course.text("_site/one.ipynb"))["cells"]
    notebook = "".join(line for cell in cells for line in cell["source"]).replace("\\", "")
    assert "(c) Third part" in notebook and "**In words**\n\nOne." in notebook


def test_the_courses_own_pages_and_styles_are_used(course):
    assert "Welcome to A *b*" in course.text("_site/about.html")
    assert 'href="about.html"' in course.text("_site/one.html")
    assert "--own-screen-rule" in course.text("_site/site_libs/labsheet/screen.css")
    assert "OWNRULE" in course.text("_site/one.pdf")


def test_nothing_runs_off_the_paper(course):
    document = pypdfium2.PdfDocument(course.root / "_site/one.pdf")
    assert [round(side) for side in document[0].get_size()] == [612, 792]
    text = squeezed(course.text("_site/one.pdf"))
    assert "untilitsEND" in text and "column23" in text and "28395.0594" in text
    margin = 23 / 25.4 * 72
    for page in document:
        letters = page.get_textpage()
        assert max(letters.get_rect(i)[2] for i in range(letters.count_rects())) < 612 - margin + 3


def test_the_pdf_has_bookmarks_and_only_its_own_fonts_and_no_local_link(course):
    document = pypdfium2.PdfDocument(course.root / "_site/one.pdf")
    assert "2 Quarto’s own" in [
        mark.get_title().removesuffix(" OWNRULE") for mark in document.get_toc()
    ]
    objects = [o for page in document for o in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT])]
    assert all("Labsheet" in text.get_font().get_base_name() for text in objects)
    document.save(plain := io.BytesIO())
    assert b"https://example.org" in plain.getvalue() and b"file:" not in plain.getvalue()


def test_such_a_page_passes_pdf_ua(course):
    pdfs = [*course.root.glob("_site/*.pdf"), *course.root.glob("_instructor/[gn]*-solutions.pdf")]
    assert pdf_ua_verdicts(*pdfs) == ["PASS"] * 5


def test_formulas_are_spoken(tiny_course):
    [formula] = find(parse(tiny_course.text("_site/one.html")), ".ls-math")
    assert formula.get("aria-label") == "y bar equals the fraction 1 over n, sum from i y sub i"


def test_the_rendered_html_is_as_recorded(tiny_course, snapshot):
    main = find(parse(tiny_course.text("_site/one.html")), "main")[0]
    for drawing in find(main, "svg"):
        drawing.clear()
    for image in find(main, "img"):  # Their sizes follow matplotlib's version.
        for name in ("width", "height", "style"):
            del image.attrib[name]
    for passage in find(main, "[id^=ls-passage-]"):  # One more paragraph would change them all.
        del passage.attrib["id"]
    assert re.sub(r"\n\s*", "\n", serialise(main).replace("><", ">\n<")) == snapshot


@pytest.mark.parametrize("name", ["one.pdf", "one-solutions.pdf", "one.ipynb"])
def test_the_text_of_a_download_is_as_recorded(tiny_course, snapshot, name):
    assert tiny_course.text(f"_site/{name}") == snapshot
