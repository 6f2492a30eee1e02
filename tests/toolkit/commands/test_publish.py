"""`labsheet publish`, against a local bare repository."""

import subprocess

import pytest
from courses import SECRETS


def git(folder, *words):
    command = ["git", "-c", "user.name=Sample", "-c", "user.email=sample@example.org", *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout.decode(
        errors="replace"
    )


@pytest.fixture
def remote(built, tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    git(built.root, "init", "-b", "main")
    built.write(".gitignore", "_site/\n*.pdf\n")
    git(built.root, "add", ".")
    git(built.root, "commit", "-m", "Start")
    git(built.root, "remote", "add", "origin", tmp_path / "remote.git")
    return tmp_path / "remote.git"


def test_only_the_site_is_pushed_and_nothing_local_moves(built, remote):
    built.write("staged.txt", "a")
    git(built.root, "add", "staged.txt")
    built.append(".gitignore", "# unstaged\n")
    before = git(built.root, "status", "--porcelain"), git(built.root, "branch", "-v")
    assert "Published" in built.run("publish")
    assert git(remote, "for-each-ref", "--format=%(refname)") == "refs/heads/gh-pages\n"
    assert git(remote, "ls-tree", "-r", "--name-only", "gh-pages").split() == sorted(built.state())
    assert git(remote, "show", "gh-pages:one.html") == built.text("_site/one.html")
    assert (git(built.root, "status", "--porcelain"), git(built.root, "branch", "-v")) == before
    assert "already holds this site" in built.run("publish")


def test_hiding_again_leaves_no_solution_in_history_but_keeps_others_work(built, remote, tmp_path):
    git(tmp_path, "init", "-b", "gh-pages", "old")
    (tmp_path / "old/CNAME").write_text("labs.example.org")
    git(tmp_path / "old", "add", ".")
    git(tmp_path / "old", "commit", "-m", "An earlier site")
    git(tmp_path / "old", "push", remote, "gh-pages")
    assert "kept in its history" in built.run("publish")
    assert "zebras" in git(remote, "log", "-p", "gh-pages").lower()
    built.run("publish", "--solutions", "hidden")
    history = git(remote, "log", "-p", "gh-pages").lower()
    assert [secret for secret in SECRETS if secret in history] == []
    assert "an earlier site" in history
    assert git(remote, "show", "gh-pages:CNAME") == "labs.example.org"


def test_a_failed_build_or_a_missing_remote_publishes_nothing(built, remote):
    assert "git remote add other" in built.fails("publish", "--remote", "other")
    assert "Nothing was published" in built.fails("publish", "--remote", remote.with_name("gone"))
    built.append("analysis/labs/one.py", "1 / 0\n")
    built.fails("publish")
    assert git(remote, "for-each-ref") == ""


def test_outside_git_the_message_says_what_to_do(built):
    assert "git init" in built.fails("publish")
