"""Parts and marks, as a template gives them."""

import re

import pytest
from courses import Course
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, writes

from labsheet.build.draft import Care, write_draft
from labsheet.course.language import ENGLISH
from labsheet.course.release import HIDDEN
from labsheet.course.settings import load_course
from labsheet.errors import CourseError, Place
from labsheet.formats.marks import _answer
from labsheet.system.dom import make, words_of
from labsheet.worksheet.model import Check, Hint

SCRIPT = "# %% first\nvalue = 11\n# %% second\nvalue = 22\n"


def tag(name, arguments, *body):
    return "\n".join([f"<% {name} {arguments} %>", *body, f"<% end{name} %>"])


def solved(step):
    return tag("solution", "", f'<% step "{step}" %>')


@pytest.fixture(scope="module")
def fill(tmp_path_factory):
    course = Course.tiny(tmp_path_factory.mktemp("parts"), SCRIPT)
    run = course.lab().run()

    def draft(*template):
        course.write("templates/one.qmd.jinja", "\n".join(template))
        return write_draft(load_course(course.root), course.lab(), run, HIDDEN, Care())

    return draft


def test_each_part_has_its_own_letter_marks_room_hints_and_answers(fill):
    draft = fill(
        tag(
            "exercise",
            '"e"',
            tag("hint", "", "For all."),
            tag("part", '"one", marks=1.5', "<% check value %>", solved("first")),
            tag("part", "lines=9, marks=2", "<% check value %>", solved("second")),
            tag("part", '"why"', "Why?", tag("hint", "", "Think.")),
        ),
        tag("exercise", '"f", marks=3', "Say."),
    )
    facts = [
        (q.name, getattr(q, "letter", ""), q.marks, q.lines, len(q.own(Hint)), q.answers)
        for q in draft.whole.questions
    ]
    assert facts == [
        ("e", "", 3.5, 0, 1, []),
        ("one", "a", 1.5, 4, 0, [("Your answer", 11)]),
        ("b", "b", 2, 9, 0, [("Your answer", 22)]),
        ("why", "c", None, 4, 1, []),
        ("f", "", 3, 8, 0, []),
    ]
    assert draft.whole.marks == draft.public.marks == 6.5
    assert not any(question.solutions for question in draft.public.questions)
    assert not {11, 22} & {check.answer for check in draft.public.exercises[0].checks}


def test_a_lab_without_marks_has_no_total(fill):
    assert fill(tag("exercise", '"e"', tag("part", '"a"', "Say."))).whole.marks is None


@pytest.mark.parametrize(
    ("inside", "options", "message"),
    [
        (tag("part", "", tag("part", "")), "", "needs its `endpart`"),
        (tag("hint", "", tag("part", "")), "", "needs its `endhint`"),
        (tag("solution", "", tag("part", "")), "", "outside its solution"),
        (tag("part", '"x"') + tag("part", '"x"'), "", "Another part of `e` is called `x`"),
        (tag("part", '"two words"'), "", "cannot name a part"),
        (tag("part", "marks=-1"), "", "`marks` is a number"),
        (tag("part", 'marks="2"'), "", "`marks` is a number"),
        (tag("part", "marks=2"), ", marks=5", "its parts add up to 2"),
    ],
)
def test_a_part_that_cannot_be_is_refused_at_its_line(fill, inside, options, message):
    with pytest.raises(CourseError, match=message) as raised:
        fill(tag("exercise", f'"e"{options}', inside))
    assert raised.value.problems[0].place.line


def test_a_check_that_is_worth_nothing_among_marks_is_noted(fill):
    check = "<% check 1 %>"
    unmarked = tag("exercise", '"bare"', check)
    draft = fill(
        tag("exercise", '"e"', check, tag("part", "marks=1", check), tag("part", '"last"', check)),
        tag("exercise", '"practice", marks=0', check),
        unmarked,
    )
    remedies = [str(note).partition("has marks. ")[2][:20] for note in draft.notes]
    assert remedies == ["Move it into one of ", "Give part `last` mar", "Give exercise `bare`"]
    assert not fill(unmarked).notes


@pytest.mark.parametrize(
    ("inside", "message"),
    [
        ("<% check likelihood(3) %>", "cannot call its functions.*`answer = likelihood"),
        ("<< rond(3) >>", "Did you mean `round`"),
        ("<% part marks=2 %>", "`part` is still open.*round the whole question"),
    ],
)
def test_a_slip_in_adding_marks_says_what_to_do(fill, inside, message):
    with pytest.raises(CourseError, match=message):
        fill(tag("exercise", '"e"', inside))


@pytest.mark.parametrize(
    ("answer", "tolerance", "written"),
    [
        (2.12684e-13, 5e-16, "2.1268 × 10⁻¹³ (to within ±5 × 10⁻¹⁶)"),
        (-3.14159e-6, 2.5e-7, "−3.14 × 10⁻⁶ (to within ±2.5 × 10⁻⁷)"),
        (0.43618, 0.0005, "0.43618 (to within ±0.0005)"),
    ],
)
def test_the_scheme_writes_a_tiny_answer_with_a_power_of_ten(answer, tolerance, written):
    parts = _answer(Check("", answer, tolerance, (), Place()), ENGLISH)
    assert words_of(make("p", "", *parts)) == written


def test_a_notebook_takes_parts_and_marks_as_the_manual_says(tmp_path):
    course = Course(tmp_path)
    course.configure("file: labs/one.ipynb")
    opening = '<% exercise "blood", label="Question 5" %>\n<% part "likelihood", marks=2 %>\nDo it.'
    cells = [
        new_markdown_cell(opening),
        new_code_cell("def likelihood(p):\n    return p**3  # SOLUTION"),
        new_code_cell("at_half = likelihood(0.5)", metadata={"tags": ["remove-cell"]}),
        new_markdown_cell("<% check at_half %>\n<% endpart %>\n<% endexercise %>"),
    ]
    course.write("labs/one.ipynb", writes(new_notebook(cells=cells)))
    draft = course.draft(HIDDEN, pack=True, rehearse=True)
    [exercise] = draft.whole.exercises
    assert (exercise.label, exercise.marks) == ("Question 5", 2)
    assert exercise.parts[0].answers == [("Your answer", 0.125)]
    assert not re.search(r"at_half|p\*\*3|0\.125", repr(draft.public))
