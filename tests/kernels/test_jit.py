import subprocess
import sys

import numba

from priorscope._kernels import jit


def test_the_cache_key_follows_every_source_file(tmp_path):
    (tmp_path / "caller.py").write_text("a = 1")
    (tmp_path / "callee.py").write_text("b = 1")
    before = jit.source_digest(tmp_path)
    assert jit.source_digest(tmp_path) == before
    (tmp_path / "callee.py").write_text("b = 2")
    assert jit.source_digest(tmp_path) != before


def test_an_unusable_cache_folder_falls_back_to_a_writable_one(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PRIORSCOPE_CACHE_DIR", str(tmp_path / "file"))
    folder = jit.cache_folder.__wrapped__()
    assert folder.is_dir()
    assert tmp_path not in folder.parents


def test_numbas_own_cache_setting_is_left_alone():
    assert str(jit.cache_folder()) != numba.config.CACHE_DIR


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
