"""Geweke's test. Parameters drawn from the prior, with data drawn given them, are a draw from the
posterior for those data. Sampling and redrawing the data in turn must leave the prior unchanged.

Here many short chains start from exact draws made without the sampler, so the errors are exact.
The statistics are bounded, because at ν = 0.5 the priors have no moments.
"""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from priorscope import Prior
from priorscope._compiled.indirect import indirect
from priorscope._inference import new_chain
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.moves import Move
from priorscope._inference.mcmc.tempering import tempered
from priorscope._likelihoods.residuals_kernel import follow_noise
from priorscope._posterior.blocks import LOG_LIKELIHOOD
from priorscope._posterior.sampled_process_kernel import prepare
from priorscope._posterior.target import draw_exactly, evaluate
from priorscope._settings.residuals import DOF_GRID
from priorscope._settings.sampler import SamplerSettings
from support import plain
from support.build import counts_of, evaluated, model_of, noise_of, regression_of

X = np.array([[-1, 0.5], [0, 2], [1, -1], [2, 1], [0.5, -2], [-2, -1.0]])
GROUPS = [0, 0, 0, 1, 1, 1]
CHAINS, CYCLES = 1200, 4
LIMIT = 4.7  # with some 2,000 statistics in this file, a false alarm has a chance of 1 in 200
# Widths near 1 let these six rows be informative. ν keeps the appendix's values.
WIDTHS = {
    "gaussian": {"noise": "0.5:0.5"},
    "hierarchical": {"input_weights": "x1:0.5", "output_weights": "x1:0.5", "noise": "0.5:0.5"},
    "ard": {"input_weights": "x1:0.5:1", "output_weights": "x1:0.5", "noise": "0.5:0.5"},
    "gp": {"scale": "1:0.5", "relevance": "0.5:0.5:1", "jitter": "0.1", "noise": "0.5:0.5"},
}


def draw_log_precisions(tree, rng):
    logs = np.array(tree.log_means)
    for node in tree.free_nodes:
        mean = logs[tree.parents[node]] if tree.parents[node] >= 0 else logs[node]
        logs[node] = mean + np.log(rng.gamma(tree.shapes[node]) / tree.shapes[node])
    return logs


class Simulator:
    """Sets a chain's state and data from the joint distribution, and redraws the data."""

    def __init__(self, model, chain):
        self.model, self.chain, self.rng = model, chain, np.random.default_rng(0)
        self.target, self.walker = chain.target, chain.transition.walker
        self.is_process = model.settings.prior == "gp"
        if noise_of(model):
            self.noise = (
                self.target.noise if self.is_process else self.target.likelihood.kernel.noise
            )

    def start(self):
        model, rng = self.model, self.rng
        tree = self.target.tree if self.is_process else self.target.prior.kernel.tree
        tree.log_precisions[:] = draw_log_precisions(
            (model if self.is_process else model.prior).tree, rng
        )
        if noise_of(model):
            self.noise.tree.log_precisions[:] = draw_log_precisions(noise_of(model).tree, rng)
            if len(self.noise.grid):
                self.noise.dofs[:] = rng.choice(DOF_GRID, len(self.noise.dofs))
        if not self.is_process:
            precisions = self.target.precisions
            precisions[:] = np.exp(tree.log_precisions[self.target.prior.kernel.nodes])
            self.walker.position[:] = rng.normal(size=len(precisions)) / np.sqrt(precisions)
        if hasattr(self.chain.transition, "momentum"):
            self.chain.transition.momentum[:] = rng.normal(size=len(self.walker.position))
        self.redraw_data()

    def outputs(self):
        model = self.model
        layers = model.layout.layers if model.layout.hidden else 0
        about = model.inputs, model.layout.hidden, model.activation.function, layers
        return plain.outputs(self.walker.position, *about)

    def redraw_data(self):
        model, rng, target = self.model, self.rng, self.target
        if noise_of(model):
            sizes = noise_of(model).sizes
            dofs = np.minimum(self.noise.dofs, 1e12)
            sigmas = np.exp(-self.noise.tree.log_precisions[-len(dofs) :] / 2)
            sigmas, dofs = (
                np.repeat(np.reshape(cells, (-1, len(sizes))), sizes, 1) for cells in (sigmas, dofs)
            )
        if self.is_process:
            scale, _, *relevances = np.exp(-target.tree.log_precisions / 2)
            covariance = plain.process_covariance(model.features, model.features, scale, relevances)
            root = np.linalg.cholesky(covariance + (0.1**2 + 1e-11 * scale**2) * np.eye(6))
            if len(self.noise.grid):
                target.case_weights[:] = rng.gamma(dofs / 2) * 2 / dofs
            errors = rng.normal(size=(2, 6)) * sigmas / np.sqrt(target.case_weights)
            target.targets[:] = (root @ rng.normal(size=(6, 2))).T + errors
            return
        outputs = self.outputs()
        if noise_of(model):
            target.likelihood.kernel.targets[:, :6] = outputs.T + sigmas * rng.standard_t(
                dofs, (2, 6)
            )
            follow_noise(target.likelihood.kernel)
        elif model.settings.residual == "negative-binomial":
            own = target.likelihood.kernel
            shapes = np.exp(own.log_shapes)
            own.counts[:, :6] = rng.poisson(
                np.exp(outputs) * rng.gamma(shapes, size=(6, 2)) / shapes
            ).T
            own.values[:], own.known[:] = own.counts[:, :6].ravel(), np.nan
            own.tallies[:] = np.repeat(np.eye(2), 6, axis=1)
        elif model.data.task == "counts":
            target.likelihood.kernel.counts[:, :6] = rng.poisson(np.exp(outputs.T))
        else:
            logits = np.column_stack([outputs, np.zeros(6)])[
                :, : len(target.likelihood.kernel.counts)
            ]
            target.likelihood.kernel.counts[:, :6] = rng.multinomial(1, softmax(logits, axis=1)).T
        position = np.array([self.walker.position])
        evaluate(target, position, self.walker.terms[None], np.zeros_like(position))

    def statistics(self):
        position = self.walker.position
        scales = position if self.is_process else np.log(position**2)
        extra = [] if self.is_process else self.target.hyperparameters
        heavy = 1 / self.noise.dofs if noise_of(self.model) else []
        logs = np.tanh(np.concatenate([scales, extra]) / 4)
        return np.concatenate([logs, logs**2, heavy])


