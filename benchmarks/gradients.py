"""The cost of one log density and gradient, against NumPy and nutpie in the same run.

uv run --group peers python benchmarks/gradients.py
"""

import time
from collections.abc import Callable

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from scipy.special import expit, log_softmax
from threadpoolctl import threadpool_limits

from priorscope._arrays import Floats
from priorscope._data.prepare import load_dataset
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.target import evaluate
from priorscope._runs.handle import RunHandle
from priorscope._settings.data import DataSettings
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings

SEPAL = DataSettings(inputs=("sepal_length",))
CASES = {
    "Iris sepal length, flat": (SEPAL, ModelSettings("flat")),
    "Iris sepal length, Jeffreys": (SEPAL, ModelSettings("jeffreys")),
    "Equation 8, 500 rows, 3 units, flat": (DataSettings("equation-8"), ModelSettings(hidden=3)),
}


def numpy_version(model: NetworkModel, theta: Floats) -> tuple[float, Floats]:
    """Vectorised over the same merged rows, with the gradient in closed form."""
    layout, counts = model.layout, model.likelihood.observed
    gamma, beta = layout.gamma(theta), layout.beta(theta)
    ones, totals = np.ones((len(counts), 1)), counts.sum(axis=1, keepdims=True)
    x = np.hstack([ones, model.inputs])
    units = expit(x @ gamma.T)
    basis, slopes = np.hstack([ones, units]), units * (1 - units)
    log_p = log_softmax(np.hstack([basis @ beta, 0 * ones]), axis=1)
    p = np.exp(log_p[:, :-1])
    value, to_logits = float((counts * log_p).sum()), counts[:, :-1] - totals * p
    to_z, to_beta = np.zeros_like(units), np.zeros_like(beta)
    if model.prior.blocks:
        eye, split = np.eye(layout.outputs), layout.beta_start
        by_gamma = np.einsum("jg,ij,ih->igjh", beta[1:], slopes, x).reshape(*p.shape, -1)
        by_beta = np.einsum("ij,gh->igjh", basis, eye).reshape(*p.shape, -1)
        jacobian = np.concatenate([by_gamma, by_beta], axis=2)
        weighted = (totals * p)[..., None] * (eye - p[:, None]) @ jacobian
        information = np.tensordot(jacobian, weighted, ([0, 1], [0, 1]))
        inverse = np.linalg.inv(information)
        value += 0.5 * np.linalg.slogdet(information)[1]
        pull, leverage = weighted @ inverse, jacobian @ inverse @ jacobian.swapaxes(1, 2)
        along = np.einsum("igjh,ih->igj", pull[..., :split].reshape(*p.shape, *gamma.shape), x)
        to_beta[1:] = np.einsum("igj,ij->jg", along, slopes)
        to_units = np.einsum("igjg->ij", pull[..., split:].reshape(*p.shape, *beta.shape))[:, 1:]
        to_z = (np.einsum("igj,jg->ij", along, beta[1:]) * (1 - 2 * units) + to_units) * slopes
        to_p = np.einsum("igg->ig", leverage) - 2 * np.einsum("igh,ih->ig", leverage, p)
        to_logits += 0.5 * totals * p * (to_p - (to_p * p).sum(axis=1, keepdims=True))
    to_z += to_logits @ beta[1:].T * slopes
    return value, np.concatenate([(to_z.T @ x).ravel(), (to_beta + basis.T @ to_logits).ravel()])


def nutpie_microseconds(model: NetworkModel) -> float:
    """On the plain box. It includes nutpie's own work for each step, which cannot be split off."""
    layout, bound = model.layout, model.prior.bound
    with pm.Model() as peer:
        gamma = pm.Uniform("gamma", -bound, bound, shape=(layout.hidden, layout.inputs + 1))
        beta = pm.Uniform("beta", -bound, bound, shape=(layout.hidden + 1, layout.outputs))
        logits = beta[0] + pt.sigmoid(gamma[:, 0] + model.inputs @ gamma[:, 1:].T) @ beta[1:]
        logits = pt.concatenate([logits, np.zeros((len(model.inputs), 1))], axis=1)
        pm.Potential(
            "data", (model.likelihood.observed * pt.special.log_softmax(logits, axis=1)).sum()
        )
    compiled = nutpie.compile_pymc_model(peer)
    started = time.process_time()
    trace = nutpie.sample(compiled, chains=1, tune=500, draws=1500, seed=1, progress_bar=False)
    seconds = time.process_time() - started
    steps = trace.sample_stats["n_steps"].sum() + trace.warmup_sample_stats["n_steps"].sum()
    return 1e6 * seconds / float(steps)


def microseconds(work: Callable[[], object], count: int) -> float:
    times = []
    for _ in range(7):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return 1e6 * float(np.median(times)) / count


def measure(name: str, data: DataSettings, settings: ModelSettings) -> None:
    model = NetworkModel(load_dataset(data), settings)
    draws = RunHandle(model, SamplerSettings()).wait().pooled()
    points = np.tile(draws[:, : model.layout.size], (5, 1))
    target = model.new_target(np.random.default_rng(0))
    terms, gradients = np.zeros((len(points), 2)), np.zeros_like(points)
    ours = microseconds(lambda: evaluate(target, points, terms, gradients), len(points))
    differences = [numpy_version(model, points[at])[1] - gradients[at] for at in range(50)]
    assert np.median(np.abs(differences)) < 1e-6, "the two versions compute different things"
    plain = microseconds(lambda: [numpy_version(model, point) for point in points[:300]], 300)
    peer = "not run"
    if not model.prior.blocks:
        theirs = nutpie_microseconds(model)
        peer = f"{theirs:.1f} ({theirs / ours:.0f}×)"
    print(f"| {name} | {ours:.2f} | {plain:.0f} ({plain / ours:.0f}×) | {peer} |", flush=True)


if __name__ == "__main__":
    print("| Microseconds | Priorscope | NumPy | nutpie |\n| --- | --- | --- | --- |")
    with threadpool_limits(1):
        for case, both_settings in CASES.items():
            measure(case, *both_settings)
