"""The controls that choose what to look at. None of them restarts a run."""

from dataclasses import replace

from priorscope._analysis import Prediction
from priorscope._hierarchy import title_of
from priorscope._likelihoods import UTILITIES
from priorscope._papers import REPRODUCTIONS
from priorscope._plots import (
    VIEWS,
    PlotContext,
    View,
    chosen_weights,
    needs_a_plot_for_each_level,
    weight_names,
    with_priors,
)
from priorscope._posterior import NetworkModel
from priorscope._settings import LAYOUTS, PRESETS, SWEPT
from priorscope._studies import swept_models
from priorscope_dashboard._controls.form import Control, Form, Option, input_stops
from priorscope_dashboard._controls.header import view_menu
from priorscope_dashboard._html import render
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.studies import cv_in_force
from priorscope_dashboard._session.view_settings import PREDICT, QUESTIONS, STUDY_TABS, SWEEP_TABS

_IN_TOOLBAR = ("before", "draw", "x_input", "y_input", "output", "by", "layout", "edit", "follow")
_WEIGHT_AXES = ("x_weight", "y_weight")
_WITHOUT_LEAVE_ONE_OUT = (
    "K-fold fits again, and test rows were held out from the start. Leave-one-out reweights a "
    "posterior's own draws, which some of these methods do not give."
)
_ABOUT = {
    PREDICT: "What each model predicts for rows that you type, paste or upload.",
    "compare": "Which run predicts best? Each is scored on rows whose outcomes it was not shown.",
    "sweep": "Fit the chosen priors again at each value of one setting.",
    "evidence": "How probable did each model find the data, before it saw them?",
    "paper": "The figures and tables of the two source papers, computed afresh.",
    "data": "Bring a table of your own, and say which column to predict.",
}


def toolbar(session: Session) -> str:
    """The views of the tab in sight, the controls of one of them, and what that one shows."""
    state = session.state
    view = state.latest.view
    context = state.context
    form = Form(state.latest)
    used = VIEWS[view.tab].settings if view.tab in VIEWS else ()
    shows_controls = session.player.shows("views")
    controls = _study_controls(state, form) if view.tab in STUDY_TABS else []
    controls += _plot_controls(state, form, used)
    is_mapped = "layout" in used and context.layout == "map"
    is_moving = view.tab in ("fit", "prior") and VIEWS[view.tab].needs_priors(view)
    return render(
        "toolbar",
        view=view,
        data=state.data,
        views=view_menu(session).groups[QUESTIONS[view.tab]] if shows_controls else [],
        controls=controls if shows_controls else [],
        shows_controls=shows_controls,
        still=form("still") if is_moving and not is_mapped else None,
        edit=form("edit") if "edit" in used and not (is_mapped or context.axis.levels) else None,
        can_match=view.tab in ("prior", "correlations") and len(state.models) > 1,
        has_biases=state.latest.model.biases,
        about=VIEWS[view.tab].about if view.tab in VIEWS else _ABOUT[view.tab],
    )


def _plot_controls(state: PageState, form: Form, used: tuple[str, ...]) -> list[Control]:
    view = state.latest.view
    data = state.data
    context = state.context
    is_mapped = "layout" in used and context.layout == "map"
    controls = []
    if "before" in used and not view.glimpses_priors:
        stages = [Option("true", "Before the data"), Option("false", "After")]
        value = str(view.before).lower()
        controls.append(replace(form("before"), kind="buttons", options=stages, value=value))
    if "draw" in used:
        controls.append(form.whole_slider("draw", text=""))
    if "output" in used and len(labels := _outputs_to_choose_from(context, view.tab)) > 1:
        chosen = context.output_labels[context.output]
        controls.append(form("output", labels, value=chosen if chosen in labels else labels[-1]))
    inputs = data.numeric_inputs if is_mapped else data.coding.sources
    if len(inputs) > 1 and ("x_input" in used or view.tab in ("compare", *SWEEP_TABS)):
        options = dict.fromkeys([*inputs, context.x_input])  # a link may name an indicator
        controls.append(form("x_input", options, value=context.x_input))
    if is_mapped:
        others = [
            name for name in dict.fromkeys([*inputs, context.y_input]) if name != context.x_input
        ]
        controls.append(form("y_input", others, value=context.y_input))
    groups = [name for name in data.categories if name != context.x_input or "x_input" not in used]
    if "by" in used and groups and len(data.coding.sources) > 1 and not is_mapped:
        controls.append(form("by", groups, "(nothing)"))
    if "layout" in used:
        can_map = is_mapped or (len(data.numeric_inputs) > 1 and not context.axis.levels)
        layouts = [Option(*pair) for pair in LAYOUTS.items() if pair[0] != "map" or can_map]
        controls.append(form("layout", layouts, value=context.layout))
    if "follow" in used or view.tab == "sweep":
        controls.append(form("follow", hint=_example_to_follow(state)))
    return controls


