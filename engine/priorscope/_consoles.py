"""Spell out the symbols that a console's encoding lacks, as cp1252 lacks σ and the minus sign."""

import codecs
import unicodedata

SPELLING_OUT = "priorscope-spelling-out"  # names a handler of encoding errors
_SYMBOLS = {
    "−": "-",
    "–": "-",
    "—": "--",
    "…": "...",
    "’": "'",
    "′": "'",
    "±": "+/-",
    "×": "x",
    "·": "*",
    "≤": "<=",
    "≥": ">=",
    "→": "->",
    "∞": "inf",
    "√": "sqrt",
    "²": "^2",
    "½": "1/2",
    "ᵀ": "'",
    "§": "section ",
}


def _spelled(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    name = unicodedata.name(character, "")
    if name.startswith("GREEK") and name.split()[-2] == "LETTER":
        letter = name.split()[-1].replace("LAMDA", "LAMBDA")
        return letter.capitalize() if character.isupper() else letter.lower()
    return character.encode("ascii", "backslashreplace").decode()


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_spelled, error.object[error.start : error.end])), error.end


codecs.register_error(SPELLING_OUT, _spell_out)


def encodable(text: str, encoding: str) -> str:
    return text.encode(encoding, SPELLING_OUT).decode(encoding)
