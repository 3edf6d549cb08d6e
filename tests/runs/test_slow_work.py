"""Slow work stays off the caller's thread, holds up no other visitor, and can be stopped."""

import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace

import pytest

import priorscope
from priorscope._cancelling import cancelled_by, stop_if_cancelled
from priorscope._data import dataset, load_dataset
from priorscope._settings import DataSettings
from priorscope._settings.file import FileSettings
from priorscope._tables.reader import parse_table
from priorscope_dashboard._session.large_files import parse_apart
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._views.banners import banners
from support.session import settle
from support.tables import INPUTS
from support.waiting import eventually


@pytest.fixture
def sessions():
    made = []
    for _ in range(2):
        made.append(Session(PageState(PageSettings().changed(priors=["flat"], bound=3))))
        made[-1].state.start()
    yield made
    for each in made:
        each.close()


@pytest.fixture
def stalled(monkeypatch):
    """Makes a function run until it is cancelled. Gives a log of its starts and stops."""

    def stall(name):
        def endless(*_):
            log.append("started")
            try:
                eventually(stop_if_cancelled)
            finally:
                log.append("stopped")

        log = []
        monkeypatch.setattr(name, endless)
        return log

    return stall


def upload(session):
    session.uploads.receive("line.csv", (INPUTS / "line.csv").read_bytes())
    eventually(lambda: session.poll() or not session.uploads.is_busy)
    session.act("accept")


def test_one_visitors_exports_hold_up_nobody_and_can_be_cancelled(sessions, stalled):
    exporting, other = sessions
    log = stalled("priorscope_dashboard._session.downloads.figure_files")
    settle(exporting)
    for _ in range(4):
        exporting.act("export png")
        eventually(lambda: log[-1:] == ["started"])
    for session in other, exporting:
        upload(session)
        assert session.state.data.title == "line.csv"
    assert settle(other)["flat"].has_curve and "Preparing the file" in banners(exporting)
    exporting.act("cancel-export")
    eventually(lambda: log.count("started") == log.count("stopped"))
    assert exporting.poll() is None and "Preparing the file" not in banners(exporting)


def test_a_slow_change_of_data_keeps_the_picture_and_can_be_cancelled(sessions, stalled):
    session = sessions[0]
    run = settle(session)["flat"].snapshot
    log = stalled("priorscope_dashboard._session.attempts.prepare")
    session.state.change(left_out=[5])
    eventually(lambda: log)
    assert session.state.fits()[1].snapshot.model is run.model
    session.act("cancel-change")
    eventually(lambda: "stopped" in log)
    assert settle(session)["flat"].snapshot.model is run.model
    assert not session.state.latest.data.is_edited


def test_nothing_that_visits_every_row_runs_on_the_event_loop(sessions):
    slow = {"parse_table", "prepare", "new_model", "require_workable", "digest", "predict", "mean"}
    session, called = sessions[0], set()

    def note(frame, event, _):
        if event == "call" and frame.f_globals["__name__"].startswith("priorscope."):
            called.add(frame.f_code.co_name)

    sys.setprofile(note)
    try:
        upload(session)
        for change in {"priors": ["jeffreys"], "hidden": 1}, {"left_out": [2]}, {"tab": "compare"}:
            session.state.change(**change)
            settle(session)
        session.act("export report")
        name, _ = eventually(session.poll)
    finally:
        sys.setprofile(None)
    assert name == "report.html" and "snapshot" in called
    assert not called & slow


def test_a_large_file_is_read_apart_with_the_same_result_and_the_same_refusals():
    content = ("größe;y\n" + "".join(f"{row},5;ab\n" for row in range(120_000))).encode("cp1252")
    apart, here = parse_apart(content, FileSettings()), parse_table(content)
    assert apart.table.equals(here.table) and apart.notes == here.notes != ()
    with pytest.raises(priorscope.PriorscopeError, match="120002"):
        parse_apart(content + b"1;2;3\n", FileSettings())
    with cancelled_by(unwanted := threading.Event()), pytest.raises(CancelledError):
        unwanted.set()
        parse_apart(content, FileSettings())


def test_one_tables_slow_property_does_not_hold_up_anothers(monkeypatch):
    slow, quick = (replace(load_dataset(DataSettings())) for _ in range(2))
    has_begun, release, real = threading.Event(), threading.Event(), dataset.distinct_rows

    def held(table):
        if not has_begun.is_set():
            has_begun.set()
            release.wait()
        return real(table)

    monkeypatch.setattr(dataset, "distinct_rows", held)
    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(lambda: slow.probes)
        try:
            assert has_begun.wait(60)
            assert len(threads.submit(lambda: quick.probes).result(60)) == 12
        finally:
            release.set()
    assert len(first.result()) == 12
