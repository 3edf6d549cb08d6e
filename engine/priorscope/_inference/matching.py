"""A size and a length that several priors can all be given, so that only their shapes differ."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from priorscope._beliefs import Length, Size, written
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, TooWide
from priorscope._inference.building import new_model
from priorscope._inference.gains import OutOfReach
from priorscope._priors import PRIORS
from priorscope._settings import ModelSettings

# Where the search begins: curves that vary about as much as the data, and bend once or twice.
_SIZE_OF_A_PROBABILITY = 0.15
_LENGTH = 0.7  # of a straight line's, through all the inputs alike
_MARGIN = 1.25  # within the edge of a prior's reach
_TRIES = 6


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _first_guess(data: Dataset, output: int, name: str) -> tuple[float, float]:
    rows = data.outline
    size = _SIZE_OF_A_PROBABILITY if data.likelihood.limits else rows.per_unit[:, output].std()
    spread = data.coding.values_along(name, rows.inputs).std()
    if data.is_blank:  # whose rows are its corners
        size, spread = size if data.likelihood.limits else size / 3**0.5, spread / 3**0.5
    return float(size), float(_LENGTH * spread * len(data.input_names) ** 0.5)


def matched_beliefs(
    data: Dataset, models: Sequence[ModelSettings], output: int, name: str
) -> list[str]:
    """Beliefs that all the models can take. Raises PriorscopeError if none were found.

    The length is along the named input. It is left out if some model has no say over it.
    """
    size, length = _first_guess(data, output, name)
    sized = Size("", output, size)
    lengthened = Length("", output, name, length)
    for model in models:
        if reason := PRIORS[model.prior].belief_refusal(sized, data, model):
            raise PriorscopeError(f"The priors cannot be matched. {reason}")
    has_length = name in data.numeric_inputs and not any(
        (model.uses("hidden") and not model.hidden)
        or PRIORS[model.prior].belief_refusal(lengthened, data, model)
        for model in models
    )
    for _ in range(_TRIES):
        beliefs = [
            replace(sized, amount=_rounded(size)),
            replace(lengthened, amount=_rounded(length)),
        ]
        texts = [written(belief, data) for belief in beliefs[: 1 + has_length]]
        try:
            for model in models:
                with suppress(TooWide):
                    new_model(data, replace(model.without_data, beliefs=tuple(texts)))
        except OutOfReach as error:
            least, most = error.reach
            if error.texts == (texts[0],):
                size = most / _MARGIN
            else:
                length = float(
                    np.clip(length, min(least * _MARGIN, most), max(most / _MARGIN, least))
                )
        else:
            return texts
    raise PriorscopeError(
        "No size and length were found that all these priors can reach. Tick fewer, or use more "
        "units."
    )
