"""Convergence is judged on predictions, so each hyperparameter shown carries its own verdict."""

from dataclasses import replace

import numpy as np
import pytest

import priorscope
from priorscope._inference.snapshot import State

X = np.linspace(0, 4, 40)
TABLE = {"x": X, "y": X + np.random.default_rng(0).standard_t(4, len(X))}


@pytest.fixture(scope="module")
def line():
    return priorscope.fit(TABLE, prior="hierarchical", hidden=0, residual="t", ess=2000)


def shown(result):
    """The verdicts in the JSON, the table for people, and the plot's own numbers."""
    tables = result.report().tables
    plotted = tables["hyperparameters"].query("mark != 'spans'")
    return (
        [record["reliable"] for record in result.to_dict()["hyperparameters"]],
        tables["hyperparameter-summary"]["Reliable"].tolist(),
        set(plotted["plot"] + plotted["series"]),
    )


def test_those_that_have_mixed_are_not_marked(line):
    verdicts, column, plotted = shown(line)
    assert set(verdicts) == {True}
    assert set(column) == {"yes"}
    assert not any("not " in text for text in plotted)
    assert not any("hyperparameters" in note for note in line.summary().notes)


def test_one_on_which_the_chains_differ_is_marked_although_the_run_has_converged(line):
    run = line._snapshot
    draws = run.sampling.draws.copy()
    draws[0, :, run.model.layout.size] += 5  # one chain's first log precision
    shifted = priorscope.Result(replace(run, sampling=replace(run.sampling, draws=draws)))
    verdicts, column, plotted = shown(shifted)
    assert shifted.converged
    assert verdicts.count(False) == column.count("no") == 1
    assert sum("not reliable" in text for text in plotted) == 1
    assert any("raise the ESS target" in note for note in shifted.summary().notes)


def test_those_of_a_live_run_are_marked_as_not_judged(line):
    _, column, plotted = shown(priorscope.Result(replace(line._snapshot, state=State.SAMPLING)))
    assert set(column) == {"not judged yet"}
    assert all("not judged yet" in text for text in plotted)


def test_those_of_a_variational_fit_are_marked_as_approximate():
    fitted = priorscope.fit(TABLE, prior="hierarchical", hidden=0, inference="mean-field")
    _, column, plotted = shown(fitted)
    assert set(column) == {"approximate"}
    assert all("approximate" in text for text in plotted)
