"""Settings as the query of a link, which holds only what differs from a new page's."""

import hashlib
import re
from dataclasses import replace
from urllib.parse import parse_qsl, quote, urlencode

from priorscope._errors import quoted
from priorscope_dashboard._lessons.catalog import LESSONS
from priorscope_dashboard._lessons.steps import lesson_settings
from priorscope_dashboard._session.link_fields import (
    changed_fields,
    fields_of,
    with_fields,
    with_one_sigma,
)
from priorscope_dashboard._session.settings import PageSettings

VERSION = 1
MOST_CHARACTERS = 28_000  # a browser sends the link twice, and the server takes 64 kB of headers
_MOST_STORED_CHARACTERS = 2_000_000
_MOST_FIELDS = 200
# Those that the links of release 0.1.0 lack. Add every new setting here.
_LATER_FIELDS = (
    *("numeric", "reading_rules", "gaps", "row_weights", "exposure"),
    *("shared_sigma", "covariance", "period", "chains_before", "warmup_before"),
    *("by", "maximum_likelihood", "row", "still"),
    *("beliefs", "beliefs_off", "drawing", "pair_at", "layers"),
    *("methods", "members", "dropout_rate", "biases", "x_weight", "y_weight", "chain_step"),
)
_NOT_SETTINGS = re.compile(r"v|theme|utm_.*|fbclid")


def _encoded(fields: dict[str, str]) -> str:
    return urlencode({"v": str(VERSION)} | fields, safe=",", quote_via=quote)


def to_query(settings: PageSettings) -> str:
    """A link in a lesson starts from its step, and still works on a server without that lesson."""
    view = settings.view
    starts = [PageSettings()]
    if view.lesson:
        starts.append(lesson_settings(view.lesson, view.lesson_step))
    fields = changed_fields(settings, starts)
    if with_one_sigma(settings) != settings:  # which is how a link without that field is read
        fields["shared_sigma"] = fields_of(settings)["shared_sigma"]
    return _encoded(fields)


def link_digest(settings: PageSettings) -> str:
    """A short key for work that the browser keeps. Every release must find the same one."""
    fields = {name: text for name, text in fields_of(settings).items() if name not in _LATER_FIELDS}
    return hashlib.sha256(_encoded(fields).encode()).hexdigest()[:12]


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
    settings = PageSettings()
    problems = []
    # Mail programs add their own query after a second question mark.
    fields = query.replace("?", "&").split("&")
    given = dict(parse_qsl("&".join(fields[:_MOST_FIELDS]), keep_blank_values=True))
    if len(query) > most or len(fields) > _MOST_FIELDS:
        return settings, [f"The link is over {most:,} characters or {_MOST_FIELDS} fields."]
    if given.get("v", str(VERSION)) != str(VERSION):
        problems.append(
            f"v: version {quoted(given['v'])} is unknown here, so it is read as {VERSION}."
        )
    if given.get("lesson") in LESSONS:
        step = given.get("lesson_step", "")
        settings = lesson_settings(
            given["lesson"], max(int(step[:3]), 1) if step.isdecimal() else 1
        )
    own = {name: text for name, text in given.items() if not _NOT_SETTINGS.fullmatch(name)}
    settings, more = with_fields(settings, own)
    if "v" in given and "shared_sigma" not in given:
        settings = with_one_sigma(settings)
    return settings, problems + more
