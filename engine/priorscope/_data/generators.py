"""Simulated data sets, whose true curves are known."""

import numpy as np
import pandas as pd
from scipy.special import expit

from priorscope._arrays import Floats


def equation_8_truth(inputs: Floats) -> Floats:
    """Class probabilities for Lee's Equation 8, read as a logit since it runs from −1.9 to 2.9."""
    x = inputs[:, 0]
    logit = 6 * expit(16 * x - 12) - 5 * expit(20 * x - 10) + 2 * expit(20 * x - 6)
    return np.column_stack([expit(-logit), expit(logit)])


def equation_8(replicate: int, rows: int = 500) -> pd.DataFrame:
    rng = np.random.default_rng([8, replicate])
    x = rng.random((rows, 1))
    y = rng.random(rows) < equation_8_truth(x)[:, 1]
    return pd.DataFrame({"x": x[:, 0], "y": y.astype(float)})
