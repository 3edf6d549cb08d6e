"""When the page gives a table the default model, as `priorscope.fit` does."""

from dataclasses import replace
from typing import Any

from priorscope._data import DEFAULT_HIDDEN
from priorscope._settings import ModelSettings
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


def with_default_model(settings: PageSettings, table: Attempt) -> PageSettings:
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
    if is_new_upload and settings.priors == PageSettings.priors:
        return with_default_model(settings, after)
    if all(settings.get(name) == ticked for name, ticked in _ticks(before).items()):
        return settings.changed(**_ticks(after))
    return settings
