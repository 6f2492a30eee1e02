"""Each feature of tests/specimen/guide.qmd.jinja is right in every format, or is reported."""

import json
import re
import zipfile

import numpy as np
import pypdfium2
import pytest
from paper_pictures import PagePicture, picture_of

from labsheet.system.dom import find, parse, words_of

GUIDE = "templates/guide.qmd.jinja"
NOTES = "templates/notes.qmd.jinja"


@pytest.fixture(scope="module")
def site(specimen_course):
    return find(parse(specimen_course.text("_site/guide.html")), "main")[0]


@pytest.fixture(scope="module")
def pdf(specimen_course):
    return pypdfium2.PdfDocument(specimen_course.root / "_site/guide.pdf")


@pytest.fixture(scope="module")
def paper(specimen_course):
    return " ".join(specimen_course.text("_site/guide.pdf").split())


@pytest.fixture(scope="module")
def notebook(specimen_course):
    cells = json.loads(specimen_course.text("_site/guide.ipynb"))["cells"]
    return "\n\n".join("".join(cell["source"]) for cell in cells)


def page_with(pdf, words):
    return next(page for page in pdf if words in page.get_textpage().get_text_range())


def pixels_of(page, colour):
    drawn = np.asarray(page.render(scale=2).to_pil().convert("RGB"), dtype=int)
    return np.abs(drawn - colour).max(axis=2) < 90


@pytest.mark.parametrize("words", ["Other scripts", "The training error", "An SVG", "exact zeros"])
def test_a_page_looks_as_recorded(pdf, snapshot, words):
    assert picture_of(page_with(pdf, words)) == snapshot(extension_class=PagePicture)


def test_only_what_cannot_be_shown_is_reported_with_its_line(specimen_course):
    said = re.findall(r"warning: (\S+): (.*)", specimen_course.run("build"))
    assert {place: re.split("[,:.]", words)[0] for place, words in said} == {
        specimen_course.line(NOTES, "cut-short"): "The picture images/cut-short",
        specimen_course.line(NOTES, "{mermaid}"): "This diagram is drawn only on the site",
        specimen_course.line(NOTES, "<canvas"): "This needs a browser",
        specimen_course.line(NOTES, "Far too"): "“Far too wide” runs off page 1 of the PDF",
        specimen_course.line(GUIDE, "Only LaTeX"): "This raw block is left out",
        specimen_course.line(GUIDE, "No font has"): "No font has the character U+F0000",
    }


def test_formulas_are_text_in_their_sentences(site, paper, specimen_course):
    sentence = "The training error is β̂₁ = 0.4362, as (a+b)/2 ≤ x² shows."
    assert sentence in words_of(site) and sentence in paper
    assert "Pr(Y = 1 ∣ x) = " in paper
    assert "0.4362" in specimen_course.text("_site/search.json")


def test_a_formula_is_found_where_it_is_drawn(pdf):
    text = page_with(pdf, "The training error").get_textpage()
    before, number, after = (
        text.get_charbox(text.search(words).get_next()[0]) for words in ("error", "0.4362", "shows")
    )
    assert before[2] < number[0] < after[0] and abs(number[1] - before[1]) < 4


def test_each_row_keeps_its_tag_and_labels_share_quartos_numbers(site, paper, notebook):
    assert [words_of(tag) for tag in find(site, ".ls-tag")] == [f"({n})" for n in "AB1234"]
    for text in (words_of(site), paper):
        assert "See (2), (3), 1 and Equation 1." in text
    assert r"u = v \tag{2}" in notebook and r"See $\text{(2)}$, $\text{(3)}$" in notebook
    assert r"\bm" not in notebook


def test_a_box_is_drawn(pdf):
    red = pixels_of(page_with(pdf, "The training error"), (255, 60, 60))
    assert red.sum(axis=1).max() > 90  # Its top is one line, as wide as x + y + z.


def test_each_format_has_its_own_conditional_content(site, paper, notebook):
    marks = "PAPERONLY|PAPERNOTE|NOTONPAPER|SITEONLY|WORDONLY|NOTINJUPYTER|NEVERSHOWN"
    seen = "".join(site.xpath(".//text()[not(ancestor::*[@class='hidden'])]"))
    assert re.findall(marks, seen) == ["NOTONPAPER", "SITEONLY", "NOTINJUPYTER"]
    assert re.findall(marks, paper) == ["PAPERONLY", "NOTINJUPYTER", "PAPERNOTE"]
    assert re.findall(marks, notebook) == ["NOTONPAPER"]


