"""The controls that define the runs, in the sections of the sidebar. Most are folded away."""

import math

from priorscope._data import CATALOG, possible_inputs
from priorscope._errors import so_many
from priorscope._functions.network import ACTIVATIONS
from priorscope._inference import SAMPLERS
from priorscope._plots import VIEWS
from priorscope._priors import PRIORS
from priorscope._settings import (
    METHOD_CARDS,
    MOST_LAYERS,
    RESIDUALS,
    ModelSettings,
    SamplerSettings,
)
from priorscope_dashboard._controls.beliefs import belief_section
from priorscope_dashboard._controls.form import Control, Form, Option, geometric_stops
from priorscope_dashboard._controls.galleries import as_svg, source_menu
from priorscope_dashboard._controls.held import held_controls
from priorscope_dashboard._controls.methods import method_section
from priorscope_dashboard._controls.priors import preset_menu, residual_controls, width_controls
from priorscope_dashboard._html import render
from priorscope_dashboard._session.default_model import is_for_prediction
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.settings import NAMES
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import PRESENTABLE, SWEEP_TABS

_BOUND_STOPS = geometric_stops(1, 1000)
# A little weight already moves the curves a long way, so low values get more room.
_WEIGHT_STOPS = [float(f"{(at / 20) ** 3:.2g}") for at in range(21)] + [1.5, 2, 3, 5, 10]
_HIDDEN_STOPS = [*range(21), 25, 30, 40, 50, 60, 80, 100, 300, 1000, 3000, 10_000]
_LAYER_STOPS = range(1, MOST_LAYERS + 1)
_MOST_HELD_UNFOLDED = 3


def sidebar(session: Session) -> dict[str, str]:
    """The HTML of each section, by its region of the page."""
    state = session.state
    form = Form(state.latest)
    shows = session.player.shows
    models = state.latest.models(state.data)
    has_bound = any(model.uses("bound") for model in models)
    sliders = {
        "hidden": _units(state.latest.model, models, form),
        "layers": form.slider("layers", _LAYER_STOPS, caption="Each bends the last one's curves"),
        "bound": form.slider("bound", _BOUND_STOPS, caption="Limits the network's weights"),
        "data_weight": form.slider("data_weight", _WEIGHT_STOPS),
        "beyond": form.whole_slider("beyond", "%", step=10),
        "level": form.whole_slider("level", "%"),
    }
    is_usual = {"hidden": any(model.uses("hidden") for model in models) or not models}
    is_usual["bound"] = has_bound
    is_usual["layers"] = _offers_layers(state, models)
    at_hand = [
        name for name in sliders if is_usual.get(name, session.player.keeps(name)) and shows(name)
    ]
    scales = {name: width_controls(state, name) for name in state.latest.priors if shows("scales")}
    folded = [slider for name, slider in sliders.items() if name not in at_hand]
    return {
        "of-data": _data_section(session),
        "of-priors": _prior_section(state) if shows("priors") else "",
        "of-beliefs": belief_section(session) if shows("beliefs") else "",
        "of-network": render(
            "network_section",
            sliders=[sliders[name] for name in at_hand],
            scales={name: controls for name, controls in scales.items() if controls[0]},
            are_scales_open=session.player.keeps("scales"),
            priors=PRIORS,
        ),
        "of-sampler": method_section(session),
        "of-more": _more(state, folded) if shows("folded") else "",
    }


def _data_section(session: Session) -> str:
    state = session.state
    data = state.data
    shows = session.player.shows
    inputs = possible_inputs(state.source, (*data.target, data.settings.exposure))
    chosen = state.latest.data.inputs or data.coding.table_columns
    has_choice = len(inputs) > 1 and shows("inputs")
    held = _held_inputs(state) if shows("held") else []
    entry = CATALOG.get(state.settings.data.source)
    return render(
        "data_section",
        source=source_menu(session) if shows("source") else None,
        picture=as_svg(session.galleries.of_data_in_use()),
        size=_size(state),
        about=entry.about if entry else "",
        inputs=Form(state.latest)("inputs", inputs, value=chosen) if has_choice else "",
        held=held,
        are_held_open=len(held) <= _MOST_HELD_UNFOLDED or session.player.keeps("held"),
    )


