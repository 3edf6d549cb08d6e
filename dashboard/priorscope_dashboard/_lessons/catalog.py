"""Lessons are Markdown files: a title, and then each step's text and its picture."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from priorscope._errors import PriorscopeError, quoted
from priorscope._settings import comma_separated

MOST_STEPS = 100
MOST_LESSONS = 200
_MOST_BYTES = 1_000_000
_MOST_LINES = 20_000
_MOST_LINES_IN_PICTURE = 200
_MOST_LETTERS_IN_STEP = 20_000
_MOST_LETTERS_IN_TITLE = 1000
FENCE = "picture"
_FIELD = re.compile(r"\w+ *=")
_MISQUOTED_FENCE = re.compile(rf"\s*[`´'’\"~]{{2,}} *{FENCE}\s*", re.IGNORECASE)
# How like that word a fence's own must be to count as a slip, if it holds fields and if not.
_LIKENESS_WITH_FIELDS = 0.6
_LIKENESS_ALONE = 0.8
# A lesson may be anyone's, and the page requests nothing from another host.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("image")
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")  # which is far quicker


@dataclass(frozen=True, eq=False)
class Step:
    text: str  # in Markdown
    fields: dict[str, str]  # of a link
    look_at: str  # the chart to bring into sight, and then the run if that matters
    controls: tuple[str, ...]  # to keep at hand, even while presenting
    line: int  # where its picture starts
    lines: dict[str, int]  # of each field, and of look_at and controls

    @property
    def html(self) -> Markup:
        return Markup(_MARKDOWN.render(self.text))


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]


def _step(text: str, picture: str, line: int) -> Step:
    if not text:
        raise PriorscopeError(f"The picture at line {line} has no text above it. Write some.")
    if len(text) > _MOST_LETTERS_IN_STEP:
        raise PriorscopeError(
            f"The text above line {line} has {len(text):,} characters, and the limit is "
            f"{_MOST_LETTERS_IN_STEP:,}. Split the step."
        )
    entries = picture.removesuffix("\n").split("\n")
    if len(entries) > _MOST_LINES_IN_PICTURE:
        raise PriorscopeError(
            f"The picture at line {line} has {len(entries):,} lines, and the limit is "
            f"{_MOST_LINES_IN_PICTURE}. End it with ```"
        )
    fields: dict[str, str] = {}
    lines: dict[str, int] = {}
    for place, entry in enumerate(entries, start=line + 1):
        if not entry.strip():
            continue
        name, equals, value = (part.strip() for part in entry.partition("="))
        if not equals or name in fields:
            raise PriorscopeError(f"Line {place} must be NAME = VALUE, with each name given once.")
        fields[name] = unquote(value)
        lines[name] = place
    look_at = fields.pop("look_at", "")
    controls = tuple(comma_separated(fields.pop("controls", "")))
    return Step(text, fields, look_at, controls, line, lines)


def _mistyped_fence(token: Token, lines: list[str]) -> int | None:
    """The line, from 1, at which this block seems to have been meant as a picture."""
    if not token.map:
        return None
    first, end = token.map
    if token.type in ("inline", "code_block"):
        slips = (at for at in range(first, end) if _MISQUOTED_FENCE.fullmatch(lines[at]))
        return next((at + 1 for at in slips), None)
    if token.type != "fence":
        return None
    has_fields = bool(_FIELD.match(token.content))
    words = token.info.casefold().split()
    if not words:
        return first + 1 if has_fields else None
    least = _LIKENESS_WITH_FIELDS if has_fields else _LIKENESS_ALONE
    return first + 1 if difflib.get_close_matches(FENCE, words[:1], cutoff=least) else None


def parse_lesson(source: str) -> Lesson:
    lines = source.split("\n")
    if len(lines) > _MOST_LINES:
        raise PriorscopeError(f"It has {len(lines):,} lines, and the limit is {_MOST_LINES:,}.")
    tokens = _BLOCKS.parse(source)
    if not (tokens and tokens[0].tag == "h1" and tokens[0].map and tokens[1].content):
        raise PriorscopeError("It must begin with a title, as in: # My lesson")
    if len(tokens[1].content) > _MOST_LETTERS_IN_TITLE:
        raise PriorscopeError(
            f"Its title is over the limit of {_MOST_LETTERS_IN_TITLE:,} characters. Shorten it."
        )
    start = tokens[0].map[1]
    steps = []
    for token in tokens:
        if token.type == "fence" and token.info.strip() == FENCE and token.map:
            text = "\n".join(lines[start : token.map[0]]).strip()
            steps.append(_step(text, token.content, token.map[0] + 1))
            start = token.map[1]
        elif line := _mistyped_fence(token, lines):
            raise PriorscopeError(
                f"Line {line} seems to start a picture. Write exactly ```{FENCE}, with no indent."
            )
    if not steps or "".join(lines[start:]).strip():
        raise PriorscopeError(
            f"The text after line {start} has no picture. End each step with a ```{FENCE} block."
        )
    if len(steps) > MOST_STEPS:
        raise PriorscopeError(f"It has {len(steps)} steps, and the limit is {MOST_STEPS}.")
    return Lesson(tokens[1].content, tuple(steps))


def read_lesson(file: Path) -> Lesson:
    try:
        if file.stat().st_size > _MOST_BYTES:
            raise PriorscopeError(f"It is over the limit of {_MOST_BYTES:,} bytes. Split it.")
        if not file.is_file():  # a pipe or a device has no size, and may never end
            raise PriorscopeError("It is not an ordinary file.")
        return parse_lesson(file.read_text("utf-8-sig"))
    except UnicodeError:
        raise PriorscopeError("It is not in UTF-8. Save it so.") from None
    except OSError as error:
        raise PriorscopeError(f"{error.strerror}.") from None


def lesson_files(folder: Path) -> dict[str, Path]:
    """By their names in links. Digits at the start of a file's name only set the order."""
    files: dict[str, Path] = {}
    for file in sorted(each for each in folder.glob("[!.]*") if each.suffix.lower() == ".md"):
        name = (
            re.sub(r"[\W_]+", "-", re.sub(r"^\d+[\W_]+", "", file.stem)).strip("-").lower()
            or "lesson"
        )
        if (other := files.setdefault(name, file)) != file:
            both = f"{quoted(other.name)} and {quoted(file.name)}"
            raise PriorscopeError(f"{both} would both be the lesson {quoted(name)}. Rename one.")
    return files


LESSONS = {
    name: read_lesson(file)
    for name, file in lesson_files(Path(__file__).parent / "built-in").items()
}
BUILT_IN = set(LESSONS)  # in the lecture's order there, less any that a lecturer's own replace
_LECTURES = list(LESSONS)
_START_OF_SECOND_CLASS = "hmc-and-metropolis"


def heading_over(name: str) -> str:
    """In the menu."""
    if name not in BUILT_IN:
        return "This course"
    is_later = _LECTURES.index(name) >= _LECTURES.index(_START_OF_SECOND_CLASS)
    return "A second class: what approximations cost" if is_later else "A lecture, in order"


def in_menu_order() -> list[str]:
    """A course's own lessons, and then the lecture's."""
    return sorted(LESSONS, key=BUILT_IN.__contains__)


def lesson_after(name: str) -> str | None:
    names = [other for other in LESSONS if (other in BUILT_IN) == (name in BUILT_IN)]
    return next(iter(names[names.index(name) + 1 :]), None)
