"""One iteration of a chain, as marks on the plane of two weights and in words."""

import numpy as np

from priorscope._arrays import Floats
from priorscope._colours import ACCEPTED_COLOUR, INK, REJECTED_COLOUR
from priorscope._errors import so_many
from priorscope._inference import Attempt, Iteration
from priorscope._plots.chart import Mark, Shape


def _leading(step: Iteration) -> tuple[list[Attempt], list[Attempt]]:
    """Its trajectories or its one proposal, and then any further moves."""
    trajectories = [attempt for attempt in step.attempts if len(attempt.leaps)]
    leading = trajectories or (step.attempts if len(step.attempts) == 1 else [])
    return leading, [
        attempt for attempt in step.attempts if not any(attempt is own for own in leading)
    ]


def step_marks(step: Iteration, places: tuple[int, int]) -> list[Mark]:
    def mark(shape: Shape, label: str, colour: str, points: Floats, keyed: bool = True) -> Mark:
        x, y = np.atleast_2d(points)[:, list(places)].T
        return Mark(shape, label, colour, keyed=keyed, x=x, y=y)

    leading, further = _leading(step)
    marks = []
    if hops := [attempt.path for attempt in further if attempt.is_accepted]:
        lifted = np.vstack([np.vstack([hop, np.nan * hop[:1]]) for hop in hops])
        marks.append(mark(Shape.DASHED, "Other accepted moves", ACCEPTED_COLOUR, lifted))
    for attempt in leading:
        colour = ACCEPTED_COLOUR if attempt.is_accepted else REJECTED_COLOUR
        kind = "trajectory" if len(attempt.leaps) else "proposal"
        label = f"{'Accepted' if attempt.is_accepted else 'Rejected'} {kind}"
        marks.append(mark(Shape.LINE, label, colour, attempt.path))
        if len(attempt.leaps):
            marks.append(mark(Shape.SPECKS, "Leapfrog steps", colour, attempt.leaps, False))
        if len(attempt.reflections):
            marks.append(mark(Shape.RINGS, "Reflection", colour, attempt.reflections))
        if not attempt.is_accepted:
            marks.append(mark(Shape.CROSSES, label, colour, attempt.path[-1], False))
    marks.append(mark(Shape.RINGS, "Where chain 1 was", INK, step.start))
    return [*marks, mark(Shape.DOTS, "Where it is now", INK, step.end)]


def recent_mark(step: Iteration, places: tuple[int, int]) -> Mark:
    x, y = step.recent[:, list(places)].T
    return Mark(Shape.DASHED, "Its last few draws", INK, x=x, y=y)


def step_sentence(step: Iteration) -> str:
    leading, further = _leading(step)
    words = [f"Iteration {step.number:,} of chain 1{', in warm-up' * step.is_warming_up}."]
    if leading:
        verdict = "accepted" if leading[-1].is_accepted else "rejected"
        leaps = sum(len(attempt.leaps) for attempt in leading)
        reflections = sum(len(attempt.reflections) for attempt in leading)
        subject = f"A trajectory of {so_many(leaps, 'leapfrog step')}" if leaps else "One proposal"
        bounces = f", with {so_many(reflections, 'reflection')} off the bound," * bool(reflections)
        words.append(f"{subject}{bounces} was {verdict}.")
    if further:
        accepted = sum(attempt.is_accepted for attempt in further)
        moves = so_many(len(further), "other move" if leading else "move")
        words.append(f"It tried {moves}, and accepted {accepted:,}.")
    if np.array_equal(step.start, step.end):
        words.append("The chain stays where it was.")
    return " ".join(words)
