"""What a French course gives its students."""

import json
import re
import zipfile

import pytest
from courses import Course

from labsheet.course.language import catalogue
from labsheet.system import programs
from labsheet.system.dom import find, parse, words_of

OPENING = "Les corrigés seront disponibles le 15 mars 2999 à 14:00 CET."


def vocabulary(text):
    return set(re.findall("[a-zà-ÿœ]{2,}", text.lower()))


def on_page(html):
    page = parse(html)
    for unseen in find(page, "script:not(#ls-words), style, svg"):
        unseen.drop_tree()
    script = find(page, "#ls-words")[0]
    script.text = " ".join(json.loads(script.text).values())
    said = page.xpath("//text() | //@alt | //@title | //@aria-label | //@placeholder")
    return " ".join(said)


def in_notebook(text):
    cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    markup = r"</?\w+>|\\\w+|\(data:[^)]*"
    prose = (re.sub(markup, " ", source) for kind, source in cells if kind != "code")
    code = "\n".join(source for kind, source in cells if kind == "code")
    return " ".join([*prose, *re.findall(r"# .*", code)])


def test_no_word_of_ours_is_in_english(french_course):
    """Every word is the author's, or in our French, or in Quarto's."""
    read = french_course.text
    with zipfile.ZipFile(french_course.root / "_site/un.zip") as pack:
        readme = re.sub(r"(?m)^ +.*", "", pack.read("README.txt").decode())  # Less its commands.
    texts = {name: on_page(read(f"_site/{name}.html")) for name in ("index", "un", "deux")}
    texts |= {name: read(name) for name in ("_site/un.pdf", "_instructor/un-solutions.pdf")}
    texts |= {n: in_notebook(read(n)) for n in ("_site/un.ipynb", "_instructor/un-solutions.ipynb")}
    texts["README"] = readme

    constructs = r"(?<=<%) \w+|\w+(?==)|<<.*?>>|\{\..*|[\w-]+:|#+ \w+ SOLUTION"
    sources = [read("templates/un.qmd.jinja"), read("templates/deux.qmd.jinja")]
    sources += [read("analysis/labs/un.py"), read("_quarto.yml")]
    quarto = next(programs.prefix_with("Quarto", programs.QUARTO).rglob("_language-fr.yml"))
    known = vocabulary(re.sub(constructs, " ", "\n".join(sources)))
    known |= vocabulary(" ".join(re.findall(r'"(.*)"', quarto.read_text(encoding="utf-8"))))
    known |= vocabulary(re.sub(r"\{\w+\}", " ", " ".join(catalogue("fr").values())))
    known |= {"mars", "cet", "readme", "txt", "figsize"}
    for name, text in texts.items():
        assert len(vocabulary(text)) > 10
        assert vocabulary(re.sub(r"\{\w+\}", " ", text)) - known == set(), name


def test_numbers_and_formulas_are_french(french_course):
    page = parse(french_course.text("_site/un.html"))
    assert "lire 1\u202f250 lignes" in page.text_content()
    assert find(page, "main .ls-math")[1].get("aria-label") == (
        "p chapeau égale la fraction 0,4362 sur la racine carrée de 2, "
        "est au plus égal à somme de i égale 1 à n de x indice i au carré"
    )
    assert re.search(r"lire 1\s250 lignes", french_course.text("_site/un.pdf"))
    assert r"n = 1\\,250" in french_course.text("_site/un.ipynb")
    assert words_of(find(page, ".ls-hint summary")[0]) == "Coup de pouce"


@pytest.mark.parametrize("name", ["un.html", "un.pdf", "un.ipynb"])
def test_the_date_of_the_solutions_is_at_the_top(french_course, name):
    text = french_course.text(f"_site/{name}")
    assert text.index(OPENING) < text.index("Après ce TP")


def test_the_switch_says_how_many_solutions_are_open(french_course):
    [switch] = find(parse(french_course.text("_site/un.html")), ".ls-show-all")
    assert switch.text == "Afficher les corrigés disponibles (2 sur 3)"


@pytest.mark.parametrize("name", ["index", "un", "deux"])
def test_menus_give_each_page_that_is_out_its_own_title(french_course, name):
    page = parse(french_course.text(f"_site/{name}.html"))
    pages = [("./un.html", "Les moyennes"), ("./deux.html", "Règles <du> cours")]
    for menu in (".navbar-nav", ".sidebar-section"):
        items = find(page, f"{menu} li")
        assert [(find(item, "a")[0].get("href"), words_of(item)) for item in items] == pages
    assert {link.get("href") for link in find(page, "[aria-current]")} == {f"./{name}.html"}


def test_an_empty_course_offers_no_pack(tmp_path):
    course = Course(tmp_path)
    course.write("_quarto.yml", "labsheet: {title: Soon}\n")
    course.run("build")
    main = find(parse(course.text("_site/index.html")), "main")[0]
    assert words_of(main) == "Soon There are no labs yet."
