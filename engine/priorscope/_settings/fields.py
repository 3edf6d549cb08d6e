"""Settings fields that check, parse and describe themselves.

The keyword, the option, the link's field, the widget and the manual's line all follow from these.
"""

import csv
import dataclasses
import functools
import json
import math
import numbers
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._settings.prior_registry import PriorRegistry

LONGEST_TEXT = 5000


def comma_separated(text: str) -> list[str]:
    """An item that holds a comma goes in double quotes."""
    one_line = text.replace("\n", " ").replace("\r", " ")
    cells = next(csv.reader([one_line], skipinitialspace=True), [])
    return [item.strip() for item in cells if item.strip()]


def from_json(text: str) -> Any:
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()  # JSON can spell half a character
    except (ValueError, RecursionError):
        raise PriorscopeError(f"{quoted(text)} cannot be read.") from None
    return value


@dataclass(frozen=True)
class Field:
    label: str
    _: dataclasses.KW_ONLY
    help: str = ""
    keyword: str = ""  # in the library and on the command line, if not the field's own name
    unset: str = ""  # what an empty default stands for
    is_specific: bool = False  # to the priors, residual models or samplers that list it as used

    placeholder: ClassVar[str] = "NAME"

    def checked(self, value: Any) -> Any:
        """Return the value in its stored form, or refuse it."""
        return value

    def parse(self, text: str) -> Any:
        """What a person means by this text. Anything else is passed on, for `checked` to refuse."""
        return text

    def format(self, value: Any) -> str:
        """The reverse of `parse`."""
        if isinstance(value, tuple):
            words = map(self.format, value)
            return ", ".join(f'"{word}"' if "," in word else word for word in words)
        return f"{value:.10g}" if isinstance(value, float) else "" if value is None else str(value)

    @property
    def limits(self) -> str:
        """The values that it takes, as a sentence."""
        return ""


@dataclass(frozen=True)
class Number(Field):
    low: float
    high: float
    whole: bool = False
    optional: bool = False
    may_be_infinite: bool = False

    placeholder = "N"

    @property
    def limits(self) -> str:
        return f"From {self._range}." if self.high <= 1e6 else ""

    @property
    def _range(self) -> str:
        return f"{self.low:,.12g} to {self.high:,.12g}{', or inf' if self.may_be_infinite else ''}"

    def parse(self, text: str) -> float | str | None:
        if self.optional and text.strip().lower() in ("", "auto", "automatic"):
            return None
        try:
            return float(text)
        except ValueError:
            return text

    def checked(self, value: Any) -> float | None:
        if value is None and self.optional:
            return None
        if self.may_be_infinite and str(value) == "inf":
            return math.inf
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if not (is_number and self.low <= value <= self.high) or (self.whole and value % 1):
            kind = "a whole number" if self.whole else "a number"
            given = f"{value:,.12g}" if isinstance(value, float) else quoted(value).strip("'")
            if isinstance(value, str) and not isinstance(self.parse(value), str | None):
                given = f"the text {quoted(value)}"
            raise PriorscopeError(
                f"{self.label} must be {kind} from {self._range}, not {given or 'empty'}."
            )
        return int(value) if self.whole else float(value)


@dataclass(frozen=True)
class Choice(Field):
    options: Collection[str]
    optional: bool = False

    @property
    def limits(self) -> str:
        return f"One of: {', '.join(self.options)}."

    @property
    def titles(self) -> dict[str, str]:
        """What a menu calls each option. A mapping gives titles, or things that have one."""
        if not isinstance(self.options, Mapping):
            return {name: name for name in self.options}
        return {
            name: option if isinstance(option, str) else option.title
            for name, option in self.options.items()
        }

    def checked(self, value: Any) -> str | None:
        if value is None and self.optional:
            return None
        if isinstance(self.options, PriorRegistry):
            value = self.options.key_of(value)
        if not isinstance(value, str) or value not in self.options:
            raise unknown(self.label.lower(), value, self.options)
        return value


@dataclass(frozen=True)
class Switch(Field):
    def parse(self, text: str) -> bool | str:
        return {"true": True, "false": False}.get(text.lower(), text)

    def checked(self, value: Any) -> bool:
        if type(value).__name__ != "bool":  # NumPy's has that name too, and is slow to import
            raise PriorscopeError(f"{self.label} must be True or False, not {quoted(value)}.")
        return bool(value)


@dataclass(frozen=True)
class Text(Field):
    """A name that only the data can check. None leaves it unset."""

    def checked(self, value: Any) -> str | None:
        if isinstance(value, Collection) and not isinstance(value, str):
            raise PriorscopeError(f"{self.label} takes one name as text, and not a list of values.")
        if value is not None and len(str(value)) > LONGEST_TEXT:
            raise PriorscopeError(f"{self.label} may have at most {LONGEST_TEXT:,} characters.")
        return None if value is None else str(value)


