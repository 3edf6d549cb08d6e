"""The page inside a notebook."""

import os
import secrets
from functools import partial
from pathlib import Path
from typing import Any

from priorscope._api import Result, TableLike
from priorscope._data import CANVASES, CATALOG, Source
from priorscope._errors import PriorscopeError, unknown
from priorscope._settings import FileSettings
from priorscope._tables import MOST_BYTES, as_frame, read_bytes, read_frame
from priorscope_dashboard._html import render
from priorscope_dashboard._server.notebook_runs import NotebookRuns
from priorscope_dashboard._session.attempts import attempt_with
from priorscope_dashboard._session.default_model import with_default_model
from priorscope_dashboard._session.own_data import UPLOAD, OwnData
from priorscope_dashboard._session.settings import NAMES, PageSettings

_CHOOSING_PRIORS = ("priors", "bound", "independence_limit")


class InlinePage:
    """A page that this process serves. A notebook shows it in a frame. `show` makes one."""

    __module__ = "priorscope_dashboard"

    def __init__(self, _server: Any, _url: str, _height: int, _runs: NotebookRuns) -> None:
        self._server = _server
        self._url = _url
        self._height = _height
        self._runs = _runs

    @property
    def url(self) -> str:
        """Where the page is served."""
        return self._url

    def results(self) -> dict[str, Result]:
        """The page's runs as they stand now, pins included, by the names on their cards.

        Each is what `priorscope.fit` returns, so check its `converged`. `priorscope.compare` takes
        the whole dict. If the page is open several times, they are those of the one used last.
        """
        return self._runs.results()

    def close(self) -> None:
        """Stop serving it. Its results remain."""
        self._server.stop()

    def _repr_html_(self) -> str:
        return render("frame", url=self._url, height=self._height)


def _as_given(data: TableLike | None, given: dict[str, Any]) -> tuple[PageSettings, OwnData | None]:
    for name in given:
        if name not in NAMES:
            raise unknown("setting", name, NAMES)
    if data is None:
        return PageSettings().changed(**given), None
    if isinstance(data, str) and (data in CATALOG or data in CANVASES):
        return PageSettings().changed(**{"source": data, "inputs": None} | given), None
    if isinstance(data, str | os.PathLike):
        path = Path(data).expanduser()
        settings = PageSettings().changed(**given | {"source": UPLOAD + path.name})
        return settings, OwnData(settings.data, read_bytes(path, MOST_BYTES)).read_as(settings.data)
    settings = PageSettings().changed(**given | {"source": f"{UPLOAD}data.csv"})
    source = Source("Your data", read_frame(as_frame(data), FileSettings()))
    return settings, OwnData(settings.data, None, source)


def opening_for(
    data: TableLike | None, given: dict[str, Any]
) -> tuple[PageSettings, OwnData | None]:
    """The page's first settings and the user's own table, which gets the default model."""
    settings, own = _as_given(data, given)
    attempt = attempt_with(settings.data, own)
    if attempt.problem:
        raise PriorscopeError(attempt.problem)
    if own and attempt.data and given.keys().isdisjoint(_CHOOSING_PRIORS):
        named = {name: value for name, value in given.items() if name != "source"}
        settings = with_default_model(settings, attempt).changed(**named)
    if own and "maximum_likelihood" not in given:
        settings = settings.changed(maximum_likelihood=False)
    return settings, own


def show(
    data: TableLike | None = None, *, height: int = 800, hub: str | None = None, **settings: Any
) -> InlinePage:
    """Serve the dashboard on this machine alone, to be shown as a notebook cell's value.

    Args:
        data: As for `priorscope.fit`. By default, the page's usual opening view.
        height: Of the frame, in pixels.
        hub: The address of your JupyterHub or Jupyter server, with any base path. It needs
            jupyter-server-proxy.
        **settings: Any of a link's fields, such as `priors=["flat"]` or `bound=5`.
    """
    from priorscope_dashboard._server.page import create_page  # Panel is slow to import
    from priorscope_dashboard._server.serving import serve_in_thread

    opening, own = opening_for(data, settings)
    route = f"/{secrets.token_urlsafe(16)}"  # other users of this machine must not see the data
    runs = NotebookRuns()
    server, url = serve_in_thread(route, partial(create_page, opening, own, runs.watch), hub)
    return InlinePage(server, url, int(height), runs)
