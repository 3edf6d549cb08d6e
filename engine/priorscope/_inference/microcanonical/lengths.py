"""How long an iteration is. Guesses from sizes stand in for a clock, so that a seed repeats."""

from priorscope._functions.network import Layout

_USUAL_MICROSECONDS = 2000  # for an iteration
_FEWEST_STEPS = 8
_MOST_STEPS = 256
_STEPS_FOR_A_DRAW = 3  # what it costs to begin an iteration, and to record it in double precision


def _step_microseconds(rows: int, layout: Layout) -> float:
    return 3 + 0.01 * layout.size + rows * (0.012 + 1e-4 * layout.size)


def steps_in_iteration(rows: int, layout: Layout) -> int:
    affordable = int(_USUAL_MICROSECONDS / _step_microseconds(rows, layout))
    return min(max(affordable, _FEWEST_STEPS), _MOST_STEPS)


def iteration_microseconds(rows: int, layout: Layout, steps: int | None = None) -> float:
    steps = steps or steps_in_iteration(rows, layout)
    return (steps + _STEPS_FOR_A_DRAW) * _step_microseconds(rows, layout)
