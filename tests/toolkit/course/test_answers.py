"""Other tools' markers: SECRET is a solution, NEVER is for nobody, and GIVEN is for everyone."""

import re
from pathlib import Path

import pytest
from courses import Course
from notebooks import code, course_with, md, notebook, raw, sources, unrun_worksheet

from labsheet.build.draft import Care, write_draft
from labsheet.course import answers
from labsheet.course.release import HIDDEN, OPEN
from labsheet.course.settings import load_course
from labsheet.errors import CourseError
from labsheet.system import programs
from labsheet.worksheet.edition import released
from labsheet.worksheet.model import Prose, Shown

ASK, AFTER = "GIVEN question?", "## Next\n\nGIVEN after."
GRADED = {"solution": True, "grade": False}

# Each is tried in a notebook's cell, in a .qmd, and in a template.
BLOCKS = [
    "::: {.callout-answer}\nSECRET\n:::",
    "::: solution\nSECRET\n:::",
    ":::{#sol-mean}\nSECRET\n:::",
    "::: {.soluton}\nSECRET\n:::",
    '::: {.callout-tip title="Answer" collapse="true"}\nSECRET\n:::',
    "::: {.callout-tip title='Lösung zu Aufgabe 2'}\nSECRET\n:::",
    '::: {.callout-note title="参考答案"}\nSECRET\n:::',
    "::: {.callout-note collapse=true}\n\n## Click here for the solution\nSECRET\n:::",
    ":::: callout-tip\n### Réponse\n::: callout-note\nSECRET\n:::\n#### More\nSECRET\n::::",
    '::: {.content-visible when-profile="instructor"}\nSECRET\n:::',
    '::: {.content-hidden unless-meta="params.solutions"}\nSECRET\n:::',
    '::: {.content-hidden when-meta="hide_answers"}\nSECRET\n:::',
    "::: panel-tabset\n## Task\nGIVEN\n\n## Solution\nSECRET\n\n### Why\nSECRET\n:::",
    "1. GIVEN item\n\n    ::: {.answer}\n    SECRET\n    :::",
    "```{solution} mean\n:class: dropdown\nSECRET\n```",
    "````{admonition} Solution to Exercise 3\n:class: dropdown\n```python\nSECRET\n```\n````",
    ":::{dropdown} Show the answer\nSECRET\n:::",
    "```{solution-start} mean\n```\nSECRET\n\n```{solution-end}\n```",
    "<details><summary>Solution 2</summary>SECRET</details>",
    "<details>\n<summary>\n<b>Click to see the <i>answer</i></b>\n</summary>\n\nSECRET\n</details>",
    '<div class="solution">SECRET <div>SECRET</div> SECRET</div> GIVEN',
    '<div class="alert alert-success">\n<b>Solution:</b> SECRET\n\nSECRET\n</div>',
    'GIVEN <span class="answer">SECRET <span>SECRET</span> SECRET</span> GIVEN',
    "It is [SECRET]{.solution}, GIVEN.",
    "### BEGIN SOLUTION\nSECRET\n### END SOLUTION\nGIVEN",
    "<!-- BEGIN SOLUTION -->\nSECRET\n<!-- END SOLUTION -->\nGIVEN",
    "### Solution\nSECRET\n\n#### A step\nSECRET\n\n### GIVEN",
    "### ✅ Model answer (2 marks) {#sec-model}\nSECRET",
    "## Solutions\n### Exercise 1\nSECRET\n\n### Exercise 2\nSECRET",
    "### Exercise 2: Solution\nSECRET",
    "### Solución del ejercicio 2\nSECRET",
    "Решение\n-------\nSECRET",
    "<h3>Answer</h3>\nSECRET",
    "**Solution:** SECRET\n\nSECRET",
    "*Solution.* SECRET",
    "__Answer__\n\nSECRET",
    "**Answer: SECRET**",
    "Answer: SECRET",
    "ans: SECRET",
    " Exercise 3.4: Solution\n1. SECRET",
    "Q2 - Answer: SECRET",
    "Solution. SECRET",
    "Solution 2 – SECRET",
    ":: solution\nSECRET\n:::",
    ";;; {.answer}\nSECRET\n:::",
    "- ::: {.answer}\n  SECRET\n  :::",
    "###\xa0Solution\nSECRET",
    "Réponse : SECRET",
    "> **Solution**\n>\n> SECRET",
    '<font color="red">**Answer:** SECRET</font>',
    "1. GIVEN one? **Answer:** SECRET\n2. GIVEN two? **Answer:** SECRET",
    "1. GIVEN one\n   - Answer: SECRET\n2. GIVEN two\n   - Answer: SECRET",
    "```python\nx = 1\n### BEGIN SOLUTION\nSECRET\n### END SOLUTION\n```",
]

