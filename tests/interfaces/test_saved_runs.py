import json
import shutil
from pathlib import Path

import arviz
import h5py
import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._storage import run_as_bare_netcdf

SAMPLES = Path(__file__).parents[1] / "data"
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {"x": RNG.normal(size=24), "a/b <é>": list("uvw") * 8, "y": RNG.normal(size=24)}
)


def test_arviz_opens_a_run_and_agrees_about_it(command, tmp_path):
    (rows := tmp_path / "rows.csv").write_text("sepal_length\n4.9\n7\n")
    path, options = tmp_path / "run.nc", ["--inputs", "sepal_length", "--bound", 5]
    code, out, _ = command("fit", "iris", *options, "--predict", rows, "--out", path, "--json")
    opened, report = arviz.from_netcdf(path), json.loads(out)
    prediction = opened.predictions["prediction"]
    assert (code, prediction.dims) == (0, ("chain", "draw", "row", "output"))
    means = prediction.mean(["chain", "draw"]).sel(output="virginica")
    np.testing.assert_allclose(means, report["predictions"]["virginica"]["mean"])
    assert float(arviz.rhat(opened, var_names="fitted")["fitted"].max()) <= 1.01
    totals = opened.sample_stats["total_log_likelihood"]
    np.testing.assert_allclose(opened.log_likelihood["y"].sum("row"), totals)
    assert (opened.observed_data["y"].size, opened.constant_data["x"].max()) == (150, 7.9)
    assert opened.posterior.attrs["priorscope_format"] == 4
    assert json.loads(opened.posterior.attrs["settings"])["model"]["bound"] == 5

    pointwise = priorscope.compare([priorscope.load(path)]).pointwise("Flat")
    efficiencies = arviz.ess(np.exp(opened.log_likelihood["y"]), method="mean", relative=True)
    efficiencies = np.ravel(getattr(efficiencies, "y", efficiencies))
    assert efficiencies.min() < 0.8  # or this would not show that they are used
    for row in *np.argsort(efficiencies)[:4], 0, 75, 149:
        theirs = arviz.loo(opened, pointwise=True, reff=float(efficiencies[row]))
        density = (theirs.loo_i if hasattr(theirs, "loo_i") else theirs.elpd_i)[row]
        assert pointwise["log-density"].iloc[row] == pytest.approx(float(density), abs=1e-3)
        assert pointwise["pareto_k"].iloc[row] == pytest.approx(
            float(theirs["pareto_k"][row]), abs=0.02
        )
    live = priorscope.load(path).to_arviz()
    assert live["posterior_predictive"]["y"].equals(opened["posterior_predictive"]["y"])
    assert len(arviz.summary(live, var_names="fitted")) == 36
    assert sorted(each.name for each in tmp_path.iterdir()) == ["rows.csv", "run.nc"]


@pytest.mark.parametrize(
    "options",
    [
        {"prior": "ard", "residual": "group-t", "groups": "a/b <é>", "test_share": 0.25},
        {"prior": "gp", "residual": "t"},
        {"target": "a/b <é>", "left_out": [2]},
    ],
)
def test_a_run_reopens_whole(tmp_path, options):
    result = priorscope.fit(FRAME, max_iterations=16, **options)
    result.save(tmp_path / "run.nc", predict=FRAME)
    reopened = priorscope.load(tmp_path / "run.nc")
    for name in "converged", "message", "rhat", "ess", "iterations", "cpu_seconds", "notes":
        assert getattr(reopened, name) == getattr(result, name)
    for read in (
        (lambda each: each.predict(FRAME, noise=True)),
        priorscope.Result.hyperparameters,
        (lambda each: each.data),
    ):
        pd.testing.assert_frame_equal(read(reopened), read(result), check_exact=True)
    np.testing.assert_array_equal(reopened._snapshot.warmup.draws, result._snapshot.warmup.draws)


@pytest.mark.parametrize("name", ["network", "process", "classes"])
def test_files_of_format_1_predict_what_they_stored(name):
    path = SAMPLES / f"run-1-{name}.nc"
    stored, result = arviz.from_netcdf(path), priorscope.load(path)
    model, draws = result._snapshot.model, result._snapshot.pooled()
    again = model.separately(draws, stored.predictions_constant_data["x"].to_numpy())
    expected = stored.predictions["prediction"].stack(sample=["chain", "draw"])
    np.testing.assert_allclose(again, expected, rtol=1e-6)
    for variable, kind in (
        ("sigma", "Noise σ"),
        ("relevance", "Input relevance"),
        ("nu", "Degrees of freedom ν"),
    ):
        if name != "classes":
            medians = stored.posterior[variable].quantile(
                0.5, ["chain", "draw"], method="inverted_cdf"
            )
            np.testing.assert_allclose(result.hyperparameters().loc[kind, "median"], medians)


