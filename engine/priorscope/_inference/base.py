"""What a run asks of a method of inference.

A method starts one or more streams, such as Markov chains. Each stream advances by iterations, and
each iteration gives a draw. The first iterations are the warm-up, in which a method tunes itself or
searches. After it, the streams meet at fixed iterations, and the method assesses their draws.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol, cast

from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, so_many
from priorscope._inference.snapshot import Snapshot, Standing, State
from priorscope._posterior import Model, exact_model, model_refusal
from priorscope._registry import Registry
from priorscope._settings import METHOD_CARDS, MethodCard, ModelSettings, SamplerSettings


class Stretch(NamedTuple):
    """Iterations to run, counted from the start of their phase."""

    start: int
    stop: int
    stride: int  # every stride-th iteration is recorded
    warming_up: bool


class Stream(Protocol):
    """One source of draws. Only one thread advances it at a time."""

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> int | None:
        """Write iteration (i + 1) × stride into row i of `draws`. Stop if abandon[0] gets set.

        A run's only stream may end the warm-up early, by returning its last iteration.
        """


class Confirmation(Protocol):
    """Further work that must bear out an assessment before a run may end on it."""

    @property
    def is_over(self) -> bool: ...

    def claim(self) -> Callable[[int, Flags], None] | None:
        """A step for any thread, if one is ready. It takes its most iterations, and `abandon`."""

    def conclude(self, streams: list[Stream]) -> Standing:
        """How the run stands after all. This may replace some of its streams."""


class Figure(NamedTuple):
    """A number by which to judge a run, as people read it."""

    label: str
    value: str
    meaning: str
    unit: str = ""  # words that follow the value where there is room
    is_alarming: bool = False


class Inference(MethodCard, ABC):
    """An instance serves one run, and is quick to make. Class methods also serve saved runs."""

    stream_count = 1
    warmup_length = 0
    warmup_share = math.inf  # of the time limit, at which the warm-up is cut short
    first_assessment = 1  # iterations after the warm-up

    def __init__(self, model: Model, sampler: SamplerSettings) -> None:
        self.model = model
        self.sampler = sampler

    @abstractmethod
    def start(self, rng: Generator) -> Stream:
        """Make one stream. No clock runs for the first, so that one should compile its kernels."""

    @abstractmethod
    def assess(self, run: Snapshot) -> Standing:
        """Judge the draws so far. No stream advances meanwhile."""

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        """Why the method cannot fit this model to these data, and what to use instead."""
        return model_refusal(data, settings, sampler)

    @classmethod
    def compose(cls, data: Dataset, settings: ModelSettings) -> Model:
        """The model whose draws the method makes."""
        return exact_model(data, settings)

    @classmethod
    def describe(cls, run: Snapshot) -> str:
        """How a run stands, in plain words. It has started, and has not failed."""
        if run.state is State.AT_LIMIT:
            return "The search stopped at its limit, before it had settled."
        if run.converged:
            return "It has converged."
        if not run.state.is_final:
            return "The curves are provisional until it has converged."
        return f"{why_unfinished(run)} {going_on(run)}"

    @classmethod
    def doubts(cls, run: Snapshot) -> list[str]:
        """Reasons to distrust a run's predictions, even if it has converged."""
        return []

    @classmethod
    def figures(cls, run: Snapshot) -> list[Figure]:
        return []

    @classmethod
    def effort(cls, run: Snapshot) -> str:
        """What was done, for a summary."""
        return f"{cls.title}, {so_many(run.iteration, 'iteration')}"

    @classmethod
    def progress(cls, run: Snapshot) -> float:
        """From 0 to 1, for a run that has not yet converged."""
        return min(run.iteration / (run.warmup_length + 1), 0.97)

    @classmethod
    def shows_sensitivity(cls, model: Model) -> bool:
        """Whether reweighting its draws tells what a stronger or a weaker prior would do."""
        return cls.can_be_reweighted

    @classmethod
    def evidence_replicates(cls, data: Dataset, settings: ModelSettings, effort: float) -> int:
        """How many times to call `estimate_evidence`. Raises PriorscopeError if there is none."""
        raise PriorscopeError(
            f"{cls.title} gives no evidence, which is an integral over the whole prior. Use MCMC."
        )

    @classmethod
    def estimate_evidence(
        cls, data: Dataset, settings: ModelSettings, effort: float, seed: Sequence[int]
    ) -> Iterator[float | None]:
        """Work in short steps. The last one gives the log evidence, in the data's units."""
        raise NotImplementedError

    @property
    def seconds_to_first_draw(self) -> float:
        """A guess, by which a run that could show nothing within its time limit is refused."""
        return self.model.setup_seconds

    @property
    def workspace_count(self) -> int:
        """How many of the model's workspaces it holds at once."""
        return self.stream_count

    @property
    def iteration_limit(self) -> int | None:
        """For a run with no time limit, if the method might never converge."""
        return None

    def before_assessing(self) -> None:
        """Import whatever `assess` needs. The time limit does not count this."""

    def confirmation(self, run: Snapshot) -> Confirmation | None:
        """For a run whose last assessment would end it."""
        return None

    def adapt(self, run: Snapshot, streams: list[Stream]) -> None:
        """Mend or replace any streams that the last assessment found wanting. It must be quick."""


METHODS = cast("Registry[type[Inference]]", METHOD_CARDS)


def going_on(run: Snapshot) -> str:
    """How to give the run what more it needs, in a sentence."""
    if not run.state.is_final:
        return "Let it run."
    return "Allow more iterations." if run.is_out_of_iterations else "Allow more time."


def why_unfinished(run: Snapshot) -> str:
    """A sentence for a run that ended before it converged."""
    if run.state is State.CANCELLED:
        return "Not converged: cancelled."
    return f"Not converged: {'iterations' if run.is_out_of_iterations else 'time'} ran out."
