"""The approximations as runs: what they take and refuse, and how they pause, save and fail."""

import json

import numpy as np
import pytest
from scipy import stats

import priorscope
from priorscope._plots import VIEWS

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

METHODS = ["map", "laplace-approximation", "mean-field", "full-rank", "deep-ensemble", "dropout"]
RNG = np.random.default_rng(0)
X = np.linspace(-2, 2, 48)
CURVE = np.tanh(2 * X)
NUMBERS = {"x": X, "y": CURVE + RNG.normal(0, 0.1, 48)}
GROUPED = {"site": np.resize(["north", "south"], 48)} | NUMBERS
CLASSES = {"x": X, "y": np.array(list("abc"))[np.digitize(X + RNG.normal(0, 0.3, 48), [-0.7, 0.7])]}
COUNTS = {"x": X, "y": RNG.poisson(np.exp(2 + CURVE) * RNG.gamma(20, 0.05, 48))}
SMALL = {"prior": "gaussian", "hidden": 3}
CASES = [
    (NUMBERS, {"prior": "horseshoe", "layers": 2}),
    (NUMBERS, {"prior": "muller-rios-insua", "residual": "t"}),
    (NUMBERS, {"prior": "student-t", "residual": "varying"}),
    (GROUPED, {"prior": "ard", "residual": "group-t", "groups": ["site"], "inputs": ["x"]}),
    (NUMBERS, {"beliefs": ["increasing", "varies by 0.8", "x=0: -0.2 to 0.2"]}),
    (CLASSES, {"prior": "moderate-ard", "activation": "relu"}),
    (COUNTS, {"task": "counts", "residual": "negative-binomial"}),
]


@pytest.mark.long
@pytest.mark.parametrize("inference", METHODS)
def test_each_method_finds_the_curve_under_every_kind_of_model(inference):
    for table, options in CASES:
        result = priorscope.fit(table, inference=inference, **SMALL | options)
        assert result.converged, options
        means = result.predict({"x": [-1.5, 1.5]}).xs("mean", axis=1, level=1).to_numpy()
        if table is CLASSES:
            assert means.argmax(axis=1).tolist() == [0, 2], options
        else:
            levels = np.log(means) - 2 if table is COUNTS else means
            # A tenth of the rise. Dropout loses about as much, and the others far less.
            np.testing.assert_allclose(levels.ravel(), [-1, 1], atol=0.25, err_msg=str(options))


@pytest.mark.parametrize("inference", METHODS)
def test_a_run_is_the_same_stepped_saved_or_run_whole(inference, tmp_path):
    whole = priorscope.fit(NUMBERS, inference=inference, **SMALL)
    run = priorscope.start(NUMBERS, inference=inference, paused=True, **SMALL)
    for count in range(1, 4):
        run.step()
        assert (run.wait().iterations, run.wait().finished) == (count, False)
    assert "still going on" in run.wait().message
    run.resume()
    np.testing.assert_array_equal(run.wait()._snapshot.draws, whole._snapshot.draws)
    whole.save(tmp_path / "run.nc")
    loaded = priorscope.load(tmp_path / "run.nc")
    np.testing.assert_array_equal(loaded._snapshot.objectives, whole._snapshot.objectives)
    plain = json.loads(json.dumps(loaded.to_dict(loaded.predict({"x": [0.0]})), allow_nan=False))
    assert (plain["inference"], plain["approximate"], plain["converged"]) == (inference, True, True)
    assert "approx" in plain["message"] and any("approx" in note for note in plain["notes"])


@pytest.mark.long
@pytest.mark.parametrize("inference", METHODS)
def test_every_figure_and_table_says_that_it_is_approximate(inference):
    report = priorscope.fit(NUMBERS, inference=inference, prior="ard", hidden=3).report(*VIEWS)
    parts = report._findings.parts
    assert {"fit", "traces", "sampler"} <= {part.name for part in parts}
    assert all("Approximate" in part.note for part in parts)


