"""The galleries' pictures. Those of priors and bundled data are made once for all visitors."""

import functools

from priorscope._data import CATALOG, load_dataset
from priorscope._errors import PriorscopeError
from priorscope._plots import Plot, data_thumbnail, prior_thumbnail
from priorscope._priors import PRIORS
from priorscope._runs import Visitor
from priorscope._settings import DataSettings
from priorscope_dashboard._session.background import Background
from priorscope_dashboard._session.own_data import own_file_name
from priorscope_dashboard._session.state import PageState

_of_priors: dict[str, Plot] = {}
_of_bundled_data: dict[str, Plot] = {}


def _draw_prior(name: str, visitor: Visitor) -> Plot:
    try:
        _of_priors[name] = prior_thumbnail(name, visitor)
    except PriorscopeError:  # a user's own prior may not suit two classes, or may be faulty
        _of_priors[name] = Plot()
    return _of_priors[name]


def _draw_data(name: str) -> Plot:
    _of_bundled_data[name] = data_thumbnail(load_dataset(DataSettings(name)))
    return _of_bundled_data[name]


def draw_all_thumbnails() -> None:
    """So that not even the first visitor waits for them."""
    visitor = Visitor()
    visitor.in_background = True
    for name in CATALOG:
        _draw_data(name)
    for name in list(PRIORS):
        _draw_prior(name, visitor)


class Galleries:
    """A gallery costs a tab nothing until it is first opened. Its pictures then come one by one."""

    def __init__(self, state: PageState) -> None:
        self.opened: set[str] = set()  # of "priors" and "source"
        self.drawing: Background[Plot] = Background(state.visitor, "thumbnails")
        self._state = state
        self._of_own_data: dict[str, Plot] = {}
        self._in_use: tuple[str, Plot] | None = None  # with the digest of its data

    def of_prior(self, name: str) -> Plot | None:
        return _of_priors.get(name)

    def of_source(self, source: str) -> Plot | None:
        return _of_bundled_data.get(source) or self._of_own_data.get(source)

    def of_data_in_use(self) -> Plot:
        data = self._state.data
        if self._in_use is None or self._in_use[0] != data.digest:
            self._in_use = data.digest, data_thumbnail(data)
        if own_file_name(data.settings.source):
            self._of_own_data[data.settings.source] = self._in_use[1]
        return self._in_use[1]

    def poll(self) -> None:
        if self.drawing.collect():
            self._state.revision += 1
        if self.drawing.is_pending or not self.opened:
            return
        priors = [name for name in PRIORS if name not in _of_priors]
        sources = [name for name in CATALOG if name not in _of_bundled_data]
        if sources and "source" in self.opened:
            self.drawing.start(functools.partial(_draw_data, sources[0]))
        elif priors and "priors" in self.opened:
            self.drawing.start(functools.partial(_draw_prior, priors[0], self._state.visitor))
