"""Match names and labels that files, spreadsheets and frames each spell in their own way."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from priorscope._errors import listing


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _meaning(text: str) -> object:
    """The same for TRUE and True, for 2 and 2.0, and for a date with and without its midnight."""
    text = tidy(text).removesuffix(" 00:00:00")
    if text.lower() in ("true", "false"):
        return text.lower()
    try:
        return float(text)
    except ValueError:
        return text


def matched(
    spellings: Iterable[str], known: Sequence[str], any_case: bool = False
) -> dict[str, str]:
    """For each spelling, the known name that it is, or else the only one that means the same."""

    def meaning_of(text: str) -> object:
        return _meaning(text.casefold() if any_case else text)

    meanings = {name: meaning_of(name) for name in known}
    counts = Counter(meanings.values())
    by_meaning = {meaning: name for name, meaning in meanings.items() if counts[meaning] == 1}
    found = {
        each: each if each in meanings else by_meaning.get(meaning_of(each)) for each in spellings
    }
    return {spelling: name for spelling, name in found.items() if name is not None}


def near_twins(labels: Iterable[str]) -> tuple[str, str] | None:
    """Two labels that were probably meant to be one."""
    first_spelling: dict[object, str] = {}
    for label in labels:
        loosely = _meaning(unicodedata.normalize("NFKC", label).casefold().rstrip("."))
        if (twin := first_spelling.setdefault(loosely, label)) != label:
            return twin, label
    return None


def distinct_names(names: Sequence[str], notes: list[str]) -> list[str]:
    """A name for every column, and none twice."""
    tidied = [tidy(name) for name in names]
    given, result, renamed = set(tidied), dict[str, None](), []
    for place, name in enumerate(tidied, start=1):
        base = candidate = name or f"column_{place}"
        copies = 1
        while candidate in result or (candidate != name and candidate in given):
            copies += 1
            candidate = f"{base}_{copies}"
        result[candidate] = None
        if copies > 1:
            renamed.append(candidate)
    if renamed:
        notes.append(f"Repeated column names became {listing(renamed)}.")
    return list(result)
