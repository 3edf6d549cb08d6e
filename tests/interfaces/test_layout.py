"""The rules that keep each concept in one place, and the manual in step with the code."""

import ast
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bokeh.util.token import get_session_id

import priorscope
import priorscope_dashboard
from priorscope._compiled.cache import KERNEL_PACKAGES
from priorscope._settings.options import FIT_OPTIONS
from priorscope_dashboard._cli import main
from priorscope_dashboard._session.settings import NAMES, SET_FOR_EACH_MODEL

ROOT = Path(__file__).parents[2]
ENGINE = ROOT / "engine" / "priorscope"
SOURCES = [*ENGINE.rglob("*.py"), *(ROOT / "dashboard").rglob("*.py")]
# Each imports only from those before it.
ORDER = [
    *("_errors", "_arrays", "_cancelling", "_files", "_forking", "_registry"),
    *("_templates", "_blas", "_machine", "_consoles"),
    *("_settings", "_colours", "_tables", "_data", "_compiled", "_hierarchy", "_functions"),
    *(
        "_likelihoods",
        "_beliefs",
        "_priors",
        "_posterior",
        "_analysis",
        "_inference",
        "_runs",
        "_studies",
    ),
    *("_plots", "_papers"),
    *("_storage", "_scripts", "_api"),
]


def package_of(source):
    return (
        source.relative_to(ENGINE).parts[0].removesuffix(".py") if ENGINE in source.parents else ""
    )


def output_of(script, **options):
    return subprocess.check_output([sys.executable, "-c", script], text=True, **options)


def test_packages_are_imported_one_way_and_only_by_what_they_offer():
    for source in SOURCES:
        own = package_of(source)
        for line in ast.walk(ast.parse(source.read_text("utf-8"))):
            if isinstance(line, ast.ImportFrom) and line.module.startswith("priorscope._"):
                _, package, *inside = line.module.split(".")
                depth = 1 if package == "_functions" else 0  # which has a package for each kind
                assert package == own or len(inside) == depth, (source, line.module)
                assert own not in ORDER or ORDER.index(package) <= ORDER.index(own), source


def test_every_kernel_lies_where_the_cache_key_looks():
    decorated = re.compile(r"^@(kernel|entry_point|implements|(indirect_)?method)\b", re.M)
    found = {package_of(each) for each in SOURCES if decorated.search(each.read_text("utf-8"))}
    assert found == set(KERNEL_PACKAGES)


def test_help_imports_nothing_slow():
    script = """
import contextlib, sys
from priorscope_dashboard._cli import main
for command in "serve", "fit", "compare", "reproduce":
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
print({"numba", "numpy", "pandas", "scipy", "panel", "rich"} & set(sys.modules))
"""
    assert output_of(script).endswith("set()\n")


def public_functions():
    for package in priorscope, priorscope_dashboard:
        for each in (getattr(package, name) for name in package.__all__):
            members = inspect.getmembers_static(each) if inspect.isclass(each) else [("it", each)]
            yield from (
                getattr(member, "fget", member)
                for name, member in members
                if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, property))
            )


@pytest.mark.parametrize("function", [*public_functions()], ids=lambda each: each.__qualname__)
def test_every_public_function_documents_its_arguments(function):
    assert function.__doc__
    for name in set(inspect.signature(function).parameters) - {"self"}:
        assert re.search(rf"^ +\**{name}: \S", function.__doc__, re.M), name


def test_a_setting_is_a_keyword_an_option_and_a_field_of_links(capsys):
    with pytest.raises(SystemExit):
        main(["fit", "--help"])
    flags = capsys.readouterr().out
    for option in (each for group in FIT_OPTIONS.values() for each in group):
        assert f"{option.keyword}: {option.field.help}" in priorscope.fit.__doc__
        assert option.field.help and option.flag in flags
        assert option.name in (*NAMES, *SET_FOR_EACH_MODEL, "preset")


def test_the_manual_lists_the_options_as_they_are():
    script = runpy.run_path(str(ROOT / "docs" / "update_options.py"))
    written = script["MANUAL"].read_text("utf-8")
    assert script["updated"](written) == written, "Run docs/update_options.py"


def test_showing_the_page_leaves_a_notebooks_own_bokeh_alone():
    script = """
from urllib.request import urlopen
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.server.views.session_handler import SessionHandler
import panel.io.server, panel_material_ui, priorscope_dashboard

classes = PropertyDescriptor, SessionHandler, panel.io.server.DocHandler
before = [dict(vars(each)) for each in classes]
page = priorscope_dashboard.show(priors=[])
named = urlopen(page.url + "?bokeh-session-id=mine").read().decode()
print(before == [dict(vars(each)) for each in classes], named.split('"token":')[1].split('"')[1])
"""
    is_unchanged, token = output_of(script).split()
    assert is_unchanged == "True"
    assert get_session_id(token) != "mine"


@pytest.mark.long
def test_the_guides_work_as_written(tmp_path):
    engine = shutil.copytree(ENGINE, tmp_path / "engine" / "priorscope")
    guides = (ROOT / "docs" / "extending.md").read_text("utf-8")
    for path, code in re.findall(r"```python\n# (engine/\S+)\n(.*?)```", guides, re.S):
        (tmp_path / path).write_text(code, "utf-8")
    additions = re.findall(r'`([\w-]+ = "[\w:]+")` under\s+`(\[\w+\])` in\s+`(\S+)`', guides)
    for line, heading, file in additions:
        module = re.split('[":]', line)[1]
        for example in (ROOT / "examples" / "pieces").glob(f"{module}.py"):
            shutil.copy(example, (engine / file).parent)
        listing = (engine / file).read_text("utf-8")
        (engine / file).write_text(listing.replace(heading, f"{heading}\n{line}"), "utf-8")
    script = """
import numpy as np, priorscope
x = np.linspace(0, 2, 400)
table = {"x": x, "wait": np.random.default_rng(0).exponential(np.exp(x))}
result = priorscope.fit(table, task="durations", prior="cauchy", hidden=1)
result.save("run.nc")
band = priorscope.load("run.nc").predict({"x": [1.0]}, level=0.999)["wait"].iloc[0]
errors = result.plot("errors").traverse(lambda each: each, ["Scatter"])[0]
print(result.converged, band["lower"] < np.e < band["upper"] < 1.5 * np.e, len(errors))
few = {"x": x[::40], "y": np.sin(2 * x[::40]) + np.tile([0.3, -0.3], 5)}
rough = priorscope.fit(few, prior="gp", covariance="rational")
print(rough.converged, rough.predict({"x": [0.7]})["y", "mean"].item() > 0.3)
line = {"prior": "gaussian", "hidden": 0, "widths": {"noise": "2"}}
priorscope.fit(few, **line, inference="resampling").save("run.nc")
runs = priorscope.load("run.nc"), priorscope.fit(few, **line)
ours, exact = (run.draws({"x": [0.0]}).to_numpy() for run in runs)
print(runs[0].to_dict()["approximate"], abs(ours.mean() - exact.mean()) < 0.3 * exact.std())
"""
    paths = {"PYTHONPATH": str(engine.parent), "PRIORSCOPE_CACHE_DIR": str(tmp_path / "cache")}
    assert (
        output_of(script, cwd=tmp_path, env=os.environ | paths)
        == "True True 400\nTrue True\nTrue True\n"
    )
