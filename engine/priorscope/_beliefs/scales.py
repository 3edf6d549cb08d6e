"""The size of a curve, and its length along an input, as beliefs about them mean those words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._beliefs.points import averaged_rows
from priorscope._data import Dataset

# In standard deviations of an input. A slope is taken over the first. The second catches any
# sudden rise that falls between the rows.
_SHORT_STEP = 0.01
_LONG_STEP = 0.15
_LONG_STEPS_SAY = 0.7  # so that a smooth curve is judged by its slopes alone


@dataclass(frozen=True, eq=False)
class Ruler:
    """Rows that stand for the training rows, then two copies moved along each of some inputs."""

    points: Floats
    shares: Floats  # (rows,)
    steps: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, data: Dataset, names: Sequence[str], count: int) -> "Ruler":
        if data.is_blank:  # whose points may be anywhere
            corners = data.outline.inputs
            rows = np.linspace(corners.min(axis=0), corners.max(axis=0), 2 * count + 1)[1::2]
            shares = np.full(count, 1 / count)
        else:
            rows, shares = averaged_rows(data, {}, count)
        copies = [rows]
        steps = {}
        for name in names:
            values = data.coding.values_along(name, rows)
            spread = float(values.std()) or 1.0
            usual_gap = np.ptp(values) / len(np.unique(values))
            steps[name] = _SHORT_STEP * spread, max(_LONG_STEP * spread, usual_gap)
            copies += [data.coding.placed_at(name, values + step, rows) for step in steps[name]]
        return cls(np.concatenate(copies), shares, steps)

    def sizes(self, curves: Floats) -> Floats:
        """Each curve's standard deviation over the rows. `curves` is (points, draws)."""
        at_rows = curves[: len(self.shares)]
        return np.asarray(np.sqrt(self.shares @ (at_rows - self.shares @ at_rows) ** 2))

    def lengths(self, curves: Floats, name: str) -> Floats:
        """Each curve's size over its root mean square slope. A level curve has NaN."""
        copies = curves.reshape(-1, len(self.shares), curves.shape[-1])
        first = 1 + 2 * list(self.steps).index(name)
        rises = np.sqrt(self.shares @ (copies[first : first + 2] - copies[0]) ** 2)
        short, long = self.steps[name]
        slopes = np.maximum(rises[0] / short, _LONG_STEPS_SAY * rises[1] / long)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(self.sizes(curves) / slopes)
