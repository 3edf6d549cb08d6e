"""Lee's Figure 4, and his result with all four inputs."""

import numpy as np
import pandas as pd

from priorscope._analysis import Axis
from priorscope._colours import GREY, INK, model_colour
from priorscope._data import Dataset, load_dataset
from priorscope._papers.base import Effort, Plan, mistakes, with_troubles
from priorscope._plots import Chart, Findings, Mark, Plot, Shape, Table
from priorscope._settings import MAXIMUM_LIKELIHOOD, DataSettings
from priorscope._studies import TRAINING, BatchResults, Job, Outcome

FIGURE_4_BOUND = 100
_USUAL_BOUND = 20
_LONE_VIRGINICA = 4.9
_DISPUTED_LENGTH = 6.3
_FIGURE_4 = "Figure 4: iris species from sepal length"
_FIGURE_4_NOTES = (
    f"The bound is {FIGURE_4_BOUND}. Lee's bump in P(virginica) near 4.9, under the Jeffreys "
    "prior, depends on the bound: it takes a steep unit, and at 20 it is all but gone (dashed). "
    "Lee does not state his bound, and says that it makes no difference.",
    "Our maximum-likelihood search finds a higher likelihood than R's nnet, which Lee used and "
    "which reaches −88.26. The extra comes from a narrow spike near 5.0.",
    "At a length of 6.3, P(virginica) is only a little over a half, so the class there "
    "turns on small things: the bound, the region and Monte Carlo error. Its nine flowers account "
    "for the gap between 25% and Lee's 27%.",
)
_FOUR_INPUTS = "Iris species from all four inputs"


def _bound(job: Job) -> float | None:
    return None if job.is_point_estimate else job.model.bound


def _title(job: Job) -> str:
    return job.name if job.is_point_estimate else f"{job.name}, B = {job.model.bound:g}"


def figure_4(effort: Effort) -> Plan:
    data = load_dataset(DataSettings("iris", inputs=("sepal_length",)))
    axis = Axis.along(data)
    cases = [(MAXIMUM_LIKELIHOOD, _USUAL_BOUND, 25), ("flat", FIGURE_4_BOUND, 27)]
    cases += [("jeffreys", FIGURE_4_BOUND, 27), ("jeffreys", _USUAL_BOUND, 27)]
    jobs = [
        effort.job(data, method, 2, bound, (TRAINING,), axis.rows) for method, bound, _ in cases
    ]

    def report(results: BatchResults) -> Findings:
        rows = [
            _figure_4_row(job, fit, lee)
            for job, (_, _, lee) in zip(jobs, cases, strict=True)
            if (fit := results[job])
        ]
        plots = [
            _figure_4_plot(data, axis, output, job, results[job], results[jobs[-1]])
            for output in range(3)
            for job in jobs[:3]
        ]
        table = Table("figure-4-summary", "Two units, 150 training rows", pd.DataFrame(rows))
        chart = Chart("figure-4", _FIGURE_4, plots, 3, _FIGURE_4_NOTES[0], height=0.75)
        found = Findings(_FIGURE_4, "", _FIGURE_4_NOTES[1:], [table], [chart])
        return with_troubles(found, jobs, results)

    return Plan(jobs, report)


def _figure_4_row(job: Job, fit: Outcome, lee: int) -> dict[str, object]:
    data = job.data
    means = fit.scores[TRAINING].means
    lone, disputed = (
        means[np.abs(data.train.inputs[:, 0] - x).argmin()]
        for x in (_LONE_VIRGINICA, _DISPUTED_LENGTH)
    )
    wrong = mistakes(fit, data, TRAINING)
    return {
        "Method": job.name,
        "Bound": _bound(job),
        "Wrong": wrong,
        "Error, %": 100 * wrong / len(data.train),
        "Lee's, %": lee,
        "Class at 6.3": data.output_names[disputed.argmax()],
        "Lee's class": "virginica" if job.is_point_estimate else "versicolor",
        "P(virginica) at 6.3": float(disputed[2]),
        "at 4.9": float(lone[2]),
        "Log-likelihood": fit.figures.get("log-likelihood"),
    }


def _figure_4_plot(
    data: Dataset, axis: Axis, output: int, job: Job, fit: Outcome | None, tighter: Outcome | None
) -> Plot:
    x, shares, _ = data.likelihood.summarised(data.train.inputs[:, 0], data.train)
    marks = [Mark(Shape.SPECKS, "Observed proportion", GREY, x=x, y=shares[:, output])]
    colour = INK if job.is_point_estimate else model_colour(job.model)
    if curve := fit and fit.curve:
        lower = curve.lower[:, output]
        upper = curve.upper[:, output]
        if not job.is_point_estimate:
            marks.append(Mark(Shape.BAND, job.name, colour, x=axis.x, lower=lower, upper=upper))
        marks.append(Mark(Shape.LINE, job.name, colour, x=axis.x, y=curve.mean[:, output]))
    if job.model.prior == "jeffreys" and tighter and tighter.curve:
        label = f"{job.name}, B = {_USUAL_BOUND}"
        marks.append(Mark(Shape.DASHED, label, INK, x=axis.x, y=tighter.curve.mean[:, output]))
    return Plot(_title(job), axis.name, data.output_label(output), marks, y_range=(-0.04, 1.04))


def four_inputs(effort: Effort) -> Plan:
    data = load_dataset(DataSettings("iris"))
    cases = [
        (MAXIMUM_LIKELIHOOD, 30),
        ("flat", 30),
        ("jeffreys", 30),
        ("independence-jeffreys", 30),
    ]
    jobs = [
        effort.job(data, method, 2, bound, (TRAINING,)) for method, bound in [*cases, ("flat", 10)]
    ]
    note = (
        "Lee reports one mistake for each method. Row 84 is wrong under all of them. Rows 71 and "
        "134 lie on the border, and only a sharp boundary gets both right. A tight bound forbids "
        "that, and under the Jeffreys priors row 134 falls on the wrong side. "
        "Lee states neither his bound nor his "
        "scaling. These are training rows, so new flowers would fare worse."
    )

    def report(results: BatchResults) -> Findings:
        fits = [(job, fit) for job in jobs if (fit := results[job])]
        rows = [
            {"Method": job.name, "Bound": _bound(job), "Wrong": mistakes(fit, data, TRAINING)}
            | {"Lee": 1, "Converged": None if job.is_point_estimate else fit.converged}
            for job, fit in fits
        ]
        plots = [_true_class_plot(job, fit) for job, fit in fits]
        caption = "Rows 1 to 50 are setosa, then come versicolor and virginica."
        chart = Chart(
            "iris-four-inputs", "Probability of each flower's own species", plots, 3, caption
        )
        table = Table(
            "iris-four-inputs-summary", "Two units, 150 training rows", pd.DataFrame(rows)
        )
        return with_troubles(Findings(_FOUR_INPUTS, "", [note], [table], [chart]), jobs, results)

    return Plan(jobs, report)


def _true_class_plot(job: Job, fit: Outcome) -> Plot:
    rows = job.data.train
    own = (fit.scores[TRAINING].means * rows.outputs).sum(axis=1)
    colour = model_colour(job.model)
    title = _title(job)
    marks = [
        Mark(Shape.DASHED, "A half", GREY, keyed=False, x=[1, len(rows)], y=[0.5, 0.5]),
        Mark(Shape.SPECKS, title, colour, keyed=False, x=rows.numbers, y=own),
    ]
    return Plot(title, "Row", "Probability", marks, y_range=(-0.04, 1.04))
