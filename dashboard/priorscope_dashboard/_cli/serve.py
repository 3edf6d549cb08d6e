"""Open the live dashboard in a browser."""

import argparse
import gc
import ipaddress
import os
import sys
import threading
import webbrowser

import priorscope
from priorscope import PriorscopeError
from priorscope._settings import (
    SERVER_VARIABLE,
    USUAL_VISITOR_MEGABYTES,
    VISITOR_VARIABLE,
    server_limit,
    visitor_limit,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=5006, metavar="N", help="default: 5006")
    parser.add_argument(
        "--address",
        default="127.0.0.1",
        metavar="A",
        help="the address to listen on; the default, 127.0.0.1, admits only this machine",
    )
    parser.add_argument("--no-show", action="store_true", help="do not open a browser")
    for whose, about in (
        ("visitor", f"each visitor's runs and files may take; default: {USUAL_VISITOR_MEGABYTES}"),
        ("server", "all visitors together may take; default: half of this machine's"),
    ):
        parser.add_argument(
            f"--{whose}-memory", type=int, metavar="MB", help=f"the memory that {about}"
        )


def _host(address: str) -> tuple[str, bool]:
    """The address as a browser writes it, and whether it stands for all of this machine's."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address.lower(), not address
    return f"[{parsed}]" if parsed.version == 6 else str(parsed), parsed.is_unspecified


def _origins(address: str, port: int) -> list[str]:
    """The hosts from which the page may open its websocket."""
    host, listens_everywhere = _host(address)
    if listens_everywhere:  # visitors may know this machine by any name
        return ["*"]
    return [f"{each}:{port}" for each in dict.fromkeys([host, "localhost", "127.0.0.1"])]


def _set_memory_limits(arguments: argparse.Namespace) -> None:
    """Through the environment, which is also how `panel serve` gets them."""
    given = {VISITOR_VARIABLE: arguments.visitor_memory, SERVER_VARIABLE: arguments.server_memory}
    os.environ.update({name: str(size) for name, size in given.items() if size is not None})
    for limit in visitor_limit, server_limit:
        limit()  # refuses a bad value now


def _warm_up() -> None:
    """Compile or load the kernels while the browser is still opening."""
    priorscope.fit("iris", warmup=1, max_seconds=0.001)


def run(arguments: argparse.Namespace) -> None:
    # Panel is slow to import, and the other commands do not need it.
    from bokeh.settings import settings

    from priorscope_dashboard._server.page import create_page
    from priorscope_dashboard._server.patches import patch_bokeh
    from priorscope_dashboard._server.serving import new_server

    address, port = arguments.address.strip("[]"), arguments.port
    if not 1 <= port <= 65535:
        raise PriorscopeError(f"The port must be from 1 to 65,535, not {port}.")
    _set_memory_limits(arguments)
    patch_bokeh()
    # As a setting, because Bokeh's argument for this cannot take an IPv6 address.
    settings.allowed_ws_origin = settings.allowed_ws_origin() or _origins(address, port)
    host, listens_everywhere = _host(address)
    try:
        server = new_server("/", create_page, port=port, address=address, show=False)
    except (OSError, UnicodeError) as error:
        raise PriorscopeError(
            f"Cannot listen on {host}:{port}: {getattr(error, 'strerror', error)}. Choose another "
            "--port, or an --address of this machine."
        ) from None
    print(f"Priorscope is at http://{host}:{port}/ (Ctrl+C stops it)", flush=True)
    if not arguments.no_show:
        url = f"http://{'localhost' if listens_everywhere else host}:{port}/"
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    # Chains need the interpreter for a moment between chunks, and should not queue long for it.
    sys.setswitchinterval(0.001)
    gc.freeze()  # spares each full collection a walk through the imported libraries
    gc.set_threshold(20_000, 10, 10)  # and a tab's thousand models would set off many
    threading.Thread(target=_warm_up, daemon=True).start()
    server.start()
    server.io_loop.start()
