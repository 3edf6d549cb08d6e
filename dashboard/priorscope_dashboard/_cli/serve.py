"""Open the live dashboard in a browser."""

import argparse
import gc
import ipaddress
import sys
import threading

from priorscope import PriorscopeError, fit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=5006, metavar="N", help="default: 5006")
    parser.add_argument(
        "--address",
        default="127.0.0.1",
        metavar="A",
        help="the address to listen on; the default, 127.0.0.1, admits only this machine",
    )
    parser.add_argument("--no-show", action="store_true", help="do not open a browser")


def _origins(address: str, port: int) -> list[str]:
    """The hosts from which the page may open its websocket."""
    try:
        listens_everywhere = ipaddress.ip_address(address).is_unspecified
    except ValueError:
        listens_everywhere = False
    if listens_everywhere:  # visitors may know this machine by any name
        return ["*"]
    return [f"{host}:{port}" for host in dict.fromkeys([address, "localhost", "127.0.0.1"])]


def _warm_up() -> None:
    """Compile or load the kernels while the browser is still opening."""
    fit("iris", warmup=1, max_seconds=0.001)


def run(arguments: argparse.Namespace) -> None:
    # Panel is slow to import, and the other commands do not need it.
    from priorscope_dashboard._page import create_page
    from priorscope_dashboard._server import new_server

    address, port = arguments.address, arguments.port
    if not 1 <= port <= 65535:
        raise PriorscopeError(f"The port must be from 1 to 65,535, not {port}.")
    try:
        server = new_server(
            "/",
            create_page,
            port=port,
            address=address,
            websocket_origin=_origins(address, port),
            show=not arguments.no_show,
        )
    except OSError as error:
        raise PriorscopeError(
            f"Cannot listen on {address}:{port}: {error.strerror}. Choose another --port, or an "
            "--address of this machine."
        ) from None
    print(f"Priorscope is at http://{address}:{port}/ (Ctrl+C stops it)", flush=True)
    # Chains need the interpreter for a moment between chunks, and should not queue long for it.
    sys.setswitchinterval(0.001)
    gc.freeze()  # spares each full collection a walk through the imported libraries
    gc.set_threshold(20_000, 10, 10)  # and a tab's thousand models would set off many
    threading.Thread(target=_warm_up, daemon=True).start()
    server.start()
    server.io_loop.start()
