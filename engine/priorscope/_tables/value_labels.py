"""What Stata and SPSS say of a column's codes: their labels, and whether they are mere names."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from priorscope._errors import listing, quoted
from priorscope._settings import FileSettings
from priorscope._tables.limits import MOST_LEVELS
from priorscope._tables.names import tidy
from priorscope._tables.numbers import number_in

_MOST_NAMED = 3


@dataclass(frozen=True)
class Codebook:
    """What a file declares about its columns."""

    labels: Mapping[str, Mapping[Any, str]]  # for each column, the label of each code
    nominal: Collection[str] = ()  # the columns whose numbers are only names


def decoded(
    frame: pd.DataFrame, codebook: Codebook, settings: FileSettings, notes: list[str]
) -> pd.DataFrame:
    """A column that is nominal, or whose every value has a label, becomes ordered categories.

    Their order is that of their codes. Any other column keeps its numbers.
    """
    unlabelled = []
    for name in dict.fromkeys([*codebook.labels, *codebook.nominal]):
        column = frame[name]
        labels = codebook.labels.get(name, {})
        codes = sorted(column.dropna().unique())
        if not settings.has_first_rules:
            labels = {code: tidy(label) for code, label in labels.items() if tidy(label)}
            codes = [code for code in codes if code != ""]  # a gap in a column of text
        gaps = _listed_as_missing(codes, labels, settings)
        codes = [code for code in codes if code not in gaps]
        labelled = {code: labels[code] for code in codes if code in labels}
        may_be_labels = bool(codes) and name not in (settings.numeric or ())
        is_labelled = len(labelled) == len(codes)
        is_asked_for = name in (settings.categorical or ())
        is_nominal = name in codebook.nominal and (
            is_asked_for or _can_be_names(codes, column.count())
        )
        if may_be_labels and (is_labelled or is_nominal):
            levels = labelled if settings.has_first_rules else _level_names(codes, labels)
            cells = column.astype(object).map(levels | gaps)
            order = list(dict.fromkeys([*levels.values(), *gaps.values()]))
            frame[name] = pd.Categorical(cells, pd.Index(order, dtype=object), ordered=True)
            if not (is_labelled or is_asked_for):
                unlabelled.append(name)
            continue
        if gaps:
            frame[name] = pd.Series([gaps.get(code, code) for code in column], frame.index, object)
        if labelled and not isinstance(codes[0], str):
            notes.append(_describe_codes(name, labelled, is_labelled))
        elif may_be_labels and name in codebook.nominal:
            notes.append(
                f"The file declares {quoted(name)} nominal, but it is read as numbers, since it "
                "has fractions or too many values. If they are labels, mark it as categories."
            )
    if unlabelled:
        notes.append(
            f"Read as labels, since the file declares them nominal: {listing(unlabelled)}. If one "
            "holds amounts, mark it as numbers (--numeric)."
        )
    return frame


def _listed_as_missing(
    codes: list[Any], labels: Mapping[Any, str], settings: FileSettings
) -> dict[Any, Any]:
    """The codes that the user calls missing, each as the user wrote it, to be found later."""
    listed = settings.missing or ()
    listed_numbers = {number_in(text, ".") for text in listed}
    by_code = {code: code for code in codes if code in listed_numbers}
    by_label = {code: labels[code] for code in codes if labels.get(code) in listed}
    return by_code | by_label


def _can_be_names(codes: list[Any], rows: int) -> bool:
    """Many files call every column nominal, also one that plainly holds measurements."""
    are_whole = all(float(code).is_integer() for code in codes)
    return are_whole and len(codes) <= min(MOST_LEVELS, max(10, rows / 2))


def _spelled(code: Any) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"


def _level_names(codes: list[Any], labels: Mapping[Any, str]) -> dict[Any, str]:
    """A different name for each code. A label that several codes share is followed by the code."""
    names = {code: _spelled(code) for code in codes} | dict(labels)
    uses = Counter(names.values())
    return {
        code: names[code] if uses[names[code]] == 1 else f"{names[code]} ({_spelled(code)})"
        for code in codes
    }


def _describe_codes(name: str, labelled: Mapping[Any, str], are_all: bool) -> str:
    """A note on a column that is read as numbers, although these of its codes have labels."""
    pairs = [f"{code:g} is {quoted(label)}" for code, label in labelled.items()]
    reason = "and not as its labels" if are_all else "since only some have a label"
    return (
        f"{quoted(name)} is read as numbers, {reason}: {', '.join(pairs[:_MOST_NAMED])}. If one "
        "means missing, list it as a missing-value code (--missing)."
    )
