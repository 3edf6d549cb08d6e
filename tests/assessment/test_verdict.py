from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from priorscope._analysis.bootstrap import beat_probabilities, expected_utilities
from priorscope._analysis.calibration import calibration
from priorscope._analysis.scoring import Scores
from priorscope._data.prepare import load_dataset
from priorscope._settings.data import DataSettings
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings
from priorscope._studies.assessments import Assessment, Assessments
from priorscope._studies.job import Job
from priorscope._studies.outcome import Outcome
from priorscope._studies.verdict import verdict
from support.build import units_of

NOISE = stats.zscore(np.random.default_rng(0).normal(size=150))


def assessed(name, total, scatter=0.0, pareto_k=0.2):
    values = np.tile(total / 150 + scatter * NOISE, (3, 5, 1))
    scores = Scores(values, np.zeros((150, 3)), np.r_[pareto_k, np.zeros(149)], np.zeros(150, bool))
    job = Job(name, load_dataset(DataSettings()), ModelSettings(), SamplerSettings())
    return Assessment(job, "#000000", Outcome(True, "", 4000), scores, 0, None)


BEST = assessed("A", -90)


@pytest.mark.parametrize(
    ("others", "ruling", "words"),
    [
        ([assessed("B", -95)], "winner", "A predicts best. It leads B by 5.0"),
        ([assessed("B", -93.9)], "no-difference", "No real difference."),
        ([assessed("B", -99, scatter=1)], "no-difference", "better is 7"),
        ([assessed("B", -91), assessed("C", -120)], "no-difference", "among A and B"),
        ([assessed("B", -120, pareto_k=0.8)], "unreliable", "unreliable here: run k-fold"),
        ([replace(assessed("B", -120), unconverged=1)], "not-converged", "not converged: B"),
        ([replace(assessed("B", -120), scores=None)], "incomplete", "1 of 2"),
    ],
)
def test_the_verdict(others, ruling, words):
    found = verdict(Assessments((*others, BEST), "loo", 10))
    assert (found.ruling, found.winner) == (ruling, "A" if ruling == "winner" else None)
    assert words in found.text


def unconverged(name, total, error, chains=4, unreliable=0):
    """With this Monte Carlo error in its total."""
    model = assessed(name, total)
    shifts = np.r_[0, error * stats.zscore(np.arange(48.0), ddof=1)] / 150
    values = np.tile(total / 150 + shifts[:, None], (3, 1, 150))
    scores = replace(model.scores, values=values, pareto_k=1.0 * (np.arange(150) < unreliable))
    job = replace(model.job, sampler=SamplerSettings(chains=chains))
    return Assessment(job, "#000000", Outcome(False, "", 4000, rhat=2.0), scores, 1, None)


@pytest.mark.parametrize(
    ("lead", "chains", "unreliable", "named", "words"),
    [
        (140, 4, 0, "A", "Provisionally, A predicts best. It leads B by 140.0"),
        # The error of the lead is 12, and t's 99.75% point is 4.32 with 6 degrees of freedom.
        (53, 4, 0, "A", "error of 12.0 between whole chains"),
        (50, 4, 0, None, "Provisionally, none is clearly best."),
        (50, 4, 0, None, "between whole chains. More chains would make that error smaller."),
        (3, 4, 0, None, "between whole chains. To count, a lead must be at least 4"),
        (40, 64, 0, "A", "ranks ensembles of chains, and not posteriors"),
        (140, 4, 40, None, "run k-fold before choosing"),
    ],
)
def test_a_provisional_winner_must_survive_the_error_between_chains(
    lead, chains, unreliable, named, words
):
    error = 12 / np.sqrt(2)
    models = (
        unconverged("A", -100, error, chains),
        unconverged("B", -100 - lead, error, chains, unreliable),
    )
    found = verdict(Assessments(models, "loo", 10))
    assert (found.ruling, found.winner, found.provisional_winner) == ("not-converged", None, named)
    assert words in found.text


def test_a_leader_with_a_large_error_does_not_hide_which_models_are_worse():
    models = unconverged("A", -100, 80), unconverged("B", -150, 5), unconverged("C", -250, 5)
    found = verdict(Assessments(models, "loo", 10))
    assert found.provisional_winner is None
    assert "none is clearly best of A and B" in found.text
    assert "Clearly worse: C." in found.text


def test_a_lead_that_comes_from_unreliable_rows_is_not_provisional():
    leader, other = unconverged("A", -100, 1), unconverged("B", -100, 1, unreliable=20)
    other.scores.values[..., :20] -= 5
    assert verdict(Assessments((leader, other), "loo", 10)).provisional_winner is None


def test_a_lower_loss_is_better():
    compared = Assessments((BEST, assessed("B", -95)), "loo", 10)
    assert (compared.probabilities()[0, 1], compared.probabilities("brier")[0, 1]) == (1, 0)


def test_the_bootstrap_has_the_dirichlets_variance_plus_the_runs_own():
    shifts = 0.1 * stats.zscore(np.arange(48.0))[:, None]
    models = [np.tile(NOISE, (2, 1)), np.vstack([NOISE, NOISE + shifts])]
    exact, noisy = expected_utilities(models, units_of(np.arange(150)))
    tolerance = 4 * np.sqrt(2 / len(exact))
    assert exact.var() == pytest.approx(1 / 151, rel=tolerance)
    assert noisy.var() == pytest.approx(1 / 151 + 0.01, rel=tolerance)
    assert beat_probabilities(np.array([exact, exact])).tolist() == [[0.5, 0.5], [0.5, 0.5]]


def test_calibration_shows_a_known_bias():
    rng = np.random.default_rng(0)
    said = rng.random(20_000)
    bins = calibration(said, rng.random(len(said)) < said**2)
    assert np.abs(bins.observed - bins.predicted**2).max() < 4 * 0.5 / np.sqrt(2000)
    assert (bins.upper < bins.predicted).all()
