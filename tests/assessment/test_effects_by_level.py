"""Effects among each level's own rows, where the truth differs by level and where it is nil."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import priorscope
from priorscope import PriorscopeError

SLOPES = {"down": -1.0, "level": 0.0, "up": 2.0}
FEW = {"prior": "gaussian", "hidden": 4, "warmup": 150, "max_iterations": 256}


def trial(seed, slopes, rows):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.uniform(-1, 1, rows), "arm": rng.choice(list(slopes), rows)})
    return table.assign(y=table["arm"].map(slopes) * table["x"] + rng.normal(0, 0.3, rows))


@pytest.fixture(scope="module")
def result():
    return priorscope.fit(trial(0, SLOPES, 300), **FEW)


def test_each_level_has_its_own_slope_and_its_own_verdict(result):
    found = result.effect("x", by="arm")
    for arm, slope in SLOPES.items():
        curve = found.loc[arm]["y"]
        assert np.polyfit(curve.index, curve["mean"], 1)[0] == pytest.approx(slope, abs=0.21)
        assert found.attrs["told_from_noise"][arm] == {"y": slope != 0}
        assert f"Among arm = {arm}:" in found.attrs["sentence"]


@pytest.mark.parametrize(
    ("name", "by", "message"),
    [("x", "x", "by itself"), ("arm", "x", "'x'"), ("x", "army", "Did you mean 'arm'")],
)
def test_only_another_label_can_group(result, name, by, message):
    with pytest.raises(PriorscopeError, match=message):
        result.effect(name, by=by)


@pytest.mark.long
def test_where_nothing_matters_a_level_is_rarely_named():
    tables = 60
    alarms = 0
    for seed in range(tables):
        table = trial(seed, dict.fromkeys("abcd", 0.0), 80)
        verdicts = priorscope.fit(table, **FEW).effect("x", by="arm").attrs["told_from_noise"]
        alarms += any(verdict["y"] for verdict in verdicts.values())
    assert alarms <= stats.binom.ppf(0.995, tables, 0.05)