def _prior_section(state: PageState) -> str:
    chosen = [PRIORS[name] for name in state.latest.priors]
    is_preset = is_for_prediction(state.latest, state.attempt)
    return render("prior_section", chosen=chosen, is_for_prediction=is_preset)


def _units(common: ModelSettings, models: list[ModelSettings], form: Form) -> Control:
    """The slider goes as far as any chosen prior does."""
    priors = [PRIORS[model.prior] for model in models]
    most = max((max(prior.most_hidden, prior.most_drawn) for prior in priors), default=20)
    stops: list[float] = [stop for stop in _HIDDEN_STOPS if stop <= most]
    stops += [math.inf] if any(model.prior == "gaussian" for model in models) else []
    text = {0: "0: linear", math.inf: "∞"}.get(common.hidden, f"{common.hidden:,}")
    return form.slider("hidden", stops, text=text, caption="Each adds a step to the curve")


def _offers_layers(state: PageState, models: list[ModelSettings]) -> bool:
    """The slider stays folded away while a ticked prior would refuse a second layer."""
    networks = [model for model in models if model.uses("layers")]
    may_deepen = bool(networks) and all(PRIORS[model.prior].may_be_deep for model in networks)
    return may_deepen or state.latest.model.layers > 1


def _size(state: PageState) -> str:
    data = state.data
    held_out = f" and {len(data.test):,} to test" if len(data.test) else ""
    dropped = f", {data.rows_dropped:,} dropped" if data.rows_dropped else ""
    return f"{so_many(len(data.train), 'row')}{held_out}{dropped}"


def _held_inputs(state: PageState) -> list[Control]:
    """None where nothing in sight depends on them."""
    context = state.context
    tab = state.settings.view.tab
    used = VIEWS[tab].settings if tab in VIEWS else ()
    if tab == "checks" or not ("x_input" in used or tab in ("compare", *SWEEP_TABS)):
        return []
    other_axis = context.by if "by" in used else None
    if context.layout == "map" and "layout" in used:
        other_axis = context.y_input
    return held_controls(context, [context.x_input, other_axis])


def _more(state: PageState, sliders: list[Control]) -> str:
    settings = state.latest
    form = Form(settings)
    titles = [Option(name, kind.title) for name, kind in ACTIVATIONS.items()]
    has_units = bool(settings.model.hidden)
    activation = [form("activation", titles, "Each prior's own")] if has_units else []
    activation += [] if settings.model.biases else [form("biases")]
    has_samples = state.source.truth or settings.data.test_share
    presentable = [Option(*pair) for pair in PRESENTABLE.items()]
    folded = {
        "Noise": residual_controls(state, form),
        "Sampler settings": [form("speed"), *_sampler(settings.sampler, form)],
        "Advanced": _advanced(state, form),
        "Presentation": [form("presented", presentable, kind="checklist")],
    }
    controls = [*sliders, *activation, *([form("replicate")] if has_samples else [])]
    return render("more_section", controls=controls, folded=folded)


def _sampler(settings: SamplerSettings, form: Form) -> list[Control]:
    used = SAMPLERS[settings.method].settings_used
    return [
        form(name)
        for name, field in SamplerSettings.fields().items()
        if name != "method" and (name in used or not field.is_specific)
    ]


def _advanced(state: PageState, form: Form) -> list[Control]:
    """Every setting of the model that has no place of its own."""
    placed = {
        *PRESENTABLE,
        "activation",
        "biases",
        "weight_dof",
        "shared_sigma",
        "covariance",
        "period",
        *(name for method in METHOD_CARDS.values() for name in method.settings_used),
        *(name for residual in RESIDUALS.values() for name in residual.settings_used),
    }
    others = [name for name in ModelSettings.fields() if name in NAMES and name not in placed]
    return [preset_menu(state), form("standardize"), *map(form, others)]
