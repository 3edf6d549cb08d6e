"""Choose the methods of inference to compare, and the sampler that MCMC uses."""

from priorscope._inference import SAMPLERS, refusal
from priorscope._settings import MCMC, METHOD_CARDS, PRIOR_CARDS, SamplerSettings
from priorscope_dashboard._controls.form import Control, Form, Option
from priorscope_dashboard._controls.priors import unless_refused
from priorscope_dashboard._html import render
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.settings import TICKED_METHODS
from priorscope_dashboard._session.state import PageState

_SLIDER_STOPS: dict[str, list[float]] = {
    "members": [2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64],
    "dropout_rate": [0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7],
}


def _refusal(state: PageState, method: str) -> str | None:
    """Why it suits none of the ticked priors."""
    if method == MCMC:  # whose runs give their own reasons
        return None
    models = state.latest.changed(methods=(method,)).models(state.data)
    reasons = [refusal(state.data, model, state.latest.sampler.method) for model in models]
    return reasons[0] if reasons and all(reasons) else None


def _options(state: PageState) -> list[Option]:
    options = []
    for name in TICKED_METHODS:
        card = METHOD_CARDS[name]
        reason = _refusal(state, name)
        option = unless_refused(name, card.title, card.meaning, reason, state.latest.methods)
        options.append(option._replace(group="Approximate" if card.is_approximate else "Exact"))
    return options


def _own_settings(state: PageState, form: Form) -> list[Control]:
    names = [name for method in state.latest.methods for name in METHOD_CARDS[method].settings_used]
    return [
        form.slider(name, _SLIDER_STOPS[name]) if name in _SLIDER_STOPS else form(name)
        for name in dict.fromkeys(names)
    ]


def _chosen(state: PageState, names_sampler: bool) -> str:
    settings = state.latest
    titles = {name: METHOD_CARDS[name].title for name in settings.methods}
    if names_sampler and MCMC in titles and settings.sampler.method != SamplerSettings.method:
        titles[MCMC] = f"MCMC: {SAMPLERS[settings.sampler.method].title}"
    if settings.priors and all(
        PRIOR_CARDS[name].usual_inference != MCMC for name in settings.priors
    ):
        return "The prior's own"
    return ", ".join(titles.values()) or "(none)"


def method_section(session: Session) -> str:
    """The sampler's control lies in the menu, unless the view or a lesson is about it."""
    state = session.state
    player = session.player
    form = Form(state.latest)
    shows_menu = player.shows("methods")
    is_wanted = player.keeps("method") or state.latest.view.tab == "sampler" or not shows_menu
    is_sampler_at_hand = player.shows("method") and is_wanted
    return render(
        "method_section",
        methods=form("methods", _options(state), kind="several") if shows_menu else None,
        chosen=_chosen(state, not is_sampler_at_hand),
        maximum=form("maximum_likelihood"),
        sampler=form("method", help=SAMPLERS[state.latest.sampler.method].description),
        is_sampler_at_hand=is_sampler_at_hand,
        own=_own_settings(state, form) if shows_menu else [],
    )
