"""Made-up tables whose truth is known: true models, and models with one planted fault each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

ROWS = 150
LINE = {"prior": "gaussian", "hidden": 0}
KNOWN_PRIOR = LINE | {
    "standardize": False,
    "widths": {"input_weights": "1", "output_biases": "1", "noise": "1"},
}
DEFAULT: dict[str, Any] = {}


@dataclass(frozen=True)
class Case:
    """Inputs whose names begin with "useless" do nothing, and "a" and "b" do equally much."""

    name: str
    make: Callable[[Generator], pd.DataFrame]
    options: dict[str, Any] = field(default_factory=dict)
    finding: str = ""  # what is there to find. A true model has none.
    slope: float | None = None  # of the target along "a", where that is constant

    @property
    def is_line(self) -> bool:
        return self.options.get("hidden") == 0


def _numbers(rng: Generator, *names: str, rows: int = ROWS) -> pd.DataFrame:
    """Each column has a standard deviation of exactly 1, so equal slopes matter equally."""
    values = rng.normal(size=(rows, len(names)))
    return pd.DataFrame(values / values.std(axis=0), columns=list(names))


def _noise(rng: Generator, rows: int = ROWS) -> np.ndarray:
    return rng.normal(size=rows)


def _rare_levels(rng: Generator) -> np.ndarray:
    """Up to 20 levels, from about 40 rows down to 1."""
    shares = 1 / np.arange(1, 21)
    return rng.choice([f"level {place}" for place in range(20)], ROWS, p=shares / shares.sum())


def plain(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a", "b", "useless")
    table["useless echo"] = table["a"] + 0.7 * _noise(rng)
    return table.assign(y=table["a"] + table["b"] + _noise(rng))


def many_useless(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a", *(f"useless {place}" for place in range(20)))
    return table.assign(y=table["a"] + _noise(rng))


def pure_noise(rng: Generator) -> pd.DataFrame:
    return _numbers(rng, "useless", "useless too").assign(y=_noise(rng))


def doses(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "useless").assign(a=np.arange(ROWS) % 3)
    return table.assign(y=4 * table["a"] + _noise(rng))


def rare_levels(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a").assign(useless=_rare_levels(rng))
    return table.assign(y=table["a"] + _noise(rng))


def groups(rng: Generator) -> pd.DataFrame:
    site = rng.choice(3, ROWS, p=[0.7, 0.25, 0.05])
    table = _numbers(rng, "a").assign(useless=np.array(["north", "south", "west"])[site])
    return table.assign(y=table["a"] + np.array([1, 0.3, 2])[site] * _noise(rng))


def rounded(rng: Generator) -> pd.DataFrame:
    table = pd.DataFrame({"a": np.arange(400) % 2, "useless": rng.random(400) < 0.03})
    return table.assign(y=np.round(2 * table["a"] + _noise(rng, 400)))


def wild_value(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a", "useless")
    y = 30 + table["a"] + rng.standard_t(5, ROWS)
    return table.assign(y=y.where(table.index > 0, 3000))


def near_zero(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a", "useless")
    return table.assign(y=3.2 + table["a"] + _noise(rng))


def plateau(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a", "useless")
    table["useless label"] = np.where(table["a"] + _noise(rng) > 0, "high", "low")
    return table.assign(y=3 * np.tanh(2 * table["a"]) + _noise(rng))


def classes(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a", "b").assign(useless=_rare_levels(rng))
    is_yes = rng.random(ROWS) < expit(1.5 * (table["a"] + table["b"]) - 1)
    return table.assign(y=np.where(is_yes, "yes", "no"))


def counts(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a").assign(useless=rng.exponential(size=ROWS) * (rng.random(ROWS) < 0.1))
    return table.assign(y=rng.poisson(np.exp(0.5 * table["a"])))


def from_the_prior(rng: Generator) -> pd.DataFrame:
    """So few rows that the prior counts."""
    table = _numbers(rng, "x", rows=8) * 0.4
    return table.assign(y=rng.normal() + rng.normal() * table["x"] + _noise(rng, 8))


def _along_a(target: Callable[[pd.Series, Generator], Any]) -> Callable[[Generator], pd.DataFrame]:
    def make(rng: Generator) -> pd.DataFrame:
        table = _numbers(rng, "a", "useless")
        return table.assign(y=target(table["a"], rng))

    return make


def quiet_level(rng: Generator) -> pd.DataFrame:
    is_quiet = rng.random(ROWS) < 0.15
    table = _numbers(rng, "a").assign(site=np.where(is_quiet, "annex", "main"))
    return table.assign(y=table["a"] + np.where(is_quiet, 0.25, 1) * _noise(rng))


def odd_level(rng: Generator) -> pd.DataFrame:
    levels = np.arange(ROWS) % 15
    return pd.DataFrame({"a": [f"team {level}" for level in levels]}).assign(
        y=2 * (levels == 7) + _noise(rng)
    )


def interaction(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a", "b", "useless")
    return table.assign(y=table["a"] * table["b"] + _noise(rng))


def twice_as_steep(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "a", "c", "useless")
    return table.assign(y=table["a"] + 0.5 * table["c"] + _noise(rng))


def far_from_the_prior(rng: Generator) -> pd.DataFrame:
    table = _numbers(rng, "x", rows=8) * 0.4
    return table.assign(y=8 * table["x"] + _noise(rng, 8))


funnel = _along_a(lambda a, rng: a + np.exp(0.5 * a) * _noise(rng))
bend = _along_a(lambda a, rng: 0.7 * a**2 + _noise(rng))
heavy_tails = _along_a(lambda a, rng: a + rng.standard_t(1.5, ROWS))
skewed = _along_a(lambda a, rng: np.exp(0.5 * a + _noise(rng)))
overdispersed = _along_a(lambda a, rng: rng.negative_binomial(1, 1 / (1 + np.exp(1 + 0.5 * a))))
class_bend = _along_a(lambda a, rng: np.where(rng.random(ROWS) < expit(1.5 * a**2 - 1.5), "y", "n"))
weak_slope = _along_a(lambda a, rng: 4 / ROWS**0.5 * a + _noise(rng))
hump = _along_a(lambda a, rng: 3 * np.exp(-(a**2)) + _noise(rng))
far_away = _along_a(lambda a, rng: 6 + a + _noise(rng))

ROBUST = {"residual": "t", "target_scale": "robust"}
TRUE_MODELS = [
    Case("Two equal inputs, two useless", plain, LINE, slope=1),
    Case("20 useless inputs", many_useless, LINE, slope=1),
    Case("Nothing but noise", pure_noise, LINE),
    Case("Three doses", doses, LINE, slope=4),
    Case("Rare levels", rare_levels, LINE, slope=1),
    Case("Groups", groups, LINE | {"residual": "group-normal", "groups": "useless"}, slope=1),
    Case("A rounded target, tied inputs", rounded, LINE | {"task": "regression"}, slope=2),
    Case("A wild value, t residuals", wild_value, LINE | ROBUST, slope=1),
    Case("A target just above zero", near_zero, LINE, slope=1),
    Case("Classes, rare levels", classes, LINE),
    Case("Counts, an input mostly zero", counts, LINE | {"task": "counts"}),
    Case("Eight rows drawn from the prior", from_the_prior, KNOWN_PRIOR),
    Case("Two equal inputs, two useless", plain, DEFAULT, slope=1),
    Case("Nothing but noise", pure_noise, DEFAULT),
    Case("Three doses", doses, DEFAULT, slope=4),
    Case("Rare levels", rare_levels, DEFAULT, slope=1),
    Case("A wild value", wild_value, DEFAULT, slope=1),
    Case("A plateau, a label that follows the input", plateau, DEFAULT),
    Case("Classes, rare levels", classes, DEFAULT),
]
FAULTS = [
    Case("Noise that grows along an input", funnel, LINE, "uneven-noise"),
    Case("A quiet level, in 15% of rows", quiet_level, LINE, "uneven-noise"),
    Case("A bend", bend, LINE, "missed-pattern"),
    Case("A bend in a probability", class_bend, LINE, "missed-pattern"),
    Case("Heavy tails", heavy_tails, LINE, "miscalibrated"),
    Case("Overdispersed counts", overdispersed, LINE | {"task": "counts"}, "unmatched-statistic"),
    Case("A skewed, positive target", skewed, LINE, "below-zero"),
    Case("A mean 6 prior widths away", far_away, KNOWN_PRIOR, "prior-excludes-data"),
    Case("Classes under a flat prior", class_bend, LINE | {"prior": "flat"}, "wide-prior"),
    Case("A slope 8 prior widths away", far_from_the_prior, KNOWN_PRIOR, "prior-data conflict"),
    Case("A slope of 4 standard errors", weak_slope, LINE, "told from noise"),
    Case("One level of 15, off by 2σ", odd_level, LINE, "told from noise"),
    Case("A slope twice another", twice_as_steep, LINE, "matters most"),
    Case("Noise that grows along an input", funnel, DEFAULT, "uneven-noise"),
    Case("A slope of 4 standard errors", weak_slope, DEFAULT, "told from noise"),
    Case("An interaction alone", interaction, DEFAULT, "told from noise"),
    Case("A hump", hump, DEFAULT, "rises, then falls"),
]
