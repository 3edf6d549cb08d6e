"""The gap between an approximation and the posterior, where it is known and where there is none."""

import json

import numpy as np
import pytest

import priorscope
from priorscope._analysis.approximation_gap import Gap, RegionGap
from priorscope._analysis.regions import Region, regions_of

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

RNG = np.random.default_rng(0)
X = RNG.uniform(3, 5, 60)  # far from zero, so that the slope and the intercept correlate
LINE = {"x": X, "y": X + 0.5 * RNG.normal(size=60)}
WIDTHS = {"input_weights": "5", "output_biases": "5", "noise": "0.5"}
LINEAR = {"prior": "gaussian", "hidden": 0, "standardize": False, "widths": WIDTHS}


def regions(table, **options):
    run = priorscope.start(table, target="y", paused=True, prior="gaussian", **options)
    run.cancel()
    return regions_of(run.snapshot()._dataset)


@pytest.mark.parametrize("inference", ["laplace-approximation", "full-rank"])
@pytest.mark.parametrize("seed", range(3))
def test_an_exact_approximation_has_no_gap(inference, seed):
    gap = priorscope.fit(LINE, **LINEAR, inference=inference, seed=seed).gap()
    assert gap.attrs["sentence"] == (
        "Against MCMC's, its band is about as wide throughout. Its curve is close to MCMC's."
    )


def test_mean_fields_gap_is_the_closed_forms():
    result = priorscope.fit(LINE, **LINEAR, inference="mean-field", ess=2000)
    gap = result.gap(priorscope.fit(LINE, **LINEAR, ess=2000))
    design = np.column_stack([np.ones(60), X])
    precision = design.T @ design / 0.25 + np.eye(2) / 25
    for region, points in regions_of(result._dataset).items():
        rows = np.column_stack([np.ones(len(points)), points])
        exact = np.sqrt((rows @ np.linalg.inv(precision) * rows).sum(axis=1))
        ratio = np.sqrt(rows**2 @ (1 / precision.diagonal())).mean() / exact.mean()
        # The width of a 95% band from 1,000 draws has a relative error of 3%.
        assert gap["width_ratio"][region.name.lower()] == pytest.approx(
            ratio, rel=4 * 0.03 * 2**0.5
        )
    assert (gap["shift"] < 4 * (2 / 1000) ** 0.5).all()
    assert "wide beyond the data" in gap.attrs["sentence"] and list(gap.index) == [
        "among",
        "beyond",
    ]


def test_a_known_shift_is_measured_in_posterior_sds():
    result = priorscope.fit(
        LINE, **LINEAR | {"widths": WIDTHS | {"input_weights": "0.01"}}, inference="map"
    )
    exact = priorscope.fit(LINE, **LINEAR, ess=2000)
    points = {"x": regions_of(result._dataset)[Region.BEYOND][:, 0]}
    drawn = exact.draws(points).stack(all=["chain", "draw"])[:, 0]
    distance = abs(result.predict(points)["y", "mean"] - drawn.mean("all").values).mean()
    gap = result.gap(exact)
    assert gap["shift"]["beyond"] == pytest.approx(
        distance / drawn.std("all").mean().item(), rel=0.1
    )
    assert gap["width_ratio"].isna().all() and gap.attrs["sentence"].startswith("It has no band.")


@pytest.mark.parametrize(
    ("ratio", "words"),
    [
        (0.34, "a third as wide"),
        (0.5, "half as wide"),
        (2.02, "twice as wide"),
        (0.003, "under a hundredth as wide"),
        (0.05, "under a tenth as wide"),
        (1.5, "1.5 times as wide"),
        (23.4, "23 times as wide"),
    ],
)
def test_a_ratio_in_words(ratio, words):
    gap = Gap({Region.AMONG: RegionGap(1.05, 0.1), Region.BETWEEN: RegionGap(ratio, 1.26)})
    assert gap.headline == f"Its band is {words} as MCMC's between the clusters."
    assert gap.sentence == (
        f"Against MCMC's, its band is about as wide among the data and {words} between the "
        "clusters. Its curve is off MCMC's by 1.3 posterior sds between the clusters."
    )


