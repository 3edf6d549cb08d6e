"""Lets `panel serve dashboard` serve the page."""

from priorscope_dashboard._server.page import create_page
from priorscope_dashboard._server.patches import patch_bokeh

patch_bokeh()
# The page reads its own link. Panel's `location` would fail on a second question mark.
create_page().servable(title="Priorscope", location=False)
