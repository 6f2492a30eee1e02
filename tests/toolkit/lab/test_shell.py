"""A lab's steps run as Jupyter's cells do, and what they display becomes outputs."""

import io
import json
import sys
from textwrap import dedent

import pytest
from courses import start_workers
from PIL import Image

from labsheet.course.script import Source
from labsheet.course.sources import Sources
from labsheet.errors import CourseError, Place
from labsheet.lab.results import (
    Diagram,
    Failure,
    Figure,
    Html,
    Notice,
    Results,
    Summary,
    Table,
    Text,
    text_of,
)
from labsheet.lab.runner import Lab
from labsheet.lab.statements import Transformer, split


def run(folder, cells, **options):
    """`cells` are a notebook's, by name. One whose name starts with `fails` may fail."""
    sources = [
        Source(name, Place("labs/a.ipynb", 1, n), dedent(text).rstrip(), name.startswith("fails"))
        for n, (name, text) in enumerate(cells.items(), 1)
    ]
    (folder / "labs").mkdir(exist_ok=True)
    start_workers()
    lab = Lab(folder, Sources("a", ("labs/a.ipynb",), "labs", tuple(sources), None), 200)
    return Results.from_json(lab.again(lab.task(options.get("draw", True))))


def outputs(results):
    return {step.name: step.outputs for step in results.steps}


PRINTS = {
    "matplotlib": ("%matplotlib inline\n%config InlineBackend.figure_format = 'svg'", ""),
    "extension": ("%load_ext autoreload\n%autoreload 2\nn = 6", ""),
    "shell": ("!echo {n} sheep\nlines = !echo a\nprint(lines)", "6 sheep\n['a']"),
    "capture": ("#| a comment\n%%capture kept\nprint('unseen')\nm = 2\nm + 1", ""),
    "captured": ("print(kept.stdout, m, len(kept.outputs))", "unseen\n 2 1"),
    "capture all": (
        "%%capture\nimport warnings, matplotlib.pyplot as plt\n"
        "warnings.warn('w'); plt.plot([1]); plt.show(); plt.plot([2])",
        "",
    ),
    "install": ("%pip install no-such\n!pip install -q 'a>1' && echo on\n%conda install b", "on"),
    "bare install": ("pip install no-such", ""),
    "await": ("import asyncio\nawait asyncio.sleep(0, 'woke')", "'woke'"),
    "underscore": ("_", "'woke'"),
    "quiet": ("n;  # not shown", ""),
    "logger": ("import logging\nlogging.basicConfig(level='INFO')", ""),
    "logging": ("logging.info('a later step')", "INFO:root:a later step"),
    "child": (
        "import os, subprocess, sys\nprint(1)\n"
        "subprocess.run([sys.executable, '-c', 'print(2)'])\nos.write(2, b'3\\n')\nprint(4)",
        "1\n2\n3\n4",
    ),
    "script": ("%%bash\npip uninstall -y \\\n no-such\necho from bash", "from bash"),
    "pool": (
        "from multiprocessing import Pool\ndef square(x): return x * x\n"
        "with Pool(2) as pool: print(sum(pool.map(square, range(4))))",
        "14",
    ),
    "clear": (
        "from IPython.display import *\nfor i in range(3):\n"
        "    clear_output(wait=True); print(i)\nclear_output(wait=True)",
        "2",
    ),
    "updated": ("handle = display('early', display_id=True)", "'late'"),
    "update": ("handle.update('late')", ""),
    "progress": (
        "from tqdm.auto import tqdm\nfor i in tqdm(range(3)): pass",
        "100%|██████████| 3/3",
    ),
    "temporary": ("import tempfile\nwith tempfile.TemporaryDirectory() as d: print(d)", "…"),
    "code": ("Code('x = 1', language='python')", "x = 1"),
    "link": ("display(HTML('<a href=\"key.csv\">Key</a>'))", "Key"),
    "folder": ("print(os.getcwd())", "labs"),
    "fails": (
        "print('before')\n1 / 0\nprint('after')",
        "before\nZeroDivisionError: division by zero",
    ),
    "fails to parse": ("x = (", "SyntaxError: '(' was never closed"),
}

