"""Tiny courses for the tests to build and break."""

import functools
import http.server
import io
import json
import shutil
import subprocess
import sys
import threading
import zipfile
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

import pypdfium2

from labsheet import cli
from labsheet.build.audit.contents import pdf_text as text_of_document
from labsheet.build.draft import Care, lab_of, write_draft
from labsheet.course.release import OPEN
from labsheet.course.settings import load_course
from labsheet.formats.table import FORMATS
from labsheet.system import pango
from labsheet.system.fingerprints import tree_state
from labsheet.system.server import start_server

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "labsheet"]

SCRIPT = """\
# %% setup
import matplotlib.pyplot as plt
import pandas as pd

# %% parameters
seed = 1

# %% load
table = pd.read_csv("data/numbers.csv")
rows = len(table)
table

# %% plot
plt.figure(figsize=(3, 2))
plt.plot(table["x"], table["y"])

# %% mean
secret_average = float(table["y"].mean())
print(f"the hidden printout reads {secret_average:.4f}")

# %% mean-plot
plt.figure(figsize=(2, 2))
plt.bar(table["x"], table["y"] - secret_average)

# %% top
largest = int(table["y"].max())
"""

TEMPLATE = r"""## Data {#sec-data}

There are << rows | words >> rows, and $\bar y = \frac{1}{n} \sum_i y_i$.[^open]

[^open]: A note for everyone.

<% step "load" %>

<% exercise "mean", title="The mean", lines=4 %>
Find the mean of `y`.

<% hint %>
Add them up first.
<% endhint %>
<% hint %>
Then divide.
<% endhint %>
<% check secret_average, prompt="The mean", tolerance=0.01 %>

<% solution %>
<% step "mean" %>
Zebras quietly average every column before breakfast: << secret_average | number(4) >>.[^mean]

[^mean]: Walruses annotate their private footnotes with great care.

<!-- Narwhals leave remarks inside comments for markers -->

<% figure "mean-plot", alt="Bars either side of the concealed average line" %>
Deviations that pelicans draw around the average.
<% endfigure %>
See @fig-mean-plot.
<% endsolution %>
<% endexercise %>

## Picture

<% figure "plot", alt="A rising line" %>
How `y` grows.
<% endfigure %>

@fig-plot shows the data of @sec-data; see also @exr-mean.

<% exercise "top" %>
Which is the largest?

<% check largest, prompt="Largest", choices=[2, largest, 99] %>

<% solution %>
<% step "top" %>
Ostriches pick the tallest entry without any hesitation.
<% endsolution %>
<% endexercise %>
"""

SECRETS = [
    "zebras",
    "walruses",
    "narwhals",
    "pelicans",
    "hidden printout",
    "secret_average",
    "4.6667",
]


class Course:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def tiny(cls, root, script=SCRIPT, template=TEMPLATE, lab="", course=""):
        made = cls(root)
        made.configure(lab, course)
        made.write("data/numbers.csv", "x,y\n1,2\n2,5\n3,7\n")
        made.write("analysis/labs/one.py", dedent(script))
        made.write("templates/one.qmd.jinja", dedent(template))
        return made

    @classmethod
    def real(cls, root):
        """A copy of the repository's own course."""
        for folder in ("analysis/labs", "templates", "data"):
            shutil.copytree(ROOT / folder, Path(root) / folder)
        shutil.copy(ROOT / "_quarto.yml", root)
        return cls(root)

    def copy(self, root):
        return Course(shutil.copytree(self.root, root))

    def configure(self, lab="", course="", quarto=""):
        """Each argument is the inside of a YAML flow mapping, but `quarto`, which is lines."""
        project = (ROOT / "_quarto.yml").read_text().partition("labsheet:\n")[0].rstrip()
        course += "" if "solutions:" in course else "; solutions: open"
        extra = "".join(f"  {setting}\n" for setting in course.split("; ") if setting)
        labs = f"  labs:\n    one: {{title: Lab one, {lab}}}\n"
        self.write("_quarto.yml", f"{project}\n{quarto}\nlabsheet:\n{extra}{labs}")

    def add_second_lab(self):
        self.append("_quarto.yml", "    two: {}\n")
        self.write("analysis/labs/two.py", "# %% count\ncount = 12\ncount\n")
        self.write("templates/two.qmd.jinja", '## Counting\n\n<% step "count" %>\n')

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def append(self, name, text):
        self.write(name, self.text(name) + text)

    def edit(self, name, old, new):
        assert old in self.text(name)
        self.write(name, self.text(name).replace(old, new))

    def text(self, name):
        data = (self.root / name).read_bytes()
        return pdf_text(data) if name.endswith(".pdf") else data.decode()

    def line(self, name, text):
        """`file:line` of the first line that holds `text`."""
        lines = self.text(name).split("\n")
        return f"{name}:{next(n for n, line in enumerate(lines, 1) if text in line)}"

    def state(self, folder="_site"):
        return tree_state(self.root / folder)

    def values(self, lab="one"):
        return json.loads(self.text(f"_instructor/{lab}.results.json"))["values"]

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=self.root, **pipes | options)

    def run(self, *arguments, expect=0, **options):
        """With any of Popen's `options`, in a process of its own, as users run it."""
        if options:
            process = self.start(*arguments, **options)
            said, code = process.communicate()[0], process.returncode
        else:
            said, code = _in_this_process(self.root, arguments)
        assert code == expect, said
        assert "Traceback" not in said, said
        return said

    def fails(self, *arguments, **options):
        return self.run(*arguments, expect=1, **options)

    def lab(self, name="one"):
        lab = lab_of(load_course(self.root), name)
        start_workers()
        return lab

    def draft(self, release=OPEN, **care):
        """Run the lab and fill its template, without Quarto."""
        lab = self.lab()
        return write_draft(load_course(self.root), lab, lab.run(), release, Care(**care))

    def everything_published(self):
        """All the text in _site/, archives and PDFs opened, in lower case."""
        files = {name: (self.root / "_site" / name).read_bytes() for name in self.state()}
        for name in [name for name in files if name.endswith(".zip")]:
            with zipfile.ZipFile(io.BytesIO(files.pop(name))) as zipped:
                files |= {f"{name}/{inner}": zipped.read(inner) for inner in zipped.namelist()}
        return "\n".join(
            pdf_text(data) if name.endswith(".pdf") else data.decode(errors="replace")
            for name, data in files.items()
        ).lower()


def start_workers():
    """One server for all of a test process's commands, which spares each some seconds."""
    modules = ["matplotlib.pyplot", "labsheet.build.handout"]
    start_server([*modules, *(format_.module for format_ in FORMATS)], pango.environment())


def _in_this_process(folder, arguments):
    start_workers()
    said, code = io.StringIO(), 0
    command = patch.object(sys, "argv", ["labsheet", *map(str, arguments)])
    with chdir(folder), command, redirect_stdout(said), redirect_stderr(said):
        try:
            cli.main()
        except SystemExit as ending:
            code = ending.code or 0
    return (f"{said.getvalue()}{code}\n", 1) if isinstance(code, str) else (said.getvalue(), code)


def pdf_text(data):
    return text_of_document(pypdfium2.PdfDocument(data)).replace("\r", "")


@contextmanager
def served(folder):
    """The address of a plain static server for `folder`, on loopback."""

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
