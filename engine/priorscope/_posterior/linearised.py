"""A network whose outputs are linear in the weights' distance from a mode."""

from collections import defaultdict
from dataclasses import replace
from statistics import geometric_mean

import numpy as np

from priorscope._arrays import Floats
from priorscope._functions.network import FirstLayer, linearised_last_layer, slot_of
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.varying_noise import VaryingNoiseModel
from priorscope._priors import Gaussian
from priorscope._settings import MCMC, WIDTH_RANGE, ModelSettings

_ENTRIES_AT_ONCE = 4_000_000


class LinearisedNetwork(NetworkModel):
    """A draw is a network's, followed by the mode, so that a saved run needs no new search.

    Without the data, it is a plain network.
    """

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        return super()._shapes() | {"mode": (self.layout.size,)}

    @property
    def iteration_cost(self) -> float:
        return 150 + 0.005 * len(self.data.train) * self.layout.outputs * self.layout.size

    @property
    def has_chosen_scales(self) -> bool:
        """Whether its prior is MacKay's, which is nothing but the scales that the data chose."""
        return self.prior.usual_inference != MCMC

    def log_prior(self, draws: Floats) -> Floats:
        if not self.has_chosen_scales:
            return super().log_prior(draws)
        assert isinstance(self.prior, Gaussian)
        precisions = np.exp(self.blocks.of(draws, "prior")[:, self.prior.nodes])
        squares = (self.layout.weights(draws) ** 2 * precisions).sum(axis=1)
        return np.asarray(self.log_belief(draws) - 0.5 * squares)

    def gaussian_settings(self, log_precisions: Floats) -> ModelSettings:
        """Those of the Gaussian prior whose scales are the ones that the data chose.

        A slot that serves several layers takes the geometric mean of their scales.
        """
        assert isinstance(self.prior, Gaussian)
        scales = np.exp(-0.5 * log_precisions[self.prior.nodes]).clip(*WIDTH_RANGE)
        by_slot: dict[str, list[float]] = defaultdict(list)
        for part, own in self.layout.parts(scales).items():
            by_slot[slot_of(part)] += own.ravel().tolist()
        widths = tuple((slot, f"{geometric_mean(own):.6g}") for slot, own in by_slot.items() if own)
        return replace(self.settings, prior="gaussian", inference=None, widths=widths)

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        if self.is_prior_alone or not (len(draws) and len(inputs)):
            return super().predict(draws, inputs)
        modes = self.blocks.of(draws, "mode")
        # A trace also has draws from the search, in which the mode still changes.
        changes = np.flatnonzero((modes[1:] != modes[:-1]).any(axis=1)) + 1
        outputs = [self._outputs(part, inputs) for part in np.split(draws, changes)]
        return self.likelihood.expected(np.concatenate(outputs, axis=-1))

    def _outputs(self, draws: Floats, inputs: Floats) -> Floats:
        """Under draws that share one mode, as (rows, outputs, draws)."""
        mode = self.blocks.of(draws[0], "mode")
        distances = (self.layout.weights(draws) - mode).T
        count = len(inputs) * self.layout.outputs * self.layout.size // _ENTRIES_AT_ONCE + 1
        parts = []
        for rows in np.array_split(inputs, count):
            at_mode, jacobian = self.tangent(mode, rows)
            parts.append(at_mode[..., None] + np.tensordot(jacobian, distances, 1))
        return np.concatenate(parts)

    def unit_contributions(self, draw: Floats, inputs: Floats, output: int) -> Floats:
        """Each weighted unit is linearised about the mode, as the whole curve is."""
        if self.is_prior_alone or not self.layout.hidden:
            return super().unit_contributions(draw, inputs, output)
        mode = self.blocks.of(draw, "mode")
        both = np.array([self.layout.weights(draw), mode])
        sums = self.first_layer(draw[None]).sums(inputs)
        at_mode, changes = linearised_last_layer(self.layout, self.activation, both, sums)
        reweighted = at_mode.T * self._weights_into(draw, output)[1:]
        return np.asarray(reweighted + changes[0].T * self._weights_into(mode, output)[1:])

    def first_layer(self, draws: Floats) -> FirstLayer:
        """The draws' sums are followed by the mode's, about which the network is linearised."""
        if self.is_prior_alone or not self.layout.hidden:
            return super().first_layer(draws)
        layout = self.layout
        weights = np.concatenate([layout.weights(draws), self.blocks.of(draws[:1], "mode")])
        beta = layout.beta(weights).swapaxes(1, 2)

        def predict(sums: Floats) -> Floats:
            at_mode, changes = linearised_last_layer(layout, self.activation, weights, sums)
            outputs = beta[:-1, :, :1] + beta[:-1, :, 1:] @ at_mode + beta[-1, :, 1:] @ changes
            return self.likelihood.expected(outputs.T)

        return FirstLayer(np.ascontiguousarray(layout.gamma(weights)), self.input_scale, predict)


class LinearisedVaryingNoise(LinearisedNetwork, VaryingNoiseModel):
    """The network for log σ stays at its mode."""
