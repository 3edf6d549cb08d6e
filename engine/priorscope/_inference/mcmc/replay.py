"""Repeat a run's first chain from its seed, to see what one of its iterations did.

Keeping every path would slow every run. A chain is a function of its seed, so a second copy makes
the very same moves. Its draw is checked against the run's own.
"""

import threading
import weakref
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import copy, entry_point
from priorscope._errors import PriorscopeError
from priorscope._functions.network import Region, bounce
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.method import MarkovChains
from priorscope._inference.snapshot import Snapshot
from priorscope._posterior import ACCEPTANCE, Model, NetworkModel, Trail, Visit, new_trail
from priorscope._settings import SamplerSettings

_MOST_VISITS = 2400
_MOST_RECENT = 24  # iterations
_PARTS_OF_A_LEAP = 256  # at which one that meets the bound is drawn
_MICROSECONDS_AT_ONCE = 50_000


class Attempt(NamedTuple):
    """One trajectory, or one Metropolis proposal."""

    path: Floats  # (points, d), from where the chain stood
    leaps: Floats  # (leaps, d): the ends of its leapfrog steps, if it is a trajectory
    reflections: Floats  # (reflections, d): where it met the bound
    is_accepted: bool


@dataclass(frozen=True, eq=False)
class Iteration:
    number: int
    is_warming_up: bool
    start: Floats  # (d,)
    attempts: list[Attempt]
    draw: Floats  # its weights, and then all else
    recent: Floats  # (iterations, d): where the chain stood before, from the oldest to `start`

    @property
    def end(self) -> Floats:
        return self.draw[: len(self.start)]


@entry_point
def _fill_leap(region: Region, start: Floats, push: Floats, path: Floats, pushes: Floats) -> None:
    for part in range(len(path)):
        copy(start, path[part])
        copy(push, pushes[part])
        bounce(region, path[part], pushes[part], part / (len(path) - 1))


def _trajectory(region: Region, points: Floats, pushes: Floats, is_accepted: bool) -> Attempt:
    parts = [points[:1]]
    reflections = [points[:0]]
    for start, end, push in zip(points, points[1:], pushes[1:], strict=False):
        if region.bound < np.inf and not np.allclose(start + push, end):
            path, turned = np.zeros((2, _PARTS_OF_A_LEAP, len(start)))
            _fill_leap(region, start, push, path, turned)
            corners = path[1:][(turned[1:] != turned[:-1]).any(axis=1)]
            parts.append(corners)
            reflections.append(corners)
        parts.append(end[None])
    return Attempt(np.vstack(parts), points[1:], np.vstack(reflections), is_accepted)


def _attempts(trail: Trail, start: Floats, region: Region) -> list[Attempt]:
    visits = trail.visits[: trail.length[0]]
    firsts = np.flatnonzero(np.isin(visits, (Visit.START, Visit.PROPOSAL)))
    attempts = []
    for first, stop in zip(firsts, [*firsts[1:], len(visits)], strict=False):
        is_accepted = bool(visits[stop - 1] == Visit.ACCEPTED)
        points = trail.points[first : stop - is_accepted].copy()
        if visits[first] == Visit.START:
            attempts.append(_trajectory(region, points, trail.pushes[first:stop], is_accepted))
        else:
            attempts.append(
                Attempt(np.vstack([start, points]), points[:0], points[:0], is_accepted)
            )
        start = points[-1] if is_accepted else start
    return attempts


