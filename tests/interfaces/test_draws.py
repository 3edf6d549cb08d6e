"""Predictions for each draw are all given or refused, and memory holds them about once."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import priorscope
from priorscope._settings import SERVER_VARIABLE
from priorscope._storage import groups

X = np.linspace(0, 1, 30)
TABLE = pd.DataFrame({"x": X, "y": 2 * X + np.random.default_rng(0).normal(size=30)})
ROWS = pd.DataFrame({"x": np.linspace(0, 1, 5000)})


@pytest.fixture(scope="module")
def result():
    result = priorscope.fit(TABLE, prior="gaussian", hidden=0)
    result.draws(ROWS[:1])  # which imports what the measured calls need
    return result


def peak_of(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("noise", [False, True])
def test_every_draw_is_given_within_twice_the_results_memory(result, noise):
    drawn, peak = peak_of(lambda: result.draws(ROWS, noise=noise))
    assert drawn.shape == (*result._snapshot.draws.shape[:2], len(ROWS), 1)
    assert peak < 2 * drawn.nbytes
    ends = result.draws(ROWS.iloc[[0, -1]]).to_numpy()
    errors = drawn.to_numpy() - (ends[:, :, :1] + np.diff(ends, axis=2) * ROWS.to_numpy())
    if not noise:
        np.testing.assert_allclose(errors, 0, atol=1e-9)
        return
    variance = (result.to_arviz()["posterior"]["sigma"] ** 2).mean().item()
    assert errors.var() == pytest.approx(variance, rel=0.01)


def test_a_saved_run_holds_every_draws_predictions_about_once(result, tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "_MOST_VALUES", 1)  # as for very many training rows
    result.save(tmp_path / "run.nc")
    _, peak = peak_of(lambda: result.save(tmp_path / "run.nc", predict=ROWS))
    with xr.open_datatree(tmp_path / "run.nc", engine="h5netcdf") as saved:
        stored = saved["predictions"]["prediction"].load()
        fitted = saved["posterior"]["fitted"].load()
        probes = saved["constant_data"]["probe_x"].to_numpy()[:, 0]
    assert peak < 2 * stored.nbytes
    np.testing.assert_array_equal(stored, result.draws(ROWS))
    assert fitted.sizes["draw"] < stored.sizes["draw"]
    same_draws = stored.sel(draw=fitted["draw"], row=0)
    np.testing.assert_allclose(same_draws, fitted.isel(probe=probes.argmin()))


def test_too_many_are_refused_with_a_way_out(result, command, tmp_path, monkeypatch):
    monkeypatch.setenv(SERVER_VARIABLE, "10")
    with pytest.raises(priorscope.PriorscopeError, match=r"5,000 rows.*is 10 MB.*most_draws"):
        result.draws(ROWS)
    assert 50 < result.draws(ROWS, most_draws=100)[..., 0, 0].size <= 100
    TABLE.to_csv(tmp_path / "old.csv", index=False)
    ROWS.to_csv(tmp_path / "new.csv", index=False)
    options = "--prior", "gaussian", "--hidden", 0, "--predict", tmp_path / "new.csv", "--json"
    code, _, told = command("fit", tmp_path / "old.csv", *options, "--out", tmp_path / "run.nc")
    assert code == 1 and "without its predictions" in told
    assert priorscope.load(tmp_path / "run.nc").converged


@pytest.mark.long
def test_a_gaussian_process_draws_each_block_of_rows_afresh():
    result = priorscope.fit(TABLE, prior="gp", max_iterations=32)
    with pytest.warns(priorscope.PriorscopeWarning):
        drawn = result.draws({"x": np.full(4096, 0.5)}).to_numpy()[..., 0]
    assert drawn.shape[:2] == result._snapshot.draws.shape[:2]
    scores = (drawn - drawn.mean(axis=2, keepdims=True)) / drawn.std(axis=2, keepdims=True)
    for products in scores[..., :2048] * scores[..., 2048:], scores[0] * scores[1]:
        assert abs(products.mean()) < 4 / np.sqrt(products.size)
