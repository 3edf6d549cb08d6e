"""Models: data and settings turned into a target density, chains and predictions."""

from priorscope._data.dataset import Dataset
from priorscope._models.base import Model
from priorscope._models.lee import LeeNetwork
from priorscope._settings import ModelSettings


def build_model(data: Dataset, settings: ModelSettings) -> Model:
    """Raises PriorscopeError if this prior cannot be used on these data."""
    return LeeNetwork(data, settings)
