"""Turn a table of text cells into columns of numbers and columns of labels."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from priorscope._cancelling import stop_if_cancelled
from priorscope._errors import PriorscopeError, listing, quoted, unknown
from priorscope._settings import DECIMALS, FileSettings
from priorscope._tables.names import near_twins, tidy
from priorscope._tables.numbers import (
    MARKS,
    MISSING,
    MISSING_NUMBER,
    MissingCodes,
    StoredNumber,
    number_in,
    plain_numbers,
    unit_of,
)
from priorscope._tables.reading import Conventions, NumberStyle

_Values = dict[str, float]  # of each spelling
_Candidates = dict[str, _Values]  # under each decimal mark that makes every cell a number


@dataclass(frozen=True)
class Context:
    """What is known of a table besides its cells."""

    separator: str | None = None
    training: Conventions | None = None  # if these are new rows for a fitted model
    used: Collection[str] | None = None  # the only columns that matter


def typed_table(
    cells: pd.DataFrame,
    settings: FileSettings,
    context: Context,
    codes: MissingCodes,
    notes: list[str],
) -> tuple[pd.DataFrame, dict[str, NumberStyle]]:
    """A column becomes floats if all its cells are numbers or gaps, and otherwise stays text."""
    verbatim = settings.categorical or ()
    for asked in verbatim:
        if asked not in cells.columns:
            raise unknown("column", asked, cells.columns)
    texts = {name: _without_codes(cells[name], codes) for name in cells.columns}
    asked_mark = DECIMALS.get(settings.decimal or "")
    # A mark that was set for the training table binds new rows only where they are unclear.
    marks = [asked_mark] if asked_mark and context.training is None else MARKS
    found = {name: {} if name in verbatim else _candidates(texts[name], marks) for name in texts}
    shown = {next(iter(each)) for each in found.values() if len(each) == 1}
    files_mark = next(iter(shown)) if len(shown) == 1 else None
    if files_mark == "," and not settings.decimal:
        notes.append("Commas are read as decimal marks.")
    columns: dict[str, pd.Series[float] | pd.Series[str]] = {}
    styles = {}
    for name in texts if context.used is None else context.used:
        column, candidates = texts[name], found[name]
        if not candidates:
            columns[name] = _labels(column, name in verbatim, notes)
            continue
        mark = _decimal_mark(column, candidates, asked_mark or files_mark, context, notes)
        values = candidates[mark] if mark else next(iter(candidates.values()))
        columns[name] = without_coded_numbers(column.map(values).astype(float), codes)
        styles[name] = _style(values, mark)
        if styles[name].unit:
            notes.append(
                f"In {quoted(name)}, the sign {styles[name].unit} is dropped and the number kept."
            )
    return pd.DataFrame(columns, index=cells.index), styles


def _style(values: _Values, mark: str | None) -> NumberStyle:
    written = [cell for cell in values if type(cell) is not StoredNumber]
    if not written:
        return NumberStyle(None, "")
    thousands = "." if mark == "," else ","
    return NumberStyle(mark, unit_of(written[0]), thousands in "".join(written))


def _without_codes(column: "pd.Series[str]", codes: MissingCodes) -> "pd.Series[str]":
    return column.mask(column.isin(codes.spellings_among(column.unique())), "") if codes else column


def without_coded_numbers(column: "pd.Series[float]", codes: MissingCodes) -> "pd.Series[float]":
    return column.mask(column.isin(codes.values_among(set(column)))) if codes else column


def note_unseen_codes(codes: MissingCodes, notes: list[str]) -> None:
    if codes.unseen:
        notes.append(f"No cell holds the missing-value code {listing(codes.unseen)}.")


def _values(spellings: list[str], decimal: str) -> _Values | None:
    values = {}
    for cell in spellings:
        if (value := number_in(cell, decimal)) is None:
            return None
        values[cell] = value
    return values


def _candidates(column: "pd.Series[str]", marks: Collection[str]) -> _Candidates:
    stop_if_cancelled()
    distinct = column.unique()
    spellings = [cell for cell in distinct if cell.lower() not in MISSING_NUMBER]
    if not spellings and any(cell.lower() not in MISSING for cell in distinct):
        return {}  # with no number beside it, None is a label
    plain = plain_numbers(spellings)
    if plain is None and len(set(map(unit_of, spellings))) > 1:  # 5% beside 0.05, or $ beside €
        return {}
    has_points = any("." in cell for cell in spellings)
    tried = {
        mark: plain if plain and (mark == "." or not has_points) else _values(spellings, mark)
        for mark in marks
    }
    return {mark: values for mark, values in tried.items() if values is not None}


def _decimal_mark(
    column: "pd.Series[str]",
    candidates: _Candidates,
    files_mark: str | None,
    context: Context,
    notes: list[str],
) -> str | None:
    """Choose between 1,234 as a thousand and as a fraction. None if the choice changes nothing."""
    if len(candidates) == 1:
        return next(iter(candidates))
    by_point, by_comma = candidates["."], candidates[","]
    unclear = [cell for cell in by_point if by_point[cell] != by_comma[cell]]
    if not unclear:
        return files_mark
    name, cell, training = str(column.name), unclear[0], context.training
    style = (training.numbers.get(name) if training else None) or NumberStyle(None, "")
    trained = style.decimal
    if files_mark:
        if trained and trained != files_mark:
            notes.append(
                f"In {quoted(name)}, {quoted(cell)} is read as {candidates[files_mark][cell]:g}, "
                "since the other columns use another decimal mark than the training table."
            )
        return files_mark
    is_saved_alike = training is not None and context.separator in (None, training.separator)
    if trained and is_saved_alike and (trained in cell or style.is_grouped):
        notes.append(
            f"In {quoted(name)}, {quoted(cell)} is read as {candidates[trained][cell]:g}, as in "
            "the training table."
        )
        return trained
    if trained != "," and not any("," in each for each in unclear):
        if context.separator == "comma":
            return "."
        written = sum(not isinstance(each, StoredNumber) for each in by_point)
        # Fixed decimals would be written for every value, so 950 beside 1.200 suggests thousands.
        if context.separator != "semicolon" and len(unclear) == written:
            notes.append(
                f"In {quoted(name)}, the point in {quoted(cell)} is read as decimal. If it marks "
                "thousands, set the decimal mark to comma."
            )
            return "."
    remedy = "Set the decimal mark to point or comma."
    if training:
        remedy = "Write it without a thousands mark, or with a fourth decimal."
    raise PriorscopeError(
        f"In column {quoted(name)}, {column.index.name} {column.index[column == cell][0]}, "
        f"{quoted(cell)} could mean {by_point[cell]:g} or {by_comma[cell]:g}. {remedy}"
    )


def _labels(column: "pd.Series[str]", verbatim: bool, notes: list[str]) -> "pd.Series[str]":
    distinct = column.unique()
    gaps = {cell for cell in distinct if cell.lower() in ({""} if verbatim else MISSING)}
    if spelled := sorted(gaps - {""}):
        notes.append(
            f"In {quoted(column.name)}, {listing(spelled)} is read as missing. If it is a label, "
            "mark the column as categories."
        )
    labels = {cell: tidy(cell) for cell in distinct if cell not in gaps}
    if twins := near_twins(labels.values()):
        notes.append(
            f"In {quoted(column.name)}, {quoted(twins[0])} and {quoted(twins[1])} count as "
            "different. If they are the same, spell them alike."
        )
    return column.map(labels).astype(object)
