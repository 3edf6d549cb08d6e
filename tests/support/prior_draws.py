"""Draws from each prior in plain NumPy, from its definition in docs/models.md.

Every function gives a network's outputs at the rows of `x`, as (draws, rows, outputs).
"""

import numpy as np
from scipy import stats
from scipy.special import expit

ACTIVATIONS = {"tanh": np.tanh, "logistic": expit, "relu": lambda z: np.maximum(z, 0)}


def gaussian_layer(rng, shape):
    """Weights as (draws, sources, receivers)."""
    return rng.normal(0, 2 / np.sqrt(shape[1]), shape)


def student_layer(dof):
    def layer(rng, shape):
        sources = shape[1]
        divisor = sources ** (1 / min(dof, 2))
        if dof == 2 and sources >= 3:
            divisor = np.sqrt(sources * np.log(sources))
        return 2 / divisor * rng.standard_t(dof, shape)

    return layer


def horseshoe_layer(rng, shape):
    of_layer, of_source = (abs(rng.standard_cauchy((shape[0], n, 1))) for n in (1, shape[1]))
    s = of_layer * of_source / np.sqrt(shape[1])
    return rng.normal(size=shape) * s / np.sqrt(1 + (s / 5) ** 2)


def gaussian_biases(rng, shape):
    return rng.normal(0, 2, shape)


def network(layer, hidden=2, activation="tanh", biases=gaussian_biases, layers=1):
    def draw(rng, size, x, outputs):
        values = x
        for receivers in [hidden] * layers * (hidden > 0) + [outputs]:
            if values is not x:
                values = ACTIVATIONS[activation](values)
            weights = layer(rng, (size, values.shape[-1], receivers))
            values = values @ weights + biases(rng, (size, 1, receivers))
        return values

    return draw


def in_a_box(bound, **options):
    def uniform(rng, shape):
        return rng.uniform(-bound, bound, shape)

    return network(uniform, biases=uniform, **options)


def exchangeable_units(rng, size, x, outputs, hidden=2):
    """Müller and Ríos Insua's."""
    widths, output_width = np.array([2] + [2 / np.sqrt(x.shape[1])] * x.shape[1]), 2 / hidden**0.5
    dof = len(widths) + 2
    precisions = stats.wishart(dof, np.diag(widths**-2.0) / dof).rvs(size, rng)
    roots = np.linalg.cholesky(np.linalg.inv(precisions))
    gamma = rng.normal(0, widths[:, None], (size, len(widths), 1))
    gamma = gamma + roots @ rng.normal(size=(size, len(widths), hidden))
    spreads = output_width / np.sqrt(rng.gamma(1.5, 1 / 1.5, (size, 1, 1)))
    beta = rng.normal(0, output_width, (size, 1, outputs))
    beta = beta + spreads * rng.normal(size=(size, hidden, outputs))
    units = np.tanh(gamma[:, :1] + x @ gamma[:, 1:])
    return units @ beta + gaussian_biases(rng, (size, 1, outputs))


def limiting_covariance(x, activation, points=1501, layers=1):
    """σ_b² + σ_v² E[Ψ(z) Ψ(z′)] at the default widths, by quadrature, once for each layer."""
    psi, nodes = ACTIVATIONS[activation], np.linspace(-7, 7, points)
    shares = stats.norm.pdf(nodes) / stats.norm.pdf(nodes).sum()
    result = 4 + 4 / x.shape[1] * x @ x.T
    for _ in range(layers):
        of_z = result.copy()
        for a, b in zip(*np.tril_indices(len(x)), strict=True):
            first, slope = np.sqrt(of_z[a, a]) * nodes, of_z[a, b] / of_z[a, a]
            rest = np.sqrt(max(of_z[b, b] - slope * of_z[a, b], 0)) * nodes
            mean = (shares * psi(first)) @ psi(slope * first[:, None] + rest) @ shares
            result[a, b] = result[b, a] = 4 + 4 * mean
    return result


def infinite_network(activation, layers=1):
    def draw(rng, size, x, outputs):
        root = np.linalg.cholesky(limiting_covariance(x, activation, 401, layers))
        return root @ rng.normal(size=(size, len(x), outputs))

    return draw


def sampled_width(rng, width, dof, shape):
    return width / np.sqrt(rng.gamma(dof / 2, 2 / dof, shape))


def gaussian_process(rng, size, x, outputs):
    """With a scale of 1:4, relevances of 1:4:4 and a jitter of 0.1."""
    scale, common = (sampled_width(rng, 1, 4, (size, 1, 1)) for _ in range(2))
    relevances = sampled_width(rng, common[..., None], 4, (size, 1, 1, x.shape[1]))
    distances = (((x[:, None] - x[None]) * relevances) ** 2).sum(axis=-1)
    root = np.linalg.cholesky(scale**2 * np.exp(-distances) + 0.1**2 * np.eye(len(x)))
    return root @ rng.normal(size=(size, len(x), outputs))


def units_apart(rng, size, x, outputs):
    """The example plug-in's two units, by rejection from the Gaussian prior."""
    gamma = np.hstack([gaussian_biases(rng, (size, 1, 2)), gaussian_layer(rng, (size, 2, 2))])
    gaps = [((gamma[..., 0] - sign * gamma[..., 1]) ** 2).sum(axis=1) for sign in (1, -1)]
    gamma = gamma[rng.random(size) < np.prod(1 - np.exp(-np.array(gaps) / 4), axis=0)]
    units, size = np.tanh(gamma[:, :1] + x @ gamma[:, 1:]), len(gamma)
    beta = gaussian_layer(rng, (size, 2, outputs))
    return units @ beta + gaussian_biases(rng, (size, 1, outputs))