DISPLAYS = {
    "setup": """\
        import matplotlib.pyplot as plt, numpy as np, pandas as pd
        from IPython.display import HTML, SVG, Image, Latex, Markdown, Math
        d = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [1.5, 3, 2, 5, 4, 7, 8, 8.25]})
        """,
    "time": "%%time\nk = 2\nk + 1",
    "timeit": "%timeit -n 1 -r 1 k",
    "help": "def f(a):\n    'Says nothing.'\nf??",
    "markdown": r'Markdown("**Bold** $a_1$ costs $5 or $6 <script>x()</script>")',
    "html": """\
        HTML('''<style>p {color: red; position: fixed} body {display: none}</style>
        <p id="quarto-content" class="row" onclick="x()">Red \\\\(b\\\\)</p>
        <table><tr><td>$5 and 6$</td></tr></table>''')""",
    "scripted": """\
        import uuid
        name = uuid.uuid4()
        HTML(f"<div id='{name}'>Wait</div><script>draw('{name}', 3.14159)</script>")""",
    "set-up only": 'HTML(" <script>window.ready = true</script>")',
    "latex": r'display(Math(r"\alpha"), Latex(r"Let $x$ be \begin{align}1\end{align}"))',
    "svg": """SVG('<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">'
        '<rect width="9" height="9" fill="red"/>'
        '<text y="18" font-family="None">leaf</text></svg>')""",
    "image": """\
        import PIL.Image
        PIL.Image.new("RGBA", (200, 100), (0, 0, 0, 0)).save("clear.png")
        display(Image("clear.png", width=100, alt="Nothing"), HTML('<img src="clear.png">'))""",
    "plot": """\
        plt.figure()
        figure, axes = plt.subplots(figsize=(3, 2))
        axes.plot(d.x, d.y, label="North"); axes.legend()
        axes.set(title="Sales", xlabel="year", ylabel="$y_t$")
        display(figure)
        print("below")""",
    "styler": """\
        marks = pd.DataFrame({"<i>": ["<script>x()</script>", "$5 and 6$"], "n": [1, 2]})
        marks.style.highlight_max("n", color="yellow").format(str.upper, subset="<i>")""",
    "linked": """marks.style.format("<b>{}</b>")""",
    "summary": """\
        import statsmodels.formula.api as smf
        fit = smf.ols("y ~ I(x<3)", d).fit()
        fit.summary()""",
    "summary2": "fit.summary2()",
    "pipeline": """\
        from sklearn import compose, linear_model, pipeline, preprocessing
        columns = compose.make_column_transformer((preprocessing.StandardScaler(), ["x"]))
        pipeline.make_pipeline(columns, linear_model.Ridge(alpha=2)).fit(d, d.y)""",
    "sympy": "import sympy\nsympy.sqrt(sympy.Symbol('z')) / 2",
    "polars": "import polars as pl\npl.DataFrame({'a': [1], 'b': ['<b>']})",
    "great": "from great_tables import GT\nimport random\nstate = random.getstate()\n"
    "GT(marks).tab_header('Marks')",
    "no draw": "random.getstate() == state",
    "plotnine": """\
        import plotnine as p9
        p9.ggplot(d, p9.aes("x", "y")) + p9.geom_point() + p9.theme(figure_size=(2, 2))""",
    "plotly": """\
        import plotly.graph_objects as go
        chart = go.Figure(go.Scatter(x=d.x, y=d.y), {"xaxis_title": "x", "yaxis_title": "y"})
        chart.show(renderer="browser")""",
    "altair": "import altair as alt\nalt.Chart(d, title='Rise').mark_bar().encode(x='x', y='y')",
}


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    return run(tmp_path_factory.mktemp("prints"), {n: code for n, (code, _) in PRINTS.items()})


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    results = run(tmp_path_factory.mktemp("displays"), DISPLAYS)
    assert Results.from_json(results.to_json()) == results
    return {
        name: [output for output in made if not isinstance(output, Notice)]
        for name, made in outputs(results).items()
    }


@pytest.mark.skipif(sys.platform != "linux", reason="Uses bash, and a Pool that forks.")
def test_a_cell_prints_what_it_would_in_jupyter(printed):
    texts = {name: "\n".join(map(text_of, made)) for name, made in outputs(printed).items()}
    assert texts == {name: expected for name, (_, expected) in PRINTS.items()}
    assert isinstance(outputs(printed)["fails"][1], Failure)
    assert "href" not in outputs(printed)["link"][0].html
    assert not {"In", "Out", "exit"} & set(printed.values)


def test_statements_keep_their_lines():
    text = "\n# note\n!echo a \\\n  b\n@cache\ndef f():\n    %time 1\nx = 1; x"
    found = split(text, "", Transformer().transform_cell)
    assert [(s.first, s.last, s.shown) for s in found] == [
        (3, 4, False),
        (5, 7, False),
        (8, 8, False),
        (8, 8, True),
    ]
    [magic] = split("%%time\na = 1\nb = 2", "", Transformer().transform_cell)
    assert (magic.first, magic.last) == (1, 3)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("\nf()", "cell 1, line 2: KeyError: 'k'\n    raise KeyError('k')\n  called from labs/"),
        ("%%time\na = 1\nb = c", "cell 2, line 3: NameError"),
        ("%%capture\na = 1\nb = c", "cell 2, line 3: NameError"),
        ("a = 1\n%nonsense", "cell 2, line 2: UsageError"),
        ("a = 1\nb = )", "cell 2, line 2: SyntaxError"),
        ("a = 1\nname = input('Name?')", "cell 2, line 2: EOFError: This asks for something"),
        ("class A:\n    def _repr_html_(self): 1 / 0\nA()", "cell 2, line 2: ZeroDivisionError"),
        ("open('gone.csv')", "Paths start from labs."),
    ],
)
def test_an_error_names_the_cell_and_line(tmp_path, code, expected):
    with pytest.raises(CourseError) as raised:
        run(tmp_path, {"first": "def f():\n    raise KeyError('k')", "second": code})
    assert str(raised.value).startswith("labs/a.ipynb, ") and expected in str(raised.value)


