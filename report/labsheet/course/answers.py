"""What marks an answer, in other tools and in plain words. What is in doubt counts as one."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple

from .vocabulary import ANSWER, BESIDE_ANSWER, INVITATION, QUESTION, STAFF, STUDENTS

_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|\{[#.][^{}]*\}|\{\{<.*?>\}\}|&\w+;|\]\([^()]*\)|[*`]")
_WORD = re.compile(r"\d+(?:\.\d+)*[a-z]?\b|[^\W\d_]+(?:'[^\W\d_]+)?|\d+")
_BREAK = re.compile(r"[:：(\[–—]|\s-\s|[.!](?:\s|$)")
_SYLLABIC = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")
_NUMBER = r"\d+(?:[._]\d+)*(?:\.?[a-z]\b|\s?\([a-z]\))?|(?<=\s)\(?(?:[A-Z]|[IVX]+)\b\)?(?! \w)"
_LABEL = r"[^\W\d_]+\.? ?\d[\w.()]*\s*[:：–—-]\s*"
_STOP = r"\s*(?:[:：]\s*|\.\s+|\s[–—-]\s+|\.?$)"

_KIND_OF_FILE = r" (?:notebook|version|copy|sheet)\b"
_VERB = re.compile(r"^answer (the|one|a)\b|\bto answer\b")

_STRETCHES = {
    "hidden tests": "private",
    "hidden test": "private",
    "mark scheme": "private",
    "question": "question",
    "prompt": "prompt",
    "tests": "tests",
    "code here": "answer",
    "your code": "answer",
}
_EDGE = re.compile(r"[\W_]*(begin|start|end)(?:[ _-]+of)?[ _-]+([\w ]+?)( no prompt)?[\W_]*", re.I)
_EDGE_LAST = re.compile(r"[\W_]*(your code|\w+)[ _-]+(begin|start|end)s?(?: here)?[\W_]*", re.I)
_EDGE_TAG = re.compile(r"\s*#+\s*<(/?)(\w+)>\s*")

# Our own markers in code, into which the others are turned. `ASKING` keeps the comment that asked.
GAP_EDGE = re.compile(
    r"(\s*)#+\s*(BEGIN|END)[ _]+SOLUTION\b(\s+NO PROMPT)?(?: ASKING (#.*))?", re.I
)
GAP_LINE = re.compile(r"(?<=\S)\s*#+\s*SOLUTION(\s+NO PROMPT)?\s*$")


# Each word for an answer, also as it is typed in a name: corrige, musterloesung.
_TYPED = ANSWER | {
    re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word).replace("\u0308", umlaut))
    for word in ANSWER
    if re.match("[a-z]", word)
    for umlaut in ("", "e")
}


def has_gap(code: str) -> bool:
    return any(GAP_EDGE.match(line) or GAP_LINE.search(line) for line in code.split("\n"))


class Edge(NamedTuple):
    """A line such as `### BEGIN SOLUTION`, which starts or ends a stretch."""

    begins: bool
    stretch: str  # answer, private (for nobody but the marker), question, prompt or tests


def edge(line: str) -> Edge | None:
    line = " ".join(line.split())
    if found := re.match(r"#+ ?(BEGIN|END)[ _]+(SOLUTION|HIDDEN[ _]TESTS?)\b", line, re.I):
        stretch = "answer" if found[2].upper() == "SOLUTION" else "private"
        return Edge(found[1].upper() == "BEGIN", stretch)
    if len(line := re.sub(r"\s*\([^()]*\)", "", line)) > 120:
        return None
    if found := _EDGE.fullmatch(line):
        side, name = found[1], found[2]
    elif found := _EDGE_LAST.fullmatch(line):
        name, side = found[1], found[2]
    elif found := _EDGE_TAG.fullmatch(line):
        side, name = "end" if found[1] else "begin", found[2]
    else:
        return None
    name = name.lower().replace("_", " ")
    stretch = _STRETCHES.get(name) or "answer" * is_answer_word(name)
    return Edge(side.lower() != "end", stretch) if stretch else None


def is_answer_word(word: str) -> bool:
    """In a name, where `soluton` can only be a slip."""
    word = word.casefold()
    return word in _TYPED or bool(
        word.startswith("s") and get_close_matches(word, ["solution", "solutions"], cutoff=0.85)
    )


def titles_answer(title: str, folded: bool = False) -> bool:
    """ "Solution 2" and "Exercise 3: model answer" do; "Solution paths" does not, unless folded."""
    words = _words(title)
    invites = {*words[:1]} & ANSWER or {*words} & INVITATION
    if folded and ({"spoiler", "reveal"} & {*words} or (invites and ANSWER & {*words})):
        return True
    if _SYLLABIC.search(title) and len("".join(words)) <= (20 if folded else 8):
        return any(w in ANSWER or any(len(a) > 1 and a in w for a in ANSWER) for w in words)
    return any(_announces(_words(clause)) for clause in _BREAK.split(plain(title)))


def _announces(words: list[str]) -> bool:
    others = [w for w in words if w not in ANSWER and w not in BESIDE_ANSWER]
    if not any(word in ANSWER for word in words) or _VERB.search(" ".join(words)):
        return False
    # Beside a number, short words are any language's "to the".
    numbered = any(word[0].isdigit() for word in others)
    return all(
        word[0].isdigit() or len(word) <= (3 if numbered else 1) or _asks(word, numbered, words)
        for word in others
    )


def _asks(word: str, numbered: bool, words: list[str]) -> bool:
    word = word.rpartition("'")[2]
    return bool({word, word[:-1]} & QUESTION) and (numbered or "and" not in words)


def titles_answers_only(title: str) -> bool:
    """Of a whole file, by its title or its name: "Homework 3 solutions" or `lab3_sol`."""
    spaced = re.sub(_KIND_OF_FILE, "", re.sub(r"[_-]", " ", title), flags=re.I)
    words, is_name = _words(spaced), " " not in title
    numbered = any(word[0].isdigit() for word in words)
    ends = [*words[:1] * numbered, *words[-1:] * (numbered or is_name)]
    return titles_answer(spaced) or names_answer(ends)


def names_answer(names: Iterable[str]) -> bool:
    """Classes, ids, tags, profiles or the name of a directive."""
    parts = [part for name in names for part in re.split(r"[\W_\d]+", name.casefold()) if part]
    return any(part in ("sol", "sols", "spoiler") or is_answer_word(part) for part in parts)


def names_staff(names: Iterable[str]) -> bool:
    return any(STAFF.intersection(re.split(r"[\W_]+", name.casefold())) for name in names)


def audience(attributes: str) -> Literal["answer", "students", ""]:
    """Whom Quarto's conditional content is for, as in `.content-visible when-profile="key"`."""
    for side, value in re.findall(r"(when|unless)-(?:profile|meta)=[\"']?([\w.-]+)", attributes):
        shown = (side == "when") == ("content-hidden" not in attributes)
        if re.search(r"(?<![a-z])(hide|no)[-_]?(sol|ans)", value, re.I) or STUDENTS & {
            *_words(value)
        }:
            return "students" if shown else "answer"
        if names_answer([value]) or names_staff([value]):
            return "answer" if shown else "students"
    return ""


