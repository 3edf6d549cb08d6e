"""Settings fields that describe themselves, for validation, widgets and command-line help."""

import dataclasses
import numbers
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

from priorscope._errors import PriorscopeError, quoted, unknown

Value = TypeVar("Value")
LONGEST_TEXT = 5000


@dataclass(frozen=True)
class Field:
    label: str
    help: str

    def checked(self, value: Any) -> Any:
        """Return the value in its stored form, or refuse it."""
        return value


@dataclass(frozen=True)
class Number(Field):
    low: float
    high: float
    whole: bool = False
    optional: bool = False

    def checked(self, value: Any) -> float | None:
        if value is None and self.optional:
            return None
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if not (is_number and self.low <= value <= self.high) or (self.whole and value % 1):
            kind = "a whole number" if self.whole else "a number"
            given = f"{value:,.12g}" if isinstance(value, float) else quoted(value).strip("'")
            raise PriorscopeError(
                f"{self.label} must be {kind} from {self.low:,.12g} to {self.high:,.12g}, "
                f"not {given or 'empty'}."
            )
        return int(value) if self.whole else float(value)


@dataclass(frozen=True)
class Choice(Field):
    options: Collection[str]
    optional: bool = False

    def checked(self, value: Any) -> str | None:
        if value is None and self.optional:
            return None
        if not isinstance(value, str) or value not in self.options:
            raise unknown(self.label.lower(), value, self.options)
        return value


@dataclass(frozen=True)
class Switch(Field):
    def checked(self, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise PriorscopeError(f"{self.label} must be True or False, not {quoted(value)}.")
        return bool(value)


@dataclass(frozen=True)
class Text(Field):
    """A name that only the data can check. None leaves it unset."""

    def checked(self, value: Any) -> str | None:
        if value is not None and len(str(value)) > LONGEST_TEXT:
            raise PriorscopeError(f"{self.label} may have at most {LONGEST_TEXT:,} characters.")
        return None if value is None else str(value)


@dataclass(frozen=True)
class Columns(Field):
    """One column name or several. None leaves the choice to the data."""

    may_be_empty: bool = False

    def checked(self, value: Any) -> tuple[str, ...] | None:
        if value is None:
            return None
        many = isinstance(value, Collection) and not isinstance(value, str)
        names = tuple(str(name) for name in value) if many else (str(value),)
        if not (names or self.may_be_empty):
            raise PriorscopeError(f"{self.label} is empty. Choose at least one column.")
        for name, count in Counter(names).items():
            if count > 1:
                raise PriorscopeError(f"{self.label} lists {quoted(name)} twice. List it once.")
        return names


@dataclass(frozen=True)
class Numbers(Field):
    """Distinct numbers in rising order, given as a list or as text with commas."""

    low: float
    high: float

    def checked(self, value: Any) -> tuple[float, ...]:
        try:
            items = (
                value.replace(",", " ").split() if isinstance(value, str) else np.atleast_1d(value)
            )
            values = tuple(sorted({float(item) for item in items}))
        except (TypeError, ValueError, OverflowError):
            values = ()
        if not (0 < len(values) <= 100 and all(self.low <= each <= self.high for each in values)):
            raise PriorscopeError(
                f"{self.label} must list up to 100 numbers from {self.low:g} to {self.high:,.12g}, "
                f"not {quoted(value)}."
            )
        return values


@dataclass(frozen=True)
class Listed(Field):
    """Up to `most` values in a given order, each checked as `item` is."""

    item: Field
    most: int

    def checked(self, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple | range | np.ndarray) or len(value) > self.most:
            raise PriorscopeError(f"{self.label} must be a list of at most {self.most:,} values.")
        return tuple(self.item.checked(each) for each in value)


@dataclass(frozen=True)
class Texts(Field):
    """Text under names, stored as sorted pairs."""

    def checked(self, value: Any) -> tuple[tuple[str, str], ...]:
        try:
            pairs = dict(value or ()).items()
        except (TypeError, ValueError):
            raise PriorscopeError(f"{self.label} must be a dict, not {quoted(value)}.") from None
        return tuple(
            sorted((str(name).replace("-", "_"), str(text).strip()) for name, text in pairs)
        )


def setting(default: Value, field: Field) -> Value:
    return dataclasses.field(default=default, metadata={"field": field})


@dataclass(frozen=True)
class Settings:
    """A frozen value whose fields, made with `setting`, are checked on construction."""

    def __post_init__(self) -> None:
        for name, field in self.fields().items():
            object.__setattr__(self, name, field.checked(getattr(self, name)))

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """A copy with whichever of the values belong to this class."""
        return self.picked_from({**vars(self), **values})

    @classmethod
    def fields(cls) -> dict[str, Field]:
        return {entry.name: entry.metadata["field"] for entry in dataclasses.fields(cls)}

    @classmethod
    def picked_from(cls, values: Mapping[str, Any]) -> Self:
        """Build from whichever of the values belong to this class."""
        return cls(**{name: values[name] for name in cls.fields() if name in values})
