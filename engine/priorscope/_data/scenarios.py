"""A scenario gives some inputs a value, and leaves the others as each row has them."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from priorscope._arrays import Flags, Floats
from priorscope._data.dataset import Dataset
from priorscope._data.new_rows import read_new_rows
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._settings import comma_separated

_VERSUS = re.compile(r'\s+vs\.?\s+(?=(?:[^"]*"[^"]*")*[^"]*$)')  # outside quotes


@dataclass(frozen=True, eq=False)
class Scenario:
    point: Floats  # (r,)
    is_given: Flags  # (r,)
    label: str
    notes: tuple[str, ...] = ()

    def applied(self, inputs: Floats) -> Floats:
        return np.where(self.is_given, self.point, inputs)


def read_scenarios(data: Dataset, table: pd.DataFrame) -> list[Scenario]:
    """One for each row. They are read as rows to predict for are."""
    coding, table = data.coding, table.rename(columns=str).reset_index(drop=True)
    missing = [name for name in coding.sources if name not in table]
    # Among a few inputs, a misspelt one would be left as it is without a word.
    for name in table if missing else ():
        if name not in coding.sources:
            raise unknown("input", name, coding.sources)
    if table.empty:
        raise PriorscopeError("A scenario needs a value for at least one input.")
    filler = coding.restore(data.train.inputs[:1]).iloc[0]
    switches = [name for name in table.select_dtypes(bool) if name not in coding.labelled]
    whole = table.astype(dict.fromkeys(switches, float)).assign(
        **{name: filler[name] for name in missing}
    )
    try:
        rows = read_new_rows(data, whole)
    except PriorscopeError as error:  # whose remedy is meant for a file
        cause = str(error).partition(" Correct it")[0]
        raise PriorscopeError(f"The scenario cannot be read. {cause}") from None
    given = [name for name in coding.sources if name not in missing]
    is_given = np.isin(
        np.arange(len(coding.names)), [*(at for name in given for at in coding.places(name))]
    )
    labels = [", ".join(coding.describe(name, point) for name in given) for point in rows.inputs]
    return [
        Scenario(point, is_given, label, rows.notes)
        for point, label in zip(rows.inputs, labels, strict=True)
    ]


def scenarios_in(data: Dataset, text: str) -> list[Scenario]:
    """From "age=28, water=180", or two such with "vs" between them."""
    scenarios = []
    for part in _VERSUS.split(text, maxsplit=1):
        values: dict[str, list[str]] = {}
        for pair in comma_separated(part):
            name, equals, value = (each.strip() for each in pair.partition("="))
            if not equals or name in values:
                raise PriorscopeError(
                    f"{quoted(pair)} cannot be read. Give each input once, as in a=1.5, b=2, and "
                    'put "vs" between two scenarios.'
                )
            values[name] = [value]
        scenarios += read_scenarios(data, pd.DataFrame(values))
    return scenarios
