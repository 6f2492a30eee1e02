"""What a solution writes stays back, also when running the notebook has left a copy behind."""

import io
import zipfile

import pytest
from notebooks import code, course_with, notebook, picture

from labsheet.course.release import HIDDEN, OPEN
from labsheet.errors import CourseError
from labsheet.system.dom import find, parse
from labsheet.worksheet.model import Shown

ASK = "**Exercise 1.** Do it."
PAINT = "from PIL import Image\nImage.new('RGB', (40, 30), '{}').save('{}')"
MODULE = (
    "%%writefile mine.py\ndef cv():\n    ### BEGIN SOLUTION\n    return 4321\n    ### END SOLUTION"
)
# A solution, the given cell after it, and what an earlier run left.
LEFT = {
    "table": (
        "# Solution\nprint(4000 + 321, file=open('a.csv', 'w'), flush=True)",
        "open('a.csv').read()",
        {"a.csv": "4321\n"},
    ),
    "older": (
        "# Solution\nprint(4000 + 321, file=open('a.csv', 'w'), flush=True)",
        "open('a.csv').read()",
        {"a.csv": "4321.0\n"},
    ),
    "module": (MODULE, "import mine\nmine.cv()", {"mine.py": "def cv():\n    return 4321\n"}),
    "no copy": (MODULE, "import mine\nmine.cv()", {}),
}


def packed(tmp_path, cells, files=(), release=HIDDEN):
    course = course_with(tmp_path / "course", cells)
    for name, content in dict(files).items():
        course.write(f"labs/{name}", content)
    return course.draft(release, pack=True, rehearse=True)


def outputs(edition):
    return repr([piece.outputs for piece in edition.pieces() if isinstance(piece, Shown)])


@pytest.mark.parametrize("case", LEFT)
def test_a_copy_left_on_disk_is_neither_shown_nor_packed(tmp_path, case):
    solution, given, left = LEFT[case]
    draft = packed(tmp_path, [ASK, code(solution), "## Next", code(given)], left)
    assert "4321" in outputs(draft.whole) and "4321" not in outputs(draft.public)
    assert [name for name in draft.packing.starter.files if name[-1] != "/"] == []


def test_the_pack_has_the_folder_in_which_a_solution_saves(tmp_path):
    course = course_with(tmp_path, [ASK, code(f"# Solution\n{PAINT.format('red', 'img/a.png')}")])
    course.write("labs/img/other.png", picture())
    files = course.draft(HIDDEN, pack=True, rehearse=True).packing.starter.files
    assert files == {"img/": b""}


def test_given_code_may_read_a_file_that_a_solution_changes_unless_that_has_happened(tmp_path):
    cells = [code("open('a.csv').read()"), ASK, code("# Solution\nopen('a.csv', 'w').write('new')")]
    assert packed(tmp_path, cells, {"a.csv": "old"}).packing.starter.files["a.csv"] == b"old"
    with pytest.raises(CourseError, match=r"cell 1, line 1: .* holds just what a hidden solution"):
        packed(tmp_path, cells, {"a.csv": "new"})
    assert packed(tmp_path, cells, {"a.csv": "new"}, OPEN).packing.starter.files["a.csv"] == b"new"


def test_a_module_is_cut_once_however_it_is_reached_and_the_cuts_are_named(tmp_path):
    module = """\
class Sample:
    def mean(self):
        return self._sum() / 2
    def _sum(self):
        return 3
    # Zebras.
    def skew(self):
        return self._third() + self._sum()
    def _third(self):
        return cube(2)
def cube(x):
    return x**3
def plot():
    pass
"""
    given = "import sys\nsys.path.append('../src')\nimport tools\ntools.Sample().mean()"
    cells = [code(given), ASK, code("# Solution\ntools.plot(), tools.Sample().skew()")]
    packing = packed(tmp_path, cells, {"../src/tools.py": module}).packing
    files = {name: data for name, data in packing.starter.files.items() if name[-1] != "/"}
    assert files == {"src/tools.py": f"{module.partition('    # Zebras')[0]}\n".encode()}
    assert "`plot`, `skew` of src/tools.py; `gives:`" in packing.holds


def test_each_page_has_the_pictures_that_its_lab_saved_and_none_of_a_hidden_solution(tmp_path):
    cells = [
        code(PAINT.format("green", "plot.png")),
        code(PAINT.format("blue", "twice.png")),
        "![Plot](plot.png)\n\n![Twice](twice.png)",
        ASK,
        code("# Solution\n" + "\n".join(PAINT.format("red", n) for n in ("twice.png", "my.png"))),
        "## Yours\n\n![Yours](my.png) and [as a file](my.png).",
    ]
    course = course_with(tmp_path / "course", cells, quarto="project: {resources: ['labs/my*']}")
    course.write("labs/my.png", picture("red"))
    course.append("_quarto.yml", "    two: {file: labs/two.ipynb}\n")
    course.write(
        "labs/two.ipynb", notebook(code(PAINT.format("blue", "plot.png")), "![P](plot.png)")
    )
    assert "no picture" not in course.run("build")
    for lab, colour in (("one", "green"), ("two", "blue")):
        [image] = find(parse(course.text(f"_site/{lab}.html")), "main img")
        assert (course.root / "_site" / image.get("src")).read_bytes() == picture(colour)
    site = [(course.root / "_site" / name).read_bytes() for name in course.state()]
    with zipfile.ZipFile(io.BytesIO((course.root / "_site/one.zip").read_bytes())) as pack:
        assert picture("red") not in [*site, *map(pack.read, pack.namelist())]
    assert course.text("_site/one.pdf").count("This figure comes with the solutions.") == 2
    assert course.text("_instructor/one-solutions.ipynb").count("data:image/png") == 3

    course.write("labs/two.ipynb", notebook(code("len(open('my.png', 'rb').read())")))
    said = course.fails("build", "--to", "html")
    assert "labs/two.ipynb, cell 1, line 1: This would give students labs/my.png" in said
    course.edit("_quarto.yml", "two.ipynb}", "two.ipynb, gives: [labs/my.png]}")
    course.run("build", "--to", "html")
