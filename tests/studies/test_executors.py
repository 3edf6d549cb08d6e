"""The same jobs on threads and on Dask, with failures, deaths and interruptions."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import priorscope
from support.browser import SCRIPTS
from support.waiting import eventually

OPTIONS = {"inputs": "sepal_length", "priors": "flat", "bound": [3, 5], "cv": "kfold", "folds": 6}
FLAGS = [
    "compare",
    "iris",
    "--inputs",
    "sepal_length",
    "--priors",
    "flat",
    "--bound",
    "3,5",
    "--cv",
    "kfold",
    "--folds",
    "6",
    "--json",
]


@pytest.fixture(scope="module")
def local():
    return priorscope.compare("iris", **OPTIONS)


def test_results_do_not_depend_on_the_executor_even_without_convergence():
    options = OPTIONS | {"cv": "loo", "bound": [50, 100], "max_iterations": 32}
    with ThreadPoolExecutor(1) as one_at_a_time:
        serial = priorscope.compare("iris", executor=one_at_a_time, **options)
    assert serial.ruling == "not-converged"
    pd.testing.assert_frame_equal(
        serial.models, priorscope.compare("iris", **options).models, check_exact=True
    )


def test_dask_gives_the_same_results_although_a_worker_is_killed(local, command):
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        victim, pid = next(iter(client.run(os.getpid).items()))
        study = priorscope.start_comparison(
            "iris", executor=client.get_executor(pure=False), **OPTIONS
        )
        eventually(lambda: study.progress[0] > 0 and client.processing()[victim])
        os.kill(pid, signal.SIGKILL)
        assert study.progress[0] < study.progress[1]
        pd.testing.assert_frame_equal(study.wait(300).models, local.models, check_exact=True)
        assert victim not in client.scheduler_info()["workers"]

        code, out, _ = command(*FLAGS, "--scheduler", cluster.scheduler_address)
        many = ["fit", "iris", "--chains", 64, "--max-iterations", 16, "--json"]
        apart = json.loads(command(*many, "--scheduler", cluster.scheduler_address)[1])
    assert apart["disagreement"] == json.loads(command(*many)[1])["disagreement"] is not None
    assert code == 0
    assert [each["elpd"] for each in json.loads(out)["models"]] == local.models["elpd"].tolist()


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_killed_command_resumes_from_its_finished_jobs(local, command):
    with subprocess.Popen(
        [SCRIPTS / "priorscope", *FLAGS], stderr=subprocess.PIPE, text=True
    ) as first:
        next(line for line in first.stderr if "[3/14]" in line)
        first.kill()
    code, out, log = command(*FLAGS)
    assert code == 0
    assert "Resuming, with" in log
    assert "[3/14]" not in log
    assert [each["elpd"] for each in json.loads(out)["models"]] == local.models["elpd"].tolist()
    assert "Resuming" not in command(*FLAGS)[2]  # a finished study is computed afresh


def test_a_failed_job_loses_no_others(command, tmp_path):
    path = tmp_path / "few.csv"
    path.write_text("x,y\n" + "".join(f"{i % 5},{'ab'[i % 3 > 0]}\n" for i in range(30)))
    code, out, _ = command("compare", path, "--hidden", "1,3", "--bound", 3, "--json")
    *sound, singular = json.loads(out)["models"]
    assert code == 1
    assert all(each["elpd"] < 0 and each["error"] is None for each in sound)
    assert (singular["prior"], singular["hidden"], singular["elpd"]) == ("jeffreys", 3, None)
    assert "singular" in singular["error"]


def test_a_study_shows_partial_results_and_can_be_cancelled():
    slow = {"hidden": [1, 8, 9, 10], "bound": 5, "cv": "loo", "max_iterations": 10**8, "ess": 2000}
    with ThreadPoolExecutor(1) as executor:  # leaving it waits for the running job to stop
        study = priorscope.start_comparison("iris", executor=executor, **OPTIONS | slow)
        eventually(lambda: study.progress[0] > 0)
        study.cancel()
    found = study.wait()
    assert (found.complete, found.ruling) == (False, "incomplete")
    assert found.models["elpd"].notna().tolist() == [True, False, False, False]


def test_a_scheduler_that_is_lost_midway_costs_only_the_unfinished_jobs():
    settings = {"processes": False, "n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1"}
    cluster = LocalCluster(**settings, protocol="tcp", dashboard_address=None)
    with cluster, Client(cluster.scheduler_address, timeout=2) as client:
        executor = client.get_executor(pure=False)
        study = priorscope.start_comparison("iris", executor=executor, **OPTIONS | {"folds": 12})
        eventually(lambda: study.progress[0] > 0)
        cluster.sync(cluster.scheduler.close)
        assert not study.wait(300).complete
    failures = [line for line in study.ended if "failed" in line]
    assert 0 < len(failures) < len(study.ended)
    assert all("Dask scheduler was lost" in line for line in failures)


@pytest.mark.parametrize("call", [priorscope.fit, priorscope.compare])
def test_an_executor_that_is_shut_down_or_broken_is_named(call):
    closed = ThreadPoolExecutor(1)
    closed.shutdown()
    with pytest.raises(priorscope.PriorscopeError, match="executor was shut down"):
        call("iris", executor=closed)
    dying = ProcessPoolExecutor(1, get_context("spawn"), initializer=os._exit, initargs=(1,))
    with dying, pytest.raises(priorscope.PriorscopeError, match="worker that had this job died"):
        call("iris", executor=dying)