class LeeSimulator(Simulator):
    """Lee's priors, drawn by rejection from the box."""

    def __init__(self, model, chain):
        super().__init__(model, chain)
        kept, envelope = [], None
        while len(kept) < CHAINS:
            points = self.rng.uniform(
                -model.prior.bound, model.prior.bound, (20_000, model.layout.size)
            )
            density = np.exp(evaluated(self.target, points)[1])
            envelope = envelope or 2 * density.max()
            assert density.max() < envelope
            kept += list(points[self.rng.random(len(points)) * envelope < density])
        self.draws = iter(kept)

    def start(self):
        self.walker.position[:] = next(self.draws)
        if noise_of(
            self.model
        ):  # 1/σ is flat in log τ, and Jeffreys' rule multiplies it by τ^(d/2)
            low, high = noise_of(self.model).tree.limits
            u = self.rng.uniform(low, high, len(self.noise.dofs))
            if self.model.settings.prior == "jeffreys":
                power = self.model.layout.size / 2
                u = np.log(self.rng.uniform(np.exp(power * low), np.exp(power * high))) / power
            self.noise.tree.log_precisions[:] = u
        self.redraw_data()


class LaplaceSimulator(Simulator):
    """For two inputs, two units and the default widths."""

    def start(self):
        layout, outputs = self.model.layout, self.model.layout.outputs
        self.walker.position[:] = self.rng.laplace(0, 1, layout.size)  # whose sd is 2/√2
        layout.gamma(self.walker.position)[:, 0] = self.rng.normal(0, 2, 2)
        layout.beta(self.walker.position)[0] = self.rng.normal(0, 2, outputs)
        if noise := noise_of(self.model):
            self.noise.tree.log_precisions[:] = draw_log_precisions(noise.tree, self.rng)
        self.redraw_data()


class DrawnSimulator(Simulator):
    """It starts from the prior's own draws, which test_importance_sampling.py holds to NumPy's."""

    def start(self):
        draw_exactly(self.target, self.walker.position, self.rng)
        self.redraw_data()


class NormalSimulator(Simulator):
    """For classes, under a prior of standard normal weights."""

    def start(self):
        self.walker.position[:] = self.rng.normal(size=self.model.layout.size)
        self.redraw_data()


