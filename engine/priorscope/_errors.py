"""The error and the warning that users are meant to see, and help with wording them."""

import difflib
from collections.abc import Callable, Iterable, Sequence

_MOST_LISTED = 12
_MOST_NAMED = 6
_LONGEST_QUOTE = 60


class PriorscopeError(ValueError):
    """Bad data or settings. The message names the cause and a remedy."""

    __module__ = "priorscope"


class NothingToShow(PriorscopeError):
    """Nobody has made a mistake, so the page says this calmly, under `state`."""

    state: str


class TooFewRows(NothingToShow):
    state = "Needs points"


class TooWide(NothingToShow):
    state = "Too many units"


class TooManyPredictions(PriorscopeError):
    """The draws at some rows would not fit in memory. The run itself is unharmed."""


class PriorscopeWarning(UserWarning):
    """A note on a result that was returned all the same, such as a prediction far from the data."""

    __module__ = "priorscope"


def quoted(text: object) -> str:
    """Quote users' text at a readable length, with control characters spelled out."""
    text = str(text)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…")


def two_figures(value: float) -> str:
    return f"{float(f'{value:.2g}'):,g}"


def so_many(count: float, noun: str) -> str:
    """A count with its noun, as in "1 row" and "1,200 rows"."""
    return f"{count:,.10g} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def listing(names: Iterable[object]) -> str:
    names = list(names)
    shown = ", ".join(quoted(name) for name in names[:_MOST_LISTED])
    hidden = len(names) - _MOST_LISTED
    return f"{shown} and {hidden} more" if hidden > 0 else shown


def in_a_list(words: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def named(names: Sequence[str]) -> str:
    """Such as "'a', 'b' and 'c'". A long list ends in a count."""
    words = [quoted(name) for name in names[:_MOST_NAMED]]
    if len(names) > _MOST_NAMED:
        words[-1] = f"{len(names) - _MOST_NAMED + 1:,} more"
    return in_a_list(words)


def unknown(
    kind: str, name: object, known: Iterable[str], spelling: Callable[[str], str] = str
) -> PriorscopeError:
    """Its guess is the known name that is closest, once both have been given one `spelling`."""
    known = list(known)
    by_spelling = {spelling(other): other for other in known}
    close = difflib.get_close_matches(spelling(str(name)), by_spelling, n=1)
    guess = f" Did you mean {quoted(by_spelling[close[0]])}?" if close else ""
    return PriorscopeError(
        f"There is no {kind} {quoted(name)}.{guess} Choose from {listing(known)}."
    )


def printable(text: str) -> str:
    """Spell out control characters, so that a label in a file cannot drive the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
