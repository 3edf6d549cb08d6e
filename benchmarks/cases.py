"""The posteriors that the benchmarks use, by name."""

from dataclasses import replace

from priorscope._data.catalog import open_source
from priorscope._data.dataset import Dataset
from priorscope._data.prepare import load_dataset, prepare
from priorscope._inference.building import build_model
from priorscope._posterior.base import Model
from priorscope._settings.data import DataSettings
from priorscope._settings.model import ModelSettings
from priorscope._tables.reading import Reading

INDEPENDENCE = "independence-jeffreys"
PEER_CASES = {
    "Iris sepal length, flat, 20": ("sepal", ModelSettings("flat", 2, 20)),
    "Iris sepal length, flat, 100": ("sepal", ModelSettings("flat", 2, 100)),
    "Iris sepal length, Jeffreys, 20": ("sepal", ModelSettings("jeffreys", 2, 20)),
    "Iris sepal length, independence, 20": ("sepal", ModelSettings(INDEPENDENCE, 2, 20)),
    "Equation 8, 3 units, flat, 20": ("equation-8", ModelSettings("flat", 3, 20)),
    "Liver, 3 units, flat, 10": ("liver", ModelSettings("flat", 3, 10)),
    "Robot arm, 8 units, ARD": ("robot-arm", ModelSettings("ard", 8)),
    "Motorcycle, 5 units, hierarchical": ("motorcycle", ModelSettings("hierarchical", 5)),
}
HARD_CASES = {
    "Iris sepal length, Jeffreys, 100": ("sepal", ModelSettings("jeffreys", 2, 100)),
    "Iris sepal length, independence, 100": ("sepal", ModelSettings(INDEPENDENCE, 2, 100)),
    "Equation 8, 3 units, independence, 30": ("equation-8", ModelSettings(INDEPENDENCE, 3, 30)),
    "Iris, four inputs, independence, 30": ("iris", ModelSettings(INDEPENDENCE, 2, 30)),
    "Liver, 3 units, independence, 10": ("liver", ModelSettings(INDEPENDENCE, 3, 10)),
}


def _data(name: str) -> Dataset:
    if name == "sepal":
        return load_dataset(DataSettings(inputs=("sepal_length",)))
    settings = DataSettings(name, standardize=name != "robot-arm")
    source = open_source(settings)
    if name == "liver":  # Lee trains on a random 145 of the rows
        source = replace(source, reading=Reading(source.table.sample(145, random_state=0)))
    return prepare(source, settings)


def model_for(case: str) -> Model:
    name, settings = (PEER_CASES | HARD_CASES)[case]
    return build_model(_data(name), settings)
