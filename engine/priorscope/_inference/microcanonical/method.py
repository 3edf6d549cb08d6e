"""Microcanonical chains as a method of inference. They are judged as any Markov chains are."""

from dataclasses import replace

from numpy.random import Generator

from priorscope._data import Dataset
from priorscope._inference.base import Figure, Stream
from priorscope._inference.mcmc.method import MarkovChains
from priorscope._inference.mcmc.plans import Sampler
from priorscope._inference.microcanonical.chain import new_microcanonical_chain
from priorscope._inference.snapshot import Snapshot


class Microcanonical(MarkovChains):
    title = "The microcanonical sampler"
    is_approximate = True

    def start(self, rng: Generator) -> Stream:
        return new_microcanonical_chain(self.model, self.sampler, self.warmup_length, rng)

    def confirmation(self, run):
        return None

    def adapt(self, run, streams):
        pass


MICROCANONICAL = Sampler("Microcanonical (approximate)", "x", method=Microcanonical)
