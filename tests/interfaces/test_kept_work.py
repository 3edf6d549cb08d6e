"""Uploads, edits, pins and settings outlive a tab, until the visitor has them forgotten."""

import numpy as np
import pytest

from priorscope._runs.memory import memory_budget
from priorscope._settings.memory import VISITOR_VARIABLE
from priorscope_dashboard._session.downloads import download_maker
from priorscope_dashboard._session.link import MOST_CHARACTERS, to_query
from priorscope_dashboard._session.own_data import UPLOAD, source_for, titles_of
from priorscope_dashboard._views.banners import banners
from support.session import settle
from support.tables import INPUTS


def table(rows):
    return b"a,b,y\n" + b"".join(
        b"%d.5,%d,%c\n" % (i, i * i % 7, b"uv"[i % 3 > 0]) for i in range(rows)
    )


def source(name, rows):
    return source_for(UPLOAD, name, table(rows))


@pytest.fixture
def session(browser):
    return browser.open("priors=flat&bound=2&hidden=1")


def test_a_reload_brings_back_two_uploads_with_their_roles_edits_and_pins(browser, session):
    browser.upload(session, "first.csv", table(12))
    session.state.change(inputs="b", left_out=[3])
    pinned = settle(session)["flat"].snapshot
    session.act("pin flat")
    browser.upload(session, "second.csv", table(20))
    before = session.state.settings
    session = browser.reload(session)
    assert (session.state.settings, session.state.awaited, len(session.state.data.train)) == (
        before,
        None,
        20,
    )
    session.state.change(source=source("first.csv", 12))
    assert (session.state.data.input_names, len(session.state.data.train)) == (("b",), 11)
    np.testing.assert_array_equal(settle(session)["flat"].snapshot.draws, pinned.draws)
    assert settle(session)["flat"].pin


def test_a_new_tab_lists_the_files_but_fetches_one_only_when_it_is_chosen(browser, session):
    browser.upload(session, "unfitted.csv", table(12), accept=False, keep=True)
    browser.upload(session, "other.csv", table(13), accept=False, keep=True)
    fresh = browser.open("priors=")
    assert (fresh.state.kept.sources, list(fresh.state.files)) == (
        [source("unfitted.csv", 12), source("other.csv", 13)],
        [],
    )
    fresh.state.change(source=source("unfitted.csv", 12))
    browser.obey(fresh)
    assert (len(fresh.state.data.train), fresh.state.settings.view.tab) == (12, "fit")


def test_another_file_of_the_same_name_is_kept_beside_the_first(browser, session):
    browser.upload(session, "pasted.txt", table(9), accept=False)
    for rows in 10, 11, 10:  # the first of these replaces a version that was never used
        browser.upload(session, "pasted.txt", table(rows))
    browser.obey(session)
    assert list(session.tab_files.values()) == [table(10), table(11)]
    assert list(titles_of(session.state.kept.sources).values()) == ["pasted.txt", "pasted.txt (2)"]


def test_two_tabs_with_files_of_one_name_each_get_their_own_back(browser, session):
    other = browser.open("priors=")
    browser.upload(session, "pasted.txt", table(12))
    session.state.change(left_out=[3])
    browser.upload(other, "pasted.txt", table(30))
    assert [len(browser.reload(each).state.data.train) for each in (session, other)] == [11, 30]


def test_a_link_is_not_applied_unasked_to_another_file_of_its_name(browser, session):
    browser.upload(session, "data.csv", table(30), keep=True)
    browser.obey(session)
    follower = browser.open(f"priors=&source={source('data.csv', 12)}&left_out=1,2")
    assert "needs the file" in banners(follower)
    browser.upload(follower, "data.csv", table(13), accept=False)
    assert "not the very file" in follower.state.notice
    browser.upload(follower, "data.csv", table(12), keep=True)
    browser.obey(follower)
    assert (len(follower.state.data.train), len(browser.files)) == (10, 2)


