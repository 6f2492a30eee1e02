"""`labsheet export`, on the specimen: one lab open, one hiding its solutions, one not released."""

import re
import zipfile

import pypdfium2
import pytest
from equipment import pdf_ua_verdicts
from lxml import etree
from specimen import JOINED

FOLDER = "_instructor/export"
SPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
}


@pytest.fixture(scope="module")
def course(specimen_course, tmp_path_factory):
    made = specimen_course.copy(tmp_path_factory.mktemp("export") / "course")
    made.write(f"{FOLDER}/one.docx", "The lecturer's own edit.")
    made.said = made.run("export", "--to", "docx") + made.run("export", "--to", "book")
    return made


def word(course, name, part="document"):
    with zipfile.ZipFile(course.root / FOLDER / name) as zipped:
        tree = etree.fromstring(zipped.read(f"word/{part}.xml"))
    return lambda path: tree.xpath(path, namespaces=SPACES)


def texts(elements):
    return [" ".join("".join(element.itertext()).split()) for element in elements]


def test_only_released_labs_are_exported_and_an_edited_file_is_kept(course, specimen_course):
    stems = ["book", "guide", "one"]
    made = [name.removesuffix(".docx").removesuffix(".pdf") for name in course.state(FOLDER)]
    assert sorted(made) == [".made.json", *(s + end for s in stems for end in ("", "-solutions"))]
    assert "notes: not released, so left out" in course.said
    assert course.text("_instructor/set-aside/export/one.docx") == "The lecturer's own edit."
    assert course.state() == specimen_course.state()


def test_the_students_files_have_no_solutions(course):
    for name, has in (("guide.docx", False), ("guide-solutions.docx", True)):
        assert ("CORNERS" in texts(word(course, name)("/*"))[0]) == has
    assert "Probable" not in texts(word(course, "one.docx")("/*"))[0]  # Cited by a solution.
    assert not re.search("CORNERS|Probable|MARGINNOTE", course.text(f"{FOLDER}/book.pdf"))
    solved = course.text(f"{FOLDER}/book-solutions.pdf")
    assert "CORNERS" in solved and "MARGINNOTE" not in solved


def test_word_has_real_headings_tables_notes_and_alt_text(course):
    find = word(course, "guide.docx")
    assert texts(find("//w:p[w:pPr/w:pStyle/@w:val='Title']")) == ["The whole k guide"]
    assert texts(find("//w:p[w:pPr/w:pStyle/@w:val='Heading1']"))[:2] == ["1 Text", "2 Conditions"]
    assert texts(find("//w:p[w:pPr/w:pStyle/@w:val='Heading2']"))[-1].startswith("Exercise 1 Bias")
    assert texts(find("(//w:tbl)[1]/w:tr[w:trPr/w:tblHeader]/w:tc")) == ["Left", "Centre", "Right"]
    described = find("//*[local-name()='docPr']/@descr")
    assert len(described) == len(find("//w:drawing")) == 9 and all(described)
    assert "Smoking, Tar, Cancer" in described
    assert not find("//@descr[starts-with(., 'data:')]")
    assert "Said in passing." in texts(word(course, "guide.docx", "footnotes")("//w:footnote"))
    assert re.findall(r"[A-Z]+ONLY", texts(find("/*"))[0]) == ["WORDONLY"]
    assert find("//w:pgSz/@w:w") == ["12240"]


def test_words_formulas_can_be_edited(course):
    find = word(course, "guide.docx")
    assert texts(find("(//m:f)[1]/*")) == ["a+b", "2"]
    assert texts(find("//m:nary[m:naryPr/m:chr/@m:val='∑']/*"))[1:] == ["i=1", "n", "wi"]
    assert texts(find("(//m:m)[1]/m:mr")) == ["a = b (A)", "c = de (B)"]
    assert texts(find("(//m:borderBox)[1]")) == ["x+y+z"]
    assert not find("//w:p[m:oMathPara and w:r/w:t]") and "\\" not in texts(find("/*"))[0]
    # Outside text, LibreOffice would read them as "or" and as the start of a comment.
    assert not re.search(r"[|%]", "".join(find("//m:r[not(m:rPr/m:nor)]/m:t/text()")))


def test_data_stays_text_in_word(course):
    assert texts(word(course, "one.docx")("/*"))[0].count(JOINED) >= 7


def test_the_book_has_a_cover_and_contents_that_lead_to_their_pages(course):
    book = pypdfium2.PdfDocument(course.root / FOLDER / "book.pdf")
    pages = [" ".join(page.get_textpage().get_text_range().split()) for page in book]
    assert pages[0] == "A *b* <i> {{< env HOME >}}" and pages[1].startswith("Contents")
    assert all(text.endswith(f" {number}") for number, text in enumerate(pages[1:], 2))
    starts = {mark.get_title(): mark.get_dest().get_index() + 1 for mark in book.get_toc()}
    contents = book[1].get_textpage()
    for title in ("6 Tables", "2 Conditions"):
        _, bottom, _, top = contents.get_charbox(contents.search(title[2:]).get_next()[0])
        assert contents.get_text_bounded(500, bottom, 612, top).strip() == str(starts[title])
        assert f"{title} OWNRULE" in pages[starts[title] - 1]
    assert pdf_ua_verdicts(course.root / FOLDER / "book.pdf") == ["PASS"]
