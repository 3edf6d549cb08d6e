"""Keep heavy-tailed predictions on an axis that can be read."""

import numpy as np

from priorscope._analysis.bands import Band
from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset

_WIDEST = 6.0  # ranges of the data, on each side of them


def readable_range(data: Dataset, output: int, band: Band | None) -> tuple[float, float]:
    """The data's range, widened to take in a band as far as the data stay visible."""
    low, high = data.output_range(output)
    if band is None:
        return low, high
    reach = _WIDEST * (high - low)
    lowest, highest = band.lower[:, output].min(), band.upper[:, output].max()
    return float(np.clip(lowest, low - reach, low)), float(np.clip(highest, high, high + reach))


def histogram(values: Floats, edges: Floats) -> tuple[Floats, float]:
    """Bar heights, with the tallest at 1, and the share of values beyond the edges."""
    counts = np.histogram(values, edges)[0]
    return counts / max(counts.max(), 1), float(1 - counts.sum() / len(values))