def test_timings_and_help_are_printed(shown):
    assert "Wall time:" in shown["time"][0].text and shown["time"][1] == Text("3")
    assert "per loop" in shown["timeit"][0].text
    assert "def f(a):\n    'Says nothing.'" in shown["help"][0].text


def test_markup_keeps_its_look_and_can_touch_nothing_else(shown):
    [markdown], [html], [scripted] = shown["markdown"], shown["html"], shown["scripted"]
    tex = '<span class="ls-tex">a_1</span>'
    assert markdown.html == f"<p><strong>Bold</strong> {tex} costs $5 or $6 </p>"
    assert '<p style="color:red">' in html.html and '"ls-tex">b<' in html.html
    assert html.text == "Red b\n$5 and 6$" and html.html.count("class=") == 1
    assert "draw('id0', 3.14159)" in scripted.page and "script" not in scripted.html
    assert text_of(scripted) == "Wait\n3.14159"
    assert shown["set-up only"] == []


def test_mathematics_is_marked_for_typesetting(shown):
    alpha, sentence = shown["latex"]
    assert alpha.html == r'<p><span class="ls-display-tex">\alpha</span></p>'
    assert 'Let <span class="ls-tex">x</span> be <span class="ls-display-tex">' in sentence.html
    assert shown["sympy"][0].text == "sqrt(z)/2" and r"\frac{\sqrt{z}}{2}" in shown["sympy"][0].html


def test_pictures_of_every_kind_are_figures(shown):
    [svg], [image, linked], [plot, below] = shown["svg"], shown["image"], shown["plot"]
    assert Image.open(io.BytesIO(svg.png)).getpixel((4, 4)) == (255, 0, 0) and svg.words == "leaf"
    assert Image.open(io.BytesIO(svg.png)).crop((0, 20, 80, 40)).convert("L").getextrema()[0] < 99
    assert Image.open(io.BytesIO(image.png)).getpixel((0, 0)) == (255, 255, 255)
    assert (image.width / image.dpi, image.description) == (100 / 96, "Nothing")
    assert linked.png == image.png
    assert plot.description == "Sales: line plot of y_t against year, showing North."
    assert below == Text("below")
    [ggplot] = shown["plotnine"]
    assert ggplot.png and ggplot.description == "Scatter plot of y against x."


def test_a_chart_keeps_its_data_where_they_can_be_searched(shown):
    [plotly], [altair] = shown["plotly"], shown["altair"]
    assert json.loads(plotly.live.source)["data"][0]["y"][-1] == 8.25
    assert plotly.description == "Scatter chart of y against x."
    assert altair.description == "Rise: bar chart of y against x."
    assert "8.25" in text_of(plotly) and "8.25" in text_of(altair)


def test_data_in_a_table_stay_text(shown):
    [styled], [linked], [polars] = shown["styler"], shown["linked"], shown["polars"]
    assert styled.rows == (("0", "<SCRIPT>X()</SCRIPT>", "1"), ("1", "$5 AND 6$", "2"))
    assert styled.head[0][1].text == "<i>"
    assert styled.styles == ((1, 2, "background-color:yellow"),)
    assert "<b>&lt;script&gt;x()&lt;/script&gt;</b>" in linked.html
    assert isinstance(polars, Table) and polars.rows == (("1", '"<b>"'),)
    assert shown["no draw"] == [Text("True")]
    [great] = shown["great"]
    assert isinstance(great, Html) and not great.page
    assert "<script>x()</script> | 1\n$5 and 6$ | 2" in great.text


@pytest.mark.parametrize("name", ["summary", "summary2"])
def test_a_summary_is_tables_without_the_clock(shown, name):
    [summary] = shown[name]
    assert isinstance(summary, Summary)
    rows = [row for part in summary.parts if isinstance(part, Table) for row in part.rows]
    assert ("No. Observations:", "8") in rows
    # The means of the two groups are 2.25 and 34.25 / 6.
    assert [row[1] for row in rows if row[0] == "I(x < 3)[T.True]"] == ["-3.4583"]
    assert "Date:" not in repr(summary) and "Time:" not in repr(summary)


def test_a_pipeline_is_a_diagram_of_its_parts(shown):
    [diagram] = shown["pipeline"]
    assert isinstance(diagram, Diagram)
    columns, ridge = diagram.box.inside
    assert columns.abreast and columns.inside[0][:2] == ("standardscaler: x", "StandardScaler()")
    assert ridge.label == "Ridge(alpha=2)"


def test_a_second_run_gives_the_same_outputs_without_drawing(shown, tmp_path):
    again = outputs(run(tmp_path, DISPLAYS, draw=False))
    for name in DISPLAYS.keys() - {"time", "timeit"}:
        made = [output for output in again[name] if not isinstance(output, Notice)]
        for first, second in zip(shown[name], made, strict=True):
            if isinstance(first, Figure):
                assert (text_of(second), second.live, second.png) == (
                    text_of(first),
                    first.live,
                    b"",
                )
            else:
                assert first == second
