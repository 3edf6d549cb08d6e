import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest import mock

import panel as pn
import pytest
from bokeh.document import Document
from panel.io.state import set_curdoc

from priorscope._inference.snapshot import State
from priorscope_dashboard._server.patches import patch_panel
from priorscope_dashboard._session.link import from_query, to_query
from priorscope_dashboard._session.settings import PageSettings
from support.session import PatientState, opened
from support.waiting import eventually


@pytest.fixture
def state():
    state = PatientState(PageSettings())
    state.start()
    yield state
    state.runs.close()


@pytest.mark.parametrize(
    "change",
    [
        {"level": 80},
        {"layout": "overlay"},
        {"speed": "3 a second"},
        {"ess": 800},
        {"max_seconds": 9},
    ],
)
def test_views_and_higher_targets_restart_nothing(state, change):
    before = state.runs.handles
    state.change(**change)
    assert state.runs.handles == before


def test_a_higher_target_is_then_reached(state):
    state.change(ess=1500)
    eventually(lambda: state.runs.finished)
    assert all(run.snapshot().check.ess >= 1500 for run in state.runs.handles)


def test_adding_and_removing_a_prior_leaves_the_others_alone(state):
    state.change(ess=100_000)
    flat, jeffreys = state.runs.handles
    state.change(priors=["flat", "independence-jeffreys"])
    assert state.runs.handles[0] is flat
    assert jeffreys.snapshot().state is State.CANCELLED


@pytest.mark.parametrize("change", [{"hidden": 3}, {"bound": 5}, {"seed": 9}, {"source": "pima"}])
def test_other_changes_restart_every_run(state, change):
    before = state.runs.handles
    state.change(**change)
    assert len(state.runs.handles) == 2
    assert not set(before) & set(state.runs.handles)
    assert all(run.snapshot().state.is_final for run in before)


def test_the_bound_does_not_restart_maximum_likelihood(state):
    maximum = state.runs._maximum
    state.change(bound=5, seed=3)
    assert state.runs._maximum is maximum


@pytest.mark.parametrize("change", [{"bound": "abc"}, {"inputs": []}, {"inputs": ["species"]}])
def test_a_refused_change_keeps_the_current_work(state, change):
    settings, runs = state.settings, state.runs.handles
    state.change(**change)
    assert state.notice
    assert (state.settings, state.runs.handles) == (settings, runs)


def test_a_singular_prior_stops_only_itself(state):
    state.change(source="foliage")
    _, flat, jeffreys = state.fits()
    assert (flat.problem, flat.snapshot.model.settings.prior) == (None, "flat")
    assert "singular" in jeffreys.problem


def test_a_change_while_paused_shows_one_draw(state):
    state.runs.pause()
    state.change(hidden=3)
    assert [run.wait().iteration for run in state.runs.handles] == [1, 1]


def test_residual_models_multiply_only_the_priors_that_allow_them(state):
    state.change(source="motorcycle", priors=["flat", "ard"], residuals=["normal", "t"])
    assert [fit.key for fit in state.fits()[1:]] == ["flat", "ard", "ard-t"]
    assert len({fit.colour for fit in state.fits()}) == 4


def test_a_setting_restarts_only_the_priors_that_use_it(state):
    state.change(source="motorcycle", priors=["flat", "ard", "gp"])

    def restarted(**change):
        before = set(state.runs.handles)
        state.change(**change)
        return {run.model.settings.prior for run in set(state.runs.handles) - before}

    assert restarted(bound=5) == {"flat"}
    assert restarted(hidden=3) == {"flat", "ard"}
    assert restarted(**state.settings.width_change("gp", "noise", "0.1:1")) == {"gp"}


def test_priors_alone_are_sampled_only_once_someone_looks(state):
    posteriors = state.runs.handles
    state.change(tab="prior")
    state.change(tab="fit")
    assert state.runs.handles[:2] == posteriors
    assert [run.model.settings.data_weight for run in state.runs.handles] == [1, 1, 0, 0]


def test_a_step_leaves_a_converged_run_converged(state):
    eventually(lambda: state.runs.finished)
    before = [run.snapshot().iteration for run in state.runs.handles]
    state.runs.step()
    after = [run.wait() for run in state.runs.handles]
    assert [each.iteration for each in after if each.converged] == before
    assert "have converged" in state.notice


@pytest.mark.parametrize(
    "field",
    [
        "x_input=nope",
        "y_input=nope",
        "output=nope",
        "traced=nope",
        "against=nope",
        'held=[["nope",1]]',
    ],
)
def test_a_name_in_a_link_that_does_not_exist_gets_a_notice(field):
    state = PatientState(*from_query(f"priors=flat&bound=2&{field}"))
    state.start()
    assert f"{field.partition('=')[0]}: There is no" in state.notice
    assert "nope" not in to_query(state.settings)
    state.close()


def test_a_study_counts_as_partial_until_its_last_result_is_on_show():
    session = opened(
        PageSettings().changed(priors=["flat"], tab="sweep", bounds=[1, 2], started=True)
    )
    study, seen = session.studies.current, set()

    def is_done():
        session.poll()
        ranked = sum(len(table.frame) for table in study.findings.tables) if study.findings else 0
        seen.add((study.is_partial, ranked == 2))
        return not study.is_busy

    eventually(is_done)
    assert seen == {(True, False), (False, True)}
    session.close()


def test_a_component_that_is_not_attached_gets_no_style_sheet_from_another_host():
    patch_panel()
    document = Document()
    document._session_context = lambda: SimpleNamespace(request=SimpleNamespace(arguments={}))
    with set_curdoc(document):
        sheets = pn.pane.HTML("text")._get_properties(None)["stylesheets"]
    addresses = [sheet.url for sheet in sheets if not isinstance(sheet, str)]
    assert addresses
    assert not any(address.startswith("http") for address in addresses)


def test_a_tab_is_built_while_another_thread_is_half_way_through_an_import():
    class Vanishing(dict):
        """Python takes a module out of `sys.modules` for a moment as it finishes the import."""

        def __iter__(self):
            return iter([*super().__iter__(), *half_imported])

    half_imported = []
    patch_panel()
    with mock.patch("panel.io.reload.sys", SimpleNamespace(modules=Vanishing(sys.modules))):
        for record in pn.io.handlers.record_modules, pn.io.reload.record_modules:
            fails = record is pn.io.reload.record_modules
            half_imported.clear()
            with pytest.raises(KeyError) if fails else nullcontext(), record():
                half_imported.append("arviz_stats.late")
