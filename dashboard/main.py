"""Lets `panel serve dashboard` serve the page."""

from priorscope_dashboard._server.page import create_page

create_page().servable()
