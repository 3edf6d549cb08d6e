"""Uploading, editing and pinning, as the page's state sees them."""

import re

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._data.prepare import load_dataset, prepare
from priorscope._errors import TooFewRows
from priorscope._priors.base import PRIORS
from priorscope._settings.data import DataSettings
from priorscope_dashboard._browser.storage import BrowserStorage
from priorscope_dashboard._session.downloads import download_maker
from priorscope_dashboard._session.link import from_query, to_query
from priorscope_dashboard._session.own_data import UPLOAD, source_for
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._views.banners import banners
from support.session import opened, settle, uploaded

CONTENT = b"x;y\n" + b"".join(b"%d,%03d;%c\n" % (i + 1, 7 * i, b"ab"[i % 3 > 0]) for i in range(20))


@pytest.fixture
def session():
    session = opened(PageSettings().changed(priors=["flat"], bound=3))
    yield session
    session.close()


def test_a_refused_file_leaves_the_work_intact_and_an_override_mends_it(session):
    runs = session.state.runs.handles
    uploaded(session, "own.csv", CONTENT)
    assert "Set the decimal mark" in session.uploads.draft.attempt.problem
    assert (session.state.data.title, session.state.runs.handles) == ("Iris", runs)
    uploaded(session, "own.csv", CONTENT, decimal="comma")
    assert session.state.data.train.inputs[1] == 2.007
    session.state.change(source="iris")
    session.state.change(source=source_for(UPLOAD, "own.csv", CONTENT))
    assert session.state.data.train.inputs[1] == 2.007


def test_a_link_to_an_upload_waits_for_the_file_and_then_applies(session):
    uploaded(session, "own.csv", CONTENT, decimal="comma")
    session.state.change(layout="overlay", seed=5)
    other = opened(*from_query(to_query(session.state.settings)))
    assert "needs the file &#39;own.csv" in banners(other)
    assert other.state.data.title == "Iris"
    uploaded(other, "own.csv", CONTENT)
    assert other.state.settings == session.state.settings
    other.close()


@pytest.mark.parametrize("change", [{"hidden": 1}, {"inputs": "petal_width"}, {"source": "pima"}])
def test_a_change_while_a_link_waits_loses_neither_roles_nor_pins(change):
    link = 'source=upload:own.csv&priors=&left_out=2&decimal=comma&pins=[{"slot":1,"bound":2}]'
    other = opened(*from_query(link))
    other.state.change(**change)
    assert (other.state.awaited is None) == ("source" in change)
    uploaded(other, "own.csv", CONTENT)
    assert (len(other.state.data.train), other.state.data.train.inputs[1]) == (19, 3.014)
    assert other.state.settings.model.hidden == change.get("hidden", 2)
    assert settle(other)["pin-1"].snapshot.converged
    other.close()


def test_an_upload_being_set_up_survives_a_change_to_the_present_runs(session):
    uploaded(session, "own.csv", CONTENT)
    session.state.change(inputs=["petal_length"])
    session.poll()
    assert session.uploads.draft.settings.data.source.startswith("upload:own.csv")


def test_a_pin_follows_its_run_when_that_is_continued(session):
    settle(session)
    session.act("pin flat")
    session.state.runs.carry_on()
    longer = settle(session)["flat"].snapshot
    session.state.change(bound=2)
    assert settle(session)["pin-1"].snapshot.iteration == longer.iteration


def test_the_server_refuses_an_upload_that_understates_its_size(monkeypatch, session):
    monkeypatch.setattr("priorscope_dashboard._browser.storage.MOST_BYTES", 5)
    storage = BrowserStorage(session)
    for start in 0, 3, 6:
        storage.receive({"name": "../a.csv", "size": 5, "start": start, "content": "YWJj"})
    assert ("'a.csv' is over" in session.state.notice, session.uploads.is_pending) == (True, False)


