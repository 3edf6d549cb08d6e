"""Settings as named pieces of text, which links and lessons are made of."""

import functools
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from priorscope._data import CATALOG
from priorscope._errors import PriorscopeError, unknown
from priorscope._settings import (
    Choice,
    DataSettings,
    Field,
    Listed,
    ModelSettings,
    Number,
    Text,
    from_json,
)
from priorscope_dashboard._session.own_data import UPLOAD
from priorscope_dashboard._session.pins import MOST_PINS, Pin
from priorscope_dashboard._session.settings import NAMES, PageSettings

_PLAIN_WORD = re.compile(r"[\w.-]+")
_PIN_PARTS = ("data", "model", "sampler")


def fields_of(settings: PageSettings) -> dict[str, str]:
    pins = _as_json([_pin_differences(pin, settings) for pin in settings.pins])
    # A belief may hold commas, so they cannot part one from the next.
    beliefs = {name: _as_json(settings.get(name)) for name in ("beliefs", "beliefs_off")}
    return {name: _spell(settings.get(name)) for name in NAMES} | beliefs | {"pins": pins}


@functools.lru_cache(64)
def _fields_from(start: PageSettings, source: str) -> tuple[dict[str, str], dict[str, str]]:
    """The fields of some settings, and those that they have once the source has been applied."""
    return fields_of(start), fields_of(start.changed(source=source))


def changed_fields(settings: PageSettings, starts: Iterable[PageSettings]) -> dict[str, str]:
    """The fields that `with_fields` needs, to reach the settings from any of these starts."""
    fields = fields_of(settings)
    needed = set()
    for start in starts:
        own, with_source = _fields_from(start, settings.data.source)
        needed |= {name for name, text in fields.items() if text != with_source[name]}
        needed |= {name for name in ("source", "started") if fields[name] != own[name]}
        needed |= {"pins"} if start.pins else set()
    if any(source.startswith(UPLOAD) for source in settings.sources):
        needed.add("reading_rules")
    return {name: text for name, text in fields.items() if name in needed}


def _as_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _spell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if not isinstance(value, tuple):
        return _as_json(value).removesuffix(".0").replace("Infinity", "inf")
    words = [item if isinstance(item, str) else _spell(item) for item in value]
    is_flat = value and not any(isinstance(item, tuple) for item in value)
    return (
        ",".join(words) if is_flat and all(map(_PLAIN_WORD.fullmatch, words)) else _as_json(value)
    )


def _pin_differences(pin: Pin, settings: PageSettings) -> dict[str, Any]:
    """Only what differs from the link's own settings."""
    differences: dict[str, Any] = {"slot": pin.slot}
    for part in _PIN_PARTS:
        own = getattr(pin, part)
        usual = getattr(settings, part)
        differences |= {
            name: getattr(own, name)
            for name in own.fields()
            if getattr(own, name) != getattr(usual, name)
        }
    return differences


def with_fields(settings: PageSettings, given: Mapping[str, str]) -> tuple[PageSettings, list[str]]:
    """The settings with every field that could be applied, and what was wrong with the others."""
    problems = [
        str(unknown("field", name, NAMES)).partition(" Choose")[0]
        for name in given
        if name not in (*NAMES, "pins")
    ]
    is_started = settings.view.started and "started" not in given
    # Added points belong to the columns, which must be settled first.
    order = [*sorted(NAMES, key="added".__eq__), "pins"]
    for name in filter(given.__contains__, order):
        try:
            if name == "pins":
                value = _pins(given[name], settings)
            else:
                value = _parse(given[name], PageSettings.field_of(name))
            settings = settings.changed(**{name: value})
            is_started = is_started or settings.view.started
        except PriorscopeError as error:
            problems.append(f"{name}: {error}")
    if "reading_rules" not in given and "source" in given:
        settings = _with_first_rules(settings)
    return settings.changed(started=is_started), problems


def _with_first_rules(settings: PageSettings) -> PageSettings:
    """A link that names no reading rules was made when uploads were read by the first."""

    def as_then(data: DataSettings) -> DataSettings:
        is_upload = data.source.startswith(UPLOAD)
        return replace(data, reading_rules=data.FIRST_RULES) if is_upload else data

    pins = tuple(replace(pin, data=as_then(pin.data)) for pin in settings.pins)
    return replace(settings, data=as_then(settings.data), pins=pins)


def with_one_sigma(settings: PageSettings) -> PageSettings:
    """For a link that was made when several targets always shared their σ."""

    def as_then(model: ModelSettings, data: DataSettings) -> ModelSettings:
        bundled = CATALOG.get(data.source)
        targets = data.target or (bundled and bundled.target) or ()
        return replace(model, shared_sigma=len(targets) > 1)

    pins = tuple(replace(pin, model=as_then(pin.model, pin.data)) for pin in settings.pins)
    return replace(settings, model=as_then(settings.model, settings.data), pins=pins)


def _parse(text: str, field: Field) -> Any:
    if not text:
        return [] if isinstance(field, Listed) else None
    is_json = text.startswith("[") and not isinstance(field, Choice | Text)
    return from_json(text) if is_json else field.parse(text)


def _pins(text: str, settings: PageSettings) -> tuple[Pin, ...]:
    entries = from_json(text or "[]")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise PriorscopeError("It must list the settings of each pinned run.")
    pins = {}
    for entry in entries:
        slot = Number("A pin's slot", 1, MOST_PINS, whole=True).checked(entry.get("slot"))
        data, model, sampler = (getattr(settings, part).with_values(entry) for part in _PIN_PARTS)
        pins[slot] = Pin(int(slot or 0), data, model, sampler)
    return tuple(pins.values())
