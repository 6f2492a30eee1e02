"""All that labsheet does behind Quarto's back gives the same on the oldest Quarto it accepts."""

import json
import re

from equipment import oldest_quarto

from labsheet.system import programs
from labsheet.system.dom import find, parse, words_of

CLASSES = (
    ".ls-title, .ls-exercise-number, .ls-label, .ls-tag, .ls-math-text, .ls-reference, .ls-number"
)


def test_quarto_1_8_makes_the_same_handouts(specimen_course, tmp_path):
    """The waiting pre-render, the Lua filters, the class names, and its own Pandoc and Deno."""
    course, environment = specimen_course.copy(tmp_path / "course"), oldest_quarto()
    course.edit("_quarto.yml", "    one: {title: Lab one, }\n", "")
    course.edit("_quarto.yml", "    notes: {title: Next week, release: never}\n", "")
    course.edit("_quarto.yml", "pages: {about: About the course}", "pages: {}")
    for name in ("one", "notes", "about"):
        (course.root / f"templates/{name}.qmd.jinja").unlink()
    course.run("build", env=environment)

    def said(course):
        page = parse(course.text("_site/guide.html"))
        cells = json.loads(course.text("_site/guide.ipynb"))["cells"]
        prose = " ".join(line for cell in cells for line in cell["source"])
        texts = (
            *map(words_of, find(page, f"main :is({CLASSES})")),
            course.text("_site/guide.pdf"),
            prose,
        )
        return [re.findall(r"\w+", re.sub(r"base64,\S+", "", text)) for text in texts]

    assert 'content="quarto-1.8.' in course.text("_site/guide.html")
    assert said(course) == said(specimen_course)

    # Once a theme is compiled, it comes from the cache, even if Sass would fail.
    styles = []
    for sass in (environment["QUARTO_DART_SASS"], "false"):
        course.write("templates/index.qmd.jinja", f"Welcome {len(styles)}.\n")
        course.run("build", "--to", "html", env=environment | {"QUARTO_DART_SASS": sass})
        styles.append(
            {name: state for name, state in course.state().items() if "bootstrap" in name}
        )
    assert "Welcome 1." in course.text("_site/index.html")
    assert styles[0] and styles[0] == styles[1]


def test_deno_and_pandoc_are_found_where_quartos_installer_puts_them(tmp_path, monkeypatch):
    for name in (
        "quarto",
        *(f"tools/{chip}/deno" for chip in ("x86_64", "aarch64")),
        "tools/pandoc",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{tmp_path}'; echo /share\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setattr(programs, "quarto", lambda: (str(tmp_path / "quarto"), "1.8.27", {}))
    look_up = programs.quartos_own.__wrapped__
    assert re.fullmatch(rf"{tmp_path}/tools/\w+/deno", look_up("deno"))
    assert look_up("pandoc") == f"{tmp_path}/tools/pandoc"
