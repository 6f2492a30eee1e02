"""Each kind of output on the site, on paper, in snapshots and under the audit."""

import io
import re
from importlib.util import find_spec

import PIL.Image
import pypdfium2
import pytest
from courses import Course, served
from equipment import run_from, verapdf
from playwright.sync_api import expect

from labsheet.formats.stills import still_of
from labsheet.lab.results import Figure, Live
from labsheet.system.dom import find, parse, words_of

SCRIPT = r"""
# %% setup
import altair as alt, numpy as np, pandas as pd, PIL.Image, plotly.graph_objects as go
import statsmodels.formula.api as smf
from IPython.display import HTML, Image, Markdown, Math
from sklearn import linear_model, model_selection, pipeline, preprocessing
d = pd.read_csv("data/numbers.csv")
# %% fit
fit = smf.ols("y ~ x", d).fit()
fit.summary()
# %% search
model = pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.Ridge())
grid = {"ridge__alpha": [0.5, 900]}
search = model_selection.GridSearchCV(model, grid, cv=3, scoring="neg_max_error")
search.fit(d[["x"]], d.y)
# %% marked
display(Markdown("# Aside\n\nSo $a^2$:\n\n| k |\n|---|\n| v |"), Math(r"\sqrt2"))
display(HTML("<style>p, h1 {color: red}</style><p id='quarto-content'>Reddish</p>"))
HTML("<p id='said'></p><script>said.textContent = 'Scripted' + ' words'</script>")
# %% fails
#| error: true
1 / 0
# %% styled
marks = pd.DataFrame({"a": ["<script>alert(1)</script>", "$5 and 6$"], "n": [1, 2]})
marks.style.highlight_max("n", color="yellow")
# %% wide
wide = pd.DataFrame(1000 + np.arange(48).reshape(2, 24), columns=[f"name{n}" for n in range(24)])
display(wide.style.background_gradient(), pd.DataFrame({"long": ["9" * 300]}))
HTML((wide + 1000).to_html() + "<table><tr><td rowspan=2>a<td>b<td>c<tr><td>d</table>")
# %% charts
display(go.Figure(go.Bar(x=d.x, y=d.y + 0.25)))
alt.Chart(d).mark_point().encode(x="x", y="y")
# %% moving
frames = [PIL.Image.new("RGB", (40, 30), colour) for colour in ("red", "blue")]
frames[0].save("moving.gif", save_all=True, append_images=frames[1:])
frames[0].resize((9, 9)).save("small.png")
display(Image("moving.gif"), HTML("<p>See <img src='small.png'></p>"))
# %% answer
frames[1].resize((50, 60)).save("secret.png")
display(go.Figure(go.Bar(y=[8.76543])), Markdown("Pelicans carry the whole answer home"))
HTML("<p>Here <img src='secret.png'></p>")
"""

