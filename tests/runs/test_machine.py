"""Limits that come from the machine: a container's memory and cores, and BLAS's threads."""

import builtins
import io
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import threadpoolctl

from priorscope import _blas, _machine
from priorscope._blas import single_threaded_blas
from priorscope._machine import available_cores
from priorscope._runs import Visitor, shared_scheduler
from priorscope._settings import server_limit

MEGABYTE = 2**20


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Lay out the files in which Linux tells a process of its cgroups."""

    def make(memberships, limits):
        (tmp_path / "own").write_text(memberships)
        for name, limit in limits.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{limit}\n")
        monkeypatch.setattr(_machine, "_OWN_GROUPS", tmp_path / "own")
        monkeypatch.setattr(_machine, "_ALL_GROUPS", tmp_path)

    return make


@pytest.mark.parametrize(
    ("memberships", "limits"),
    [
        ("0::/\n", {"memory.max": 64 * MEGABYTE}),
        ("0::/job/step\n", {"job/memory.max": 64 * MEGABYTE, "job/step/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/docker/a1\n", {"memory/memory.limit_in_bytes": 64 * MEGABYTE}),
    ],
    ids=["version 2", "a group above", "version 1"],
)
def test_the_server_takes_half_of_a_containers_memory(container, memberships, limits):
    container(memberships, limits)
    assert server_limit() == 32 * MEGABYTE


def test_a_container_without_a_limit_has_the_machines_memory(container):
    container("4:memory:/\n0::/\n", {"memory.max": "max", "memory/memory.limit_in_bytes": 2**63})
    assert _machine.available_memory() == psutil.virtual_memory().total


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has cgroups.")
def test_a_containers_quota_limits_the_cores(monkeypatch):
    quota = "/sys/fs/cgroup/cpu.max"
    real_open = builtins.open
    really_exists = os.path.exists

    def opened(path, *arguments, **options):
        if path == quota:
            return io.StringIO("300000 100000\n")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(64)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or really_exists(path))
    monkeypatch.setattr(builtins, "open", opened)
    assert available_cores() == 3


class AccelerateStandIn(threading.local):
    """Apple's two functions. Like MKL's, their setting belongs to the calling thread."""

    setting = 0

    def BLASGetThreading(self):
        return self.setting

    def BLASSetThreading(self, setting):
        self.setting = setting


@pytest.fixture
def accelerate(monkeypatch):
    library = _blas._Accelerate.__new__(_blas._Accelerate)
    vars(library).update(dynlib=AccelerateStandIn(), prefix="accelerate", filepath="Accelerate")
    loaded = threadpoolctl.ThreadpoolController()
    loaded.lib_controllers.append(library)
    monkeypatch.setattr(threadpoolctl.ThreadpoolController, "__init__", share_libraries(loaded))
    _blas._libraries.cache_clear()
    yield library
    _blas._libraries.cache_clear()


def share_libraries(loaded):
    return lambda controller: vars(controller).update(vars(loaded))


def test_a_limit_for_each_thread_binds_every_chain_and_is_lifted_for_each(accelerate):
    second = single_threaded_blas()
    with ThreadPoolExecutor(1) as other_thread:
        with single_threaded_blas():
            other_thread.submit(second.__enter__).result()
            assert accelerate.num_threads == 1
            assert other_thread.submit(accelerate.get_num_threads).result() == 1
        assert accelerate.num_threads == 2
        assert other_thread.submit(accelerate.get_num_threads).result() == 1
        other_thread.submit(second.__exit__, None, None, None).result()
        assert other_thread.submit(accelerate.get_num_threads).result() == 2


def test_the_schedulers_own_threads_are_limited(accelerate):
    assert shared_scheduler().call(accelerate.get_num_threads, Visitor(), "test").result() == 1
    assert accelerate.num_threads == 2