NOTEBOOKS = {
    "nbgrader": [
        code("def f():\n    ### BEGIN SOLUTION\n    SECRET\n    ### END SOLUTION\nGIVEN"),
        code("GIVEN\n### BEGIN HIDDEN TESTS\nNEVER\n### END HIDDEN TESTS\nGIVEN"),
        "GIVEN",
        code("SECRET", nbgrader=GRADED),
        md("SECRET", nbgrader=GRADED),
        md("GIVEN\n### BEGIN SOLUTION\nSECRET\n### END SOLUTION", nbgrader=GRADED),
        "GIVEN\n=== BEGIN MARK SCHEME ===\nNEVER\n=== END MARK SCHEME ===",
    ],
    "otter": [
        raw("# ASSIGNMENT CONFIG\nname: NEVER"),
        raw("# BEGIN QUESTION\nname: q1"),
        "**Question 1.** GIVEN",
        raw("# BEGIN SOLUTION"),
        code("GIVEN = SECRET # SOLUTION\nSECRET # SOLUTION NO PROMPT"),
        code(
            "# BEGIN SOLUTION NO PROMPT\nSECRET\n# END SOLUTION\n"
            '""" # BEGIN PROMPT\nGIVEN\n""" # END PROMPT'
        ),
        code("SECRET"),
        "SECRET",
        raw("# END SOLUTION"),
        "```otter\n# BEGIN TESTS\n```",
        code("GIVEN"),
        code("# HIDDEN\nNEVER"),
        code('""" # BEGIN TEST CONFIG\nhidden: true\n""" # END TEST CONFIG\nNEVER'),
        raw("# END TESTS"),
        raw("# END QUESTION"),
        code("## Hidden Test ##\nNEVER"),
        code("# IGNORE\nNEVER"),
    ],
    "tags": [
        code("SECRET", tags=["solution"]),
        md("SECRET", tags=["hide_answer"]),
        md("SECRET", tags=["hide-cell"]),
        code("NEVER", tags=["remove-cell"]),
        md("NEVER", tags=["instructor-only"]),
        code("GIVEN", tags=["parameters", "convolution"]),
        md("GIVEN", solution2="hidden", solution2_first=True),
        code("SECRET", solution2="hidden"),
    ],
    "comments": [
        code("# Solution\nSECRET"),
        code("#@title Double-click for the solution\nSECRET"),
        code("# %load solutions/one.py\nSECRET"),
        code("GIVEN\n# Solution:\nSECRET"),
        code("GIVEN\n### START CODE HERE ### (2 lines)\nSECRET\n### END CODE HERE ###\nGIVEN"),
        code("#| label: sol-mean\nSECRET"),
        code('#| code-fold: true\n#| code-summary: "Show the answer"\nSECRET'),
        code("#| eval: false\n### BEGIN SOLUTION\nSECRET\n### END SOLUTION"),
        "GIVEN <!-- NEVER\nNEVER -->",
    ],
    "a course's own": [
        code("SECRET", for_assignment_type="solution"),
        code("GIVEN", for_assignment_type="student"),
        code('text = r"""\n\n**SOLUTION:** SECRET\n"""\ndisplay(Markdown(text))'),
        code('Markdown("**Answer:** SECRET")'),
        code('print("Answer:", GIVEN)\nf(\n    **solution\n)'),
        "## Lösungen",
        code("SECRET", tags=["hide-cell"]),
    ],
    "unclosed": [
        code("GIVEN\n### BEGIN SOLUTION\nSECRET"),
        code("SECRET\n### END SOLUTION\nGIVEN"),
        code("GIVEN\n###  BEGIN HIDDEN\xa0TESTS of mine\nNEVER"),
        "<details><summary>Answer</summary>\nSECRET",
        "GIVEN",
    ],
    "across cells": [
        "<details><summary>Solution</summary>",
        code("SECRET"),
        "SECRET\n</details>\n\nGIVEN",
        "::: {.solution}",
        code("### BEGIN SOLUTION\nx\n### END SOLUTION\nSECRET"),
        ":::",
    ],
    "headings": [
        "### Solution",
        code("SECRET"),
        "SECRET, as we see.",
        "**Exercise 2.** GIVEN",
        code("GIVEN"),
        "### Solution",
        code("SECRET"),
    ],
    "filled in": [
        code("GIVEN\n# Your code here\nSECRET"),
        code("def GIVEN():\n    # YOUR CODE HERE\n    raise NotImplementedError(GIVEN)"),
        "*your answer here*\n\nSECRET",
        "**Answer:** *Type your answer here, replacing this text.*",
        "GIVEN",
        code("# [SOLUTION: remove]\nSECRET"),
        code("GIVEN\n# WRITE CODE TO find the GIVEN\nSECRET\n# Add code for GIVEN\nSECRET"),
        code("# Write code to find the mean\n...\nprint(GIVEN)"),
        code("GIVEN = SECRET  # your code here\nGIVEN = ...  # your code here"),
        code("# your code begins here\nSECRET\n# your code ends here\nGIVEN"),
    ],
    "bold words": ["**Solution:** SECRET", code("SECRET"), "SECRET, as we see."],
    "our own": [
        '<% exercise "e" %>\nGIVEN\n<% solution %>\n## SECRET',
        code("SECRET"),
        "<% endsolution %>\n<% endexercise %>\nGIVEN",
    ],
}

