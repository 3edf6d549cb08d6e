"""The rows for which a visitor wants predictions: typed, pasted or uploaded."""

import base64
import functools
from collections.abc import Callable

from priorscope._data import Dataset, NewRows, SentFile, extrapolation_notes, read_new_rows
from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._plots import PlotContext
from priorscope_dashboard._session.kept import ROWS
from priorscope_dashboard._session.state import PageState

MOST_ROWS_BYTES = 5 * 2**20
_MOST_KEPT_BYTES = 500_000  # a tab's storage holds only a few megabytes
_TYPED = "the typed rows"


def _read(data: Dataset, file: SentFile) -> NewRows | str:
    if not file.content:
        return f"{quoted(file.name)} is empty, or was too large to outlive a reload. Give it again."
    try:
        return read_new_rows(data, file, skips_gaps=True)
    except PriorscopeError as error:
        first_line = file.content.lstrip().partition(b"\n")[0].decode(errors="replace").casefold()
        names = data.coding.table_columns
        if file.name == _TYPED and not any(name.casefold() in first_line for name in names):
            return f"Begin with a line that names the columns: {listing(names)}."
        return str(error)


def _one_row(context: PlotContext) -> NewRows:
    data = context.data
    inputs = context.held_row
    notes = extrapolation_notes(data, inputs) if len(data.train) else []
    return NewRows(inputs, tuple(notes), None, data.coding)


class Predicting:
    """Each data set has its own rows. Without any, one row stands in, which a form sets."""

    def __init__(self, state: PageState) -> None:
        self.clearings = 0  # after each, the box that takes text starts afresh
        self._state = state
        self._given: dict[str, SentFile] = {}  # by source
        self._read = functools.lru_cache(1)(_read)

    @property
    def _source(self) -> str:
        return self._state.settings.data.source

    @property
    def given(self) -> SentFile | None:
        if self._source not in self._given and (kept := self._state.kept.text(ROWS + self._source)):
            name, _, content = kept.rpartition("\n")
            self._given[self._source] = SentFile(name, base64.b64decode(content))
        return self._given.get(self._source)

    @property
    def form(self) -> PlotContext:
        """Its held values are those in the view's form."""
        state = self._state
        return PlotContext(
            state.data, state.settings.view.with_values({"held": state.settings.view.row})
        )

    @property
    def file_name(self) -> str | None:
        return self.given.name if self.given and self.given.name != _TYPED else None

    @property
    def text(self) -> str:
        return self.given.content.decode() if self.given and not self.file_name else ""

    def type(self, text: str) -> None:
        content = text.encode(errors="replace")
        if len(content) > MOST_ROWS_BYTES:
            raise PriorscopeError(
                f"The rows are over {MOST_ROWS_BYTES // 2**20} MB, the limit. Paste fewer."
            )
        self._replace_with(SentFile(_TYPED, content) if text.strip() else None)

    def upload(self, name: str, content: bytes) -> None:
        self.clearings += 1
        self._replace_with(SentFile(name, content))

    def clear(self) -> None:
        self.clearings += 1
        self._replace_with(None)

    def forget_all(self) -> None:
        self._given.clear()

    def _replace_with(self, file: SentFile | None) -> None:
        self._state.kept.remove(ROWS + self._source)
        self._given.pop(self._source, None)
        if file:
            self._given[self._source] = file
            content = file.content if len(file.content) <= _MOST_KEPT_BYTES else b""
            entry = f"{file.name}\n{base64.b64encode(content).decode()}"
            self._state.kept.put_text(ROWS + self._source, entry)
        self._state.tell("")

    def reader(self) -> Callable[[], NewRows | str]:
        """A function for any thread, which gives the present rows or why they cannot be read."""
        if given := self.given:
            return functools.partial(self._read, self._state.data, given)
        return functools.partial(_one_row, self.form)
