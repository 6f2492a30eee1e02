"""`labsheet publish`, against a local bare repository."""

import subprocess

import pytest
from courses import SECRETS, Course

from labsheet.build.pipeline import build
from labsheet.commands.publish import command
from labsheet.commands.publish.command import publish
from labsheet.commands.publish.remote import site_address
from labsheet.errors import CourseError
from labsheet.progress import Progress


def git(folder, *words):
    words = ["git", "-c", "user.name=Sample", "-c", "user.email=sample@example.org", *words]
    done = subprocess.run(words, cwd=folder, check=True, capture_output=True)
    return done.stdout.decode(errors="replace")


def commit(course, message, branch):
    git(course.root, "add", "-A")
    git(course.root, "commit", "-m", message)
    git(course.root, "push", "origin", f"HEAD:{branch}")


def published(course, solutions=None, force=False, to="origin"):
    return "\n".join(publish(course.root, str(to), solutions, force, Progress(quiet=True)))


def is_open(remote):
    return "one-solutions.pdf" in git(remote, "ls-tree", "--name-only", "gh-pages")


@pytest.fixture
def remote(built, tmp_path, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    # In process the lab's results may be reused. The command itself runs it afresh.
    monkeypatch.setattr(command, "build", lambda *given, afresh: build(*given))
    git(tmp_path, "init", "--bare", "remote.git")
    git(built.root, "init", "-b", "main")
    built.write(".gitignore", "_site/\n*.pdf\n")
    git(built.root, "add", ".")
    git(built.root, "commit", "-m", "Start")
    git(built.root, "remote", "add", "origin", (tmp_path / "remote.git").as_uri())
    return tmp_path / "remote.git"


def test_only_the_site_is_pushed_and_nothing_local_moves(built, remote):
    built.write("staged.txt", "a")
    git(built.root, "add", "staged.txt")
    built.append(".gitignore", "# unstaged\n")
    before = git(built.root, "status", "--porcelain"), git(built.root, "branch", "-v")
    said = built.run("publish")
    assert "Published" in said and "source" not in said
    assert git(remote, "for-each-ref", "--format=%(refname)") == "refs/heads/gh-pages\n"
    assert git(remote, "ls-tree", "-r", "--name-only", "gh-pages").split() == sorted(built.state())
    assert git(remote, "show", "gh-pages:one.html") == built.text("_site/one.html")
    assert (git(built.root, "status", "--porcelain"), git(built.root, "branch", "-v")) == before
    assert "already holds this site" in published(built)


def test_nothing_hidden_stays_in_the_history_and_nobodys_work_is_lost(
    built, remote, tmp_path, monkeypatch
):
    git(tmp_path, "clone", remote, "theirs")
    theirs = Course(tmp_path / "theirs")
    theirs.write("CNAME", "labs.example.org\n")
    theirs.write("index.html", "A page from before")
    commit(theirs, "An earlier site", "gh-pages")
    earlier = git(remote, "rev-parse", "gh-pages")
    assert "kept in its history" in published(built)
    assert git(remote, "rev-parse", "gh-pages~") == earlier

    git(theirs.root, "pull", "origin", "gh-pages")
    theirs.write("slides.txt", "Sample slides")
    theirs.write("copies/answers.pdf", (built.root / "_site/one-solutions.pdf").read_bytes())
    theirs.edit("one.html", "</main>", "<p>A correction</p></main>")
    commit(theirs, "Add the slides", "gh-pages")
    monkeypatch.setenv("CI", "true")
    with pytest.raises(CourseError, match="on your own computer"):
        published(built, "hidden")
    monkeypatch.delenv("CI")
    said = published(built, "hidden")

    history = git(remote, "log", "-p", "--format=%an: %s", "gh-pages")
    assert [s for s in [*SECRETS, "answers.pdf", "one-solutions"] if s in history.lower()] == []
    for work in ("Sample: An earlier site", "from before", "Sample: Add the", "Sample slides"):
        assert work in history
    assert git(remote, "show", "gh-pages:CNAME") == "labs.example.org\n"
    aside = {name.partition("/")[2]: name for name in built.state("_instructor/set-aside/gh-pages")}
    assert set(aside) == {"one.html", "copies/answers.pdf"} and aside["one.html"] in said
    assert "A correction" in built.text(f"_instructor/set-aside/gh-pages/{aside['one.html']}")


def test_the_workflow_undoes_neither_an_option_nor_an_edit_that_is_not_pushed(
    built, remote, tmp_path
):
    git(built.root, "push", "origin", "main")
    said = published(built, "hidden")
    assert "warning: The course's source, with all its solutions, is on the same remote" in said
    git(tmp_path, "clone", "--depth=1", "-b", "main", remote.as_uri(), "workflow")
    workflow = Course(tmp_path / "workflow")
    (workflow.root / ".labsheet").symlink_to(built.root / ".labsheet")  # Spares the builds.
    assert "`--solutions hidden` holds" in published(workflow) and not is_open(remote)
    assert "Solutions: hidden" in git(remote, "log", "--format=%B", "gh-pages")
    assert "holds for" not in published(built) and is_open(remote)

    built.edit("_quarto.yml", "solutions: open", "solutions: hidden\n  time-zone: Asia/Tokyo")
    built.edit("_quarto.yml", "Lab one, ", "Lab one, solutions: 2099-01-01 09:30")
    assert "origin lacks your changes to _quarto.yml" in published(built)
    assert "\nNext-change: 2099-01-01T00:30:00Z\n" in git(remote, "log", "--format=%B", "gh-pages")
    with pytest.raises(CourseError, match=r"made from a newer _quarto\.yml"):
        published(workflow)
    assert not is_open(remote)
    commit(built, "Hide the solutions", "main")
    git(workflow.root, "pull")
    assert "Published" in published(workflow) and not is_open(remote)

    published(built, "open")
    published(workflow)
    assert is_open(remote)
    published(workflow, force=True)
    assert not is_open(remote)


def test_a_failed_build_or_a_missing_remote_publishes_nothing(built, remote):
    with pytest.raises(CourseError, match="git remote add other"):
        published(built, to="other")
    with pytest.raises(CourseError, match="Nothing was published"):
        published(built, to=remote.with_name("gone"))
    built.append("analysis/labs/one.py", "1 / 0\n")
    with pytest.raises(CourseError, match="ZeroDivisionError"):
        published(built)
    assert git(remote, "for-each-ref") == ""


def test_outside_git_the_message_says_what_to_do(tmp_path):
    with pytest.raises(CourseError, match="git init"):
        published(Course.tiny(tmp_path))


@pytest.mark.parametrize(
    ("remote", "domain", "address"),
    [
        ("git@github.com:Sample/labs.git", "", "https://sample.github.io/labs/"),
        ("https://github.com/Sample/Sample.github.io.git", "", "https://sample.github.io/"),
        ("ssh://git@ssh.github.com:443/sample/sample.github.io", "", "https://sample.github.io/"),
        ("https://github.com/a/b.github.io/", "", "https://a.github.io/b.github.io/"),
        ("https://github.com/sample/labs", "labs.example.org\n", "https://labs.example.org/"),
        ("https://example.org/sample/labs.git", "", None),
    ],
)
def test_the_address_of_the_site(remote, domain, address):
    assert site_address(remote, domain) == address