INNOCENT = [
    "## Solution paths of the lasso\nGIVEN",
    "## Answer the following questions\nGIVEN",
    "Questions to answer:\n\n- GIVEN",
    "Contents:\n- Solution\n- [Answers](#next)\n\n[Solution](#next)\n\nGIVEN",
    "## Questions and answers\nGIVEN",
    "Exercise 3: Answer the following\nGIVEN\n\nExercise 4: Solution paths\nGIVEN",
    "Answers vary. GIVEN\n\n| a |\n|---|\n| GIVEN |\n\n:: note GIVEN",
    "## Convolution and resolution\nGIVEN",
    "## The solution of the normal equations\nGIVEN",
    "## 解释变量\nGIVEN",
    "This gives the\nsolution: GIVEN, and that is the\nanswer.\nGIVEN",
    "The **solution** is GIVEN.\n\n**Answers** vary with the GIVEN seed.",
    "**Answer:** ______\n\nGIVEN",
    '::: {.callout-tip collapse="true"}\n## A closed-form solution\nGIVEN\n:::',
    "::: {#fig-solution-path}\nGIVEN\n:::",
    '::: {.content-visible unless-profile="solutions"}\nGIVEN\n:::',
    "Mark it so:\n\n```markdown\n::: solution\nGIVEN\n:::\n```\n\nor `<div class='answer'>` GIVEN.",
]


def words(worksheet):
    pieces = worksheet.pieces()
    return " ".join(
        p.text if isinstance(p, Prose) else p.code for p in pieces if type(p) in (Prose, Shown)
    )


def check(root, content, file=None):
    typed = content if isinstance(content, str) else notebook(*content)
    whole = unrun_worksheet(course_with(root, content, file))
    public = words(released(whole, HIDDEN))
    assert "SECRET" not in public
    assert public.count("GIVEN") == typed.count("GIVEN")
    assert words(whole).count("SECRET") == typed.count("SECRET")
    assert "NEVER" not in words(whole)
    return whole


@pytest.mark.parametrize("block", BLOCKS)
def test_an_answer_in_prose_becomes_a_solution(block, tmp_path):
    check(tmp_path, [ASK, block, AFTER])
    check(tmp_path, f"{ASK}\n\n{block}\n\n{AFTER}\n")


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebooks_markers_are_honoured_without_an_import(name, tmp_path):
    check(tmp_path, [ASK, *NOTEBOOKS[name], AFTER])


