"""Every documented way to serve the page. A crashed page still answers 200, hence the browser."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from uv import find_uv_bin

from support.browser import SCRIPTS, Tab, serving, session_of

ROOT = Path(__file__).parents[2]
SOURCES = ["pyproject.toml", "README.md", "LICENSE", "engine", "dashboard", "assets"]


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True)


def assert_draws_curves(tab):
    tab.until(lambda: tab.curve("jeffreys"))
    tab.page.close()
    assert tab.errors == []


def test_panel_serve(browser):
    command = SCRIPTS / "panel", "serve", "dashboard", "--address", "127.0.0.1"
    with serving(command, cwd=ROOT) as address:
        assert_draws_curves(Tab(browser, address + "dashboard"))
        first, _ = session_of(address + "dashboard")
        assert session_of(f"{address}dashboard?bokeh-session-id={first}")[0] != first


@pytest.mark.parametrize("route", ["wheel", pytest.param("git", marks=pytest.mark.long)])
def test_an_install_serves_the_page_from_outside_the_checkout(browser, tmp_path, route):
    uv, checkout = find_uv_bin(), tmp_path / "checkout"
    checkout.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, checkout / name)
    if route == "wheel":
        run(uv, "build", "--quiet", "--python", sys.executable, "--out-dir", tmp_path, cwd=checkout)
        requirement = next(tmp_path.glob("*.whl"))
    else:
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
        for step in ("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Copy"):
            run("git", *step, cwd=checkout)
        requirement = f"git+{checkout.as_uri()}"
    run(uv, "venv", "--quiet", "--python", sys.executable, "installed", cwd=tmp_path)
    # The wheel shows that the declared dependencies suffice, so the other route borrows ours.
    borrowing = ["--no-deps"] if route == "git" else []
    run(
        uv,
        "pip",
        "install",
        "--quiet",
        "--python",
        "installed",
        *borrowing,
        requirement,
        cwd=tmp_path,
    )
    if borrowing:
        (packages,) = (tmp_path / "installed").glob("**/site-packages")
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(checkout)

    command = tmp_path / "installed" / SCRIPTS.name / "priorscope", "serve", "--no-show"
    empty_cache = {"PRIORSCOPE_CACHE_DIR": str(tmp_path / "cache")} if route == "wheel" else {}
    with serving(command, cwd=tmp_path, env=os.environ | empty_cache) as address:
        tab = Tab(browser, address)
        tab.until(lambda: not empty_cache or "Compiling" in tab.card("flat"))
        assert tab.marks("fit", "specks")
        assert_draws_curves(tab)
