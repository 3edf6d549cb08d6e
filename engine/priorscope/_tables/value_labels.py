"""The labels that Stata and SPSS give to a column's numeric codes."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from priorscope._errors import quoted
from priorscope._settings import FileSettings
from priorscope._tables.numbers import number_in

_MOST_NAMED = 3


def with_value_labels(
    frame: pd.DataFrame,
    labels: Mapping[str, Mapping[Any, str]],
    settings: FileSettings,
    notes: list[str],
) -> pd.DataFrame:
    """A column whose every value has a label holds categories. Any other keeps its numbers."""
    listed = settings.missing or ()
    coded = {number_in(code, ".") for code in listed}
    for name, own in labels.items():
        values = sorted(frame[name].dropna().unique())
        # What the user lists as missing stays as they wrote it, to be found later.
        gaps = {value: value for value in values if value in coded}
        gaps |= {value: own[value] for value in values if own.get(value) in listed}
        labelled = {value: own[value] for value in values if value in own and value not in gaps}
        if labelled and len(labelled) + len(gaps) == len(values):
            frame[name] = frame[name].astype(object).map(labelled | gaps).astype("category")
            continue
        if gaps:
            frame[name] = pd.Series(
                [gaps.get(each, each) for each in frame[name]], frame.index, object
            )
        if labelled and not isinstance(values[0], str):
            pairs = [f"{value:g} is {quoted(text)}" for value, text in labelled.items()]
            notes.append(
                f"{quoted(name)} is read as numbers, since only some have a label: "
                f"{', '.join(pairs[:_MOST_NAMED])}. If one means missing, list it as a "
                "missing-value code (--missing)."
            )
    return frame
