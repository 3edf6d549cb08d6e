"""Find the data's own names at the start of some text, however people spell them."""

from collections.abc import Iterable, Iterator

from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, unknown

_QUOTES = ('""', "''", "``", "“”", "‘’")
_WORDS_FOR_A_PROBABILITY = ("probability", "the probability", "risk", "the risk", "the chance")
_LIKE_A_SPACE = str.maketrans("_.-", "   ")


def _loosely(text: str) -> str:
    """Without letter case, and with one kind of gap between words. It keeps the text's length."""
    return "".join(letter.lower()[0] for letter in text).translate(_LIKE_A_SPACE)


def leading(text: str, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each name with which the text begins, and the rest of the text. The best match is first."""
    loose_text = _loosely(text)
    found = []
    for name in names:
        for spelling in name, *(f"{pair[0]}{name}{pair[1]}" for pair in _QUOTES):
            rest = text[len(spelling) :]
            ends_a_word = not (rest[:1].isalnum() or rest.startswith("_"))
            if ends_a_word and loose_text.startswith(_loosely(spelling)):
                found.append((len(rest), not text.startswith(spelling), name, rest.strip()))
    for *_, name, rest in sorted(found):
        yield name, rest


def unknown_name(kind: str, text: str, names: Iterable[str]) -> PriorscopeError:
    """The error for a name that is not among the data's, with a guess that ignores letter case."""
    return unknown(kind, text.strip("".join(_QUOTES)), names, _loosely)


def output_spellings(data: Dataset) -> dict[str, int]:
    """The ways to name each class or target, with its place."""
    spellings = {}
    if len(data.distinct_outputs) == 1:
        for general in data.target[0], "the curve", "the prediction", "f":
            spellings[general] = data.distinct_outputs[0]
        if data.likelihood.is_categorical:
            for general in *_WORDS_FOR_A_PROBABILITY, f"P({data.target[0]})":
                spellings[general] = data.distinct_outputs[0]
    for output, name in enumerate(data.output_names):
        spellings[name] = output
        if data.likelihood.is_categorical:
            for spelling in f"P({name})", f"probability of {name}", f"the probability of {name}":
                spellings[spelling] = output
            spellings[data.output_label(output)] = output
    return spellings
