"""No save costs a file that was there before, mixes two runs, or widens who may read."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope import PriorscopeError
from priorscope._files import write_atomically
from support.scripts import without_drawing

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"x": RNG.normal(size=30)})
TABLE["y"] = RNG.normal(size=30) - 3 * TABLE["x"]
LINE = {"prior": "gaussian", "hidden": 0}
AS_FLAGS = "--prior", "gaussian", "--hidden", 0
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with without_drawing():
        yield


@pytest.fixture(scope="module")
def first():
    return priorscope.fit(TABLE, seed=1, **LINE)


@pytest.fixture(scope="module")
def second():
    return priorscope.fit(TABLE, seed=2, **LINE)


def contents(folder="."):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.mark.parametrize(
    "arguments",
    [
        ("fit", "fit.csv", *AS_FLAGS, "--figures", "."),
        ("fit", "table.csv", *AS_FLAGS, "--predict", "fit.csv", "--figures", "../work"),
        ("fit", "fit.csv", *AS_FLAGS, "--out", "../work/fit.csv"),
        ("compare", "ranking.csv", "--priors", "gaussian", "--hidden", "0", "--out", "."),
    ],
    ids=["data", "rows", "run", "study"],
)
def test_no_command_overwrites_what_it_read(command, arguments):
    for name in "fit.csv", "table.csv", "ranking.csv":
        TABLE.to_csv(name, index=False)
    before = contents()
    code, _, errors = command(*arguments)
    assert code and "would overwrite" in errors
    assert contents() == before


def test_a_file_that_the_user_read_themselves_is_safe_too(first):
    TABLE.to_csv("fit.csv", index=False)
    with pytest.raises(PriorscopeError, match=r"would overwrite 'fit\.csv'"):
        first.report().save(".")
    assert list(contents()) == ["fit.csv"]


def test_an_exports_own_file_is_safe_once_it_is_an_input_or_is_edited(first, second):
    first.report().save(".")
    again = priorscope.fit("reproduce-data.csv", **LINE)
    for save in lambda: again.report().save("."), lambda: again.save("reproduce-data.csv"):
        with pytest.raises(PriorscopeError, match="would overwrite the data"):
            save()
    Path("reproduce.py").write_text("# my own changes")
    with pytest.raises(PriorscopeError, match=r"'reproduce\.py' .* changed since"):
        second.report().save(".")


def test_an_export_replaces_the_whole_of_an_earlier_run(first, second, tmp_path):
    Path("notes.txt").write_text("mine")
    first.report("sensitivity").save(".", "svg")
    written = second.report().save(".")
    assert set(contents()) == {file.name for file in written} | {"notes.txt"}
    second.report().save(tmp_path / "alone")
    assert contents().items() >= contents(tmp_path / "alone").items()


def test_further_forms_and_views_of_one_run_add_up(first, second):
    first.report("sensitivity").save(".", "svg")
    first.report().save(".", "png")
    assert {"fit.svg", "fit.png", "sensitivity.csv"} <= set(contents())
    assert {file.name for file in second.report().save(".")} == set(contents())


def test_two_kinds_of_report_share_a_folder(first, second):
    for _ in range(2):
        first.report().save(".")
        priorscope.compare({"a": first, "b": second}).save(".")
    assert {"report.html", "comparison.html", "fit.csv", "ranking.csv"} <= set(contents())


def test_a_folder_from_an_earlier_release_is_written_again(first):
    Path("report.html").write_text("<footer>Made by Priorscope 0.1.0.</footer>\n</html>")
    Path("fit.csv").write_text("plot,x_axis")
    first.report().save(".")
    assert len(pd.read_csv("fit.csv")) > 30


@pytest.mark.parametrize(("failing", "nth"), [("fsync", 4), ("rename", 4), ("replace", 4)])
@pytest.mark.parametrize("fault", [OSError(28, "No space left"), KeyboardInterrupt()], ids=repr)
def test_a_failed_export_changes_nothing(first, second, monkeypatch, failing, nth, fault):
    first.report("sensitivity").save(".")
    before = contents()
    calls = []
    works = getattr(os, failing)

    def fail_once(*arguments):
        calls.append(arguments)
        if len(calls) == nth:
            raise fault
        return works(*arguments)

    monkeypatch.setattr(os, failing, fail_once)
    with pytest.raises((PriorscopeError, KeyboardInterrupt)):
        second.report().save(".")
    assert contents() == before


@on_posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664], ids=oct)
def test_saving_again_keeps_who_may_read(first, second, mode):
    first.save("run.nc")
    first.report().save(".")
    for file in Path().iterdir():
        file.chmod(mode)
    second.save("run.nc")
    second.report().save(".")
    assert {file.stat().st_mode & 0o777 for file in Path().iterdir()} == {mode}


@on_posix
def test_a_link_is_written_through_and_a_device_is_refused():
    Path("real").write_bytes(b"old")
    Path("link").symlink_to("real")
    write_atomically(Path("link"), b"new")
    assert Path("link").is_symlink() and Path("real").read_bytes() == b"new"
    os.mkfifo("pipe")
    with pytest.raises(PriorscopeError, match="no ordinary file"):
        write_atomically(Path("pipe"), b"new")


def test_the_next_save_removes_what_a_killed_one_left_but_not_a_live_ones_draft():
    script = (
        "import os, pathlib, time; from priorscope._files import write_atomically\n"
        "os.fsync = lambda _: (print(flush=True), time.sleep(600))\n"
        "write_atomically(pathlib.Path('run.nc'), b'half')"
    )
    Path(".mine.part").touch()
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as saving:
        saving.stdout.readline()
        write_atomically(Path("other.nc"), b"whole")
        while_alive = contents()
        saving.kill()
    assert b"half" in while_alive.values()
    write_atomically(Path("other.nc"), b"whole")
    assert set(contents()) == {".mine.part", "other.nc"}


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_console_without_our_symbols_gets_them_spelled_out(first, encoding):
    console = io.TextIOWrapper(io.BytesIO(), encoding)
    with redirect_stdout(console):
        first.summary().print()
        first.answers("effects", "sensitivity", "checks").print()
    console.seek(0)
    printed = console.read()
    assert "\\" not in printed and "changes y by -" in printed
    assert "Noise σ" in printed or "Noise sigma" in printed


def test_help_is_readable_in_cp1252(monkeypatch, command):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit):
        command("fit", "--help")
    sys.stdout.seek(0)
    printed = sys.stdout.read()
    assert "sigma" in printed and "\\u" not in printed
