"""The evidence, against plain sampling from the prior, quadrature and closed forms."""

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import expit, logsumexp

import priorscope
from priorscope._inference.evidence import combined
from support import plain, prior_draws
from support.prior_draws import gaussian_layer, horseshoe_layer, network, student_layer

X = np.array([[-1.0], [-0.5], [-0.2], [0.3], [0.8], [1.5]])
TARGETS = {
    "regression": np.array([-0.8, 0.1, 0.0, 0.3, 1.4, 0.9]),
    "classification": np.array([0, 0, 1, 0, 1, 1]),
    "counts": np.array([0, 1, 0, 2, 6, 3]),
}
DRAWS = 400_000
GP_WIDTHS = {"scale": "1:4", "relevance": "1:4:4", "jitter": "0.1"}
PRIORS = {
    "flat": (prior_draws.in_a_box(3, activation="logistic"), {"prior": "flat", "bound": 3}),
    "Gaussian": (network(gaussian_layer), {"prior": "gaussian"}),
    "Cauchy": (network(student_layer(1)), {"prior": "student-t", "weight_dof": 1}),
    "horseshoe": (network(horseshoe_layer), {"prior": "horseshoe"}),
    "infinite": (prior_draws.infinite_network("tanh"), {"prior": "gaussian", "hidden": "inf"}),
    "process": (prior_draws.gaussian_process, {"prior": "gp", "widths": GP_WIDTHS}),
}


def evidence_of(task, x=X, y=None, effort=1, **options):
    table = {"x": x[:, 0], "y": TARGETS[task] if y is None else y}
    run = priorscope.start(table, paused=True, task=task, **{"standardize": False} | options)
    run.cancel()
    return run.snapshot().evidence(effort=effort)


def require_near(found, expected):
    assert found.agree and found.error < 0.04 and abs(found.log - expected) < 0.1


def bernoulli(logits):
    """Of Lee's logit, which is the first class's."""
    return stats.bernoulli.logpmf(TARGETS["classification"], expit(-logits)).sum(axis=-1)


@pytest.mark.parametrize(
    ("name", "task"),
    [
        *((name, "classification") for name in ("flat", "Gaussian", "Cauchy", "process")),
        *(
            (name, "regression")
            for name in ("Gaussian", "Cauchy", "horseshoe", "infinite", "process")
        ),
        ("flat", "counts"),
    ],
)
def test_against_plain_sampling_from_the_prior(name, task):
    (draw, options), rng, y = PRIORS[name], np.random.default_rng(0), TARGETS[task]
    f = draw(rng, DRAWS, X, 1)[..., 0]
    if task == "regression":
        logs = stats.norm.logpdf(y, f, prior_draws.sampled_width(rng, 1, 4, (DRAWS, 1))).sum(axis=1)
        options = options | {"widths": options.get("widths", {}) | {"noise": "1:4"}}
    else:
        logs = stats.poisson.logpmf(y, np.exp(f)).sum(axis=1) if task == "counts" else bernoulli(f)
    require_near(evidence_of(task, effort=2, **options), logsumexp(logs) - np.log(DRAWS))


@pytest.mark.parametrize("prior", ["jeffreys", "independence-jeffreys"])
def test_jeffreys_priors_against_quadrature(prior):
    points = 3 * (2 * stats.qmc.Sobol(4, seed=0).random(2**13) - 1)
    log_priors = np.array([plain.log_prior(prior, each, X, 1) for each in points])
    logs = np.array(
        [plain.log_likelihood(each, X, TARGETS["classification"], 1) for each in points]
    )
    expected = logsumexp(log_priors + logs) - logsumexp(log_priors)
    require_near(evidence_of("classification", effort=2, prior=prior, hidden=1, bound=3), expected)


LINE_X = np.linspace(10, 50, 40)[:, None]
LINE_Y = 100 + 3 * LINE_X[:, 0] + np.random.default_rng(0).normal(0, 20, 40)
DESIGN = np.column_stack([np.ones(40), stats.zscore(LINE_X)])


def test_a_linear_model_against_its_closed_form_in_the_datas_units():
    covariance = LINE_Y.var() * (4 * DESIGN @ DESIGN.T + 0.25 * np.eye(40))
    expected = stats.multivariate_normal(np.full(40, LINE_Y.mean()), covariance).logpdf(LINE_Y)
    options = {"prior": "gaussian", "hidden": 0, "widths": {"noise": "0.5"}, "standardize": True}
    require_near(evidence_of("regression", LINE_X, LINE_Y, 4, data_weight=0.5, **options), expected)


def test_a_flat_line_against_quadrature_over_sigma():
    y = stats.zscore(LINE_Y)
    squares = np.linalg.lstsq(DESIGN, y)[1].item()
    volume = np.linalg.det(DESIGN.T @ DESIGN) ** -0.5 / 40**2 / np.log(1e9)

    def density(log_sigma):
        variance = np.exp(2 * log_sigma)
        return (2 * np.pi * variance) ** -19 * np.exp(-squares / (2 * variance))

    total = integrate.quad(density, -3, 2, epsabs=0)[0]
    found = evidence_of("regression", LINE_X, LINE_Y, 12, prior="flat", hidden=0, standardize=True)
    require_near(found, np.log(total * volume) - 40 * np.log(LINE_Y.std()))


def test_the_stated_error_matches_the_spread_between_seeds():
    runs = (
        priorscope.start("iris", paused=True, inputs="sepal_length", prior="gaussian", seed=seed)
        for seed in range(30)
    )
    found = [run.cancel() or run.snapshot().evidence(effort=0.2) for run in runs]
    ratio = np.var([each.log for each in found], ddof=1) / np.mean(
        [each.error**2 for each in found]
    )
    assert stats.f(29, 210).ppf(0.0005) < ratio < stats.f(29, 210).ppf(0.9995)


def test_replicates_that_disagree_say_so():
    assert combined([-10.2, -10.0, -10.1]).agree
    with pytest.warns(priorscope.PriorscopeWarning, match="replicates disagree"):
        run = priorscope.start("robot-arm", paused=True, prior="flat", hidden=6)
        run.cancel()
        assert not run.snapshot().evidence(effort=0.1).agree


def test_what_has_no_evidence_says_why_and_mackays_is_labelled():
    with pytest.raises(priorscope.PriorscopeError, match="σ's lower limit"):
        evidence_of("regression", LINE_X, LINE_Y, prior="jeffreys", bound=200)
    with pytest.raises(priorscope.PriorscopeError, match="CPU hours"):
        evidence_of("regression", LINE_X, LINE_Y, 1000, prior="ard", hidden=100)
    found = evidence_of("regression", LINE_X, LINE_Y, prior="mackay", hidden=0, standardize=True)
    assert found.approximate and "Laplace" in found.message


def test_bic_and_nic_of_a_line_are_the_textbooks():
    table = {"x": LINE_X[:, 0], "y": LINE_Y}
    found = priorscope.compare(
        table, priors="gaussian", hidden=0, evidence=True, effort=0.1
    ).evidence.iloc[0]
    hat = DESIGN @ np.linalg.pinv(DESIGN)
    z = (residuals := LINE_Y - hat @ LINE_Y) / residuals.std()
    best = stats.norm.logpdf(residuals, 0, residuals.std()).sum()
    assert found["bic"] == pytest.approx(best - 1.5 * np.log(40))
    assert found["nic"] == pytest.approx(best - hat.diagonal() @ z**2 - (np.mean(z**4) - 1) / 2)
