"""A data set's columns in use as CSV, with code that reads them back exactly."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from priorscope._plots import as_csv, looks_like_formula
from priorscope._scripts.code import call, keywords, literal

_AS_TEXT = {"dtype": "str", "keep_default_na": False, "na_values": [""]}


def _escaped(text: str) -> str:
    """Text that already starts with an apostrophe gains one too, so that one can always go."""
    return f"'{text}" if text.startswith("'") or looks_like_formula(text) else text


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if table[name].dtype.kind != "f"]


def table_file(table: pd.DataFrame) -> bytes:
    """The table of floats and text as CSV, which a spreadsheet can open safely."""
    written = table.copy(deep=False)
    for name in _text_columns(table):
        written[name] = table[name].map(_escaped, na_action="ignore")
    return as_csv(written)


def reading_code(
    table: pd.DataFrame,
    dates: Collection[str],
    orders: Mapping[str, Sequence[str]],
    file: str,
    variable: str,
) -> str:
    """Statements that read what `table_file` wrote, and leave the table in the variable.

    All text but the columns named in `dates` becomes a category, so that labels which look like
    numbers stay labels. `orders` has the labels of each column that has a declared order.
    """
    # As text first, since only Python's own parser gives back every float exactly in any pandas.
    arguments = [literal(file), *keywords({"header": 0, "names": list(table.columns)} | _AS_TEXT)]
    statements = [f"{variable} = {call('pd.read_csv', arguments)}"]
    kinds = dict.fromkeys(table.columns, "float")
    for name in _text_columns(table):
        column = f"{variable}[{literal(name)}]"
        labels = table[name].dropna().unique().tolist()
        if any(_escaped(label) != label for label in labels):
            statements.append(f'{column} = {column}.str.removeprefix("\'")')
        kinds[name] = "object" if name in dates else "category"
        if name in orders and name not in dates:
            order = list(dict.fromkeys([*orders[name], *sorted(labels)]))
            ordered = call("pd.Categorical", [column, literal(order), "ordered=True"])
            statements.append(f"{column} = {ordered}")
    statements.append(f"{variable} = {call(f'{variable}.astype', [literal(kinds)])}")
    return "\n".join(statements)
