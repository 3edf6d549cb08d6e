"""Whole runs under beliefs, against rejection from the prior and closed forms, in plain NumPy."""

import arviz
import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit, softmax

import priorscope
from priorscope._posterior import distinct_points
from support import plain as formulas
from support import prior_draws as plain
from support.prior_draws import gaussian_layer, horseshoe_layer, network

X = np.array([-1.0, -0.3, 0.2, 0.8, 1.0])
DOMAIN = np.linspace(-2, 2, 33)  # the data's range, widened by half on each side
SHOWN = np.array([-2.0, -1.0, 0.0, 0.5, 1.5])  # all of which are on that grid
POINTS = np.r_[X, DOMAIN]
TARGETS = {
    "numbers": np.array([-0.8, 0.1, 0.6, 0.2, 1.4]),
    "positive": np.array([0.4, 1.1, 2.3, 1.5, 4.0]),
    "counts": np.array([0, 1, 3, 2, 6]),
    "two": np.array([0, 1, 0, 1, 1]),
    "three": np.array([0, 1, 2, 1, 2]),
}
TASKS = {"numbers": "regression", "positive": "regression", "counts": "counts"}
LIMIT = 4.6  # over some 450 statistics, a false alarm has a chance of 1 in 500
GP_WIDTHS = {"scale": "1:4", "relevance": "0.5:4:4", "jitter": "0.1"}
BATCH = 20_000