def test_kept_edits_are_offered_and_not_overwritten_by_a_tab_without_them(browser, session):
    session.state.change(priors=(), left_out=[1, 2, 3])
    for action in "lesson flat-against-jeffreys 3", "close-lesson", "stay":
        session.act(action)
    browser.obey(session)
    fresh = browser.open("priors=")
    for rows in [9], []:
        fresh.state.change(left_out=rows)
    assert "Left out: 3" in banners(fresh)
    fresh.act("kept-edits")
    assert (fresh.state.settings.data.left_out, fresh.state.other_kept_edits) == ((1, 2, 3), None)


def test_a_saved_run_comes_back_with_its_own_draws(browser, session):
    settle(session)
    session.state.runs.carry_on()  # so that computing it again would give other draws
    longer = settle(session)["flat"].snapshot
    browser.upload(
        session,
        *download_maker("run flat", session.state, session.studies, session.predicting)(),
        accept=False,
    )
    again = settle(browser.reload(session))["pin-1"].snapshot
    np.testing.assert_array_equal(again.draws, longer.draws)
    assert again.cpu_seconds == longer.cpu_seconds


def test_a_canvas_outlives_other_data_a_lesson_and_the_tab(browser, session):
    session.state.change(source="canvas-curve", priors=())
    session.editor.click(0, 2, 3)
    session.state.change(source="motorcycle")
    session.act("lesson weights 1")
    session.state.change(source="canvas-curve")
    assert session.state.settings.data.added == ((2, 3),)
    browser.obey(session)
    fresh = browser.open("priors=")
    fresh.state.change(source="canvas-curve")
    assert fresh.state.settings.data.added == ((2, 3),)
    fresh.act("restore")
    assert fresh.state.kept.sources == []


def test_a_picture_too_long_for_the_address_survives_a_reload(browser):
    session = browser.open("source=foliage&priors=")
    point = [1 / 3] * 18
    session.state.change(added=[[*point, 1]] * 200)
    assert len(to_query(session.state.settings)) > MOST_CHARACTERS
    (other := browser.open("priors=")).state.change(left_out=[1])
    browser.obey(session), browser.obey(other)
    assert len(browser.reload(session).state.settings.data.added) == 200


def test_a_plain_visit_is_offered_the_last_picture(browser, session):
    settle(session)
    session.act("pin flat")
    browser.obey(session)
    assert browser.open("priors=").recovery.offer is None
    fresh = browser.open()
    fresh.act("resume")
    assert fresh.state.settings == session.state.settings


def test_an_upload_ends_with_its_tab_unless_the_visitor_agrees(browser, session):
    browser.upload(session, "private.csv", table(12), accept=False)
    assert "Keep it on this computer" in banners(session)
    session.act("accept")
    session.state.change(left_out=[3])
    settle(session)
    session.act("pin flat")
    for action in "lesson weights 1", "leave-lesson":
        session.act(action)
    session = browser.reload(session)
    assert len(session.state.data.train) == 11 and "this computer" not in banners(session)
    assert (browser.entries, browser.files) == ({}, {})
    stranger = browser.open()
    assert (stranger.recovery.offer, stranger.state.kept.sources) == (None, [])

    session.act(f"keep-file {source('private.csv', 12)}")
    browser.obey(session)
    later = browser.open()
    later.act("resume")
    browser.obey(later)
    assert later.state.settings == session.state.settings


@pytest.mark.parametrize("is_in_use", [False, True])
def test_roles_that_are_not_fitted_yet_outlive_a_reload(browser, session, is_in_use):
    browser.upload(session, "mine.csv", table(12), accept=is_in_use)
    browser.obey(session)
    session.uploads.draft.change(target=["b"], inputs=["a"])
    in_use = session.state.settings.data
    session = browser.reload(browser.reload(session))
    assert session.state.settings.data == in_use
    session.act("accept")
    assert (session.state.data.target, session.state.data.input_names) == (("b",), ("a",))
    browser.obey(fitted := browser.reload(session))
    assert fitted.uploads.draft.settings.data == session.state.settings.data


