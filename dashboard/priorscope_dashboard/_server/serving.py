"""Start Panel's server."""

import asyncio
import os
import re
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any
from urllib.parse import urlsplit

import panel as pn
from tornado.ioloop import IOLoop

from priorscope._errors import PriorscopeError, quoted
from priorscope_dashboard._server.patches import compress_scripts, guard_server, patch_panel

LOOPBACK = "127.0.0.1"


def new_server(route: str, page: Callable[[], Any], **options: Any) -> Any:
    patch_panel()
    # The page reads its own link. Panel's `location` would fail on a second question mark.
    server = pn.serve(
        {route: lambda: page()},
        start=False,
        verbose=False,
        location=False,
        title="Priorscope",
        compress_response=True,
        websocket_compression_level=1,
        **options,
    )
    guard_server(server)
    compress_scripts(server)
    return server


class _Threaded:
    def __init__(self, server: Any, thread: threading.Thread) -> None:
        self._server = server
        self._thread = thread

    def stop(self) -> None:
        def finish() -> None:
            for session in self._server.get_sessions():
                for callback in session.document.session_destroyed_callbacks:
                    callback(session.document.session_context)
            self._server.stop(wait=False)
            self._server.io_loop.add_callback(self._server.io_loop.stop)  # after the tabs close

        if self._thread.is_alive():
            self._server.io_loop.add_callback(finish)
            self._thread.join()


def _jupyter_address(hub: str) -> str:
    """The address of the user's own Jupyter server, with a slash at its end."""
    parts = urlsplit(hub)
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise PriorscopeError(
            f"The hub {quoted(hub)} is no address. Give one such as https://hub.example.edu."
        )
    given = parts.path.rstrip("/") + "/"
    # JupyterHub names the user's server, as a path that starts with the hub's own base path.
    users = os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
    if users is None:
        path = given
    elif given.startswith(users):  # a page of the user's server, copied from the address bar
        path = users
    else:
        base = re.sub(r"/hub/(home/)?$", "/", given)
        path = users if users.startswith(base) else base + users.lstrip("/")
    return f"{parts.scheme}://{parts.netloc}{path}"


def serve_in_thread(route: str, page: Callable[[], Any], hub: str | None) -> tuple[_Threaded, str]:
    """On a loop of its own, so that the page lives on while the notebook's cells run."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    base = f"{_jupyter_address(hub)}proxy/{port}" if hub else f"http://{LOOPBACK}:{port}"
    hosts = [urlsplit(base).netloc.lower()]
    started: Future[Any] = Future()

    def serve() -> None:
        asyncio.set_event_loop(asyncio.new_event_loop())
        try:
            server = new_server(
                route,
                page,
                port=port,
                address=LOOPBACK,
                websocket_origin=hosts,
                show=False,
                loop=IOLoop.current(),
                use_index=False,
            )
            server.start()
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(server)
        server.io_loop.start()

    thread = threading.Thread(target=serve, name="priorscope-page", daemon=True)
    thread.start()
    return _Threaded(started.result(), thread), base + route
