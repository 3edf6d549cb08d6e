"""Answers about one run, kept with its model, since each takes a second or so to work out."""

import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import pandas as pd

from priorscope._analysis import (
    FEWEST_DRAWS,
    Answer,
    Band,
    Checks,
    Effect,
    Sensitivity,
    draws_for_effects,
    followed_in,
    importance_of,
    sensitivities,
)
from priorscope._arrays import Floats
from priorscope._errors import PriorscopeError
from priorscope._models import Model
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._runs import Snapshot, State

Found = TypeVar("Found")

_MOST_DRAWS, _LIVE_SHARE, _FEWEST_DRAWS = 4096, 0.15, 48
_MANY_ROWS = 500
_kept: "weakref.WeakKeyDictionary[Model, dict[Hashable, tuple[object, Any]]]" = (
    weakref.WeakKeyDictionary()
)


def _is_live(run: Snapshot) -> bool:
    return run.state in (State.WARMING_UP, State.SAMPLING)


def remembered(make: Callable[..., Found], run: Snapshot, *arguments: Hashable) -> Found:
    """While the run goes on, it is worked out again only once its iterations have doubled."""
    own, is_live = _kept.setdefault(run.model, {}), _is_live(run)
    stamp = run.sampler, run.iteration.bit_length() if is_live else run.iteration, arguments
    if (last := own.get((make, is_live))) and last[0] == stamp:
        return cast(Found, last[1])
    own[make, is_live] = stamp, (found := make(run, *arguments))
    return found


def _draws(run: Snapshot, most: int) -> Floats:
    return run.thinned(max(int(most * _LIVE_SHARE), _FEWEST_DRAWS) if _is_live(run) else most)


def effect_sample(run: Snapshot) -> tuple[Model, Floats]:
    draws = _draws(run, draws_for_effects(run.model))
    return run.model, draws.reshape(-1, draws.shape[-1])


@dataclass(frozen=True, eq=False)
class Effects:
    curves: dict[str, Effect]
    importance: Band


def effects_of(run: Snapshot, level: float) -> Effects:
    sample, names = effect_sample(run), run.model.data.coding.sources
    return Effects(
        {name: Effect.of(*sample, name, level) for name in names}, importance_of(*sample, level)
    )


def answer_to(run: Snapshot, follow: str, level: float) -> Answer:
    return Answer.of(*effect_sample(run), followed_in(run.model.data, follow), level)


def checks_of(run: Snapshot) -> Checks:
    most = _MOST_DRAWS if len(run.model.data.train) < _MANY_ROWS else _MOST_DRAWS // 2
    return Checks.of(run.model, _draws(run, min(most, run.model.most_draws)))


def sensitivities_of(run: Snapshot, follow: str | None) -> list[Sensitivity]:
    model = run.model
    if not model.settings.data_weight:
        raise PriorscopeError("Sensitivity needs the data at a weight above 0.")
    if run.is_provisional or run.draws.shape[1] < FEWEST_DRAWS:
        raise PriorscopeError("This needs draws from after the warm-up.")
    draws = _draws(run, _MOST_DRAWS), _draws(run, draws_for_effects(model))
    followed = followed_in(model.data, follow) if follow else None
    return sensitivities(model, *draws, not run.chains_disagree, followed)


def asked(make: Callable[..., Found], fit: Fit, *arguments: Hashable) -> Found | str:
    """The answer, or else any reason why there is none."""
    if not (fit.snapshot and fit.snapshot.has_draws):
        return ""
    if (data := fit.snapshot.model.data).is_blank and data.train is data.outline:
        return "There are no points yet."
    try:
        return remembered(make, fit.snapshot, *arguments)
    except PriorscopeError as error:
        return str(error)


def in_words(name: str, sentences: Sequence[tuple[Fit, str]]) -> Table:
    rows = [{"Model": fit.title, "Finding": sentence} for fit, sentence in sentences if sentence]
    return Table(f"{name}-in-words", "In words", pd.DataFrame(rows))
