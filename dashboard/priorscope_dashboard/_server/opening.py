"""Open a tab from its link, and have the usual one's runs ready."""

import time
from urllib.parse import parse_qs

from bokeh.document import Document

from priorscope._runs import shared_scheduler
from priorscope_dashboard._browser.link import PageLink
from priorscope_dashboard._server.tab import Tab
from priorscope_dashboard._session.link import from_query
from priorscope_dashboard._session.own_data import OwnData
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState


def open_tab(
    link: PageLink, document: Document, query: str, usual: PageSettings | None, own: OwnData | None
) -> Tab:
    """As the query describes it, or if that has no version, with the `usual` settings."""
    shared_scheduler().give_way()
    settings, problems = from_query(query)
    if usual and "v" not in parse_qs(query):
        settings = usual
    return Tab(Session(PageState(settings, problems, own)), link, document)


def compute_opening_view() -> None:
    """Its runs are then kept, and replayed to each visitor."""
    session = Session(PageState(PageSettings()))
    session.state.visitor.in_background = True
    session.state.runs.is_opening = True  # or their checks would delay the first visitor's curves
    for tab in "fit", "prior":
        session.state.change(tab=tab)
        while session.poll() or session.is_busy:
            time.sleep(0.1)
    session.close()
