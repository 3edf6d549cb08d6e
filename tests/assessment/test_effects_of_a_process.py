"""Effects where a slope says little: along a periodic input, and on a jagged curve."""

import numpy as np
import pandas as pd
import pytest

import priorscope

AMPLITUDE = 10.0
NOISE = 1.0


@pytest.fixture(scope="module")
def seasons():
    rng = np.random.default_rng(0)
    year = 1920 + rng.uniform(0, 20, 100)
    warmth = -AMPLITUDE * np.cos(2 * np.pi * year) + rng.normal(0, NOISE, len(year))
    return priorscope.fit({"year": year, "warmth": warmth}, covariance="periodic", period=1)


def test_a_periodic_effect_is_one_cycle_of_the_true_curve(seasons):
    effect = seasons.effect("year")["warmth"]
    year = effect.index.to_numpy()
    assert 0.9 < np.ptp(year) < 1
    truth = -AMPLITUDE * np.cos(2 * np.pi * year)
    assert np.ptp(effect["mean"] - truth) < 2 * NOISE
    assert "rises by" in str(seasons.effect("year").attrs)


def test_the_importance_of_a_periodic_input_is_the_spread_of_its_wave(seasons):
    spread = np.std(AMPLITUDE * np.cos(2 * np.pi * seasons.data["year"]))
    assert seasons.importance()["warmth", "mean"].item() == pytest.approx(spread, abs=NOISE / 2)


def test_a_periodic_forecast_is_not_far_from_the_data(seasons):
    assert seasons.predict({"year": [1990.5]}).attrs["notes"] == []


def test_a_period_of_dates_is_said_to_be_in_days():
    days = pd.date_range("2020-01-01", periods=30)
    table = {"day": days, "sales": np.sin(np.arange(30))}
    result = priorscope.fit(table, inputs="day", covariance="periodic", period=7, ess=50)
    with pytest.warns(priorscope.PriorscopeWarning, match="repeats every 7 days"):
        result.predict({"day": days[:1]})


def test_a_jagged_curve_gives_a_line_the_importance_of_its_slope():
    rng = np.random.default_rng(0)
    x = rng.normal(size=60)
    result = priorscope.fit({"x": x, "y": 5 * x + rng.normal(size=60)}, covariance="matern12")
    assert result.importance()["y", "mean"].item() == pytest.approx(5 * x.std(), abs=0.5)
