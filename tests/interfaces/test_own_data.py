"""Uploading, editing and pinning, as the page's state sees them."""

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._data.prepare import load, prepare
from priorscope._settings import DataSettings
from priorscope_dashboard._browser.storage import BrowserStorage
from priorscope_dashboard._export.parcels import packer
from priorscope_dashboard._state.link import from_query, to_query
from priorscope_dashboard._state.settings import PageSettings
from priorscope_dashboard._state.shelf import UPLOAD, source_for
from priorscope_dashboard._views.banners import awaiting_strip
from support.desk import opened, settle, uploaded

CONTENT = b"x;y\n" + b"".join(b"%d,%03d;%c\n" % (i + 1, 7 * i, b"ab"[i % 3 > 0]) for i in range(20))


@pytest.fixture
def desk():
    desk = opened(PageSettings().changed(priors=["flat"], bound=3))
    yield desk
    desk.close()


def test_a_refused_file_leaves_the_work_intact_and_an_override_mends_it(desk):
    runs = desk.store.workbench.runs
    uploaded(desk, "own.csv", CONTENT)
    assert "Set the decimal mark" in desk.intake.draft.attempt.problem
    assert (desk.store.data.title, desk.store.workbench.runs) == ("Iris", runs)
    uploaded(desk, "own.csv", CONTENT, decimal="comma")
    assert desk.store.data.train.inputs[1] == 2.007
    desk.store.change(source="iris")
    desk.store.change(source=source_for(UPLOAD, "own.csv", CONTENT))
    assert desk.store.data.train.inputs[1] == 2.007


def test_a_link_to_an_upload_waits_for_the_file_and_then_applies(desk):
    uploaded(desk, "own.csv", CONTENT, decimal="comma")
    desk.store.change(layout="overlay", seed=5)
    other = opened(*from_query(to_query(desk.store.settings)))
    assert "needs the file &#x27;own.csv" in awaiting_strip(other.store)
    assert other.store.data.title == "Iris"
    uploaded(other, "own.csv", CONTENT)
    assert other.store.settings == desk.store.settings
    other.close()


@pytest.mark.parametrize("change", [{"hidden": 1}, {"inputs": "petal_width"}, {"source": "pima"}])
def test_a_change_while_a_link_waits_loses_neither_roles_nor_pins(change):
    link = 'source=upload:own.csv&priors=&left_out=2&decimal=comma&pins=[{"slot":1,"bound":2}]'
    other = opened(*from_query(link))
    other.store.change(**change)
    assert (other.store.awaited is None) == ("source" in change)
    uploaded(other, "own.csv", CONTENT)
    assert (len(other.store.data.train), other.store.data.train.inputs[1]) == (19, 3.014)
    assert other.store.settings.model.hidden == change.get("hidden", 2)
    assert settle(other)["pin-1"].snapshot.converged
    other.close()


def test_an_upload_being_set_up_survives_a_change_to_the_present_runs(desk):
    uploaded(desk, "own.csv", CONTENT)
    desk.store.change(inputs=["petal_length"])
    desk.poll()
    assert desk.intake.draft.settings.data.source.startswith("upload:own.csv")


def test_a_pin_follows_its_run_when_that_is_continued(desk):
    settle(desk)
    desk.act("pin flat")
    desk.store.workbench.carry_on()
    longer = settle(desk)["flat"].snapshot
    desk.store.change(bound=2)
    assert settle(desk)["pin-1"].snapshot.iteration == longer.iteration


def test_the_server_refuses_an_upload_that_understates_its_size(monkeypatch, desk):
    monkeypatch.setattr("priorscope_dashboard._browser.storage.MOST_BYTES", 5)
    storage = BrowserStorage(desk)
    for start in 0, 3, 6:
        storage._handle_msg({"name": "../a.csv", "size": 5, "start": start, "content": "YWJj"})
    assert ("'a.csv' is over" in desk.store.notice, desk.intake.is_pending) == (True, False)


def test_a_canvas_fits_once_it_has_points_and_edits_can_be_undone(desk):
    store = desk.store
    store.change(source="canvas-classes")
    assert "Add points" in settle(desk)["flat"].problem
    for label, x in (0, 1), (0, 2), (1, 8), (1, 9):
        desk.editor.click(label, x, 0.5)
    model, draws = settle(desk)["flat"].sample()
    left, right = model.mean(draws, np.array([[1.0], [9.0]]))[:, 1]
    assert left < 0.4 < 0.6 < right
    desk.act("edit remove")
    desk.editor.click(0, 9, 0.5)  # no case of that class is near
    desk.editor.click(0, 2.2, 0.5)
    assert store.settings.data.added == ((1, 0), (8, 1), (9, 1))
    for action, points in ("restore", 0), ("undo", 3), ("undo", 4), ("undo", 3):
        desk.act(action)
        assert len(store.data.train) == points


def test_added_points_are_not_lost_to_a_change_of_inputs(desk):
    desk.store.change(edit="add")
    desk.editor.click(2, 4.5, 1)
    desk.store.change(inputs=["petal_length"])
    assert "restore the data first" in desk.store.notice
    assert len(desk.store.data.train) == 151


def test_a_pin_outlives_changes_and_comes_back_through_a_link(desk):
    first = settle(desk)["flat"].snapshot
    desk.act("pin flat")
    assert list(settle(desk)) == ["maximum-likelihood", "flat"]
    desk.store.change(bound=2, hidden=1)
    assert [fit.title for fit in settle(desk).values()][1:] == [
        "Flat, 1 unit, B = 2",
        "Flat, 2 units, B = 3",
    ]
    other = opened(*from_query(to_query(desk.store.settings)))
    np.testing.assert_array_equal(settle(other)["pin-1"].snapshot.draws, first.draws)
    other.close()
    desk.store.change(source="motorcycle", priors=())
    assert (len(desk.store.fits()), len(desk.store.all_fits())) == (1, 2)


def test_a_reopened_run_can_be_compared_with_a_new_one(desk):
    desk.store.change(
        test_share=0.2, left_out=[int(load(DataSettings(test_share=0.2)).train.numbers[0])]
    )
    settle(desk)
    name, content = packer("run flat", desk.store, desk.studies)()
    desk.intake.receive(name, content)
    settle(desk)
    again = prepare(desk.store.source, desk.store.settings.data)
    np.testing.assert_array_equal(again.train.numbers, desk.store.data.train.numbers)
    desk.store.change(priors=["flat"], bound=1, tab="compare", cv="test")
    settle(desk)
    assert desk.studies.current.findings.headline == "Flat, B = 3 predicts best."


@pytest.mark.parametrize("prior", ["flat", pytest.param("ard", marks=pytest.mark.long)])
def test_ten_thousand_rows_with_twenty_inputs(tmp_path, prior):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(10_000, 20))).add_prefix("x")
    truth = 1 / (1 + np.exp(-3 * np.tanh(table["x0"] - table["x1"])))
    table.assign(y=np.where(rng.random(10_000) < truth, "yes", "no")).to_csv(tmp_path / "big.csv")
    result = priorscope.fit(
        tmp_path / "big.csv", prior=prior, chains=2, warmup=60, max_iterations=16
    )
    error = result.predict(table[:1000])["yes", "mean"] - truth[:1000]
    assert result.rows_used == 10_000
    assert np.sqrt(np.mean(error**2)) < 2 * np.sqrt(45 * 0.25 / 10_000)  # for its 45 weights
