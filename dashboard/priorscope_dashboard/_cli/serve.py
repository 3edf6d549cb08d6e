"""Open the live dashboard in a browser."""

import argparse
import gc
import ipaddress
import os
import re
import subprocess
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Any

from priorscope import PriorscopeError
from priorscope._errors import quoted
from priorscope._settings import (
    PRIOR_CARDS,
    SERVER_VARIABLE,
    USUAL_VISITOR_MEGABYTES,
    VISITOR_VARIABLE,
    server_limit,
    visitor_limit,
)
from priorscope_dashboard._cli.compile import try_out_prior
from priorscope_dashboard._cli.options import add_plugin_option

USAGE = "[options]"
EXAMPLES = """\
priorscope serve
priorscope serve --address 0.0.0.0 --no-show --password "a few words\""""
_PASSWORD_VARIABLE = "PRIORSCOPE_PASSWORD"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=5006, metavar="N", help="default: 5006")
    parser.add_argument(
        "--address",
        default="127.0.0.1",
        metavar="A",
        help="the address to listen on; the default, 127.0.0.1, admits only this machine",
    )
    parser.add_argument("--no-show", action="store_true", help="do not open a browser")
    add_plugin_option(parser)
    about = "offer the lessons in this folder too, each of which is a Markdown file"
    parser.add_argument("--lessons", type=Path, metavar="DIR", help=about)
    about = f"ask visitors for this password; {_PASSWORD_VARIABLE} keeps it off the command line"
    parser.add_argument("--password", default=os.environ.get(_PASSWORD_VARIABLE), help=about)
    about = "the path under which a reverse proxy passes the page on, such as /priorscope"
    parser.add_argument("--prefix", default="", metavar="PATH", help=about)
    about = "a host, with any port, that visitors type to reach a reverse proxy; may be repeated"
    parser.add_argument("--origin", action="append", default=[], metavar="HOST", help=about)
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
    return [f"{name}:{port}" for name in dict.fromkeys([host, "localhost", "127.0.0.1"])]


def _hosts_of_proxy(origin: str) -> list[str]:
    host = origin.lower().rpartition("://")[2].partition("/")[0]
    return [host] if re.search(r":\d+$", host) else [f"{host}:80", f"{host}:443"]


def _set_memory_limits(arguments: argparse.Namespace) -> None:
    """Through the environment, which is also how `panel serve` gets them."""
    given = {VISITOR_VARIABLE: arguments.visitor_memory, SERVER_VARIABLE: arguments.server_memory}
    os.environ.update({name: str(size) for name, size in given.items() if size is not None})
    for limit in visitor_limit, server_limit:
        limit()  # refuses a bad value now


def _warm_up() -> None:
    """Compile or load the opening view while the browser starts. Another process does the rest."""
    from priorscope_dashboard._server.page import engine_side

    opening = engine_side()
    from priorscope._compiled import completion_mark
    from priorscope_dashboard._session.thumbnails import draw_all_thumbnails

    gc.freeze()  # spares each full collection a walk through the imported libraries
    gc.enable()
    opening.compute_opening_view()
    if not completion_mark().exists():
        command = [sys.executable, "-m", __package__, "compile", "--for-server", str(os.getpid())]
        subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    if completion_mark().exists():
        for prior in PRIOR_CARDS:
            try_out_prior(prior)  # so that not even the first to tick it waits for it to load
        draw_all_thumbnails()


def run(arguments: argparse.Namespace) -> None:
    address = arguments.address.strip("[]")
    port = arguments.port
    if not 1 <= port <= 65535:
        raise PriorscopeError(f"The port must be from 1 to 65,535, not {port}.")
    if arguments.password == "":
        raise PriorscopeError("The password is empty. Give one, or leave the option out.")
    prefix = f"/{arguments.prefix.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/[\w-]+)*", prefix, re.ASCII):
        raise PriorscopeError(f"The prefix {quoted(prefix)} may hold letters, digits, - and /.")
    _set_memory_limits(arguments)
    if arguments.lessons:
        from priorscope_dashboard._lessons.own import load_lessons  # which imports the engine

        load_lessons(arguments.lessons)
    gc.disable()  # until the imports are done, which leave no garbage and are a sixth faster so
    # Panel is slow to import, and the other commands do not need it.
    from bokeh.settings import settings

    from priorscope_dashboard._server.page import create_page
    from priorscope_dashboard._server.password import Password
    from priorscope_dashboard._server.patches import patch_bokeh
    from priorscope_dashboard._server.serving import new_server

    options: dict[str, Any] = {"port": port, "address": address, "prefix": prefix, "show": False}
    if arguments.password:
        options["auth_provider"] = Password(arguments.password)
    patch_bokeh()
    # As a setting, because Bokeh's argument for this cannot take an IPv6 address.
    proxies = [host for origin in arguments.origin for host in _hosts_of_proxy(origin)]
    settings.allowed_ws_origin = [
        *(settings.allowed_ws_origin() or _origins(address, port)),
        *proxies,
    ]
    host, listens_everywhere = _host(address)
    try:
        server = new_server("/", create_page, **options)
    except (OSError, UnicodeError) as error:
        gc.enable()
        raise PriorscopeError(
            f"Cannot listen on {host}:{port}: {getattr(error, 'strerror', error)}. Choose another "
            "--port, or an --address of this machine."
        ) from None
    print(f"Priorscope is at http://{host}:{port}{prefix}/ (Ctrl+C stops it)", flush=True)
    if not arguments.no_show:
        url = f"http://{'localhost' if listens_everywhere else host}:{port}{prefix}/"
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    # Chains need the interpreter for a moment between chunks, and should not queue long for it.
    sys.setswitchinterval(0.0003)
    gc.set_threshold(20_000, 10, 10)  # a frame's many small objects would set off many
    threading.Thread(target=_warm_up, daemon=True).start()
    server.start()
    server.io_loop.start()
