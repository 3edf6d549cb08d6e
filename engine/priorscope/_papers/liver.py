"""Lee's Table 1: networks of three sizes on the liver data."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope._colours import INK
from priorscope._data import Dataset, load_dataset
from priorscope._papers.base import (
    Effort,
    Plan,
    method_colour,
    method_title,
    mistakes,
    with_troubles,
)
from priorscope._plots import Chart, Findings, Mark, Plot, Shape, Table
from priorscope._settings import MANY_CHAINS, MAXIMUM_LIKELIHOOD, DataSettings
from priorscope._studies import TEST, BatchResults, Job, Outcome

_METHODS = (MAXIMUM_LIKELIHOOD, "flat", "independence-jeffreys")
_TEST_ROWS, _SPLITS = 200, 10
# By units, then method: true group 1 fitted as 1 and 2, then true group 2 fitted as 1 and 2.
_PUBLISHED = {
    2: ((48, 42, 19, 91), (56, 34, 24, 86), (38, 52, 6, 104)),
    3: ((44, 46, 8, 102), (40, 50, 5, 105), (43, 47, 8, 102)),
    4: ((59, 31, 26, 84), (49, 41, 25, 85), (47, 43, 22, 88)),
}
# Its chains stay in separate modes, so only many independent ones can give an entry's error.
_CHAINS = {"independence-jeffreys": MANY_CHAINS}
_CELLS = list(itertools.product(_PUBLISHED, _METHODS))
_NOTES = (
    "145 random rows train, and the other 200 test, with a bound of 20. Lee's split is unknown. "
    "One split's error has a standard error of about 3 points, which is as large as the gaps "
    "within his table, so its best size need not be ours.",
    "The Monte Carlo error is how far an entry would move with another seed. Where chains "
    "disagree, it comes from resampling whole chains, each of which is an independent run.",
    "Our maximum likelihood is the best of 24 starts, each run to a tight tolerance. That "
    "finds higher optima than one start stopped early, and they overfit more. Lee does not say "
    "how he searched. The class is a train/test selector, and no diagnosis.",
)


def split(data: Dataset, number: int) -> Dataset:
    order = np.random.default_rng([145, number]).permutation(len(data.train))
    return data.holding_out(order < _TEST_ROWS)


def _published(units: int, method: str) -> tuple[int, ...]:
    return _PUBLISHED[units][_METHODS.index(method)]


def _published_error(units: int, method: str) -> float:
    return 100 * sum(_published(units, method)[1:3]) / _TEST_ROWS


def entry_job(effort: Effort, data: Dataset, method: str, units: int) -> Job:
    job = effort.job(data, method, units, scored=(TEST,))
    chains = _CHAINS.get(method, job.sampler.chains)
    return replace(job, sampler=replace(job.sampler, chains=chains))


def _monte_carlo_error(fits: list[tuple[Dataset, Outcome]]) -> float:
    """Of the mean test error, in percentage points."""
    variances = []
    for data, fit in fits:
        is_wrong = fit.scores[TEST].values[data.likelihood.utilities.index("error-rate")]
        variances.append(np.var(100 * is_wrong[1:].mean(axis=1)))
    return float(np.sqrt(np.sum(variances)) / len(fits))


def plan(effort: Effort, averaged: bool) -> Plan:
    data = load_dataset(DataSettings("liver"))
    count = (effort.repeats or _SPLITS) if averaged else 1
    splits = [split(data, number + 1) for number in range(count)]
    jobs = [entry_job(effort, part, method, units) for part in splits for units, method in _CELLS]
    name = "table-1-averaged" if averaged else "table-1"
    title = "Table 1: liver data, " + (f"averaged over {count} splits" if averaged else "one split")

    def report(results: BatchResults) -> Findings:
        rows, errors = [], {}
        for place, (units, method) in enumerate(_CELLS):
            fits = [(job.data, fit) for job in jobs[place :: len(_CELLS)] if (fit := results[job])]
            if not fits:
                continue
            own = errors[units, method] = [
                100 * mistakes(fit, each, TEST) / _TEST_ROWS for each, fit in fits
            ]
            row = {"Units": units, "Method": method_title(method), "Error, %": float(np.mean(own))}
            is_sampled = method != MAXIMUM_LIKELIHOOD
            row |= {"Monte Carlo error": _monte_carlo_error(fits) if is_sampled else None}
            row |= {"Lee's, %": _published_error(units, method)}
            row |= _spread(own) if averaged else _confusion(*fits[0], _published(units, method))
            converged = sum(fit.converged for _, fit in fits) if averaged else fits[0][1].converged
            rows.append(row | {"Converged": converged if is_sampled else None})
        table = Table(f"{name}-summary", "Mistakes on the 200 test rows", pd.DataFrame(rows))
        chart = Chart(name, title, [_plot(method, errors) for method in _METHODS], 3)
        return with_troubles(Findings(title, "", _NOTES, [table], [chart]), jobs, results)

    return Plan(jobs, report)


def _spread(errors: list[float]) -> dict[str, object]:
    deviation = float(np.std(errors, ddof=1)) if len(errors) > 1 else None
    return {"Splits": len(errors), "s.d.": deviation, "Lowest": min(errors), "Highest": max(errors)}


def _confusion(data: Dataset, fit: Outcome, published: tuple[int, ...]) -> dict[str, object]:
    counts = data.test.outputs.T @ np.eye(2)[fit.scores[TEST].means.argmax(axis=1)]
    spelled = "{:.0f}, {:.0f}; {:.0f}, {:.0f}".format
    return {
        "Group 1 fitted as 1, 2; group 2": spelled(*counts.ravel()),
        "Lee's": spelled(*published),
    }


def _plot(method: str, errors: dict[tuple[int, str], list[float]]) -> Plot:
    own = {units: values for (units, name), values in errors.items() if name == method}
    sizes, colour, label = list(_PUBLISHED), method_colour(method), method_title(method)
    x = [units for units, values in own.items() for _ in values]
    y = [*itertools.chain(*own.values())]
    marks = [
        Mark(Shape.SPECKS, "Each split", colour, keyed=False, x=x, y=y),
        Mark(Shape.LINE, label, colour, x=list(own), y=[np.mean(each) for each in own.values()]),
        Mark(Shape.RINGS, "Lee", INK, x=sizes, y=[_published_error(k, method) for k in sizes]),
    ]
    ticks = {float(units): str(units) for units in sizes}
    return Plot(label, "Hidden units", "Test error, %", marks, (1.6, 4.4), (20, 50), ticks)