def cell_marker(options: Mapping[str, Any], tags: Iterable[str]) -> str:
    """What says that a whole cell is an answer, in its metadata or its options; or nothing."""
    grading = options.get("nbgrader")
    if isinstance(grading, Mapping) and grading.get("solution"):
        return "nbgrader's answer cell"
    for tag in tags:
        if names_answer([tag]):
            return f"the tag `{tag}`"
    for key, value in options.items():
        text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        if key in ("label", "classes", "class"):
            marks = names_answer(text.split()) and not text.startswith(("fig-", "tbl-"))
        elif key in ("title", "code-summary"):
            marks = titles_answer(text, folded=key == "code-summary")
        else:  # The exercise extensions of Jupyter mark their question as the first cell.
            marks = (
                bool(value) and is_answer_word(key.rstrip("2")) and not options.get(f"{key}_first")
            )
            # A course's own tools may say it under any key, as in `cell_kind: solution`.
            marks |= isinstance(value, str) and "-" not in key and is_answer_word(value)
        if marks:
            return f"`{key}: {text}`"
    return ""


def comment_marks_answer(line: str) -> bool:
    """A comment such as `# Solution`, Colab's `#@title Answer`, or `# %load solutions/1.py`."""
    if found := re.match(r"[\s#]*%(?:load|run)\s+(?:-\w\s+)*(\S+)", line):
        return names_answer([found[1]])
    found = re.match(r"\s*#+[\s\[(]*(@title)?(.*)", line)
    if not found or not (words := _words(first := _BREAK.split(found[2])[0])):
        return False
    # `# the solution` describes the next line, and `# Your answer` asks for one.
    described = words[0] in ("the", "a", "check", "show", "see", "your") or "=" in first.strip("= ")
    return titles_answer(found[2], True) if found[1] else not described and titles_answer(first)


def written_in_code(code: str) -> str:
    """The words that announce an answer in a string, which the cell shows as markdown."""
    for line in re.findall(r"""(?m)(?:^|["'])[ \t]*((?:\*\*|<b>|<strong>)\w.*)""", code):
        if span := lead_in(line):
            return f"“{plain(line[slice(*span)])}”"
    return ""


