"""The data that a tab may open: the bundled sets and its own upload, and never a path."""

from dataclasses import dataclass, replace

from priorscope._data.catalog import CANVASES, CATALOG, open_source
from priorscope._data.dataset import Dataset
from priorscope._data.prepare import prepare
from priorscope._data.source import Source
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._settings import DataSettings
from priorscope._tables.file_settings import FileSettings
from priorscope._tables.reader import naming_the_file, parse_table, sheet_names

UPLOAD = "upload:"  # then the file's name
SAVED_RUN = "run:"


def own_file_name(source: str) -> str | None:
    kind, colon, name = source.partition(":")
    return name if kind + colon in (UPLOAD, SAVED_RUN) else None


@dataclass(frozen=True, eq=False)
class OwnData:
    """A visitor's table, with the settings under which it was read."""

    settings: DataSettings
    content: bytes | None  # None if it never was a file
    source: Source | None = None
    sheets: tuple[str, ...] = ()

    def read_as(self, settings: DataSettings) -> "OwnData":
        same = FileSettings.picked_from(vars(settings)) == FileSettings.picked_from(
            vars(self.settings)
        )
        if self.content is None or (same and self.source):
            return replace(self, settings=settings)
        name = own_file_name(settings.source) or ""
        with naming_the_file(name):
            source = Source(name, parse_table(self.content, settings))
        return OwnData(settings, self.content, source, sheet_names(self.content))


def open_for_tab(settings: DataSettings, own: OwnData | None) -> Source:
    if settings.source in CATALOG or settings.source in CANVASES:
        return open_source(settings)
    if own and own.settings.source == settings.source and (source := own.read_as(settings).source):
        return source
    if (name := own_file_name(settings.source)) is None:
        raise unknown("bundled data set", settings.source, CATALOG)
    raise PriorscopeError(f"It needs the file {quoted(name)}, which a link does not carry.")


def salvaged(settings: DataSettings, own: OwnData | None) -> tuple[Dataset, list[str]]:
    """The data under as many of the settings as work, and what was wrong with the others."""
    try:
        return prepare(open_for_tab(settings, own), settings), []
    except PriorscopeError:
        usual = DataSettings(settings.source)
    data, problems = prepare(open_for_tab(usual, own), usual), []
    for name in (name for name, value in vars(settings).items() if value != getattr(usual, name)):
        attempt = replace(data.settings, **{name: getattr(settings, name)})
        try:
            data = prepare(open_for_tab(attempt, own), attempt)
        except PriorscopeError as error:
            problems.append(f"{name}: {error}")
    return data, problems
