"""Numbers and names in sentences."""

import math
from collections.abc import Sequence

from priorscope._analysis.bands import Band


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}".replace("-", "−")


def _rounded(values: tuple[float, ...], uncertainty: float) -> list[str]:
    """To the place of the uncertainty's second figure."""
    if not 1e-9 < uncertainty < 1e9:
        return [*map(figure, values)]
    places = 1 - math.floor(math.log10(uncertainty))
    return [
        # An end that only rounds to zero keeps its sign, which is what a reader looks for.
        f"{round(each, places):,.{max(places, 0)}f}".replace("-", "−")
        if round(each, places)
        else figure(float(f"{each:.1g}"))
        for each in values
    ]


def interval(middle: float, lower: float, upper: float) -> str:
    return "{} ({} to {})".format(*_rounded((middle, lower, upper), upper - lower))


def with_error(value: float, error: float) -> str:
    return " ± ".join(_rounded((value, error), error))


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


def hedged(sentence: str, doubts: Sequence[str]) -> str:
    """A finding with the first doubt about its run inside it, so that no quotation loses that.

    A doubt reads as in "Not reliable (time ran out)", and may lack the reason.
    """
    if not doubts:
        return sentence
    verdict, _, reason = doubts[0].removesuffix(")").partition(" (")
    doubt = f"{verdict.lower()}: {reason}" if reason else verdict.lower()
    return f"{sentence.removesuffix('.')} ({doubt})."
