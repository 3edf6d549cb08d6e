"""Read the places of which a belief speaks, such as "age=60, sex=male vs age=40, sex=male"."""

import re

from priorscope._beliefs.amounts import of_input
from priorscope._beliefs.names import leading, unknown_name
from priorscope._beliefs.statements import Place
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, quoted

_VERSUS = r" (?:vs\.?|versus|against|minus) "
# A comma parts two inputs only if another "=" follows. Otherwise it belongs to the value.
_AFTER_A_VALUE = re.compile(rf"({_VERSUS})|(?: ?[,;] ?| and )(?=[^=]*[^\d,; =][^=]*=)|$", re.I)


def named_input(text: str, data: Dataset) -> tuple[str, str] | None:
    """The input with which "age=60…" begins, and what follows the equals sign."""
    for name, rest in leading(text, data.coding.table_columns):
        if rest.startswith("="):
            return name, rest.lstrip("= ")
    return None


def split_group(text: str, data: Dataset) -> tuple[str, Place]:
    """The start of "above 0 for sex=male", and the place with which it ends, if it does."""
    for word in re.finditer(r",? (?:for|when|where|if|among|and) |, ", text, re.IGNORECASE):
        if named_input(rest := text[word.end() :], data):
            place, *others = read_places(rest, data)
            if others:
                raise PriorscopeError("It can hold for one group. State a belief for each.")
            return text[: word.start()], place
    return text, {}


def as_contrast(text: str, data: Dataset) -> str:
    """The usual words for "sex=male > sex=female" or "male vs female: above 0". Else the text."""
    found = re.fullmatch(r"([^:]+?) ([<>]) ([^:]+)", text)
    usual = f"{found[1]} vs {found[3]}: {found[2]} 0" if found else text
    if named_input(usual, data):
        return usual if not found or "=" in found[3] or _labels_with(found[3], data) else text
    labels = _labels_with(usual, data) if re.search(_VERSUS, usual, re.IGNORECASE) else []
    return f"{labels[0]}={usual}" if len(labels) == 1 else text


def _labels_with(text: str, data: Dataset) -> list[str]:
    """Those that have a level with which the text begins."""
    coding = data.coding
    return [name for name in coding.table_columns if any(leading(text, coding.levels(name)))]


def _end_of_value(text: str, data: Dataset, name: str) -> re.Match[str]:
    """A level may itself hold a comma, or the word "and"."""
    start = next((len(text) - len(rest) for _, rest in leading(text, data.coding.levels(name))), 1)
    found = _AFTER_A_VALUE.search(text, max(start - 1, 0))
    assert found  # at the end, if nowhere else
    return found


def read_places(text: str, data: Dataset) -> tuple[Place, ...]:
    """One place, or the two of a contrast."""
    places: list[dict[str, float]] = [{}]
    while text:
        named = named_input(text, data)
        if named is None and "=" not in text and len(places) == 2 and len(places[0]) == 1:
            named = next(iter(places[0])), text  # as in "age=60 vs 40"
        if named is None:
            raise unknown_name("input", text.partition("=")[0].strip(), data.coding.table_columns)
        name, text = named
        if name in places[-1]:
            raise PriorscopeError(f"It gives {name} two values. Put 'vs' between two places.")
        end = _end_of_value(text, data, name)
        value = text[: end.start()]
        if "=" in value and not any(leading(value, data.coding.levels(name))):
            raise PriorscopeError(f"{quoted(value)} cannot be read. Put commas between inputs.")
        places[-1][name] = of_input(value, data, name)
        text = text[end.end() :]
        if end[1]:
            places.append({})
    if len(places) > 2:
        raise PriorscopeError("A contrast has two sides. State each pair as a belief of its own.")
    if len(places) == 2 and places[0] == places[1]:
        raise PriorscopeError("Its two sides are the same place. Change one.")
    return tuple(places)
