"""The page opens its link when it loads slowly, and works behind a hub's proxy."""

import asyncio
import contextlib
import re
import threading
import time
from pathlib import Path

import priorscope_dashboard
from support.browser import SCRIPTS, Tab, free_port, is_listening, serving
from support.waiting import eventually

DASHBOARD = Path(__file__).parents[2] / "dashboard"
# As behind a proxy that passes on only the path of a socket's address.
SOCKET_WITHOUT_QUERY = """window.WebSocket = class extends WebSocket {
    constructor(address, protocols) { super(address.split("?")[0], protocols) }
}"""


def test_a_page_that_outlasts_its_first_session_keeps_its_link(browser):
    command = SCRIPTS / "panel", "serve", DASHBOARD, "--address", "127.0.0.1"
    impatient = "--unused-session-lifetime", "300", "--check-unused-sessions", "100"
    with serving((*command, *impatient)) as address:
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.add_init_script(SOCKET_WITHOUT_QUERY)
        page.route("**/bokeh.min.js*", lambda route: time.sleep(2) or route.continue_())
        page.goto(f"{address}dashboard?source=pima&priors=&hidden=3?utm_source=mail")
        page.wait_for_url(re.compile("v=1"))
        assert "source=pima" in page.url and "hidden=3" in page.url
        assert page.locator(".notice").count() == 0
        page.close()


async def pass_on(source, sink):
    while content := await source.read(2**16):
        sink.write(content)
    sink.close()


async def proxy_one_request(reader, writer):
    """As jupyter-server-proxy does: the path names a port, which gets the rest of the path."""
    with contextlib.suppress(OSError, asyncio.IncompleteReadError):
        head = await reader.readuntil(b"\r\n\r\n")
        found = re.match(rb"(\w+ )/base/proxy/(\d+)(/.*)", head, re.DOTALL)
        if found is None:
            writer.close()
            return
        answers, requests = await asyncio.open_connection("127.0.0.1", int(found[2]))
        requests.write((found[1] + found[3]).replace(b"keep-alive", b"close"))
        await asyncio.gather(pass_on(reader, requests), pass_on(answers, writer))


def test_show_works_behind_a_proxy_with_a_base_path(browser, monkeypatch):
    async def listen():
        server = await asyncio.start_server(proxy_one_request, "127.0.0.1", port)
        await server.serve_forever()

    port = free_port()
    threading.Thread(target=asyncio.run, args=[listen()], daemon=True).start()
    eventually(lambda: is_listening(port))
    monkeypatch.delenv("JUPYTERHUB_SERVICE_PREFIX", raising=False)
    inline = priorscope_dashboard.show("pima", priors=[], hub=f"http://127.0.0.1:{port}/base")
    tab = Tab(browser, inline.url)
    assert "Pima" in tab.text("#control-source")
    assert tab.errors == []
    tab.page.close()
    inline.close()
