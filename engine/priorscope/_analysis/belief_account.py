"""Hold each belief to account: how probable it was, how well it is kept, and what the data say."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from priorscope._analysis.belief_conflict import (
    FAR_FACTOR,
    Verdict,
    scales_of,
    values_of,
    verdict_on,
)
from priorscope._analysis.drawn_curves import Curves, DrawnCurves
from priorscope._analysis.wording import chance, figure
from priorscope._arrays import Flags, Floats
from priorscope._beliefs import (
    Belief,
    Length,
    LineTerm,
    Size,
    Term,
    ValueTerm,
    line_term,
    other_lines,
)

_OTHER_LINES = 16
_NOTABLY_BROKEN = 0.05

type Ends = tuple[float, float]
_UNKNOWN = (math.nan, math.nan)


@dataclass(frozen=True)
class Account:
    """Of one belief under one model. NaN and None mark what does not apply, or is not known."""

    belief: Belief
    prior_probability: float  # under the plain prior
    least_probability: float  # that its draws can tell from 0
    kept: float  # the share of the posterior's draws that keep it
    plain_kept: float = math.nan  # the same, without beliefs
    broken_elsewhere: float = math.nan  # the share that break it at other rows, or between points
    asked: Ends = _UNKNOWN  # of a value. The next three are its 95% intervals.
    before: Ends = _UNKNOWN  # under the prior, with the beliefs
    plain: Ends = _UNKNOWN  # under the posterior, without them
    after: Ends = _UNKNOWN  # under the posterior
    verdict: Verdict | None = None

    @property
    def probability_in_words(self) -> str:
        if self.prior_probability < self.least_probability:
            return f"under 1 in {figure(float(f'{1 / self.least_probability:.1g}'))}"
        if self.prior_probability < 0.01:
            return f"about 1 in {figure(float(f'{1 / self.prior_probability:.1g}'))}"
        return chance(self.prior_probability)

    def details(self) -> str:
        """All but the verdict, in sentences."""
        holds = "it holds"
        if isinstance(self.belief, Size | Length):
            holds += f", within a factor of {FAR_FACTOR:g},"
        words = f"Without beliefs, {holds} in {self.probability_in_words} of the prior's curves"
        if not math.isnan(self.plain_kept):
            words += f" and {chance(self.plain_kept)} of the posterior's"
        words += f". With them, it holds in {chance(self.kept)} of the posterior's."
        if self.broken_elsewhere > _NOTABLY_BROKEN:
            words += (
                f" Away from the points that were judged, {chance(self.broken_elsewhere)} break it."
            )
        if not math.isnan(self.before[0]):
            before, after = (" to ".join(map(figure, ends)) for ends in (self.before, self.after))
            words += f" With the beliefs, the prior gives {before}, and the posterior {after}."
        return words


@dataclass(frozen=True, eq=False)
class Witnesses:
    """The samples by which a model's beliefs are judged."""

    posterior: DrawnCurves
    prior: DrawnCurves | None  # with the beliefs
    plain_posterior: DrawnCurves | None
    plain_prior: Curves  # at the scales that any size and length set
    unscaled_prior: Callable[[], Curves]  # at its own scales


def _ends(values: Floats | None) -> Ends:
    if values is None:
        return _UNKNOWN
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return low, high


def _share_kept(term: Term, posterior: DrawnCurves) -> float:
    return float(term.is_kept(posterior.model.at_term(posterior.draws, term)).mean())


def _share_kept_along(term: LineTerm, lines: Floats, curves: DrawnCurves) -> float:
    predictions = curves.along(lines)
    predictions = predictions.reshape(-1, *predictions.shape[2:])
    return float(line_term(term.belief, term.link, lines).is_kept(predictions).mean())


def _value_account(term: ValueTerm, witnesses: Witnesses) -> Account:
    belief = term.belief
    posterior = witnesses.posterior
    quantities = term.quantities(witnesses.plain_prior.predict(term.points))
    after, before, plain = (
        values_of(belief, curves) if curves else None
        for curves in (posterior, witnesses.prior, witnesses.plain_posterior)
    )

    def share_inside(values: Floats | None) -> float:
        if values is None:
            return math.nan
        return float(np.mean((belief.low <= values) & (values <= belief.high)))

    return Account(
        belief,
        prior_probability=float(np.mean((term.low <= quantities) & (quantities <= term.high))),
        least_probability=1 / quantities.size,
        kept=_share_kept(term, posterior) if term.is_wall else share_inside(after),
        plain_kept=share_inside(plain),
        asked=(belief.low, belief.high),
        before=_ends(before),
        plain=_ends(plain),
        after=_ends(after),
    )


def _line_account(term: LineTerm, witnesses: Witnesses) -> Account:
    posterior = witnesses.posterior
    plain = witnesses.plain_posterior
    factors = np.exp(-term.costs(witnesses.plain_prior.predict(term.points)))
    own = term.points.reshape(-1, term.lines, term.points.shape[1])
    others = other_lines(posterior.data, term.belief, min(_OTHER_LINES, posterior.rows // 6))
    return Account(
        term.belief,
        prior_probability=float(np.nan_to_num(factors).mean()),
        least_probability=1 / len(factors),
        kept=_share_kept(term, posterior),
        plain_kept=_share_kept_along(term, own, plain) if plain else math.nan,
        broken_elsewhere=1 - _share_kept_along(term, others, posterior),
    )


def _scale_account(belief: Size | Length, witnesses: Witnesses) -> Account:
    def are_near(curves: Curves) -> Flags:
        ratios = scales_of(belief, curves) / belief.amount
        return (ratios > 1 / FAR_FACTOR) & (ratios < FAR_FACTOR)

    prior = are_near(witnesses.unscaled_prior())
    plain = witnesses.plain_posterior
    return Account(
        belief,
        prior_probability=float(prior.mean()),
        least_probability=1 / len(prior),
        kept=float(are_near(witnesses.posterior).mean()),
        plain_kept=float(are_near(plain).mean()) if plain else math.nan,
    )


def _account(belief: Belief, witnesses: Witnesses) -> Account:
    if isinstance(belief, Size | Length):
        return _scale_account(belief, witnesses)
    term = next(term for term in witnesses.posterior.model.terms if term.belief == belief)
    if isinstance(term, ValueTerm):
        return _value_account(term, witnesses)
    assert isinstance(term, LineTerm)
    return _line_account(term, witnesses)


def accounts(witnesses: Witnesses) -> list[Account]:
    """One for each of the model's beliefs, in their order."""
    plain = witnesses.plain_posterior
    return [
        replace(
            _account(belief, witnesses),
            verdict=verdict_on(belief, plain, lambda: witnesses.plain_prior) if plain else None,
        )
        for belief in witnesses.posterior.model.beliefs
    ]