@pytest.mark.parametrize(
    ("inference", "options", "words"),
    [
        ("map", {"prior": "gp"}, "a Gaussian process has none"),
        ("mean-field", {"prior": "gaussian", "hidden": "inf"}, "a Gaussian process has none"),
        ("map", {"prior": "reference"}, "integrals"),
        ("full-rank", {"prior": "mackay"}, "a method of its own"),
        ("deep-ensemble", {"prior": "flat", "independence_limit": 1e-4}, "independence limit"),
        ("laplace-approximation", {"prior": "flat"}, "needs a peak"),
        ("laplace-approximation", {"prior": "laplace"}, "sharp point"),
        ("dropout", {"prior": "jeffreys"}, "weight decay"),
        ("dropout", {"hidden": 0}, "there are none"),
        ("mean-field", {"data_weight": 0}, "no posterior to approximate"),
        ("full-rank", {"hidden": 30, "layers": 2}, "at most 600 weights"),
        ("map", {"hidden": 50, "layers": 2}, "too large"),
    ],
)
def test_a_method_refuses_what_it_is_not_defined_for(inference, options, words):
    with pytest.raises(priorscope.PriorscopeError, match=words):
        priorscope.fit(CLASSES, inference=inference, **options)


@pytest.mark.long
def test_a_users_prior_keeps_its_limits_or_is_refused():
    def positive_outputs(w):
        squares = (w[0] ** 2).sum() + (w[1] ** 2).sum() + (w[2] ** 2).sum() + (w[3] ** 2).sum()
        return -squares if (w.output_weights > 0).all() else -np.inf

    laws = {"input_weights": stats.halfnorm(0, 2), "output_weights": stats.uniform(-1, 0.9)}
    limited = priorscope.Prior("limited", distributions=laws)
    for inference in "map", "mean-field", "deep-ensemble":
        run = priorscope.fit(NUMBERS, prior=limited, inference=inference)._snapshot
        weights = run.model.layout.weights(run.pooled())
        assert (
            weights[:, 1:4:2].min() > 0 and -1 < weights[:, 5:].min() <= weights[:, 5:].max() < -0.1
        )
    for inference in "laplace-approximation", "dropout":
        with pytest.raises(priorscope.PriorscopeError, match="limits some weights"):
            priorscope.fit(NUMBERS, prior=limited, inference=inference)
    with pytest.raises(priorscope.PriorscopeError, match="is -inf"):
        priorscope.fit(
            NUMBERS, prior=priorscope.Prior("cut", log_density=positive_outputs), inference="map"
        )


@pytest.mark.long
def test_a_users_gaussian_prior_gives_the_built_in_ones_laplace_approximation():
    laws = {"input_weights": stats.norm(0, 2)}
    options = {"hidden": 2, "inference": "laplace-approximation"}
    own = priorscope.fit(
        NUMBERS, prior=priorscope.Prior("normal", distributions=laws), ess=4000, **options
    )
    usual = priorscope.fit(NUMBERS, prior="gaussian", ess=4000, **options)
    rows = {"x": [0.0, 2.0, 4.0]}
    own_sds, usual_sds = (result.draws(rows).std(["chain", "draw"]) for result in (own, usual))
    np.testing.assert_allclose(own_sds, usual_sds, rtol=4.5 / 4000**0.5)


def test_the_search_for_scales_does_not_run_away_on_noisy_classes():
    """MacKay's updates alone lead to an overfitted mode here, or to a flat curve."""
    mode = priorscope.fit("liver", prior="mackay", hidden=8)
    line = priorscope.fit("liver", prior="mackay", hidden=0)
    assert mode.converged and mode.evidence().log > line.evidence().log


def test_what_reweights_draws_is_refused_where_they_are_not_a_posteriors():
    result = priorscope.fit(NUMBERS, inference="deep-ensemble", **SMALL)
    for ask, words in [
        (lambda: priorscope.compare([result], cv="loo"), "Use k-fold"),
        (result.sensitivity, "Use MCMC, or sweep"),
        (result.evidence, "gives no evidence"),
    ]:
        with pytest.raises(priorscope.PriorscopeError, match=words):
            ask()
