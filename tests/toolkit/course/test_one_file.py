"""Labs in one file, from the import to the page: what their authors saw is what they get."""

import json

import lxml.html
import pytest
from courses import Course
from notebooks import (
    attached,
    code,
    course_with,
    md,
    notebook,
    picture,
    raw,
    sources,
    unrun_worksheet,
)

from labsheet.course.onefile.lab import read_one_file
from labsheet.course.settings import load_course
from labsheet.errors import CourseError, Place

# What is typed in a notebook, and the words that Jupyter shows for it.
AS_TYPED = {
    "It costs $5, or $10 with tax.": None,
    "From 5$ to 10$, or $5-$10, in US$ and in $.": None,
    r"An escaped \$3 and \\$4.": "An escaped $3 and $4.",
    "If n << p and p >> k, then 1 << 3 is <<not>> a <% or a <# of ours.": None,
    "Write to @someone, or use the @ sign; 2^10^ and ~a~ stay.": None,
    r"Use \emph{this} and C:\Users\me with --force.": None,
    "Jinja has {{ value }} and {% tag %}; put <your name> here.": None,
    "Shift with `cout << x >> y` or `<% this %>`.": "Shift with cout << x >> y or <% this %>.",
    "(a) Not a list, and x[1][2] no link.": None,
    "A [named link][key].\n\n[key]: https://example.org": "A named link.",
    "See [a lost file](gone.pdf) and [place](#nowhere).": "See a lost file and place.",
}
NOTEBOOK = [
    "# Prices\n[![Colab](https://example.org/colab-badge.svg)](https://example.org/mine.ipynb)",
    *AS_TYPED,
    "Steps:\n- one\n  - inner\n- two\n# Data\ntext\n> quoted\n\n---\nbelow: a rule\n\n---",
    "A table:\n| a | b |\n|---|--:|\n| $|x|$ | 2 |\n\n#### Deep down\nSee https://example.org/a_b_c.",
    "For $5: $ x^2 $ and\n\\begin{align}\na &= 1 \\\\\n\n- b &= 2\n\\end{align}\nso $n << p$.",
    '<div class="alert alert-warning">\n    <b>Careful:</b> indented\n</div>\n<center><b>Open',
    "After the open tags.<style>p {color: red}</style><script>alert(1)</script>",
    md("![](attachment:image.png)", attached("image.png", "red")),
    md("![Blue](attachment:image.png)", attached("image.png", "blue")),
    '<img src="../pictures/a b.png" width=80> ![far away](https://example.org/far.png)',
    "Go [up](#Deep-down), to [the next lab](Options.qmd), or get [the data](prices.csv).",
    code("%matplotlib inline\nimport pandas as pd\nprices = pd.read_csv('prices.csv')\nprices"),
    code("prices.plot(x='x', y='y', title='Prices by year');\ntotal = int(prices.y.sum())"),
    "The total is << total >>. <% claim total > 1 %>It is large.<% endclaim %>",
    code("1 / 0", tags=["raises-exception"]),
    "# Work\n\n**Question 7:** Double it.",
    code("### BEGIN SOLUTION\ndouble = total * 1234\n### END SOLUTION"),
    "### Solution\n#### Zebras first\nZebras quietly double everything.",
    "## Check",
    code("print(double + 1)"),
]
QMD = """\
---
title: Cell options
format: {revealjs: default, html: {code-tools: true}}
jupyter: python3
bibliography: books.bib
execute:
  warning: false
---

```{python}
#| include: false
import warnings
import matplotlib.pyplot as plt
n = 3
print("unseen" + " printout")
```

First `{python} n * 2` and $n = `{python} n`$, as in @knuth and @fig-line and @tbl-small.

```{python}
#| echo: false
n = 40
warnings.warn("a muffled warning")
print("without its code")
```

Then `{python} f"{n / 7:.2f}"`.

```{python}
#| label: fig-line
#| fig-cap: A line with $n$ = `{python} n`.
#| fig-alt: It rises.
print("above the figure")
plt.plot([1, 2]);
```

```{python}
#| label: fig-pair
#| fig-cap: [The first., The second.]
for k in (1, 2):
    plt.figure(figsize=(2, 1)).gca().plot([0, k])
```

```{python}
#| fig-cap: No number.
plt.figure(figsize=(2, 1)).gca().plot([3, 1]);
```

```{python}
#| label: tbl-small
#| tbl-cap: A small table.
import pandas as pd
pd.DataFrame({"a": [1]})
```

```{python}
#| output: false
print("muted" + " printout")
```

```{python}
#| warning: true
#| error: true
warnings.warn("a wanted " + "warning")
{}["key"]
```

```{python}
#| eval: false
never_run()
```

```{python}
#| output: asis
print("**as " + "markdown**")
```

::: {#exr-why}
## Reasons
Why?
:::

::: {#sol-why}
Walruses know why.
:::

See @exr-why.
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    mine = Course(tmp_path_factory.mktemp("one-file"))
    mine.write("mine/Prices.ipynb", notebook(*NOTEBOOK))
    mine.write("mine/prices.csv", "x,y\n1,2\n2,5\n")
    mine.write("pictures/a b.png", picture("green"))
    mine.write("mine/Options.qmd", QMD.replace("\n", "\r\n"))
    mine.write("mine/books.bib", "@book{knuth, author={Knuth, D.}, title={Art}, year={1968}}")
    mine.write("mine/words.py", "# %% [markdown]\n# # Only words\n# No code here.\n")
    course = Course(mine.root / "course")
    course.write("_quarto.yml", "labsheet:\n")
    course.run("import", "../mine/Prices.ipynb", "../mine/Options.qmd", "../mine/words.py")
    course.said = course.run("build")
    return course


def main_of(course, lab):
    return lxml.html.fromstring(course.text(f"_site/{lab}.html")).cssselect("main")[0]


def texts(element, css):
    return [" ".join(found.text_content().split()) for found in element.cssselect(css)]


@pytest.mark.parametrize("typed", AS_TYPED)
def test_ordinary_prose_is_shown_as_jupyter_shows_it(built, typed):
    assert (AS_TYPED[typed] or typed) in texts(main_of(built, "prices"), "p")


def test_blocks_follow_jupyters_rules_and_stay_in_their_cells(built):
    main = main_of(built, "prices")
    assert texts(main, "h1") == ["Prices"]
    assert texts(main, "section > h2") == ["1 Data", "2 Work"]
    assert texts(main, "section > h3") == ["1.1 Deep down", "2.1 Check"]
    assert texts(main, "li li") == ["inner"] and texts(main, "blockquote") == ["quoted"]
    assert "below: a rule" in texts(main, "p")
    assert len(main.cssselect("table")[0].cssselect("td")) == 2
    assert len(main.cssselect(".ls-math")) == 4
    assert "Careful: indented" in texts(main, ".callout-warning p")
    assert texts(main, "center") == ["Open"] and not main.cssselect("style, script")


def test_pictures_and_links_work_without_the_network_or_say_why_not(built):
    main = main_of(built, "prices")
    red, blue, green, figure = main.cssselect("img")
    assert red.get("src") != blue.get("src") and blue.get("alt") == "Blue"
    assert (built.root / "_site/labs/prices/pictures/a b.png").is_file() and green.get("alt")
    assert "Prices by year" in figure.get("alt")
    links = {link.text_content(): link.get("href") for link in main.cssselect("p a")}
    assert main.get_element_by_id(links["up"][1:]).tag == "section"
    assert links["the next lab"].endswith("options.html")
    assert (built.root / "_site" / links["the data"]).is_file()
    assert links["far away"] == "https://example.org/far.png"
    assert "https://example.org/a_b_c" in links and "mine.ipynb" not in str(links)
    for listed in (
        "gone.pdf",
        "far.png is on another site",
        "a b.png has no alt",
        "Prices by year",
    ):
        assert listed in built.said


def test_prose_takes_a_templates_constructs_and_solutions_stay_behind(built):
    main = main_of(built, "prices")
    assert "The total is 7. It is large." in texts(main, "p")
    assert "ZeroDivisionError" in main.text_content()
    assert texts(main, ".ls-exercise-number") == ["Question 7"]
    published = built.everything_published()
    assert not [
        secret for secret in ("zebras", "walruses", "* 1234", "8639") if secret in published
    ]
    solutions = built.text("_instructor/prices-solutions.pdf")
    assert "Zebras first" in solutions and "8639" in solutions
    cells = json.loads(built.text("_site/prices.ipynb"))["cells"]
    assert "print(double + 1)" in ["".join(cell["source"]) for cell in cells]


def test_quartos_options_mean_what_they_do_there(built):
    main = main_of(built, "options")
    said = " ".join(main.text_content().split())
    for shown in ("First 6 and", "Knuth (1968)", "Then 5.71.", "without its code", "never_run()"):
        assert shown in said
    assert "a wanted warning" in said and "KeyError" in said
    for unshown in ("unseen", "n = 40 ", "muffled", "muted printout", "#|"):
        assert unshown not in said
    assert "as markdown" in texts(main, "strong")
    captions = texts(main, "figcaption")
    assert captions[0].startswith("Figure 1 A line with") and captions[0].endswith("= 40.")
    assert captions[1:] == ["Figure 2 The first.", "Figure 3 The second.", "Table 1 A small table."]
    assert [image.get("alt") for image in main.cssselect("#fig-line img")] == ["It rises."]
    assert "above the figure" not in texts(main, "#fig-line")[0]
    assert len(main.cssselect(".ls-captioned img")) == len(main.cssselect("#tbl-small table")) == 1
    assert texts(main, ".ls-exercise-head") == ["Exercise 1 Reasons"]


def test_a_sheet_with_no_code_gets_no_notebook(built):
    assert {name for name in built.state() if "words" in name} == {"words.html", "words.pdf"}


@pytest.mark.parametrize(
    ("file", "content", "place"),
    [
        ("one.ipynb", ["a", code("x = 1"), "b\n- c\n\nIt is << nope >>."], (4, 3)),
        ("one.ipynb", ["a", "$$\nx\n$$\n<!--\n-->\n<% exercize %>"], (6, 2)),
        ("one.ipynb", ["a", code("\n#| echo: maybe\nx")], (3, 2)),
        ("one.ipynb", [code("#| echo: true\n#| fig-cap: a: b\nx")], (2, 1)),
        ("one.qmd", "---\ntitle: A\n---\n\n```{python}\nx = 1\n```\n<< x | nope >>\n", (8, None)),
        ("one.py", "# %%\nx = 1\n\n# %% [markdown]\n# a\n#\n# << nope >>\n", (7, None)),
    ],
)
def test_a_mistake_is_reported_at_its_cell_and_line(tmp_path, file, content, place):
    with pytest.raises(CourseError) as raised:
        unrun_worksheet(course_with(tmp_path, content, file), x=1)
    assert raised.value.problems[0].place == Place(file, *place)


def test_a_failing_line_is_found_below_options_and_hidden_tests(tmp_path):
    failing = "#| echo: false\n\n### BEGIN HIDDEN TESTS\nx\n### END HIDDEN TESTS\nx = 1\nx / 0"
    with pytest.raises(CourseError, match=r"one.ipynb, cell 2, line 7: ZeroDivisionError"):
        course_with(tmp_path, ["a", code(failing)]).lab().run()


@pytest.mark.parametrize(
    ("headings", "title"),
    [
        ("# The $t_{n}$ test {#top}", "The $t_{n}$ test"),
        ("## Lab 7: Likelihood\n## Data", "Lab 7: Likelihood"),
        ("### Stats 101\n# Lab 3\n## Data", "Lab 3"),
        ("## Part 1\n## Part 2", ""),
        ("## Data", ""),
    ],
)
def test_a_notebooks_title_is_its_first_heading(tmp_path, headings, title):
    course = course_with(tmp_path, [headings])
    assert read_one_file(load_course(course.root), "labs/one.ipynb").title == title


def test_a_figure_whose_picture_is_missing_is_named_and_can_still_be_referred_to(tmp_path):
    course = course_with(tmp_path, "See @fig-a.\n\n![A caption](img/a.png){#fig-a}\n")
    assert "one.qmd:3: There is no picture img/a.png" in course.run("build", "--to", "html")
    assert 'href="#fig-a"' in course.text("_site/one.html")


def test_a_rule_is_no_question_and_a_language_changes_no_markdown(tmp_path):
    cells = [raw("---\nlang: de\n---"), "Ist 1 $\\lt $ 2?", "-----", "## Lösung\nJa."]
    [exercise] = unrun_worksheet(course_with(tmp_path, cells)).exercises
    assert "Ist 1 $\\lt$ 2?" in exercise.body[0].text


def test_a_comment_in_a_script_is_never_run(tmp_path):
    [step] = sources(course_with(tmp_path, "# %%\n# rm old\n# !ls\nx = 1\n", "one.py")).steps
    assert step.text == "# rm old\n# !ls\nx = 1"


def test_a_template_that_shows_no_step_needs_no_script(tmp_path):
    course = Course(tmp_path)
    course.write("_quarto.yml", "labsheet: {labs: {one: }}")
    course.write("labs/one.ipynb", notebook("a"))
    with pytest.raises(CourseError, match=r"add `file: labs/one.ipynb`"):
        sources(course)
    course.write("templates/one.qmd.jinja", "Only words.")
    assert not sources(course).steps


def test_the_courses_own_execute_and_parameters_apply(tmp_path):
    cells = [code("seed = 1", tags=["parameters"]), code("#| error: false\nseed")]
    course = course_with(tmp_path, cells, quarto="execute: {error: true}")
    course.edit("_quarto.yml", ".ipynb}", ".ipynb, parameters: {seed: 5}}")
    steps = sources(course).steps
    assert [(step.text, step.may_fail) for step in steps] == [("seed = 5", True), ("seed", False)]
