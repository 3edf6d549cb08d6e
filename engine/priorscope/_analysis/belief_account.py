"""Hold each belief to account: how probable it was, how well it is kept, and what the data say."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from priorscope._analysis.belief_conflict import (
    FAR_FACTOR,
    Verdict,
    conflict_along,
    conflict_at,
    conflict_in_scale,
)
from priorscope._analysis.drawn_curves import Curves, DrawnCurves
from priorscope._analysis.following import InScenarios
from priorscope._analysis.wording import chance, figure
from priorscope._arrays import Floats
from priorscope._beliefs import (
    Belief,
    Length,
    LineTerm,
    Ruler,
    Size,
    Term,
    Value,
    ValueTerm,
    line_term,
    other_lines,
    scenario_at,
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
        kept = "It is kept"
        if isinstance(self.belief, Size | Length):
            kept += f", within a factor of {FAR_FACTOR:g},"
        words = (
            f"{kept} by {self.probability_in_words} of the plain prior's curves, and "
            f"{chance(self.kept)} of the posterior's."
        )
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


def _values(belief: Value, curves: DrawnCurves | None) -> Floats | None:
    """As `contrast` has them: averaged over all the rows, and not only those that were judged."""
    if curves is None:
        return None
    scenarios = tuple(scenario_at(curves.data, place) for place in belief.places)
    return np.asarray(InScenarios(scenarios).values(curves.model, curves.draws)[belief.output])


def _share_kept(term: Term, posterior: DrawnCurves) -> float:
    return float(term.is_kept(posterior.model.at_term(posterior.draws, term)).mean())


def _value_account(term: ValueTerm, witnesses: Witnesses) -> Account:
    belief = term.belief
    posterior = witnesses.posterior
    prior = witnesses.plain_prior.predict(term.points)
    quantities = term.quantities(prior)
    after, before, plain = (
        _values(belief, curves)
        for curves in (posterior, witnesses.prior, witnesses.plain_posterior)
    )
    assert after is not None
    kept = float(np.mean((belief.low <= after) & (after <= belief.high)))
    if term.is_wall:
        kept = _share_kept(term, posterior)
    account = Account(
        belief,
        prior_probability=float(np.mean((term.low <= quantities) & (quantities <= term.high))),
        least_probability=1 / quantities.size,
        kept=kept,
        asked=(belief.low, belief.high),
        before=_ends(before),
        plain=_ends(plain),
        after=_ends(after),
    )
    if witnesses.plain_posterior is None or plain is None:
        return account
    at_points = witnesses.plain_posterior.predict(term.points)
    return replace(account, verdict=conflict_at(term, at_points, prior, plain))


def _line_account(term: LineTerm, witnesses: Witnesses) -> Account:
    belief = term.belief
    posterior = witnesses.posterior
    factors = np.exp(-term.costs(witnesses.plain_prior.predict(term.points)))
    lines = other_lines(posterior.data, belief, min(_OTHER_LINES, posterior.rows // 6))
    elsewhere = posterior.along(lines)
    elsewhere = elsewhere.reshape(-1, *elsewhere.shape[2:])
    plain = witnesses.plain_posterior
    return Account(
        belief,
        prior_probability=float(np.nan_to_num(factors).mean()),
        least_probability=1 / len(factors),
        kept=_share_kept(term, posterior),
        broken_elsewhere=float(1 - line_term(belief, term.link, lines).is_kept(elsewhere).mean()),
        verdict=conflict_along(belief, plain) if plain else None,
    )


def _scale_account(belief: Size | Length, witnesses: Witnesses) -> Account:
    stated = belief.size if isinstance(belief, Size) else belief.length

    def measured(curves: Curves) -> Floats:
        names = [belief.input] if isinstance(belief, Length) else []
        ruler = Ruler.of(curves.data, names, curves.rows)
        own = curves.predict(ruler.points)[:, belief.output]
        return ruler.lengths(own, names[0]) if names else ruler.sizes(own)

    def share_near(figures: Floats) -> float:
        return float(np.mean((stated / FAR_FACTOR < figures) & (figures < stated * FAR_FACTOR)))

    prior = measured(witnesses.unscaled_prior())
    verdict = None
    if plain := witnesses.plain_posterior:
        what = "varies by" if isinstance(belief, Size) else "changes over"
        verdict = conflict_in_scale(stated, what, measured(plain))
    kept = share_near(measured(witnesses.posterior))
    return Account(belief, share_near(prior), 1 / len(prior), kept, verdict=verdict)


def accounts(witnesses: Witnesses) -> list[Account]:
    """One for each of the model's beliefs, in their order."""
    model = witnesses.posterior.model
    terms = {term.belief.text: term for term in model.terms}
    found = []
    for belief in model.beliefs:
        term = terms.get(belief.text)
        if isinstance(term, ValueTerm):
            found.append(_value_account(term, witnesses))
        elif isinstance(term, LineTerm):
            found.append(_line_account(term, witnesses))
        elif isinstance(belief, Size | Length):
            found.append(_scale_account(belief, witnesses))
    return found
