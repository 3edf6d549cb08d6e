"""Widths in the notation of Neal's FBM: `[x]width[:ν_group[:ν_subgroup]]`."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from priorscope._errors import PriorscopeError, quoted

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NOTATION = re.compile(rf"(x?)({_NUMBER})(?::({_NUMBER})?(?::({_NUMBER})?)?)?")
WIDTH_RANGE = (1e-6, 1e6)
_DOFS = (0.1, 1e4)


@dataclass(frozen=True)
class Slot:
    """A place in a model that takes a width."""

    label: str
    help: str
    has_sources: bool = False  # whether `x` and a subgroup ν mean anything


SLOTS = {
    "input_weights": Slot(
        "Input weights",
        "From the inputs to the hidden units. Larger ones make sharper bends.",
        True,
    ),
    "hidden_biases": Slot(
        "Hidden biases", "Larger ones spread the bends farther along the inputs."
    ),
    "hidden_weights": Slot(
        "Hidden weights",
        "From one hidden layer to the next. Small ones flatten the curves, and large ones turn "
        "them to noise.",
        True,
    ),
    "output_weights": Slot(
        "Output weights",
        "From the hidden units to the outputs. Larger ones make taller curves.",
        True,
    ),
    "output_biases": Slot("Output biases", "The overall level of the outputs."),
    "scale": Slot("Amplitude η", "How far the function strays from zero."),
    "relevance": Slot("Relevances ρ", "How quickly the function varies with each input.", True),
    "jitter": Slot("Jitter J", "A fixed extra noise, which keeps the covariance well conditioned."),
    "noise": Slot("Noise σ", "How far observations scatter about the curve."),
}


class Gains(NamedTuple):
    """Factors on a prior's scales, which give its curves a stated size and length."""

    height: float = 1.0  # on the output weights, or a process's amplitude
    steepness: float = (
        1.0  # on all the hidden layers' weights and biases, or a process's relevances
    )
    stretches: tuple[tuple[str, float], ...] = ()  # further ones, on single inputs


def resized(text: str, width: float) -> str:
    """The same notation with another width."""
    return re.sub(_NUMBER, f"{width:g}", text, count=1)


@dataclass(frozen=True)
class Width:
    """A missing ν is infinite: that level does not vary."""

    width: float
    group_dof: float = math.inf
    subgroup_dof: float = math.inf
    scaled: bool = False

    @classmethod
    def parse(cls, text: str, slot: str) -> "Width":
        label = SLOTS[slot].label
        match = _NOTATION.fullmatch(text.replace(" ", ""))
        if not match:
            raise PriorscopeError(
                f"{label}: {quoted(text)} is not a scale. Write [x]scale[:ν[:ν]], as in 2, "
                "0.05:0.5 or x0.05:0.5:1."
            )
        group, subgroup = (float(dof) if dof else math.inf for dof in match.groups()[2:])
        parsed = cls(float(match[2]), group, subgroup, bool(match[1]))
        dofs_fit = all(_DOFS[0] <= float(dof) <= _DOFS[1] for dof in match.groups()[2:] if dof)
        if not (WIDTH_RANGE[0] <= parsed.width <= WIDTH_RANGE[1] and dofs_fit):
            raise PriorscopeError(
                f"{label}: in {quoted(text)}, the scale must be from 1e-6 to 1e6, and each ν from "
                "0.1 to 10,000."
            )
        if (parsed.scaled or parsed.has_subgroups) and not SLOTS[slot].has_sources:
            raise PriorscopeError(f"{label}: leave out the x and the second ν of {quoted(text)}.")
        return parsed

    @property
    def is_fixed(self) -> bool:
        return self.group_dof == self.subgroup_dof == math.inf

    @property
    def has_subgroups(self) -> bool:
        return self.subgroup_dof < math.inf

    def for_sources(self, count: int) -> float:
        """The width, shrunk if it has an `x` so that the sum over sources has a limit."""
        dof = self.subgroup_dof
        if not self.scaled:
            return self.width
        if dof < 2:
            return float(self.width / count ** (1 / dof))
        if dof == 2:
            return self.width / math.sqrt(count * (math.log(count) if count >= 3 else 1))
        return self.width / math.sqrt(count / (1 - 2 / dof))
