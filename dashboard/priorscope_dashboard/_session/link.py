"""Settings as the query of a link. Every value is written out, so later defaults cannot move it."""

import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._settings import Choice, Field, Listed, Number, Text, from_json
from priorscope_dashboard._lessons.catalog import LESSONS
from priorscope_dashboard._lessons.steps import lesson_settings
from priorscope_dashboard._session.pins import MOST_PINS, Pin
from priorscope_dashboard._session.settings import NAMES, PageSettings

VERSION = 1
MOST_CHARACTERS = 28_000  # a browser sends the link twice, and the server takes 64 kB of headers
_MOST_STORED_CHARACTERS = 2_000_000
_MOST_FIELDS = 200
_NOT_SETTINGS = re.compile(r"v|theme|utm_.*|fbclid")
_PLAIN_WORD = re.compile(r"[\w.-]+")
_PIN_PARTS = ("data", "model", "sampler")


def to_query(settings: PageSettings) -> str:
    pairs = {"v": str(VERSION)} | {name: _spell(settings.get(name)) for name in NAMES}
    pairs["pins"] = _as_json([_pin_differences(pin, settings) for pin in settings.pins])
    return urlencode(pairs, safe=",", quote_via=quote)


def _as_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _spell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if not isinstance(value, tuple):
        return _as_json(value).removesuffix(".0").replace("Infinity", "inf")
    words = [each if isinstance(each, str) else _spell(each) for each in value]
    is_flat = value and not any(isinstance(each, tuple) for each in value)
    return (
        ",".join(words) if is_flat and all(map(_PLAIN_WORD.fullmatch, words)) else _as_json(value)
    )


def _pin_differences(pin: Pin, settings: PageSettings) -> dict[str, Any]:
    """Only what differs from the link's own settings."""
    differences: dict[str, Any] = {"slot": pin.slot}
    for part in _PIN_PARTS:
        usual = vars(getattr(settings, part))
        differences |= {k: v for k, v in vars(getattr(pin, part)).items() if v != usual[k]}
    return differences


def for_address_bar(settings: PageSettings) -> PageSettings:
    """A link that is too long would fail on reloading, so the browser's storage keeps the rest."""
    if len(to_query(settings)) <= MOST_CHARACTERS:
        return settings
    return replace(settings, data=settings.data.unedited(), pins=())


def from_stored(query: str) -> PageSettings:
    """The browser's storage has room for more than an address does."""
    return from_query(query, _MOST_STORED_CHARACTERS)[0]


def from_query(query: str, most: int = MOST_CHARACTERS) -> tuple[PageSettings, list[str]]:
    """The settings that could be applied, and what was wrong with each of the others."""
    settings, problems = PageSettings(), []
    # Mail programs add their own query after a second question mark.
    fields = query.replace("?", "&").split("&")
    given = dict(parse_qsl("&".join(fields[:_MOST_FIELDS]), keep_blank_values=True))
    if len(query) > most or len(fields) > _MOST_FIELDS:
        return settings, [f"The link is over {most:,} characters or {_MOST_FIELDS} fields."]
    if given.get("v", str(VERSION)) != str(VERSION):
        problems.append(
            f"v: version {quoted(given['v'])} is unknown here, so it is read as {VERSION}."
        )
    for name in given:
        if name not in (*NAMES, "pins") and not _NOT_SETTINGS.fullmatch(name):
            problems.append(str(unknown("field", name, NAMES)).partition(" Choose")[0])
    if given.get("lesson") in LESSONS:
        step = given.get("lesson_step", "")
        settings = lesson_settings(
            given["lesson"], max(int(step[:3]), 1) if step.isdecimal() else 1
        )
    is_started = settings.view.started and "started" not in given
    for name in (name for name in (*NAMES, "pins") if name in given):
        try:
            if name == "pins":
                value = _pins(given[name], settings)
            else:
                value = _parse(given[name], PageSettings.field_of(name))
            settings = settings.changed(**{name: value})
            is_started = is_started or settings.view.started
        except PriorscopeError as error:
            problems.append(f"{name}: {error}")
    return settings.changed(started=is_started), problems


def _parse(text: str, field: Field) -> Any:
    if not text:
        return [] if isinstance(field, Listed) else None
    is_json = text.startswith("[") and not isinstance(field, Choice | Text)
    return from_json(text) if is_json else field.parse(text)


def _pins(text: str, settings: PageSettings) -> tuple[Pin, ...]:
    entries = from_json(text or "[]")
    if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        raise PriorscopeError("It must list the settings of each pinned run.")
    pins = {}
    for entry in entries:
        slot = Number("A pin's slot", 1, MOST_PINS, whole=True).checked(entry.get("slot"))
        data, model, sampler = (getattr(settings, part).with_values(entry) for part in _PIN_PARTS)
        pins[slot] = Pin(int(slot or 0), data, model, sampler)
    return tuple(pins.values())