class _Replay:
    def __init__(self, run: Snapshot) -> None:
        assert isinstance(run.model, NetworkModel)
        method = MarkovChains(run.model, run.sampler)
        seed = np.random.SeedSequence(run.sampler.seed).spawn(1)[0]
        chain = method.start(np.random.default_rng(seed))
        assert isinstance(chain, Chain)
        self.microseconds = method.iteration_microseconds
        self.sampler = run.sampler
        self.reached = 0
        self.last: Iteration | None = None
        self.positions: dict[int, Floats] = {}  # after some of the iterations
        self._chain = chain
        self._warmup = run.warmup_length
        self._region = run.model.region
        self._draw = np.zeros((1, run.model.blocks.width))

    def leads_to(self, number: int, checked: int) -> bool:
        return self.reached <= number and (self.reached < checked or checked in self.positions)

    def _advance(self, chain: Chain, stop: int) -> None:
        is_warming_up = self.reached < self._warmup
        offset = 0 if is_warming_up else self._warmup
        stop = min(stop, self._warmup) if is_warming_up else stop
        stretch = Stretch(self.reached - offset, stop - offset, stop - offset, is_warming_up)
        chain.advance(stretch, self._draw, np.zeros(1, dtype=np.bool_))
        self.reached = stop

    def go_to(self, number: int, checked: int) -> None:
        """Keep its position after iteration `checked`, and after the last few."""
        first = max(number - _MOST_RECENT, self._warmup if number > self._warmup else 0)
        position = self._chain.transition.walker.position
        kept = sorted({checked, *range(first, number)} - {number})
        for stop in kept:
            while self.reached < stop:
                stop_if_cancelled()
                count = 1 + int(_MICROSECONDS_AT_ONCE / self.microseconds)
                self._advance(self._chain, min(self.reached + count, stop))
            if self.reached == stop:
                self.positions[stop] = position.copy()
        self.positions = {at: self.positions[at] for at in kept if at in self.positions}
        recent = np.array([own for at, own in self.positions.items() if at >= first])
        start = position.copy()
        trail = new_trail(_MOST_VISITS, len(start))
        self._advance(replace(self._chain, target=self._chain.target._replace(trail=trail)), number)
        attempts = _attempts(trail, start, self._region)
        if self.sampler.method == "appendix":  # which judges its legs together, by their windows
            is_accepted = bool(self._draw[0, ACCEPTANCE])
            attempts = [attempt._replace(is_accepted=is_accepted) for attempt in attempts]
        self.positions[number] = position.copy()
        draw = self._draw[0].copy()
        self.last = Iteration(number, number <= self._warmup, start, attempts, draw, recent)


_replays: "weakref.WeakKeyDictionary[Model, _Replay]" = weakref.WeakKeyDictionary()
_lock = threading.Lock()


def _same_chain(first: SamplerSettings, second: SamplerSettings) -> bool:
    limits = {name: getattr(second, name) for name in ("ess", "max_seconds", "max_iterations")}
    return replace(first, **limits) == second


def _last_record(run: Snapshot, number: int) -> tuple[int, Floats]:
    """The first chain's last kept draw up to an iteration, or else its first, with its number."""
    phases = [phase for phase in (run.warmup, run.sampling) if len(phase)]
    phase = phases[-1] if phases[-1].iterations[0] <= number else phases[0]
    place = max(int(np.searchsorted(phase.iterations, number, side="right")) - 1, 0)
    return int(phase.iterations[place]), phase.draws[0, place]


def replayed_iteration(
    run: Snapshot, most_seconds: float, step: int | None = None
) -> Iteration | None:
    """The first chain's `step`-th after its warm-up, or else the one that made its latest draw.

    It is None if it would take too long to reach. Raises PriorscopeError if there is none to show.
    """
    if run.method is not MarkovChains:
        raise PriorscopeError(
            f"{run.method.title} makes no proposals, so there is no step to draw."
        )
    if run.model.is_prior_alone:
        raise PriorscopeError("Without the data there is no posterior, and no step to draw.")
    number = int((run.sampling if len(run.sampling) else run.warmup).iterations[-1])
    number = min(number, run.warmup_length + step) if step else number
    checked, recorded = _last_record(run, number)
    number = max(number, checked)
    with _lock:
        replay = _replays.pop(run.model, None)  # so that no other thread can move it meanwhile
    if not (
        replay and _same_chain(replay.sampler, run.sampler) and replay.leads_to(number, checked)
    ):
        replay = _Replay(run)
    try:
        if (number - replay.reached) * replay.microseconds > 1e6 * most_seconds:
            return None
        if replay.reached < number:
            replay.go_to(number, checked)
        found = replay.last
        position = replay.positions[checked]
    finally:
        with _lock:
            _replays[run.model] = replay
    if not (found and np.array_equal(position, recorded[: len(position)])):
        raise PriorscopeError(
            "This chain cannot be repeated here: it was tempered or restarted on the way, or it "
            "ran on another machine. Try Next step, which begins earlier."
        )
    return found
