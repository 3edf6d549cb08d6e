"""Notes on values that are valid numbers, and yet probably not what their owner takes them for."""

import re

import numpy as np
import pandas as pd

from priorscope._errors import quoted

_USUAL_CODE = re.compile(r"-?(9+(\.9+)?|9+[678]|88+|77+)|-1")
_FEWEST_OTHERS = 2  # distinct values, against which a code stands out
_FAR = 3.0  # ranges of the other values
_FEW_ROWS, _INFLATION = 0.03, 4.0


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
        f"In {quoted(column.name)}, {counts.sum():,} rows hold {' or '.join(codes)}, far from all "
        f"other values. If that means missing, list it as a missing-value code "
        f"(--missing={','.join(codes)})."
    )


def _scale_note(column: "pd.Series[float]", remedy: str) -> str | None:
    """If a few rows make the sd many times larger, standardising squeezes all the others."""
    values, most = column.to_numpy(), max(1, int(_FEW_ROWS * len(column)))
    if len(values) < 8:
        return None
    order = np.argsort(np.abs(values - np.median(values)))
    bulk = values[order[:-most]]
    if not 0 < _INFLATION * bulk.std() < values.std():
        return None
    far = order[np.abs(values[order] - bulk.mean()) > 2 * _INFLATION * bulk.std()][-most:]
    rows = "One row sets" if len(far) == 1 else f"{len(far):,} rows set"
    return (
        f"{rows} the scale of {quoted(column.name)}: {column.index.name or 'row'} "
        f"{column.index[order[-1]]} has {values[order[-1]]:.6g}. The sd is {values.std():.3g}, "
        f"and would otherwise be {np.delete(values, far).std():.3g}. {remedy}"
    )


def input_cautions(column: "pd.Series[float]") -> list[str]:
    remedy = "If the value is real, consider the input's logarithm."
    note = _code_note(column) or _scale_note(column, remedy)
    return [note] if note else []


def target_cautions(column: "pd.Series[float]", is_scaled_by_sd: bool) -> list[str]:
    remedy = (
        "If the value is real, scale the target robustly (--target-scale robust) and use "
        "Student-t residuals."
    )
    note = _code_note(column) or (is_scaled_by_sd and _scale_note(column, remedy))
    return [note] if note else []
