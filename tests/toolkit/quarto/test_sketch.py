"""A sketch must be the page that Quarto then makes, or there must be none."""

import re

import pytest
from courses import Course

from labsheet.course.settings import load_course
from labsheet.quarto.process import Process
from labsheet.quarto.project import Project
from labsheet.quarto.sketch import sketched
from labsheet.system.dom import find, parse, serialise

BEFORE = r"""---
title: Zt0tZ
bibliography: works.bib
---

\newcommand{\half}{\frac{1}{2}}

Opening words, with Zt1tZ.

## Data {#sec-data}

There are Zt2tZ rows; see @fig-plot and [@fisher, p. 3].

- one
- two

Doomed words.

Zb0bZ

::: {#exr-mean .ls-exercise}

Zt3tZ

Zb1bZ

Find the mean,
which is Zt4tZ.

Zb1bZ

:::

::: {.callout-note}
Boxed words.
:::

::: {#fig-plot}

Zb2bZ

A caption.

:::

$$
a = b
$$ {#eq-tall}

So $$d$$ {#eq-short} holds.

A noted line.[^a]

[^a]: The note.

Said twice.

```
Fenced.

Fenced again.
```

Said twice.

Closing words on @sec-data, and Zt5tZ.
"""

EDITS = {
    "Opening words": 'A "new" *start* -- it\'s e.g. **bold**... & `a < b`, H~2~O, 5 > 4, \\$3, é',
    "There are Zt2tZ rows": "As in @sec-data, $\\half x^2$ of ZtNEWtZ and Zt2tZ rows",
    "- two\n": "- two\n    1. nested\n\n- [three](https://example.org/a)\n",
    "Doomed words.\n\n": "",
    "{#sec-data}\n": "{#sec-data}\n\nFirst in its section.\n",
    "Zb0bZ\n": "Zb0bZ\n\nInserted.\\\nBroken.\n\n> Quoted.\n\n$$y = x$$\n",
    "Find the mean,": "Find the ~~sum~~ mean,",
    "Boxed words.": "Other boxed words (@fig-plot), if 1 < 2.",
    "A caption.": "A caption of *more* words, and `code`",
    "A noted line.[^a]": "A line[^a] with a note, and `[^a-z]`.",
    "a = b": "a = c",
    "$$d$$ {#eq-short}": "$$e$$ {#eq-short} in fact",
}


def after(edits):
    text = BEFORE
    for old, new in edits.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    numbers = iter(range(100))  # A new value moves the numbers of all that follow.
    return re.sub(r"Zt\w+?tZ", lambda _: f"Zt{next(numbers)}tZ", text)


def content(html):
    """Less the line breaks between blocks, which no browser shows."""
    return re.split(r"(?<=>)[ \n]*\n[ \n]*(?=<)", serialise(find(parse(html), "main")[0]))


@pytest.fixture(scope="module")
def by_quarto(tmp_path_factory):
    course = Course.tiny(tmp_path_factory.mktemp("sketch"))
    files = {"before.qmd": BEFORE.encode(), "after.qmd": after(EDITS).encode()}
    works = b"@book{fisher, author={Fisher, R. A.}, title={Design}, year=1935}"
    staged = Project.of(load_course(course.root)).staged({**files, "works.bib": works})
    made = Process().render(*staged, list(files))
    return made["before.html"].decode(), made["after.html"].decode()


def test_a_sketch_is_what_quarto_makes(by_quarto):
    old, new = by_quarto
    assert content(old) != content(new)
    assert content(sketched(BEFORE, old, after(EDITS))) == content(new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Data", "## Figures"),
        ("A caption.", "A caption.\n\nThe true caption."),
        ("Zb2bZ\n", "Zb2bZ\n\nWords in a figure.\n"),
        ("A noted line.[^a]", "A line with no note."),
        (" {#eq-tall}", ""),
        ("The note.", "Another note."),
        ("Fenced again.", "Still fenced."),
        ("Said twice.\n\n```", "Said once.\n\n```"),
        ("Doomed words.", "A note.^[Here.]"),
        ("Doomed words.", "See [Data]."),
        ("Doomed words.", "See @fig-nope."),
        ("Doomed words.", "See @fisher."),
        ("Doomed words.", "See [-@fig-plot]."),
        (" and [@fisher, p. 3]", ""),
        ("Doomed words.", "$$x$$ {#eq-new}"),
        ("Doomed words.", "{{< meta title >}}"),
        ("Doomed words.", "<!-- open"),
        ("Doomed words.", "Stray \\alpha."),
        ("Doomed words.", "![A picture](a.png)"),
        ("Doomed words.", "| a |\n|---|\n| b |"),
        ("Doomed words.", "Zb9bZ"),
        ("Boxed words.", "Boxed words.\n\n:::"),
        ("title: Zt0tZ", "title: Another"),
    ],
)
def test_an_edit_that_reaches_further_waits_for_quarto(by_quarto, old, new):
    assert sketched(BEFORE, by_quarto[0], after({old: new})) is None
