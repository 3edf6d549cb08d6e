"""The controls that choose what to look at. None of them restarts a run."""

from dataclasses import replace

from priorscope._analysis import Prediction
from priorscope._likelihoods import UTILITIES
from priorscope._papers import REPRODUCTIONS
from priorscope._plots import VIEWS, View, posteriors
from priorscope._settings import LAYOUTS, PRESETS, SWEPT
from priorscope._studies import swept_models
from priorscope_dashboard._controls.form import Control, Form, Option, input_stops
from priorscope_dashboard._html import render
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import QUESTIONS, STUDY_TABS, SWEEP_TABS, TABS

_IN_TOOLBAR = ("before", "draw", "x_input", "y_input", "output", "layout", "edit", "follow")


def navigation(state: PageState) -> str:
    options = [Option(name, title, QUESTIONS[name]) for name, title in TABS.items()]
    return render("navigation", view=state.latest.view, tabs=Form(state.latest)("tab", options))


def toolbar(state: PageState) -> str:
    view = state.latest.view
    context = state.context
    form = Form(state.latest)
    used = VIEWS[view.tab].settings if view.tab in VIEWS else ()
    inputs = state.data.input_names
    is_mapped = "layout" in used and context.layout == "map"
    controls = _study_controls(state, form) if view.tab in STUDY_TABS else []
    if "before" in used:
        stages = [Option("true", "Before the data"), Option("false", "After")]
        switch = form("before")
        controls.append(
            replace(switch, kind="buttons", options=stages, value=str(view.before).lower())
        )
    if "layout" in used:
        layouts = [Option(*pair) for pair in LAYOUTS.items() if pair[0] != "map" or len(inputs) > 1]
        controls.append(form("layout", layouts, value=context.layout, kind="buttons"))
    if "draw" in used:
        controls.append(form.whole_slider("draw", text=""))
    if len(inputs) > 1 and ("x_input" in used or view.tab in ("compare", *SWEEP_TABS)):
        controls.append(form("x_input", inputs, value=context.x_input))
    if is_mapped:
        others = [name for name in inputs if name != context.x_input]
        controls.append(form("y_input", others, value=context.y_input))
    if (is_mapped or "output" in used) and len(labels := context.output_labels) > 1:
        controls.append(form("output", labels, value=labels[context.output]))
    if "follow" in used or view.tab == "sweep":
        controls.append(form("follow", hint=_example_to_follow(state)))
    can_edit = "edit" in used and not is_mapped
    edit_help = PageSettings.field_of("edit").help
    parts = {"controls": controls, "can_edit": can_edit, "edit_help": edit_help}
    return render("toolbar", view=view, data=state.data, **parts)


def _study_controls(state: PageState, form: Form) -> list[Control]:
    settings = state.latest
    view = state.latest.view
    if view.tab == "paper":
        groups = ("Lee (2005)", "Vehtari and Lampinen (2001)")
        cases = {preset.source for preset in PRESETS.values()}
        studies = [Option(k, v.title, groups[k in cases]) for k, v in REPRODUCTIONS.items()]
        return [form("study", studies)]
    utilities = [Option(name, UTILITIES[name].title) for name in state.data.likelihood.utilities]
    folds = [form("folds")] if settings.comparison.cv == "kfold" else []
    scoring = [form("cv"), *folds, form("utility", utilities)]
    if view.tab == "compare":
        against = form("against", [fit.title for fit in posteriors(state.fits())])
        return [
            *scoring,
            against,
            form("evidence"),
            *[form("effort")] * settings.comparison.evidence,
        ]
    values = form(view.values_field, value=view.varied_values)
    if view.tab == "evidence":
        return [form("weighed"), values, form("effort"), form("cv"), *folds]
    models = settings.models(state.data)
    usable = [
        name for name in SWEPT if name == view.swept or swept_models(state.data, models, name)
    ]
    return [form("swept", [Option(name, SWEPT[name].title) for name in usable]), values, *scoring]


def _example_to_follow(state: PageState) -> str:
    coding = state.data.coding
    name = coding.sources[0]
    median = float(state.data.medians[coding.places(name)[0]])
    lowest, highest = state.data.input_range(name)
    # The highest value may be a slip, so the median stands in for it if it can.
    values = lowest, median if median > lowest else highest
    ends = coding.levels(name) or [coding.spell(name, value) for value in values]
    return f"{name}={ends[1]} vs {name}={ends[0]}"


def view_controls(state: PageState, view: View) -> list[Control]:
    """Those of a view's settings that have no place in the toolbar."""
    form = Form(state.latest)
    context = state.context
    controls = []
    for name in (name for name in view.settings if name not in _IN_TOOLBAR):
        if name == "traced":
            controls.append(form(name, _traceable(state)))
        elif name != "trace_at":
            controls.append(form(name))
        elif "traced" not in view.settings or isinstance(context.traced, Prediction):
            stops = input_stops(state.data, context.x_input, context.margin)
            place = {"label": "At", "value": context.trace_at, "text": context.trace_place}
            controls.append(form.slider(name, stops, **place))
    return controls


def _traceable(state: PageState) -> list[Option]:
    runs = [fit.snapshot for fit in posteriors(state.fits()) if fit.snapshot]
    kinds = {name: variable.kind for run in runs for name, variable in run.model.variables.items()}
    return [Option(name, name, kinds.get(name, "Predictions")) for name in state.traceable()]