def test_a_file_with_varying_noise_gives_the_likelihoods_that_it_stored():
    path = SAMPLES / "run-2-varying.nc"
    run, stored = priorscope.load(path)._snapshot, arviz.from_netcdf(path).log_likelihood["y"]
    again = run.model.forecast(run.pooled(), run.model.data.train).log_densities
    np.testing.assert_allclose(again, stored.stack(sample=["chain", "draw"]), rtol=1e-6)


@pytest.mark.parametrize("name", ["own", "mackay", "process", "infinite", "counts", "units"])
def test_files_of_format_3_give_the_likelihoods_that_they_stored(name):
    path = SAMPLES / f"run-3-{name}.nc"
    run, stored = priorscope.load(path)._snapshot, arviz.from_netcdf(path)
    again = run.model.forecast_own_rows(run.pooled(), slice(None)).log_densities
    expected = stored.log_likelihood["y"].stack(sample=["chain", "draw"])
    np.testing.assert_allclose(again, expected, rtol=1e-6)
    assert stored.posterior.attrs["priorscope_format"] == 3


def test_targets_that_shared_their_sigma_in_a_file_still_do():
    path = SAMPLES / "run-1-targets.nc"
    result = priorscope.load(path)
    run = result._snapshot
    again = run.model.forecast_own_rows(run.pooled(), slice(None)).log_densities
    expected = arviz.from_netcdf(path).log_likelihood["y"].stack(sample=["chain", "draw"])
    np.testing.assert_allclose(again, expected, rtol=1e-6)
    assert "share one σ" in result.to_dict()["curve"]


@pytest.mark.parametrize("name", ["counts", "periodic", "maximum"])
def test_files_of_format_4_give_the_likelihoods_that_they_stored(name):
    path = SAMPLES / f"run-4-{name}.nc"
    run = priorscope.load(path)._snapshot
    again = run.model.forecast_own_rows(run.pooled(), slice(None)).log_densities
    expected = arviz.from_netcdf(path).log_likelihood["y"].stack(sample=["chain", "draw"])
    np.testing.assert_allclose(again * run.model.data.train.cases[:, None], expected, rtol=1e-6)


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("run-*.nc")), ids=lambda path: path.stem)
def test_every_sample_is_the_same_once_saved_in_the_present_format(tmp_path, path):
    old = priorscope.load(path)
    (tmp_path / "run.nc").write_bytes(run_as_bare_netcdf(old._snapshot))
    new = priorscope.load(tmp_path / "run.nc")
    assert new.to_dict() == old.to_dict()
    for phase in "warmup", "sampling":
        np.testing.assert_array_equal(*(getattr(run._snapshot, phase).draws for run in (new, old)))


def test_mackays_pretended_chains_become_one_stream_with_every_draw():
    path = SAMPLES / "run-3-mackay.nc"
    result = priorscope.load(path)
    stored = arviz.from_netcdf(path).posterior.sizes
    assert result._snapshot.draws.shape[:2] == (1, stored["chain"] * stored["draw"])
    assert (result.rhat, result.ess, result.inference) == (None, None, "laplace-approximation")


@pytest.mark.parametrize("name", ["sampling_head", "train_weights", "train_exposures"])
def test_an_array_of_the_wrong_shape_is_refused(tmp_path, name):
    path = shutil.copy(SAMPLES / "run-4-counts.nc", tmp_path)
    with h5py.File(path, "r+") as file:
        values = file["priorscope"].pop(name)[()]
        file["priorscope"][name] = values[..., :1, :] if values.ndim > 1 else values[1:]
    with pytest.raises(priorscope.PriorscopeError, match="damaged"):
        priorscope.load(path)


def later_format(file):
    file.attrs["priorscope_format"] = 99


def too_few_columns(file):
    draws = file["priorscope/sampling"][()]
    del file["priorscope/sampling"]
    file["priorscope/sampling"] = draws[..., 3:]


def linked_to_another_file(file):
    del file["priorscope/sampling"]
    file["priorscope/sampling"] = h5py.ExternalLink(
        SAMPLES / "run-1-classes.nc", "priorscope/sampling"
    )


def stored_in_another_file(file):
    draws, other = file["priorscope/sampling"][()], Path(file.filename).with_name("other.bin")
    other.write_bytes(draws.tobytes())
    del file["priorscope/sampling"]
    file.create_dataset(
        "priorscope/sampling", draws.shape, float, external=[(other, 0, draws.nbytes)]
    )


@pytest.mark.parametrize(
    "spoil", [later_format, too_few_columns, linked_to_another_file, stored_in_another_file]
)
def test_an_unsound_file_is_refused(tmp_path, spoil):
    path = shutil.copy(SAMPLES / "run-1-classes.nc", tmp_path)
    with h5py.File(path, "r+") as file:
        spoil(file)
    with pytest.raises(
        priorscope.PriorscopeError, match="Upgrade" if spoil is later_format else "damaged"
    ):
        priorscope.load(path)


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "run.nc").write_text("earlier")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(priorscope.PriorscopeError, match="No space left"):
        priorscope.load(SAMPLES / "run-1-classes.nc").save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
    with pytest.raises(priorscope.PriorscopeError, match="not a NetCDF file"):
        priorscope.load(path)
