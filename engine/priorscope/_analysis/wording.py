"""Numbers in sentences."""

import math

from priorscope._analysis.bands import Band


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}".replace("-", "−")


def interval(middle: float, lower: float, upper: float) -> str:
    """All three to the same place, which gives the interval's width two figures."""
    width = upper - lower
    places = 1 - math.floor(math.log10(width)) if 1e-9 < width < 1e9 else None

    def spelled(value: float) -> str:
        if places is None:
            return figure(value)
        return f"{round(value, places) + 0.0:,.{max(places, 0)}f}".replace("-", "−")

    return f"{spelled(middle)} ({spelled(lower)} to {spelled(upper)})"


def with_interval(summary: Band, row: int, output: int) -> str:
    return interval(*(float(each[row, output]) for each in vars(summary).values()))


def chance(probability: float) -> str:
    return (
        "over 99%"
        if probability > 0.99
        else "under 1%"
        if probability < 0.01
        else f"{probability:.0%}"
    )
