"""The models of a comparison, with whatever is known of each so far."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from priorscope._analysis import (
    Gap,
    Member,
    Scores,
    Units,
    beat_probabilities,
    expected_utilities,
    pareto_limit,
    stacking_weights,
    without_rounding_noise,
)
from priorscope._arrays import Flags, Floats, Ints
from priorscope._data import Dataset, Rows
from priorscope._inference import Evidence, new_model
from priorscope._likelihoods import UTILITIES
from priorscope._settings import CV_METHODS, LOG_DENSITY
from priorscope._studies.job import TEST, Job
from priorscope._studies.outcome import Outcome
from priorscope._studies.reliability import FROM_WARM_UP, UNFINISHED, gap_sentence, note_on
from priorscope._studies.weighing import Weighed

_NEGLIGIBLE_WEIGHT = 1e-3
_MOST_AVERAGED_DRAWS = 4096


@dataclass(frozen=True, eq=False)
class Assessment:
    job: Job  # the fit to all training rows, whose name is the model's
    colour: str
    outcome: Outcome | None
    scores: Scores | None  # None until all its jobs are done
    unconverged: int  # of its runs, folds included
    problem: str | None
    weighed: Weighed | None = None  # if its evidence was asked for
    doubts: tuple[str, ...] = ()  # about any of its runs, folds included

    @property
    def is_sampling(self) -> bool:
        return any(doubt in UNFINISHED for doubt in self.doubts)

    @property
    def is_from_warm_up(self) -> bool:
        """Such a model gets no scores and no curve."""
        return any(doubt in FROM_WARM_UP for doubt in self.doubts)

    @property
    def evidence(self) -> Evidence | None:
        return self.weighed.evidence if self.weighed else None

    @property
    def name(self) -> str:
        return self.job.name

    @property
    def converged(self) -> bool:
        return self.scores is not None and not self.unconverged

    def values(self, utility: str = LOG_DENSITY) -> Floats:
        assert self.scores
        return np.asarray(self.scores.values[self.job.data.likelihood.utilities.index(utility)])

    @property
    def cases(self) -> Floats:
        """The weight of each scored row."""
        data = self.job.data
        return (data.test if self.job.scored == (TEST,) else data.train).cases

    @property
    def elpd(self) -> float:
        return float(self.values()[0] @ self.cases)

    @property
    def monte_carlo_error(self) -> float:
        totals = self.values() @ self.cases
        return float(without_rounding_noise(totals[1:].std(ddof=1), totals[0]))

    @property
    def error_dof(self) -> int | None:
        """If its Monte Carlo error rests on whole chains, that error's degrees of freedom."""
        has_chains = self.outcome is not None and self.outcome.rhat is not None
        return self.job.sampler.chains - 1 if self.unconverged and has_chains else None

    @property
    def pareto_limit(self) -> float:
        return pareto_limit(self.outcome.draws if self.outcome else 0)

    @property
    def unreliable_rows(self) -> Ints:
        """The table's numbers for the rows that neither reweighting nor a refit has left out."""
        return self.job.data.train.numbers[np.flatnonzero(self.is_unreliable)]

    @property
    def is_unreliable(self) -> Flags:
        if not self.scores:
            return np.empty(0, dtype=np.bool_)
        return (self.scores.pareto_k > self.pareto_limit) & ~self.scores.is_refitted

    @property
    def refitted_rows(self) -> Ints:
        chosen = np.flatnonzero(self.scores.is_refitted if self.scores else ())
        return self.job.data.train.numbers[chosen]


@dataclass(frozen=True, eq=False)
class Assessments:
    models: tuple[Assessment, ...]
    method: str
    folds: int
    utility: str = LOG_DENSITY

    @property
    def data(self) -> Dataset:
        return self.models[0].job.data

    @property
    def rows(self) -> Rows:
        return self.data.test if self.method == "test" else self.data.train

    @property
    def note(self) -> str:
        """Which models are not reliable or not exact, and why."""
        return note_on((model.name, model.doubts) for model in self.models)

    @cached_property
    def units(self) -> Units:
        """Of the scored rows."""
        return Units(self.rows.clusters, self.rows.cases, self.data.repeats(self.rows))

    @property
    def method_title(self) -> str:
        return f"{self.folds}-fold" if self.method == "kfold" else CV_METHODS[self.method]

    @cached_property
    def ranked(self) -> list[Assessment]:
        """Those with scores, from the highest log predictive density down."""
        return sorted(
            (model for model in self.models if model.scores), key=lambda model: -model.elpd
        )

    @cached_property
    def gaps(self) -> dict[Assessment, tuple[Gap, str]]:
        """With its sentence, for each approximation whose model MCMC has fitted too."""
        gaps = {}
        for model, exact in itertools.permutations(self.models, 2):
            if not (model.outcome and exact.outcome and model.job.approximates(exact.job)):
                continue
            own = model.outcome.profile
            usual = exact.outcome.profile
            assert own is not None and usual is not None
            gap = Gap.between(model.job.data, own, usual, not model.job.is_point_estimate)
            gaps[model] = gap, gap_sentence(gap, model.outcome.converged, exact.outcome.converged)
        return gaps

    @property
    def has_evidence(self) -> bool:
        return any(model.weighed for model in self.models)

    @cached_property
    def evidence_weights(self) -> dict[Assessment, float]:
        """Each model's probability, if all that have evidence were equally likely before."""
        logs = {model: model.evidence.log for model in self.models if model.evidence}
        return dict(zip(logs, softmax([*logs.values()]).tolist() if logs else (), strict=True))

    @cached_property
    def stacking_weights(self) -> dict[Assessment, float]:
        densities = np.array([model.values()[0] for model in self.ranked])
        return dict(
            zip(
                self.ranked,
                stacking_weights(densities, self.rows.cases).tolist() if self.ranked else (),
                strict=True,
            )
        )

    def members(
        self, weights: dict[Assessment, float], inputs_of: Callable[[Dataset], Floats]
    ) -> list[Member]:
        """Of an average with these weights. `inputs_of` codes the rows to predict for."""
        found = []
        for model, weight in weights.items():
            job = model.job
            sample = model.outcome.sample if model.outcome else None
            if weight < _NEGLIGIBLE_WEIGHT:
                continue
            if run := job.finished:
                fitted = run.model
                draws = run.pooled(min(_MOST_AVERAGED_DRAWS, run.model.most_draws))
            elif sample is not None:
                fitted = new_model(job.data, job.model)
                draws = sample
            else:
                continue
            found.append(Member(fitted, draws, inputs_of(job.data), weight, sampler=job.sampler))
        return found

    @cached_property
    def _bootstraps(self) -> dict[str, Floats]:
        return {}

    def bootstrap(self, utility: str = LOG_DENSITY) -> Floats:
        """Draws of the expected utility for a row, as (ranked models, draws)."""
        if utility not in self._bootstraps:
            values = [model.values(utility) for model in self.ranked]
            draws = expected_utilities(values, self.units) if values else np.empty((0, 1))
            self._bootstraps[utility] = draws
        return self._bootstraps[utility]

    def probabilities(self, utility: str = LOG_DENSITY) -> Floats:
        """That each ranked model predicts better than each other."""
        return beat_probabilities(UTILITIES[utility].sign * self.bootstrap(utility))