class LatentSimulator(Simulator):
    """The process for classes. Its position is ξ = RᵀJv − centre, for standard normal v."""

    def _whitening(self):
        side = self.target.side[0]
        return np.tril(self.target.factors[side, :, :, :6]), self.target.centres[side, :, :6]

    def start(self):
        self.target.tree.log_precisions[:] = draw_log_precisions(self.model.tree, self.rng)
        assert prepare(self.target)
        factors, centres = self._whitening()
        white = self.rng.normal(size=centres.shape)
        self.walker.position[:] = (np.einsum("gab,ga->gb", factors, white) - centres).ravel()
        self.redraw_data()

    def _logits(self):
        factors, centres = self._whitening()
        shifted = self.walker.position.reshape(centres.shape) + centres
        white = np.linalg.solve(factors.transpose(0, 2, 1), shifted[..., None])[:, ::-1, 0]
        scale, _, *relevances = np.exp(-self.target.tree.log_precisions / 2)
        points = self.model.points[self.target.order]
        covariance = plain.process_covariance(points, points, scale, relevances)
        root = np.linalg.cholesky(covariance + (0.1**2 + 1e-11 * scale**2) * np.eye(6))
        return (root @ white.T @ self.target.contrasts.T)[np.argsort(self.target.order)]

    def redraw_data(self):
        counts = self.target.likelihood.kernel.counts
        logits = np.column_stack([self._logits(), np.zeros(6)])[:, : len(counts)]
        counts[:, :6] = self.rng.multinomial(1, softmax(logits, axis=1)).T

    def statistics(self):
        logs = np.tanh(np.append(self.target.tree.log_precisions, self._logits()) / 4)
        return np.concatenate([logs, logs**2])


class VaryingSimulator(Simulator):
    """The second network is drawn from its own prior, and gives each row its σ."""

    def start(self):
        noise, both = self.model.likelihood, self.chain.transition
        prior = both.other_target.prior.kernel
        prior.tree.log_precisions[:] = draw_log_precisions(noise.prior.tree, self.rng)
        prior.precisions[:] = np.exp(prior.tree.log_precisions[prior.nodes])
        weights = self.rng.normal(size=noise.layout.size) / np.sqrt(prior.precisions)
        both.other_transition.walker.position[:] = weights
        super().start()

    def redraw_data(self):
        model, second = self.model, self.chain.transition.other_transition.walker.position
        curve = self.outputs()
        sigmas = 0.5 * np.exp(plain.outputs(second, stats.zscore(model.inputs), 4, np.tanh))
        self.target.likelihood.kernel.targets[:, :6] = (
            curve + sigmas * self.rng.normal(size=(6, 2))
        ).T

    def statistics(self):
        logs = np.concatenate([np.log(self.walker.position**2), self.target.hyperparameters[:-6]])
        return np.concatenate([np.tanh(logs / 4), np.tanh(logs / 4) ** 2])


def largest_shift(model, sampler="tuned", plan=None, plant=None, kind=None, **options):
    settings = SamplerSettings(method=sampler, **options)
    chain = new_chain(model, settings, np.random.default_rng(1))
    draw, keep_going = np.zeros((1, model.blocks.width)), np.zeros(1, dtype=bool)
    chain.advance(Stretch(0, 60, 60, True), draw, keep_going)
    if plan:
        chain = Chain(
            chain.transition._replace(plan=np.array(plan, dtype=np.int64)), chain.target, chain.rng
        )
    if plant:
        chain = plant(chain)
    usual = LeeSimulator if model.settings.uses("bound") else Simulator
    usual = VaryingSimulator if model.settings.residual == "varying" else usual
    usual = LaplaceSimulator if model.settings.prior == "laplace" else usual
    simulator = (kind or usual)(model, chain)
    changes = []
    for _ in range(CHAINS):
        simulator.start()
        before = simulator.statistics()
        for _ in range(CYCLES):
            chain.advance(Stretch(0, 2, 2, False), draw, keep_going)
            simulator.redraw_data()
        changes.append(simulator.statistics() - before)
    changes = np.array(changes)
    moved = changes.std(axis=0) > 1e-9
    assert moved.any()
    return abs(changes.mean(axis=0)[moved] / changes.std(axis=0)[moved]).max() * np.sqrt(CHAINS)


def regression(prior, residual="normal", **settings):
    y = np.random.default_rng(0).normal(size=(6, 2))
    return regression_of(
        X, y, GROUPS, prior=prior, residual=residual, widths=WIDTHS[prior], **settings
    )


@pytest.mark.parametrize("residual", ["normal", "t", "group-normal", "group-t"])
@pytest.mark.parametrize("prior", WIDTHS)
def test_every_prior_and_residual_model(prior, residual):
    assert largest_shift(regression(prior, residual)) < LIMIT