def _outputs_to_choose_from(context: PlotContext, tab: str) -> list[str]:
    labels = list(context.output_labels)
    if tab == "coefficients" and context.data.likelihood.is_categorical:
        return labels[1:]  # each is set against the first
    shows_every_output = tab == "fit" and context.layout in ("columns", "overlay")
    return [] if shows_every_output and not needs_a_plot_for_each_level(context) else labels


def _study_controls(state: PageState, form: Form) -> list[Control]:
    settings = state.latest
    view = state.latest.view
    if view.tab == "paper":
        groups = ("Lee (2005)", "Vehtari and Lampinen (2001)")
        cases = {preset.source for preset in PRESETS.values()}
        studies = [Option(k, v.title, groups[k in cases]) for k, v in REPRODUCTIONS.items()]
        return [form("study", studies)]
    utilities = [Option(name, UTILITIES[name].title) for name in state.data.likelihood.utilities]
    cv = form("cv", value=cv_in_force(state, settings))
    if cv_in_force(state, settings.changed(cv="loo")) != "loo":
        options = [option for option in cv.options if option.value != "loo"]
        cv = replace(cv, options=options, help=_WITHOUT_LEAVE_ONE_OUT)
    folds = [form("folds")] if cv.value == "kfold" else []
    scoring = [cv, *folds, form("utility", utilities)]
    if view.tab == "compare":
        against = form("against", [fit.title for fit in with_priors(state.fits())])
        return [
            *scoring,
            against,
            form("evidence"),
            *[form("effort")] * settings.comparison.evidence,
        ]
    values = form(view.values_field, value=view.varied_values)
    if view.tab == "evidence":
        return [form("weighed"), values, form("effort"), cv, *folds]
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
        elif name in _WEIGHT_AXES:
            controls += _weight_control(state, form, name)
        elif name == "pair_at":
            stops = input_stops(state.data, context.x_input, context.margin)
            place = {"value": context.pair_at, "text": context.pair_places[1]}
            controls.append(form.slider(name, stops, label="Against that at", **place))
        elif name != "trace_at":
            controls.append(form(name))
        elif "traced" not in view.settings or isinstance(context.traced, Prediction):
            stops = input_stops(state.data, context.x_input, context.margin)
            place = {
                "label": "Prediction at",
                "value": context.trace_at,
                "text": context.trace_place,
            }
            controls.append(form.slider(name, stops, **place))
    return controls


def _weight_control(state: PageState, form: Form, name: str) -> list[Control]:
    """None until a network has been built."""
    runs = (fit.snapshot for fit in with_priors(state.fits()) if fit.snapshot)
    networks = [run.model for run in runs if isinstance(run.model, NetworkModel)]
    if not networks:
        return []
    names = dict.fromkeys(weight for model in networks for weight in weight_names(model))
    chosen = chosen_weights(networks[0], state.context)[_WEIGHT_AXES.index(name)]
    return [form(name, names, value=chosen)]


def _traceable(state: PageState) -> list[Option]:
    runs = [fit.snapshot for fit in with_priors(state.fits()) if fit.snapshot]
    kinds = {
        name: variable.kind.heading
        for run in runs
        for name, variable in run.model.variables.items()
    }
    return [
        Option(name, title_of(name), kinds.get(name, "Predictions")) for name in state.traceable()
    ]