def is_placeholder(text: str) -> bool:
    """Such as "Your code here". What a lecturer's copy has below it is the answer."""
    asks = r"((write|type|put|add|insert|enter) )?your (code|answer|solution)( goes)?( here)?"
    return bool(re.fullmatch(rf"{asks}( replacing this text)?", " ".join(_words(text[:80]))))


def asks_for_code(comment: str) -> bool:
    """Such as "Write code to fit the model"."""
    asks = r"(todo )?((write|type|put|add|insert|enter) (your |the |some )?code|your code) \w"
    return bool(re.match(asks, " ".join(_words(comment[:80]))))


def without_answer_words(title: str) -> str:
    """ "Lab 3 (solutions)" is "Lab 3", for a page that is students' too."""
    if not titles_answers_only(title) or re.search(r"(?i)[a-z] solution$", title):
        return title  # Such as "Week 2: The least-squares solution".
    words = "|".join(map(re.escape, sorted({*_TYPED, "sol", "sols"})))
    around = r"[\s_:：,(\[–—-]*"
    last = rf"{around}(?<![^\W_\d])(?:(?:with|model|sample) )?(?:{words})(?:{_KIND_OF_FILE})?\W*$"
    first = rf"^\W*(?:{words})(?: to| for)?(?![^\W_]){around}"
    return re.sub(f"{last}|{first}", "", title, flags=re.I) or title


def lead_in(line: str, amid: bool = False) -> tuple[int, int] | None:
    """Where a line announces an answer, as `**Solution.**` or `Answer:` does.

    `amid` a paragraph, a line may start with the word by chance.
    """
    start = r"[\s>]*(?:[-*+]\s+)?(?:<(?:p|font|span|center|u)\b[^<>]*>\s*)*"
    stressed = (
        r"(?:[*_]{1,3}|<(?:b|strong|em|i)>)([^*_\n]{1,60}?)(?:[*_]{1,3}|</(?:b|strong|em|i)>)"
    )
    closing = r"(?:\s*</(?:font|span|u)>)*\s*"
    if found := re.match(rf"{start}{stressed}{closing}([:：.]?)\s*", line):
        ended = found[2] or _BREAK.search(found[1]) or not plain(line[found.end() :])
        if (ended or not line[found.end()].islower()) and titles_answer(found[1]):
            return found.span()
    if found := re.match(rf"{start}([^:：<*\n]{{1,40}}?)\s*(?:[:：]|{closing}$){closing}", line):
        words = plain(found[1])
        labels = re.search("[:：]", found[0]) or re.match(r"[\s>]*(?![-*+\[]|\d+[.)])\S", line)
        ends_sentence = "." in words[-1:] or (amid and words[:1].islower())
        if labels and not ends_sentence and _announces(_words(words)):
            return found.span()
    # After a label, or as a sentence of its own: "Exercise 3.4: Solution", "Solution. It is 4."
    for label in (_LABEL, ""):
        if found := re.match(rf"{start}({label}[^\W\d_][^:：<*\n]{{1,30}}?){_STOP}", line):
            is_item = re.match(r"[\s>]*[-*+]\s", line) and not line[found.end() :]
            opens = question_label(found[1]) or not (amid or found[1][0].islower())
            if opens and not is_item and _announces(_words(found[1])):
                return found.span()
    for found in re.finditer(rf"(?<=[\s>]){stressed}(:?)\s*", line):
        if (found[2] or found[1].endswith(":")) and titles_answer(found[1]):
            return found.span()
    return None


def question_label(title: str) -> tuple[str, str] | None:
    """ "Question 2.1: Means" is the label "Question 2.1" and the rest. "Exercise" has no label."""
    found = re.match(
        rf"[\W_]*([^\W\d_]+)\.?\s*({_NUMBER})?\s*([:：.)–—-]*)\s*", text := plain(title)
    )
    if not found or found[1].casefold() not in QUESTION:
        return None
    if not found[2]:
        return (
            ("", text[found.end() :])
            if len(found[1]) > 4 and (found[3] or found.end() == len(text))
            else None
        )
    return text[found.start(1) : found.end(2)], text[found.end() :]


def plain(markdown: str) -> str:
    """The words of a title, without its markup."""
    text = re.sub(r"(?<!\w)_+|_+(?!\w)|\[(?=[^\]]*\]\()", "", markdown)
    return " ".join(unicodedata.normalize("NFC", _MARKUP.sub("", text)).split())


def _words(text: str) -> list[str]:
    return _WORD.findall(plain(text).casefold().replace("’", "'"))
