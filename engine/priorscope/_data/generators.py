"""Simulated data sets, whose true curves are known."""

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp

from priorscope._arrays import Floats

_MOON_NOISE = 0.2
_PLACES_ON_A_MOON = 64  # over which a moon's density is averaged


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


def _moon(which: Floats | float, angles: Floats) -> Floats:
    """Points on the upper arc, 0, or on the lower one, 1, which is the upper one turned over."""
    arc = np.column_stack([np.cos(angles), np.sin(angles)]) - [0.5, 0.25]
    return np.asarray(arc * np.reshape(1 - 2 * which, (-1, 1)))


def two_moons_truth(inputs: Floats) -> Floats:
    angles = np.linspace(0, np.pi, 2 * _PLACES_ON_A_MOON + 1)[1::2]
    squares = [((inputs[:, None] - _moon(which, angles)) ** 2).sum(axis=2) for which in (0, 1)]
    upper, lower = logsumexp(np.array(squares) / (-2 * _MOON_NOISE**2), axis=2)
    return np.column_stack([expit(upper - lower), expit(lower - upper)])


def two_moons(replicate: int, train: int = 120, test: int = 1000) -> pd.DataFrame:
    rng = np.random.default_rng([3, replicate])
    which = np.resize([0.0, 1.0], train + test)
    points = _moon(which, rng.uniform(0, np.pi, len(which)))
    table = pd.DataFrame(points + rng.normal(0, _MOON_NOISE, points.shape), columns=["x1", "x2"])
    return table.assign(moon=which, split=["train"] * train + ["test"] * test)


def two_clusters_truth(inputs: Floats) -> Floats:
    return np.asarray(np.sin(2 * inputs[:, :1]))


def two_clusters(replicate: int, rows: int = 60) -> pd.DataFrame:
    rng = np.random.default_rng([4, replicate])
    x = np.sort(np.resize([-1, 1], rows) * rng.uniform(1.2, 2.2, rows))
    return pd.DataFrame(
        {"x": x, "y": two_clusters_truth(x[:, None])[:, 0] + rng.normal(0, 0.1, rows)}
    )


def robot_arm_truth(inputs: Floats) -> Floats:
    """Where the hand is, given the angles of two joints (MacKay, 1992)."""
    shoulder, elbow = inputs[:, 0], inputs[:, 1]
    hand = 2.0 * np.exp(1j * shoulder) + 1.3 * np.exp(1j * (shoulder + elbow))
    return np.column_stack([hand.real, hand.imag])


def robot_arm_six(replicate: int, train: int = 200, test: int = 2000) -> pd.DataFrame:
    """Neal's variant: x3 and x4 are noisy copies of the angles, and x5 and x6 are pure noise."""
    rng, rows = np.random.default_rng([2, replicate]), train + test
    shoulder = rng.choice([-1, 1], rows) * rng.uniform(0.453, 1.932, rows)
    angles = np.column_stack([shoulder, rng.uniform(0.534, 3.142, rows)])
    hand = robot_arm_truth(angles) + rng.normal(0, 0.05, (rows, 2))
    copies, noise = angles + rng.normal(0, 0.02, (rows, 2)), rng.standard_normal((rows, 2))
    names = ["x1", "x2", "x3", "x4", "x5", "x6", "y1", "y2"]
    table = pd.DataFrame(np.column_stack([angles, copies, noise, hand]), columns=names)
    return table.assign(split=["train"] * train + ["test"] * test)


def robot_arm(replicate: int) -> pd.DataFrame:
    return robot_arm_six(replicate).drop(columns=["x3", "x4", "x5", "x6"])
