"""What a prior says about itself."""

from dataclasses import dataclass
from enum import Enum


class Block(Enum):
    """A diagonal block of the Fisher information."""

    ALL = "all the weights"
    INPUT = "the input weights"
    OUTPUT = "the output weights"


@dataclass(frozen=True)
class Prior:
    """A density on the truncation region: the product of √det over some Fisher blocks."""

    name: str
    title: str
    formula: str
    meaning: str
    caveat: str
    blocks: tuple[Block, ...] = ()
