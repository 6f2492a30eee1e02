"""`lang:` and `words:`, as far as they show without Quarto."""

import re
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from courses import Course

from labsheet.build.draft import Care, lab_of, run_without_lab, write_draft
from labsheet.course.language import WORDS, Language, catalogue
from labsheet.course.release import OPEN, Release
from labsheet.course.settings import load_course, untranslated
from labsheet.errors import CourseError
from labsheet.quarto.manuscript import Manuscript
from labsheet.quarto.tex import fill_tex
from labsheet.worksheet.wording import Wording


@pytest.fixture
def home(tmp_path):
    """The manuscript of a home page."""

    def write(template, lang="fr", course=""):
        made = Course.tiny(tmp_path)
        made.configure(course=course, quarto=f"lang: {lang}")
        made.write("templates/index.qmd.jinja", template)
        loaded = load_course(tmp_path)
        return Manuscript(
            write_draft(
                loaded, lab_of(loaded, "index"), run_without_lab(loaded, "index"), OPEN, Care()
            ).whole
        )

    return write


def body(manuscript):
    return manuscript.fill(manuscript.markdown).rpartition("---")[2].strip()


@pytest.mark.parametrize("code", sorted(path.stem for path in WORDS.iterdir()))
def test_each_language_has_every_word_with_its_blanks(code):
    def blanks(words):
        return {name: set(re.findall(r"\{\w+\}", text)) for name, text in words.items()}

    assert blanks(catalogue(code)) == blanks(catalogue("en"))
    assert len(catalogue(code)["numbers"].split()) == 21


@pytest.mark.parametrize(
    ("lang", "expression", "expected"),
    [
        ("fr", "1250 | number", "1\u202f250"),
        ("fr", "-1496.25 | number(1)", "−1\u202f496,3"),
        ("fr", "0.436179", "0,4362"),
        ("fr", "0.5", "0,5"),
        ("fr", "2005", "2005"),
        ("fr", "0.436179 | percent", "43,6\xa0%"),
        ("fr", "0.0000001 | pvalue", "< 0,001"),
        ("fr", "0.00000123 | significant", "1,23\xa0×\xa010⁻⁶"),
        ("fr", "17 | words", "dix-sept"),
        ("fr", "0 | counted('ligne')", "0 ligne"),
        ("fr", "1 | counted('ligne', single='une')", "une ligne"),
        ("fr", "2 | counted('ligne')", "deux lignes"),
        ("fr", "['a', 'b', 'c'] | listing", "a, b et c"),
        ("de", "1234567.891 | number(2)", "1.234.567,89"),
        ("de", "1.005 | round(2)", "1,01"),
        ("de", "3 | counted('Zeile', 'Zeilen')", "drei Zeilen"),
        ("de", "2 | compare(1)", "höher als"),
        ("de-CH", "234.5 | number(1)", "234.5"),
        ("es", "['a', 'b'] | listing", "a y b"),
        ("es-MX", "12345.5 | number(1)", "12,345.5"),
        ("en-US", "['a', 'b', 'c'] | listing", "a, b, and c"),
        ("en-IN", "12345678 | number", "1,23,45,678"),
        ("it", "2 | counted('riga', 'righe')", "2 righe"),
        ("it", "0 | counted('riga', 'righe')", "0 righe"),
    ],
)
def test_filters_write_as_the_language_does(home, lang, expression, expected):
    assert body(home(f"<< {expression} >>", lang)) == expected


@pytest.mark.parametrize(
    ("lang", "number", "tex"),
    [
        ("fr", "1250.5 | number(1)", r"1\,250{,}5"),
        ("fr", "0.436 | percent", r"43{,}6\,\%"),
        ("de", "1250.5 | number(1)", "1.250{,}5"),
        ("de", "0.0275 | pvalue", "= 0{,}028"),
        ("en", "1250.5 | number(1)", "1{,}250.5"),
    ],
)
def test_a_number_in_mathematics_is_still_a_number(home, lang, number, tex):
    manuscript = home(f"$<< {number} >>$", lang)
    assert fill_tex(manuscript, re.search(r"\$(.*)\$", manuscript.markdown)[1]) == tex


def test_dates():
    day = date(2027, 3, 1)
    assert Wording().plain(day) == "2027-03-01"
    assert Wording().date(day) == "1 March 2027"
    assert Wording(Language("de")).plain(day) == "1. März 2027"
    noon = datetime(2027, 3, 15, 14, tzinfo=ZoneInfo("Europe/Paris"))
    assert (
        Release(False, opens_on=noon).notice(Language("fr")).endswith("15 mars 2027 à 14:00 CET.")
    )


def test_a_course_changes_a_word_and_it_stays_text(home):
    manuscript = home("<% call aims() %>x<% endcall %>", course="words: {aims: '*Buts* $'}")
    assert "*Buts* $" in manuscript.texts
    assert "Buts" not in manuscript.markdown


@pytest.mark.parametrize(("lang", "warned"), [("fr-CA", False), ("it", True)])
def test_the_build_is_told_of_a_language_that_has_no_words(tmp_path, lang, warned):
    Course.tiny(tmp_path).configure(quarto=f"lang: {lang}")
    assert any(untranslated(load_course(tmp_path))) == warned


def test_a_page_has_a_language_of_its_own(home):
    assert body(home("---\nlang: de\n---\n\n<< 12500.5 | number(1) >>")) == "12.500,5"


@pytest.mark.parametrize(
    ("template", "lang", "course", "said"),
    [
        ("", "french", "", r"_quarto.yml:\d+: `french` is not a language's code"),
        ("", "xx", "", "`xx` is not a language's code"),
        ("---\ntoc: true\nlang: qq\n---\n", "fr", "", "index.qmd.jinja:3: `qq` is not a language"),
        ("", "fr", "words: {soluton: x}", r"_quarto.yml:\d+: .* Did you mean `solution`"),
        ("", "fr", "words: {Your answer: x}", "Did you mean `your-answer`"),
        ("", "fr", "words: {hint-of: '{n}'}", "has no {n}.*Hint {number} of {count}"),
        ("<< 1 | plural('Zeile') >>", "de", "", "index.qmd.jinja:1: Give the plural of “Zeile”"),
        ("<< 2 | plural('cheval') >>", "fr", "", "Give the plural"),
    ],
)
def test_mistakes(home, template, lang, course, said):
    with pytest.raises(CourseError, match=said):
        home(template, lang, course)