def test_a_canvas_fits_once_it_has_points_and_edits_can_be_undone(session):
    state = session.state
    state.change(source="canvas-classes")
    assert settle(session)["maximum-likelihood"].calm_state == "Needs points"
    assert settle(session)["flat"].sample()[0].settings.data_weight == 0
    for label, x in (0, 1), (0, 2), (1, 8), (1, 9):
        session.editor.click(label, x, 0.5)
    model, draws = settle(session)["flat"].sample()
    left, right = model.mean(draws, np.array([[1.0], [9.0]]))[:, 1]
    assert left < 0.4 < 0.6 < right
    session.act("edit remove")
    session.editor.click(0, 9, 0.5)  # no case of that class is near
    session.editor.click(0, 2.2, 0.5)
    assert state.settings.data.added == ((1, 0), (8, 1), (9, 1))
    for action, points in ("restore", 0), ("undo", 3), ("undo", 4), ("undo", 3):
        session.act(action)
        assert len(state.data.train) == points


def test_added_points_are_not_lost_to_a_change_of_inputs(session):
    session.state.change(edit="add")
    session.editor.click(2, 4.5, 1)
    session.state.change(inputs=["petal_length"])
    assert "Restore the data first" in session.state.notice
    assert len(session.state.data.train) == len(session.state.source.table) + 1


def test_a_pin_outlives_changes_and_comes_back_through_a_link(session):
    first = settle(session)["flat"].snapshot
    session.act("pin flat")
    assert list(settle(session)) == ["maximum-likelihood", "flat"]
    session.state.change(bound=2, hidden=1)
    assert [fit.title for fit in settle(session).values()][1:] == [
        "Flat, 1 unit, B = 2",
        "Flat, 2 units, B = 3",
    ]
    other = opened(*from_query(to_query(session.state.settings)))
    np.testing.assert_array_equal(settle(other)["pin-1"].snapshot.draws, first.draws)
    other.close()
    session.state.change(source="motorcycle", priors=())
    assert (len(session.state.fits()), len(session.state.all_fits())) == (1, 2)


def test_a_reopened_run_can_be_compared_with_a_new_one(session):
    session.state.change(
        test_share=0.2, left_out=[int(load_dataset(DataSettings(test_share=0.2)).train.numbers[0])]
    )
    settle(session)
    name, content = download_maker("run flat", session.state, session.studies, session.predicting)()
    session.uploads.receive(name, content)
    settle(session)
    again = prepare(session.state.source, session.state.settings.data)
    np.testing.assert_array_equal(again.train.numbers, session.state.data.train.numbers)
    session.state.change(priors=["flat"], bound=1, tab="compare", cv="test")
    settle(session)
    assert session.studies.current.findings.headline == "Flat, B = 3 predicts best."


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


@pytest.mark.long
@pytest.mark.parametrize("canvas", ["canvas-classes", "canvas-curve"])
def test_on_a_canvas_each_prior_works_with_as_many_points_as_it_asks_for(canvas):
    def fitted(prior, count):
        points = [(1 + 8 * at / max(count - 1, 1), at % 2) for at in range(count)]
        return priorscope.fit(
            canvas, prior=prior, added=points, hidden=1, warmup=5, max_iterations=16
        )

    for prior in set(PRIORS) - {"gp" if canvas == "canvas-classes" else "reference"}:
        for count in 0, 1:
            try:
                result = fitted(prior, count)
            except TooFewRows as refusal:
                needed = int(re.search(r"needs (\d+) points", str(refusal))[1])
                with pytest.raises(TooFewRows, match="add 1 more"):
                    fitted(prior, needed - 1)
                result = fitted(prior, needed)
            assert np.isfinite(result.predict({"x": [5.0]})).all(axis=None), (prior, count)


def test_a_pin_on_other_data_leaves_the_live_runs_names_alone(session):
    settle(session)
    session.act("pin flat")
    for source in "motorcycle", "canvas-classes":
        session.state.change(source=source)
        assert settle(session)["flat"].title == "Flat"
        assert session.state.all_fits()[-1].title.endswith("on Iris")