@pytest.mark.parametrize("prior", ["ard", "gp"])
def test_targets_that_share_their_sigma(prior):
    assert largest_shift(regression(prior, "group-t", shared_sigma=True)) < LIMIT


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("prior", ["gaussian", "hierarchical", "ard"])
def test_classification(prior, classes):
    model = model_of(X, np.arange(6) % classes, prior=prior, widths=WIDTHS[prior])
    assert largest_shift(model) < LIMIT


@pytest.mark.parametrize(
    ("prior", "residual", "layers"),
    [("gaussian", "normal", 2), ("hierarchical", "group-t", 3), ("ard", "varying", 2)],
)
def test_deep_regression(prior, residual, layers):
    widths = WIDTHS[prior] | {"hidden_weights": WIDTHS[prior].get("output_weights", "x2")}
    widths |= {"noise": "0.5"} if residual == "varying" else {}
    y = np.random.default_rng(0).normal(size=(6, 2))
    settings = {"prior": prior, "residual": residual, "layers": layers, "widths": widths}
    assert largest_shift(regression_of(X, y, GROUPS, **settings)) < LIMIT


@pytest.mark.parametrize(("prior", "activation"), [("flat", "logistic"), ("gaussian", "relu")])
def test_deep_classification(prior, activation):
    model = model_of(X, np.arange(6) % 3, prior=prior, activation=activation, layers=2, bound=3)
    assert largest_shift(model) < LIMIT


@pytest.mark.parametrize("prior", ["horseshoe", "moderate-ard", "muller-rios-insua", "student-t"])
def test_depth_under_the_other_priors(prior):
    model = model_of(X, np.arange(6) % 2, prior=prior, layers=2)
    assert largest_shift(model, kind=DrawnSimulator) < LIMIT


@pytest.mark.parametrize("prior", ["flat", "jeffreys", "independence-jeffreys"])
def test_lees_priors_for_regression(prior):
    model = regression_of(X[:, :1], X, prior=prior, hidden=1, bound=3)
    noise_of(model).tree.limits = (
        -2.0,
        2.0,
    )  # over its whole range, σ would hide or pin the weights
    assert largest_shift(model) < LIMIT


@pytest.mark.parametrize("prior", ["flat", "jeffreys", "independence-jeffreys", "reference"])
def test_lees_priors_for_classes(prior):
    assert (
        largest_shift(model_of(X[:, :1], np.arange(6) % 2, prior=prior, hidden=1, bound=3)) < LIMIT
    )


@pytest.mark.parametrize("residual", ["group-normal", "group-t"])
@pytest.mark.parametrize(
    "move", [Move.GIBBS, Move.STRETCH, Move.STRETCH_AND_REFIT], ids=lambda move: move.name
)
def test_the_hyperparameter_steps_alone(move, residual):
    assert largest_shift(regression("ard", residual), plan=[move] * 10) < LIMIT


@pytest.mark.parametrize(
    "move",
    [Move.HMC_AND_REFIT, Move.RENEW_AND_REFIT, Move.STRETCH_AND_REFIT],
    ids=lambda move: move.name,
)
def test_the_collapsed_moves_alone(move):
    classes = model_of(X, np.arange(6) % 2, prior="ard", widths=WIDTHS["ard"])
    assert (
        max(largest_shift(model, plan=[move] * 3) for model in (classes, regression("ard"))) < LIMIT
    )


@pytest.mark.parametrize("prior", ["gaussian", "ard"])
def test_varying_noise(prior):
    assert largest_shift(regression(prior, "varying")) < LIMIT


def test_a_tempered_regression_swaps_its_noise_with_its_weights():
    model = regression_of(X[:, :1], X, prior="flat", hidden=1, bound=3)
    noise_of(model).tree.limits = (-2.0, 2.0)
    settings, means = SamplerSettings(), []
    for wrap in tempered, lambda chain, *_: chain:
        chain = wrap(new_chain(model, settings, np.random.default_rng(len(means))), model, settings)
        draws = np.zeros((3000, model.blocks.width))
        chain.advance(Stretch(0, 48_000, 16, False), draws, np.zeros(1, dtype=bool))
        noise, fit = draws[200:, model.blocks.starts["likelihood"]], draws[200:, LOG_LIKELIHOOD]
        means.append(np.column_stack([noise, fit, noise * fit]).reshape(70, 40, 3).mean(axis=1))
    assert abs(stats.ttest_ind(*means, equal_var=False).statistic).max() < LIMIT


@pytest.mark.parametrize(("prior", "window"), [("ard", 1), ("ard", 4), ("gp", 3)])
def test_the_appendixs_sampler(prior, window):
    model = regression(prior, "t")
    assert largest_shift(model, "appendix", window=window, step_size=0.6, path_length=6) < LIMIT


