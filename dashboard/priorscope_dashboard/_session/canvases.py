"""What the page changes on turning to a blank canvas, and on leaving one."""

import functools
from typing import Any

from priorscope._data import CANVASES, Dataset, prepare
from priorscope._inference import refusal
from priorscope._priors import PRIORS
from priorscope._settings import DataSettings, ModelSettings

OPENING_PRIORS = ("flat", "jeffreys")
_CANVAS_PRIORS = ("gaussian", "gp")


@functools.cache
def _with_one_point(canvas: str) -> Dataset:
    return prepare(CANVASES[canvas], DataSettings(canvas, added=((5.0, 1.0),)))


def _answers_the_first_click(canvas: str, model: ModelSettings) -> bool:
    data = _with_one_point(canvas)
    return not refusal(data, model) and PRIORS[model.prior].points_needed(data, model) <= 1


def canvas_changes(
    before: str, after: str, priors: tuple[str, ...], common: ModelSettings
) -> dict[str, Any]:
    """The settings that go with a change of the source from `before` to `after`.

    A canvas takes clicks, and has a ticked prior whose curve exists from the first of them.
    """
    changes: dict[str, Any] = {}
    if before in CANVASES:
        priors = OPENING_PRIORS if priors == _CANVAS_PRIORS else priors
        changes = {"edit": None, "priors": priors}
    if after in CANVASES:
        changes["edit"] = "add"
        models = [common.with_values({"prior": prior}) for prior in priors]
        if models and not any(_answers_the_first_click(after, model) for model in models):
            changes["priors"] = (
                _CANVAS_PRIORS if priors == OPENING_PRIORS else (*priors, "gaussian")
            )
    return changes