def test_a_scripts_and_an_included_files_markers_are_honoured(tmp_path):
    script = (
        "# %% [markdown]\n# GIVEN?\n\n"
        '# %% tags=["solution"]\nSECRET\n\n'
        '# %% [markdown]\n"""\n## Next\nGIVEN?\n"""\n\n# %% Solution\nSECRET\n'
    )
    check(tmp_path, script, "labs/one.py")
    course = course_with(tmp_path, "Why?\n\n{{< include _key.qmd >}}\n")
    course.write("labs/_key.qmd", "::: solution\n```{python}\nSECRET\n```\n:::\n")
    whole = unrun_worksheet(course)
    assert "SECRET" in words(whole) and "SECRET" not in words(released(whole, HIDDEN))


@pytest.mark.parametrize("text", INNOCENT)
def test_what_only_speaks_of_a_solution_is_given(text, tmp_path):
    cells = [text, code("# the solution of the system\nGIVEN = solve(a, b)  # solution")]
    assert not check(tmp_path, cells).exercises


def test_a_title_that_says_solutions_hides_all_unless_they_are_marked(tmp_path):
    check(tmp_path, ["# Homework 3 Solutions\nSECRET", code("SECRET")])
    check(tmp_path, ["# Lab 3: Solutions", ASK, code("SECRET", tags=["solution"]), AFTER])


def test_a_file_of_solutions_with_few_marked_hides_what_follows_each_question(tmp_path):
    asked = "**Question {}.** GIVEN, find the mean of all these numbers."
    cells = [code("GIVEN"), asked.format(1), code("# Solution\nSECRET")]
    cells += [asked.format(2), code("SECRET"), "SECRET", asked.format(3), "SECRET", AFTER]
    check(tmp_path, cells, "labs/regression_solutions.ipynb")
    cells = [asked.format(1), code("# Solution\nSECRET"), asked.format(2), code("GIVEN")]
    check(tmp_path, cells, "labs/regression_solutions.ipynb")


def test_a_word_above_the_title_speaks_of_the_whole_file(tmp_path):
    check(tmp_path, ["**CORRIGÉ**", "# TP 1\n\nSECRET", code("SECRET")])
    check(tmp_path, ["**CORRIGÉ**", "# TP 1\n\nGIVEN", ASK, "**Réponse.** SECRET"])


@pytest.mark.parametrize(
    "opening", [f"{ASK}\n\n**Answer**\n\nSECRET", f"### Q1\n{ASK}\n# Solution\nSECRET"]
)
def test_an_answer_near_the_top_is_neither_a_banner_nor_the_title(tmp_path, opening):
    check(tmp_path, [opening, "# More", ASK, code("### BEGIN SOLUTION\nSECRET\n### END SOLUTION")])


def test_the_html_of_a_question_may_be_indented(tmp_path):
    box = "<div>\n    <b>EXERCISE</b>:\n     <ul>\n      <li>Why?</li>\n    </ul>\n</div>"
    [exercise] = unrun_worksheet(course_with(tmp_path, [box, code("# Solution\nx")])).exercises
    assert exercise.body[0].text.strip().startswith("<ul>") and "~~~" not in exercise.body[0].text


def test_a_banner_starts_the_exercise_that_follows_it(tmp_path):
    banner = '<div class="exercise"><b>Exercise</b></div>'
    cells = [f"{banner}\n\nFirst?", code("x = 1"), code("# Solution\ny"), "## More"]
    cells += [banner, "Second?", "Not asked.", f"{banner}\n\nThird?", code("# your code here")]
    found = unrun_worksheet(course_with(tmp_path, [*cells, code("# Solution\nz")])).exercises
    prose = ["".join(p.text for p in e.body if isinstance(p, Prose)).strip() for e in found]
    assert prose == ["First?", "Second?", "Third?"]
    assert [[p.code for p in e.body if isinstance(p, Shown)] for e in found] == [["x = 1"], [], []]