@pytest.mark.parametrize("sampler", ["tuned", "appendix"])
def test_the_laplace_prior(sampler):
    classes = model_of(X, np.arange(6) % 3, prior="laplace")
    numbers = regression_of(X, X, prior="laplace", widths=WIDTHS["gaussian"])
    assert max(largest_shift(model, sampler) for model in (classes, numbers)) < LIMIT


@pytest.mark.parametrize("prior", ["flat", "jeffreys", "independence-jeffreys", "laplace", "ard"])
def test_counts(prior):
    counts = np.arange(12).reshape(6, 2) % 5
    if prior in ("laplace", "ard"):  # a heavy-tailed log rate would overflow any count
        widths = {"output_weights": "x1:20"} if prior == "ard" else {}
        model = counts_of(X, counts, prior=prior, widths=widths)
    else:
        model = counts_of(X[:, :1], counts[:, 0], prior=prior, hidden=1, bound=1.5)
    assert largest_shift(model) < LIMIT


@pytest.mark.parametrize(
    "options",
    [
        {"prior": "student-t", "weight_dof": 1},
        {"prior": "horseshoe"},
        {"prior": "horseshoe", "hidden": 0},
        {"prior": "muller-rios-insua"},
        {"prior": "gaussian", "activation": "relu"},
        {"prior": "gaussian", "activation": "logistic"},
        {"prior": "gaussian", "hidden": "inf"},
        {"prior": {"output_weights": stats.expon(), "hidden_biases": stats.gumbel_r()}},
    ],
    ids=lambda options: " ".join(map(str, options.values()))[:20],
)
def test_further_priors_activations_and_widths(options):
    if isinstance(options["prior"], dict):
        options = {"prior": Prior("skewed", distributions=options["prior"])}
    classes = model_of(X, np.arange(6) % 3, **options)
    numbers = regression_of(X, X, widths=WIDTHS["gaussian"], **options)
    for model in classes, numbers:
        assert largest_shift(getattr(model, "linear", model), kind=DrawnSimulator) < LIMIT


@pytest.mark.parametrize(
    "options",
    [
        {"prior": "jeffreys", "hidden": 0},
        {"prior": "jeffreys", "activation": "tanh"},
        {"prior": "independence-jeffreys", "activation": "relu"},
    ],
    ids=str,
)
def test_lees_priors_with_other_units(options):
    model = model_of(X[:, :1], np.arange(6) % 2, **{"hidden": 1, "bound": 3} | options)
    assert largest_shift(model) < LIMIT


def test_an_own_log_density():
    def normal(w):
        return -((w[0] ** 2).sum() + (w[1] ** 2).sum() + (w[2] ** 2).sum() + (w[3] ** 2).sum()) / 2

    model = model_of(X, np.arange(6) % 3, prior=Prior("normal", log_density=normal))
    assert largest_shift(model, kind=NormalSimulator) < LIMIT


def test_negative_binomial_counts():
    counts = np.arange(12).reshape(6, 2)  # all different, so that there is room to tally any
    model = counts_of(X, counts, prior="gaussian", residual="negative-binomial")
    assert largest_shift(model, kind=DrawnSimulator) < LIMIT


@pytest.mark.parametrize("classes", [2, 3])
def test_the_process_for_classes(classes):
    widths = {"scale": "1:2", "relevance": "0.5:0.5:1", "jitter": "0.1"}
    model = model_of(X, np.arange(6) % classes, prior="gp", widths=widths)
    assert largest_shift(model, kind=LatentSimulator) < LIMIT


def test_gaussian_weights_in_place_of_laplace_ones_are_caught():
    def with_every_weight_a_bias(chain):
        chain.target.prior.kernel.is_bias[:] = True
        return chain

    model = model_of(X, np.arange(6) % 3, prior="laplace")
    assert largest_shift(model, plant=with_every_weight_a_bias) > LIMIT


def test_a_planted_error_in_the_noise_step_is_caught():
    def with_one_case_too_many(chain):
        kernel = chain.target.likelihood.kernel
        likelihood = indirect(kernel._replace(noise=kernel.noise._replace(prior_power=0.5)))
        return Chain(chain.transition, chain.target._replace(likelihood=likelihood), chain.rng)

    assert largest_shift(regression("ard"), plant=with_one_case_too_many) > LIMIT


def test_a_planted_error_in_the_top_ard_level_is_caught():
    def with_dof_for_shape(chain):
        chain.target.prior.kernel.tree.shapes[0] *= 2
        return chain

    assert largest_shift(regression("ard"), plant=with_dof_for_shape) > LIMIT