TEMPLATE = """
## Outputs

Slope << fit.params["x"] >>, share << fit.rsquared | percent >>, choice << search.best_params_ >>.

<% for name in "fit search marked fails styled wide moving".split() %>
<% step name, code=false, figures=true %>
<% endfor %>
<% step "charts", figures=true %>

<% exercise "last" %>
Why?
<% solution %>
<% step "answer", figures=true %>
<% endsolution %>
<% endexercise %>
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    made = Course.tiny(tmp_path_factory.mktemp("outputs"), SCRIPT, TEMPLATE, "solutions: hidden")
    made.said = made.run("build", "--to", "html", "--to", "pdf")
    return made


def test_prose_quotes_fits(course):
    # For (1, 2), (2, 5) and (3, 7), the slope is 5 / 2 and R² is 75 / 76.
    expected = "Slope 2.5, share 98.7%, choice ridge__alpha = 0.5."
    assert expected in words_of(parse(course.text("_site/one.html")))
    assert course.values()["fit"]["rsquared"] == pytest.approx(75 / 76)


def test_outputs_are_laid_out_and_keep_to_themselves(course):
    page = parse(course.text("_site/one.html"))
    assert any(words_of(row).startswith("x2.5000") for row in find(page, ".ls-summary tr"))
    assert "Ridge(alpha=0.5)" in map(words_of, find(page, ".ls-diagram .ls-name"))
    assert len(find(page, ".ls-html .ls-math")) == 2
    assert {"<script>alert(1)</script>", "$5 and 6$"} <= set(map(words_of, find(page, "td")))
    assert not find(
        page, ".ls-output script, .ls-output style, .ls-output h1, .ls-output [id=said]"
    )
    assert words_of(find(page, ".ls-failure")[0]) == "ZeroDivisionError: division by zero"
    assert len(find(page, "#quarto-content")) == 1
    [moving] = find(page, "img[src$='.gif']")
    assert moving.get("src") in course.state()


def test_charts_and_frames_work_with_no_network(course, page):
    outside = []
    with served(course.root / "_site") as site:
        page.route(
            lambda url: not url.startswith(site),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        page.emulate_media(color_scheme="dark")
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(f"{site}/one.html")
        expect(page.frame_locator(".ls-html iframe").locator("p")).to_have_text("Scripted words")
        expect(page.locator(".ls-html iframe")).to_have_attribute("height", re.compile(r"^\d\d?$"))
        page.locator(".ls-chart").first.scroll_into_view_if_needed()
        expect(page.locator(".ls-chart .barlayer .point")).to_have_count(3)
        seen = PIL.Image.open(io.BytesIO(page.locator(".ls-chart").first.screenshot()))
        assert (99, 110, 250) in {rgb for _, rgb in seen.convert("RGB").getcolors(10**6)}  # A bar.
        expect(page.locator(".ls-chart .mark-symbol path")).to_have_count(3)
        expect(page.locator("td[style*=yellow]")).to_have_css("color", "rgb(29, 35, 42)")
        for lit in page.locator(".ls-lit").all():
            expect(lit).to_have_css("background-color", "rgb(255, 255, 255)")
        expect(page.locator("h1")).not_to_have_css("color", "rgb(255, 0, 0)")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert not outside


def test_paper_has_every_cell_within_its_margins(course):
    text = course.text("_site/one.pdf")
    assert all(str(start + n) in text for start in (1000, 2000) for n in range(48))
    for leaf in pypdfium2.PdfDocument(course.root / "_site/one.pdf"):
        words = leaf.get_textpage()
        right = max(words.get_rect(n)[2] for n in range(words.count_rects()))
        assert right < leaf.get_width() - 60
    pdf = course.root / "_instructor/one-solutions.pdf"
    checked = run_from(verapdf(), "verapdf", "-f", "ua1", "--format", "text", "-v", pdf)
    assert "PASS" in checked.stdout and "FAIL" not in checked.stdout, checked.stdout


def test_a_chart_is_a_picture_on_paper_or_the_build_says_what_to_install(course):
    document = pypdfium2.PdfDocument(course.root / "_site/one.pdf")
    kind = [pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]
    large = [i for leaf in document for i in leaf.get_objects(kind) if i.get_px_size()[0] > 500]
    lacking = find_spec("kaleido") is None
    assert len(large) == 2 - lacking
    assert ("pip install kaleido" in course.said) == lacking
    assert ("See the chart on the site" in course.text("_site/one.pdf")) == lacking


def test_a_chart_of_data_on_the_network_is_not_printed_empty():
    live = Live("vega-lite", '{"layer": [{"data": {"url": "https://example.org/a.csv"}}]}')
    assert "on the network" in still_of(Figure(b"", 0, 0, 96, live=live), None, None)


def test_the_audit_sees_inside_outputs(course, tmp_path):
    course = course.copy(tmp_path / "course")
    course.write("notes/a.txt", "The bar is 8.76543 high.")
    course.write("notes/b.txt", "Pelicans carry the whole answer home")
    PIL.Image.new("RGB", (50, 60), "blue").save(course.root / "notes/c.png")
    course.edit("_quarto.yml", "project:\n", "project:\n  resources: [notes]\n")
    said = course.fails("build", "--to", "html")
    assert all(f"notes/{name}" in said for name in ("a.txt", "b.txt", "c.png"))


def test_snapshots_see_inside_outputs(course):
    course.run("check", "--update")
    recorded = course.text("snapshots/one/page.txt")
    for words in ("Reddish", "2.25 5.25 7.25", "Pelicans carry", "OLS Regression Results"):
        assert words in recorded
    assert "    Dep. Variable:                      y   R-squared:" in recorded  # As in format 1.
    assert "embedded.1.png" in course.state("snapshots/one")
    assert '"fit.params.x (fitted)": 2.5' in course.text("snapshots/one/results.json")