def process(rng, size, x, outputs):
    """The jitter belongs to the rows alone."""
    scale, common = (plain.sampled_width(rng, width, 4, (size // 20, 1, 1)) for width in (1, 0.5))
    relevance = plain.sampled_width(rng, common, 4, common.shape)
    covariance = scale**2 * (np.exp(-((relevance * (x - x.T)) ** 2)) + 1e-11 * np.eye(len(x)))
    root = np.linalg.cholesky(covariance + 0.1**2 * np.diag(np.arange(len(x)) < len(X)))
    return (root @ rng.normal(size=(20, size // 20, len(x), outputs))).reshape(size, len(x), -1)


def infinite(rng, size, x, outputs, roots={}):  # noqa: B006 (the quadrature is slow)
    if not roots:
        values, vectors = np.linalg.eigh(plain.limiting_covariance(x, "tanh", 201))
        roots[0] = vectors * np.sqrt(values.clip(0))
    return roots[0] @ rng.normal(size=(size, len(x), outputs))


def skewed(rng, size, x, outputs):
    units = np.tanh(x @ rng.gumbel(size=(size, 1, 2)) + rng.normal(0, 2, (size, 1, 2)))
    return units @ rng.normal(0, 2**0.5, (size, 2, outputs)) + rng.normal(0, 2, (size, 1, outputs))


PRIORS = {
    "gaussian": (network(gaussian_layer), {}),
    "wide": (network(gaussian_layer, 101), {"hidden": 101}),
    "linear": (network(gaussian_layer, 0), {"hidden": 0}),
    "horseshoe": (network(horseshoe_layer), {"prior": "horseshoe"}),
    "exchangeable": (plain.exchangeable_units, {"prior": "muller-rios-insua"}),
    "flat": (plain.in_a_box(3, activation="logistic"), {"prior": "flat", "bound": 3}),
    "skewed": (skewed, {"prior": "skewed"}),
    "infinite": (infinite, {"hidden": "inf"}),
    "process": (process, {"prior": "gp", "widths": GP_WIDTHS}),
}


class Curves:
    """Draws of one prediction along DOMAIN, with each factor as docs/beliefs.md has it."""

    def __init__(self, kind, predictions):
        self.predictions = predictions
        self.link = {"numbers": lambda at: at, "counts": np.log, "positive": np.log}.get(
            kind, logit
        )
        y = TARGETS[kind]
        self.link_unit = {"numbers": y.std(), "positive": np.log(y.clip(0.1)).std()}.get(kind, 1)
        self.unit = y.std() if kind in TASKS else 1

    def at(self, x):
        return self.predictions[:, np.abs(DOMAIN - x).argmin()]

    def rising(self, sign=1):
        slopes = np.diff(self.link(self.predictions) / self.link_unit) * 32
        return np.exp(-0.5 * np.mean(((sign * slopes).clip(max=0) / 0.01) ** 2, axis=1))

    def convex(self, sign=1):
        bends = np.diff(self.predictions / self.unit, 2) * 32**2 / 8
        return np.exp(-0.5 * np.mean(((sign * bends).clip(max=0) / 0.01) ** 2, axis=1))

    def between(self, low, high):
        levels = self.link(self.predictions)
        outside = (levels - levels.clip(self.link(low), self.link(high))) / self.link_unit
        return np.exp(-0.5 * np.sum((outside / 0.01) ** 2, axis=1))

    def value(self, x, low, high):
        return gaussian_factor(self.link(self.at(x)), self.link(low), self.link(high))

    def contrast(self, x, other, low, high):
        return gaussian_factor(self.at(x) - self.at(other), low, high)


def gaussian_factor(values, low, high):
    return np.exp(-0.5 * ((values - (low + high) / 2) / ((high - low) / 3.92)) ** 2)


RISING = ["increasing in x"], lambda f: f.rising()
FALLING = ["decreasing in x"], lambda f: f.rising(-1)  # which the data oppose
PINNED = ["increasing in x", "x=1.5: 1.5 to 2.5"], lambda f: f.rising() * f.value(1.5, 1.5, 2.5)
BENT = ["concave in x", "between -3 and 2"], lambda f: f.convex(-1) * f.between(-3, 2)
LIKELY = (
    ["increasing in x", "x=0.5: 50% to 70%", "x=1 vs x=-1: 0.1 to 0.5"],
    lambda f: f.rising() * f.value(0.5, 0.5, 0.7) * f.contrast(1, -1, 0.1, 0.5),
)
OF_A_CLASS = (
    ["2 increasing in x", "2 at x=0: 0.2 to 0.5"],
    lambda f: f.rising() * f.value(0, 0.2, 0.5),
)
GROWING = (
    ["convex in x", "x=1 vs x=0: 1 to 4"],
    lambda f: f.convex() * f.contrast(1, 0, 1, 4),
)
LEVEL = ["x=-2: 0.5 to 2", "between 0.1 and 9"], lambda f: f.value(-2, 0.5, 2) * f.between(0.1, 9)
CASES = [
    *((name, "numbers", PINNED, {}) for name in PRIORS if name != "wide"),
    *((name, "numbers", FALLING, {}) for name in ("gaussian", "process")),
    *((name, "numbers", BENT, {}) for name in ("gaussian", "horseshoe")),
    *((name, "two", LIKELY, {}) for name in ("gaussian", "flat", "process")),
    *((name, "three", OF_A_CLASS, {}) for name in ("gaussian", "process")),
    ("gaussian", "counts", GROWING, {}),
    ("gaussian", "positive", LEVEL, {"transform": "log"}),
    *(("linear", "numbers", PINNED, {"sampler": name}) for name in ("hmc", "appendix")),
    # The prior alone: by rejection, and by a chain where that would keep too few.
    *((name, "numbers", RISING, {"data_weight": 0}) for name in ("horseshoe", "wide", "flat")),
    *((name, "two", LIKELY, {"data_weight": 0}) for name in ("horseshoe", "process")),
]


@pytest.fixture(scope="module", autouse=True)
def own_prior():
    priorscope.Prior("skewed", distributions={"input_weights": stats.gumbel_r()})


def weighted_batch(name, kind, factor, data_weight, rng):
    """The last output's predictions at SHOWN, and each draw's factor times its likelihood."""
    y = TARGETS[kind]
    size = BATCH // 10 if name == "wide" else BATCH
    f = PRIORS[name][0](rng, size, POINTS[:, None], 3 if kind == "three" else 1)
    if kind in ("two", "three"):
        chances = softmax(f if kind == "three" else np.dstack([f, 0 * f]), axis=2)
        predictions = chances[..., -1].clip(1e-15, 1 - 1e-15)
        likelihoods = chances[:, range(5), y]
    elif kind == "counts":
        predictions = np.exp(f[..., 0])
        likelihoods = stats.poisson.pmf(y, predictions[:, :5])
    else:
        predictions = np.exp(f[..., 0]) if kind == "positive" else f[..., 0]
        sigmas = plain.sampled_width(rng, 1, 4, (size, 1))
        likelihoods = stats.norm.pdf(np.log(y) if kind == "positive" else y, f[:, :5, 0], sigmas)
    curves = Curves(kind, predictions[:, 5:])
    weights = factor(curves) * likelihoods.prod(axis=1) ** data_weight
    return np.column_stack([curves.at(x) for x in SHOWN]), weights


def statistics(predictions):
    """Bounded, since some priors have no moments."""
    values = np.tanh(predictions / 2)
    return np.concatenate([values, values**2, np.diff(values) ** 2], axis=-1)


def by_rejection(name, kind, factor, data_weight):
    """The statistics' means, and their errors from the scatter between batches."""
    rng = np.random.default_rng(0)
    batches = [weighted_batch(name, kind, factor, data_weight, rng) for _ in range(24)]
    sums = np.array([weights @ statistics(values) for values, weights in batches])
    totals = np.array([weights.sum() for _, weights in batches])
    means = sums.sum(axis=0) / totals.sum()
    return means, np.sqrt(((sums - totals[:, None] * means) ** 2).sum(axis=0)) / totals.sum()


def sampled(name, kind, texts, options):
    options = {"prior": "gaussian", **PRIORS[name][1], **options}
    task = TASKS.get(kind, "classification")
    if task == "regression" and name != "flat":
        options["widths"] = options.get("widths", {}) | {"noise": "1:4"}
    table = {"x": X, "y": TARGETS[kind]}
    result = priorscope.fit(table, task=task, standardize=False, ess=1000, beliefs=texts, **options)
    assert result.converged
    return statistics(result.draws({"x": SHOWN}, most_draws=4000).to_numpy()[..., -1])


def largest_gap(found, expected, error):
    sizes = [float(arviz.ess(own, method="mean")) for own in found.transpose(2, 0, 1)]
    own_error = found.std(axis=(0, 1)) / np.sqrt(sizes)
    return (abs(found.mean(axis=(0, 1)) - expected) / np.hypot(error, own_error)).max()


@pytest.mark.parametrize(
    ("name", "kind", "beliefs", "options"),
    # Lee's σ has no prior to draw from, so the flat prior's posterior is tested on classes.
    cases := [case for case in CASES if case[:2] != ("flat", "numbers") or case[3]],
    ids=[f"{name} {kind} {beliefs[0]} {options}" for name, kind, beliefs, options in cases],
)
def test_a_run_agrees_with_rejection_from_the_prior(name, kind, beliefs, options):
    texts, factor = beliefs
    expected = by_rejection(name, kind, factor, options.get("data_weight", 1))
    assert largest_gap(sampled(name, kind, texts, options), *expected) < LIMIT


def test_a_run_that_lacks_one_of_the_beliefs_is_caught():
    expected = by_rejection("gaussian", "numbers", PINNED[1], 1)
    assert largest_gap(sampled("gaussian", "numbers", PINNED[0][1:], {}), *expected) > LIMIT


def errors_from(found, mean, sd):
    """Of the mean and the standard deviation of (chains, draws), in Monte Carlo errors."""
    return [
        (found.mean() - mean) / float(arviz.mcse(found, method="mean")),
        (found.std() - sd) / float(arviz.mcse(found, method="sd")),
    ]


FIXED = {"scale": "1.5", "relevance": "0.8::10000", "jitter": "0.1", "noise": "0.3"}


def process_posterior(functionals, places):
    """The means and the covariance of some sums of the function's values, given the data."""
    points = np.r_[X, places][:, None]
    covariance = formulas.process_covariance(points, points, 1.5, 0.8)
    gain = np.linalg.solve(covariance[:5, :5] + (0.1**2 + 0.3**2) * np.eye(5), covariance[:5, 5:])
    after = covariance[5:, 5:] - covariance[5:, :5] @ gain
    return functionals @ gain.T @ TARGETS["numbers"], functionals @ after @ functionals.T


def process_draws(beliefs, places):
    table = {"x": X, "y": TARGETS["numbers"]}
    options = {"prior": "gp", "widths": FIXED, "standardize": False, "ess": 2000}
    return priorscope.fit(table, beliefs=beliefs, **options).draws({"x": places}).to_numpy()[..., 0]


def test_points_that_only_walls_use_come_last():
    beliefs = ["increasing in x", "x=0.3: 0 to 1", "x=2: 1 to 2"]  # 2 ends the walls' grid too
    table = {"x": X, "y": TARGETS["numbers"]}
    result = priorscope.fit(table, prior="gp", beliefs=beliefs, warmup=1, max_iterations=8)
    points, _ = distinct_points(result._fit().snapshot.model.terms)
    np.testing.assert_allclose(points[:, 0], [0.3, 2, *DOMAIN[:-1]], atol=1e-12)


def test_intervals_on_a_gaussian_process_are_further_observations():
    places = [2.0, -0.5, 0.5, 2.5]
    functionals = np.vstack([[1, 0, 0, 0], [0, -1, 1, 0], np.eye(4)])
    means, covariance = process_posterior(functionals, places)
    noise = np.diag((np.array([0.4, 0.2]) / 3.92) ** 2)
    gain = np.linalg.solve(covariance[:2, :2] + noise, covariance[:2])
    means = means + gain.T @ ([-1, 0.9] - means[:2])
    sds = np.sqrt(np.diag(covariance - covariance[:, :2] @ gain))
    draws = process_draws(["x=2: -1.2 to -0.8", "x=0.5 vs x=-0.5: 0.8 to 1"], places)
    for place in range(4):
        assert np.abs(errors_from(draws[..., place], means[2 + place], sds[2 + place])).max() < 4


def test_a_floor_on_a_gaussian_process_truncates_its_normal():
    (mean,), ((variance,),) = process_posterior(np.eye(1), [2.0])
    values = np.linspace(-10, 10, 200_001)
    softness = 0.01 * TARGETS["numbers"].std()
    density = stats.norm.pdf(values, mean, variance**0.5)
    density *= stats.norm.pdf((values - 2.5).clip(max=0) / softness)
    expected = np.average(values, weights=density)
    sd = np.average((values - expected) ** 2, weights=density) ** 0.5
    draws = process_draws(["x=2: above 2.5"], [2.0])[..., 0]
    assert np.abs(errors_from(draws, expected, sd)).max() < 4


def test_mackays_gaussian_is_multiplied_by_the_factor():
    options = {"prior": "mackay", "hidden": 2, "ess": 800}
    rows = {"time_ms": [40.0, 50.0]}
    alone = (
        priorscope.fit("motorcycle", **options | {"ess": 8000}).draws(rows).to_numpy()[0, ..., 0]
    )
    beliefs = ["time_ms=50: 12 to 20"]
    found = priorscope.fit("motorcycle", beliefs=beliefs, **options).draws(rows).to_numpy()[..., 0]

    def conditioned(draws):
        """The linearised network is Gaussian, so the belief is one more observation."""
        mean = draws.mean(axis=0)
        covariance = np.cov(draws.T)[1]
        return mean + covariance / (covariance[1] + (8 / 3.92) ** 2) * (16 - mean[1])

    errors = np.std([conditioned(batch) for batch in np.array_split(alone, 16)], axis=0) / 4
    for place, mean in enumerate(conditioned(alone)):
        own = found[..., place].reshape(2, -1)
        assert abs(own.mean() - mean) < 4 * np.hypot(errors[place], float(arviz.mcse(own)))


def test_a_place_that_leaves_inputs_open_averages_predictions_over_the_rows():
    table = {
        "dose": [0.0, 1, 2, 3, 0, 1, 2, 3],
        "site": ["a"] * 6 + ["b"] * 2,
        "cured": [0, 0, 1, 1, 0, 1, 1, 0],
    }
    options = {"prior": "gaussian", "hidden": 0, "standardize": False, "data_weight": 0}
    result = priorscope.fit(table, beliefs=["dose=2: 0.6 to 0.8"], ess=2000, **options)
    found = result.draws({"dose": [2, 2], "site": ["a", "b"]}).to_numpy()[..., 1]
    rng = np.random.default_rng(0)
    logits = network(gaussian_layer, 0)(rng, 400_000, np.array([[2.0, 0], [2, 1]]), 1)[..., 0]
    chances = expit(logits)
    weights = gaussian_factor(logit(chances @ [0.75, 0.25]), logit(0.6), logit(0.8))
    values = statistics(chances)
    expected = np.average(values, axis=0, weights=weights)
    error = np.sqrt(weights**2 @ (values - expected) ** 2) / weights.sum()
    assert largest_gap(statistics(found), expected, error) < LIMIT


def test_a_process_starts_smooth_only_where_walls_could_freeze_it():
    def starting_log_precisions(beliefs):
        options = {"prior": "gp", "beliefs": beliefs, "warmup": 1, "max_iterations": 8}
        model = priorscope.fit({"x": X, "y": TARGETS["two"]}, **options)._snapshot.model
        rng = np.random.default_rng(0)
        return np.array([model.new_workspace(rng).tree.log_precisions[-1] for _ in range(100)])

    free, walled = map(starting_log_precisions, (["x=0: 0.4 to 0.6"], ["increasing"]))
    assert free.min() < walled.min() - 1
    assert np.ptp(walled) > 1.5  # the chains still start apart
