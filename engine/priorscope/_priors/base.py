"""What a prior says about itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Block(Enum):
    """A diagonal block of the Fisher information."""

    ALL = "all the weights"
    INPUT = "the input weights"
    OUTPUT = "the output weights"


class Family(Enum):
    DEFAULT = auto()  # on a truncated logistic network: √det of each of some Fisher blocks
    REFERENCE = auto()  # the same, times the Berger-Bernardo integrals
    GAUSSIAN = auto()  # on a tanh network: Gaussian weights with given widths
    PROCESS = auto()  # a Gaussian process


@dataclass(frozen=True, eq=False)
class Prior:
    name: str
    title: str
    formula: str
    meaning: str
    caveat: str
    family: Family = Family.DEFAULT
    blocks: tuple[Block, ...] = ()
    widths: Mapping[str, str] = field(default_factory=dict)  # defaults, in FBM's notation

    @property
    def is_truncated(self) -> bool:
        return self.family in (Family.DEFAULT, Family.REFERENCE)
