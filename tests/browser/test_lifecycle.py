"""What happens to a tab's work when it is hidden or closed, seen from inside the server."""

from functools import partial

import panel as pn
import pytest

from priorscope._inference.snapshot import State
from priorscope_dashboard._browser.link import PageLink, use_own_template
from priorscope_dashboard._server import opening
from support.browser import Tab, free_port, is_listening
from support.waiting import eventually

SET_HIDDEN = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true })
    document.dispatchEvent(new Event("visibilitychange"))
}"""


@pytest.fixture
def watched(browser):
    dashboards, port = [], free_port()

    def open_tab(document, link, query):
        dashboards.append(opening.open_tab(link, document, query, None, None))
        return dashboards[-1].receive

    def page():
        use_own_template(pn.state.curdoc)
        return PageLink(partial(open_tab, pn.state.curdoc))

    options = {
        "check_unused_sessions_milliseconds": 200,
        "unused_session_lifetime_milliseconds": 8000,
    }
    server = pn.serve(
        {"/": page},
        port=port,
        address="127.0.0.1",
        show=False,
        threaded=True,
        websocket_origin=[f"localhost:{port}"],
        **options,
    )
    eventually(lambda: is_listening(port))
    tab = Tab(browser, f"http://localhost:{port}/?speed=30 a second")
    tab.until(lambda: tab.curve("flat"))
    yield tab, dashboards[0]
    tab.page.close()
    server.stop()


def test_a_hidden_tab_works_on_without_frames_and_a_closed_one_stops(watched):
    tab, dashboard = watched
    run = dashboard.state.runs.handles[0]
    tab.page.evaluate(SET_HIDDEN, True)
    tab.until(lambda: run.visitor.in_background)
    frames, iteration = dashboard.frames.sent, run.snapshot().iteration
    tab.until(lambda: run.snapshot().iteration > iteration + 20)
    assert dashboard.frames.sent == frames

    tab.page.evaluate(SET_HIDDEN, False)
    tab.until(lambda: tab.iteration("flat") > iteration + 20)
    assert not run.visitor.in_background

    tab.page.close()
    eventually(lambda: run.snapshot().state is State.PAUSED)
    eventually(lambda: run.snapshot().state is State.CANCELLED)