def test_a_solution_that_a_cell_loads_is_read_from_its_file(tmp_path):
    Course(tmp_path).write("labs/solutions/1.py", "SECRET = 1\n")
    course = course_with(tmp_path, [ASK, code("# %load solutions/1.py")])
    whole = unrun_worksheet(course)
    assert "SECRET = 1" in words(whole) and "SECRET" not in words(released(whole, HIDDEN))
    assert "labs/solutions/1.py" in sources(course).files


def test_an_exercise_keeps_its_authors_label_and_question(tmp_path):
    cells = ["Before.", "## Task 4: Means", "Find it.", code("x = 1"), code("y", tags=["answer"])]
    cells += ["**Q5.** Why?", "**Answer:** So.", "## More", "Unnumbered?", "::: answer\nYes.\n:::"]
    cells += ['<div class="alert">\n<b>EXERCISE</b>: Boxed.\n</div>', code("# Solution\nz")]
    found = unrun_worksheet(course_with(tmp_path, cells)).exercises
    assert [(e.name, e.label, e.title, e.body[0].text.strip()) for e in found] == [
        ("task-4", "Task 4", "Means", "Find it."),
        ("q5", "Q5", "", "Why?"),
        ("3", "", "", "Unnumbered?"),
        ("4", "", "", "Boxed."),
    ]


def test_quartos_word_for_a_solution_is_known_in_each_of_its_languages():
    command, _, environment = programs.quarto()
    share = environment.get("QUARTO_SHARE_PATH") or Path(command).resolve().parent.parent / "share"
    texts = [path.read_text(encoding="utf-8") for path in Path(share).glob("language/*.yml")]
    titles = re.findall(r'(?:solution|sol)-title: "(.+)"', "\n".join(texts))
    assert len(set(titles)) > 25
    assert [title for title in titles if not answers.titles_answer(f"{title} 2")] == []


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    course = Course.tiny(tmp_path_factory.mktemp("answers"), "x = 1\n")
    run = course.lab().run()

    def draft(text, release=HIDDEN):
        course.write("templates/one.qmd.jinja", text)
        return write_draft(load_course(course.root), course.lab(), run, release, Care())

    draft.course = course
    return draft


@pytest.mark.parametrize("block", BLOCKS)
def test_in_a_template_an_answer_outside_a_solution_stops_the_build(block, template):
    with pytest.raises(CourseError, match=r"one.qmd.jinja:\d+: .* would hide nothing"):
        template(f"{ASK}\n\n{block}\n")
    solved = (
        f'<% exercise "e" %>\n{ASK}\n<% solution %>\n{block}\n<% endsolution %>\n<% endexercise %>'
    )
    assert "SECRET" not in words(template(solved).public)


def test_a_template_may_title_a_section_so_while_its_solutions_are_open(template):
    assert "All." in words(template("## Solutions\n\nAll.", OPEN).public)


def test_an_answer_in_markdown_that_a_template_includes_stops_the_build(template):
    template.course.write("templates/_key.qmd", "\n::: answer\nSECRET\n:::\n")
    with pytest.raises(CourseError, match=r"_key.qmd:2: .* would hide nothing"):
        template("{{< include _key.qmd >}}\n")


def test_nbgraders_and_otters_points_are_the_marks_of_their_exercises(tmp_path):
    gap = "### BEGIN SOLUTION\nx = 1\n### END SOLUTION"
    cells = [
        md("First?"),
        code(gap, nbgrader=GRADED),
        code("assert x", nbgrader={"grade": True, "points": 1}),
        code(
            "### BEGIN HIDDEN TESTS\nx\n### END HIDDEN TESTS",
            nbgrader={"grade": True, "points": 0.5},
        ),
        md("Second?"),
        md("Because.", nbgrader={"solution": True, "grade": True, "points": 2}),
        md("Third?"),
        code(gap),
    ]
    for points in ("4", "\n  - 1\n  - 2"):
        cells += [raw(f"# BEGIN QUESTION\nname: q\npoints: {points}\nmanual: true"), md("Next?")]
        cells += [raw("# BEGIN SOLUTION"), code(gap), raw("# END SOLUTION"), raw("# END QUESTION")]
    worksheet = unrun_worksheet(course_with(tmp_path, cells))
    assert [exercise.marks for exercise in worksheet.exercises] == [1.5, 2, None, 4, 3]
