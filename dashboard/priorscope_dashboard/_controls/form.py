"""Describe the control that suits a setting's field."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from priorscope._data import Dataset
from priorscope._settings import Choice, Columns, Listed, Number, Switch
from priorscope_dashboard._html import render
from priorscope_dashboard._session.settings import PageSettings

_LONGEST_PLAIN_MENU = 7  # a longer one gets a search box
_STEPS = 100


class Option(NamedTuple):
    value: str
    title: str
    group: str = ""
    help: str = ""
    colour: str = ""
    is_disabled: bool = False


Choices = Iterable[str | Option]


@dataclass(frozen=True)
class Control:
    kind: str  # a macro in controls.html
    name: str  # unique on the page
    edit: str  # what `apply_edit` is told
    label: str
    help: str = ""
    value: Any = ""
    options: Sequence[Option] = ()
    stops: Sequence[float] = ()  # the values of a slider
    text: str | None = None  # a slider's value in words. Without it there is a box to type in.
    is_disabled: bool = False
    hint: str = ""  # in an empty box
    caption: str = ""  # a few words under it, which say what it is

    def __post_init__(self) -> None:
        for name in "options", "stops":
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def __html__(self) -> str:
        return _html_of(self)

    @property
    def groups(self) -> dict[str, list[Option]]:
        grouped: dict[str, list[Option]] = {}
        for option in self.options:
            grouped.setdefault(option.group, []).append(option)
        return grouped

    @property
    def is_long(self) -> bool:
        return len(self.options) > _LONGEST_PLAIN_MENU

    @property
    def chosen(self) -> str:
        values = self.value if isinstance(self.value, tuple) else (self.value,)
        return ", ".join(each.title for each in self.options if each.value in values)

    @property
    def position(self) -> int:
        if self.value >= self.stops[-1]:  # either of which may be infinite
            return len(self.stops) - 1
        return min(range(len(self.stops)), key=lambda at: abs(self.stops[at] - self.value))


@functools.lru_cache(512)
def _html_of(control: Control) -> str:
    """Most controls are the same after a change as before it, and the same for every visitor."""
    return render("control", c=control)


def as_options(choices: Choices) -> list[Option]:
    return [each if isinstance(each, Option) else Option(each, each) for each in choices]


def geometric_stops(low: float, high: float) -> list[float]:
    """Twenty to each power of ten, rounded to two figures."""
    count = round(20 * math.log10(high / low))
    return [float(f"{low * 10 ** (at / 20):.2g}") for at in range(count + 1)]


def input_stops(data: Dataset, name: str, margin: float = 0) -> list[float]:
    if data.coding.family(name):
        return [0, 1]
    if name in data.categories:
        return list(data.categories[name].values())
    low, high = data.input_range(name, margin)
    figures = 3 - math.floor(math.log10(high - low))
    return [round(low + (high - low) * at / _STEPS, figures) for at in range(_STEPS + 1)]


class Form:
    """Controls for the tab's own settings or, with the prefix "draft", for data being set up."""

    def __init__(self, settings: PageSettings, prefix: str = "set") -> None:
        self._settings, self._prefix = settings, prefix

    def _control(self, kind: str, name: str, **parts: Any) -> Control:
        field, edit = PageSettings.field_of(name), f"{self._prefix} {name}"
        own = {"label": field.label, "help": field.help, "value": self._settings.get(name)}
        unique = name if self._prefix == "set" else f"{self._prefix}-{name}"
        return Control(kind, unique, edit, **own | parts)

    def __call__(
        self, name: str, options: Choices | None = None, unset: str = "(automatic)", **parts: Any
    ) -> Control:
        """Given `options`, a name gets a menu of them. An optional one's first leaves it unset."""
        field, value = PageSettings.field_of(name), parts.get("value", self._settings.get(name))
        if isinstance(field, Switch):
            return self._control("switch", name, **parts)
        if options is None and isinstance(field, Choice):
            options = [Option(*pair) for pair in field.titles.items()]
        if options is None:  # it takes any text, so that a mistake is explained and not clipped
            text = field.format(value) or ("automatic" if isinstance(field, Number) else "")
            return self._control("box", name, **parts | {"value": text})
        listed, kind = as_options(options), parts.pop("kind", "choice")
        known = {each.value for each in listed}
        if isinstance(field, Columns | Listed):
            value, kind = tuple(value or ()), "several" if kind == "choice" else kind
            listed += as_options(each for each in value if each not in known)
        elif "value" not in parts and PageSettings.default_of(name) is None:
            listed += as_options([value] if value and value not in known else [])
            listed.insert(0, Option("", unset))
        return self._control(kind, name, **parts | {"options": listed, "value": value or ""})

    def slider(self, name: str, stops: Iterable[float], **parts: Any) -> Control:
        return self._control("slider", name, stops=list(stops), **parts)

    def whole_slider(self, name: str, unit: str = "", step: int = 1, **parts: Any) -> Control:
        field = PageSettings.field_of(name)
        assert isinstance(field, Number)
        stops = range(int(field.low), int(field.high) + 1, step)
        return self.slider(name, stops, **{"text": f"{self._settings.get(name):g}{unit}"} | parts)
