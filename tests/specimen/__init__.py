"""The specimen course: everything that an author can write, and data that look like markup."""

import io
from pathlib import Path

from courses import Course
from PIL import Image

HERE = Path(__file__).parent

NASTY = [
    "*x*", "$5 and 6$", "a|b", "@fig-x", "{{< env HOME >}}", "<script>alert(1)</script>", "`tick`",
    'say "hi" & go', "[a](b)", "50% \\o/ #1 a_b ^~", "<< rows >>", "Zt0tZ", ":::", "-- ...",
]  # fmt: skip
JOINED = " ".join(NASTY)

SCRIPT = f"""\
# %% load
import matplotlib.pyplot as plt, pandas as pd
names = {NASTY!r}
joined = " ".join(names)
print("```{{python}}\\n1 / 0\\n```\\n" + joined)
pd.DataFrame([names], columns=names)

# %% wide
a_very_long_line = ["which goes on and on, well past the right-hand edge of any page", \
"until its END"]
pd.DataFrame({{f"column {{i}}": [1234.5678 * i] for i in range(24)}})

# %% plot
plt.plot([1, 2])
"""

BIBLIOGRAPHY = """
@article{fisher, author = {Fisher, R. A.}, year = 1936, journal = {Annals of Eugenics},
  title = {The use of multiple measurements in taxonomic problems}}
@article{student, author = {Student}, year = 1908, journal = {Biometrika},
  title = {The probable error of a mean}}
"""

CIRCLE = """<svg xmlns="http://www.w3.org/2000/svg" width="120" height="80">
<circle cx="60" cy="40" r="36" fill="pink"/><text x="40" y="45" font-family="Arial">Circle</text>
</svg>"""


def lay_out(root):
    settings = "title: 'A *b* <i> {{< env HOME >}}'; logo: images/photo.png; paper: Letter"
    settings += "; colour: '#ffcc00'; pages: {about: About the course}"
    made = Course.tiny(root, SCRIPT, "", course=settings)
    made.append("_quarto.yml", "    guide: {title: 'The *whole* $k$ guide', solutions: hidden}\n")
    made.append("_quarto.yml", "    notes: {title: Next week, release: never}\n")
    made.write("analysis/labs/guide.py", '# %% setup\nawkward = "*$5 and 6$*"\n')
    made.write("analysis/labs/notes.py", "# %% setup\n")
    for template in HERE.glob("*.jinja"):
        made.write(f"templates/{template.name}", template.read_bytes())
    for name, picture, options in _pictures():
        picture.save(file := io.BytesIO(), name.rpartition(".")[2], **options)
        made.write(f"images/{name}", file.getvalue())
    made.write("images/cut-short.png", (made.root / "images/tall.png").read_bytes()[:-200])
    made.write("images/circle.svg", CIRCLE)
    made.write("files/notes.txt", "Some notes.\n")
    made.write("refs.bib", BIBLIOGRAPHY)
    made.write("templates/about.qmd.jinja", "Welcome to << course.title >>.")
    made.write("templates/screen.css", "main { --own-screen-rule: 1; }")
    made.write("templates/print.css", "h2::after { content: ' OWNRULE'; }")
    return made


def _pictures():
    palette = Image.new("P", (90, 90))
    palette.putpalette([0, 0, 0, 0, 0, 255])
    palette.paste(1, (30, 30, 60, 60))
    yield "palette.png", palette, {"transparency": 0}
    yield "photo.png", Image.new("RGB", (60, 60), "red"), {}
    yield "square.pdf", Image.new("RGB", (100, 100), "lime"), {}
    ramp = Image.linear_gradient("L").resize((120, 80)).convert("I").point(lambda v: v * 257)
    yield "deep.tiff", ramp.convert("I;16"), {}
    yield "tall.png", Image.new("RGB", (150, 3000), "orange"), {}
    yield "wide.png", Image.new("RGB", (3000, 150), "orange"), {}
