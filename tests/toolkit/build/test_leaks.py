"""While a solution is hidden, nothing of it is in the site."""

import base64
import gzip
import io
import json
import zipfile

import courses
import pytest
from courses import SECRETS
from PIL import Image

from labsheet.build import audit
from labsheet.course.release import Release

TEMPLATE = "templates/one.qmd.jinja"


def assert_no_leak(course):
    published = course.everything_published()
    assert [secret for secret in SECRETS if secret in published] == []
    assert [name for name in course.state() if "mean-plot" in name or "solutions" in name] == []


def test_open_solutions_are_published_but_not_in_the_students_copies(tiny_course):
    published = tiny_course.everything_published()
    assert [secret for secret in SECRETS if secret not in published] == ["narwhals"]  # A comment.
    for name in ("one.pdf", "one.ipynb", "search.json"):
        text = tiny_course.text(f"_site/{name}").lower()
        assert "find the mean" in text
        assert [secret for secret in SECRETS if secret in text] == []


def test_hiding_removes_every_trace_and_the_instructor_keeps_all(built):
    built.configure("solutions: hidden")
    assert "one: solutions hidden" in built.run("build")
    assert_no_leak(built)
    assert "data-answer" not in built.text("_site/one.html")
    for name in ("one-solutions.pdf", "one-solutions.ipynb"):
        text = built.text(f"_instructor/{name}").lower()
        assert [secret for secret in SECRETS if secret not in text] == ["narwhals"]


@pytest.mark.parametrize("part", [["--to", "html"], ["--to", "pdf"], ["two"]])
def test_a_partial_build_leaves_nothing_of_an_open_one(built, part):
    built.add_second_lab()
    built.run("build", *part, "--solutions", "hidden")
    assert_no_leak(built)


def test_one_exercise_opens_early_and_numbers_agree_in_every_edition(built):
    built.configure("solutions: 2999-01-05, open: [top]")
    assert "hidden until 2999-01-05, except top" in built.run("build")
    assert_no_leak(built)
    site = built.text("_site/one.html")
    assert "Ostriches" in site and "Solutions open on 5 January 2999." in site
    assert "Ostriches" not in built.text("_site/one.pdf")
    for name in ("_site/one.pdf", "_instructor/one-solutions.pdf"):
        assert "Figure 1 How y grows" in built.text(name).replace("\xa0", " ")
    assert "See Figure S1.1" in built.text("_instructor/one-solutions.pdf").replace("\xa0", " ")


def test_the_audit_stops_a_build_that_would_publish_the_script(built):
    before = built.state()
    built.configure("solutions: hidden")
    built.append(TEMPLATE, "\n[The script](analysis/labs/one.py)\n")
    said = built.fails("build", "--to", "html")
    assert f"{built.line(TEMPLATE, 'The script')}: _site/analysis/labs/one.py would give" in said
    assert "exercise `mean`" in said
    assert built.state() == before


def test_the_audit_stops_a_build_whose_resources_hold_the_template(built):
    built.configure("solutions: hidden", quarto="  resources: [templates/*]")
    assert f"_site/{TEMPLATE} would give away" in built.fails("build", "--to", "html")


def test_a_stray_fence_cannot_spill_a_solution_into_the_students_pdf(built):
    built.edit(TEMPLATE, "Ostriches", ":::\n\nOstriches")
    assert "The solution of `top` does not stay in one piece" in built.fails("build")


def zipped(name, data):
    with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return made.getvalue()


def resaved(png):
    Image.open(io.BytesIO(png)).save(made := io.BytesIO(), "png", compress_level=9)
    return made.getvalue()


