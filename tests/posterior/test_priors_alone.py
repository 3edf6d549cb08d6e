"""The priors with the data switched off, their widths, and the combinations that are refused."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats

import priorscope
from priorscope._analysis.bands import band
from priorscope._plots.chart import Mark, Shape
from priorscope._plots.curves import readable_range
from priorscope._priors.base import PRIORS
from priorscope._settings.model import ModelSettings
from priorscope._settings.widths import Width
from support import plain


def prior_of(data, **options):
    return priorscope.fit(data, data_weight=0, **options)._snapshot


@pytest.mark.parametrize("prior", ["flat", "ard"])
def test_three_classes_are_equally_likely_before_the_data(prior):
    snapshot = prior_of("iris", inputs="sepal_length", prior=prior, ess=8000)
    values = snapshot.model.predict(snapshot.pooled(), np.array([[4.5], [6], [7.5]]))
    values = values.reshape(9, 4, -1)
    errors = array_stats.mcse(values)
    assert errors.max() < 0.007  # a plain box would be out by 0.04 to 0.08
    assert (abs(values.mean(axis=(1, 2)) - 1 / 3) < 4 * errors).all()


def test_the_jeffreys_prior_alone_matches_importance_sampling():
    x, rng = np.linspace(-1, 2, 8), np.random.default_rng(0)
    options = {"prior": "jeffreys", "hidden": 1, "bound": 4, "standardize": False, "ess": 3000}
    snapshot = prior_of({"x": x, "y": np.arange(8) % 2}, **options)
    assert snapshot.converged
    points = rng.uniform(-4, 4, (6000, 4))
    weights = np.exp([plain.log_prior("jeffreys", point, x[:, None], 1) for point in points])
    weights /= weights.sum()
    expected = weights @ abs(points)
    error = np.sqrt(weights**2 @ (abs(points) - expected) ** 2)
    sizes = abs(snapshot.draws[..., :4]).transpose(2, 0, 1)
    assert (
        abs(sizes.mean(axis=(1, 2)) - expected) < 4 * np.hypot(error, array_stats.mcse(sizes))
    ).all()


def test_exact_draws_follow_the_appendixs_distributions():
    snapshot = prior_of("robot-arm", preset="robot-arm", ess=3000)
    variables, draws = snapshot.model.variables, snapshot.pooled()
    group = variables["log₁₀ width: input weights"].values(draws)
    ratios = [
        ((0.025 / group) ** 2 * 0.5, 0.5),
        ((group / variables["log₁₀ relevance: x1"].values(draws)) ** 2, 1),
    ]
    for values, dof in ratios:
        assert stats.kstest(values, stats.chi2(dof).cdf).pvalue > 1e-4
    output_weight = variables["β: unit 1 → y1"].values(draws)
    assert stats.kstest(output_weight, stats.t(0.5, scale=0.05 / np.sqrt(8)).cdf).pvalue > 1e-4


@pytest.mark.parametrize("prior", ["flat", "jeffreys", "gaussian", "ard", "gp"])
def test_heavy_tails_give_no_nan_and_a_readable_axis(prior):
    widths = {slot: "1:0.1" for slot in ("output_weights", "scale") if slot in PRIORS[prior].widths}
    snapshot = prior_of(
        "motorcycle", prior=prior, widths={} if prior == "gaussian" else widths, max_seconds=3
    )
    model, rows = snapshot.model, np.linspace(0, 60, 30)[:, None]
    assert np.isfinite(model.predict(snapshot.pooled(200), rows)).all()
    summary = band(model, snapshot.pooled(), rows, 0.95)
    mark = Mark(
        Shape.BAND, "", "", x=rows[:, 0], lower=summary.lower[:, 0], upper=summary.upper[:, 0]
    )
    low, high = readable_range(model.data, 0, [mark])
    assert 209 <= high - low <= 13 * 209  # the data run from −134 to 75


@pytest.mark.parametrize(
    ("text", "sources", "width"),
    [
        ("0.05:0.5", 8, 0.05),
        ("x0.05:0.5", 8, 0.05 / np.sqrt(8)),
        ("x0.05:0.5:1", 2, 0.05 / 2),
        ("x0.05:1:0.5", 2, 0.05 / 4),
        ("x1::2", 2, 1 / np.sqrt(2)),
        ("x1::2", 5, 1 / np.sqrt(5 * np.log(5))),
        ("x1:1:6", 4, 1 / np.sqrt(4 * 6 / 4)),
    ],
)
def test_fbm_notation_scales_as_fbm_does(text, sources, width):
    assert Width.parse(text, "input_weights").for_sources(sources) == pytest.approx(width)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("iris", {"prior": "gp", "sampler": "hmc"}, "only the tuned sampler"),
        ("iris", {"prior": "ard", "residual": "t"}, "Classes have no residuals"),
        ("motorcycle", {"prior": "flat", "residual": "t"}, "defined for normal noise"),
        ("motorcycle", {"prior": "ard", "residual": "group-t"}, "two or more groups"),
        ("motorcycle", {"prior": "ard", "groups": "time_ms"}, "too many to define groups"),
        ("motorcycle", {"prior": "flat", "sampler": "appendix"}, "has none"),
        ("iris", {"prior": "flat", "widths": {"noise": 1}}, "has no widths"),
        ("iris", {"prior": "ard", "widths": {"input_weights": "1:2"}}, "needs a ν for each input"),
        ("iris", {"prior": "gaussian", "widths": {"hidden_biases": "1:2"}}, "leave out ν"),
        ("iris", {"prior": "ard", "widths": {"hidden_biases": "wide"}}, "not a scale"),
        ("iris", {"target": ["species", "petal_width"]}, "needs finite numbers"),
        ({"x": np.arange(1300), "y": np.arange(1300) / 7}, {"prior": "gp"}, "at most 1,200 rows"),
    ],
)
def test_combinations_that_make_no_sense_say_why(data, options, message):
    with pytest.raises(priorscope.PriorscopeError, match=message):
        priorscope.fit(data, **options)


def test_settings_that_a_prior_ignores_do_not_change_its_model():
    assert ModelSettings("gp", hidden=5, bound=3).essential() == ModelSettings("gp")
    assert ModelSettings("flat", bound=3).essential().bound == 3
