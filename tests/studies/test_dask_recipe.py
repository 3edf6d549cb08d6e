"""The manual's recipe for a Dask cluster, run as written on loopback, and the loss of it."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from support.browser import SCRIPTS, free_port, is_listening
from support.waiting import eventually

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(not (shutil.which("sh") and shutil.which("openssl")), reason="needs both"),
]
MANUAL = Path(__file__).parents[2] / "docs" / "comparing.md"
FIT = ["fit", "iris", "--prior", "gaussian", "--hidden", "1", "--max-iterations", "16", "--json"]


class Cluster(NamedTuple):
    address: str
    folder: Path
    environment: dict
    scheduler: psutil.Popen

    def start(self, *arguments):
        return subprocess.Popen(
            [SCRIPTS / "priorscope", *arguments, "--scheduler", self.address],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )


def recipe(port):
    """The manual's blocks of commands: the key, the variable, the servers and the work."""
    section = MANUAL.read_text("utf-8").partition("### On a Dask cluster")[2]
    section = section.replace("HOST:8786", f"127.0.0.1:{port}").replace("OWN", "127.0.0.1")
    return re.findall(r"```sh\n(.*?)```", section, re.S)


def make_key(folder):
    subprocess.run(["sh", "-ec", recipe(0)[0]], cwd=folder, check=True, capture_output=True)


@contextlib.contextmanager
def running(line, folder, environment):
    program, *arguments = shlex.split(line)
    process = psutil.Popen(
        [SCRIPTS / program, *arguments], cwd=folder, env=environment, stderr=subprocess.DEVNULL
    )
    try:
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                member.kill()
        process.wait()


@pytest.fixture
def cluster(tmp_path):
    """A scheduler with no worker yet."""
    port = free_port()
    _, exporting, servers, _ = recipe(port)
    make_key(tmp_path)
    name, value = exporting.removeprefix("export ").strip().split("=")
    environment = os.environ | {name: value}
    with running(servers.splitlines()[0], tmp_path, environment) as scheduler:
        eventually(lambda: is_listening(port))
        yield Cluster(f"tls://127.0.0.1:{port}", tmp_path, environment, scheduler)


def test_the_recipe_works_and_listens_only_where_it_is_told(cluster, command):
    starting_a_worker = recipe(cluster.address.rpartition(":")[2])[2].splitlines()[1]
    with running(starting_a_worker, cluster.folder, cluster.environment) as worker:
        printed, errors = cluster.start(*FIT).communicate(timeout=300)
        listening = {
            connection.laddr.ip
            for process in [cluster.scheduler, worker, *worker.children(recursive=True)]
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
    assert listening == {"127.0.0.1"}
    assert printed, errors
    assert json.loads(printed)["rhat"] == json.loads(command(*FIT)[1])["rhat"]


def test_the_recipes_scheduler_admits_nobody_without_its_key(cluster, tmp_path):
    assert (tmp_path / "cluster").stat().st_mode & 0o077 == 0
    # This user trusts the scheduler, so that any refusal is the scheduler's own.
    other = tmp_path / "other"
    other.mkdir()
    make_key(other)
    settings = other / "cluster" / "dask.yaml"
    settings.write_text(settings.read_text().replace("ca-file: ", "ca-file: ../"))
    without_settings = cluster._replace(environment=dict(os.environ))
    users = [
        cluster._replace(folder=other),
        without_settings,
        without_settings._replace(address=cluster.address.replace("tls", "tcp")),
    ]
    for process in [user.start(*FIT) for user in users]:
        printed, errors = process.communicate(timeout=300)
        assert (process.returncode, printed) == (2, "")
        assert "Cannot reach a Dask scheduler" in errors
        assert "Traceback" not in errors


@pytest.mark.parametrize("arguments", [FIT, ["compare", "iris", "--hidden", "0,1"]])
def test_a_lost_scheduler_is_called_that(cluster, arguments):
    with cluster.start(*arguments) as process:
        next(line for line in process.stderr if "no workers yet" in line)
        cluster.scheduler.kill()
        errors = process.stderr.read()
    assert process.returncode == 2
    assert "The connection to the Dask scheduler was lost" in errors
    assert "cancelled" not in errors.lower()
    assert "Traceback" not in errors
    assert " - distributed." not in errors
