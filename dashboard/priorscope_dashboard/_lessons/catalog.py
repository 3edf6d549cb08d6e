"""Lessons are Markdown files: a title, and then each step's text and its picture."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markupsafe import Markup

from priorscope._errors import PriorscopeError, quoted

MOST_STEPS = 100
FENCE = "picture"
# A lesson may be anyone's, and the page requests nothing from another host.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("image")


@dataclass(frozen=True, eq=False)
class Step:
    text: str  # in Markdown
    fields: dict[str, str]  # of a link
    look_at: str  # the chart to bring into sight, and then the run if that matters
    line: int  # where its picture starts

    @property
    def html(self) -> Markup:
        return Markup(_MARKDOWN.render(self.text))


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]


def _step(text: str, picture: str, line: int) -> Step:
    fields: dict[str, str] = {}
    for place, entry in enumerate(picture.split("\n"), start=line + 1):
        name, equals, value = (each.strip() for each in entry.partition("="))
        if entry.strip() and (not equals or name in fields):
            raise PriorscopeError(f"Line {place} must be NAME = VALUE, with each name given once.")
        fields |= {name: unquote(value)} if equals else {}
    if not text:
        raise PriorscopeError(f"The picture at line {line} has no text above it. Write some.")
    return Step(text, fields, fields.pop("look_at", ""), line)


def parse_lesson(source: str) -> Lesson:
    lines, tokens, steps = source.split("\n"), _MARKDOWN.parse(source), []
    if not (tokens and tokens[0].tag == "h1" and tokens[0].map and tokens[1].content):
        raise PriorscopeError("It must begin with a title, as in: # My lesson")
    start = tokens[0].map[1]
    for token in tokens:
        if token.type == "fence" and token.info.strip() == FENCE and token.map:
            text = "\n".join(lines[start : token.map[0]]).strip()
            steps.append(_step(text, token.content, token.map[0] + 1))
            start = token.map[1]
        elif (
            token.type == "fence"
            and token.map
            and re.match(r"\w+ *=", token.content)
            and not token.info
        ):
            raise PriorscopeError(
                f"Line {token.map[0] + 1} seems to start a picture. Write ```{FENCE}"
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
BUILT_IN = frozenset(LESSONS)
