"""The data that a tab may open: the bundled sets and its own uploads, and never a path."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from priorscope._arrays import array_bytes
from priorscope._data import CANVASES, CATALOG, Source, open_source
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._inference import Snapshot
from priorscope._runs import Visitor, memory_budget
from priorscope._settings import DataSettings, FileSettings
from priorscope._tables import naming_the_file
from priorscope_dashboard._session.large_files import parse_apart
from priorscope_dashboard._session.pins import Pin

# The source of a visitor's file is one of these, its name, and a fingerprint of its content. Pins,
# edits and links thus stay with the very file that they were made on.
UPLOAD, SAVED_RUN = "upload:", "run:"
_FINGERPRINT = re.compile(r"@[0-9a-f]{12}$")


def source_for(kind: str, name: str, content: bytes) -> str:
    return f"{kind}{name}@{hashlib.sha256(content).hexdigest()[:12]}"


def without_fingerprint(source: str) -> str:
    """Links of the first release have none, and nor has a notebook's frame."""
    return _FINGERPRINT.sub("", source)


def own_file_name(source: str) -> str | None:
    kind, colon, name = without_fingerprint(source).partition(":")
    return name if kind + colon in (UPLOAD, SAVED_RUN) else None


def title_of(source: str) -> str:
    known = CATALOG.get(source) or CANVASES.get(source)
    return known.title if known else own_file_name(source) or source


def titles_of(sources: Iterable[str]) -> dict[str, str]:
    """A later file of the same name gets a number."""
    seen, titles = Counter[str](), {}
    for source in dict.fromkeys(sources):
        seen[title := title_of(source)] += 1
        titles[source] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    return titles


@dataclass(frozen=True, eq=False)
class OwnData:
    """A visitor's table, with the settings under which it was read."""

    settings: DataSettings
    content: bytes | None  # None if it never was a table's file
    source: Source | None = None
    sheets: tuple[str, ...] = ()
    run: Snapshot | None = None  # if it came from a saved run

    def read_as(self, settings: DataSettings) -> "OwnData":
        same = FileSettings.picked_from(vars(settings)) == FileSettings.picked_from(
            vars(self.settings)
        )
        if self.content is None or (same and self.source):
            return replace(self, settings=settings)
        name = own_file_name(settings.source) or ""
        with naming_the_file(name):
            source = Source(name, parse_apart(self.content, settings))
        return replace(self, settings=settings, source=source)

    @property
    def size(self) -> int:
        """In bytes: the file or its run, the table, and the arrays made from it for fitting."""
        cells = self.source.table.size if self.source else 0
        draws = array_bytes(self.run.warmup.draws, self.run.sampling.draws) if self.run else 0
        return len(self.content or b"") + draws + 3 * 8 * cells


class OwnFiles:
    """The visitor's own data that are in this tab's memory, by source."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._files: dict[str, OwnData] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._files))

    def get(self, source: str) -> OwnData | None:
        return self._files.get(source)

    def lacks(self, source: str) -> bool:
        return own_file_name(source) is not None and source not in self._files

    def add(self, own: OwnData) -> None:
        source = own.settings.source
        what = f"The table {quoted(own_file_name(source))}"
        memory_budget.reserve((self, source), self._visitor, own.size, what)
        self._files[source] = own

    def remove(self, source: str) -> None:
        self._files.pop(source, None)
        memory_budget.release((self, source))

    def saved_run(self, pin: Pin) -> Snapshot | None:
        """The uploaded run that the pin stands for, if it does."""
        own = self.get(pin.data.source)
        run = own.run if own else None
        recipe = run and (run.model.data.settings, run.model.settings, run.sampler)
        return run if recipe == (pin.data, pin.model, pin.sampler) else None


def open_for_tab(settings: DataSettings, own: OwnData | None) -> Source:
    if settings.source in CATALOG or settings.source in CANVASES:
        return open_source(settings)
    if own and own.settings.source == settings.source and (source := own.read_as(settings).source):
        return source.retyped(settings) if own.content is None else source
    if (name := own_file_name(settings.source)) is None:
        raise unknown("bundled data set", settings.source, CATALOG)
    raise PriorscopeError(f"It needs the file {quoted(name)}, which a link does not carry.")
