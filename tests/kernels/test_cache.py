import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from priorscope._compiled import cache
from priorscope._compiled.jit import entry_point


def test_the_cache_key_follows_every_source_file(tmp_path):
    (tmp_path / "caller.py").write_text("a = 1")
    (tmp_path / "callee.py").write_text("b = 1")
    before = cache.source_digest(tmp_path)
    assert cache.source_digest(tmp_path) == before
    (tmp_path / "callee.py").write_text("b = 2")
    assert cache.source_digest(tmp_path) != before


def test_an_unusable_cache_folder_falls_back_to_a_writable_one(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PRIORSCOPE_CACHE_DIR", str(tmp_path / "file"))
    folder = cache.cache_folder.__wrapped__()
    assert folder.is_dir()
    assert tmp_path not in folder.parents


def test_numbas_own_cache_setting_is_left_alone():
    assert str(cache.cache_folder()) != numba.config.CACHE_DIR


@pytest.mark.parametrize(
    "difference",
    [
        (cache, "__file__", "elsewhere/cache.py"),
        (sys.implementation, "cache_tag", "cpython-399"),
        (type(cache.cpu_target.target_context.codegen()), "magic_tuple", lambda _: ("other",)),
    ],
    ids=["install", "python", "processor"],
)
def test_what_is_compiled_for_one_install_is_not_complete_for_another(
    tmp_path, monkeypatch, difference
):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    cache.completion_mark().touch()
    assert cache.completion_mark().exists()
    with monkeypatch.context() as other:
        other.setattr(*difference)
        assert not cache.completion_mark().exists()


def test_a_second_process_compiles_nothing():
    script = """
import priorscope
from numba.core import event
with event.install_recorder("numba:compile") as recorder:
    priorscope.fit("iris", prior="jeffreys", max_seconds=0.05)
print(len(recorder.buffer))
"""
    outputs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert outputs[1].strip() == "0"


def emptied(folder):
    for file in folder.rglob("*.nb?"):
        file.write_bytes(b"")


def without_its_code(folder):
    for file in folder.rglob("*.nbc"):
        file.write_bytes(b"")


def made_a_file(folder):
    shutil.rmtree(folder)
    folder.touch()


@pytest.mark.parametrize("spoil", [emptied, without_its_code, shutil.rmtree, made_a_file])
def test_a_spoilt_cache_costs_only_a_compile(tmp_path, monkeypatch, spoil):
    def double(number):
        return 2 * number

    (folder := tmp_path / "cache").mkdir()
    monkeypatch.setattr(cache, "cache_folder", lambda: folder)
    first, second, third = (entry_point(double) for _ in range(3))
    assert first(1) == 2
    spoil(folder)
    assert (second(2), third(3)) == (4, 6)
    assert not second.stats.cache_hits
    assert bool(third.stats.cache_hits) == (spoil is not made_a_file)


@pytest.mark.long
def test_after_the_compile_command_no_view_of_any_prior_compiles(command):
    script = """
from numba.core import event
from priorscope._plots import VIEWS
from priorscope._priors import PRIORS
from priorscope_dashboard._session.downloads import download_maker
from priorscope_dashboard._session.settings import PageSettings
from support.session import opened, settle
with event.install_recorder("numba:compile") as recorder:
    for source in "iris", "motorcycle":
        session = opened(PageSettings().changed(source=source, priors=[*PRIORS], hidden=1,
            residuals=["normal", "t"], warmup=2, max_iterations=1, chains=2))
        for tab in *VIEWS, "compare":
            session.state.change(tab=tab, hidden=int(tab != "coefficients"))
            settle(session)
            download_maker("csv", session.state, session.studies, session.predicting)()
        session.close()
print({each.data["dispatcher"].__name__ for _, each in recorder.buffer})
"""
    assert command("compile")[0] == 0 and cache.completion_mark().exists()
    tests = Path(__file__).parents[1]
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tests, text=True) == "set()\n"
    )
