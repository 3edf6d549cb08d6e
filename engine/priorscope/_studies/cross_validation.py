"""The jobs that compare some models, and how their outcomes assess each model."""

from collections.abc import Sequence
from dataclasses import replace

from priorscope._analysis import corrected_k_fold, followed_in, held_out_cases
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, quoted
from priorscope._likelihoods import require_utility
from priorscope._settings import NO_TIME_LIMIT, ComparisonSettings
from priorscope._studies.assessments import Assessment, Assessments
from priorscope._studies.batch import BatchResults
from priorscope._studies.job import LEAVE_ONE_OUT, TEST, TRAINING, Job
from priorscope._studies.reliability import Doubt
from priorscope._studies.weighing import Weighing

_SCORED_IN_FULL = {"loo": LEAVE_ONE_OUT, "kfold": TRAINING, "test": TEST}
_ONLY_WARM_UP = "It has only warm-up draws, so it has no scores. Run it for longer."


Candidate = tuple[Job, str]  # a fit to all training rows, and its colour


class CrossValidation:
    def __init__(
        self,
        candidates: Sequence[Candidate],
        settings: ComparisonSettings,
        seed: int,
        follow: str | None = None,
        effort: float = 1.0,
    ) -> None:
        self._settings = settings
        data = candidates[0][0].data
        _require_comparable([job for job, _ in candidates], settings)
        if follow:
            for own in {job.data for job, _ in candidates}:
                followed_in(own, follow)  # refuses a mistake before any work
        scored = (_SCORED_IN_FULL[settings.cv],)
        self._candidates = []
        for job, colour in candidates:
            is_paired = any(job.approximates(to) or to.approximates(job) for to, _ in candidates)
            asked = replace(job, scored=scored, is_compared=True, follow=follow)
            self._candidates.append((replace(asked, is_profiled=is_paired), colour))
        self._folds = held_out_cases(data, settings.folds, seed) if settings.cv == "kfold" else None
        self._divided: dict[Dataset, list[Dataset]] = {}  # models on the same data share them
        self._parts = [self._fold_jobs(job) for job, _ in candidates]
        self._weighings = {
            job: Weighing(job, seed, effort) for job, _ in self._candidates if settings.evidence
        }
        further = [*self._parts, *(weighing.jobs for weighing in self._weighings.values())]
        self.jobs = [job for job, _ in self._candidates] + [job for own in further for job in own]

    def _fold_jobs(self, full: Job) -> list[Job]:
        if self._folds is None:
            return []
        sampler = full.sampler
        if full.finished:  # its time limit was meant for a run that someone watches
            sampler = replace(sampler, max_seconds=NO_TIME_LIMIT)
        if full.data not in self._divided:
            self._divided[full.data] = [full.data.holding_out(cases) for cases in self._folds]
        return [
            Job(f"{full.name}, fold {number}", data, full.model, sampler, (TRAINING, TEST))
            for number, data in enumerate(self._divided[full.data], start=1)
        ]

    def assess(self, results: BatchResults) -> Assessments:
        pairs = zip(self._candidates, self._parts, strict=True)
        models = tuple(self._assessment(*candidate, parts, results) for candidate, parts in pairs)
        return Assessments(models, self._settings.cv, self._settings.folds, self._settings.utility)

    def _assessment(
        self, full: Job, colour: str, parts: list[Job], results: BatchResults
    ) -> Assessment:
        done = [outcome for job in (full, *parts) if (outcome := results[job])]
        scores = done[0].scores[full.scored[0]] if len(done) == 1 + len(parts) else None
        if scores and self._folds is not None:
            by_fold = [(fold.scores[TRAINING], fold.scores[TEST]) for fold in done[1:]]
            scores = corrected_k_fold(self._folds, scores, by_fold)
        problems = (
            (f"In fold {place}: " if place else "") + results.failures[job.key]
            for place, job in enumerate((full, *parts))
            if job.key in results.failures
        )
        unconverged = sum(not outcome.converged for outcome in done)
        weighed = self._weighings[full].assess(results) if self._weighings else None
        doubts = [doubt for outcome in done for doubt in outcome.doubts]
        if weighed and weighed.evidence and not weighed.evidence.agree:
            doubts.append(Doubt.ROUGH_EVIDENCE)
        problem = next(problems, None)
        assessed = Assessment(
            full,
            colour,
            results[full],
            scores,
            unconverged,
            problem,
            weighed,
            (*dict.fromkeys(doubts),),
        )
        if assessed.is_from_warm_up:
            return replace(assessed, outcome=None, scores=None, problem=problem or _ONLY_WARM_UP)
        return assessed


def _require_comparable(jobs: list[Job], settings: ComparisonSettings) -> None:
    data = jobs[0].data
    require_utility(settings.utility, data)
    for job in jobs:
        if not job.data.has_same_outcomes(data):
            raise PriorscopeError(
                f"{quoted(job.name)} and {quoted(jobs[0].name)} were fitted to different rows or "
                "targets, or with different weights. Compare runs on the same ones."
            )
        if settings.cv == "loo" and not job.model.method.can_be_reweighted:
            raise PriorscopeError(
                f"{quoted(job.name)} has no draws from a posterior to reweight for leave-one-out. "
                "Use k-fold (cv kfold), or test rows (cv test)."
            )
    if settings.cv == "test" and not len(data.test):
        raise PriorscopeError(
            "These data have no test rows. Give a test share, mark rows as train and test in a "
            "column named 'split', or use another method."
        )
    if settings.cv == "loo" and data.settings.fold_by:
        raise PriorscopeError(
            f"Leave-one-out cannot keep the rows of {quoted(data.settings.fold_by)} together. "
            "Use k-fold."
        )
