"""The timing of a run: how far it may go, how long it has worked, and in what chunks."""

import math
import time

# An unhurried start: so many iterations, in so many seconds, the first ones slowest.
_UNHURRIED_ITERATIONS, _UNHURRIED_SECONDS = 2500, 2.6


class Allowance:
    """The iteration that chains may reach by now, given pauses, single steps and a speed limit."""

    def __init__(self, paused: bool, speed: float | None, is_unhurried: bool = False) -> None:
        self.paused, self.is_unhurried = paused, is_unhurried
        self.speed = speed  # iterations a second; None is as fast as possible
        self.restart(0)

    def restart(self, iteration: int) -> None:
        self._base, self._since = iteration, time.monotonic()

    def grant(self, iterations: int) -> None:
        self._base += iterations

    @property
    def limit(self) -> float:
        if self.paused:
            return self._base
        seconds = time.monotonic() - self._since
        if self.speed is not None:
            return self._base + math.floor(self.speed * seconds)
        if self.is_unhurried and seconds < _UNHURRIED_SECONDS:
            return self._base + math.ceil(
                math.pow(_UNHURRIED_ITERATIONS, seconds / _UNHURRIED_SECONDS)
            )
        return math.inf


class WorkClock:
    """Wall time with at least one step under way. Pauses and slow motion do not count."""

    def __init__(self) -> None:
        self.steps = 0
        self._banked = self._since = 0.0

    def add(self, seconds: float) -> None:
        self._banked += seconds

    def step_started(self) -> None:
        if self.steps == 0:
            self._since = time.monotonic()
        self.steps += 1

    def step_ended(self) -> None:
        self._banked, self._since = self.seconds, time.monotonic()
        self.steps -= 1

    @property
    def seconds(self) -> float:
        return self._banked + (time.monotonic() - self._since if self.steps else 0.0)


def next_chunk(chunk: int, done: int, seconds: float, wanted_seconds: float) -> int:
    """How many iterations to run at once, given that `done` of the last `chunk` took `seconds`."""
    if seconds == 0:  # under one tick of the clock, which is 16 ms on Windows
        return max(chunk, 2 * done)
    return max(1, int(min(done * wanted_seconds / seconds, 16 * chunk)))