def test_what_a_browser_does_is_done_on_paper(paper, specimen_course):
    for words in [
        "Press Shift-Ctrl-P to begin",
        "the notes (files/notes.txt)",
        "☐ To do ☑ Done",
        "▶ https://www.youtube.com/embed/wo9vZccmqwc",
        "total = sum(x) ① mean = total / len(x) ②",
        "① Adds them.",
        "fit.R 1 fit <- glm",
    ]:
        assert words in paper
    margin = " ".join(specimen_course.text("_instructor/notes-solutions.pdf").split())
    assert re.search(r"A claim\. ?1 .*1\. MARGINNOTE", margin) and margin.count("MARGINNOTE") == 1


def test_the_notebook_says_the_same(notebook, specimen_course):
    for words in [
        r"<span>\$</span>5 for a miss",
        r"**A tip on $\alpha$**",
        "Important\xa01: The key point",
        "[the notes](files/notes.txt)",
        "**(a)** An SVG.",
    ]:
        assert words in notebook
    assert notebook.count("](data:image/png;base64,") == 4  # A PDF, a TIFF and two diagrams.
    assert "files/notes.txt" in zipfile.ZipFile(specimen_course.root / "_site/guide.zip").namelist()


def test_other_scripts_have_fonts_of_ours(pdf, paper):
    texts = pdf[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT])
    fonts = {text.get_font().get_base_name().partition("+")[2] for text in texts}
    assert all(name.startswith("Labsheet") for name in fonts - {""})
    assert any("Devanagari" in name for name in fonts) and any("Thai" in name for name in fonts)
    assert "No font has this one: □." in paper


def test_tables_of_any_size_fit(pdf, paper):
    assert "Only row Z1 Z2" in paper and "Z13 Z14" in paper and "R60 3600" in paper
    assert "R1 1" in page_with(pdf, "A long table").get_textpage().get_text_range()
    for page in pdf:
        text = page.get_textpage()
        boxes = [text.get_rect(number) for number in range(text.count_rects())]
        assert max(box[2] for box in boxes) < 612 - 23 / 25.4 * 72 + 3


def test_pictures_of_any_kind_and_size_are_shown(pdf, site, specimen_course):
    page = page_with(pdf, "Clear around")
    rows, columns = np.nonzero(pixels_of(page, (0, 0, 255)))
    assert not pixels_of(page, (0, 0, 0))[rows.min() - 20, columns.min() - 20]
    assert pixels_of(page_with(pdf, "From a PDF"), (0, 255, 0)).sum() > 20_000
    assert pixels_of(page_with(pdf, "Taller than"), (255, 165, 0)).any(axis=1).sum() > 1100
    for name in ("fig-pdf", "fig-tiff"):
        [image] = find(site, f"#{name} img")
        assert (specimen_course.root / "_site" / image.get("src")).read_bytes()[1:4] == b"PNG"


def test_diagrams_are_drawn_and_figures_with_parts_are_counted(pdf, site, paper):
    pictures = page_with(pdf, "From training").get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    assert len(list(pictures)) >= 2 and "flowchart" not in paper
    for text in (words_of(site), paper):
        assert "See Figure 3, Figure 2 (a) and Table 2." in text


def test_titles_and_choices_take_markdown_and_their_values_stay_text(site, paper, notebook, pdf):
    title = "Exercise 1 Bias of β̂ in small samples of *$5 and 6$*"
    choices = "Choose one θ ○ The ℓ₂ norm ○ The ℓ₁ norm ○ *$5 and 6$*"
    for text in (words_of(site), paper):
        assert title in text and choices in text
    assert title in [mark.get_title() for mark in pdf.get_toc()]
    assert r"Bias of $\hat\beta$ in *small* samples of \*<span>" in notebook
    assert r"The $\ell_2$ norm" in notebook


def test_a_labs_title_takes_markdown_and_is_plain_in_the_lists(site, pdf, specimen_course):
    assert len(find(site, "h1 > em, h1 > .ls-math")) == 2
    assert pdf.get_metadata_value("Title") == "The whole k guide"
    home = parse(specimen_course.text("_site/index.html"))
    assert "The whole k guide" in map(words_of, find(home, ".ls-card h2"))
    assert "2. The whole k guide" in map(words_of, find(home, ".menu-text"))


def test_withheld_choices_tell_no_answer(site, paper, notebook, specimen_course):
    assert not find(site, "[data-answer]")
    assert not re.search("CORNERS|●", words_of(site) + paper + notebook)
    solved = " ".join(specimen_course.text("_instructor/guide-solutions.pdf").split())
    assert "● The ℓ₁ norm" in solved and solved.count("CORNERS") == 2
