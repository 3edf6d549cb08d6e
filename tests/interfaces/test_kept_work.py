"""Uploads, edits, pins and settings outlive a tab, until the visitor has them forgotten."""

import numpy as np
import pytest

from priorscope._runs.memory import VISITOR_VARIABLE, memory_budget
from priorscope_dashboard._export.parcels import packer
from priorscope_dashboard._state.link import MOST_CHARACTERS, to_query
from priorscope_dashboard._state.shelf import UPLOAD, source_for, titles_of
from priorscope_dashboard._views.banners import awaiting_strip, recovery_strip
from support.desk import Browser, settle
from support.tables import INPUTS


def table(rows):
    return b"a,b,y\n" + b"".join(
        b"%d.5,%d,%c\n" % (i, i * i % 7, b"uv"[i % 3 > 0]) for i in range(rows)
    )


def source(name, rows):
    return source_for(UPLOAD, name, table(rows))


@pytest.fixture
def browser():
    browser = Browser()
    yield browser
    for desk in browser.desks:
        desk.close()


@pytest.fixture
def desk(browser):
    return browser.open("priors=flat&bound=2&hidden=1")


def test_a_reload_brings_back_two_uploads_with_their_roles_edits_and_pins(browser, desk):
    browser.upload(desk, "first.csv", table(12))
    desk.store.change(inputs="b", left_out=[3])
    pinned = settle(desk)["flat"].snapshot
    desk.act("pin flat")
    browser.upload(desk, "second.csv", table(20))
    before = desk.store.settings
    desk = browser.reload(desk)
    assert (desk.store.settings, desk.store.awaited, len(desk.store.data.train)) == (
        before,
        None,
        20,
    )
    desk.store.change(source=source("first.csv", 12))
    assert (desk.store.data.input_names, len(desk.store.data.train)) == (("b",), 11)
    np.testing.assert_array_equal(settle(desk)["flat"].snapshot.draws, pinned.draws)
    assert settle(desk)["flat"].pin


def test_a_new_tab_lists_the_files_but_fetches_one_only_when_it_is_chosen(browser, desk):
    browser.upload(desk, "unfitted.csv", table(12), accept=False)
    browser.upload(desk, "other.csv", table(13), accept=False)
    fresh = browser.open("priors=")
    assert (fresh.store.kept.sources, list(fresh.store.files)) == (
        [source("unfitted.csv", 12), source("other.csv", 13)],
        [],
    )
    fresh.store.change(source=source("unfitted.csv", 12))
    browser.obey(fresh)
    assert (len(fresh.store.data.train), fresh.store.settings.view.tab) == (12, "fit")


def test_another_file_of_the_same_name_is_kept_beside_the_first(browser, desk):
    browser.upload(desk, "pasted.txt", table(9), accept=False)
    for rows in 10, 11, 10:  # the first of these replaces a version that was never used
        browser.upload(desk, "pasted.txt", table(rows))
    browser.obey(desk)
    assert list(browser.files.values()) == [table(10), table(11)]
    assert list(titles_of(desk.store.kept.sources).values()) == ["pasted.txt", "pasted.txt (2)"]


def test_two_tabs_with_files_of_one_name_each_get_their_own_back(browser, desk):
    other = browser.open("priors=")
    browser.upload(desk, "pasted.txt", table(12))
    desk.store.change(left_out=[3])
    browser.upload(other, "pasted.txt", table(30))
    assert [len(browser.reload(each).store.data.train) for each in (desk, other)] == [11, 30]


def test_a_link_is_not_applied_unasked_to_another_file_of_its_name(browser, desk):
    browser.upload(desk, "data.csv", table(30))
    browser.obey(desk)
    follower = browser.open(f"priors=&source={source('data.csv', 12)}&left_out=1,2")
    assert "needs the file" in awaiting_strip(follower.store)
    browser.upload(follower, "data.csv", table(13), accept=False)
    assert "not the very file" in follower.store.notice
    browser.upload(follower, "data.csv", table(12))
    assert (len(follower.store.data.train), len(browser.files)) == (10, 2)


def test_kept_edits_are_offered_and_not_overwritten_by_a_tab_without_them(browser, desk):
    desk.store.change(priors=(), left_out=[1, 2, 3])
    for action in "lesson flat-against-jeffreys 3", "close-lesson", "stay":
        desk.act(action)
    browser.obey(desk)
    fresh = browser.open("priors=")
    for rows in [9], []:
        fresh.store.change(left_out=rows)
    assert "Left out: 3" in recovery_strip(fresh.store, fresh.recovery)
    fresh.act("kept-edits")
    assert (fresh.store.settings.data.left_out, fresh.store.other_kept_edits) == ((1, 2, 3), None)


