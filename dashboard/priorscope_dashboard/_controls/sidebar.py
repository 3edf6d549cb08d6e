"""The controls that define the runs. Those that no ticked prior has a use for are folded away."""

from priorscope._data import CANVASES, possible_inputs
from priorscope._registry import CATALOG, PRIORS, SAMPLERS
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
_WEIGHT_STOPS = [float(f"{(at / 20) ** 3:.2g}") for at in range(21)]
_HIDDEN_STOPS = [*range(1, 21), 25, 30, 40, 50, 60, 80, 100]
_MOST_HELD_IN_SIGHT = 2


def sidebar(state: PageState) -> str:
    settings, form, data = state.latest, Form(state.latest), state.data
    models, held = settings.models(data), _held_inputs(state)
    has_bound = any(model.uses("bound") for model in models)
    bound = form.slider("bound", _BOUND_STOPS)
    inputs = possible_inputs(state.source, data.target)
    has_samples = state.source.truth or settings.data.test_share
    # By the names under which they may be kept while presenting.
    prominent = {
        "source": [form("source", _sources(state)), *([form("replicate")] if has_samples else [])],
        "inputs": [form("inputs", inputs, value=settings.data.inputs or data.coding.sources)],
        "priors": [prior_checklist(state, form)],
        "hidden": [form.slider("hidden", _hidden_stops(models), text=f"{settings.model.hidden}")],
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
    with_widths = [name for name in settings.priors if PRIORS[name].widths]
    widths = {name: width_controls(state, name) for name in with_widths}
    parts = {"prominent": prominent, "folded": folded, "widths": widths, "priors": PRIORS}
    return render("sidebar", view=settings.view, about=_about(state), **parts)


def _hidden_stops(models: list[ModelSettings]) -> list[int]:
    """As far as any ticked prior goes."""
    most = max((getattr(PRIORS[model.prior], "most_hidden", 20) for model in models), default=20)
    return [each for each in _HIDDEN_STOPS if each <= most]


def _sources(state: PageState) -> list[Option]:
    own = titles_of(filter(own_file_name, [*state.kept.sources, *state.files]))
    return [
        *(Option(name, title, "Your data") for name, title in own.items()),
        *(Option(name, each.title, each.heading) for name, each in CATALOG.items()),
        *(Option(name, each.title, "Draw your own") for name, each in CANVASES.items()),
    ]


def _about(state: PageState) -> str:
    data, entry = state.data, CATALOG.get(state.settings.data.source)
    held_out = f" and {len(data.test):,} to test" if len(data.test) else ""
    dropped = f", {data.rows_dropped:,} dropped" if data.rows_dropped else ""
    more = entry.about if entry else "The Data view has notes on it." if data.notes else ""
    return f"{len(data.train):,} rows{held_out}{dropped}. {more}"


def _held_inputs(state: PageState) -> list[Control]:
    context, data = state.context, state.data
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
        form(name, help=chosen.description if name == "method" else each.help)
        for name, each in SamplerSettings.fields().items()
        if name in chosen.settings_used or not each.is_specific
    ]


def _advanced(settings: PageSettings, form: Form) -> list[Control]:
    """Every setting of the model that has no place of its own."""
    placed = {*PRESENTABLE, *(name for each in RESIDUALS.values() for name in each.settings_used)}
    others = [name for name in ModelSettings.fields() if name in NAMES and name not in placed]
    return [preset_menu(settings), form("standardize"), *map(form, others)]