@dataclass(frozen=True)
class Columns(Field):
    """One column name or several. None leaves the choice to the data."""

    may_be_empty: bool = False

    placeholder = "A,B"

    def parse(self, text: str) -> list[str]:
        return comma_separated(text)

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

    placeholder = "A,B"

    def checked(self, value: Any) -> tuple[float, ...]:
        try:
            items = value.replace(",", " ").split() if isinstance(value, str) else value
            items = [items] if isinstance(items, numbers.Real) else items
            values = tuple(sorted({float(item) for item in items}))
        except (TypeError, ValueError, OverflowError):
            values = ()
        if not (
            0 < len(values) <= 100 and all(self.low <= number <= self.high for number in values)
        ):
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

    placeholder = "A,B"

    @property
    def limits(self) -> str:
        return self.item.limits

    def parse(self, text: str) -> Any:
        if text.startswith("["):
            return from_json(text)
        return [self.item.parse(item) for item in comma_separated(text)]

    def format(self, value: Any) -> str:
        return Field(self.label).format(tuple(map(self.item.format, value or ())))

    def checked(self, value: Any) -> tuple[Any, ...]:
        value = [value] if isinstance(value, str | numbers.Real) else value
        value = list(value.items()) if isinstance(value, Mapping) else value
        if not isinstance(value, Collection) or len(value) > self.most:
            raise PriorscopeError(f"{self.label} must be a list of at most {self.most:,} values.")
        return tuple(self.item.checked(item) for item in value)


@dataclass(frozen=True)
class Statements(Field):
    """Up to `most` lines of text, which may hold commas. Only the data can check their meaning."""

    most: int

    placeholder = "TEXT"
    longest: ClassVar[int] = 500

    @property
    def limits(self) -> str:
        return f"At most {self.most}."

    def format(self, value: Any) -> str:
        return "\n".join(value)

    def checked(self, value: Any) -> tuple[str, ...]:
        texts = [value] if isinstance(value, str) else () if value is None else value
        is_list = isinstance(texts, Collection) and not isinstance(texts, Mapping)
        if not (is_list and all(isinstance(text, str) for text in texts)):
            raise PriorscopeError(f"{self.label} must be a list of texts, not {quoted(value)}.")
        lines = (" ".join(line.split()) for text in texts for line in text.splitlines())
        statements = tuple(dict.fromkeys(filter(None, lines)))
        if len(statements) > self.most:
            raise PriorscopeError(
                f"There are {len(statements):,} {self.label.lower()}, and the limit is "
                f"{self.most}. Remove some."
            )
        for statement in statements:
            if len(statement) > self.longest:
                raise PriorscopeError(
                    f"{quoted(statement)} has over {self.longest} characters. Shorten it."
                )
        return statements


@dataclass(frozen=True)
class NamedNumber(Field):
    """An input's name and a number, written NAME=VALUE. A lone number gets an empty name."""

    low: float
    needs_name: bool = True
    may_be_level: bool = False  # of a label, which is text

    @property
    def _number(self) -> Number:
        return Number(self.label, self.low, 1e100)

    def parse(self, text: str) -> Any:
        name, equals, value = text.rpartition("=")
        return (name.strip(), self._number.parse(value)) if equals else self._number.parse(text)

    def checked(self, value: Any) -> tuple[str, Any]:
        if isinstance(value, str):
            value = self.parse(value)
        if isinstance(value, numbers.Real) and not self.needs_name:
            value = "", value
        if not isinstance(value, list | tuple) or len(value) != 2:
            raise PriorscopeError(f"{self.label} is a name and a number, as in age=12.")
        if self.may_be_level and isinstance(value[1], str | bool):
            return str(value[0]), Text(self.label).checked(value[1])
        return str(value[0]), self._number.checked(value[1])

    def format(self, value: Any) -> str:
        name, number = value
        text = super().format(number)
        return f"{name}={text}" if name else text


@dataclass(frozen=True)
class Texts(Field):
    """Text under names, stored as sorted pairs. `parse` reads one pair."""

    placeholder = "SLOT=WIDTH"

    def parse(self, text: str) -> tuple[str, str]:
        name, equals, value = text.partition("=")
        if not equals:
            raise PriorscopeError(f"Write {self.placeholder}, and not {quoted(text)}.")
        return name.strip(), value

    def checked(self, value: Any) -> tuple[tuple[str, str], ...]:
        try:
            pairs = dict(value or ()).items()
        except (TypeError, ValueError):
            raise PriorscopeError(f"{self.label} must be a dict, not {quoted(value)}.") from None
        return tuple(
            sorted(
                (re.sub(r"-(?!.*\.)", "_", str(name)), str(text).strip()) for name, text in pairs
            )
        )


def setting[Value](default: Value, field: Field, meaning: str) -> Value:
    return dataclasses.field(default=default, metadata={"field": replace(field, help=meaning)})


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
    @functools.cache
    def fields(cls) -> dict[str, Field]:
        entries = dataclasses.fields(cls)
        return {entry.name: entry.metadata["field"] for entry in entries if entry.metadata}

    @classmethod
    def same_as(cls, name: str) -> Any:
        """One of these settings, for another class to have too."""
        return setting(getattr(cls, name), cls.fields()[name], cls.fields()[name].help)

    @classmethod
    def picked_from(cls, values: Mapping[str, Any]) -> Self:
        """Build from whichever of the values belong to this class."""
        return cls(**{name: values[name] for name in cls.fields() if name in values})
