"""Say in plain words which model predicts best, or why that cannot be said."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

from priorscope._studies.assessments import Assessment, Assessments
from priorscope._studies.provisional import can_be_ranked, lead_survives_chains

LEAST_DIFFERENCE = 4.0  # in log predictive density, summed over rows
LEAST_PROBABILITY = 0.95
NO_VERDICT_YET = "No verdict yet."
_WHAT_COUNTS = (
    f"To count, a lead must be at least {LEAST_DIFFERENCE:g}, with a probability of "
    f"{LEAST_PROBABILITY:.0%}."
)


class Ruling(StrEnum):
    INCOMPLETE = "incomplete"
    NOT_CONVERGED = "not-converged"
    UNRELIABLE = "unreliable"
    NO_DIFFERENCE = "no-difference"
    WINNER = "winner"


@dataclass(frozen=True)
class Verdict:
    ruling: Ruling
    headline: str
    reason: str
    winner: str | None = None
    provisional_winner: str | None = None
    needs_k_fold: bool = False

    @property
    def text(self) -> str:
        return f"{self.headline} {self.reason}".strip()


def _joined(parts: list[str]) -> str:
    """Names may hold commas, so a list of them is set apart by semicolons."""
    if len(parts) > 2:
        return "; ".join(parts)
    return ("; and " if any("," in part for part in parts) else " and ").join(parts)


def _chance(probability: float) -> str:
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def still_sampling(names: list[str]) -> str:
    return f"{_joined(names)} {'is' if len(names) == 1 else 'are'} still sampling."


def verdict(compared: Assessments) -> Verdict:
    found = _verdict_on_scores(compared)
    approximate = [model.name for model in compared.ranked if model.job.is_approximate]
    if found.ruling is Ruling.INCOMPLETE or not approximate:
        return found
    is_all = len(approximate) == len(compared.ranked)
    caution = "All are approximate." if is_all else f"Approximate: {_joined(approximate)}."
    return replace(found, reason=f"{found.reason} {caution}")


def _verdict_on_scores(compared: Assessments) -> Verdict:
    ranked = compared.ranked
    waiting = [model for model in compared.models if not (model.scores or model.problem)]
    if waiting:
        scored = f"{len(ranked)} of {len(compared.models)} models are scored so far."
        return Verdict(Ruling.INCOMPLETE, NO_VERDICT_YET, scored)
    if sampling := [model.name for model in compared.models if model.is_sampling]:
        return Verdict(Ruling.INCOMPLETE, NO_VERDICT_YET, still_sampling(sampling))
    if unscored := [model.name for model in compared.models if model.is_from_warm_up]:
        reason = f"{_joined(unscored)}. Warm-up draws get no scores, so run them for longer."
        return Verdict(Ruling.NOT_CONVERGED, "These runs have not converged:", reason)
    if len(ranked) > 1 and compared.units.count < 2:
        reason = "The scored rows are one cluster, so chance cannot be judged. Hold out more rows."
        return Verdict(Ruling.UNRELIABLE, "The scores have no standard error.", reason)
    if unconverged := [model for model in ranked if not model.converged]:
        names = _joined([_unconverged(model, compared) for model in unconverged])
        if len(ranked) > 1 and all(map(can_be_ranked, ranked)):
            return _provisional(compared, names)
        has_failed = len(ranked) > 1 and any(model.is_unreliable.any() for model in ranked)
        remedy = "run k-fold" if has_failed else "run them for longer"
        reason = f"{names}. Their scores may be wrong, so {remedy} before choosing."
        headline = "These runs have not converged:"
        return Verdict(Ruling.NOT_CONVERGED, headline, reason, needs_k_fold=has_failed)
    if doubtful := [model for model in ranked if len(model.unreliable_rows)]:
        counts = _joined([f"{len(model.unreliable_rows)} under {model.name}" for model in doubtful])
        reason = (
            f"Some of the {len(compared.rows):,} rows sway the fit too much to be left out by "
            f"reweighting: {counts}."
        )
        headline = "Leave-one-out is unreliable here: run k-fold."
        return Verdict(Ruling.UNRELIABLE, headline, reason, needs_k_fold=True)
    if len(ranked) < 2:
        return Verdict(Ruling.INCOMPLETE, "Nothing to compare.", "It takes two scored models.")
    return _ranking(ranked, compared.probabilities()[0].tolist())


def _unconverged(model: Assessment, compared: Assessments) -> str:
    if compared.method != "kfold":
        return model.name
    return f"{model.name} ({model.unconverged} of {compared.folds + 1} fits)"


def _is_ahead(best: Assessment, other: Assessment, chance: float) -> bool:
    return best.elpd - other.elpd >= LEAST_DIFFERENCE and chance >= LEAST_PROBABILITY


def _lead(best: Assessment, second: Assessment, chance: float) -> str:
    return (
        f"leads {second.name} by {best.elpd - second.elpd:.1f} in log predictive density, and "
        f"the probability that it is better is {_chance(chance)}"
    )


def _provisional(compared: Assessments, unconverged: str) -> Verdict:
    ranked = compared.ranked
    chances = compared.probabilities()
    best, second = ranked[:2]
    # Any model may rule another out, since the leader's own error can be too large to.
    level = [
        model.name
        for place, model in enumerate(ranked)
        if not any(
            _is_ahead(better, model, chance) and lead_survives_chains(better, model)
            for better, chance in zip(ranked[:place], chances[:place, place], strict=True)
        )
    ]
    error = math.hypot(best.monte_carlo_error, second.monte_carlo_error)
    lead = (
        f"{_lead(best, second, chances[0, 1])}. Other chains would give another lead: it has a "
        f"Monte Carlo error of {error:.1f} between whole chains"
    )
    state = (
        f"These runs have not converged: {unconverged}"
        if any(model.converged for model in ranked)
        else "None of these models has converged"
    )
    caution = f"{state}. So this ranks ensembles of chains, and not posteriors."
    if len(level) == 1:
        headline = f"Provisionally, {best.name} predicts best."
        return Verdict(Ruling.NOT_CONVERGED, headline, f"It {lead}. {caution}", None, best.name)
    behind = [model.name for model in ranked if model.name not in level]
    worse = f" Clearly worse: {_joined(behind)}." if behind else ""
    headline = f"Provisionally, none is clearly best{f' of {_joined(level)}' if behind else ''}."
    would_count = _is_ahead(best, second, chances[0, 1])
    why = "More chains would make that error smaller." if would_count else _WHAT_COUNTS
    reason = f"{best.name} {lead}. {why}{worse} {caution}"
    return Verdict(Ruling.NOT_CONVERGED, headline, reason)


def _ranking(ranked: list[Assessment], chances: list[float]) -> Verdict:
    best, second = ranked[:2]
    level = [
        model.name
        for model, chance in zip(ranked, chances, strict=True)
        if not _is_ahead(best, model, chance)
    ]
    lead = _lead(best, second, chances[1])
    if len(level) == 1:
        return Verdict(Ruling.WINNER, f"{best.name} predicts best.", f"It {lead}.", best.name)
    behind = [model.name for model in ranked if model.name not in level]
    among = f" among {_joined(level)}" if behind else ""
    reason = f"{best.name} {lead}. {_WHAT_COUNTS}"
    worse = f" Clearly worse: {_joined(behind)}." if behind else ""
    return Verdict(Ruling.NO_DIFFERENCE, f"No real difference{among}.", reason + worse)
