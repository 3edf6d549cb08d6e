"""Lets `panel serve dashboard` serve the page."""

from priorscope_dashboard._server.page import create_page
from priorscope_dashboard._server.patches import patch_bokeh

patch_bokeh()
create_page().servable(title="Priorscope")