def test_a_saved_run_comes_back_with_its_own_draws(browser, desk):
    settle(desk)
    desk.store.workbench.carry_on()  # so that computing it again would give other draws
    longer = settle(desk)["flat"].snapshot
    browser.upload(desk, *packer("run flat", desk.store, desk.studies)(), accept=False)
    again = settle(browser.reload(desk))["pin-1"].snapshot
    np.testing.assert_array_equal(again.draws, longer.draws)
    assert again.cpu_seconds == longer.cpu_seconds


def test_a_canvas_outlives_other_data_a_lesson_and_the_tab(browser, desk):
    desk.store.change(source="canvas-curve", priors=())
    desk.editor.click(0, 2, 3)
    desk.store.change(source="motorcycle")
    desk.act("lesson weights 1")
    desk.store.change(source="canvas-curve")
    assert desk.store.settings.data.added == ((2, 3),)
    browser.obey(desk)
    fresh = browser.open("priors=")
    fresh.store.change(source="canvas-curve")
    assert fresh.store.settings.data.added == ((2, 3),)
    fresh.act("restore")
    assert fresh.store.kept.sources == []


def test_a_picture_too_long_for_the_address_survives_a_reload(browser):
    desk = browser.open("source=foliage&priors=")
    point = [1 / 3] * 18
    desk.store.change(added=[[*point, 1]] * 200)
    assert len(to_query(desk.store.settings)) > MOST_CHARACTERS
    (other := browser.open("priors=")).store.change(left_out=[1])
    browser.obey(desk), browser.obey(other)
    assert len(browser.reload(desk).store.settings.data.added) == 200


def test_a_plain_visit_is_offered_the_last_picture(browser, desk):
    settle(desk)
    desk.act("pin flat")
    browser.obey(desk)
    assert browser.open("priors=").recovery.offer is None
    fresh = browser.open()
    fresh.act("resume")
    assert fresh.store.settings == desk.store.settings


def test_my_settings_are_those_from_before_the_latest_lesson(browser):
    desk = browser.open("priors=&hidden=5")
    for action in "lesson weights 1", "close-lesson", "lesson weights 2", "leave-lesson":
        desk.act(action)
    assert desk.store.settings.model.hidden == 5  # nothing was changed between the lessons
    for action in "lesson weights 1", "close-lesson":
        desk.act(action)
    desk.store.change(hidden=7, priors=())
    desk.act("lesson weights 1")
    desk = browser.reload(desk)
    desk.act("leave-lesson")
    assert (desk.store.settings.model.hidden, desk.teacher.can_go_back) == (7, False)


def test_forgetting_needs_a_yes_and_leaves_nothing(browser, desk):
    for name in "first.csv", "second.csv":
        browser.upload(desk, name, table(len(name)))
        settle(desk)
        desk.act("pin flat")
    for action in (
        "forget *",
        "keep",
        "confirm-forget",
        "forget " + source("first.csv", 9),
        "confirm-forget",
    ):
        desk.act(action)
    browser.obey(desk)
    assert list(browser.files) == ["file " + source("second.csv", 10)]
    assert "first.csv" not in repr(browser.entries)
    browser.upload(desk, "unfitted.csv", table(8), accept=False)
    desk.act("forget *")
    desk.act("confirm-forget")
    browser.obey(desk)
    assert (browser.entries, browser.files, list(desk.store.files)) == ({}, {}, [])
    assert (desk.intake.draft.attempt.data.title, desk.store.settings.pins) == ("Iris", ())


def test_a_refused_file_can_be_dismissed_and_a_workbook_lists_its_sheets(browser, desk):
    browser.upload(desk, "book.xlsx", (INPUTS / "cover_sheet.xlsx").read_bytes(), accept=False)
    desk.intake.draft.change(sheet="Read me")
    browser.obey(desk)
    attempt = desk.intake.draft.attempt
    assert (bool(attempt.problem), attempt.own.sheets) == (True, ("Read me", "Patients"))
    desk.act("discard")
    browser.obey(desk)
    assert (desk.intake.draft.attempt.data, browser.files) == (desk.store.data, {})


def test_runs_and_uploads_beyond_a_visitors_memory_are_refused_and_retried(
    browser, desk, monkeypatch
):
    monkeypatch.setenv(VISITOR_VARIABLE, "2")
    browser.upload(desk, "large.csv", table(30_000))
    assert "Each visitor may use 2 MB" in desk.intake.draft.attempt.problem
    desk.store.change(hidden=5, chains=16)
    assert "Each visitor may use 2 MB" in settle(desk)["flat"].problem
    monkeypatch.delenv(VISITOR_VARIABLE)
    desk.store.change(max_seconds=0.1)
    assert settle(desk)["flat"].snapshot.has_draws
    desk.store.change(method="appendix")  # which the flat prior cannot use
    desk.close()
    share = desk.store.workbench.share
    assert [each for each in memory_budget._reservations.values() if each.visitor is share] == []
