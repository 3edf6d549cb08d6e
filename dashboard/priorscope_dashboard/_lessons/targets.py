"""What a step's `look_at` may name: a part of the view in sight, and then one of its runs."""

from dataclasses import replace

from priorscope._data import Dataset
from priorscope._errors import quoted, unknown
from priorscope._plots import VIEWS, Fit, PlotContext
from priorscope._settings import MAXIMUM_LIKELIHOOD, model_grid
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.view_settings import PREDICT

_OF_A_STUDY = ("findings", "details")
_OF_A_COMPARISON = ("utility", "calibration", "residuals", "pareto-k")


def _parts_of_runs(settings: PageSettings, data: Dataset) -> list[str]:
    view = VIEWS[settings.view.tab]
    context = PlotContext(data, settings.view)
    names = [part.name for part in replace(view, in_words=None).make([], context)]
    if settings.view.tab == "prior" and settings.model.depth > 1:
        names.append("depth")
    names += ["cards", "guide", "side"]
    if view.in_words:
        names.append("words")
    if "edit" in view.settings:
        names += ["tables", "gaps"]
    return names


def part_names(settings: PageSettings, data: Dataset) -> list[str]:
    """Those that the view in sight can have, once its runs or jobs are done."""
    view = settings.view
    if view.tab in VIEWS:
        return _parts_of_runs(settings, data)
    swept = [f"{chart}-{view.varied}" for chart in ("sweep", "curves-by", "followed-by")]
    return {
        "compare": [*_OF_A_STUDY, *_OF_A_COMPARISON, "differences", "average"],
        "sweep": [*_OF_A_STUDY, *swept],
        "evidence": [*_OF_A_STUDY, swept[0], "average"],
        "paper": [*_OF_A_STUDY, view.study, *_OF_A_COMPARISON],
        "data": ["preview"],
        PREDICT: ["predictions"],
    }[view.tab]


def _run_names(settings: PageSettings) -> list[str]:
    """Whatever the data, since an upload's are not known yet."""
    residuals = [*settings.residuals, "normal"]
    transforms = [*settings.transforms, "none"]
    lists = settings.priors, residuals, transforms
    models = model_grid(settings.model, *lists, settings.widths_of, settings.methods)
    keys = [*(Fit.of(model).key for model in models), *(pin.key for pin in settings.pins)]
    return list(dict.fromkeys([*keys, MAXIMUM_LIKELIHOOD]))


def look_at_fault(look_at: str, settings: PageSettings, parts: list[str]) -> str | None:
    part, *runs = look_at.split(" ")
    if part not in parts:
        return str(unknown("chart", part, parts))
    if len(runs) > 1:
        return f"Give a chart and at most one prior, and not {quoted(look_at)}."
    if runs and runs[0] not in _run_names(settings):
        return str(unknown("run", runs[0], _run_names(settings)))
    return None
