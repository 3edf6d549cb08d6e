"""Answers about one run, kept with its model, since each takes a second or so to work out."""

import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import pandas as pd

from priorscope._analysis import (
    Answer,
    Checks,
    Effect,
    Importance,
    Sensitivity,
    draws_for_effects,
    effects_by_level,
    effects_in,
    followed_in,
    sensitivities,
)
from priorscope._arrays import Floats
from priorscope._errors import PriorscopeError
from priorscope._inference import Snapshot, State
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._posterior import Model
from priorscope._studies import doubts_about

_MOST_DRAWS = 4096
_LIVE_SHARE = 0.15
_FEWEST_DRAWS = 48
_MANY_ROWS = 500
_kept: "weakref.WeakKeyDictionary[Model, dict[Hashable, tuple[object, Any]]]" = (
    weakref.WeakKeyDictionary()
)


def _is_live(run: Snapshot) -> bool:
    return run.state in (State.WARMING_UP, State.SAMPLING)


def remembered[Found](make: Callable[..., Found], run: Snapshot, *arguments: Hashable) -> Found:
    """While the run goes on, it is worked out again only once its iterations have doubled."""
    own = _kept.setdefault(run.model, {})
    is_live = _is_live(run)
    stamp = run.sampler, run.iteration.bit_length() if is_live else run.iteration, arguments
    if (last := own.get((make, is_live))) and last[0] == stamp:
        return cast(Found, last[1])
    own[make, is_live] = stamp, (found := make(run, *arguments))
    return found


def finding_draws(run: Snapshot, most: int) -> Floats:
    """Every finding takes its draws from here, so that none rests on the warm-up."""
    if run.method.is_point_estimate:
        raise PriorscopeError(
            f"{run.method.title} gives one curve, and this needs a posterior's draws. Use MCMC."
        )
    if not run.has_findings:
        remedy = "Let the run go on." if run.state.is_final else "Wait for them."
        raise PriorscopeError(f"A finding needs draws from after the warm-up. {remedy}")
    return run.thinned(max(int(most * _LIVE_SHARE), _FEWEST_DRAWS) if _is_live(run) else most)


def effect_sample(run: Snapshot) -> tuple[Model, Floats]:
    draws = finding_draws(run, draws_for_effects(run.model))
    return run.model, draws.reshape(-1, draws.shape[-1])


@dataclass(frozen=True, eq=False)
class Effects:
    curves: dict[str, Effect]
    importance: Importance


def effects_of(run: Snapshot, level: float) -> Effects:
    model, draws = effect_sample(run)
    curves = effects_in(model, draws, model.data.coding.sources, level)
    return Effects(curves, Importance.of(model, draws, curves, level))


def effects_by_level_of(
    run: Snapshot, names: Sequence[str], by: str, level: float
) -> dict[str, dict[str, Effect]]:
    return effects_by_level(*effect_sample(run), names, by, level)


def answer_to(run: Snapshot, follow: str, level: float) -> Answer:
    return Answer.of(*effect_sample(run), followed_in(run.model.data, follow), level)


def checks_of(run: Snapshot) -> Checks:
    if not (run.method.is_point_estimate or run.method.can_be_reweighted):
        raise PriorscopeError(
            f"Checks leave each row out by reweighting a posterior's draws, which "
            f"{run.method.title} does not give. Check the model by MCMC, or compare by k-fold."
        )
    most = _MOST_DRAWS if len(run.model.data.train) < _MANY_ROWS else _MOST_DRAWS // 2
    return Checks.of(run.model, finding_draws(run, min(most, run.model.most_draws)))


def sensitivities_of(run: Snapshot, follow: str | None) -> list[Sensitivity]:
    model = run.model
    if not model.settings.data_weight:
        raise PriorscopeError("Sensitivity needs the data at a weight above 0.")
    if not (run.method.is_point_estimate or run.method.shows_sensitivity(model)):
        when = " while the prior learns its scales" * run.method.can_be_reweighted
        raise PriorscopeError(
            f"Sensitivity reweights draws of the whole posterior, which {run.method.title} does "
            f"not give{when}. Use MCMC, or sweep over a scale."
        )
    draws = finding_draws(run, _MOST_DRAWS), finding_draws(run, draws_for_effects(model))
    followed = followed_in(model.data, follow) if follow else None
    return sensitivities(model, *draws, not run.chains_disagree, followed)


def asked[Found](make: Callable[..., Found], fit: Fit, *arguments: Hashable) -> Found | str:
    """The answer, or else any reason why there is none."""
    if not (fit.snapshot and fit.snapshot.has_draws):
        return ""
    if (data := fit.snapshot.model.data).is_blank and data.train is data.outline:
        return "There are no points yet."
    try:
        return remembered(make, fit.snapshot, *arguments)
    except PriorscopeError as error:
        return str(error)


def doubts_of(fit: Fit) -> list[str]:
    return doubts_about(fit.snapshot) if fit.snapshot else []


def in_words(name: str, sentences: Sequence[tuple[Fit, str]]) -> Table:
    rows = [{"Model": fit.title, "Finding": sentence} for fit, sentence in sentences if sentence]
    return Table(f"{name}-in-words", f"{name.capitalize()}, in words", pd.DataFrame(rows))