SENTENCE = "Zebras quietly average every column before breakfast"
PLANTED = {
    "text": lambda _: b"<p>Zebras <em>quietly</em> average every\ncolumn before&nbsp;breakfast</p>",
    "code": lambda _: b'secret_average = float(table["y"].mean())',
    "output": lambda _: b"<pre>the hidden printout reads</pre> <pre>4.6667</pre>",
    "value": lambda _: b"It is 4.6667.",
    "check": lambda _: b'<form data-answer="4.666666666666667">',
    "footnote": lambda _: b"<li>Walruses annotate their private footnotes with great care.</li>",
    "comment": lambda _: b"<!-- Narwhals leave remarks inside comments for markers -->",
    "caption": lambda _: b'<img alt="Deviations that pelicans draw around the average.">',
    "search entry": lambda _: json.dumps([{"text": SENTENCE.replace(" ", "\n")}]).encode(),
    "figure": lambda old: old("one_files/mean-plot.png"),
    "figure saved again": lambda old: resaved(old("one_files/mean-plot.png")),
    "embedded figure": lambda old: b"base64," + base64.b64encode(old("one_files/mean-plot.png")),
    "notebook": lambda old: old("one-solutions.ipynb"),
    "earlier PDF": lambda old: old("one-solutions.pdf"),
    "earlier page": lambda old: old("one.html"),
    "archive": lambda old: zipped("inner.zip", zipped("notes.txt", SENTENCE)),
    "gzip": lambda _: gzip.compress(SENTENCE.encode()),
    "UTF-16": lambda _: SENTENCE.encode("utf-16"),
}


@pytest.fixture(scope="module")
def search(tiny_course):
    draft = tiny_course.draft(Release(False, ("top",)))
    traces = audit.traces_of(draft.whole, draft.public)
    secrets, public = traces.secrets, traces.public
    return lambda site: list(map(str, audit.leaks(site, secrets, [public], set())))


@pytest.mark.parametrize("kind", PLANTED)
def test_the_audit_finds_a_planted_leak(tiny_course, search, kind):
    planted = PLANTED[kind](lambda name: (tiny_course.root / "_site" / name).read_bytes())
    [found] = search({"innocent.dat": planted})
    assert "_site/innocent.dat" in found and "exercise `mean` in `one`" in found


def test_the_audit_finds_a_figure_alone_in_a_pdf(tiny_course, search):
    import weasyprint

    picture = (tiny_course.root / "_site/one_files/mean-plot.png").as_uri()
    [found] = search({"a.pdf": weasyprint.HTML(string=f'<img src="{picture}">').write_pdf()})
    assert "would give away a figure" in found


def test_the_audit_passes_what_students_may_have(tiny_course, search):
    names = ["one.pdf", "one.ipynb", "one.zip", "search.json", "one_files/plot.png", "index.html"]
    assert search({name: (tiny_course.root / "_site" / name).read_bytes() for name in names}) == []


def test_what_is_public_anywhere_raises_no_alarm(tmp_path):
    """Two labs share their numbers and figures; a solution repeats an import and a cited title."""
    title = "The use of multiple measurements in taxonomic problems"
    template = (
        "---\nbibliography: refs.bib\n---\nSee [@fisher] and [the data](data/numbers.csv).\n\n"
    )
    template += courses.TEMPLATE.replace("Ostriches", f"{title}. Ostriches")
    script = courses.SCRIPT.replace("# %% top\n", "# %% top\nfrom sklearn.svm import LinearSVC\n")
    script = script.replace("import pandas as pd", "import pandas as pd, helpers")
    course = courses.Course.tiny(tmp_path, script, template, "solutions: hidden")
    course.write("analysis/labs/helpers.py", "from sklearn.svm import LinearSVC\n")
    course.write(
        "refs.bib", f"@book{{fisher, author = {{Fisher}}, year = 1936, title = {{{title}}}}}"
    )
    course.run("build", "--to", "html")
    course.append("_quarto.yml", "    two: {solutions: open}\n")
    course.write("analysis/labs/two.py", script)
    course.write("templates/two.qmd.jinja", template)
    course.run("build")
    assert "Zebras" in course.text("_site/two.html") and "Zebras" not in course.text(
        "_site/one.html"
    )
