"""The models that suit themselves to a table: the default one, and the preset for prediction."""

from dataclasses import replace
from typing import Any

from priorscope._data import DEFAULT_HIDDEN
from priorscope._inference import prediction_preset
from priorscope._settings import MCMC, PREDICTION, PRESETS, ModelSettings, SamplerSettings
from priorscope_dashboard._session.attempts import Attempt
from priorscope_dashboard._session.own_data import UPLOAD
from priorscope_dashboard._session.settings import PageSettings


def _ticks(table: Attempt) -> dict[str, Any]:
    """The default model's prior, residual model and transform, as the page's checklists."""
    model = table.default_model
    return {
        "priors": (model["prior"],),
        "residuals": (model["residual"],),
        "transforms": (model["transform"],),
    }


def _for_prediction(settings: PageSettings, table: Attempt) -> dict[str, Any]:
    assert table.data
    preset = prediction_preset(table.data, table.default_model, {"chains": settings.sampler.chains})
    options = dict(preset.options)
    ticks = {
        "priors": preset.priors,
        "methods": (MCMC,),
        "residuals": preset.residuals,
        "prior_widths": preset.listed_widths,
    }
    return ticks | {"transforms": (options.pop("transform"),)} | options


def is_for_prediction(settings: PageSettings, table: Attempt) -> bool:
    """Whether the page has the preset's model and sampler, for however long."""
    if settings.sampler.method != PRESETS[PREDICTION].options["method"]:
        return False
    changes = _for_prediction(settings, table)
    return all(settings.get(name) == changes[name] for name in changes if name != "max_seconds")


def with_prediction_preset(settings: PageSettings, table: Attempt) -> PageSettings:
    usual = with_default_model(settings, table)
    sampler = SamplerSettings(seed=settings.sampler.seed)
    plain = replace(usual, sampler=sampler)
    lapsed = {"chains_before": None, "warmup_before": None, "maximum_likelihood": False}
    return plain.changed(**lapsed, **_for_prediction(plain, table))


def sampler_change(settings: PageSettings, table: Attempt, method: str) -> dict[str, Any]:
    """Leaving the preset's sampler takes back the short run that came with it."""
    leaves_preset = is_for_prediction(settings, table) and method != settings.sampler.method
    lengths = {"max_seconds": SamplerSettings.max_seconds} if leaves_preset else {}
    return {"method": method, **lengths}


def with_case(settings: PageSettings, table: Attempt, name: str) -> PageSettings:
    """One of the papers' presets, with nothing left over from the one for prediction."""
    if is_for_prediction(settings, table):
        settings = with_default_model(settings, table).changed(transforms=("none",))
    return settings.changed(**settings.preset_change(name))


def with_default_model(settings: PageSettings, table: Attempt) -> PageSettings:
    if is_for_prediction(settings, table):
        settings = settings.changed(**sampler_change(settings, table, "tuned"), prior_widths=())
    changes = _ticks(table)
    if settings.view.swept == "bound":  # which this model does not have
        changes |= {"swept": "hidden", "sizes": (0, 2, DEFAULT_HIDDEN // 2, DEFAULT_HIDDEN)}
    model = ModelSettings(hidden=DEFAULT_HIDDEN, beliefs=settings.model.beliefs)
    return replace(settings, model=model).changed(**changes)


def suited_to(settings: PageSettings, before: Attempt, after: Attempt) -> PageSettings:
    """The settings once a visitor has turned from some data to others, or to other columns.

    An upload replaces the opening page's priors with the default model. That model then follows
    the data, until the visitor ticks something else. An upload also turns maximum likelihood off.
    """
    assert before.data and after.data
    source = after.data.settings.source
    is_new_upload = source.startswith(UPLOAD) and source != before.data.settings.source
    if is_new_upload:  # on a real table it is slow, and usually diverges
        settings = settings.changed(maximum_likelihood=False)
    if is_for_prediction(settings, before):
        return settings.changed(**_for_prediction(settings, after))
    if is_new_upload and settings.priors == PageSettings.priors:
        return with_default_model(settings, after)
    if all(settings.get(name) == ticked for name, ticked in _ticks(before).items()):
        return settings.changed(**_ticks(after))
    return settings
