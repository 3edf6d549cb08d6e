"""Each approximation's gap to the MCMC run that stands beside it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from priorscope._analysis import Gap
from priorscope._inference import Snapshot
from priorscope._plots.answers import remembered
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._studies import Job, gap_sentence, run_profile


class Gapped(NamedTuple):
    gap: Gap
    sentence: str  # with any doubt about either run
    is_sure: bool  # both have converged


def gap_between(run: Snapshot, exact: Snapshot) -> Gapped:
    profiles = remembered(run_profile, run), remembered(run_profile, exact)
    gap = Gap.between(run.model.data, *profiles, not run.method.is_point_estimate)
    sentence = gap_sentence(gap, run.converged, exact.converged)
    if not _as_job(run).approximates(_as_job(exact)):
        sentence += " MCMC fitted another model, so part of this gap is between the two models."
    return Gapped(gap, sentence, run.converged and exact.converged)


def _as_job(run: Snapshot) -> Job:
    return Job("", run.model.data, run.model.settings, run.sampler)


def exact_twin(run: Snapshot, fits: Iterable[Fit]) -> Snapshot | None:
    """A run of the same model on the same data, by an exact method."""
    others = (fit.snapshot for fit in fits if fit.snapshot and run.method.is_approximate)
    return next((other for other in others if _as_job(run).approximates(_as_job(other))), None)


def gap_of(fit: Fit, fits: Iterable[Fit]) -> Gapped | None:
    """None unless it is an approximation, and both runs have draws from after their warm-up."""
    run = fit.snapshot
    if not (run and run.has_draws) or run.is_provisional or run.model.is_prior_alone:
        return None
    twin = exact_twin(run, fits)
    return gap_between(run, twin) if twin and twin.has_findings else None


def gap_table(gaps: Iterable[tuple[str, Gap, str]]) -> Table:
    """From each model's name, gap and sentence."""
    rows = []
    for name, gap, sentence in gaps:
        row: dict[str, object] = {"Model": name}
        row |= {f"Width {region}": own.width_ratio for region, own in gap.regions.items()}
        row |= {f"Shift {region}": own.shift for region, own in gap.regions.items()}
        rows.append(row | {"Finding": sentence})
    title = (
        "The gap to MCMC: each band's width over MCMC's, and each curve's shift in posterior sds"
    )
    return Table("gaps", title, pd.DataFrame(rows))


def gaps_among(fits: Sequence[Fit], _: PlotContext) -> Table | None:
    found = [(fit.title, own.gap, own.sentence) for fit in fits if (own := gap_of(fit, fits))]
    return gap_table(found) if found else None
