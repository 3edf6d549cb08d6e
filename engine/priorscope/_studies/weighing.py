"""The jobs that estimate a model's evidence, and the BIC and NIC of a network of its size."""

from dataclasses import dataclass

from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._inference import METHODS, MOST_HIDDEN, Evidence, combined
from priorscope._settings import (
    NO_TIME_LIMIT,
    ModelSettings,
    SamplerSettings,
    maximum_likelihood_of,
)
from priorscope._studies.batch import BatchResults
from priorscope._studies.job import Job


def evidence_jobs(
    name: str, data: Dataset, model: ModelSettings, seed: int, effort: float
) -> list[Job]:
    """Raises PriorscopeError if this model has no evidence."""
    sampler = SamplerSettings(seed=seed)
    model = model.with_values({"data_weight": 1})
    return [
        Job(f"{name}, evidence {place + 1}", data, model, sampler, replicate=place, effort=effort)
        for place in range(METHODS[model.method_name].evidence_replicates(data, model, effort))
    ]


def evidence_from(jobs: list[Job], results: BatchResults) -> Evidence | None:
    """Once all its replicates are in."""
    logs = [outcome.figures["log evidence"] for job in jobs if (outcome := results[job])]
    return combined(logs) if jobs and len(logs) == len(jobs) else None


@dataclass(frozen=True)
class Weighed:
    """As far as it is known."""

    evidence: Evidence | None = None
    problem: str | None = None  # why there is none
    bic: float | None = None
    nic: float | None = None
    is_diverging: bool = False  # of the maximum-likelihood fit


class Weighing:
    def __init__(self, full: Job, seed: int, effort: float) -> None:
        data = full.data
        model = full.model
        self._replicates: list[Job] = []
        self._problem: str | None = None
        try:
            if model.data_weight != 1:  # or it would take the share of the model at full weight
                raise PriorscopeError(
                    "Only models with the data at weight 1 are given their evidence."
                )
            self._replicates = evidence_jobs(full.name, data, model, seed, effort)
        except PriorscopeError as error:
            self._problem = str(error)
        self._maximum = None
        is_plain = (model.residual, model.transform) == ("normal", "none")
        if is_plain and model.uses("hidden") and model.hidden <= MOST_HIDDEN:
            # A tanh network has the same curves as a logistic one.
            activation = "relu" if model.activation == "relu" and model.hidden else None
            size = maximum_likelihood_of(model.hidden, activation, model.depth)
            name = f"Maximum likelihood, {model.size_in_words}"
            self._maximum = Job(
                name, data, size, SamplerSettings(max_seconds=NO_TIME_LIMIT), is_compared=True
            )
        self.jobs = [*self._replicates, *filter(None, [self._maximum])]

    def assess(self, results: BatchResults) -> Weighed:
        failures = (results.failures.get(job.key) for job in self._replicates)
        problem = self._problem or next(filter(None, failures), None)
        maximum = results[self._maximum] if self._maximum else None
        figures = maximum.figures if maximum else {}
        criteria = figures.get("BIC"), figures.get("NIC"), bool(figures.get("diverging"))
        return Weighed(evidence_from(self._replicates, results), problem, *criteria)
