"""Lee's network in plain NumPy, one row at a time, written to read like the mathematics."""

import numpy as np
from scipy.special import expit, log_softmax, softmax


def unpack(theta, inputs, hidden):
    split = hidden * (inputs + 1)
    return theta[:split].reshape(hidden, inputs + 1), theta[split:].reshape(hidden + 1, -1)


def with_ones(table):
    return np.column_stack([np.ones(len(table)), table])


def basis(theta, x, hidden):
    gamma, _ = unpack(theta, x.shape[1], hidden)
    return with_ones(expit(with_ones(x) @ gamma.T))


def logits(theta, x, hidden):
    _, beta = unpack(theta, x.shape[1], hidden)
    return np.column_stack([basis(theta, x, hidden) @ beta, np.zeros(len(x))])


def probabilities(theta, x, hidden):
    return softmax(logits(theta, x, hidden), axis=1)


def log_likelihood(theta, x, labels, hidden):
    return log_softmax(logits(theta, x, hidden), axis=1)[np.arange(len(x)), labels].sum()


def logit_jacobians(theta, x, hidden):
    """(rows, q − 1, d)."""
    gamma, beta = unpack(theta, x.shape[1], hidden)
    z = with_ones(x) @ gamma.T
    by_gamma = np.einsum("jg,ij,ih->igjh", beta[1:], expit(z) * expit(-z), with_ones(x))
    by_beta = np.einsum("ij,gh->igjh", basis(theta, x, hidden), np.eye(beta.shape[1]))
    shape = (len(x), beta.shape[1], -1)
    return np.concatenate([by_gamma.reshape(shape), by_beta.reshape(shape)], axis=2)


def fisher_information(theta, x, hidden):
    free = probabilities(theta, x, hidden)[:, :-1]
    pairs = zip(logit_jacobians(theta, x, hidden), free, strict=True)
    return sum(J.T @ (np.diag(p) - np.outer(p, p)) @ J for J, p in pairs)


def log_prior(name, theta, x, hidden):
    if name == "flat":
        return 0.0
    information = fisher_information(theta, x, hidden)
    split = hidden * (x.shape[1] + 1)
    blocks = {
        "jeffreys": [information],
        "independence-jeffreys": [information[:split, :split], information[split:, split:]],
    }[name]
    return sum(0.5 * np.linalg.slogdet(block)[1] for block in blocks)


def extent(theta, inputs, hidden):
    gamma, beta = unpack(theta, inputs, hidden)
    every_class = np.column_stack([beta, np.zeros(len(beta))])
    differences = every_class[:, :, None] - every_class[:, None, :]
    return max(np.abs(gamma).max(), np.abs(differences).max())


def numerical_gradient(function, theta, step=1e-4):
    """Fourth-order central differences."""

    def derivative(direction):
        values = [function(theta + multiple * step * direction) for multiple in (-2, -1, 1, 2)]
        return np.tensordot([1, -8, 8, -1], values, axes=1) / (12 * step)

    return np.array([derivative(direction) for direction in np.eye(len(theta))])


def outputs(theta, x, hidden, activation=expit, layers=1):
    units = x
    for _ in range(layers):
        weights, theta = np.split(theta, [hidden * (units.shape[1] + 1)])
        units = activation(with_ones(units) @ weights.reshape(hidden, -1).T)
    return with_ones(units) @ theta.reshape(units.shape[1] + 1, -1)


def regression_log_prior(name, theta, x, hidden, information=1.0):
    """The part that depends on the weights, given each row's information about its outputs."""
    jacobian = logit_jacobians(theta, x, hidden).reshape(-1, len(theta))
    jacobian *= np.sqrt(information).reshape(-1, 1)
    split = hidden * (x.shape[1] + 1)
    blocks = {
        "flat": [],
        "jeffreys": [jacobian],
        "independence-jeffreys": [jacobian[:, :split], jacobian[:, split:]],
    }[name]
    return sum(0.5 * np.linalg.slogdet(block.T @ block)[1] for block in blocks)


def process_covariance(first, second, scale, relevances):
    gaps = (first[:, None] - second[None]) * relevances
    return scale**2 * np.exp(-(gaps**2).sum(axis=-1))
