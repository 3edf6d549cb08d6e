"""The controls that define the runs. Those that no ticked prior has a use for are folded away."""

import math

from priorscope._data import CANVASES, CATALOG, possible_inputs
from priorscope._functions.network import ACTIVATIONS
from priorscope._inference import SAMPLERS
from priorscope._priors import PRIORS
from priorscope._settings import RESIDUALS, ModelSettings, SamplerSettings
from priorscope_dashboard._controls.form import Control, Form, Option, geometric_stops, input_stops
from priorscope_dashboard._controls.priors import (
    preset_menu,
    prior_checklist,
    residual_controls,
    width_controls,
)
from priorscope_dashboard._html import render
from priorscope_dashboard._session.own_data import own_file_name, titles_of
from priorscope_dashboard._session.settings import NAMES, PageSettings
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import PRESENTABLE

_BOUND_STOPS = geometric_stops(1, 1000)
# A little weight already moves the curves a long way, so low values get more room.
_WEIGHT_STOPS = [float(f"{(at / 20) ** 3:.2g}") for at in range(21)] + [1.5, 2, 3, 5, 10]
_HIDDEN_STOPS = [*range(21), 25, 30, 40, 50, 60, 80, 100, 300, 1000, 3000, 10_000]
_MOST_HELD_IN_SIGHT = 2


def sidebar(state: PageState) -> str:
    settings = state.latest
    form = Form(state.latest)
    data = state.data
    models = settings.models(data)
    held = _held_inputs(state)
    has_bound = any(model.uses("bound") for model in models)
    bound = form.slider("bound", _BOUND_STOPS)
    inputs = possible_inputs(state.source, (*data.target, data.settings.exposure))
    has_samples = state.source.truth or settings.data.test_share
    # By the names under which they may be kept while presenting.
    prominent = {
        "source": [form("source", _sources(state)), *([form("replicate")] if has_samples else [])],
        "inputs": [form("inputs", inputs, value=settings.data.inputs or data.coding.table_columns)],
        "priors": [prior_checklist(state, form)],
        "hidden": _units(settings.model, models, form),
        "bound": [bound] if has_bound else [],
        "data_weight": [form.slider("data_weight", _WEIGHT_STOPS)],
        "level": [form.whole_slider("level", "%")],
        "beyond": [form.whole_slider("beyond", "%", step=10)],
        "held": held[:_MOST_HELD_IN_SIGHT],
    }
    presentable = [Option(*pair) for pair in PRESENTABLE.items()]
    folded = {
        "More held inputs": held[_MOST_HELD_IN_SIGHT:],
        "Residuals": residual_controls(state, form),
        "Sampler": _sampler(settings.sampler, form),
        "Advanced": [*([] if has_bound else [bound]), *_advanced(settings, form)],
        "Presentation": [form("presented", presentable, kind="checklist")],
    }
    widths = {name: both for name in settings.priors if (both := width_controls(state, name))[0]}
    parts = {"prominent": prominent, "folded": folded, "widths": widths, "priors": PRIORS}
    return render("sidebar", view=settings.view, about=_about(state), **parts)


def _units(common: ModelSettings, models: list[ModelSettings], form: Form) -> list[Control]:
    """The slider goes as far as any ticked prior does."""
    priors = [PRIORS[model.prior] for model in models]
    most = max((max(prior.most_hidden, prior.most_drawn) for prior in priors), default=20)
    stops: list[float] = [stop for stop in _HIDDEN_STOPS if stop <= most]
    stops += [math.inf] if any(model.prior == "gaussian" for model in models) else []
    text = {0: "0: linear", math.inf: "∞"}.get(common.hidden, f"{common.hidden:,}")
    titles = [Option(name, kind.title) for name, kind in ACTIVATIONS.items()]
    activation = form("activation", titles, "Each prior's own", is_disabled=not common.hidden)
    return [form.slider("hidden", stops, text=text), activation]


def _sources(state: PageState) -> list[Option]:
    own = titles_of(filter(own_file_name, [*state.kept.sources, *state.files]))
    return [
        *(Option(name, title, "Your data") for name, title in own.items()),
        *(Option(name, entry.title, entry.heading) for name, entry in CATALOG.items()),
        *(Option(name, entry.title, "Draw your own") for name, entry in CANVASES.items()),
    ]


def _about(state: PageState) -> str:
    data = state.data
    entry = CATALOG.get(state.settings.data.source)
    held_out = f" and {len(data.test):,} to test" if len(data.test) else ""
    dropped = f", {data.rows_dropped:,} dropped" if data.rows_dropped else ""
    more = entry.about if entry else "The Data view has notes on it." if data.notes else ""
    return f"{len(data.train):,} rows{held_out}{dropped}. {more}"


def _held_inputs(state: PageState) -> list[Control]:
    context = state.context
    data = state.data
    is_mapped = context.layout == "map" and state.settings.view.tab == "fit"
    axes = (context.x_input, context.y_input) if is_mapped else (context.x_input,)
    about = PageSettings.field_of("held").help
    return [
        Control(
            *("slider", f"held-{place}", f"hold {name}", f"{name} held at", about),
            value=context.held[name],
            stops=input_stops(data, name),
            text=data.coding.spell(name, context.held[name]),
        )
        for place, name in enumerate(data.input_names)
        if name not in axes
    ]


def _sampler(settings: SamplerSettings, form: Form) -> list[Control]:
    chosen = SAMPLERS[settings.method]
    return [
        form(name, help=chosen.description if name == "method" else field.help)
        for name, field in SamplerSettings.fields().items()
        if name in chosen.settings_used or not field.is_specific
    ]


def _advanced(settings: PageSettings, form: Form) -> list[Control]:
    """Every setting of the model that has no place of its own."""
    placed = {
        *PRESENTABLE,
        "activation",
        "weight_dof",
        "shared_sigma",
        "covariance",
        "period",
        *(name for residual in RESIDUALS.values() for name in residual.settings_used),
    }
    others = [name for name in ModelSettings.fields() if name in NAMES and name not in placed]
    return [preset_menu(settings), form("standardize"), *map(form, others)]
