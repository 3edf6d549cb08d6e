"""Lee's Figure 3: four methods on many samples from Equation 8."""

import numpy as np
import pandas as pd

from priorscope._analysis import Curve
from priorscope._arrays import Floats
from priorscope._colours import GREY, INK
from priorscope._data import equation_8_truth, load_dataset
from priorscope._papers.base import Effort, Plan, method_colour, method_title, with_troubles
from priorscope._plots import Chart, Findings, Mark, Plot, Shape, Table
from priorscope._settings import MAXIMUM_LIKELIHOOD, DataSettings
from priorscope._studies import BatchResults, Outcome

_METHODS = (MAXIMUM_LIKELIHOOD, "flat", "jeffreys", "independence-jeffreys")
_SAMPLES, _UNITS = 50, 3
_X = np.linspace(0, 1, 101)
_TITLE = "Figure 3: recovering a known curve"
_NOTES = (
    "Each grey curve is fitted, with three units and a bound of 20, to its own sample of 500 rows. "
    "Lee gives no numbers for this figure, and finds that all four methods do reasonably.",
    "Equation 8 is read as the logit, since it leaves the range 0 to 1. Lee repeated runs that "
    "had plainly not converged, and we do not.",
)


def plan(effort: Effort) -> Plan:
    count, line = effort.repeats or _SAMPLES, _X[:, None]
    samples = [
        load_dataset(DataSettings("equation-8", replicate=each + 1)) for each in range(count)
    ]
    jobs = [effort.job(data, method, _UNITS, line=line) for data in samples for method in _METHODS]
    truth = equation_8_truth(line)[:, 1]

    def report(results: BatchResults) -> Findings:
        plots, rows = [], []
        for place, method in enumerate(_METHODS):
            fits = [fit for job in jobs[place :: len(_METHODS)] if (fit := results[job])]
            curves = [fit.curve for fit in fits if fit.curve]
            plots.append(_plot(method, curves, truth))
            rows += [_summary(method, fits, curves, truth)] if fits else []
        table = Table(
            "figure-3-summary", "Error in P(y = 1), over x from 0 to 1", pd.DataFrame(rows)
        )
        chart = Chart("figure-3", _TITLE, plots, 2)
        return with_troubles(Findings(_TITLE, "", _NOTES, [table], [chart]), jobs, results)

    return Plan(jobs, report)


def _plot(method: str, curves: list[Curve], truth: Floats) -> Plot:
    means = [curve.mean[:, 1] for curve in curves]
    marks = [
        Mark(Shape.FAINT, f"Sample {place + 1}", GREY, keyed=False, x=_X, y=mean)
        for place, mean in enumerate(means)
    ]
    marks.append(Mark(Shape.LINE, "True curve", INK, x=_X, y=truth))
    if means:
        colour = INK if method == MAXIMUM_LIKELIHOOD else method_colour(method)
        average = np.mean(means, axis=0)
        marks.append(
            Mark(Shape.DASHED, f"Average: {method_title(method)}", colour, x=_X, y=average)
        )
    return Plot(method_title(method), "x", "P(y = 1)", marks, (0, 1), (-0.02, 1.02))


def _summary(
    method: str, fits: list[Outcome], curves: list[Curve], truth: Floats
) -> dict[str, object]:
    errors = np.array([curve.mean[:, 1] for curve in curves]) - truth
    covered = [
        np.mean((each.lower[:, 1] <= truth) & (truth <= each.upper[:, 1])) for each in curves
    ]
    has_band = method != MAXIMUM_LIKELIHOOD
    return {
        "Method": method_title(method),
        "Samples": len(fits),
        "RMS error of one fit": float(np.sqrt(np.mean(errors**2))),
        "RMS error of the average": float(np.sqrt(np.mean(errors.mean(axis=0) ** 2))),
        "95% band covers, %": 100 * float(np.mean(covered)) if has_band else None,
        "its s.e.": 100 * float(np.std(covered) / np.sqrt(max(len(fits) - 1, 1)))
        if has_band
        else None,
        "Converged": sum(fit.converged for fit in fits) if has_band else None,
    }
