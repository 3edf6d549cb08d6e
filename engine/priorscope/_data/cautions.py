"""Notes on values that are valid numbers, and yet probably not what their owner takes them for."""

import re

import numpy as np
import pandas as pd

from priorscope._data.scales import stray_values, wild_values
from priorscope._errors import quoted, so_many

_USUAL_CODE = re.compile(r"-?(9+(\.9+)?|9+[678]|88+|77+)|-1")
_FEWEST_OTHERS = 2  # distinct values, against which a code stands out
_FAR = 3.0  # ranges of the other values
_INFLATION = 4.0  # of the standard deviation, by wild values


def suspected_codes(column: "pd.Series[float]") -> "pd.Series[int]":
    """How often each repeated value occurs that lies well apart from all the others."""
    counts = column.value_counts().sort_index()
    values = counts.index.to_numpy()
    if len(values) <= _FEWEST_OTHERS:
        return counts.iloc[:0]
    is_usual = np.zeros(len(values), dtype=bool)
    for ends in slice(None, 3), slice(-3, None):
        is_usual[ends] = [bool(_USUAL_CODE.fullmatch(f"{value:.10g}")) for value in values[ends]]
    suspects = np.zeros(len(values), dtype=bool)
    if len(others := values[~is_usual]) >= _FEWEST_OTHERS:
        beyond = np.maximum(others[0] - values, values - others[-1])
        is_apart = beyond > max(np.ptp(others) / 4, 2 * np.diff(others).max())
        has_wrong_sign = (values < 0) & (others[0] > 0) & (beyond > np.diff(others).max())
        suspects = is_usual & (is_apart | has_wrong_sign)
    if len(values) > 3 * _FEWEST_OTHERS:  # any value, if it is far enough out
        suspects[0] |= values[1] - values[0] > _FAR * np.ptp(values[1:])
        suspects[-1] |= values[-1] - values[-2] > _FAR * np.ptp(values[:-1])
    return counts[suspects & (counts > 1)]


def _code_note(column: "pd.Series[float]") -> str | None:
    counts = suspected_codes(column)
    if counts.empty:
        return None
    codes = [f"{value:.10g}" for value in counts.index]
    return (
        f"In {quoted(column.name)}, {so_many(counts.sum(), 'row')} "
        f"{'holds' if counts.sum() == 1 else 'hold'} {' or '.join(codes)}, far from all other "
        "values. If that means missing, list it as a missing-value code "
        f"(--missing={','.join(codes)})."
    )


def _wild_note(column: "pd.Series[float]", remedy: str) -> str | None:
    """Name the wildest row, if a few make the standard deviation much larger."""
    values = np.asarray(column, dtype=np.float64)
    is_wild = wild_values(values)
    if not is_wild.any():
        return None
    is_inflated = values.std() > _INFLATION * values[~is_wild].std()
    if not (is_inflated or stray_values(values).any()):
        return None
    wildest = int(np.abs(values - np.median(values)).argmax())
    rows = "1 row lies" if is_wild.sum() == 1 else f"{is_wild.sum():,} rows lie"
    return (
        f"{rows} far from the rest of {quoted(column.name)}: {column.index.name or 'row'} "
        f"{column.index[wildest]} has {values[wildest]:.6g}. The sd is {values.std():.3g}, "
        f"and would otherwise be {values[~is_wild].std():.3g}. Check the value. It does not sway "
        f"the default model, but under another prior {remedy}."
    )


def input_cautions(column: "pd.Series[float]") -> list[str]:
    note = _code_note(column) or _wild_note(column, "consider the input's logarithm")
    if note and stray_values(np.asarray(column, dtype=np.float64)).any():
        note += " Effects, importance and contrasts leave out such rows."
    return [note] if note else []


def target_cautions(column: "pd.Series[float]", is_scaled_by_sd: bool) -> list[str]:
    remedy = "use Student-t residuals, and scale the target robustly (--target-scale robust)"
    note = _code_note(column) or (is_scaled_by_sd and _wild_note(column, remedy))
    return [note] if note else []