def test_undo_outlives_a_reload_but_not_another_link(browser):
    session = browser.open("source=canvas-curve&priors=")
    states = []
    for mode, x in ("add", 2), ("add", 4), ("add", 6), ("remove", 4), ("restore", 0):
        states.append(session.state.settings.data)
        session.state.change(edit="remove" if mode == "remove" else "add")
        session.act("restore") if mode == "restore" else session.editor.click(0, x, 3)
    assert len(set(states)) == 5
    for expected in reversed(states):
        session = browser.reload(session)
        assert session.editor.can_undo
        session.act("undo")
        assert session.state.settings.data == expected
    assert not session.editor.can_undo
    session.editor.click(0, 1, 1)
    assert not browser.open(to_query(session.state.settings), session).editor.can_undo


def test_a_finished_sweep_outlives_other_views_and_a_reload_with_no_new_fit(
    browser, session, monkeypatch
):
    browser.upload(session, "mine.csv", table(12))
    session.state.change(tab="sweep", bounds=[1.5, 3], max_iterations=32)
    session.act("launch")
    settle(session)
    before = session.studies.findings.tables[0].frame
    session.state.change(tab="fit", hidden=2)
    monkeypatch.setattr("priorscope._studies.batch._perform", None)
    session = browser.reload(session)
    session.state.change(tab="sweep")
    settle(session)
    assert session.studies.findings.tables[0].frame.equals(before)
    assert session.studies.sweep_is_outdated
    elsewhere = browser.open(to_query(session.state.settings), session)
    assert elsewhere.studies.current is None


def test_forgetting_needs_a_yes_and_leaves_nothing(browser, session):
    for name in "first.csv", "second.csv":
        browser.upload(session, name, table(len(name)), keep=True)
        settle(session)
        session.act("pin flat")
    for action in (
        "forget *",
        "keep",
        "confirm-forget",
        "forget " + source("first.csv", 9),
        "confirm-forget",
    ):
        session.act(action)
    browser.obey(session)
    assert list(browser.files) == ["file " + source("second.csv", 10)]
    assert "first.csv" not in repr([browser.entries, session.tab_entries])
    browser.upload(session, "unfitted.csv", table(8), accept=False)
    session.act("forget *")
    session.act("confirm-forget")
    browser.obey(session)
    assert (browser.entries, browser.files, list(session.state.files)) == ({}, {}, [])
    assert not session.tab_files and ".csv" not in repr(session.tab_entries)
    assert (session.uploads.draft.attempt.data.title, session.state.settings.pins) == ("Iris", ())


def test_a_refused_file_can_be_dismissed_and_a_workbook_lists_its_sheets(browser, session):
    browser.upload(session, "book.xlsx", (INPUTS / "cover_sheet.xlsx").read_bytes(), accept=False)
    session.uploads.draft.change(sheet="Read me")
    browser.obey(session)
    attempt = session.uploads.draft.attempt
    assert (bool(attempt.problem), attempt.own.sheets) == (True, ("Read me", "Patients"))
    session.act("discard")
    browser.obey(session)
    assert (session.uploads.draft.attempt.data, session.tab_files) == (session.state.data, {})


def test_runs_and_uploads_beyond_a_visitors_memory_are_refused_and_retried(
    browser, session, monkeypatch
):
    monkeypatch.setenv(VISITOR_VARIABLE, "2")
    browser.upload(session, "large.csv", table(30_000))
    assert "Each visitor may use 2 MB" in session.uploads.draft.attempt.problem
    session.state.change(hidden=5, chains=16)
    assert "Each visitor may use 2 MB" in settle(session)["flat"].problem
    monkeypatch.delenv(VISITOR_VARIABLE)
    session.state.change(max_seconds=0.1)
    assert settle(session)["flat"].snapshot.has_draws
    session.state.change(method="appendix")  # which the flat prior cannot use
    session.close()
    share = session.state.runs.visitor
    assert [each for each in memory_budget._reservations.values() if each.visitor is share] == []
