"""Why a run's figures cannot be taken at face value, in words short enough for each to carry."""

from collections.abc import Iterable
from enum import StrEnum

from priorscope._analysis import Gap
from priorscope._inference import Snapshot, State

_MOST_NAMED_OF_ALL = 4


class Doubt(StrEnum):
    WARMING_UP = "Not reliable (still in warm-up)"
    SAMPLING = "Not reliable (still sampling)"
    SEARCHING = "Not reliable (still searching)"
    AT_LIMIT = "Not settled (the search stopped at its limit)"
    STOPPED_IN_WARM_UP = "Not reliable (stopped in warm-up)"
    STOPPED_IN_SEARCH = "Not reliable (stopped while searching)"
    CHAINS_DISAGREE = "Not reliable (the chains disagree)"
    OUT_OF_TIME = "Not reliable (time ran out)"
    OUT_OF_ITERATIONS = "Not reliable (iterations ran out)"
    STOPPED = "Not reliable (stopped before converging)"
    ROUGH_EVIDENCE = "Not reliable (the estimates of the evidence disagree)"
    APPROXIMATE = "Approximate"
    AVERAGE_OF_CHAINS = "Approximate (an average of chains that have not converged)"


UNFINISHED = (Doubt.WARMING_UP, Doubt.SAMPLING, Doubt.SEARCHING)
FROM_WARM_UP = (
    Doubt.WARMING_UP,
    Doubt.SEARCHING,
    Doubt.STOPPED_IN_WARM_UP,
    Doubt.STOPPED_IN_SEARCH,
)


def doubts_about(run: Snapshot) -> list[str]:
    """None for a converged run of an exact method."""
    if run.method.is_approximate and run.check and run.ran_out_with_findings:  # as it is meant to
        return [Doubt.AVERAGE_OF_CHAINS]
    doubts: list[str] = [] if run.converged else [_shortfall(run)]
    return [*doubts, Doubt.APPROXIMATE] if run.method.is_approximate else doubts


def _shortfall(run: Snapshot) -> Doubt:
    if run.state is State.AT_LIMIT:
        return Doubt.AT_LIMIT
    if not run.state.is_final:
        if not run.is_provisional:
            return Doubt.SAMPLING
        return Doubt.SEARCHING if run.method.searches else Doubt.WARMING_UP
    if run.is_provisional:
        return Doubt.STOPPED_IN_SEARCH if run.method.searches else Doubt.STOPPED_IN_WARM_UP
    if run.chains_disagree:
        return Doubt.CHAINS_DISAGREE
    if run.state is not State.TIMED_OUT:
        return Doubt.STOPPED
    return Doubt.OUT_OF_ITERATIONS if run.is_out_of_iterations else Doubt.OUT_OF_TIME


def gap_sentence(gap: Gap, has_settled: bool, has_converged: bool) -> str:
    """Given whether the approximation has settled, and whether MCMC has converged."""
    doubts = ["the approximation has not settled"] * (not has_settled)
    doubts += ["MCMC has not converged"] * (not has_converged)
    return (
        f"{gap.sentence} This is unsure, since {' and '.join(doubts)}." if doubts else gap.sentence
    )


def note_on(runs: Iterable[tuple[str, Iterable[str]]]) -> str:
    """Each doubt with the names that it applies to, from pairs of a name and its doubts."""
    everyone: set[str] = set()
    doubted: dict[str, dict[str, None]] = {}
    for name, doubts in runs:
        everyone.add(name)
        for doubt in doubts:
            doubted.setdefault(doubt, {})[name] = None
    sentences = []
    for doubt, names in doubted.items():
        is_everyone = len(names) == len(everyone) > _MOST_NAMED_OF_ALL
        sentences.append(f"{doubt}: {'every model' if is_everyone else '; '.join(names)}.")
    return " ".join(sentences)


def note_on_run(run: Snapshot) -> str:
    return note_on([(run.model.settings.title, doubts_about(run))])