def test_only_real_clusters_have_anything_between_them():
    rng = np.random.default_rng(1)
    y = rng.normal(size=100)
    apart = np.resize([-2, 2], 100) + rng.uniform(-0.5, 0.5, 100)
    found = regions({"x": apart, "y": y})
    assert abs(found[Region.BETWEEN]).max() < 1 and abs(found[Region.BEYOND]).min() > 2.9
    in_a_plane = regions({"x": apart, "z": apart + rng.uniform(-0.5, 0.5, 100), "y": y})
    assert abs(in_a_plane[Region.BETWEEN]).max() < 1.5
    for inputs in (
        {"x": rng.normal(size=100)},
        {"x": rng.lognormal(size=100)},
        {"x": np.append(rng.normal(size=99), 40)},
        {"x": np.resize([1.0, 2, 5], 100)},
        {"x": rng.normal(size=100), "switch": np.resize([0.0, 1], 100)},
        {f"x{place}": rng.normal(size=100) for place in range(6)},
    ):
        assert list(regions(inputs | {"y": y})) == [Region.AMONG, Region.BEYOND]
    assert list(regions({"kind": np.resize(list("abc"), 100), "y": y})) == [Region.AMONG]


def test_a_gap_says_if_mcmc_has_not_converged():
    rough = priorscope.fit(LINE, **LINEAR, sampler="metropolis", max_iterations=64)
    gap = priorscope.fit(LINE, **LINEAR, inference="full-rank").gap(rough)
    assert gap.attrs["sentence"].endswith("This is unsure, since MCMC has not converged.")


def test_a_gap_needs_an_approximation_and_mcmc_on_the_same_data():
    exact = priorscope.fit(LINE, **LINEAR)
    mode = priorscope.fit(LINE, **LINEAR, inference="map")
    for ask, words in [
        (exact.gap, "is no approximation"),
        (lambda: mode.gap(mode), "measured from MCMC's draws"),
        (lambda: mode.gap(priorscope.fit("two-clusters", hidden=0)), "differ in their rows"),
        (priorscope.fit(LINE, prior="mackay", hidden=0).gap, "MCMC cannot sample"),
    ]:
        with pytest.raises(priorscope.PriorscopeError, match=words):
            ask()


def test_the_library_a_comparison_and_the_json_have_the_same_figures(command):
    options = {"hidden": 0, "inference": "mean-field"}
    alone = priorscope.fit("two-clusters", prior="gaussian", **options).gap()
    both = options | {"inference": ["mcmc", "mean-field"]}
    comparison = priorscope.compare("two-clusters", priors="gaussian", folds=2, **both)
    name = "Mean-field VI (approx.)"
    assert "Every method fits the same model: Gaussian." in comparison._findings.notes
    assert comparison.to_dict()["cv"] == "kfold" and f"Approximate: {name}" in comparison.verdict
    np.testing.assert_allclose(comparison.gaps.loc[name][["width_ratio", "shift"]], alone)
    exact, approximate = comparison.to_dict()["models"]
    assert (exact["name"], exact["gap"]) == ("MCMC", None)
    arguments = "--prior", "gaussian", "--hidden", 0, "--inference", "mean-field", "--gap", "--json"
    _, printed, _ = command("fit", "two-clusters", *arguments)
    assert json.loads(printed)["gap"] == approximate["gap"]
    assert approximate["gap"]["sentence"] == alone.attrs["sentence"]


def findings_of(compared):
    return list(compared.models.index), " ".join(compared._findings.notes)


def test_methods_are_said_to_fit_one_model_only_if_they_do():
    methods = ["map", "laplace-approximation"]
    options = {"priors": "gaussian", "inference": methods, "folds": 2}
    names, notes = findings_of(priorscope.compare(LINE, hidden=[0, 1], **options))
    assert "same model" not in notes
    assert all("Gaussian" in name for name in names)

    wider = LINEAR | {"widths": WIDTHS | {"noise": "2"}}
    peak = priorscope.fit(LINE, **LINEAR, inference="map")
    same, other = (priorscope.fit(LINE, **model, inference=methods[1]) for model in (LINEAR, wider))
    names, notes = findings_of(priorscope.compare([peak, same], folds=2))
    assert "MAP (approx.)" in names and "same model: Gaussian" in notes
    assert "same model" not in findings_of(priorscope.compare([peak, other], folds=2))[1]


def test_a_name_that_the_user_gave_is_kept_whole():
    fits = {
        f"{method}, Gaussian": priorscope.fit(LINE, **LINEAR, inference=method)
        for method in ("map", "laplace-approximation")
    }
    compared = priorscope.compare(fits, folds=2, against="map, Gaussian")
    assert set(compared.models.index) == set(fits)
