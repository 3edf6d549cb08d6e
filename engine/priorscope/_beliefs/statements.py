"""The kinds of belief, as values. Every number is in the data's own units."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# Values for some of the user's columns. A label's value is the place of its level.
type Place = Mapping[str, float]
type Span = tuple[float, float]


@dataclass(frozen=True)
class Belief:
    text: str  # as the user wrote it
    output: int  # the class or the target of which it speaks

    @property
    def inputs(self) -> tuple[str, ...]:
        """Those that it names."""
        name = getattr(self, "input", None)
        return (name,) if name else ()


@dataclass(frozen=True)
class Value(Belief):
    """The prediction at one place, or a contrast: that at one place less that at another.

    Two finite ends make a 95% interval. Otherwise the finite one is a floor or a ceiling.
    """

    places: tuple[Place, ...]
    low: float
    high: float

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(self.places[0])

    @property
    def is_contrast(self) -> bool:
        return len(self.places) > 1


@dataclass(frozen=True)
class Bound(Belief):
    """A floor, a ceiling or both. With no input, they hold along every input."""

    input: str | None
    span: Span | None  # None is the input's whole domain, and either end may be infinite
    low: float
    high: float
    among: Place = field(default_factory=dict)  # other inputs' values, if it holds only at those


@dataclass(frozen=True)
class Shape(Belief):
    """The sign of the curve's slope along one input, or of its second derivative."""

    input: str
    span: Span | None
    name: str  # one of SHAPES
    among: Place = field(default_factory=dict)  # as for a bound

    @property
    def order(self) -> int:
        """Of the derivative."""
        return SHAPES[self.name][0]

    @property
    def sign(self) -> int:
        return SHAPES[self.name][1]


SHAPES = {"increasing": (1, 1), "decreasing": (1, -1), "convex": (2, 1), "concave": (2, -1)}


@dataclass(frozen=True)
class Size(Belief):
    """The typical standard deviation of a curve over the training rows."""

    amount: float


@dataclass(frozen=True)
class Length(Belief):
    """A curve's typical size, divided by its root mean square slope along one input."""

    input: str
    amount: float


# These multiply the prior by a factor. A size or a length sets its scales instead.
type Condition = Value | Bound | Shape
